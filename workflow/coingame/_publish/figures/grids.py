"""A grid of games with a cell or a dot for each, and no line from one game to the next."""

import math
from typing import Any

import numpy as np
import seaborn as sns
from pandas import DataFrame

from coingame._publish.figures import marks, selection
from coingame._publish.figures.selection import evenly, rows_of
from coingame._publish.figures.sheet import Caption, Sheet
from coingame._results.listings import ABOVE_HALF

_EDGE = "edge of the games worth more than 1/2"
_MOST_NAMES = 32
_BAND = 0.6  # Strategies are spread over this much of a name's line, so that none hides another.


def heatmaps(
    sheet: Sheet, facets: list[tuple[str, DataFrame]], column: str, label: str, **colours: Any
) -> list[tuple[Any, Any]]:
    """The first two parameters take the axes. Returns each panel with its cells."""
    x, y, *_ = sheet.experiment.varying
    panels = sheet.gallery([title for title, _ in facets], sheet.names.axis(0), sheet.names.axis(1))
    across, up = (np.unique(np.concatenate([rows[p] for _, rows in facets])) for p in (x, y))
    most, drawn = 10 if len(facets) == 1 else 5, []
    ticks = {"xticklabels": -(-len(across) // most), "yticklabels": -(-len(up) // most)}
    for axes, (_, rows) in zip(panels, facets, strict=True):
        cells = rows.pivot(index=y, columns=x, values=column).reindex(index=up, columns=across)
        cells = cells.rename(index=marks.number, columns=marks.number)
        image = sheet.heatmap(axes, cells, **ticks, **colours)
        drawn.append((axes, cells.to_numpy(float)))
    sheet.colour_bar(image, label)
    return drawn


def leading(sheet: Sheet) -> str:
    experiment = sheet.experiment
    return "under optimal play" if experiment.optimal else f"of {sheet.names(experiment.leader)}"


def frontier(sheet: Sheet) -> Caption:
    experiment, x, y = sheet.experiment, sheet.names.axis(0), sheet.names.axis(1)
    rows = selection.findings(sheet, rows_of(sheet.summary, experiment.leader))
    facets = selection.value_facets(sheet, rows, experiment.varying[2:])
    shown = np.concatenate([part["value"] for _, part in facets])
    low, high = np.nanmin(shown), np.nanmax(shown)
    scale, darker = {"cmap": marks.LEVELS, "vmin": low, "vmax": high}, "darker for a higher value"
    if experiment.is_chance and low < 0.5 and high > ABOVE_HALF and not sheet.is_grey:
        scale, darker = scale | {"cmap": "RdYlBu", "center": 0.5}, "blue above 1/2 and red below"
    for axes, values in heatmaps(sheet, facets, "value", "value", **scale):
        if experiment.is_chance:
            _draw_edge(sheet, axes, np.where(np.isnan(values), np.nan, values > ABOVE_HALF))
    return Caption.of(
        f"The value {leading(sheet)}",
        f"The value {leading(sheet)}, by {x} and {y}. Each cell is one game.",
        _EDGE in sheet.legend and "A line parts the games worth more than 1/2 from the rest.",
        alt=f"A grid of cells, {x} across and {y} upwards, {darker}.",
    )


def _draw_edge(sheet: Sheet, axes: Any, above: Any) -> None:
    upright, level = (np.argwhere(np.abs(np.diff(above, axis=a)) == 1)[:, ::-1] for a in (1, 0))
    gap = (np.nan, np.nan)
    edges = np.concatenate(
        [upright[:, None] + [(1, 0), (1, 1), gap], level[:, None] + [(0, 1), (1, 1), gap]]
    )
    if len(edges):
        width = float(np.clip(30 * sheet.panel_width / max(above.shape), 0.4, 1.2))
        sheet.outlined(axes, _EDGE, *edges.reshape(-1, 2).T, linewidth=width)


def by_name(sheet: Sheet) -> Caption:
    experiment, heading = sheet.experiment, sheet.names.row_heading
    looks = sheet.looks(experiment.in_order)
    numbers = sheet.summary.groupby(experiment.named_by, sort=False, observed=True).ngroup()
    shown = evenly(range(experiment.rows), _MOST_NAMES)
    if len(shown) < experiment.rows:
        sheet.notes.append(f"{len(shown)} of the {experiment.rows:,} rows are shown.")
    table = sheet.summary.assign(**{"row number": numbers})[numbers.isin(shown)]
    firsts = table.drop_duplicates("row number").to_dict("records")
    labels = [sheet.wrapped(sheet.names.row(game), 0.36 * sheet.width) for game in firsts]
    pitch = max(0.5 * len(looks), *(1.3 * label.count("\n") + 1.8 for label in labels))
    most, table = 2 if len(shown) > 8 else 4, selection.findings(sheet, table)
    facets = selection.facets(sheet, table, experiment.crossed, most, by_name=False)
    columns = most if not sheet.is_narrow else 1 if len(shown) <= 8 else 2
    height = (len(shown) + 0.5) * pitch * sheet.em
    panels = sheet.panels([title for title, _ in facets], columns, height, x="value")
    for axes, (_, part) in zip(panels, facets, strict=True):
        worst = selection.at_worst(sheet, part).dropna(subset="value")
        for rows, suffix, fill in (part, "", "full"), (worst, ", worst value", "none"):
            dots = {"linewidth": 0, "fillstyle": fill, "markersize": 4.5, "markeredgewidth": 0.9}
            sns.pointplot(
                rows, x="value", y="row number", order=shown, orient="y", ax=axes,
                hue="strategy", hue_order=list(looks), palette=marks.each(looks, "color"),
                markers=[look["marker"] for look in looks.values()],
                dodge=_BAND * (1 - 1 / len(looks)), errorbar=None, legend=False, **dots,
            )  # fmt: skip
            for name in (name for name in looks if name in {*rows["strategy"]}):
                sheet.key(sheet.names(name) + suffix, **looks[name] | dots | {"dashes": ""})
        axes.set(ylabel="", ylim=(len(shown) - 0.5, -0.5), axisbelow=True)
        axes.set_yticks(range(len(shown)), labels)
        axes.grid(axis="y", color=marks.PALE, linewidth=0.6)
    title = f"The value of each strategy, by {heading}"
    return Caption(
        title,
        f"{title}. Each mark is one game.",
        f"A dot chart with a line for each {heading}, and a mark for each strategy.",
    )


def agreement(sheet: Sheet) -> Caption:
    experiment, rows = sheet.experiment, sheet.summary
    column, quantity = experiment.checked
    columns = 1 if sheet.is_narrow else 2
    height = 0.55 * sheet.width / columns**0.7
    direct, residual = sheet.panels(["", ""], columns, height, share="x", x=f"exact {quantity}")
    errors = rows[f"sim_{column}"] - rows[column]
    if experiment.has_payoff:
        spread = rows["sd_score"] / math.sqrt(experiment.games)
        errors = (errors / spread.where(spread > 1e-12)).fillna(0)
    looks = sheet.looks(experiment.in_order)
    dots = {"s": np.clip(3600 / len(rows), 2, 16), "linewidth": 0, "rasterized": len(rows) > 5000}
    for axes, y in (direct, rows[f"sim_{column}"]), (residual, errors):
        sns.scatterplot(rows, x=column, y=y, ax=axes, **marks.semantics("strategy", looks), **dots)
    for name, look in looks.items():
        sheet.key(sheet.names(name), **look | {"dashes": "", "linewidth": 0})
    low, high = direct.get_xlim() if experiment.has_payoff else np.clip(direct.get_xlim(), 0, 1)
    exact = np.linspace(low, high, 200)
    band = 1.96 if experiment.has_payoff else 1.96 * np.sqrt(exact * (1 - exact) / experiment.games)
    direct.plot(exact, exact, color=marks.GREY, linewidth=0.6, zorder=0)
    sheet.legend["about 95% expected inside"] = residual.fill_between(
        exact, -band, band, color=marks.PALE, linewidth=0, zorder=0
    )
    direct.set_ylabel(f"simulated {quantity}")
    unit = ", in standard errors" * experiment.has_payoff
    residual.set_ylabel(f"simulated − exact{unit}")
    return Caption(
        "Simulated against exact",
        f"The {quantity} in {experiment.games:,} simulated games against the exact one, for every "
        "game and strategy. The second panel shows the difference. Chance alone leaves about 19 "
        "points in 20 inside the band.",
        f"Scatter plots of the simulated {quantity}, and of its error, against the exact one.",
    )
