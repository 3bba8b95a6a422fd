"""Find where a plain game may have false ties, and work out those moves exactly."""

import math
from collections.abc import Iterator
from fractions import Fraction
from functools import lru_cache

import numpy as np

from coingame._game.game import Game, deviation, move_set_of, target_of
from coingame._game.moves import Array, Coins, MoveSet
from coingame._reading import limits
from coingame._solving.endings import UNLIKELY, Worth
from coingame._solving.plain import exact
from coingame._solving.plain.floats import Backward

_FAINT = 1e-280  # Below this, floats lose their precision.


def turns_in_doubt(game: Game, worth: Worth, turns_of_pass: int) -> int | None:
    """Back to the first turn on which play may well meet a tie. None if that is too much work."""
    move_set, payoff = move_set_of(game), target_of(game)
    if len(move_set.labels) == 1:
        return 0
    doubts = _doubtful_gaps(move_set, payoff.worth_on_floor, turns_of_pass)[: game.turns]
    lowest, highest = _likely_gains(move_set, game.turns, worth) + (game.head_start - payoff.floor)
    meets = np.maximum(doubts[..., 0].T, lowest) <= np.minimum(doubts[..., 1].T, highest)
    turns = int(np.flatnonzero(meets.any(axis=0)).max(initial=-1)) + 1
    work = exact.exact_work(turns, move_set, _width(doubts[:turns]))
    return turns if work <= limits.SETTLING_WORK else None


def exact_moves(
    move_set: MoveSet, worth_on_floor: Fraction, ties: str, turns: int, turns_of_pass: int
) -> Iterator[tuple[int, Array]]:
    """By turns left from 1: a gap at which the game is lost, and the best moves from there up.

    Most ties lie just above the lost games, and a state that is some way above those depends on
    none that is further above them. So each row is cut off beyond the last tie.
    """
    width = _width(_doubtful_gaps(move_set, worth_on_floor, turns_of_pass)[:turns])
    backward = exact.Backward(move_set, worth_on_floor, ties, turns)
    row, all_tied = backward.final(), len(move_set.labels) - 1 if ties == "most" else 0
    for _ in range(turns):
        gap = row.first - move_set.up - 1
        row, moves = backward.earlier(row)
        moves[0] = moves[-1] = all_tied
        yield gap, moves[: row.first - gap + width]
        row = row._replace(values=row.values[:width])


def _width(doubts: Array) -> int:
    """How many states above the lost ones hold all of `doubts`."""
    is_real = doubts[..., 0] <= doubts[..., 1]
    return int((doubts[..., 1] - doubts[:, :1, 0] + 1)[is_real].max(initial=0))


def _likely_gains(move_set: MoveSet, turns: int, worth: Worth) -> Array:
    """Bounds under any play, by turns left from 1, from the Azuma–Hoeffding inequality."""
    played = np.arange(turns - 1, -1, -1)
    least, most = _extreme_means(move_set)
    odds = -math.log(UNLIKELY * max(worth.rarer_end(), _FAINT))
    noise = deviation(move_set) * np.sqrt(2 * played * odds)
    lowest = np.maximum(played * least - noise, played * move_set.down)
    return np.array([lowest, np.minimum(played * most + noise, played * move_set.up)])


@lru_cache(maxsize=8)
def _extreme_means(move_set: MoveSet) -> tuple[float, float]:
    means = [move_set.mean(move) for move in range(len(move_set.labels))]
    return float(min(means)), float(max(means))


@lru_cache(maxsize=8)
def _doubtful_gaps(move_set: MoveSet, worth_on_floor: Fraction, turns: int) -> Array:
    """By turns left from 1, two spans of gaps (first, last) that hold every tie that may be false.

    One runs up from the games that are truly lost, and one down from those that are truly won.
    A state has a tie if the rules "fewest" and "most" part ways in it.
    """
    fewest, most = (Backward(move_set, worth_on_floor, ties, turns) for ties in ("fewest", "most"))
    changes = [move_set.changes(move) for move in range(len(move_set.labels))]
    highest, surest = max(c[-1] for c in changes), max(c[0] for c in changes)
    rarest, row = _rarest(move_set), fewest.final()
    spans = np.empty((turns, 2, 2))
    for left in range(1, turns + 1):
        # A risky move can pass for a certain win, if its risk underflows.
        underflows = abs(row.values[row.split :]).min(initial=1) * rarest < _FAINT
        won = 1 - (left - 1) * surest - (move_set.down if underflows else surest)
        origin, last_best = row.first - move_set.up - 1, most.earlier(row)[1]
        row, first_best = fewest.earlier(row)
        kept = slice(row.first - origin, row.first - origin + len(row.values))
        tied = np.flatnonzero((first_best[kept] != last_best[kept]) | (abs(row.values) < _FAINT))
        low = tied[tied < row.split].max(initial=-1)
        high = tied[tied >= row.split].min(initial=len(row.values))
        lost = (worth_on_floor == 0) - left * highest
        spans[left - 1] = (lost, row.first + low), (row.first + high, won - 1)
    return spans


def _rarest(move_set: MoveSet) -> float:
    if isinstance(move_set, Coins):
        return float(min(move_set.p_heads, 1 - move_set.p_heads) or 1) ** move_set.most
    return float(min(chance for move in move_set.outcomes for _, chance in move))
