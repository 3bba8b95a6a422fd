"""The one style: 7 inches wide, safe for colour-blind readers, and the same bytes every time."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

import matplotlib as mpl
import numpy as np
import seaborn as sns
from matplotlib.colors import ListedColormap
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator

WIDTH = 7.0
INK, GREY, PALE = "#1a1a1a", "#767676", "#ececec"
# Okabe and Ito's palette, without its yellow, which is too faint for a line.
BLUE, RED, GREEN, ORANGE, PURPLE, SKY = COLOURS = (
    "#0072b2", "#d55e00", "#009e73", "#e69f00", "#cc79a7", "#56b4e9",
)  # fmt: skip
MARKERS = "os^Dv"
_UNDATED: dict[str, dict[str, None]] = {"pdf": {"CreationDate": None}, "svg": {"Date": None}}


def shades(name: str, first: float, last: float, count: int = 256) -> ListedColormap:
    """Part of a colour map, leaving out ends too dark to print on."""
    return ListedColormap(mpl.colormaps[name](np.linspace(first, last, count)))


AMOUNT = shades("rocket_r", 0, 0.9)
AROUND_HALF = shades("RdBu", 0.12, 0.88)


def apply() -> None:
    mpl.rcdefaults()  # Whatever the user's matplotlibrc says.
    sns.set_theme(
        context="paper",
        style="ticks",
        font="DejaVu Sans",  # It ships with Matplotlib, so every machine has it.
        rc={
            "axes.spines.top": False,
            "axes.spines.right": False,
            "axes.titlesize": 9,
            "axes.labelsize": 9,
            "figure.titlesize": 10,
            "figure.labelsize": 9,
            "xtick.labelsize": 8,
            "ytick.labelsize": 8,
            "legend.fontsize": 8,
            "legend.title_fontsize": 8,
            "legend.frameon": False,
            "lines.markeredgewidth": 1,
            "pdf.fonttype": 42,
            "svg.fonttype": "path",
            "svg.hashsalt": "coingame",
        },
    )


def save(figure: Figure, path: Path, kind: str, dpi: int) -> None:
    figure.savefig(path, format=kind, dpi=dpi, metadata=_UNDATED.get(kind))


def panels(
    count: int, columns: int, height: float, title: str, **shared: Any
) -> tuple[Figure, list[Any]]:
    """`count` panels, each `height` inches tall."""
    columns = min(columns, count)
    rows = -(-count // columns)
    figure = Figure(figsize=(WIDTH, 1.2 + rows * height), layout="constrained")
    figure.suptitle(title, wrap=True)
    axes = list(figure.subplots(rows, columns, squeeze=False, **shared).flat)
    for index in range(count, len(axes)):
        axes[index].remove()
        axes[index - columns].tick_params(labelbottom=True)
    return figure, axes[:count]


def legend(figure: Figure, entries: dict[str, Any], columns: int = 4, title: str = "") -> None:
    longest = max(map(len, entries))
    figure.legend(
        entries.values(),
        entries,
        loc="outside lower center",
        ncols=max(1, min(columns, 100 // (longest + 6))),
        title=title or None,
    )


def series(index: int) -> dict[str, Any]:
    """Colour and marker both differ, so that lines can be told apart in greyscale."""
    return {"color": COLOURS[index % len(COLOURS)], "marker": MARKERS[index % len(MARKERS)]}


def whole_ticks(axis: Any, most: int = 10) -> None:
    axis.set_major_locator(MaxNLocator(most, integer=True, min_n_ticks=1, steps=[1, 2, 5, 10]))


def evenly(items: Sequence[Any], most: int) -> list[Any]:
    """At most `most` items, evenly spread and with both ends."""
    indices = np.linspace(0, len(items) - 1, min(most, len(items))).round().astype(int)
    return [items[index] for index in indices]
