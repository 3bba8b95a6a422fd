"""Positions, and the moves between them: their outcomes, and the chance of each.

A *state* is whatever the rules remember besides the score. With a score, it is a *position*.
Users know a move by its *label*, and the solvers by its index among those.
"""

import json
import re
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from fractions import Fraction
from functools import cached_property
from itertools import accumulate, chain, islice
from math import lcm, sqrt
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from coingame._game.chances import Binomial, Chances, exact_ratios
from coingame._reading.errors import InputError, quoted

Array = NDArray[Any]
State = int | str | tuple["State", ...] | None
# In a game with no last turn, the turn is None, and so is a score that no rule reads.
Position = tuple[Any, State]
Place = tuple[Any, Any, State]  # A turn and a position.
Origins = Mapping[Any, Sequence[Position]]  # Positions to solve from, by turn.
Move = int | str  # A label.
# The index of each move played in one position, ascending, with its chance, which is above 0.
Mix = tuple[tuple[int, Fraction | int], ...]
Distribution = Mapping[int, Fraction]  # The chance of each score change.

# Further than this many standard deviations from the target, a float value is 0 or 1.
_UNDECIDED_DEVIATIONS = 37


class Transitions(NamedTuple):
    """The moves allowed in some positions, with all their outcomes end to end.

    Where the game is over there are no labels, but there is one move, which changes nothing.
    """

    labels: Sequence[tuple[Move, ...]]  # By position,
    sides: Sequence[int]  # and 1 if the move there is the opponent's, or else 0.
    chances: Sequence[Chances]  # By move.
    changes: Sequence[int]  # By outcome: what it adds to the score,
    states: Sequence[State]  # and the next state, or None if that stays as it is.

    def each(self) -> Iterator["Transitions"]:
        """Those of each position in turn."""
        moves, changes, states = iter(self.chances), iter(self.changes), iter(self.states)
        for labels, side in zip(self.labels, self.sides, strict=True):
            count = sum(map(len, chances := list(islice(moves, len(labels) or 1))))
            outcomes = list(islice(changes, count)), list(islice(states, count))
            yield Transitions([labels], [side], chances, *outcomes)

    def mixed(self, mix: Mix) -> "Transitions":
        """One position's, for a side that plays this `mix`. That leaves one move, and no choice."""
        firsts = [0, *accumulate(map(len, self.chances))]
        if len(mix) == 1:
            own = slice(*firsts[(move := mix[0][0]) : move + 2])
            one = [self.chances[move]], self.changes[own], self.states[own]
            return Transitions([(self.labels[0][move],)], self.sides, *one)
        merged = defaultdict[Position, Fraction](Fraction)
        for move, share in mix:
            for n, ratio in enumerate(exact_ratios([self.chances[move]]), start=firsts[move]):
                merged[self.changes[n], self.states[n]] += share * Fraction(*ratio)
        label = " or ".join(str(self.labels[0][move]) for move, _ in mix)
        changes, states = zip(*merged, strict=True)
        return Transitions([(label,)], self.sides, [tuple(merged.values())], changes, states)


@dataclass(frozen=True)
class Coins:
    """Flip from `fewest` to `most` coins, and add heads minus tails."""

    fewest: int
    most: int
    p_heads: Fraction

    @property
    def labels(self) -> Sequence[Move]:
        return range(self.fewest, self.most + 1)

    @property
    def down(self) -> int:
        return -self.most

    @property
    def up(self) -> int:
        return self.most

    @property
    def scale(self) -> int:
        """A common denominator of every probability in one turn."""
        return int(self.p_heads.denominator**self.most)

    @property
    def work_per_position(self) -> int:
        """How many sums it takes to try every move in one position."""
        return self.most + 1

    def mean(self, move: int) -> Fraction:
        return (self.fewest + move) * (2 * self.p_heads - 1)

    def changes(self, move: int) -> Sequence[int]:
        """The score changes that can happen."""
        coins = self.fewest + move
        if self.p_heads in (0, 1):
            return [coins if self.p_heads else -coins]
        return range(-coins, coins + 1, 2)

    def chances(self, move: int) -> Chances:
        return Binomial(self.fewest + move, self.p_heads)

    def distributions(self) -> Iterator[tuple[Array, Array]]:
        """Each move's score changes and their float probabilities, by Pascal's triangle."""
        heads, tails = self.weights(exact=False)
        chances = np.ones(1)
        for coins in range(self.most + 1):
            if coins >= self.fewest:
                yield np.arange(-coins, coins + 1, 2), chances
            chances = tails * np.append(chances, 0) + heads * np.append(0, chances)

    def weights(self, exact: bool) -> tuple[float, float]:
        """Heads and tails: probabilities, or their numerators if exact."""
        heads, tails = self.p_heads, 1 - self.p_heads
        return (heads.numerator, tails.numerator) if exact else (float(heads), float(tails))

    def expectations(self, row: Array) -> Iterator[Array]:
        """For each move, E[row[i + change - down]], times `scale` if `row` is exact."""
        width = len(row) - 2 * self.most
        for coins, flipped in enumerate(self.flips(row)):
            if coins >= self.fewest:
                means, unflipped = flipped[self.most - coins :][:width], self.most - coins
                yield means * self.p_heads.denominator**unflipped if row.dtype == object else means

    def flips(self, row: Array) -> Iterator[Array]:
        """For c from 0 to `most`, E[row[i + 2 × heads in c coins]], as a numerator if exact.

        The mean after c coins is a weighted mean of two neighbouring means after c - 1.
        """
        heads, tails = self.weights(exact=row.dtype == object)
        yield row
        for _ in range(self.most):
            row = row[:-2] + row[2:] if heads == tails == 1 else tails * row[:-2] + heads * row[2:]
            yield row


@dataclass(frozen=True)
class NamedMoves:
    """Named moves, each a tuple of (score change, probability above 0)."""

    labels: tuple[str, ...]
    outcomes: tuple[tuple[tuple[int, Fraction], ...], ...]

    @cached_property
    def down(self) -> int:
        return min(change for move in self.outcomes for change, _ in move)

    @cached_property
    def up(self) -> int:
        return max(change for move in self.outcomes for change, _ in move)

    @cached_property
    def scale(self) -> int:
        return lcm(*(chance.denominator for move in self.outcomes for _, chance in move))

    @property
    def work_per_position(self) -> int:
        return sum(map(len, self.outcomes))

    def mean(self, move: int) -> Fraction:
        return Fraction(sum(change * chance for change, chance in self.outcomes[move]))

    def changes(self, move: int) -> Sequence[int]:
        return [change for change, _ in self.outcomes[move]]

    def chances(self, move: int) -> Chances:
        return tuple(chance for _, chance in self.outcomes[move])

    def distributions(self) -> Iterator[tuple[Array, Array]]:
        for move, outcomes in enumerate(self.outcomes):
            yield np.array(self.changes(move)), np.array([float(p) for _, p in outcomes])

    def expectations(self, row: Array) -> Iterator[Array]:
        width = len(row) - (self.up - self.down)
        for move in self.outcomes:
            means = np.zeros_like(row[:width])
            for change, chance in move:
                weight = int(chance * self.scale) if row.dtype == object else float(chance)
                means += weight * row[change - self.down :][:width]
            yield means


MoveSet = Coins | NamedMoves  # Moves that are the same in every position.


def deviation(move_set: MoveSet) -> float:
    """No move's score change has a larger standard deviation, or heavier tails."""
    if isinstance(move_set, Coins):
        return sqrt(move_set.most)
    return (move_set.up - move_set.down) / 2


def undecided_width(turns: int, move_set: MoveSet) -> float:
    """About how many scores matter, to a float, over `turns` turns."""
    spread = 2 * _UNDECIDED_DEVIATIONS * deviation(move_set) * sqrt(turns)
    return 1 + min(turns * (move_set.up - move_set.down), spread)


def undecided_positions(turns: int, move_set: MoveSet) -> float:
    return turns * undecided_width(turns, move_set) * 2 / 3


def checked_state(state: object) -> State:
    if isinstance(state, tuple):
        return tuple(map(checked_state, state))
    if isinstance(state, int | np.integer | np.bool_):
        return int(state)
    if isinstance(state, str):
        return str(state)
    raise InputError(f"{quoted(state)} is not a state; use an integer, text or a tuple of them")


def checked_states(states: Sequence[Any]) -> Sequence[State]:
    """`checked_state` of each. If all are plainly states, it is the very same sequence."""
    parts = chain.from_iterable(states) if set(map(type, states)) == {tuple} else states
    return states if {int, str}.issuperset(map(type, parts)) else list(map(checked_state, states))


def read_state(written: object) -> State:
    """A state from a file or a command, where a list is a tuple and 3 comes as text."""
    if isinstance(written, list | tuple):
        return tuple(map(read_state, written))
    if isinstance(written, str) and re.fullmatch(r"0|-?[1-9][0-9]{0,99}", written):
        return int(written)
    return checked_state(written)


def in_order(position: Position) -> tuple[int, int, str]:
    """A key to sort by score and then by state, though not all states can be compared."""
    score, state = position
    return (score, state, "") if isinstance(state, int) else (score, 0, repr(state))


def state_text(state: State) -> str | None:
    return None if state is None else json.dumps(state, ensure_ascii=False)


def place(turn: int | None, score: int | None, state: State) -> str:
    """Turn 0 stands for the end of the game."""
    parts = {"turn": turn or None, "score": score, "state": state}
    words = ", ".join(f"{name} {quoted(part)}" for name, part in parts.items() if part is not None)
    return f"the final {words or 'position'}" if turn == 0 else words or "the start"
