"""Best play in plain games, from backward passes that many games can share.

Where floats may have false ties, a strip of the pass is redone exactly.
*Doubts* are an array with a row for each number of turns left, from 1. A row has two spans of gaps,
each a first and a last, which hold every tie that may be false. One span runs up from the games
that are truly lost, and the other down from those that are truly won.
"""

import math
from collections.abc import Sequence
from fractions import Fraction
from functools import cached_property, lru_cache
from math import isqrt
from typing import Any

import numpy as np

from coingame._game.moves import Array, Coins, MoveSet, Position, deviation
from coingame._game.size import plain_exact_work
from coingame._reading import limits
from coingame._solve.plain.mdp import ExactRecursion, FloatRecursion, PlainMDP, PlainStage
from coingame._solve.protocol import Solved
from coingame._solve.values import FAINT, UNLIKELY, Value, game_value
from coingame._solve.vectors import TabularPolicy, ValueFunction, Vector, VectorByTurn

_VALUES_KEPT = 250_000
_FURTHEST = 10**15  # Any game is decided long before this score, and NumPy can hold it.


class BackwardPass:
    """Values and moves by turns left and gap, which serve any number of turns and any target.

    A large pass keeps one row of values in every √turns, and redoes the others when asked. So
    does an exact one with a `width`, which holds for only that many gaps above the lost games.
    """

    def __init__(
        self, move_set: MoveSet, payoff_on_floor: Fraction, ties: str, turns: int, exact: bool,
        width: int | None = None,
    ) -> None:  # fmt: skip
        self._family, self._ties, self._turns = (move_set, payoff_on_floor), ties, turns
        if exact and not width:
            limits.EXACT_WORK.check(plain_exact_work(turns, move_set))
        rules = move_set, payoff_on_floor, ties, turns
        self._recursion: Any = ExactRecursion(*rules, width) if exact else FloatRecursion(*rules)
        row: Any = self._recursion.final()
        self._kept, self._redone = {0: row}, {0: row}
        by_turns_left, count, stride = [], 0, isqrt(turns)
        if_all_tie = len(move_set.labels) - 1 if ties == "most" else 0
        for left in range(1, turns + 1):
            row, moves = self._recursion.earlier(row)
            moves.entries[0] = moves.entries[-1] = if_all_tie
            if width:
                moves = Vector(moves.first, moves.entries[: row.first - moves.first + width])
            by_turns_left.append(moves)
            count += len(moves.entries)
            if (count < _VALUES_KEPT and not width) or left % stride == 0:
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
        return _doubtful_gaps(*self._family, self._turns)

    def strip(self, turns: int) -> "BackwardPass":
        """The exact pass that settles the doubts of the last `turns`."""
        width = _strip_width(self.doubts[:turns])
        return BackwardPass(*self._family, self._ties, turns, exact=True, width=width)

    def moves(self, exact_turns: int) -> VectorByTurn:
        """Best moves by turns left, from 1. In the last `exact_turns`, doubtful ones are exact."""
        if exact_turns > len(self._exact_spans):
            exact = map(self.strip(exact_turns)._moves.on, range(exact_turns))
            settled = VectorByTurn.of(list(map(_continued, exact, self._moves.vectors())))
            spans, entries = self._moves
            end = int(spans[-1, 2])  # The settled moves go after the others, in the same array.
            self._exact_spans = settled.spans + np.array([0, end, end])
            self._moves = VectorByTurn(spans, np.append(entries[:end], settled.entries))
        parts = self._exact_spans[:exact_turns], self._moves.spans[exact_turns:]
        return VectorByTurn(np.concatenate(parts), self._moves.entries)


_last_strip = lru_cache(maxsize=1)(BackwardPass.strip)  # Too large to keep for every game.


def _continued(lower: Vector, rest: Vector) -> Vector:
    """`lower`, and beyond its end `rest`."""
    beyond = np.arange(lower.ids.stop, max(rest.ids.stop, lower.ids.stop + 1))
    return Vector(lower.first, np.append(lower.entries, rest.at(beyond)))


class PlainSolver:
    """The `Solver` of a plain game."""

    def __init__(
        self, mdp: PlainMDP, ties: str, exact: bool, shared: BackwardPass | None = None
    ) -> None:
        self.mdp, self.ties, self.exact = mdp, ties, exact
        self._may_tie_falsely = not exact and len(mdp.move_set.labels) > 1
        if shared:
            self.backward_pass = shared

    @cached_property
    def backward_pass(self) -> BackwardPass:
        mdp = self.mdp
        rules = mdp.move_set, mdp.target.payoff_on_floor
        return BackwardPass(*rules, self.ties, mdp.turns, self.exact)

    def values(self, step: int) -> ValueFunction:
        return self.backward_pass.values(self.mdp.turns - step, self.mdp.target.floor)

    @cached_property
    def exact_turns(self) -> int | None:
        """How many of the last turns need exact arithmetic, or None if that is too much work."""
        if not self._may_tie_falsely:
            return 0
        return _turns_in_doubt(self.mdp, game_value(self), self.backward_pass.doubts)

    @cached_property
    def policy(self) -> TabularPolicy:
        spans, entries = self.backward_pass.moves(self.exact_turns or 0)
        by_score = spans[self.mdp.turns - 1 :: -1] + np.array([self.mdp.target.floor, 0, 0])
        return TabularPolicy.pure(VectorByTurn(by_score, entries))

    @property
    def settled(self) -> bool:
        return self.exact_turns is not None

    def doubtful(self, step: int, ids: Array) -> Array:
        left = self.mdp.turns - step
        if not self._may_tie_falsely or left <= (self.exact_turns or 0):
            return np.zeros(len(ids), bool)
        firsts, lasts = self.backward_pass.doubts[left - 1].T
        gaps = ids[:, None] - self.mdp.target.floor
        return np.asarray(((firsts <= gaps) & (gaps <= lasts)).any(axis=1))

    def settling(self, found: Solved) -> Solved | None:
        left, ids = self.mdp.turns - found.step, found.stage.ids
        if left > (turns := self.exact_turns or 0):
            return None
        doubts = self.backward_pass.doubts[:turns]
        above_lost = ids - self.mdp.target.floor - doubts[left - 1, 0, 0]
        if not len(ids := ids[(above_lost >= 0) & (above_lost < _strip_width(doubts))]):
            return None
        exact = PlainSolver(self.mdp, self.ties, True, _last_strip(self.backward_pass, turns))
        return Solved(exact, found.step, found.stage.only(ids))

    def find(self, turn: int | None, positions: Sequence[Position]) -> Solved:
        assert turn
        scores = np.array([min(max(score, -_FURTHEST), _FURTHEST) for score, _ in positions])
        return Solved(self, turn - 1, PlainStage(self.mdp, turn, scores))


def sharing_passes(mdps: Sequence[PlainMDP], ties: str, exact: bool) -> list[PlainSolver]:
    """A solver of each, with one pass for all that have the same moves and payoffs."""
    families: dict[tuple[MoveSet, Fraction], list[PlainMDP]] = {}
    for mdp in mdps:
        families.setdefault((mdp.move_set, mdp.target.payoff_on_floor), []).append(mdp)
    solvers: dict[PlainMDP, PlainSolver] = {}
    for rules, family in families.items():
        shared = BackwardPass(*rules, ties, max(mdp.turns for mdp in family), exact)
        solvers |= {mdp: PlainSolver(mdp, ties, exact, shared) for mdp in family}
        # One exact pass then settles the ties of them all.
        shared.moves(max(solvers[mdp].exact_turns or 0 for mdp in family))
    return [solvers[mdp] for mdp in mdps]


def _doubtful_gaps(move_set: MoveSet, payoff_on_floor: Fraction, turns: int) -> Array:
    """Every tie in floats is doubted, and so is a value too faint for floats."""
    recursion = FloatRecursion(move_set, payoff_on_floor, "mark", turns)
    changes = [move_set.changes(move) for move in range(len(move_set.labels))]
    most_possible, most_sure = max(c[-1] for c in changes), max(c[0] for c in changes)
    rarest, row, spans = _rarest(move_set), recursion.final(), []
    paying = int(payoff_on_floor == 0)  # The lowest final gap that is worth anything.
    for left in range(1, turns + 1):
        # A risky move can pass for a certain win, if its risk underflows.
        underflows = row.split < len(row.values) and -row.values[-1] * rarest < FAINT
        # The lowest gap from which the safest move is sure to win, or in that case any move.
        won = 1 - (left - 1) * most_sure - (move_set.down if underflows else most_sure)
        row, (first, marks) = recursion.earlier(row)
        is_tied = marks[row.first - first :][: len(row.values)] > 0
        doubted = (is_tied | (abs(row.values) < FAINT)).nonzero()[0]
        below = doubted.searchsorted(row.split)
        low = doubted[below - 1] if below else -1
        high = doubted[below] if below < len(doubted) else len(row.values)
        spans.append((paying - left * most_possible, row.first + low, row.first + high, won - 1))
    return np.array(spans).reshape(turns, 2, 2)


def _turns_in_doubt(mdp: PlainMDP, value: Value, doubts: Array) -> int | None:
    """Back to the first turn on which play may well meet a doubt. None if that is too much work."""
    game, doubts = mdp.game, doubts[: mdp.turns]
    first_gap = game.head_start - mdp.target.floor
    lowest, highest = first_gap + _likely_changes(mdp.move_set, mdp.turns, value)
    meets = np.maximum(doubts[..., 0].T, lowest) <= np.minimum(doubts[..., 1].T, highest)
    turns = int(np.flatnonzero(meets.any(axis=0)).max(initial=-1)) + 1
    work = plain_exact_work(turns, mdp.move_set, _strip_width(doubts[:turns]))
    return turns if work <= limits.SETTLING_WORK else None


def _strip_width(doubts: Array) -> int:
    """How many gaps above the lost games hold all of `doubts`.

    Most doubts lie just above the lost games. With each turn, the edge of the lost games rises by
    the most that a move can gain, so no move takes a position further above that edge. A strip
    along the edge therefore needs nothing outside itself.
    """
    is_real = doubts[..., 0] <= doubts[..., 1]
    return int((doubts[..., 1] - doubts[:, :1, 0] + 1)[is_real].max(initial=0))


def _likely_changes(move_set: MoveSet, turns: int, value: Value) -> Array:
    """Bounds on the score's change so far, by turns left from 1. By the Azuma–Hoeffding
    inequality, no way of playing is likely to pass them."""
    played = np.arange(turns - 1, -1, -1)
    least, most = _extreme_means(move_set)
    odds = -math.log(UNLIKELY * max(value.smaller_tail(), FAINT))
    noise = deviation(move_set) * np.sqrt(2 * played * odds)
    lowest = np.maximum(played * least - noise, played * move_set.down)
    return np.array([lowest, np.minimum(played * most + noise, played * move_set.up)])


@lru_cache(maxsize=8)
def _extreme_means(move_set: MoveSet) -> tuple[float, float]:
    means = [move_set.mean(move) for move in range(len(move_set.labels))]
    return float(min(means)), float(max(means))


def _rarest(move_set: MoveSet) -> float:
    """The least chance of any outcome."""
    if isinstance(move_set, Coins):
        return float(min(move_set.p_heads, 1 - move_set.p_heads) or 1) ** move_set.most
    return float(min(chance for move in move_set.outcomes for _, chance in move))
