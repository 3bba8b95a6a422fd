"""The board of cells that maps are drawn on, and how it shows moves."""

import math
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from matplotlib.colors import PowerNorm
from matplotlib.patches import PathPatch
from matplotlib.path import Path
from matplotlib.transforms import Affine2D
from pandas import DataFrame

from coingame._publish.figures import marks
from coingame._publish.figures.canvas import Canvas
from coingame._publish.figures.selection import evenly

MOST_CELLS = 600  # Along either side of a map.
_MOST_WRITTEN = 600
_SMALLEST_POINTS = 7
_SQUARE = np.array([(-0.5, -0.5), (0.5, -0.5), (0.5, 0.5), (-0.5, 0.5)])
_BLANK = {"facecolor": "white", "edgecolor": "#b0b0b0", "hatch": "....", "linewidth": 0}
_CORNER = np.array([(0.43, 0.41), (0.43, 0.1), (0.28, 0.41)])
FRAME = np.array([(-0.43, -0.41), (0.43, -0.41), (0.43, 0.41), (-0.43, 0.41)])
_CORNER_KEY = {"marker": [(1, 1), (1, -1), (-1, 1)], "ms": 5, "color": marks.INK, "linewidth": 0}
_HATCHED: Any = {"fill": False, "linewidth": 0}
OUTLINED: Any = {"fill": False, "linewidth": 0.5, "edgecolor": marks.INK}
TIE, _UNLISTED = "another move is as good", "out of reach, or very unlikely"
_MOST_SWATCHES = 12


class Layers(NamedTuple):
    titles: list[str]
    parts: list[pd.DataFrame]  # The column `x` is where a row's cell begins.
    columns: Any  # The evenly spaced values of `x` that are drawn.
    across: str = "turn"
    cell_width: int = 1

    @property
    def by_turn(self) -> bool:
        return self.across == "turn"


class Board:
    """A map's panels and cells. Large games are thinned by odd strides, to show both parities."""

    def __init__(self, canvas: Canvas, layers: Layers, low: int, high: int) -> None:
        self._canvas, self._layers, self.columns = canvas, layers, layers.columns
        self._stride = (high - low) // MOST_CELLS | 1
        self.scores = np.arange(low, high + 1, self._stride)
        first, last = (1, int(canvas.game["turns"])) if layers.by_turn else self.columns[[0, -1]]
        self._ends = first - 0.5, last + layers.cell_width - 0.5
        self._across = (last - first) // layers.cell_width + 1
        count, rows = len(layers.parts), len(self.scores)
        self._points = max(_SMALLEST_POINTS, 72 * canvas.em - canvas.is_narrow - (count > 1))
        # A small board gives each row of cells the height of a line of text.
        line, tallest = 1.5 * self._points / 72, 5.5 if count == 1 else 2.8
        if layers.by_turn:
            self._is_small = line * rows <= tallest and self._across * rows * count <= _MOST_WRITTEN
            height = min(tallest, rows * max(line, 0.04 * canvas.width))
            height = max(13 * canvas.em, height) if self._is_small else 0
        else:
            height = min(0.3 * canvas.width + 0.5, max(13 * canvas.em, line * rows))
            self._is_small = line * rows <= height
        y, columns = f"{canvas.experiment.score} before the move", 0 if layers.by_turn else 1
        self.panels = canvas.gallery(layers.titles, layers.across, y, height, columns)

    def fits(self, text: str) -> bool:
        """Whether a cell has room for this text."""
        width = self._canvas.measure(text, size=self._points) + 0.035
        return self._is_small and width * self._across <= self._canvas.panel_width

    def cells(self, rows: DataFrame, column: str) -> Any:
        """One column of `rows` as an array, with a row for each score and a column for each `x`."""
        shown = rows[rows["x"].isin(self.columns) & rows["score"].isin(self.scores)]
        table = shown.pivot(index="score", columns="x", values=column)
        return table.reindex(index=self.scores, columns=self.columns).to_numpy(float, copy=True)

    @property
    def _placing(self) -> Affine2D:
        """The transform from a heat map's cells, counted from its corner, to the game's axes."""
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
        return self._canvas.heatmap(axes, cells, transform=placed, **no_ticks, **colours)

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
        self._canvas.swatch(label, **style)

    def blank(self, axes: Any, cells: Any) -> None:
        """Marks the cells that have no row. A large game's table lists only likely positions."""
        lists_unreached = not all(part["reach_probability"].all() for part in self._layers.parts)
        label = "out of reach" if self._is_small and lists_unreached else _UNLISTED
        label += ", or game over" if self._canvas.experiment.moves == "function" else ""
        self.mark(axes, np.isnan(cells), label, **_BLANK)

    def finish(self, axes: Any) -> None:
        """Draws the target and the opponent's steady score, where the game has them."""
        canvas, turns = self._canvas, int(self._canvas.game["turns"])
        _, (low, high) = self._placing.transform([(0, 0), (0, len(self.scores))]).T
        axes.set(xlim=self._ends, ylim=(low, high))
        canvas.whole_ticks(axes.xaxis, 12)
        if self._layers.cell_width == 2:
            pairs = [f"{marks.number(x)}|{marks.number(x + 1)}" for x in self.columns.tolist()]
            axes.set_xticks(self.columns + 0.5, pairs)
        canvas.whole_ticks(axes.yaxis, 14 if self._is_small else "auto")
        if (goal := canvas.target) is None:
            return
        # Both follow the cells' edges, so that no number is struck through.
        if low <= (level := math.floor(goal) + 0.5) <= high:
            words = f"above this, past the target of {marks.number(goal)}"
            canvas.outlined(axes, words, self._ends, [level, level], linestyle="--")
        if goal and canvas.experiment.has_steady_opponent and self._layers.by_turn:
            behind = [math.ceil(goal * played / turns) - 0.5 for played in range(turns)]
            if sum(low <= edge <= high for edge in behind) > 1:
                edges = np.arange(turns + 1).repeat(2)[1:-1] + 0.5
                canvas.outlined(
                    axes, "below this, behind the opponent", edges, np.repeat(behind, 2)
                )


def paint_moves(
    canvas: Canvas, board: Board, axes: Any, rows: DataFrame, short: dict[int, str], colours: Any
) -> Any:
    moves, lost, tied = (board.cells(rows, column) for column in ("move", "is_lost", "is_tied"))
    board.blank(axes, moves)
    moves[lost == 1] = np.nan
    texts = np.vectorize(short.get, otypes=[object])(moves) if short else None
    image = board.paint(axes, moves, texts, **colours)
    board.mark(axes, lost == 1, "cannot win", hatch="xxx", edgecolor=marks.GREY, **_HATCHED)
    if not short:
        board.mark(axes, tied == 1, TIE, hatch="////", edgecolor=marks.INK, **_HATCHED)
    elif (tied == 1).any():
        board.mark(axes, tied == 1, TIE, _CORNER, facecolor=marks.INK, linewidth=0)
        canvas.key(TIE, **_CORNER_KEY)
    return image


def move_bar(canvas: Canvas, image: Any, words: dict[int, str]) -> None:
    label = "coins to flip" if canvas.experiment.moves == "coins" else "move"
    bar = canvas.colour_bar(image, label)
    canvas.whole_ticks(bar.long_axis)
    if not _are_numbers(words):
        ticks = evenly(sorted(words), _MOST_SWATCHES)
        bar.set_ticks(ticks, labels=[words[move] for move in ticks])


def move_words(canvas: Canvas, rows: DataFrame) -> dict[int, str]:
    pairs = rows[["move", "move_name"]].drop_duplicates().sort_values("move")
    return {
        int(move): canvas.names(name) if isinstance(name, str) else marks.number(int(move))
        for move, name in pairs.itertuples(index=False)
    }


def _are_numbers(words: dict[int, str]) -> bool:
    return all(word == marks.number(move) for move, word in words.items())


def has_swatches(canvas: Canvas, words: dict[int, str]) -> bool:
    is_named = canvas.experiment.moves == "named" or not _are_numbers(words)
    return not words or (is_named and len(words) <= _MOST_SWATCHES)


def move_key(
    canvas: Canvas, board: Board, words: dict[int, str]
) -> tuple[dict[str, Any], dict[int, str]]:
    """The moves' colours, and what to write for each in a cell if there is room."""
    first, last = min(words, default=0), max(words, default=0)
    shades = marks.MOVES.resampled(min(last - first + 1, 256))
    for move, word in words.items() if has_swatches(canvas, words) else []:
        canvas.swatch(word, facecolor=shades((move - first + 0.5) / (last - first + 1)))
    colours = {"cmap": shades, "vmin": first - 0.5, "vmax": last + 0.5}
    if canvas.experiment.moves == "function" and len(words) > 30:  # Such as bets, mostly small.
        colours["norm"] = PowerNorm(0.5, first, last)
    return colours, words if all(map(board.fits, words.values())) else {}
