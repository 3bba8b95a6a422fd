"""Give a figure of the user's own the settings, and leave its layout as it is."""

import warnings
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

import matplotlib.pyplot as plt
import numpy as np
from matplotlib.artist import Artist
from matplotlib.figure import Figure
from matplotlib.text import Text
from matplotlib.transforms import Bbox

from coingame._publish.figures.style import Page, Settings, save, styled
from coingame._reading.errors import InputError

_GREYS = "cycler(color=['0.1', '0.55', '0.3', '0.7'], linestyle=['-', '--', '-.', ':'])"
_MARGIN = 0.03  # Inches.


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
