"""Strategies written out: the moves played in each position, and the chance of each."""

from collections.abc import Iterator, Sequence
from fractions import Fraction
from itertools import chain
from typing import NamedTuple

import numpy as np

from coingame._game.moves import Array, Mix
from coingame._solving.vectors import Vector, VectorByTurn

MOVE = np.int16  # A move is stored as its index among those that its position allows.
UNREACHED = -1  # In place of a move, where the policy's own play never comes.
_ALWAYS, _NEVER = Vector(0, np.ones(1, int)), Vector(0, np.zeros(1, int))  # As chances.

# What one side does at one stage, as pairs of a move by position and the chance of playing it.
DecisionRule = Sequence[tuple[Vector, Vector]]


class TabularPolicy(NamedTuple):
    """The player's or the opponent's. To mix up to k moves in a position, it has k branches."""

    branches: Sequence[tuple[VectorByTurn, VectorByTurn]]  # Moves, and their chances.

    @classmethod
    def pure(cls, moves: VectorByTurn) -> "TabularPolicy":
        return cls([(moves, VectorByTurn.of([_ALWAYS]))])

    @classmethod
    def of_moves(cls, by_turn: Sequence[Vector]) -> "TabularPolicy":
        return cls.pure(VectorByTurn.of(by_turn))

    @classmethod
    def uniform(cls, moves: int) -> "TabularPolicy":
        """Plays at random, where every position has that many moves."""
        chance = Vector(0, np.array([Fraction(1, moves)]))
        return cls.of([[(Vector(0, np.array([m], MOVE)), chance) for m in range(moves)]])

    @classmethod
    def of(cls, rules: Sequence[DecisionRule]) -> "TabularPolicy":
        """From a rule for each turn. One with fewer branches repeats its last, with no chance."""
        count = max(map(len, rules))
        padded = ([*rule, *[(rule[-1][0], _NEVER)] * (count - len(rule))] for rule in rules)
        by_branch = (zip(*branch, strict=True) for branch in zip(*padded, strict=True))
        return cls([(VectorByTurn.of(m), VectorByTurn.of(chances)) for m, chances in by_branch])

    @property
    def pure_moves(self) -> VectorByTurn:
        """Of a policy that never mixes."""
        ((moves, _),) = self.branches
        return moves

    def rules(self) -> Iterator[DecisionRule]:
        """From the first turn on, without end."""
        pairs = (zip(m.vectors(), chances.vectors(), strict=True) for m, chances in self.branches)
        return zip(*pairs, strict=True)


class Profile(NamedTuple):
    """How both sides play."""

    name: str  # Of the player's strategy. It names the random stream too.
    player: TabularPolicy
    opponent: TabularPolicy | None
    settled: bool = True  # False if a false tie may have changed how the game ends.
    # Against an optimal opponent, the player's policy wherever any replies at all can lead.
    complete: TabularPolicy | None = None
    why_incomplete: str | None = None  # If the strategy failed in one of those positions.

    def rules(self) -> Iterator[DecisionRule]:
        """By stage, without end."""
        if self.opponent is None:
            return self.player.rules()
        return chain.from_iterable(zip(self.player.rules(), self.opponent.rules(), strict=True))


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
