"""The board of cells that maps are drawn on, and how it shows moves."""

from typing import Any, NamedTuple

import numpy as np
from matplotlib.colors import ListedColormap, PowerNorm
from matplotlib.patches import PathPatch
from matplotlib.path import Path
from matplotlib.transforms import Affine2D
from pandas import DataFrame

from coingame._publish.figures import marks
from coingame._publish.figures.canvas import Canvas
from coingame._publish.figures.selection import evenly

X, Y = "cell x", "cell y"  # Where a row's cell begins. No column of the user's has a space.
MOST_CELLS = 600  # Along either side of a map.
_MOST_WRITTEN = 600
_SMALLEST_POINTS = 7
_SQUARE = np.array([(-0.5, -0.5), (0.5, -0.5), (0.5, 0.5), (-0.5, 0.5)])
BLANK: Any = {"facecolor": "white", "edgecolor": "#b0b0b0", "hatch": "....", "linewidth": 0}
_CORNER = np.array([(0.43, 0.41), (0.43, 0.1), (0.28, 0.41)])
FRAME = np.array([(-0.43, -0.41), (0.43, -0.41), (0.43, 0.41), (-0.43, 0.41)])
_CORNER_KEY = {"marker": [(1, 1), (1, -1), (-1, 1)], "ms": 5, "color": marks.INK, "linewidth": 0}
HATCHED: Any = {"fill": False, "linewidth": 0}
OUTLINED: Any = {"fill": False, "linewidth": 0.5, "edgecolor": marks.INK}
TIE = "another move is as good"
_MOST_SWATCHES = len(marks.NAMED_MOVES)


class Layers(NamedTuple):
    titles: list[str]
    parts: list[DataFrame]  # Each with the columns X and Y.
    columns: Any  # The evenly spaced values of X that are drawn,
    span: tuple[int, int]  # and the first and last that the axis holds.
    across: str
    up: str
    cell_width: int = 1
    per_row: int = 0  # Panels. With 0, as many as suit the width.


class Board:
    """A map's panels and cells. Large games are thinned by odd strides, to show both parities."""

    def __init__(self, canvas: Canvas, layers: Layers, low: int, high: int) -> None:
        self._canvas, self.layers, self.columns = canvas, layers, layers.columns
        self._stride = (high - low) // MOST_CELLS | 1
        self.rows = np.arange(low, high + 1, self._stride)
        first, last = layers.span
        self._across = (last - first) // layers.cell_width + 1
        count, rows = len(layers.parts), len(self.rows)
        self._points = max(_SMALLEST_POINTS, 72 * canvas.em - canvas.is_narrow - (count > 1))
        # A small board gives each row of cells the height of a line of text.
        line, tallest = 1.5 * self._points / 72, 5.5 if count == 1 else 2.8
        if layers.per_row == 1:
            height = min(0.3 * canvas.width + 0.5, max(13 * canvas.em, line * rows))
            self.is_small = line * rows <= height
        else:
            self.is_small = line * rows <= tallest and self._across * rows * count <= _MOST_WRITTEN
            height = min(tallest, rows * max(line, 0.04 * canvas.width))
            room_for_label = min(13, 6 + 0.6 * len(layers.up)) * canvas.em
            height = max(room_for_label, height) if self.is_small or rows == 1 else 0
        self.panels = canvas.gallery(
            layers.titles, layers.across, layers.up, height, layers.per_row
        )

    def fits(self, text: str) -> bool:
        """Whether a cell has room for this text."""
        width = self._canvas.measure(text, size=self._points) + 0.035
        return self.is_small and width * self._across <= self._canvas.panel_width

    def cells(self, rows: DataFrame, column: str) -> Any:
        """One column of `rows` as an array, with a row for each Y and a column for each X."""
        shown = rows[rows[X].isin(self.columns) & rows[Y].isin(self.rows)]
        table = shown.pivot(index=Y, columns=X, values=column)
        return table.reindex(index=self.rows, columns=self.columns).to_numpy(float, copy=True)

    @property
    def _placing(self) -> Affine2D:
        """The transform from a heat map's cells, counted from its corner, to the game's axes."""
        width, up = self.layers.cell_width, self._stride
        across = int(self.columns[1] - self.columns[0]) if len(self.columns) > 1 else width
        left = self.columns[0] + (width - 1 - across) / 2
        return Affine2D().scale(across, up).translate(left, self.rows[0] - up / 2)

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

    def finish(self, axes: Any) -> None:
        (first, last), width = self.layers.span, self.layers.cell_width
        _, (low, high) = self._placing.transform([(0, 0), (0, len(self.rows))]).T
        axes.set(xlim=(first - 0.5, last + width - 0.5), ylim=(low, high))
        self._canvas.whole_ticks(axes.xaxis, 12)
        if width == 2:
            pairs = [f"{marks.number(x)}|{marks.number(x + 1)}" for x in self.columns.tolist()]
            axes.set_xticks(self.columns + 0.5, pairs)
        self._canvas.whole_ticks(axes.yaxis, 14 if self.is_small else "auto")


def marked_moves(canvas: Canvas, rows: DataFrame) -> DataFrame:
    """Rows of best moves, with each numbered alike everywhere, and marked if lost or tied."""
    if goes_by_name(canvas, rows):  # Its number is its place among those allowed, so it varies.
        order = rows.groupby("move_name", observed=True)["move"].min().sort_values(kind="stable")
        rows = rows.assign(move=order.index.get_indexer(rows["move_name"]))
    is_lost = (rows["value"] == 0) & canvas.experiment.is_chance
    return rows.assign(**{"is lost": is_lost, "is tied": (rows["best_count"] > 1) & ~is_lost})


def goes_by_name(canvas: Canvas, rows: DataFrame) -> bool:
    return canvas.experiment.moves == "function" and bool(rows["move_name"].notna().any())


def paint_moves(canvas: Canvas, board: Board, words: dict[int, str], short: dict[int, str]) -> None:
    """Colour each cell by its move, and write what `short` has for that, if anything."""
    colours = _move_colours(canvas, words)
    for axes, rows in zip(board.panels, board.layers.parts, strict=True):
        moves, lost, tied = (board.cells(rows, name) for name in ("move", "is lost", "is tied"))
        moves[lost == 1] = np.nan
        texts = np.vectorize(short.get, otypes=[object])(moves) if short else None
        image = board.paint(axes, moves, texts, **colours)
        board.mark(axes, lost == 1, "cannot win", hatch="xxx", edgecolor=marks.GREY, **HATCHED)
        if not short:
            board.mark(axes, tied == 1, TIE, hatch="////", edgecolor=marks.INK, **HATCHED)
        elif (tied == 1).any():
            board.mark(axes, tied == 1, TIE, _CORNER, facecolor=marks.INK, linewidth=0)
            canvas.key(TIE, **_CORNER_KEY)
    if not _has_swatches(canvas, words):
        _move_bar(canvas, image, words)


def _move_bar(canvas: Canvas, image: Any, words: dict[int, str]) -> None:
    label = "coins to flip" if canvas.experiment.moves == "coins" else "move"
    bar = canvas.colour_bar(image, label)
    canvas.whole_ticks(bar.long_axis)
    if not _are_numbers(words):
        ticks = evenly(sorted(words), _MOST_SWATCHES)
        bar.set_ticks(ticks, labels=[words[move] for move in ticks])


def move_words(canvas: Canvas, rows: DataFrame) -> dict[int, str]:
    pairs = rows[~rows["is lost"]][["move", "move_name"]].drop_duplicates().sort_values("move")
    return {
        int(move): canvas.names(name) if isinstance(name, str) else marks.number(int(move))
        for move, name in pairs.itertuples(index=False)
    }


def _are_numbers(words: dict[int, str]) -> bool:
    return all(word == marks.number(move) for move, word in words.items())


def _has_swatches(canvas: Canvas, words: dict[int, str]) -> bool:
    is_named = canvas.experiment.moves == "named" or not _are_numbers(words)
    return not words or (is_named and len(words) <= _MOST_SWATCHES)


def _move_colours(canvas: Canvas, words: dict[int, str]) -> dict[str, Any]:
    first, last = min(words, default=0), max(words, default=0)
    shades = marks.MOVES.resampled(min(last - first + 1, 256))
    if _has_swatches(canvas, words):
        if not canvas.is_grey:  # Names have no order for a ramp to show.
            own = dict(zip(words, marks.NAMED_MOVES, strict=False))
            shades = ListedColormap([own.get(move, "white") for move in range(first, last + 1)])
        for move, word in words.items():
            canvas.swatch(word, facecolor=shades((move - first + 0.5) / (last - first + 1)))
    colours = {"cmap": shades, "vmin": first - 0.5, "vmax": last + 0.5}
    if canvas.experiment.moves == "function" and len(words) > 30:  # Such as bets, mostly small.
        colours["norm"] = PowerNorm(0.5, first, last)
    return colours
