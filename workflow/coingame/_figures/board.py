"""The turns and scores of one game, as a board to paint and write on."""

import math
from typing import Any

import numpy as np
from pandas import DataFrame

from coingame._figures import marks
from coingame._figures.sheet import Sheet

_MOST_CELLS = 600
_MOST_WRITTEN = 600
_VISIBLE_SHARE = 0.02
_SMALLEST_POINTS = 7
_SQUARE = np.array([(-0.5, -0.5), (0.5, -0.5), (0.5, 0.5), (-0.5, 0.5)])
_MOST_STATES = 4
_BLANK = {"facecolor": "white", "edgecolor": "#b0b0b0", "hatch": "....", "linewidth": 0}


def visible(rows: DataFrame, weight: str, by: str) -> tuple[int, int]:
    """The scores whose weight is not negligible beside the largest in their group."""
    peak = rows.groupby(by, observed=True)[weight].transform("max")
    seen = rows["score"][(rows[weight] >= _VISIBLE_SHARE * peak) & (peak > 0)]
    return int(seen.min()), int(seen.max())


def with_landmarks(sheet: Sheet, low: int, high: int) -> tuple[int, int]:
    """Widened to the start and the target, unless they are so far off as to squash the map."""
    span, goal = max(high - low, 10), marks.target(sheet.game)
    landmarks = [int(sheet.game["head_start"])]
    for landmark in landmarks + [math.floor(goal), math.floor(goal) + 1] * (
        not sheet.experiment.payoff
    ):
        if low - span < landmark < high + span:
            low, high = min(low, landmark), max(high, landmark)
    return low, high


def layers(sheet: Sheet, rows: DataFrame) -> dict[str, DataFrame]:
    """Parts with one row to a cell, by title: each of a few states, or else the likeliest."""
    count = rows["state"].nunique()
    if not count:
        return {"": rows}
    word = "coins left" if "coin_budget" in sheet.experiment.sizes else "state"
    if count <= _MOST_STATES:
        return {f"{word}: {state}": part for state, part in rows.groupby("state", observed=True)}
    what = "number of coins left" if word != "state" else word
    sheet.notes.append(f"Each cell is for its likeliest {what}, of {count:,} in all.")
    return {"": likeliest(rows, ["turn", "score"])}


def likeliest(rows: DataFrame, by: list[str]) -> DataFrame:
    reached = rows[rows["reach_probability"] > 0]
    return reached.sort_values("reach_probability", kind="stable").drop_duplicates(by, keep="last")


class Board:
    """Large games are thinned to odd strides, which show both parities."""

    def __init__(
        self, sheet: Sheet, rows: DataFrame, titles: list[str], low: int, high: int
    ) -> None:
        self._sheet = sheet
        self._last = int(sheet.game["turns"])
        self.scores = np.arange(low, high + 1, (high - low) // _MOST_CELLS | 1)
        self.use_turns_of(rows)
        self._points = max(_SMALLEST_POINTS, 72 * sheet.em - sheet.is_narrow)
        row = 1.55 * self._points / 72
        tallest = 5.5 if len(titles) == 1 else 2.8
        self._is_small = row * len(self.scores) <= tallest and (
            self._last * len(self.scores) * len(titles) <= _MOST_WRITTEN
        )
        roomy = min(0.04 * sheet.width, tallest / len(self.scores))
        height = max(13 * sheet.em, len(self.scores) * max(row, roomy)) if self._is_small else 0
        y = f"{sheet.experiment.score} before the move"
        self.panels = sheet.gallery(titles, "turn", y, height)

    def fits(self, text: str) -> bool:
        """Whether a cell has room for this text."""
        width = self._sheet.measure(text, size=self._points) + 0.035
        return self._is_small and width * self._last <= self._sheet.panel_width

    def use_turns_of(self, rows: DataFrame) -> None:
        """A long game's table lists only some."""
        turns = np.sort(rows["turn"].unique())
        self.turns = turns[:: len(turns) // _MOST_CELLS | 1]

    def cells(self, rows: DataFrame, column: str) -> Any:
        """Scores × turns."""
        shown = rows[rows["turn"].isin(self.turns) & rows["score"].isin(self.scores)]
        cells = np.full((len(self.scores), len(self.turns)), np.nan)
        row, column_of = self.scores.searchsorted, self.turns.searchsorted
        cells[row(shown["score"]), column_of(shown["turn"])] = shown[column]
        return cells

    def paint(self, axes: Any, cells: Any, **colours: Any) -> Any:
        extent = [*_edges(self.turns), *_edges(self.scores)]
        return axes.imshow(
            cells, origin="lower", aspect="auto", extent=extent, interpolation="none", **colours
        )

    def mark(self, axes: Any, where: Any, label: str, shape: Any = _SQUARE, **style: Any) -> None:
        """Draws `shape` in each of those cells, or one box for a column of whole cells."""
        if not where.any():
            return
        starts = ends = np.argwhere(where.T)
        if shape is _SQUARE:
            steps = np.diff(where.T.astype(int), prepend=0, append=0)
            starts, ends = np.argwhere(steps == 1), np.argwhere(steps == -1) - (0, 1)
        corners = np.where(shape[:, 1:] < 0, starts[:, None], ends[:, None]) + shape
        origin = np.array([self.turns[0], self.scores[0]])
        size = 2 * (origin - [_edges(self.turns)[0], _edges(self.scores)[0]])
        self._sheet.shapes(axes, origin + size * corners, label=label, **style)
        self._sheet.swatch(label, **style)

    def blank(self, axes: Any, cells: Any, rows: DataFrame) -> None:
        """Marks the cells that have no row."""
        is_thinned = rows["state"].notna().any() and rows["reach_probability"].all()
        label = "not reached in optimal play" if is_thinned else "out of reach"
        ending = ", or game over" * (self._sheet.experiment.moves == "function")
        self.mark(axes, np.isnan(cells), label + ending, **_BLANK)

    def write(self, axes: Any, texts: Any, fills: Any) -> None:
        rules = {"color": "white", "linewidth": 0.4, "zorder": 0.5}
        axes.vlines(self.turns[1:] - 0.5, *_edges(self.scores), **rules)
        axes.hlines(self.scores[1:] - 0.5, *_edges(self.turns), **rules)
        is_dark = marks.lightness(fills) < 0.48
        for row, column in np.argwhere(texts != ""):
            axes.text(
                self.turns[column], self.scores[row], texts[row, column], fontsize=self._points,
                ha="center", va="center_baseline", in_layout=False,
                color="white" if is_dark[row, column] else marks.INK,
            )  # fmt: skip

    def finish(self, axes: Any) -> None:
        """Draws the target and the opponent's steady score, where the game has them."""
        sheet, game = self._sheet, self._sheet.game
        limits = _edges(self.scores)
        axes.set(xlim=(0.5, self._last + 0.5), ylim=limits)
        sheet.whole_ticks(axes.xaxis, 12)
        sheet.whole_ticks(axes.yaxis, 14 if self._is_small else "auto")
        if sheet.experiment.payoff:
            return
        # Both follow the cells' edges, so that no number is struck through.
        goal = marks.target(game)
        if limits[0] <= (level := math.floor(goal) + 0.5) <= limits[1]:
            words = f"above this, past the target of {marks.number(goal)}"
            self._line(axes, words, [0.5, self._last + 0.5], [level, level], "--")
        if goal and "target" not in sheet.experiment.sizes and not sheet.experiment.opponent:
            behind = [math.ceil(goal * played / self._last) - 0.5 for played in range(self._last)]
            if sum(limits[0] <= edge <= limits[1] for edge in behind) > 1:
                turns = np.arange(self._last + 1).repeat(2)[1:-1] + 0.5
                self._line(
                    axes, "below this, behind the opponent", turns, np.repeat(behind, 2), "-"
                )

    def _line(self, axes: Any, label: str, x: Any, y: Any, dashes: str) -> None:
        axes.plot(x, y, color="white", linewidth=2.2, solid_capstyle="butt")
        (self._sheet.legend[label],) = axes.plot(
            x, y, dashes, color=marks.INK, linewidth=1.2, label=label
        )


def _edges(centres: Any) -> tuple[float, float]:
    half = (centres[1] - centres[0]) / 2 if len(centres) > 1 else 0.5
    return centres[0] - half, centres[-1] + half
