"""Numbers by position, and the policies, payoffs and values that are made of them."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from fractions import Fraction
from functools import cached_property
from itertools import chain, repeat
from typing import NamedTuple

import numpy as np

from coingame._game.chances import as_numerators
from coingame._game.moves import Array, Mix

MOVE = np.int16  # A move is stored as its index among those that its position allows.
UNREACHED = -1  # In place of a move, where the policy's own play never comes.


class Vector(NamedTuple):
    """An entry for each position of one stage, from the position with the id `first` up.

    Positions beyond either end have the entry at that end. So a plain game need not store the
    endless scores at which it is already lost, or won.
    """

    first: int
    entries: Array

    @property
    def ids(self) -> range:
        return range(self.first, self.first + len(self.entries))

    def at(self, ids: Array) -> Array:
        return self.entries.take(ids - self.first, mode="clip")

    def at_or_zero(self, ids: Array) -> Array:
        """The entries at `ids`, but 0 beyond the ends, as chances of reaching positions are."""
        return self.at(ids) * ((ids >= self.ids.start) & (ids < self.ids.stop))

    def nonzero(self) -> Array:
        return self.first + np.flatnonzero(self.entries)


def total(vectors: Sequence[Vector]) -> Vector:
    """The sum of vectors that are 0 beyond their ends."""
    vectors = [vector for vector in vectors if vector.entries.any()] or vectors
    ids = np.arange(min(v.ids.start for v in vectors), max(v.ids.stop for v in vectors))
    parts = np.array([vector.at_or_zero(ids) for vector in vectors])
    return Vector(int(ids[0]), parts.sum(axis=0, dtype=parts.dtype))


class VectorByTurn(NamedTuple):
    """A Vector for each turn, in one array that many games can share. The last one repeats."""

    spans: Array  # By turn: the Vector's `first`, and where its entries begin and end.
    entries: Array

    @classmethod
    def of(cls, vectors: Sequence[Vector]) -> "VectorByTurn":
        firsts, entries = zip(*vectors, strict=True)
        lengths = np.array(list(map(len, entries)))
        ends = lengths.cumsum()
        return cls(np.column_stack([firsts, ends - lengths, ends]), np.concatenate(entries))

    def on(self, index: int) -> Vector:
        """The Vector of one turn, counting from 0."""
        first, begin, end = self.spans[min(index, len(self.spans) - 1)].tolist()
        return Vector(first, self.entries[begin:end])

    def vectors(self) -> Iterator[Vector]:
        entries = self.entries
        listed = [Vector(first, entries[begin:end]) for first, begin, end in self.spans.tolist()]
        return chain(listed, repeat(listed[-1]))


_ALWAYS, _NEVER = Vector(0, np.ones(1, int)), Vector(0, np.zeros(1, int))  # As chances.

# What is played at one stage, as pairs of a move by position and the chance of playing it.
DecisionRule = Sequence[tuple[Vector, Vector]]


class TabularPolicy(NamedTuple):
    """Both sides' moves by step, and the chance of each. To mix k moves, it has k branches."""

    branches: Sequence[tuple[VectorByTurn, VectorByTurn]]  # Moves, and their chances.

    @classmethod
    def pure(cls, moves: VectorByTurn) -> "TabularPolicy":
        return cls([(moves, VectorByTurn.of([_ALWAYS]))])

    @classmethod
    def of_moves(cls, by_turn: Sequence[Vector]) -> "TabularPolicy":
        return cls.pure(VectorByTurn.of(by_turn))

    @classmethod
    def of(cls, rules: Sequence[DecisionRule]) -> "TabularPolicy":
        """A policy from a rule for each step. Shorter rules get branches that have no chance."""
        count = max(map(len, rules))
        padded = ([*rule, *[(rule[-1][0], _NEVER)] * (count - len(rule))] for rule in rules)
        by_branch = (zip(*branch, strict=True) for branch in zip(*padded, strict=True))
        return cls([(VectorByTurn.of(m), VectorByTurn.of(chances)) for m, chances in by_branch])

    @property
    def first_rule(self) -> DecisionRule:
        return next(self.rules())

    @property
    def pure_moves(self) -> VectorByTurn:
        """The moves of a policy that never mixes."""
        ((moves, _),) = self.branches
        return moves

    def rules(self) -> Iterator[DecisionRule]:
        """Each step's rule, from the first on, without end."""
        pairs = (zip(m.vectors(), chances.vectors(), strict=True) for m, chances in self.branches)
        return zip(*pairs, strict=True)


class Profile(NamedTuple):
    """How both sides play."""

    name: str  # Of the player's strategy. It names the random stream too.
    policy: TabularPolicy
    settled: bool = True  # False if a false tie may have changed how the game ends.
    # Against an optimal opponent, the player's policy wherever any replies at all can lead.
    complete: TabularPolicy | None = None
    why_incomplete: str | None = None  # If the strategy failed in one of those positions.


def decision_rule(ids: Array, mixes: Sequence[Mix]) -> DecisionRule:
    """The rule that plays `mixes` in the positions `ids`, which ascend, and nothing elsewhere."""

    def by_position(entries: Sequence[object], elsewhere: int, kind: type) -> Vector:
        vector = Vector(int(ids[0]) - 1, np.full(ids[-1] - ids[0] + 3, elsewhere, kind))
        vector.entries[ids - vector.first] = entries
        return vector

    if (count := max(map(len, mixes))) == 1:
        return [(by_position([move for ((move, _),) in mixes], UNREACHED, MOVE), _ALWAYS)]
    padded = (mix + ((mix[-1][0], 0),) * (count - len(mix)) for mix in mixes)
    by_branch = (zip(*branch, strict=True) for branch in zip(*padded, strict=True))
    return [(by_position(m, UNREACHED, MOVE), by_position(c, 0, object)) for m, c in by_branch]


class ValueFunction(NamedTuple):
    """The value of each position of a stage, and its *shortfall*: the highest payoff less that.

    A float cannot tell a value of 1 - 1e-20 from 1, but it can tell a shortfall of 1e-20 from 0.
    In exact mode, both are numerators over `denominator`.
    """

    value: Vector
    shortfall: Vector
    denominator: int = 1


@dataclass(frozen=True)
class Payoffs:
    amounts: list[Fraction]  # What the final positions pay.
    which: Vector  # By final position, an index into `amounts`.
    largest_gain: float = 0  # In size, of what a move pays on the way.

    @cached_property
    def highest(self) -> Fraction:
        return max(self.amounts)

    @cached_property
    def cancellation(self) -> float:
        """How much larger than an expected payoff the magnitudes of its terms can sum to.

        Where gains and losses cancel, the rounding error goes with this, and not with the value.
        """
        return 2 * max(0.0, -float(min(self.amounts))) + self.largest_gain

    def value_function(self, exact: bool) -> ValueFunction:
        """The values after the last turn."""
        amounts = [*self.amounts, *(self.highest - amount for amount in self.amounts)]
        if exact:
            both, denominator = as_numerators([a.as_integer_ratio() for a in amounts])
        else:
            both, denominator = np.array(amounts, float), 1
        first, which = self.which
        value, shortfall = (Vector(first, half[which]) for half in np.split(both, 2))
        return ValueFunction(value, shortfall, denominator)
