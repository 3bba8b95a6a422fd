"""Best play in plain games, from backward passes that many games can share."""

from collections.abc import Sequence
from fractions import Fraction
from functools import cached_property
from math import isqrt
from typing import Any

import numpy as np

from coingame._game.moves import Array, MoveSet
from coingame._game.size import plain_exact_work
from coingame._game.states import Position
from coingame._reading import limits
from coingame._solving.payoffs import ValueFunction
from coingame._solving.plain.exact import ExactRecursion
from coingame._solving.plain.floats import FloatRecursion
from coingame._solving.plain.mdp import PlainMDP, PlainStage
from coingame._solving.plain.ties import doubtful_gaps, exact_moves, turns_in_doubt
from coingame._solving.policy import TabularPolicy
from coingame._solving.protocol import Found
from coingame._solving.values import game_value
from coingame._solving.vectors import Vector, VectorByTurn

_VALUES_KEPT = 250_000
_FURTHEST = 10**15  # Any game is decided long before this score, and NumPy can hold it.


class BackwardPass:
    """Values and moves by turns left and gap, which serve any number of turns and any target.

    A large pass keeps one row of values in every √turns, and redoes the others when asked.
    """

    def __init__(
        self, move_set: MoveSet, payoff_on_floor: Fraction, ties: str, turns: int, exact: bool
    ) -> None:
        self._family, self._ties, self._turns = (move_set, payoff_on_floor), ties, turns
        if exact:
            limits.EXACT_WORK.check(plain_exact_work(turns, move_set))
        recursion: Any = ExactRecursion if exact else FloatRecursion
        self._recursion = recursion(move_set, payoff_on_floor, ties, turns)
        row = self._recursion.final()
        self._kept, self._redone = {0: row}, {0: row}
        by_turns_left, count, stride = [], 0, isqrt(turns)
        if_all_tie = len(move_set.labels) - 1 if ties == "most" else 0
        for left in range(1, turns + 1):
            row, moves = self._recursion.earlier(row)
            moves.entries[0] = moves.entries[-1] = if_all_tie
            by_turns_left.append(moves)
            count += len(moves.entries)
            if count < _VALUES_KEPT or left % stride == 0:
                self._kept[left] = row
        self._moves = VectorByTurn.of(by_turns_left)
        self._exact_spans = self._moves.spans[:0]

    def values(self, left: int, floor: int) -> ValueFunction:
        return self._recursion.value_function(self._row(left), floor)  # type: ignore[no-any-return]

    def _row(self, left: int) -> Any:
        if left in self._kept:
            return self._kept[left]
        redone = self._redone
        if left not in redone:
            start = next(n for n in range(left, -1, -1) if n in self._kept or n in redone)
            redone = redone if start in redone else {start: self._kept[start]}
            for n in range(start, left):
                redone[n + 1], _ = self._recursion.earlier(redone[n])
            self._redone = redone
        return redone[left]

    @cached_property
    def doubts(self) -> Array:
        return doubtful_gaps(*self._family, self._turns)

    def moves(self, exact_turns: int) -> VectorByTurn:
        """By turns left from 1. In the last `exact_turns`, doubtful moves are the exact ones."""
        if exact_turns > len(self._exact_spans):
            exact = exact_moves(*self._family, self._ties, self.doubts[:exact_turns])
            settled = VectorByTurn.of(list(map(_continued, exact, self._moves.vectors())))
            spans, entries = self._moves
            end = int(spans[-1, 2])  # The settled moves go after the others, in the same array.
            self._exact_spans = settled.spans + np.array([0, end, end])
            self._moves = VectorByTurn(spans, np.append(entries[:end], settled.entries))
        parts = self._exact_spans[:exact_turns], self._moves.spans[exact_turns:]
        return VectorByTurn(np.concatenate(parts), self._moves.entries)


def _continued(lower: Vector, rest: Vector) -> Vector:
    """`lower`, and beyond its end `rest`."""
    beyond = np.arange(lower.ids.stop, max(rest.ids.stop, lower.ids.stop + 1))
    return Vector(lower.first, np.append(lower.entries, rest.at(beyond)))


class PlainSolver:
    """A `Solver`."""

    opponent = None

    def __init__(
        self, mdp: PlainMDP, ties: str, exact: bool, shared: BackwardPass | None = None
    ) -> None:
        self.mdp, self.ties, self.exact = mdp, ties, exact
        if shared:
            self.backward_pass = shared

    @cached_property
    def backward_pass(self) -> BackwardPass:
        mdp = self.mdp
        rules = mdp.move_set, mdp.target.payoff_on_floor
        return BackwardPass(*rules, self.ties, mdp.game.turns, self.exact)

    def values(self, step: int) -> ValueFunction:
        return self.backward_pass.values(self.mdp.game.turns - step, self.mdp.target.floor)

    @cached_property
    def exact_turns(self) -> int | None:
        """How many of the last turns need exact arithmetic, or None if that is too much work."""
        if not self._may_tie_falsely:
            return 0
        return turns_in_doubt(self.mdp, game_value(self), self.backward_pass.doubts)

    @property
    def _may_tie_falsely(self) -> bool:
        return not self.exact and len(self.mdp.move_set.labels) > 1

    @cached_property
    def policy(self) -> TabularPolicy:
        spans, entries = self.backward_pass.moves(self.exact_turns or 0)
        by_score = spans[self.mdp.game.turns - 1 :: -1] + np.array([self.mdp.target.floor, 0, 0])
        return TabularPolicy.pure(VectorByTurn(by_score, entries))

    @property
    def settled(self) -> bool:
        return self.exact_turns is not None

    def doubtful(self, step: int, ids: Array) -> Array:
        left = self.mdp.game.turns - step
        if not self._may_tie_falsely or left <= (self.exact_turns or 0):
            return np.zeros(len(ids), bool)
        firsts, lasts = self.backward_pass.doubts[left - 1].T
        gaps = ids[:, None] - self.mdp.target.floor
        return np.asarray(((firsts <= gaps) & (gaps <= lasts)).any(axis=1))

    def find(self, turn: int, positions: Sequence[Position]) -> Found:
        scores = np.array([min(max(score, -_FURTHEST), _FURTHEST) for score, _ in positions])
        return Found(self, turn - 1, PlainStage(self.mdp, turn, scores))


def sharing_passes(mdps: Sequence[PlainMDP], ties: str, exact: bool) -> list[PlainSolver]:
    """A solver of each, with one pass for all that have the same moves and payoffs."""
    families: dict[tuple[MoveSet, Fraction], list[PlainMDP]] = {}
    for mdp in mdps:
        families.setdefault((mdp.move_set, mdp.target.payoff_on_floor), []).append(mdp)
    solvers: dict[PlainMDP, PlainSolver] = {}
    for rules, family in families.items():
        shared = BackwardPass(*rules, ties, max(mdp.game.turns for mdp in family), exact)
        solvers |= {mdp: PlainSolver(mdp, ties, exact, shared) for mdp in family}
        # One exact pass then settles the ties of them all.
        shared.moves(max(solvers[mdp].exact_turns or 0 for mdp in family))
    return [solvers[mdp] for mdp in mdps]
