"""Lines along a parameter."""

from collections.abc import Iterable
from itertools import combinations
from typing import Any

import numpy as np
import seaborn as sns
from pandas import DataFrame

from coingame._figures import marks, selection
from coingame._figures.marks import Looks, each, semantics
from coingame._figures.sheet import Sheet


def draw(
    sheet: Sheet, axes: Any, rows: DataFrame, x: str, y: str, by: str, looks: Looks, **style: Any
) -> None:
    """With a marker on every point while they stand apart, and otherwise on a few."""
    every = max(1, round(rows[x].nunique() * 0.06 / sheet.panel_width))
    style = {"markevery": 1 if every == 1 else 2 * every + 1, "markersize": 4.2} | style
    style["markeredgecolor"] = "auto"  # Seaborn's is white.
    if x == "p_heads":  # max_score goes from the fewest coins to the most at once.
        style["units"] = (rows["strategy"] == "max_score") & (rows[x] > 0.5)
    if len(rows):
        sns.lineplot(
            rows, x=x, y=y, ax=axes, estimator=None, **semantics(by, looks), **style,
            dashes=each(looks, "dashes"), size=by, sizes=each(looks, "linewidth"),
            size_order=list(looks),
        )  # fmt: skip


def strategy_lines(sheet: Sheet, axes: Any, table: DataFrame, x: str, y: str) -> None:
    looks = sheet.looks(n for n in sheet.experiment.in_order if n in {*table["strategy"]})
    for name, look in looks.items():  # Best play is heavier, so that it shows under an equal.
        look["linewidth"] = 2 if name in sheet.experiment.optimal[:1] else 1.1
        sheet.key(sheet.names(name), **look)
    draw(sheet, axes, table, x, y, "strategy", looks)
    if y in ("value", "regret") and len(worst := selection.at_worst(sheet, table)):
        dotted = {name: looks[name] | {"dashes": (1, 1.5)} for name in worst["strategy"].unique()}
        draw(sheet, axes, worst, x, y, "strategy", dotted, markerfacecolor="white")
        for name, look in dotted.items():
            sheet.key(f"{sheet.names(name)}, worst value", **look, markerfacecolor="white")


def note_overlaps(sheet: Sheet, panels: Iterable[tuple[DataFrame, str]], x: str) -> None:
    """Says which lines run together for a third of a panel. Each is its rows, and its column."""
    pairs = {}
    for table, y in panels:
        heights, near = table.pivot(index=x, columns="strategy", values=y), 0.015 * np.ptp(table[y])
        for one, other in combinations([n for n in sheet.experiment.in_order if n in heights], 2):
            if ((heights[one] - heights[other]).abs() <= near).sum() >= max(2, len(heights) / 3):
                pairs[one, other] = f"{sheet.names(one)} under {sheet.names(other)}"
    if pairs:
        first = ", ".join(list(pairs.values())[:3]) + ", and others" * (len(pairs) > 3)
        sheet.notes.append(f"Lines overlap: {first}.")


def scale(sheet: Sheet, axes: Any, values: Any) -> None:
    """Whole ticks for whole values, and a log scale for values that crowd towards 0."""
    values = np.unique(values)
    positive = values[values > 0]
    if values[0] >= 0 and len(positive) > 3 and np.median(positive) < 0.06 * positive[-1]:
        if values[0] == 0:
            axes.set_xscale("symlog", linthresh=10 ** np.floor(np.log10(positive[0])))
        else:
            axes.set_xscale("log")
        axes.minorticks_off()
        axes.xaxis.set_major_formatter(lambda x, _: marks.number(x))
    elif (values % 1 == 0).all():
        sheet.whole_ticks(axes.xaxis)


def shaded(sheet: Sheet, table: DataFrame, parameter: str, most: int) -> Looks:
    """For some of the parameter's values: darker as it grows, and thinner, so that none is hid."""
    every = np.unique(table[parameter]).tolist()
    shown, looks = marks.evenly(every, most), {}
    sheet.legend_title = sheet.names.parameter(parameter)
    if len(shown) < len(every):
        sheet.legend_title += f" ({len(shown)} of {len(every):,} values)"
    colours, widths = sns.color_palette("viridis_r", len(shown)), np.linspace(1.7, 0.8, len(shown))
    for value, colour, width in zip(shown, colours, widths, strict=True):
        looks[value] = {"color": colour, "marker": "o", "dashes": "", "linewidth": width}
        sheet.key(marks.number(float(value)), **looks[value])
    return looks
