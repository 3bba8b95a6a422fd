"""One game's positions, laid flat as a board to paint and mark, in the game's own coordinates."""

import json
import math
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from matplotlib.patches import PathPatch
from matplotlib.path import Path
from matplotlib.transforms import Affine2D
from pandas import DataFrame

from coingame._publish.figures import marks
from coingame._publish.figures.selection import evenly
from coingame._publish.figures.sheet import Sheet

_MOST_STATES = 6
_MOST_CELLS = 600  # Along either side of a map.
_MOST_WRITTEN = 600
_VISIBLE_SHARE = 0.02
_SMALLEST_POINTS = 7
_SQUARE = np.array([(-0.5, -0.5), (0.5, -0.5), (0.5, 0.5), (-0.5, 0.5)])
_BLANK = {"facecolor": "white", "edgecolor": "#b0b0b0", "hatch": "....", "linewidth": 0}


class Layers(NamedTuple):
    titles: list[str]
    parts: list[pd.DataFrame]  # The column `x` is where a row's cell begins.
    columns: Any  # The evenly spaced values of `x` that are drawn.
    across: str = "turn"
    cell_width: int = 1

    @property
    def by_turn(self) -> bool:
        return self.across == "turn"

    def coordinates(self, sheet: Sheet) -> str:
        score, state = sheet.experiment.score, sheet.experiment.state_name
        if not self.by_turn:
            return f"{state} and {score}, with the turn named above each map"
        return f"turn and {score}" + f", with the {state} named above each map" * any(self.titles)

    def as_a_map(self, sheet: Sheet) -> str:
        return f"A map with the {self.across} across and the {sheet.experiment.score} upwards"


def layers(sheet: Sheet, rows: pd.DataFrame) -> Layers:
    """A panel for each of a few states. Many whole numbers go across, in a panel for some turns."""
    name, rows = sheet.experiment.state_name, rows.assign(x=rows["turn"])
    # Where the result is settled, only a tie rule says which states play goes on to.
    is_open = ~rows["value"].isin([0, 1]) | (not sheet.experiment.is_chance)
    visits = (rows["reach_probability"] * is_open).groupby(rows["state"], observed=True).sum()
    follows = len(visits) > _MOST_STATES and not rows.duplicated(["turn", "score"]).any()
    if follows:
        sheet.notes.append(f"The {name} follows from the turn and {sheet.experiment.score}.")
    if follows or visits.empty:
        return Layers([""], [rows], turns_of(rows))
    states = visits.index.astype(str)
    if states.str.fullmatch(r"-?\d{1,15}").all():
        visits = visits.iloc[states.astype(int).argsort()]
        if len(states) > _MOST_STATES and np.ptp(states.astype(int)) <= _MOST_CELLS:
            return _by_number(sheet, rows)
    if len(shown := visits.nlargest(_MOST_STATES)) < len(visits):
        sheet.notes.append(
            f"Of {len(visits):,} states, these are the {len(shown)} that {sheet.names('optimal')} "
            "visits most while the result is open."
        )
    in_order = [state for state in visits.index if state in shown]
    titles = [f"{name}: {_plain(state)}" for state in in_order]
    return Layers(titles, [rows[rows["state"] == state] for state in in_order], turns_of(rows))


def turns_of(rows: pd.DataFrame) -> Any:
    """A long game's table lists only some, and an odd stride thins them further."""
    turns = np.unique(rows["turn"])
    return turns[:: len(turns) // _MOST_CELLS | 1]


def _by_number(sheet: Sheet, rows: pd.DataFrame) -> Layers:
    name, turns = sheet.experiment.state_name, sorted(rows["turn"].unique())
    shown = evenly(turns, 4)[-3:]  # The first turn has only one position.
    rows = rows[rows["turn"].isin(shown)]
    numbers = rows["state"].astype(str).astype(int)
    # Flipping an odd number of coins moves the score by an odd amount, which would leave every
    # other cell blank.
    is_chequered = ((numbers + rows["score"]) % 2).nunique() == 1
    if is_chequered:
        sheet.notes.append("Of a column's two values, a cell is for the one that fits its score.")
    rows = rows.assign(x=numbers - numbers % 2 * is_chequered)
    titles = [f"turn {turn} of {sheet.game['turns']}" for turn in shown]
    parts, width = [rows[rows["turn"] == turn] for turn in shown], 1 + is_chequered
    columns = np.arange(rows["x"].min(), rows["x"].max() + 1, width)
    return Layers(titles, parts, columns, name, width)


def _plain(state: str) -> str:
    """A table holds it as JSON."""
    return text if isinstance(text := json.loads(state), str) else state


def visible(
    rows: DataFrame, weight: str = "reach_probability", by: str = "turn"
) -> tuple[int, int]:
    """The scores whose weight is not negligible beside the largest in their group."""
    peak = rows.groupby(by, observed=True)[weight].transform("max")
    seen = rows["score"][(rows[weight] >= _VISIBLE_SHARE * peak) & (peak > 0)]
    return int(seen.min()), int(seen.max())


def with_landmarks(sheet: Sheet, low: int, high: int) -> tuple[int, int]:
    """Widened to the start and the target, unless they are so far off as to squash the map."""
    span, landmarks = max(high - low, 10), [int(sheet.game["head_start"])]
    if sheet.target is not None:
        landmarks += [par := math.floor(sheet.target), par + 1]
    for landmark in landmarks:
        if low - span < landmark < high + span:
            low, high = min(low, landmark), max(high, landmark)
    return low, high


class Board:
    """Large games are thinned to odd strides, which show both parities."""

    def __init__(self, sheet: Sheet, layers: Layers, low: int, high: int) -> None:
        self._sheet, self._layers, self.columns = sheet, layers, layers.columns
        self._stride = (high - low) // _MOST_CELLS | 1
        self.scores = np.arange(low, high + 1, self._stride)
        first, last = (1, int(sheet.game["turns"])) if layers.by_turn else self.columns[[0, -1]]
        self._ends = first - 0.5, last + layers.cell_width - 0.5
        self._across = (last - first) // layers.cell_width + 1
        count, rows = len(layers.parts), len(self.scores)
        self._points = max(_SMALLEST_POINTS, 72 * sheet.em - sheet.is_narrow - (count > 1))
        # A small board gives each row of cells the height of a line of text.
        line, tallest = 1.5 * self._points / 72, 5.5 if count == 1 else 2.8
        if layers.by_turn:
            self._is_small = line * rows <= tallest and self._across * rows * count <= _MOST_WRITTEN
            height = min(tallest, rows * max(line, 0.04 * sheet.width))
            height = max(13 * sheet.em, height) * self._is_small
        else:
            height = min(0.3 * sheet.width + 0.5, max(13 * sheet.em, line * rows))
            self._is_small = line * rows <= height
        y, columns = f"{sheet.experiment.score} before the move", 0 if layers.by_turn else 1
        self.panels = sheet.gallery(layers.titles, layers.across, y, height, columns)

    def fits(self, text: str) -> bool:
        """Whether a cell has room for this text."""
        width = self._sheet.measure(text, size=self._points) + 0.035
        return self._is_small and width * self._across <= self._sheet.panel_width

    def cells(self, rows: DataFrame, column: str) -> Any:
        """Scores × columns."""
        shown = rows[rows["x"].isin(self.columns) & rows["score"].isin(self.scores)]
        table = shown.pivot(index="score", columns="x", values=column)
        return table.reindex(index=self.scores, columns=self.columns).to_numpy(float, copy=True)

    @property
    def _placing(self) -> Affine2D:
        """From a heat map's cells, counted from its corner, to the game's coordinates."""
        width, up = self._layers.cell_width, self._stride
        across = int(self.columns[1] - self.columns[0]) if len(self.columns) > 1 else width
        left = self.columns[0] + (width - 1 - across) / 2
        return Affine2D().scale(across, up).translate(left, self.scores[0] - up / 2)

    def paint(self, axes: Any, cells: Any, texts: Any = None, **colours: Any) -> Any:
        placed = self._placing + axes.transData
        if texts is not None:
            font = {"size": self._points, "color": marks.INK, "va": "center_baseline"}
            font |= {"transform": placed, "in_layout": False}
            colours |= {"annot": texts, "fmt": "", "annot_kws": font, "linewidths": 0.4}
        no_ticks = {"xticklabels": False, "yticklabels": False}
        return self._sheet.heatmap(axes, cells, transform=placed, **no_ticks, **colours)

    def mark(self, axes: Any, where: Any, label: str, shape: Any = _SQUARE, **style: Any) -> None:
        """Draws `shape` in each of those cells, or one box for a column of whole cells."""
        if not where.any():
            return
        starts = ends = np.argwhere(where.T)
        if shape is _SQUARE:
            steps = np.diff(where.T.astype(int), prepend=0, append=0)
            starts, ends = np.argwhere(steps == 1), np.argwhere(steps == -1) - (0, 1)
        corners = np.where(shape[:, 1:] < 0, starts[:, None], ends[:, None]) + shape + 0.5
        path = Path.make_compound_path_from_polys(corners).transformed(self._placing)
        axes.add_artist(PathPatch(path, in_layout=False, label=label, **style))
        self._sheet.swatch(label, **style)

    def blank(self, axes: Any, cells: Any) -> None:
        """Marks the cells that have no row. A large game's table lists only likely positions."""
        lists_unreached = not all(part["reach_probability"].all() for part in self._layers.parts)
        is_whole = self._is_small and lists_unreached
        can_end = self._sheet.experiment.moves == "function"
        label = "out of reach" + ", or very unlikely" * (not is_whole) + ", or game over" * can_end
        self.mark(axes, np.isnan(cells), label, **_BLANK)

    def finish(self, axes: Any) -> None:
        """Draws the target and the opponent's steady score, where the game has them."""
        sheet, turns = self._sheet, int(self._sheet.game["turns"])
        _, (low, high) = self._placing.transform([(0, 0), (0, len(self.scores))]).T
        axes.set(xlim=self._ends, ylim=(low, high))
        sheet.whole_ticks(axes.xaxis, 12)
        if self._layers.cell_width == 2:
            pairs = [f"{marks.number(x)}|{marks.number(x + 1)}" for x in self.columns.tolist()]
            axes.set_xticks(self.columns + 0.5, pairs)
        sheet.whole_ticks(axes.yaxis, 14 if self._is_small else "auto")
        if (goal := sheet.target) is None:
            return
        # Both follow the cells' edges, so that no number is struck through.
        if low <= (level := math.floor(goal) + 0.5) <= high:
            words = f"above this, past the target of {marks.number(goal)}"
            sheet.outlined(axes, words, self._ends, [level, level], linestyle="--")
        if goal and sheet.experiment.has_steady_opponent and self._layers.by_turn:
            behind = [math.ceil(goal * played / turns) - 0.5 for played in range(turns)]
            if sum(low <= edge <= high for edge in behind) > 1:
                edges = np.arange(turns + 1).repeat(2)[1:-1] + 0.5
                sheet.outlined(axes, "below this, behind the opponent", edges, np.repeat(behind, 2))
