"""One turn of the float backward pass and of the float forward pass.

Both work on blocks of positions that stay in the cache while every move is tried.
Inner loops count from 0 over slices, which is what lets LLVM vectorise them.
"""

from functools import lru_cache
from typing import Any

import numpy as np

from coingame._game.moves import Array, Coins, MoveSet
from coingame._solve.jit import NEGLIGIBLE, TIE, Function, Kernel

# How to choose among moves of equal value. MARK_TIES gives, in place of a move, 1 for a tie or 0.
FIRST, LAST, FEWEST_DRAWS, MARK_TIES = range(4)
_TINY = 1e-294  # Gives values of 0 a margin too, so that they can tie.
_CLEARLY = 1e-9  # Far beyond both a tie and the rounding of a turn's sums.
_BLOCK = 1024


@lru_cache(maxsize=64)
def move_arguments(move_set: MoveSet) -> tuple[Any, ...]:
    """The last seven arguments of each kernel. `changes` has no rows in a game of coins."""
    if isinstance(move_set, Coins):
        no_moves = np.zeros((0, 0), np.int64), np.zeros((0, 0))
        heads, tails = move_set.weights(exact=False)
        return move_set.fewest, heads, tails, *no_moves, move_set.down, move_set.up
    shape = len(move_set.outcomes), max(map(len, move_set.outcomes))
    changes, chances = np.zeros(shape, np.int64), np.zeros(shape)
    for move, (change, chance) in enumerate(move_set.distributions()):
        changes[move, : len(change)], chances[move, : len(chance)] = change, chance
    return 0, 0.0, 0.0, changes, chances, move_set.down, move_set.up


def _backward_turn(
    values: Array, draws: Array, split: int, rule: int,
    fewest: int, heads: float, tails: float, changes: Array, chances: Array, down: int, up: int,
) -> tuple[int, Array, Array, int, Array]:  # fmt: skip
    """V'(i) = max over moves of E[V(i - up + change)], where V is 0 below its row and 1 above.

    From `split` on, a row holds V - 1, so that a near-certain win keeps its precision.
    `draws` is the chance of a draw: of two equal values, the one with fewer draws wins more often.
    Returns how many decided positions were cut from the front, the new row, and the moves chosen,
    with a spare cell at each end.
    """
    span = up - down
    total = len(values) + span
    block = max(_BLOCK, 2 * span)
    new_values, new_draws = np.empty(total), np.zeros(total)
    moves = np.zeros(total + 2, np.int16)
    ahead, ahead_draws, choice = np.empty(block + span), np.zeros(block + span), np.zeros(block)
    first, new_split = 0, total
    while first < total:
        size = min(block, total - first)
        _load(ahead[: size + span], values, first - span, 0.0, 0.0)
        if first < new_split:
            _add(ahead[max(0, split - first + span) : size + span], 1.0)
        else:
            _add(ahead[: min(max(0, split - first + span), size + span)], -1.0)
        if rule == FEWEST_DRAWS:
            _load(ahead_draws[: size + span], draws, first - span, 0.0, 0.0)
        best, best_draws = new_values[first : first + size], new_draws[first : first + size]
        best[:] = -2.0
        if len(changes):
            _try_moves(ahead, ahead_draws, best, best_draws, choice, rule, changes, chances, down)
        else:
            _try_coins(ahead, ahead_draws, best, best_draws, choice, rule, fewest, up, heads, tails)
        if first < new_split and best[size - 1] > 0.5:
            size = 0
            while best[size] <= 0.5:  # The rest of the block is done again, as V - 1.
                size += 1
            new_split = first + size
        chosen = moves[first + 1 :]
        for i in range(size):
            chosen[i] = np.int32(choice[i])
        first += size
    _flush(new_values)
    _flush(new_draws)
    begin, end = 0, total
    while begin < new_split and new_values[begin] == 0:
        begin += 1
    while end > new_split and new_values[end - 1] == 0 and new_draws[end - 1] == 0:
        end -= 1
    return begin, new_values[begin:end], new_draws[begin:end], new_split - begin, moves


def _try_coins(
    ahead: Array, ahead_draws: Array, best: Array, best_draws: Array, choice: Array, rule: int,
    fewest: int, most: int, heads: float, tails: float,
) -> None:  # fmt: skip
    begin, end = _contested(ahead, len(best), most, heads, tails)
    for coins in range(most + 1):
        unflipped = most - coins
        if coins > 0:
            _flip(ahead, len(best) + 2 * unflipped, tails, heads)
            if rule == FEWEST_DRAWS:
                _flip(ahead_draws, len(best) + 2 * unflipped, tails, heads)
        if unflipped < 2:
            begin, end = 0, len(best)
        if coins >= fewest and begin < end:
            value, draw = ahead[begin + unflipped :], ahead_draws[begin + unflipped :]
            kept = best[begin:end], best_draws[begin:], choice[begin:]
            _keep_better(value, draw, *kept, float(coins - fewest), rule)


def _contested(ahead: Array, size: int, most: int, heads: float, tails: float) -> tuple[int, int]:
    """The span of positions in which the best move may be neither `most` coins nor one fewer.

    If two coins clearly beat none at every score within reach, then c + 2 coins beat c for all c.
    """
    first, last = np.int32(2**30), np.int32(-1)
    for i in range(size + 2 * most - 4):
        none = ahead[i + 2]
        two = tails * tails * ahead[i] + 2 * heads * tails * none + heads * heads * ahead[i + 4]
        is_clear = two - none > _CLEARLY * (abs(none) + _TINY)
        first = min(first, np.int32(2**30 if is_clear else i))
        last = max(last, np.int32(-1 if is_clear else i))
    return max(0, int(first) + 4 - 2 * most), min(size, int(last) + 1)


def _try_moves(
    ahead: Array, ahead_draws: Array, best: Array, best_draws: Array, choice: Array, rule: int,
    changes: Array, chances: Array, down: int,
) -> None:  # fmt: skip
    for move in range(len(changes)):
        value, draw = np.zeros(len(best)), np.zeros(len(best))
        for k in range(_outcomes(chances[move])):
            _add_scaled(value, ahead[changes[move, k] - down :], chances[move, k])
            _add_scaled(draw, ahead_draws[changes[move, k] - down :], chances[move, k])
        _keep_better(value, draw, best, best_draws, choice, float(move), rule)


def _keep_better(
    value: Array, draw: Array, best: Array, best_draws: Array, choice: Array, move: float, rule: int
) -> None:
    """A move that the tie rule prefers may be a hair worse. Any other must be a hair better."""
    if rule == FEWEST_DRAWS:
        for i in range(len(best)):
            new, new_draw = value[i], draw[i]
            lean = -TIE if new_draw < (1 - TIE) * best_draws[i] else TIE
            take = new - best[i] > lean * (abs(best[i]) + _TINY)
            best[i] = _either(take, new, best[i])
            best_draws[i] = _either(take, new_draw, best_draws[i])
            choice[i] = _either(take, move, choice[i])
    elif rule == MARK_TIES:
        for i in range(len(best)):
            gain, hair = value[i] - best[i], TIE * (abs(best[i]) + _TINY)
            best[i] = _either(gain > hair, value[i], best[i])
            choice[i] = _either(gain > hair, 0.0, _either(gain > -hair, 1.0, choice[i]))
    else:
        lean = -TIE if rule == LAST else TIE
        for i in range(len(best)):
            take = value[i] - best[i] > lean * (abs(best[i]) + _TINY)
            best[i] = _either(take, value[i], best[i])
            choice[i] = _either(take, move, choice[i])


def _forward_turn(
    reach: Array, moves: Array, shift: int,
    fewest: int, heads: float, tails: float, changes: Array, chances: Array, down: int, up: int,
) -> tuple[int, Array]:  # fmt: skip
    """Move reach[i], by the move moves[i + shift], to i + change - down.

    Returns how many empty scores were cut from the front, and the new chances.
    """
    span = up - down
    block = max(_BLOCK, 2 * span)
    moved = np.zeros(len(reach) + span)
    choice, spread = np.empty(block, np.int16), np.empty(block + span + 2)
    for first in range(0, len(reach), block):
        here = reach[first : first + block]
        size = len(here)
        _load(choice[:size], moves, first + shift, moves[0], moves[-1])
        lowest, highest = _extremes(choice[:size])
        if len(changes):
            for move in range(max(lowest, 0), highest + 1):
                for k in range(_outcomes(chances[move])):
                    into = moved[first + changes[move, k] - down :]
                    _add_choosers(into, here, choice, move, chances[move, k])
        elif highest >= 0:
            # Horner's rule: those who flip c coins join when c flips are left to make.
            top = fewest + highest
            spread[: size + 2 * top + 2] = 0.0
            for coins in range(top, -1, -1):
                if coins >= fewest + lowest:
                    _add_choosers(spread[top + coins :], here, choice, coins - fewest, 1.0)
                if coins > 0:
                    _flip(spread[2 * coins - 2 :], size + 2 * (top - coins + 1), heads, tails)
            _add_scaled(moved[first + up - top : first + up + top + size], spread, 1.0)
    _flush(moved)
    begin, end = 0, len(moved)
    while begin + 1 < end and moved[begin] == 0:
        begin += 1
    while begin + 1 < end and moved[end - 1] == 0:
        end -= 1
    return begin, moved[begin:end]


def _flip(row: Array, size: int, near: float, far: float) -> None:
    for i in range(size):
        row[i] = near * row[i] + far * row[i + 2]


def _load(window: Array, row: Array, first: int, below: float, above: float) -> None:
    """Fill `window` from row[first:], with `below` and `above` beyond the row's ends."""
    begin = min(max(0, -first), len(window))
    end = min(max(begin, len(row) - first), len(window))
    window[:begin], window[end:] = below, above
    into, source = window[begin:end], row[max(0, first) :]
    for i in range(len(into)):
        into[i] = source[i]


def _extremes(row: Array) -> tuple[int, int]:
    lowest = highest = row[0]
    for i in range(len(row)):
        lowest, highest = min(lowest, row[i]), max(highest, row[i])
    return int(lowest), int(highest)


def _outcomes(chances: Array) -> int:
    """How many come before the padding. NumPy's own count would make Numba load SciPy."""
    count = len(chances)
    while count and chances[count - 1] == 0:
        count -= 1
    return count


def _add(row: Array, amount: float) -> None:
    for i in range(len(row)):
        row[i] += amount


def _add_scaled(into: Array, row: Array, weight: float) -> None:
    for i in range(len(into)):
        into[i] += weight * row[i]


def _add_choosers(into: Array, reach: Array, choice: Array, move: int, weight: float) -> None:
    for i in range(len(reach)):
        into[i] += reach[i] * (weight if choice[i] == move else 0.0)


def _flush(row: Array) -> None:
    for i in range(len(row)):
        row[i] -= row[i] if abs(row[i]) < NEGLIGIBLE else 0.0


def _either(condition: bool, new: float, old: float) -> float:
    """Adding 0 stops LLVM from storing under a mask, which is slow in AMD's AVX2."""
    return (new if condition else old) + 0.0


_SHARED: list[Function] = [_flip, _load, _outcomes, _add_scaled, _flush, _either]
backward_turn = Kernel(
    _backward_turn, [_try_moves], leaves=[_try_coins, _contested, _keep_better, _add, *_SHARED]
)
forward_turn = Kernel(_forward_turn, leaves=[_extremes, _add_choosers, *_SHARED])
