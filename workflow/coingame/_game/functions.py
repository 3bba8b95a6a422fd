"""Check what a user's strategy, moves or payoff answers, and put it in the model's terms."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from contextlib import suppress
from decimal import Decimal
from fractions import Fraction
from functools import lru_cache
from itertools import chain, compress
from numbers import Real
from typing import Any, Generic, TypeVar

import numpy as np

from coingame._game.asking import Asker
from coingame._game.game import Game, first_state, move_set_of
from coingame._game.moves import (
    Chances,
    Mix,
    Move,
    Position,
    State,
    Transitions,
    checked_chances,
    checked_state,
    place,
    state_text,
    summing_to_one,
)
from coingame._game.parameters import as_json
from coingame._reading import limits
from coingame._reading.errors import InputError, first_few, located, quoted
from coingame._reading.scalars import computed, label, whole

Answer = TypeVar("Answer")
_MOVES_SHOWN = 12
_LARGEST_PAYOFF = 10**100
_label = lru_cache(maxsize=1024)(label)


def mix_of(turn: int, here: Position, allowed: Sequence[Move], answer: object) -> Mix:
    if type(answer) is int and answer in allowed:
        return ((allowed.index(answer), 1),)
    try:  # `located` would spell out the place even when nothing is wrong.
        if isinstance(answer, Mapping):
            return _mix(answer, allowed)
        return ((_index(answer, allowed), 1),)
    except InputError as error:
        returned = f"it returned {quoted(answer)}: " if isinstance(answer, Mapping) else ""
        raise InputError(f"at {place(turn, *here)}: {returned}{error}") from None


def _mix(answer: Mapping[Any, Any], allowed: Sequence[Move]) -> Mix:
    """A move with no chance is never played, so it need not be allowed."""
    if not answer or not all(isinstance(c, Real | Decimal | str) for c in answer.values()):
        raise InputError("expected {move: probability}; write it like {4: 0.5, 10: 0.5}")
    by_index: dict[int, Fraction] = {}
    for move, chance in zip(answer, _chances(*answer.values()), strict=True):
        if chance:
            index = _index(move, allowed)
            by_index[index] = by_index[index] + chance if index in by_index else chance
    return tuple(sorted(by_index.items()))


@lru_cache(maxsize=1024, typed=True)
def _chances(*given: object) -> list[Fraction]:
    return summing_to_one(given)


def _index(move: object, allowed: Sequence[Move]) -> int:
    if isinstance(move, np.ndarray | np.generic) and move.ndim == 0:
        move = move.item()
    if not isinstance(move, str | Real) or isinstance(move, bool):
        raise InputError(f"{not_allowed(move, allowed)}, or return {{move: probability}}")
    for spelling in move, str(move):
        if spelling in allowed:
            return allowed.index(spelling)
    raise InputError(not_allowed(move, allowed))


def not_allowed(move: object, allowed: Sequence[Move]) -> str:
    return f"the move {quoted(move)} is not allowed; choose from {in_words(allowed)}"


def in_words(moves: Sequence[Move]) -> str:
    first = moves[0]
    if isinstance(first, int) and list(moves) == list(range(first, first + len(moves))):
        return f"{first} to {moves[-1]}{' coins' if isinstance(moves, range) else ''}"
    return ", ".join(first_few(list(map(repr, moves)), _MOVES_SHOWN))


class GameFunction(Generic[Answer]):
    """A game's moves or payoff. `read` checks an answer, and puts it in the model's terms.

    An error names the function, its parameters and the position.
    """

    def __init__(self, game: Game, role: str, read: Callable[[object], Answer]) -> None:
        self._read = read
        self.name = f"{role} ({as_json(getattr(game, role))})"
        with located(self.name):
            self.asker = Asker(getattr(game, role), role, game)
        self.names = self.asker.names
        if own := [f"{n}={value}" for n, value in game.parameters.items() if n in self.names]:
            self.name += f" with {', '.join(own)}"
        self._has_state = first_state(game) is not None
        self._known: dict[tuple[Any, ...], Answer] = {}
        # A start state that may have been meant as a sweep, until the function tells it from ().
        start = game.start_state
        self._listed = start if isinstance(start, tuple) and len({*start}) == len(start) else ()

    def __call__(self, turn: int, score: int, state: State) -> Answer:
        """Its checked answer. One that ignores the state is asked once for all states."""
        if self._listed and state == self._listed:
            self._refuse_a_sweep(turn, score)
        if "state" in self.names or not self._has_state:
            return self._ask(turn, score, state)
        key = "turn" in self.names and turn, "score" in self.names and score
        if key not in self._known:
            self._known[key] = self._ask(turn, score, state)
        return self._known[key]

    def _refuse_a_sweep(self, turn: int, score: int) -> None:
        """Refuse a list as `start_state`, if the function makes sense only of its items."""
        listed, self._listed = self._listed, ()

        def answer(state: State) -> object:
            with suppress(InputError):
                if not isinstance(found := self(turn, score, state), Transitions):
                    return found
                return found._replace(states=[None if s == state else s for s in found.states])
            return None

        if (whole := answer(listed)) == answer(()):
            if None not in (each := list(map(answer, listed))) and each != [whole] * len(each):
                rows = ", ".join(f"{{start_state: {state_text(state)}}}" for state in listed)
                raise InputError(
                    f"start_state: a list is one state, but {self.name} takes its items for "
                    f"states; to start from each, give it a game of its own, like rows: [{rows}]"
                )
            self._listed = listed  # This position shows nothing, but another may.

    def _ask(self, turn: int, score: int, state: State) -> Answer:
        try:  # `located` twice would take longer than a short function does.
            answer = self.asker.ask(turn, score, state)
            try:
                return self._read(answer)
            except InputError as error:
                raise InputError(f"at {place(turn, score, state)}: {error}") from None
        except InputError as error:
            raise InputError(f"{self.name}: {error}") from error.__cause__


class OpponentFunction:
    """The opponent's strategy function. It is told its own lead, the negative of the player's."""

    def __init__(self, game: Game) -> None:
        self.name, self._allowed = f"opponent ({as_json(game.opponent)})", move_set_of(game).labels
        self._game = game
        assert callable(game.opponent)
        with located(self.name):
            self.asker = Asker(game.opponent, "opponent", game)

    def __call__(self, turn: int, positions: Iterable[Position]) -> list[Mix]:
        own = [(-score, state) for score, state in positions]
        try:
            return [mix_of(turn, p, self._allowed, self.asker.ask(turn, *p)) for p in own]
        except InputError as error:
            where = f"that score is its own lead, in {self._game}"
            raise InputError(f"{self.name}: {error} [{where}]") from error.__cause__


class MovesFunction(GameFunction[Transitions]):
    def __init__(self, game: Game) -> None:
        super().__init__(game, "moves", self._moves)
        self._checked: dict[tuple[Any, ...], tuple[list[bool], Chances]] = {}

    def _moves(self, answer: object) -> Transitions:
        if not isinstance(answer, Mapping):
            raise InputError(
                f"it returned {quoted(answer)}; return {{move: {{outcome: probability}}}}, "
                "or {} if the game is over"
            )
        limits.MOVES.check(len(answer))
        try:
            return self._transitions(answer)
        except InputError:  # Go through the moves singly, to name the one at fault.
            for move, outcomes in answer.items():
                with located(f"move {quoted(move)}"):
                    self._transitions({move: outcomes})
            raise

    def _transitions(self, moves: Mapping[Any, Any]) -> Transitions:
        if not moves:
            return Transitions((), [], [], [])
        possible, chances = zip(*map(self._chances, moves.values()), strict=True)
        listed = chain.from_iterable(moves.values())
        outcomes = list(compress(listed, chain.from_iterable(possible)))
        changes: Any = outcomes
        states: Any = [None] * len(outcomes)
        if set(map(type, outcomes)) != {int}:
            changes, states = zip(*map(self._outcome, outcomes), strict=True)
        return Transitions(tuple(map(_move, moves)), chances, changes, states)

    def _chances(self, outcomes: Any) -> tuple[list[bool], Chances]:
        """Moves with equal chances share one tuple, which a `game_id` depends on."""
        if not (type(outcomes) is dict or isinstance(outcomes, Mapping)) or not outcomes:
            raise InputError("expected {outcome: probability}; write it like {1: 0.45, -1: 0.55}")
        try:  # Ratios are much quicker to hash than Fractions.
            key = tuple([chance.as_integer_ratio() for chance in outcomes.values()])
        except (AttributeError, ValueError, OverflowError):
            key = tuple(computed(chance).as_integer_ratio() for chance in outcomes.values())
        if (checked := self._checked.get(key)) is None:
            limits.OUTCOMES.check(len(key))
            checked = self._checked[key] = checked_chances(list(outcomes.values()))
        return checked

    def _outcome(self, outcome: object) -> tuple[int, State]:
        if not isinstance(outcome, tuple):
            return whole(outcome), None
        if len(outcome) != 2:
            raise InputError(
                f"{quoted(outcome)} is not an outcome; give a change or (change, state)"
            )
        if not self._has_state:
            raise InputError("it gives a next state, but the game has none; add a start_state")
        change, state = outcome
        if type(change) is type(state) is int:
            return change, state
        return whole(change), checked_state(state)


def _move(given: object) -> Move:
    if type(given) is int:
        return given
    return _label(given) if isinstance(given, str) else whole(given)


def read_payoff(answer: object) -> Fraction:
    if abs(payoff := computed(answer)) > _LARGEST_PAYOFF:
        raise InputError("the payoff is beyond 1e100; scale it down")
    return payoff
