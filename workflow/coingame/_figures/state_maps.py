"""One game on axes of turn and score: the policy, the value and the mistakes."""

import json
import math
from typing import Any

import matplotlib as mpl
import numpy as np
import pandas as pd
from matplotlib.colors import BoundaryNorm, ListedColormap, PowerNorm, to_rgba
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from matplotlib.patches import Patch
from matplotlib.patheffects import withStroke

from coingame._figures import labels, style

_WON, _LOST = "#d9ecf7", "#bdbdbd"
_MOST_CELLS = 600
_VISIBLE_SHARE = 0.02  # Of a turn's likeliest score.


class _Board:
    """The turns and scores that a map shows. Large games are thinned to odd strides."""

    def __init__(self, policies: pd.DataFrame, weight: str = "reach_probability") -> None:
        game = policies.iloc[0]
        self.rate, self.last = float(game["opponent_rate"]), int(game["turns"])
        self.target = labels.target(policies)
        by = ["strategy", "turn"] if weight == "reach_probability" else ["strategy"]
        peak = policies.groupby(by, observed=True)[weight].transform("max")
        seen = policies["score"][policies[weight] >= _VISIBLE_SHARE * peak]
        low, high = int(seen.min()), int(seen.max())
        span = max(high - low, 10)
        for landmark in game["head_start"], self.target:
            if low - span < landmark < high + span:  # One that is far off would squash the map.
                low, high = min(low, math.floor(landmark)), max(high, math.ceil(landmark) + 1)
        low, high = low - span // 40, high + span // 40
        turns = np.sort(policies["turn"].unique())
        self.turns = turns[:: len(turns) // _MOST_CELLS | 1]
        self.scores = np.arange(low, high + 1, (high - low) // _MOST_CELLS | 1)
        self.height = float(np.clip(0.17 * len(self.scores), 1.6, 6.4))
        self.has_text = len(self.turns) <= 30 and len(self.scores) <= 64
        if not self.has_text:
            self.height = min(self.height, 4.0)

    def cells(self, rows: pd.DataFrame, column: str) -> Any:
        shown = rows[rows["turn"].isin(self.turns) & rows["score"].isin(self.scores)]
        table = shown.pivot(index="score", columns="turn", values=column)
        return table.reindex(index=self.scores, columns=self.turns).to_numpy(float)

    def paint(self, axes: Any, cells: Any, **colours: Any) -> Any:
        extent = [*_edges(self.turns), *_edges(self.scores)]
        return axes.imshow(
            cells, origin="lower", aspect="auto", extent=extent, interpolation="nearest", **colours
        )

    def write(self, axes: Any, texts: Any, fills: Any) -> None:
        size = min(8, 66 * self.height / len(self.scores), 200 / len(self.turns))
        for row, column in zip(*np.nonzero(texts != ""), strict=True):
            is_dark = np.dot(fills[row, column, :3], [0.3, 0.59, 0.11]) < 0.5
            axes.text(
                self.turns[column], self.scores[row], texts[row, column], fontsize=size,
                ha="center", va="center_baseline", color="white" if is_dark else style.INK,
            )  # fmt: skip

    def finish(self, axes: Any) -> dict[str, Any]:
        """Draws the opponent and the target, and returns their legend entries."""
        axes.set(xlabel="turn", ylabel="score before the move")
        axes.set(xlim=_edges(self.turns), ylim=_edges(self.scores))
        style.whole_ticks(axes.xaxis, 12)
        style.whole_ticks(axes.yaxis)
        axes.ticklabel_format(useOffset=False)
        line = {"color": style.INK, "path_effects": [withStroke(linewidth=2.2, foreground="white")]}
        if self.has_text:  # Along the cells' edges, so that no number is struck through.
            turns = np.append(self.turns, self.last + 1) - 0.5
            behind = np.ceil(self.rate * np.append(self.turns - 1, self.last - 1) - 1e-9) - 0.5
            (opponent,) = axes.step(turns, behind, where="post", linewidth=1.2, **line)
            names = (
                "below this, behind the opponent",
                f"above this, past the target of {labels.number(self.target)}",
            )
            level = math.floor(self.target) + 0.5
        else:
            (opponent,) = axes.plot(
                [1, self.last], [0, self.rate * (self.last - 1)], linewidth=1.2, **line
            )
            names, level = ("opponent", f"target {labels.number(self.target)}"), float(self.target)
        goal = axes.axhline(level, linewidth=1.2, linestyle="--", **line)
        return dict(zip(names, (opponent, goal), strict=True))


def _edges(centres: Any) -> tuple[float, float]:
    half = (centres[1] - centres[0]) / 2 if len(centres) > 1 else 0.5
    return centres[0] - half, centres[-1] + half


def _optimal_map(policies: pd.DataFrame, title: str) -> tuple[Figure, Any, _Board, pd.DataFrame]:
    rows = policies[policies["strategy"] == "optimal"]
    board = _Board(rows)
    figure, (axes,) = style.panels(1, 1, board.height + 0.3, labels.titled(title, rows.head(1)))
    return figure, axes, board, rows


def _decided(board: _Board, rows: pd.DataFrame) -> tuple[Any, Any]:
    """Won and lost cells. Above a won score all are won, and below a lost one all are lost."""
    values = board.cells(rows, "value")
    won = np.logical_or.accumulate(values == 1)
    return won, np.logical_or.accumulate((values == 0)[::-1])[::-1]


def policy(policies: pd.DataFrame) -> Figure:
    figure, axes, board, rows = _optimal_map(policies, "The optimal move")
    moves, game = board.cells(rows, "move"), rows.iloc[0]
    names = [] if pd.isna(game["moves"]) else list(json.loads(game["moves"]))
    first, last = (0, len(names) - 1) if names else (int(game["min_coins"]), int(game["max_coins"]))
    count = last - first + 1
    colours = style.shades("YlOrBr", 0.02, 0.55, min(count, 256))
    if 0 < len(names) <= len(style.COLOURS):
        colours = ListedColormap(style.COLOURS[:count])
    scale = mpl.cm.ScalarMappable(
        BoundaryNorm(np.linspace(first - 0.5, last + 0.5, colours.N + 1), colours.N), colours
    )
    fills = scale.to_rgba(np.ma.masked_invalid(moves))
    won, lost = _decided(board, rows)
    fills[won], fills[lost] = to_rgba(_WON), to_rgba(_LOST)
    board.paint(axes, fills)
    entries = board.finish(axes)
    for name, cells, colour in ("already won", won, _WON), ("already lost", lost, _LOST):
        entries |= {name: Patch(color=colour)} if cells.any() else {}

    if (np.isnan(moves) & ~won & ~lost).any():
        entries["not reached"] = Patch(facecolor="white", edgecolor=style.GREY)

    fits = max(map(len, names), default=0) * len(board.turns) <= 70
    words = [labels.plain(name) for name in names] if names and fits else range(first, last + 1)
    if board.has_text:
        texts = [["" if np.isnan(m) else str(words[int(m) - first]) for m in row] for row in moves]
        board.write(axes, np.where(lost, "", texts), fills)
        entries |= _mark_ties(axes, board, (board.cells(rows, "best_move_count") > 1) & ~lost)
    bar = figure.colorbar(scale, ax=axes, label="move" if names else "coins to flip", aspect=30)
    bar.minorticks_off()
    style.whole_ticks(bar.ax.yaxis)
    if names:
        ticks = style.evenly(range(count), 20)
        bar.set_ticks(
            ticks, labels=[labels.plain(names[i] if fits else f"{i}: {names[i]}") for i in ticks]
        )
    style.legend(figure, entries, columns=3)
    return figure


def _mark_ties(axes: Any, board: _Board, tied: Any) -> dict[str, Line2D]:
    rows, columns = np.nonzero(tied)
    (dots,) = axes.plot(
        board.turns[columns] + 0.38, board.scores[rows], "o", markersize=3,
        markerfacecolor="white", markeredgecolor=style.INK, markeredgewidth=0.6,
    )  # fmt: skip
    return {"another move is as good": dots} if tied.any() else {}


def value(policies: pd.DataFrame) -> Figure:
    figure, axes, board, rows = _optimal_map(policies, "The value under optimal play")
    won, lost = _decided(board, rows)
    values = np.where(won, 1, np.where(lost, 0, board.cells(rows, "value")))
    image = board.paint(axes, values, cmap=style.AROUND_HALF, vmin=0, vmax=1)
    if board.has_text and len(board.turns) <= 20:
        texts = np.vectorize(_two_decimals, otypes=[str])(values)
        board.write(axes, texts, image.to_rgba(values))
    figure.colorbar(image, ax=axes, label="value", aspect=30)
    style.legend(figure, board.finish(axes))
    return figure


def _two_decimals(value: float) -> str:
    """0 and 1 are kept for games that are decided."""
    if np.isnan(value):
        return ""
    if value in (0, 1):
        return f"{value:.0f}"
    return "<0.01" if value < 0.005 else ">0.99" if value > 0.995 else f"{value:.2f}"


def mistakes(summary: pd.DataFrame, policies: pd.DataFrame) -> Figure:
    names = [name for name in labels.strategies(summary) if name not in labels.OPTIMAL]
    regrets = summary.set_index("strategy")["regret"]
    rows = policies[policies["strategy"].isin(names)]
    erring = rows[rows["strategy"].isin(rows["strategy"][rows["regret"] > 0].unique())]
    board = _Board(erring, "regret") if len(erring) else _Board(rows)
    title = labels.titled("Where each strategy gives up value", summary)
    figure, panels = style.panels(len(names), 3, 3.2, title, sharex=True, sharey=True)
    scale = PowerNorm(0.5, 0, rows["regret"].max() or 1)
    for axes, name in zip(panels, names, strict=True):
        own = rows[rows["strategy"] == name]
        turns = np.sort(own["turn"].unique())
        board.turns = turns[:: len(turns) // _MOST_CELLS | 1]
        cells = board.cells(own, "regret")
        image = board.paint(axes, np.where(cells > 0, cells, np.nan), cmap=style.AMOUNT, norm=scale)
        entries = board.finish(axes)
        style.whole_ticks(axes.xaxis, 5)
        axes.set_title(f"{labels.plain(name)}\nregret {regrets[name]:.3g}", wrap=True)
        axes.set_ylabel(axes.get_ylabel() if axes.get_subplotspec().is_first_col() else "")
    figure.colorbar(image, ax=panels, label="chance of reaching × value given up", aspect=30)
    style.legend(figure, entries)
    return figure
