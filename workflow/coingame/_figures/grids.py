"""A grid of games. The first parameters that vary take the axes, and the rest make panels."""

from collections.abc import Sequence
from typing import Any

import matplotlib as mpl
import numpy as np
import pandas as pd
from matplotlib.collections import LineCollection
from matplotlib.figure import Figure
from matplotlib.lines import Line2D

from coingame._figures import labels, style

_MOST_PANELS = 50
_MOST_LINES = 12
_ABOVE_HALF = 0.5 + 1e-12  # A value of exactly 1/2 can come out a rounding error higher.
Facet = tuple[str, pd.DataFrame]


def _facets(
    table: pd.DataFrame, by: Sequence[str], most: int = _MOST_PANELS
) -> tuple[list[Facet], str]:
    """Titled parts of the table, and a note if there are too many to show."""
    if not by:
        return [("", table)], ""
    numbers = table.groupby(list(by), observed=True).ngroup()
    total = int(numbers.max()) + 1
    parts = [table[numbers == number] for number in style.evenly(range(total), most)]
    parameters = [name for name in by if name != "strategy"]

    def title(row: Any) -> str:
        strategy = labels.plain(row["strategy"]) if "strategy" in by else ""
        return "\n".join(filter(None, [strategy, labels.settings(row, parameters, for_panel=True)]))

    note = f"{len(parts)} of {total:,} panels, evenly spaced" if total > most else ""
    return [(title(part.iloc[0]), part) for part in parts], note


def _layout(facets: list[Facet], title: str, x: str, y: str) -> tuple[Figure, list[Any]]:
    count = len(facets)
    columns = 2 if count in (2, 4) else 3 if count <= 12 else 5
    height = 3.4 if count == 1 else {2: 2.6, 3: 1.9, 5: 1.0}[columns]
    figure, panels = style.panels(count, columns, height, title, sharex=True, sharey=True)
    for index, (axes, (name, _)) in enumerate(zip(panels, facets, strict=True)):
        axes.set_title(name, fontsize=9 if columns < 5 else 7, pad=3)
        axes.set_xlabel(x if index + columns >= count else "")
        axes.set_ylabel(y if index % columns == 0 else "")
    return figure, panels


def _best(summary: pd.DataFrame) -> tuple[str, pd.DataFrame]:
    name = labels.strategies(summary)[0]
    words = "under optimal play" if name in labels.OPTIMAL else f"of {labels.plain(name)}"
    return f"The value {words}", summary[summary["strategy"] == name]


def _heatmaps(
    table: pd.DataFrame, column: str, title: str, by: Sequence[str], **colours: Any
) -> tuple[Figure, list[tuple[Any, Any]]]:
    x, y, *rest = labels.varying(table)
    facets, note = _facets(table, [*by, *rest])
    figure, panels = _layout(
        facets, labels.titled(title, table, note), labels.PARAMETERS[x], labels.PARAMETERS[y]
    )
    drawn = []
    for axes, (_, rows) in zip(panels, facets, strict=True):
        cells = rows.groupby([y, x])[column].first().unstack()
        image = axes.imshow(
            cells, origin="lower", aspect="auto", interpolation="nearest", **colours
        )
        most = 10 if len(facets) == 1 else 5 if len(facets) <= 12 else 3
        _ticks(axes.xaxis, cells.columns, most)
        _ticks(axes.yaxis, cells.index, most)
        drawn.append((axes, cells.to_numpy()))
    label = "value" if column == "value" else "value gained"
    figure.colorbar(
        image, ax=panels, label=label, aspect=30, shrink=min(1, 5 / figure.get_figheight())
    )
    return figure, drawn


def _ticks(axis: Any, values: Any, most: int) -> None:
    """Cells are evenly spaced whatever their values, so ticks name cells: round ones if any."""
    places = np.array(style.evenly(range(len(values)), most))
    if len(values) > most and np.allclose(np.diff(values), values[1] - values[0]):
        round_values = mpl.ticker.MaxNLocator(most, steps=[1, 2, 5, 10]).tick_values(
            values[0], values[-1]
        )
        on_cells = np.flatnonzero(
            np.isclose(np.array(values)[:, None], round_values, rtol=1e-12, atol=1e-12).any(axis=1)
        )
        places = on_cells if len(on_cells) > 1 else places
    axis.set_ticks(places, [labels.number(float(values[place])) for place in places])


def frontier(summary: pd.DataFrame) -> Figure:
    title, rows = _best(summary)
    figure, drawn = _heatmaps(rows, "value", title, [], cmap=style.AROUND_HALF, vmin=0, vmax=1)
    for axes, values in drawn:
        above = values > _ABOVE_HALF
        upright = [[(x + 0.5, y - 0.5), (x + 0.5, y + 0.5)] for y, x in np.argwhere(np.diff(above))]
        level = [
            [(x - 0.5, y + 0.5), (x + 0.5, y + 0.5)] for y, x in np.argwhere(np.diff(above, axis=0))
        ]
        width = float(np.clip(50 / max(values.shape) / len(drawn) ** 0.4, 0.3, 1.1))
        axes.add_collection(
            LineCollection(upright + level, color=style.INK, linewidth=width, capstyle="projecting")
        )
    style.legend(
        figure, {"frontier of the games worth more than 1/2": Line2D([], [], color=style.INK)}
    )
    return figure


def gain(summary: pd.DataFrame) -> Figure:
    rows = summary[~summary["strategy"].isin(labels.OPTIMAL)]
    first, *more = rows["strategy"].unique()
    title = f"What optimal play gains over {'each other strategy' if more else labels.plain(first)}"
    if len(labels.varying(rows)) == 1:
        return _strategy_curves(rows, "regret", title, "value gained")[0]
    top = rows["regret"].max() or 1
    return _heatmaps(
        rows, "regret", title, ["strategy"] if more else [], cmap=style.AMOUNT, vmin=0, vmax=top
    )[0]


def curves(summary: pd.DataFrame) -> Figure:
    x, *rest = labels.varying(summary)
    if not rest:
        figure, axes = _strategy_curves(summary, "value", "The value of each strategy", "value")
        _mark_half(axes)
        return figure
    title, rows = _best(summary)
    hue, *rest = rest
    every = sorted(rows[hue].unique())
    shown = style.evenly(every, _MOST_LINES)
    facets, note = _facets(rows, rest)
    fewer = f"{len(shown)} of {len(every):,} lines" if len(shown) < len(every) else ""
    figure, panels = _layout(
        facets, labels.titled(title, rows, note, fewer), labels.PARAMETERS[x], "value"
    )
    colours = style.shades("viridis", 0.9, 0, len(shown))(range(len(shown)))
    entries = {}
    for axes, (_, part) in zip(panels, facets, strict=True):
        for value, colour in zip(shown, colours, strict=True):
            line = _curve(
                axes, part[part[hue] == value], x, "value", len(facets), color=colour, marker="o"
            )
            entries[labels.number(float(value))] = line
        _mark_half(axes)
    style.legend(figure, entries, columns=6, title=labels.PARAMETERS[hue])
    return figure


def win_or_score(summary: pd.DataFrame) -> Figure:
    rest = [name for name in labels.varying(summary) if name != "p_heads"]
    facets, note = _facets(summary, rest, most=6)
    title = labels.titled("Playing to win against playing to score", summary, note)
    figure, panels = style.panels(
        2 * len(facets), 2, 2.5 if len(facets) == 1 else 1.7, title, sharex=True
    )
    names = labels.strategies(summary)
    for (name, rows), value, score in zip(facets, panels[::2], panels[1::2], strict=True):
        for axes, column, words in (
            (value, "value", "value"),
            (score, "mean_score", "mean final score"),
        ):
            entries = _lines(axes, rows, names, "p_heads", column)
            axes.set(title=name.replace("\n", ", "), ylabel=words)
    for axes in panels[-2:]:
        axes.set_xlabel(labels.PARAMETERS["p_heads"])
    style.legend(figure, entries)
    return figure


def _strategy_curves(table: pd.DataFrame, column: str, title: str, y: str) -> tuple[Figure, Any]:
    x = [*labels.varying(table), "turns"][0]
    figure, (axes,) = _layout([("", table)], labels.titled(title, table), labels.PARAMETERS[x], y)
    style.legend(figure, _lines(axes, table, labels.strategies(table), x, column))
    return figure, axes


def _lines(axes: Any, table: pd.DataFrame, names: list[str], x: str, y: str) -> dict[str, Line2D]:
    return {
        labels.plain(name): _curve(
            axes, table[table["strategy"] == name], x, y, 1, **style.series(index)
        )
        for index, name in enumerate(names)
    }


def _curve(axes: Any, rows: pd.DataFrame, x: str, y: str, panels: int, **look: Any) -> Line2D:
    crowding = len(rows) * min(panels, 5)
    size = 3.5 if crowding <= 60 else 0
    line: Line2D = axes.plot(
        rows[x], rows[y], linewidth=1 if crowding <= 200 else 0.6, markersize=size, **look
    )[0]
    if rows[x].dtype.kind == "i":
        style.whole_ticks(axes.xaxis, 10 if panels == 1 else 5 if panels <= 12 else 3)
    return line


def _mark_half(axes: Any) -> None:
    axes.axhline(0.5, color=style.GREY, linewidth=0.7, linestyle="--", zorder=0)
