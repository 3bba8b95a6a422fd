"""Maps of one game's positions: the best moves, their values, and each strategy's mistakes."""

import json
import math
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.colors import PowerNorm
from pandas import DataFrame

from coingame._publish.figures import marks, selection
from coingame._publish.figures.board import (
    BLANK,
    FRAME,
    MOST_CELLS,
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
from coingame._publish.figures.selection import Policies, evenly, rows_of
from coingame._results.markup import plainly

_MOST_STATES = 6
_VISIBLE_SHARE = 0.02
_OPEN, _MARGIN = 0.15, 2  # A result with a smaller chance is all but settled. And rows to spare.
_UNLISTED = "out of reach, or very unlikely"


def _layers(canvas: Canvas, rows: pd.DataFrame) -> Layers:
    """A panel for each of a few states. Many whole numbers go across, in a panel for some turns."""
    name = canvas.experiment.state_name
    # Where the result is settled, only a tie rule says which states play goes on to.
    is_open = ~rows["value"].isin([0, 1]) | (not canvas.experiment.is_chance)
    visits = (rows["reach_probability"] * is_open).groupby(rows["state"], observed=True).sum()
    follows = len(visits) > _MOST_STATES and not rows.duplicated(["turn", "score"]).any()
    if follows:
        canvas.notes.append(f"The {name} follows from the turn and {canvas.experiment.score}.")
    if follows or visits.empty:
        return _by_turn(canvas, [""], [rows], rows)
    states = visits.index.astype(str)
    if states.str.fullmatch(r"-?\d{1,15}").all():
        visits = visits.iloc[states.astype(int).argsort()]
        if len(states) > _MOST_STATES and np.ptp(states.astype(int)) <= MOST_CELLS:
            return _by_number(canvas, rows)
    if len(shown := visits.nlargest(_MOST_STATES)) < len(visits):
        canvas.notes.append(
            f"Of {len(visits):,} states, these are the {len(shown)} that {canvas.names('optimal')} "
            "visits most while the result is open."
        )
    in_order = [state for state in visits.index if state in shown]
    titles = [_title_of(canvas, state) for state in in_order]
    return _by_turn(canvas, titles, [rows[rows["state"] == state] for state in in_order], rows)


def _by_turn(canvas: Canvas, titles: list[str], parts: list[DataFrame], rows: DataFrame) -> Layers:
    parts = [part.assign(**{X: part["turn"], Y: part["score"]}) for part in parts]
    span, up = (1, int(canvas.game["turns"])), f"{canvas.experiment.score} before the move"
    return Layers(titles, parts, _turns_of(rows), span, "turn", up)


def _turns_of(rows: pd.DataFrame) -> Any:
    """The turns to draw. A long game's table lists only some, and an odd stride thins those."""
    listed = np.unique(rows["turn"])
    step = np.gcd.reduce(np.diff(listed)) if listed[-1] > MOST_CELLS and len(listed) > 1 else 1
    turns = np.arange(listed[0], listed[-1] + 1, step)
    return turns[:: len(turns) // MOST_CELLS | 1]


def _by_number(canvas: Canvas, rows: pd.DataFrame) -> Layers:
    name, turns = canvas.experiment.state_name, sorted(rows["turn"].unique())
    shown = evenly(turns, 4)[-3:]  # The first turn has only one position.
    rows = rows[rows["turn"].isin(shown)]
    numbers = rows["state"].astype(str).astype(int)
    # Flipping an odd number of coins moves the score by an odd amount, which would leave every
    # other cell blank.
    is_chequered = ((numbers + rows["score"]) % 2).nunique() == 1
    if is_chequered:
        canvas.notes.append("Of a column's two values, a cell is for the one that fits its score.")
    rows = rows.assign(**{X: numbers - numbers % 2 * is_chequered, Y: rows["score"]})
    titles = [f"turn {turn} of {canvas.game['turns']}" for turn in shown]
    parts, width = [rows[rows["turn"] == turn] for turn in shown], 1 + is_chequered
    columns = np.arange(rows[X].min(), rows[X].max() + 1, width)
    up = f"{canvas.experiment.score} before the move"
    return Layers(titles, parts, columns, (columns[0], columns[-1]), name, up, width, per_row=1)


def _title_of(canvas: Canvas, state: str) -> str:
    """A state as people read it, from the JSON that a table holds."""
    read, fields = json.loads(state), canvas.experiment.fields
    if len(fields) > 1:
        return ", ".join(canvas.settings(dict(zip(fields, read, strict=True)), list(fields)))
    return f"{canvas.experiment.state_name}: {plainly(read)}"


def _visible(
    rows: DataFrame, weight: str = "reach_probability", by: str = "turn"
) -> tuple[int, int]:
    """The scores whose weight is not negligible beside the largest in their group."""
    peak = rows.groupby(by, observed=True)[weight].transform("max")
    seen = rows["score"][(rows[weight] >= _VISIBLE_SHARE * peak) & (peak > 0)]
    return int(seen.min()), int(seen.max())


def _with_landmarks(canvas: Canvas, low: int, high: int) -> tuple[int, int]:
    """A range of scores, widened to the start and the target unless that would squash the map."""
    span, landmarks = max(high - low, 10), [int(canvas.game["head_start"])]
    if canvas.target is not None:
        landmarks += [par := math.floor(canvas.target), par + 1]
    for landmark in landmarks:
        if low - span < landmark < high + span:
            low, high = min(low, landmark), max(high, landmark)
    return low, high


def _board(canvas: Canvas, rows: DataFrame) -> Board:
    """A board for the scores that a reader will ask about, with a note of any others.

    Those are where the result is open or, if there is none to win, where a function allows play.
    """
    least, most = int(rows["score"].min()), int(rows["score"].max())
    low, high = (least, most) if canvas.experiment.moves == "function" else _visible(rows)
    is_open = rows["value"].between(_OPEN, 1 - _OPEN) & canvas.experiment.is_chance
    if is_open.any():
        low, high = map(int, rows["score"][is_open].agg(["min", "max"]))
    low, high = _with_landmarks(canvas, low, high)
    low, high = max(low - _MARGIN, min(least, low)), min(high + _MARGIN, max(most, high))
    if least < low or high < most:
        shown = f"{canvas.experiment.score}s from {marks.number(low)} to {marks.number(high)}"
        canvas.notes.append(f"Only {shown} are shown, though others can arise.")
    return Board(canvas, _layers(canvas, rows), low, high)


def _blank(canvas: Canvas, board: Board, axes: Any, rows: DataFrame) -> None:
    """Marks the cells that have no row. A large game's table lists only likely positions."""
    lists_unreached = not all(part["reach_probability"].all() for part in board.layers.parts)
    label = "out of reach" if board.is_small and lists_unreached else _UNLISTED
    label += ", or no move of yours" if canvas.experiment.moves == "function" else ""
    board.mark(axes, np.isnan(board.cells(rows, "value")), label, **BLANK)


def _finish(canvas: Canvas, board: Board, axes: Any) -> None:
    """Draws the target and the opponent's steady score, where the game has them."""
    board.finish(axes)
    turns, (low, high) = int(canvas.game["turns"]), axes.get_ylim()
    if (goal := canvas.target) is None:
        return
    # Both follow the cells' edges, so that no number is struck through.
    if low <= (level := math.floor(goal) + 0.5) <= high:
        words = f"above this, past the target of {marks.number(goal)}"
        canvas.outlined(axes, words, axes.get_xlim(), [level, level], linestyle="--")
    if goal and canvas.experiment.has_steady_opponent and board.layers.across == "turn":
        behind = [math.ceil(goal * played / turns) - 0.5 for played in range(turns)]
        if sum(low <= edge <= high for edge in behind) > 1:
            edges = np.arange(turns + 1).repeat(2)[1:-1] + 0.5
            canvas.outlined(axes, "below this, behind the opponent", edges, np.repeat(behind, 2))


def policy(canvas: Canvas, policies: Policies) -> Caption:
    experiment, rows = canvas.experiment, marked_moves(canvas, policies({"strategy": ["optimal"]}))
    # With more turns than it needs, best play may as well wait. That 0 would hide the real move.
    if is_scarce := experiment.has_budget:
        is_won = (rows["value"] == 1) & experiment.is_chance
        rows["move"] = rows["last_best"].where(~is_won, rows["move"])
    board, words = _board(canvas, rows), move_words(canvas, rows)
    start = rows.loc[rows["turn"].idxmin()]
    if board.layers.across != "turn" and start["turn"] == 1 and not start["is lost"]:
        move = f"{'flipping ' if experiment.moves == 'coins' else ''}{words[start['move']]}"
        canvas.notes.append(f"On the first turn, no move beats {move}.")
    short = words if all(map(board.fits, words.values())) else {}
    paint_moves(canvas, board, words, short)
    for axes, part in zip(board.panels, board.layers.parts, strict=True):
        _blank(canvas, board, axes, part)
        if short and not is_scarce:
            reached = board.cells(part[~part["is lost"]], "reach_probability") > 0
            board.mark(axes, reached, "reached by these moves", FRAME, **OUTLINED)
        _finish(canvas, board, axes)

    has_ties, meets_ties = TIE in canvas.legend, rows["reach_probability"][rows["is tied"]].any()
    ties = ["A cell is marked where several moves are equally good."] if has_ties else []
    if has_ties and is_scarce:
        unless = ", unless a win is sure" if experiment.is_chance else ""
        canvas.notes.append(f"Of equally good moves, the most coins is shown{unless}.")
    elif has_ties:
        ties.append(f"It shows the one that {canvas.names('optimal')} takes.")
    if meets_ties and not is_scarce:
        ties.append("Where play goes can depend on the choice among equally good moves.")
    move = "number of coins to flip" if experiment.moves == "coins" else "move"
    return Caption.of(f"The best {move}", ". Each cell is one position.", *ties)


def value(canvas: Canvas, policies: Policies) -> Caption:
    board = _board(canvas, policies({"strategy": ["optimal"]}))
    is_bounded = canvas.experiment.is_chance
    grids = [board.cells(part, "value") for part in board.layers.parts]
    least, most = (0, 1) if is_bounded else (np.nanmin(grids), np.nanmax(grids))
    spell = np.vectorize(_as_chance if is_bounded else _as_amount, otypes=[str])
    is_written = board.fits("0") and board.fits(max(spell(grids).flat, key=len))
    shades = marks.VALUES if is_written else marks.LEVELS
    for axes, part, values in zip(board.panels, board.layers.parts, grids, strict=True):
        _blank(canvas, board, axes, part)
        texts = spell(values) if is_written else None
        image = board.paint(axes, values, texts, cmap=shades, vmin=least, vmax=most)
        _finish(canvas, board, axes)
    canvas.colour_bar(image, "value")
    return Caption("The value under optimal play", ". Each cell is one position.")


def _as_chance(value: float) -> str:
    """A chance for a cell. It reads 0 or 1 only if the game is decided."""
    if value in (0, 1):
        return f"{value:.0f}"
    return "<.01" if value < 0.005 else ">.99" if value >= 0.995 else _as_amount(value)


def _as_amount(value: float) -> str:
    decimals = 2 if abs(value) < 10 else 1 if abs(value) < 100 else 0
    return "" if np.isnan(value) else f"{value:z.{decimals}f}".replace("-", "−")


def mistakes(canvas: Canvas, policies: Policies) -> Caption:
    experiment, names = canvas.experiment, canvas.experiment.rivals
    regrets = selection.untied(canvas, canvas.summary).set_index("strategy")["regret"]
    rows = policies({"strategy": names}).groupby(["strategy", "turn", "score"], observed=True)
    rows = rows[["regret", "reach_probability"]].sum().reset_index()
    if faultless := [canvas.names(name) for name in names if not regrets[name]]:
        canvas.notes.append(f"No value is given up by {' or '.join(faultless)}.")
    if not (names := [name for name in names if regrets[name]]):
        raise selection.NothingToDraw(canvas.notes[-1])
    top, parts = rows["regret"].max(), [rows_of(rows, name) for name in names]
    span = _visible(rows, "regret", "strategy") if top else _visible(rows)
    titles = [f"{canvas.names(name)}\nregret {marks.rounded(regrets[name], 3)}" for name in names]
    board = Board(canvas, _by_turn(canvas, titles, parts, rows), *_with_landmarks(canvas, *span))
    colours = {"cmap": marks.AMOUNTS, "norm": PowerNorm(0.5, 0, top or 1), "vmin": 0, "vmax": top}
    for axes, part in zip(board.panels, board.layers.parts, strict=True):
        board.columns = _turns_of(part)  # Each strategy's table may list other turns.
        image = board.paint(axes, board.cells(part[part["regret"] > 0], "regret"), **colours)
        _finish(canvas, board, axes)
    canvas.swatch("nothing given up", facecolor="white", edgecolor=marks.GREY)
    bar = canvas.colour_bar(image, "chance of reaching × value given up")
    ticks = [float(f"{image.norm.inverse(place):.1g}") for place in (0, 0.3, 0.6, 0.85)]
    bar.set_ticks(ticks, labels=list(map(marks.number, ticks)))
    if experiment.has_state:
        canvas.notes.append(f"Each cell is a sum over the {experiment.state_name}.")
    shown = rows[rows["score"].between(*board.rows[[0, -1]])]
    share = shown.groupby("strategy", observed=True)["regret"].sum() / regrets[regrets > 1e-12]
    if share.min() < 0.99:
        canvas.notes.append(
            f"The rows shown hold {int(100 * share.min())}% or more of each regret."
        )
    return Caption(
        "Where each strategy gives up value",
        f". A cell is the chance that the strategy reaches that turn and {experiment.score}, times "
        "the value that its move there gives up against the best, on average. Over the whole "
        "game, these add up to the strategy's regret.",
    )
