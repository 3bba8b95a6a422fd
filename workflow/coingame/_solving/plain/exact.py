"""One turn back and one turn forward, in Python's integers over a common denominator."""

from fractions import Fraction
from typing import NamedTuple

import numpy as np

from coingame._game.moves import Array, Coins, MoveSet, NamedMoves
from coingame._solving.payoffs import ValueFunction
from coingame._solving.policy import MOVE
from coingame._solving.vectors import Vector


class ExactRow(NamedTuple):
    """By gap, from `first` up. Below the row the game is lost, and above it won."""

    first: int
    values: Array
    denominator: int


class ExactRecursion:
    """For the tie rule "win", the chance of a win is kept in each value's lowest bits. So one
    comparison goes by value first, and then by that chance."""

    def __init__(self, move_set: MoveSet, worth_on_floor: Fraction, ties: str, turns: int) -> None:
        self._move_set, self._worth_on_floor = move_set, worth_on_floor
        self._takes_last = ties == "most"
        counts_wins = ties == "win" and worth_on_floor > 0
        last_denominator = worth_on_floor.denominator * move_set.scale**turns
        self._win_bits = last_denominator.bit_length() if counts_wins else 0
        self._won = (1 << self._win_bits) + counts_wins

    def final(self) -> ExactRow:
        numerator, denominator = self._worth_on_floor.as_integer_ratio()
        return ExactRow(0, np.array([numerator << self._win_bits], object), denominator)

    def earlier(self, row: ExactRow) -> tuple[ExactRow, Vector]:
        """The row one turn before, and its moves by gap, from a lost game to a won one."""
        move_set = self._move_set
        span = move_set.up - move_set.down
        means = move_set.expectations(self._padded(row, span))
        best = next(means)
        moves = np.zeros(len(best) + 2, MOVE)
        for move, values in enumerate(means, start=1):
            take = values >= best if self._takes_last else values > best
            np.copyto(best, values, where=take)
            moves[1:-1][take] = move
        denominator, first = row.denominator * move_set.scale, row.first - move_set.up
        lost, won = np.count_nonzero(best == 0), np.count_nonzero(best == denominator * self._won)
        undecided = best[lost : len(best) - won]
        return ExactRow(first + int(lost), undecided, denominator), Vector(first - 1, moves)

    def value_function(self, row: ExactRow, floor: int) -> ValueFunction:
        """By score, for a target whose whole part is `floor`."""
        value, first = self._padded(row, 1) >> self._win_bits, floor + row.first - 1
        shortfall = row.denominator - value
        return ValueFunction(Vector(first, value), Vector(first, shortfall), row.denominator)

    def _padded(self, row: ExactRow, count: int) -> Array:
        """With `count` lost games before it, and as many won games after."""
        return np.array([*[0] * count, *row.values, *[row.denominator * self._won] * count], object)


def forward_turn(reach: Array, moves: Array, move_set: MoveSet) -> Array:
    """The chances of the scores one turn on, from the lowest that can follow."""
    if isinstance(move_set, Coins):
        return _flip_coins(reach, moves + move_set.fewest, move_set)
    return _make_moves(reach, moves, move_set)


def _flip_coins(reach: Array, counts: Array, coins: Coins) -> Array:
    """Horner's rule: those who flip c coins join when c flips are left to make."""
    heads, tails = coins.weights(exact=True)
    spread = np.zeros(len(reach), object)
    for flipped in range(coins.most + 1):
        if flipped:
            spread = tails * np.append(spread, [0, 0]) + heads * np.append([0, 0], spread)
        joining = np.flatnonzero(counts == coins.most - flipped)
        spread[joining + flipped] += reach[joining] * (heads + tails) ** flipped
    return spread


def _make_moves(reach: Array, moves: Array, named: NamedMoves) -> Array:
    moved = np.zeros(len(reach) + named.up - named.down, object)
    for move, outcomes in enumerate(named.outcomes):
        movers = np.flatnonzero(moves == move)
        for change, chance in outcomes:
            moved[movers + change - named.down] += reach[movers] * int(chance * named.scale)
    return moved
