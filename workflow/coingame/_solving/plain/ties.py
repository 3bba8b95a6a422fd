"""Find where a plain game may have false ties, and how much must be redone exactly.

*Doubts* are an array with a row for each number of turns left, from 1. A row has two spans of gaps,
each a first and a last, which hold every tie that may be false. One span runs up from the games
that are truly lost, and the other down from those that are truly won.
"""

import math
from fractions import Fraction
from functools import lru_cache

import numpy as np

from coingame._game.game import deviation
from coingame._game.moves import Array, Coins, MoveSet
from coingame._game.size import plain_exact_work
from coingame._reading import limits
from coingame._solving.doubts import UNLIKELY
from coingame._solving.plain.mdp import PlainMDP
from coingame._solving.plain.turns import FloatRecursion
from coingame._solving.values import Value

_FAINT = 1e-280  # Below this, floats lose their precision.


def doubtful_gaps(move_set: MoveSet, payoff_on_floor: Fraction, turns: int) -> Array:
    """Every tie in floats is doubted, and so is a value too faint for floats."""
    recursion = FloatRecursion(move_set, payoff_on_floor, "mark", turns)
    changes = [move_set.changes(move) for move in range(len(move_set.labels))]
    most_possible, most_sure = max(c[-1] for c in changes), max(c[0] for c in changes)
    rarest, row, spans = _rarest(move_set), recursion.final(), []
    paying = int(payoff_on_floor == 0)  # The lowest final gap that is worth anything.
    for left in range(1, turns + 1):
        # A risky move can pass for a certain win, if its risk underflows.
        underflows = row.split < len(row.values) and -row.values[-1] * rarest < _FAINT
        # The lowest gap from which the safest move is sure to win, or in that case any move.
        won = 1 - (left - 1) * most_sure - (move_set.down if underflows else most_sure)
        row, (first, marks) = recursion.earlier(row)
        is_tied = marks[row.first - first :][: len(row.values)] > 0
        doubted = (is_tied | (abs(row.values) < _FAINT)).nonzero()[0]
        below = doubted.searchsorted(row.split)
        low = doubted[below - 1] if below else -1
        high = doubted[below] if below < len(doubted) else len(row.values)
        spans.append((paying - left * most_possible, row.first + low, row.first + high, won - 1))
    return np.array(spans).reshape(turns, 2, 2)


def turns_in_doubt(mdp: PlainMDP, value: Value, doubts: Array) -> int | None:
    """Back to the first turn on which play may well meet a doubt. None if that is too much work."""
    game, doubts = mdp.game, doubts[: mdp.game.turns]
    first_gap = game.head_start - mdp.target.floor
    lowest, highest = first_gap + _likely_changes(mdp.move_set, game.turns, value)
    meets = np.maximum(doubts[..., 0].T, lowest) <= np.minimum(doubts[..., 1].T, highest)
    turns = int(np.flatnonzero(meets.any(axis=0)).max(initial=-1)) + 1
    work = plain_exact_work(turns, mdp.move_set, strip_width(doubts[:turns]))
    return turns if work <= limits.SETTLING_WORK else None


def strip_width(doubts: Array) -> int:
    """How many gaps above the lost games hold all of `doubts`.

    Most doubts lie just above the lost games. With each turn, the edge of the lost games rises by
    the most that a move can gain, so no move takes a position further above that edge. A strip
    along the edge therefore needs nothing outside itself.
    """
    is_real = doubts[..., 0] <= doubts[..., 1]
    return int((doubts[..., 1] - doubts[:, :1, 0] + 1)[is_real].max(initial=0))


def _likely_changes(move_set: MoveSet, turns: int, value: Value) -> Array:
    """Bounds on the score's change so far, by turns left from 1. By the Azuma–Hoeffding
    inequality, no way of playing is likely to pass them."""
    played = np.arange(turns - 1, -1, -1)
    least, most = _extreme_means(move_set)
    odds = -math.log(UNLIKELY * max(value.rarer_end(), _FAINT))
    noise = deviation(move_set) * np.sqrt(2 * played * odds)
    lowest = np.maximum(played * least - noise, played * move_set.down)
    return np.array([lowest, np.minimum(played * most + noise, played * move_set.up)])


@lru_cache(maxsize=8)
def _extreme_means(move_set: MoveSet) -> tuple[float, float]:
    means = [move_set.mean(move) for move in range(len(move_set.labels))]
    return float(min(means)), float(max(means))


def _rarest(move_set: MoveSet) -> float:
    """The least chance of any outcome."""
    if isinstance(move_set, Coins):
        return float(min(move_set.p_heads, 1 - move_set.p_heads) or 1) ** move_set.most
    return float(min(chance for move in move_set.outcomes for _, chance in move))
