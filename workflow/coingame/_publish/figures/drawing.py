"""Draw the built-in figures, in a run or afterwards from what it recorded.

Each is a function of a Canvas and its tables, which returns a caption for what it has drawn.
"""

import tempfile
import warnings
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import replace
from functools import cache
from pathlib import Path
from typing import Any

import matplotlib as mpl
from matplotlib.figure import Figure

from coingame._publish.figures import charts, endings, grids, maps, selection
from coingame._publish.figures.canvas import Canvas, Caption
from coingame._publish.figures.style import Settings, save, styled, turn_grey
from coingame._publish.pages.explorer import explorer_page
from coingame._reading.errors import InputError, quoted, suggestion
from coingame._results.folder import WORK
from coingame._results.store import load_solutions
from coingame._study.description import Description, figures_for
from coingame._study.grid import Grid
from coingame._study.output_settings import FIGURES
from coingame._study.user_files import INPUTS

_FUNCTIONS = vars(charts) | vars(endings) | vars(grids) | vars(maps)  # By the names in FIGURES.
# Names are text, whatever signs they hold, and a Canvas does its own layout.
_FOR_A_CANVAS: Any = {
    "text.parse_math": False,
    "text.usetex": False,
    "axes.formatter.use_mathtext": False,
    "axes.formatter.useoffset": False,
    "axes.titlelocation": "center",
    "figure.autolayout": False,
    "figure.constrained_layout.use": False,
}


def draw(
    *,
    tables: Sequence[Path] = (),
    solutions: Sequence[Path] = (),
    pngs: Sequence[Path] = (),
    vectors: Sequence[Path] = (),
    explorer: Path | None = None,
    experiment: dict[str, Any],
    grid: dict[str, Any],
    figures: dict[str, Any],
    docstrings: dict[str, str],
) -> None:
    """The job of a draw rule. An output's stem names its figure, and its suffix the format."""
    info, settings, outputs = Description(**experiment), Settings(**figures), [*pngs, *vectors]
    by_name = {path.stem: path for path in tables}
    for name, figure, caption in drawn(info, settings, by_name, [path.stem for path in outputs]):
        save(figure, settings, [p for p in outputs if p.stem == name], None, **caption._asdict())
    if explorer:
        (result,) = load_solutions(solutions[0], Grid.from_spec(grid))
        explorer.write_bytes(
            explorer_page(result.solver, info, settings.labels, docstrings).encode()
        )


def drawn(
    experiment: Description, settings: Settings, tables: Mapping[str, Path], names: Sequence[str]
) -> Iterator[tuple[str, Figure, Caption]]:
    """Draw the figures with these names. Each is yielded while the style to save it in holds."""
    read = cache(lambda table: selection.read(table, tables[table]))
    needs = figures_for(experiment)
    with styled(settings), mpl.rc_context(_FOR_A_CANVAS):
        for kind in DeprecationWarning, PendingDeprecationWarning:  # Not for our users to mend.
            warnings.filterwarnings("ignore", category=kind, module="seaborn")
        for name in dict.fromkeys(names):
            summary, *others = map(read, needs[name])
            try:
                caption = _FUNCTIONS[name](canvas := Canvas(experiment, settings, summary), *others)
            except selection.NothingToDraw as reason:
                canvas, caption = Canvas(experiment, settings, summary), Caption(name.title(), ".")
                canvas.panels([""], 1, 0)[0].set_axis_off()
                canvas.notes.append(str(reason))
            figure = canvas.finish(caption.title)
            # On a phone, the notes in the picture are too small to read.
            yield name, figure, Caption.of(*caption, *dict.fromkeys(canvas.notes))


def redraw(
    record: dict[str, Any], read: Callable[[str], bytes], experiment: str, name: str
) -> Figure:
    """Draw a past run's figure, from `Plan.figure_record`. `read` gives one of the run's files."""
    about, settings = record["experiments"][experiment], Settings(**record["settings"])
    info = Description(**about["info"])
    if name not in (offered := figures_for(info)):
        fix = f"it has {', '.join(offered) or 'none'}"
        fix = fix if name in FIGURES or not offered else suggestion(str(name), offered)
        raise InputError(f"the experiment {experiment!r} has no figure {quoted(name)}; {fix}")
    if missing := [table for table in offered[name] if table not in about["tables"]]:
        raise InputError(
            f"{name} is drawn from {missing[0]} that this run did not keep; "
            f"add {name} to `draw` for the experiment {experiment!r}, and run again"
        )
    with tempfile.TemporaryDirectory() as scratch:  # An archive's files have no paths.

        def copied(source: str) -> Path:
            (path := Path(scratch, Path(source).name)).write_bytes(read(source))
            return path

        tables = {table: copied(about["tables"][table]) for table in offered[name]}
        style = settings.style and str(copied(f"{WORK}/{INPUTS}/{settings.style}"))
        [(_, figure, _)] = drawn(info, replace(settings, style=style), tables, [name])
    if settings.greyscale:
        turn_grey(figure)
    return figure
