"""Style a figure, ours or the user's own, and save it as the same bytes every time."""

import io
import logging
import re
import warnings
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from itertools import product
from pathlib import Path
from typing import Any

import matplotlib as mpl
import matplotlib.pyplot as plt
import matplotlib.style
import numpy as np
from matplotlib.artist import Artist
from matplotlib.collections import Collection
from matplotlib.colors import ListedColormap, to_rgba_array
from matplotlib.figure import Figure
from matplotlib.image import AxesImage
from matplotlib.lines import Line2D
from matplotlib.patches import Patch
from matplotlib.text import Text
from matplotlib.transforms import Bbox

from coingame._reading.errors import InputError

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
_GREYS = "cycler(color=['0.1', '0.55', '0.3', '0.7'], linestyle=['-', '--', '-.', ':'])"
_MARGIN = 0.03  # Inches.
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


def draw_own(make: Callable[[], object], settings: Settings, outputs: Sequence[Path]) -> None:
    plt.switch_backend("agg")
    greys: Any = {"axes.prop_cycle": _GREYS} if settings.greyscale else {}
    with styled(settings), plt.rc_context(greys):
        figure = _figure_of(make())
        if not isinstance(figure, Page):  # A built-in figure has the settings already.
            _apply(settings, figure)
        save(figure, settings, outputs, _area(figure, settings))
    plt.close("all")


def _figure_of(made: Any) -> Figure:
    first = made.flat[0] if getattr(made, "dtype", None) == "O" and hasattr(made, "flat") else made
    figure = getattr(getattr(first, "figure", None), "figure", None)
    if not isinstance(figure, Figure):
        raise InputError(
            f"the function returned {type(made).__name__}, which is not a figure; "
            "return a Matplotlib figure, its axes or a seaborn grid"
        )
    return figure


def _apply(settings: Settings, figure: Figure) -> None:
    """Apply the settings to a user's figure. A margin widens only if its text has no room left."""
    beside = {artist: _side(artist, figure) for artist in [*figure.legends, *figure.texts]}
    before = _text_margins(figure, beside)
    _relabel(figure, settings.labels)
    if not settings.titles:
        _remove_title(figure)
    if settings.width:
        figure.set_size_inches(figure.get_size_inches() * settings.width / figure.get_figwidth())
    after, margins = _text_margins(figure, beside), _margins(figure)
    wider = np.where(after > before + 1e-6, np.maximum(margins, after), margins)
    # Margins mean nothing to constrained layout, or to axes that were placed by hand.
    has_margins = getattr(figure.get_layout_engine(), "adjust_compatible", True) and all(
        axes.get_subplotspec() and axes.get_in_layout() for axes in figure.axes
    )
    if has_margins and any(wider > margins) and all(wider[:2] + wider[2:] < 1):
        figure.subplots_adjust(*wider[:2], *(1 - wider[2:]))
    # A layout engine runs once, or each save would nudge it, and change the next format's bytes.
    figure.draw_without_rendering()
    figure.set_layout_engine("none")


def _relabel(figure: Figure, labels: dict[str, str]) -> None:
    for axis in (axis for axes in figure.axes for axis in (axes.xaxis, axes.yaxis)):
        ticks = [label.get_text() for label in axis.get_ticklabels()]
        if labels.keys() & ticks:  # Drawing writes tick labels afresh, from their axis.
            axis.set_ticks(axis.get_ticklocs(), [labels.get(tick, tick) for tick in ticks])
    for text in figure.findobj(Text):
        if text.get_text() in labels:
            text.set(text=labels[text.get_text()], parse_math=False)


def _remove_title(figure: Figure) -> None:
    """Remove the figure's title, and that of a lone panel. Several panels need theirs."""
    if figure.get_suptitle():
        figure.suptitle("").set_in_layout(False)
    panels = [axes for axes in figure.axes if axes.get_label() != "<colorbar>"]
    if len({tuple(axes.get_position().bounds) for axes in panels}) == 1:
        for axes in panels:
            for side in ("left", "center", "right"):
                axes.set_title("", loc=side)


def _margins(figure: Figure) -> Any:
    """The margins left of the panels, below, right and above, as shares of the figure."""
    edges = figure.subplotpars
    return np.array([edges.left, edges.bottom, 1 - edges.right, 1 - edges.top])


def _side(artist: Artist, figure: Figure) -> Any:
    """For each margin, whether the artist's centre is in it."""
    centre = artist.get_window_extent().corners().mean(axis=0) / figure.bbox.size
    inset = np.r_[centre, 1 - centre]
    return (inset > 0) & (inset < _margins(figure))


def _text_margins(figure: Figure, beside: dict[Artist, Any]) -> Any:
    """The margins that would just hold the panels' labels, and the artists on each side."""
    taken = np.full(4, _MARGIN * figure.dpi)
    if panels := [axes for axes in figure.axes if axes.get_visible()]:
        labelled = Bbox.union([axes.get_tightbbox() or axes.bbox for axes in panels])
        taken += abs(np.subtract(labelled.extents, Bbox.union([a.bbox for a in panels]).extents))
    for artist, side in beside.items():
        taken += side * np.tile(artist.get_window_extent().padded(_MARGIN * figure.dpi).size, 2)
    return taken / np.tile(figure.bbox.size, 2)


def _area(figure: Figure, settings: Settings) -> Bbox | None:
    """If anything lies over the edge, the area to save: moved, or if need be grown, to hold it."""
    page, drawn = figure.bbox_inches, figure.get_tightbbox()
    if all(page.padded(_MARGIN / 3).contains(*corner) for corner in drawn.corners()):
        return None
    drawn = drawn.padded(_MARGIN / 3)
    size = np.maximum(page.size, drawn.size)
    if settings.width and size[0] > page.width + 2 * _MARGIN:
        warnings.warn(
            f"a figure is {size[0]:.1f} inches wide, to hold what lies outside it; to keep to "
            'figures.width, give it layout="constrained", and a legend loc="outside right upper"',
            stacklevel=1,
        )
    return Bbox.from_bounds(*np.clip(0, drawn.max - size, drawn.min), *size)
