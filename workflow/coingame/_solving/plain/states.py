"""One strategy's play in a plain game, score by score."""

from collections.abc import Iterator

import numpy as np

from coingame._game.game import Game, move_set_of, payoffs, possible_positions, possible_scores
from coingame._game.moves import Array, Coins
from coingame._solving.endings import UNLIKELY
from coingame._solving.general.graph import UNREACHED
from coingame._solving.plain.floats import forward
from coingame._solving.plain.kernels import NEGLIGIBLE
from coingame._solving.plain.solver import PlainSolution
from coingame._solving.policy import PlainPolicy
from coingame._solving.positions import MOST_ROWS, States

_ALL_STATES_UP_TO = 10**6
_ALL_STATE_MOVES_UP_TO = 3 * 10**7
_CELLS_AT_ONCE = 2 * 10**6


def plain_states(solution: PlainSolution, policy: PlainPolicy, every: bool) -> Iterator[States]:
    """Every possible state of a small game, and the likely ones of a large game.

    With `every`, all that are reached instead, but without their values.
    """
    game, move_set = solution._game, move_set_of(solution._game)
    followed, listed = ({}, {}) if every else _scores_by_turn(game, policy)
    values = _values(game, policy, followed, listed)
    first = move_set.fewest if isinstance(move_set, Coins) else 0
    width = max(1, _CELLS_AT_ONCE // len(move_set.labels))
    for turn, (lowest, mass) in zip(range(1, game.turns + 1), forward(game, policy), strict=False):
        scores = range(lowest, lowest + len(mass)) if every else listed.get(turn, range(0))
        for start in range(0, len(scores), width):
            part = scores[start : start + width]
            rows = np.flatnonzero((moves := policy._choices_at(turn, part)) != UNREACHED)
            moves, reach = moves[rows], _window(mass, lowest, part)[rows]
            lost = solution._options(turn, part)[1].T[rows]
            yield States(
                turn,
                part.start + rows,
                None,
                first + moves,
                None
                if isinstance(move_set, Coins)
                else [move_set.labels[m] for m in moves.tolist()],
                (lost == 0).sum(axis=1),
                first + (lost == 0).nonzero()[1],
                np.full(len(rows), np.nan) if every else values[turn][start + rows],
                reach,
                reach * lost[np.arange(len(rows)), moves],
            )


def _scores_by_turn(game: Game, policy: PlainPolicy) -> tuple[dict[int, range], dict[int, range]]:
    """The scores that the values depend on, and the scores to list."""
    move_set, turns = move_set_of(game), range(1, game.turns + 1)
    count = possible_positions(game.turns, move_set)
    if count <= _ALL_STATES_UP_TO and count * len(move_set.labels) <= _ALL_STATE_MOVES_UP_TO:
        possible = {turn: possible_scores(game, turn) for turn in turns}
        return possible, possible
    reached, likely = {}, {}
    for turn, (lowest, mass) in zip(turns, forward(game, policy), strict=False):
        first, last = np.flatnonzero(mass >= UNLIKELY)[[0, -1]].tolist()
        reached[turn] = range(lowest, lowest + len(mass))
        likely[turn] = reached[turn][first : last + 1]
    stride = -(-sum(map(len, likely.values())) // MOST_ROWS)
    return reached, {turn: likely[turn] for turn in turns[::stride]}


def _values(
    game: Game, policy: PlainPolicy, followed: dict[int, range], listed: dict[int, range]
) -> dict[int, Array]:
    """The policy's own value, by backward recursion. It is exactly 1 only if the win is certain."""
    move_set = move_set_of(game)
    finals = possible_scores(game, game.turns + 1)
    worth = payoffs(game, finals)
    first, following = finals.start, np.column_stack([worth, 1 - worth])
    values = {}
    for turn, scores in reversed(followed.items()):
        ahead = _window(
            following, first, range(scores.start + move_set.down, scores.stop + move_set.up)
        )
        moves = policy._choices_at(turn, scores)
        first, following = scores.start, np.zeros((len(scores), 2))
        for move, means in zip(range(moves.max() + 1), move_set.expectations(ahead), strict=False):
            choosers = np.flatnonzero(moves == move)
            following[choosers] = means[choosers]
        following[following < NEGLIGIBLE] = 0
        if turn in listed:
            value, shortfall = _window(following, first, listed[turn]).T
            nearly_won = np.where(shortfall > 0, np.minimum(1 - shortfall, np.nextafter(1, 0)), 1)
            values[turn] = np.where(value > 0.5, nearly_won, value)
    return values


def _window(row: Array, first: int, scores: range) -> Array:
    """The entries for `scores` of a row that starts at score `first`, and is 0 elsewhere."""
    window = np.zeros((len(scores), *row.shape[1:]))
    start, stop = max(first, scores.start), min(first + len(row), scores.stop)
    if start < stop:
        window[start - scores.start : stop - scores.start] = row[start - first : stop - first]
    return window
