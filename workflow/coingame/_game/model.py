"""What a solver may ask of any game: the moves allowed here, their outcomes, and the payoff."""

import operator
from collections.abc import Callable, Mapping
from fractions import Fraction
from functools import cached_property, lru_cache
from math import comb
from typing import Any, NamedTuple

import numpy as np

from coingame._game.chances import summing_to_one
from coingame._game.functions import Asker
from coingame._game.game import Game, move_set_of
from coingame._game.moves import Array, Coins, Move
from coingame._game.parameter_values import as_json
from coingame._game.states import Position, State, checked_state, place
from coingame._reading import limits
from coingame._reading.errors import InputError, located, quoted
from coingame._reading.names import label
from coingame._reading.numerals import computed, whole

Chances = tuple[Fraction, ...]
CERTAIN: Chances = (Fraction(1),)
_RATIO = operator.methodcaller("as_integer_ratio")
_LARGEST_PAYOFF = 10**100
_label = lru_cache(maxsize=1024)(label)


class Allowed(NamedTuple):
    """A move, with the score change, next state and chance of each outcome that can happen."""

    move: Move
    changes: list[int]
    states: list[State]
    chances: Chances


class Model:
    def __init__(self, game: Game) -> None:
        self.game = game
        self._askers: dict[str, Asker] = {}
        for role in "moves", "payoff":
            if callable(function := getattr(game, role)):
                with located(self._name(role)):
                    self._askers[role] = Asker(function, role, game)
        names = self._askers["moves"].names if callable(game.moves) else []
        self.by_turn, self.by_score = "turn" in names, "score" in names
        self._last_given: tuple[Any, ...] = ()
        self._answers: dict[tuple[Any, ...], Any] = {}
        self._chances: dict[tuple[Any, ...], tuple[list[bool] | None, Chances]] = {}

    def moves(self, turn: int, score: int, state: State) -> list[Allowed]:
        """In order. None are left if the game is over."""
        if callable(self.game.moves):
            return self._answer("moves", self._read_moves, turn, score, state)  # type: ignore[no-any-return]
        if self.game.coin_budget is None:
            return [Allowed(m, c, [state] * len(c), p) for m, c, p in self._fixed_moves]
        assert isinstance(state, int)
        affordable = enumerate(self._fixed_moves[: state + 1])
        return [Allowed(m, c, [state - coins] * len(c), p) for coins, (m, c, p) in affordable]

    def replies(self, state: State) -> list[Allowed]:
        """The opponent's moves, whose gains come off the score."""
        return [Allowed(m, [-g for g in c], [state] * len(c), p) for m, c, p in self._replies]

    def payoffs(self, endings: list[Position]) -> tuple[list[Fraction], Array]:
        """A payoff for each kind of ending that the rules tell apart, and each ending's kind."""
        by_state = "payoff" in self._askers and "state" in self._askers["payoff"].names
        kinds: dict[Position, tuple[int, Position]] = {}
        found = [
            kinds.setdefault(e if by_state else (e[0], None), (len(kinds), e)) for e in endings
        ]
        return [self.payoff(*end) for _, end in kinds.values()], np.array([i for i, _ in found])

    def payoff(self, score: int, state: State) -> Fraction:
        game = self.game
        if game.payoff is not None:
            worth: Fraction = self._answer("payoff", _read_payoff, 0, score, state)
        else:
            worth = game.draw_value if score == game.target else Fraction(score > game.target)
        return worth + game.point_value * score

    def check_repeatable(self) -> None:
        for role, asker in self._askers.items():
            with located(self._name(role)):
                asker.check_repeatable()

    def _name(self, role: str) -> str:
        return f"{role} ({as_json(getattr(self.game, role))})"

    @cached_property
    def _replies(self) -> list[tuple[Move, list[int], Chances]]:
        if isinstance(gains := self.game.opponent, Mapping):
            return [("", list(gains), tuple(gains.values()))]
        return self._fixed_moves

    @cached_property
    def _fixed_moves(self) -> list[tuple[Move, list[int], Chances]]:
        move_set = move_set_of(self.game)
        if not isinstance(move_set, Coins):
            moves = zip(move_set.labels, map(dict, move_set.outcomes), strict=True)
            return [(name, list(move), tuple(move.values())) for name, move in moves]
        budget = self.game.coin_budget
        counts = range(
            move_set.fewest, 1 + (move_set.most if budget is None else min(budget, move_set.most))
        )
        return [
            (n, list(move_set.changes(n - move_set.fewest)), _heads(n, move_set.p_heads))
            for n in counts
        ]

    def _answer(
        self, role: str, read: Callable[..., Any], turn: int, score: int, state: State
    ) -> Any:
        """A function is asked once for all the positions that differ only in what it ignores."""
        asker = self._askers[role]
        try:
            if role == "moves" and ("state" in asker.names or state is None):
                answer = asker.ask(turn, score, state)  # The solver keeps these itself.
            else:
                here = {"turn": turn, "score": score, "state": state}
                key = role, *(here.get(name) for name in asker.names)
                if key not in self._answers:
                    self._answers[key] = asker.ask(turn, score, state)
                answer = self._answers[key]
            try:
                return read(answer, state)
            except InputError as error:
                raise InputError(f"at {place(turn, score, state)}: {error}") from None
        except InputError as error:
            raise InputError(f"{self._name(role)}: {error}") from error.__cause__

    def _read_moves(self, answer: object, state: State) -> list[Allowed]:
        if not isinstance(answer, Mapping):
            raise InputError(
                f"it returned {quoted(answer)}; return {{move: {{outcome: probability}}}}, "
                "or {} if the game is over"
            )
        limits.MOVES.check(len(answer))
        allowed = []
        for move, outcomes in answer.items():
            try:
                allowed.append(self._read_move(move, outcomes, state))
            except InputError as error:
                raise InputError(f"move {quoted(move)}: {error}") from None
        return allowed

    def _read_move(self, move: Any, outcomes: Any, state: State) -> Allowed:
        if not (type(outcomes) is dict or isinstance(outcomes, Mapping)) or not outcomes:
            raise InputError("expected {outcome: probability}; write it like {1: 0.45, -1: 0.55}")
        given = tuple(outcomes.values())
        if not _same(given, self._last_given):  # Most moves have the chances of the one before.
            self._last_given, self._last_chances = given, self._read_chances(given)
        possible, chances = self._last_chances
        changes, states = list(outcomes), [state] * len(chances)
        if possible:
            changes = [change for change, can in zip(changes, possible, strict=True) if can]
        for index, outcome in enumerate(changes):
            if type(outcome) is not int:
                changes[index], states[index] = _read_outcome(outcome, state)
        if type(move) is not int:
            move = _label(move) if isinstance(move, str) else whole(move)
        return Allowed(move, changes, states, chances)

    def _read_chances(self, given: Any) -> tuple[list[bool] | None, Chances]:
        """Which can happen (None if all), and their chances. Most lists come up again and again."""
        try:
            key = tuple(map(_RATIO, given))  # Much quicker to hash than a Fraction.
        except (AttributeError, ValueError, OverflowError):
            key = tuple(map(_RATIO, map(computed, given)))
        if key not in self._chances:
            limits.OUTCOMES.check(len(key))
            chances = list(map(computed, given))
            if min(chances) < 0:
                raise InputError(f"{float(min(chances))!r} is not from 0 to 1; correct it")
            possible = [chance > 0 for chance in chances]
            kept = tuple(filter(None, summing_to_one(chances)))
            self._chances[key] = None if all(possible) else possible, kept
        return self._chances[key]


def _same(given: tuple[Any, ...], other: tuple[Any, ...]) -> bool:
    try:
        return given == other
    except ValueError:  # An array, which will be refused.
        return False


def _heads(coins: int, p: Fraction) -> Chances:
    heads, tails, unit = p.numerator, p.denominator - p.numerator, p.denominator**coins
    ways = (comb(coins, n) * heads**n * tails ** (coins - n) for n in range(coins + 1))
    return tuple(Fraction(way, unit) for way in ways if way)


def _read_outcome(outcome: object, state: State) -> tuple[int, State]:
    if not isinstance(outcome, tuple):
        return whole(outcome), state
    if len(outcome) != 2:
        raise InputError(f"{quoted(outcome)} is not an outcome; give a change or (change, state)")
    if state is None:
        raise InputError("it gives a next state, but the game has none; add a start_state")
    return whole(outcome[0]), checked_state(outcome[1])


def _read_payoff(answer: object, _state: State) -> Fraction:
    if abs(worth := computed(answer)) > _LARGEST_PAYOFF:
        raise InputError("the payoff is beyond 1e100; scale it down")
    return worth
