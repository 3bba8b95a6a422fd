"""Solutions of plain games, from backward passes that many games can share."""

from collections.abc import Sequence
from fractions import Fraction
from functools import cached_property
from math import isqrt
from typing import Any

import numpy as np

from coingame._game.game import Game, move_set_of, possible_scores, target_of
from coingame._game.moves import Array, MoveSet
from coingame._game.states import Position
from coingame._reading import limits
from coingame._solving.endings import Worth
from coingame._solving.plain import exact as in_integers
from coingame._solving.plain import floats as in_floats
from coingame._solving.plain.false_ties import exact_moves, turns_in_doubt
from coingame._solving.policy import PlainPolicy, packed
from coingame._solving.solution import Solution, Weighed

_STATES_KEPT = 250_000


class Pass:
    """Moves and values by turns left and gap to par.

    A large pass keeps one row of values in every √turns, and redoes the others when asked.
    """

    def __init__(
        self, move_set: MoveSet, worth_on_floor: Fraction, ties: str, turns: int, exact: bool
    ) -> None:
        self.move_set, self.worth_on_floor, self.ties = move_set, worth_on_floor, ties
        if exact:
            limits.EXACT_WORK.check(in_integers.exact_work(turns, move_set))
        self.backward = (in_integers if exact else in_floats).Backward(
            move_set, worth_on_floor, ties, turns
        )
        row = self.backward.final()
        self._kept, self._redone = {0: row}, {0: row}
        firsts, choices = [], []
        states, stride = 0, isqrt(turns)
        all_tied = len(move_set.labels) - 1 if ties == "most" else 0
        for left in range(1, turns + 1):
            firsts.append(row.first - move_set.up - 1)
            row, chosen = self.backward.earlier(row)
            chosen[0] = chosen[-1] = all_tied
            choices.append(chosen)
            states += len(chosen)
            if states < _STATES_KEPT or left % stride == 0:
                self._kept[left] = row
        self.rows, self.choices = packed(firsts, choices)
        self._exact_rows = self.rows[:0]

    def row(self, left: int) -> Any:
        if left in self._kept:
            return self._kept[left]
        redone = self._redone
        if left not in redone:
            start = next(n for n in range(left, -1, -1) if n in self._kept or n in redone)
            redone = redone if start in redone else {start: self._kept[start]}
            for n in range(start, left):
                redone[n + 1], _ = self.backward.earlier(redone[n])
            self._redone = redone
        return redone[left]

    def rows_settling(self, last_turns: int) -> Array:
        """`rows`, but with the doubtful moves of the last turns from exact arithmetic."""
        if last_turns > len(self._exact_rows):
            firsts, choices = [], []
            settled = exact_moves(
                self.move_set, self.worth_on_floor, self.ties, last_turns, len(self.rows)
            )
            for (gap, moves), (first, begin, end) in zip(settled, self.rows.tolist(), strict=False):
                beyond = gap + len(moves) - first
                rest = np.arange(beyond, max(end - begin, beyond + 1))
                firsts.append(gap)
                choices.append(np.append(moves, self.choices[begin:end].take(rest, mode="clip")))
            rows, appended = packed(firsts, choices)
            own = int(self.rows[-1, 2])
            self._exact_rows = rows + np.array([0, own, own])
            self.choices = np.append(self.choices[:own], appended)
        return np.concatenate([self._exact_rows[:last_turns], self.rows[last_turns:]])


class PlainSolution(Solution):
    def __init__(self, game: Game, ties: str, exact: bool, shared: Pass | None = None) -> None:
        """Without a pass to share, it makes its own when first asked."""
        super().__init__(game, ties, exact)
        self._par = target_of(game).floor
        if shared:
            self._pass = shared

    @cached_property
    def _pass(self) -> Pass:
        game = self._game
        return Pass(
            move_set_of(game), target_of(game).worth_on_floor, self._ties, game.turns, self._exact
        )

    @cached_property
    def _turns_in_doubt(self) -> int | None:
        if self._exact:
            return 0
        return turns_in_doubt(self._game, self._worth(), len(self._pass.rows))

    @cached_property
    def _policy(self) -> PlainPolicy:
        game, doubt = self._game, self._turns_in_doubt
        rows = self._pass.rows_settling(doubt or 0)[game.turns - 1 :: -1]
        rows = rows + np.array([self._par, 0, 0])
        return PlainPolicy(game, self._name, rows, self._pass.choices, doubt is not None)

    def _worth(self) -> Worth:
        backward, row = self._pass.backward, self._pass.row(self._game.turns)
        value = backward.value(row, gap := self._game.head_start - self._par)
        return Worth(value, backward.shortfall(row, gap), value)

    def _value(self, turn: int, here: Position) -> float | Fraction:
        row = self._pass.row(self._game.turns - turn + 1)
        value: float | Fraction = self._pass.backward.value(row, here[0] - self._par)
        return value

    def _positions(self, turn: int) -> list[Position]:
        return [(score, None) for score in possible_scores(self._game, turn)]

    def _weighed(self, turn: int, positions: Sequence[Position]) -> list[Weighed]:
        scores = [score for score, _ in positions]
        lowest, labels = min(scores), self._pass.move_set.labels
        if max(scores) - lowest > 100 * len(scores):  # Too far apart to work out all between.
            return [self._weighed(turn, [here])[0] for here in positions]
        values, given_up = (
            c.T.tolist() for c in self._options(turn, range(lowest, max(scores) + 1))
        )
        return [Weighed(labels, values[s - lowest], given_up[s - lowest]) for s in scores]

    def _options(self, turn: int, scores: range) -> tuple[Array, Array]:
        """Each move's value, and what it gives up against the best: floats, moves × scores."""
        gaps = range(scores.start - self._par, scores.stop - self._par)
        values, lost = self._pass.backward.options(self._pass.row(self._game.turns - turn), gaps)
        if not self._exact:
            return values, lost
        return values.astype(float), np.maximum(
            lost.astype(float), 5e-324 * (lost != 0).astype(float)
        )
