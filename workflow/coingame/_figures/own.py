"""Give a figure of the user's own our style, the settings and repeatable bytes."""

import warnings
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

import matplotlib.pyplot as plt
from matplotlib.figure import Figure
from matplotlib.layout_engine import ConstrainedLayoutEngine
from matplotlib.text import Text
from matplotlib.transforms import Bbox

from coingame._figures.experiment import Settings
from coingame._figures.style import Page, save, styled
from coingame._reading.errors import InputError

_GREYS = "cycler(color=['0.1', '0.55', '0.3', '0.7'], linestyle=['-', '--', '-.', ':'])"
_MARGIN = 0.03  # Inches.


def draw_own(make: Callable[[], object], settings: Settings, outputs: Sequence[Path]) -> None:
    plt.switch_backend("agg")
    greys: Any = {"axes.prop_cycle": _GREYS} if settings.greyscale else {}
    with styled(settings), plt.rc_context(greys):
        made = make()
        figure = _figure_of(made)
        if not isinstance(figure, Page):  # A built-in figure has the settings already.
            _relabel(figure, settings.labels)
            if not settings.titles:
                _remove_title(figure)
            if settings.width:
                scale = settings.width / figure.get_figwidth()
                figure.set_size_inches(scale * figure.get_size_inches())
            _lay_out(figure, getattr(made, "legend", None))
        save(figure, settings, outputs, _widened(figure, settings))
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


def _relabel(figure: Figure, labels: dict[str, str]) -> None:
    for axis in (axis for axes in figure.axes for axis in (axes.xaxis, axes.yaxis)):
        ticks = [label.get_text() for label in axis.get_ticklabels()]
        if labels.keys() & ticks:  # Drawing writes tick labels afresh, from their axis.
            axis.set_ticks(axis.get_ticklocs(), [labels.get(tick, tick) for tick in ticks])
    for text in figure.findobj(Text):
        if text.get_text() in labels:
            text.set(text=labels[text.get_text()], parse_math=False)


def _remove_title(figure: Figure) -> None:
    """Where there are several panels, their titles are needed to tell them apart."""
    if figure.get_suptitle():
        figure.suptitle("").set_in_layout(False)
    panels = [axes for axes in figure.axes if axes.get_label() != "<colorbar>"]
    if len({tuple(axes.get_position().bounds) for axes in panels}) == 1:
        for axes in panels:
            for side in ("left", "center", "right"):
                axes.set_title("", loc=side)


def _lay_out(figure: Figure, seaborn_legend: Any) -> None:
    """Once, since each save would nudge the layout, and so change the next format's bytes."""
    engine = figure.get_layout_engine()
    if isinstance(engine, ConstrainedLayoutEngine):
        engine.execute(figure)
    elif all(axes.get_subplotspec() for axes in figure.axes):
        beside = seaborn_legend in figure.legends
        taken = seaborn_legend.get_window_extent().width / figure.bbox.width if beside else 0
        figure.tight_layout(rect=(0, 0, 1 - taken, 1))
    figure.set_layout_engine("none")


def _widened(figure: Figure, settings: Settings) -> Bbox | None:
    """The area to save, if a legend or anything else lies over the figure's edge."""
    page, drawn = figure.bbox_inches, figure.get_tightbbox()
    if all(page.padded(_MARGIN).contains(*corner) for corner in drawn.corners()):
        return None
    whole = Bbox.union([page, drawn.padded(_MARGIN)])
    if settings.width and whole.width > page.width + 2 * _MARGIN:
        warnings.warn(
            f"a figure is {whole.width:.1f} inches wide, to hold what lies outside it; to keep to "
            'figures.width, give it layout="constrained", and a legend loc="outside right upper"',
            stacklevel=1,
        )
    return whole
