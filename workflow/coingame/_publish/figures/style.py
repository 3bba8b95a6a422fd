"""Style a figure, ours or the user's own, and save it as the same bytes every time."""

import io
import logging
import re
import warnings
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from itertools import product
from pathlib import Path
from typing import Any

import matplotlib as mpl
import matplotlib.style
import numpy as np
from matplotlib.collections import Collection
from matplotlib.colors import ListedColormap, to_rgba_array
from matplotlib.figure import Figure
from matplotlib.image import AxesImage
from matplotlib.lines import Line2D
from matplotlib.patches import Patch
from matplotlib.text import Text
from matplotlib.transforms import Bbox

WIDTH = 7.0
# Neither the date nor Matplotlib's version.
_METADATA: dict[str, dict[str, None]] = {
    "png": {"Software": None},
    "pdf": {"Creator": None, "Producer": None, "CreationDate": None},
    "svg": {"Creator": None, "Date": None},
}
_COLOURED = {
    Line2D: ["color", "markerfacecolor", "markeredgecolor"],
    Patch: ["facecolor", "edgecolor"],
    Collection: ["facecolor", "edgecolor"],
    Text: ["color"],
}
_NO_GLYPH = (
    "the figures' font lacks some letters, which are drawn as boxes; give other words in "
    "figures.labels, or a font.family that has them in figures.style"
)


@dataclass(frozen=True)
class Settings:
    dpi: int = 200
    width: float | None = None  # In inches. Without it, a user's figure keeps its own size.
    style: str | None = None  # The path of a style sheet.
    greyscale: bool = False
    titles: bool = True
    labels: dict[str, str] = field(default_factory=dict)


class Page(Figure):
    """A figure that is laid out already, and shows in a notebook with no help from pyplot."""

    def _repr_png_(self) -> bytes:
        self.savefig(image := io.BytesIO(), format="png", dpi=130)
        return image.getvalue()


def save(
    figure: Figure, settings: Settings, paths: Sequence[Path], area: Bbox | None, **words: str
) -> None:
    """Save a figure to each path. A PNG holds the `words`, so its caption cannot go astray."""
    if settings.greyscale:
        turn_grey(figure)
    for path in paths:
        kind = path.suffix[1:]
        metadata = _METADATA[kind] | (words if kind == "png" else {})
        figure.savefig(path, format=kind, dpi=settings.dpi, metadata=metadata, bbox_inches=area)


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
    said = ((re.sub(r"^Glyph \d+ .*", _NO_GLYPH, str(w.message)), w.category) for w in caught)
    for text, category in dict.fromkeys(said):
        warnings.warn(text, category, stacklevel=1)


def turn_grey(figure: Figure) -> None:
    """Turns a finished figure grey, keeping how light each colour is."""
    artist: Any
    for artist in figure.findobj():
        if isinstance(artist, AxesImage | Collection) and (data := artist.get_array()) is not None:
            if isinstance(artist, AxesImage) and data.ndim == 3:
                artist.set_data(_grey(artist.to_rgba(data)))
            else:
                artist.set_cmap(ListedColormap(_grey(artist.cmap(np.arange(artist.cmap.N)))))
    for kind, names in _COLOURED.items():
        for artist, name in product(figure.findobj(kind), names):
            colours = to_rgba_array(getattr(artist, f"get_{name}")())
            if np.ptp(colours[:, :3], axis=1).any():
                grey = _grey(colours)
                artist.set(**{name: grey if isinstance(artist, Collection) else tuple(grey[0])})


def _grey(colours: Any) -> Any:
    grey = np.array(colours)
    grey[..., :3] = np.clip(grey[..., :3] @ [0.3, 0.59, 0.11], 0, 1)[..., None]
    return grey
