"""One turn back, in floats. `exact.py` has the same in integers."""

from fractions import Fraction
from typing import NamedTuple

import numpy as np

from coingame._game.moves import Array, MoveSet
from coingame._solving.payoffs import ValueFunction
from coingame._solving.plain import kernels
from coingame._solving.vectors import Vector


class FloatRow(NamedTuple):
    """By gap, from `first` up. Below the row the game is lost, and above it won."""

    first: int
    values: Array  # The value before the index `split`, and from there on the value less 1.
    draws: Array  # The chance of a draw, if the tie rule needs it.
    split: int


class FloatRecursion:
    def __init__(self, move_set: MoveSet, payoff_on_floor: Fraction, ties: str, turns: int) -> None:
        """`ties` is a tie rule, or "mark" to get where the ties are in place of the moves."""
        self._up, self._payoff_on_floor = move_set.up, payoff_on_floor
        self._rule = {"most": kernels.LAST, "mark": kernels.MARK_TIES}.get(ties, kernels.FIRST)
        if ties == "win" and payoff_on_floor:  # Otherwise the value is the chance of a win already.
            self._rule = kernels.FEWEST_DRAWS
        self._arguments = kernels.move_arguments(move_set)
        self._work = kernels.work(turns, move_set)

    def final(self) -> FloatRow:
        is_high = 2 * self._payoff_on_floor > 1
        value = float(self._payoff_on_floor - is_high)
        return FloatRow(0, np.array([value]), np.ones(1), int(not is_high))

    def earlier(self, row: FloatRow) -> tuple[FloatRow, Vector]:
        """The row one turn before, and its moves by gap, from a lost game to a won one."""
        # Whether to compile is decided at the first call, by the work of the whole game.
        turn, self._work = kernels.backward_turn.suited_to(self._work), 0
        cut, values, draws, split, moves = turn(
            row.values, row.draws, row.split, self._rule, *self._arguments
        )
        first = row.first - self._up
        return FloatRow(first + cut, values, draws, split), Vector(first - 1, moves)

    def value_function(self, row: FloatRow, floor: int) -> ValueFunction:
        """By score, for a target whose whole part is `floor`."""
        value = np.concatenate([[0], row.values, [0]])
        shortfall = 0 - value
        value[row.split + 1 :] += 1
        shortfall[: row.split + 1] += 1
        first = floor + row.first - 1
        return ValueFunction(Vector(first, value), Vector(first, shortfall))
