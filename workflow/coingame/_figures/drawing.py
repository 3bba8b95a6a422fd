"""Draw figures in the style that the settings ask for, and save the same bytes every time."""

import logging
import re
import warnings
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from functools import cache
from pathlib import Path
from typing import Any

import matplotlib as mpl
import matplotlib.style
from matplotlib.figure import Figure
from matplotlib.transforms import Bbox

from coingame._figures import frames
from coingame._figures.catalogue import entries
from coingame._figures.experiment import ExperimentInfo, Settings
from coingame._figures.greyscale import turn_grey
from coingame._figures.sheet import WIDTH, Sheet

# Neither the date nor Matplotlib's version.
_METADATA: dict[str, dict[str, None]] = {
    "png": {"Software": None},
    "pdf": {"Creator": None, "Producer": None, "CreationDate": None},
    "svg": {"Creator": None, "Date": None},
}
# Names are text, whatever signs they hold, and a Sheet does its own layout.
_FOR_SHEETS: Any = {
    "text.parse_math": False,
    "text.usetex": False,
    "axes.formatter.use_mathtext": False,
    "axes.formatter.useoffset": False,
    "axes.titlelocation": "center",
    "figure.autolayout": False,
    "figure.constrained_layout.use": False,
}


def draw_experiment(
    experiment: ExperimentInfo,
    settings: Settings,
    tables: Mapping[str, Path],
    outputs: Sequence[Path],
) -> None:
    """An output's stem names its figure, and its suffix the format."""
    for name, figure in drawn(experiment, settings, tables, [path.stem for path in outputs]):
        save(figure, settings, [path for path in outputs if path.stem == name])


def drawn(
    experiment: ExperimentInfo, settings: Settings, tables: Mapping[str, Path], names: Sequence[str]
) -> Iterator[tuple[str, Figure]]:
    """Each figure, while the style that it is to be saved in holds."""
    read = cache(lambda table: frames.read(table, tables[table]))
    applicable = entries(experiment)
    with styled(settings), mpl.rc_context(_FOR_SHEETS):
        for name in dict.fromkeys(names):
            entry, sheet = applicable[name], Sheet(experiment, settings, read("summary"))
            try:
                entry.draw(sheet, *map(read, entry.arguments))
            except frames.NoMovesError:
                sheet = Sheet(experiment, settings, read("summary"))
                sheet.panels(1, 1, 0)[0].set_axis_off()
                sheet.notes.append("The game is over before the first move.")
            yield name, sheet.finish(entry.words(experiment, sheet.names).title)


def save(
    figure: Figure, settings: Settings, paths: Sequence[Path], area: Bbox | None = None
) -> None:
    if settings.greyscale:
        turn_grey(figure)
    for path in paths:
        kind = path.suffix[1:]
        figure.savefig(
            path, format=kind, dpi=settings.dpi, metadata=_METADATA[kind], bbox_inches=area
        )


@contextmanager
def styled(settings: Settings) -> Iterator[None]:
    """Our style under the user's, whatever matplotlibrc says. Complaints become a few notes."""
    width = settings.width or WIDTH
    ours: list[Any] = ["default", Path(__file__).with_name("coingame.mplstyle")]
    # The settings come last, since a style sheet often has a size of its own.
    sized = {"figure.figsize": (width, 0.62 * width), "savefig.bbox": "standard"}
    with _notes(), mpl.style.context([*ours, *map(Path, filter(None, [settings.style])), sized]):
        yield


class _Complaints(logging.Handler):
    def emit(self, record: logging.LogRecord) -> None:
        """Matplotlib only logs a bad line in a style sheet, or a font that is not installed."""
        if complaint := re.match(r"\s*((Bad|Missing|findfont).*)", record.getMessage()):
            warnings.warn(f"figures.style: {complaint[1]}", stacklevel=1)


@contextmanager
def _notes() -> Iterator[None]:
    logger, handler = logging.getLogger("matplotlib"), _Complaints(logging.WARNING)
    logger.addHandler(handler)
    try:
        with warnings.catch_warnings(record=True) as caught:
            warnings.simplefilter("always", UserWarning)
            yield
    finally:
        logger.removeHandler(handler)
    missing = ""
    for text, category in dict.fromkeys((str(w.message), w.category) for w in caught):
        if glyph := re.match(r"Glyph (\d+) ", text):
            missing += chr(int(glyph[1]))
        else:
            warnings.warn(text, category, stacklevel=1)
    if missing:
        warnings.warn(
            f"the figures' font lacks {' '.join(dict.fromkeys(missing))}, drawn as boxes; "
            "give other words in figures.labels, or a font.family that has them in figures.style",
            stacklevel=1,
        )
