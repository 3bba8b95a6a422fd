"""The backward and forward recurrences in floats. `exact.py` has the same two in integers."""

from collections.abc import Iterator
from fractions import Fraction
from typing import NamedTuple

import numpy as np

from coingame._game.game import Game, move_set_of, undecided_positions
from coingame._game.moves import Array, MoveSet
from coingame._solving.plain import kernels
from coingame._solving.policy import PlainPolicy


class Row(NamedTuple):
    """Values by gap, from `first` up: V before index `split`, V - 1 from it on, 0 beyond."""

    first: int
    values: Array
    draws: Array
    split: int


class Backward:
    def __init__(self, move_set: MoveSet, worth_on_floor: Fraction, ties: str, turns: int) -> None:
        self._move_set = move_set
        self._worth_on_floor = worth_on_floor
        self._rule = kernels.LAST if ties == "most" else kernels.FIRST
        if ties == "win" and worth_on_floor:  # Otherwise the value is the chance of a win already.
            self._rule = kernels.FEWEST_DRAWS
        self._arguments = kernels.move_arguments(move_set)
        self._work = _work(turns, move_set)

    def final(self) -> Row:
        high = 2 * self._worth_on_floor > 1
        return Row(0, np.array([float(self._worth_on_floor - high)]), np.ones(1), int(not high))

    def earlier(self, row: Row) -> tuple[Row, Array]:
        """The row one turn before, and the moves from gap `row.first - up - 1` upward."""
        # The first turn announces the work of them all.
        turn, self._work = kernels.backward_turn.suited_to(self._work), 0
        cut, values, draws, split, choices = turn(
            row.values, row.draws, row.split, self._rule, *self._arguments
        )
        return Row(row.first - self._move_set.up + cut, values, draws, split), choices

    def value(self, row: Row, gap: int) -> float:
        return float(_values_and_shortfalls(row, gap, 1)[0][0])

    def shortfall(self, row: Row, gap: int) -> float:
        return float(_values_and_shortfalls(row, gap, 1)[1][0])

    def options(self, following: Row, gaps: range) -> tuple[Array, Array]:
        """Each move's value, and what it gives up against the best. Both are moves × gaps."""
        move_set = self._move_set
        ahead = _values_and_shortfalls(
            following, gaps.start + move_set.down, len(gaps) + move_set.up - move_set.down
        )
        values, shortfalls = (np.array(list(move_set.expectations(row))) for row in ahead)
        high = values.max(axis=0) > 0.5
        precise = np.where(high, -shortfalls, values)
        best = precise.max(axis=0)
        given_up = best - precise
        given_up[given_up <= kernels.TIE * abs(best)] = 0
        return np.where(values > 0.5, 1 - shortfalls, values), given_up


def _values_and_shortfalls(row: Row, first_gap: int, count: int) -> tuple[Array, Array]:
    """V and 1 - V, each to full relative precision."""
    first = min(max(first_gap - row.first, -count), len(row.values))
    index = np.arange(first, first + count)
    inside = (index >= 0) & (index < len(row.values))
    stored = np.zeros(count)
    stored[inside] = row.values[index[inside]]
    high = index >= row.split
    return stored + high, ~high - stored


def forward(game: Game, policy: PlainPolicy) -> Iterator[tuple[int, Array]]:
    """The lowest score, and the chances from it up: before each turn, and then at the end."""
    move_set = move_set_of(game)
    arguments = kernels.move_arguments(move_set)
    play = kernels.forward_turn.suited_to(_work(game.turns, move_set))
    lowest, mass = game.head_start, np.ones(1)
    for first, begin, end in policy._rows.tolist():
        yield lowest, mass
        cut, mass = play(mass, policy._choices[begin:end], lowest - first, *arguments)
        lowest += move_set.down + cut
    yield lowest, mass


def _work(turns: int, move_set: MoveSet) -> float:
    return (undecided_positions(turns, move_set) + 10 * turns) * (move_set.terms + 5)
