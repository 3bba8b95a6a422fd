"""Strategies written out: the moves played in each position, and the chance of each."""

from collections.abc import Iterator, Sequence
from itertools import chain
from typing import NamedTuple

import numpy as np

from coingame._solving.vectors import Vector, VectorByTurn

MOVE = np.int16  # A move is stored as its index among those that its position allows.
UNREACHED = -1  # In place of a move, where the policy's own play never comes.

# What one side does at one stage, as pairs of a move by position and the chance of playing it.
DecisionRule = Sequence[tuple[Vector, Vector]]


class TabularPolicy(NamedTuple):
    """The player's or the opponent's. To mix up to k moves in a position, it has k branches."""

    branches: Sequence[tuple[VectorByTurn, VectorByTurn]]  # Moves, and their chances.

    @classmethod
    def pure(cls, moves: VectorByTurn) -> "TabularPolicy":
        return cls([(moves, _CERTAIN)])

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

    def rules(self) -> Iterator[DecisionRule]:
        """By stage, without end."""
        if self.opponent is None:
            return self.player.rules()
        return chain.from_iterable(zip(self.player.rules(), self.opponent.rules(), strict=True))


_CERTAIN = VectorByTurn.of([Vector(0, np.ones(1, int))])
ONLY_MOVE = TabularPolicy.pure(VectorByTurn.of([Vector(0, np.zeros(1, MOVE))]))
