"""Lines along a parameter."""

from collections.abc import Iterator
from typing import Any

import numpy as np
from pandas import DataFrame

from coingame._figures import marks, selection
from coingame._figures.sheet import Sheet


def line(sheet: Sheet, axes: Any, rows: DataFrame, x: str, y: str, **look: Any) -> Any:
    """With a marker on every point while they stand apart, and otherwise on a few."""
    rows = rows.sort_values(x)
    across, up = rows[x].to_numpy(float), rows[y].to_numpy(float)
    if x == "p_heads" and (rows["strategy"] == "max_score").any():
        jump = across.searchsorted(0.5)  # It goes from the fewest coins to the most at once.
        across, up = np.insert(across, jump, np.nan), np.insert(up, jump, np.nan)
    every = max(1, round(len(rows) * 0.06 / sheet.panel_width))
    return axes.plot(across, up, **{"markevery": 1 if every == 1 else 2 * every + 1} | look)[0]


def strategy_lines(sheet: Sheet, axes: Any, table: DataFrame, x: str, y: str) -> None:
    # Every tie rule has the same value, so one line stands for them all.
    optimal = sheet.experiment.optimal[: 1 if y == "value" else None]
    for name in [*optimal, *sheet.experiment.rivals]:
        if len(rows := marks.rows_of(table, name)):
            # Heavier, so that it shows under a strategy that equals it.
            weight = {"linewidth": 2, "markersize": 5.5} if name in optimal[:1] else {}
            look = sheet.look(name) | weight
            sheet.legend[sheet.names(name)] = line(sheet, axes, rows, x, y, label=name, **look)
            if y in ("value", "regret") and len(worst := selection.at_worst(sheet, rows)):
                look |= {"linestyle": ":", "markerfacecolor": "white", "label": f"{name}, worst"}
                label = f"{sheet.names(name)}, worst value"
                sheet.legend[label] = line(sheet, axes, worst, x, y, **look)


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


def shaded(
    sheet: Sheet, table: DataFrame, parameter: str, most: int
) -> Iterator[tuple[Any, str, Any]]:
    """Some of the parameter's values, each with its label and a look that darkens as it grows."""
    every = np.unique(table[parameter]).tolist()
    shown = marks.evenly(every, most)
    sheet.legend_title = sheet.names.parameter(parameter)
    if len(shown) < len(every):
        sheet.legend_title += f" ({len(shown)} of {len(every):,} values)"
    colours = sheet.shades(marks.LINES, len(shown))
    for index, value in enumerate(shown):
        width = 1.7 - 0.9 * (index + 1) / len(shown)  # Thinner, so that none is hidden.
        look = {
            "color": colours(index),
            "marker": "o",
            "markersize": 2.4 * width,
            "linewidth": width,
        }
        yield value, marks.number(float(value)), look
