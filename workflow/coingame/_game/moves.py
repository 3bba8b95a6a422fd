"""What moves do. Users know a move by its *label*, and the solvers by its index among those."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from fractions import Fraction
from functools import cached_property
from math import lcm
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from coingame._game.chances import Binomial, Chances
from coingame._game.states import State

Array = NDArray[Any]
Move = int | str  # A label.


class Transitions(NamedTuple):
    """The moves allowed in one position, with all their outcomes end to end."""

    labels: tuple[Move, ...]
    chances: Sequence[Chances]  # By move.
    changes: Sequence[int]  # By outcome: what it adds to the score,
    states: Sequence[State]  # and the next state, or None if that stays as it is.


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
