"""The chart that a study asks for: the best move in each of its positions, as for a coach."""

from typing import Any

import numpy as np
from pandas import DataFrame

from coingame._publish.figures import selection
from coingame._publish.figures.board import (
    BLANK,
    FRAME,
    OUTLINED,
    TIE,
    Board,
    Layers,
    X,
    Y,
    marked_moves,
    move_words,
    paint_moves,
)
from coingame._publish.figures.canvas import Canvas, Caption

_THEIRS = "what the opponent plays"


def chart(canvas: Canvas, rows: DataFrame) -> Caption:
    experiment, names = canvas.experiment, canvas.experiment.chart
    x, y = (_Axis(canvas, rows, name) for name in [*names, ""][:2])
    rows = rows.assign(**{X: x.places, Y: y.places}, best_count=rows["best_moves"].map(len))
    rows = marked_moves(canvas, rows[rows["move"].notna()])  # Elsewhere the game is over.
    if rows.empty:
        raise selection.NothingToDraw("The game is over in every position of the chart.")
    by = [*experiment.varying, *names[2:]]
    if experiment.named_by:  # A name says more than the numbers that come with it.
        by, canvas.notes = [*experiment.named_by, *experiment.crossed, *names[2:]], []
    facets = selection.facets(canvas, rows, by, 2 * canvas.most_panels, by_name=False)
    titles, parts = zip(*facets, strict=True)
    last = rows[by[-1]].nunique() if by else 0  # Each row of panels has its values, if they fit.
    per_row = last if 1 < last <= canvas.most_panels // 5 and len(parts) % last == 0 else 0
    columns = np.arange(x.span[0], x.span[1] + 1)
    layers = Layers([*titles], [*parts], columns, x.span, x.label, y.label, per_row=per_row)

    board, words = Board(canvas, layers, *y.span), move_words(canvas, rows)
    paint_moves(canvas, board, words, _written(board, words))
    for axes, part in zip(board.panels, parts, strict=True):
        is_theirs = board.cells(part, "by_opponent")
        board.mark(axes, np.isnan(is_theirs), "the game is over", **BLANK)
        board.mark(axes, is_theirs == 1, _THEIRS, FRAME, **OUTLINED)
        board.finish(axes)
        x.name_ticks(axes.xaxis)
        y.name_ticks(axes.yaxis)

    rest = ["turn", "score", *(experiment.fields or ["state"])]
    rest = [name for name in rest if name not in names and rows[name].eq(rows[name].iloc[0]).all()]
    if rest:
        canvas.notes.append(f"Throughout: {', '.join(canvas.settings(rows.iloc[0], rest))}.")
    move = "number of coins to flip" if experiment.moves == "coins" else "move"
    return Caption.of(
        "The opponent's move" if rows["by_opponent"].all() else f"The best {move}",
        ". Each cell is one position, whether or not a game can get there.",
        _THEIRS in canvas.legend and "Where the opponent moves, it shows what they play.",
        TIE in canvas.legend and f"Of equal moves, it shows the one of {canvas.names('optimal')}.",
    )


def _written(board: Board, words: dict[int, str]) -> dict[int, str]:
    """What to write for each move: its name, or its first letters, or nothing if none will do."""
    names = {move: word for move, word in words.items() if word[:1].isalpha()}
    short = (
        {move: word[:letters].title() for move, word in names.items()} for letters in (1, 2, 3)
    )
    fitting = (each for each in (words, *short) if all(map(board.fits, each.values())))
    return next((each for each in fitting if len({*each.values()}) == len(words)), {})


class _Axis:
    """One side of a chart, with no `name` if it has only the other.

    Consecutive integers are their own places, and other values are counted from 0.
    """

    def __init__(self, canvas: Canvas, rows: DataFrame, name: str) -> None:
        values: list[Any] = selection.levels(rows[name]) if name else [""]
        self._words = list(map(canvas.word, values))
        self._are_places = not isinstance(values[0], str) and np.ptp(values) == len(values) - 1
        first: Any = values[0] if self._are_places else 0
        self.span = first, first + len(values) - 1
        places = {value: first + place for place, value in enumerate(values)}
        self.places = rows[name].map(places).astype(int) if name else 0
        usual = {"score": canvas.experiment.score, "state": canvas.experiment.state_name}
        self.label = canvas.names.labels.get(name, usual.get(name, name))

    def name_ticks(self, axis: Any) -> None:
        if not self._are_places:
            axis.set_ticks(range(len(self._words)))
            axis.set_major_formatter(lambda place, _: self._words[round(place)])
