"""Check what a user's strategy, moves or payoff answers, and put it in the model's terms."""

from array import array
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from decimal import Decimal
from fractions import Fraction
from functools import cache, lru_cache
from itertools import chain, compress
from numbers import Real
from operator import itemgetter, methodcaller
from typing import Any, TypeVar

import numpy as np

from coingame._game.asking import Asker, as_it_stands
from coingame._game.chances import FLOATS, checked_chances, summing_to_one
from coingame._game.game import Game, first_state
from coingame._game.moves import (
    Mix,
    Move,
    Place,
    State,
    Transitions,
    checked_state,
    place,
    state_text,
)
from coingame._game.parameters import ARGUMENTS, as_json
from coingame._game.positions import check_fields
from coingame._reading import limits
from coingame._reading.errors import InputError, first_few, located, quoted
from coingame._reading.scalars import computed, label, whole

Answer = TypeVar("Answer")
_MOVES_SHOWN = 12
_LARGEST_PAYOFF = 10**100
_OUTCOMES_AT_ONCE = 2000
_RATIO = methodcaller("as_integer_ratio")  # A Fraction is slow to hash.
_label = lru_cache(maxsize=1024)(label)


def mix_of(where: Place, allowed: Sequence[Move], answer: object) -> Mix:
    if type(answer) in (int, str) and answer in allowed:
        return ((allowed.index(answer), 1),)
    try:  # `located` would spell out the place even when nothing is wrong.
        if isinstance(answer, Mapping):
            return _mix(answer, allowed)
        return ((_index(answer, allowed), 1),)
    except InputError as error:
        returned = f"it returned {quoted(answer)}: " if isinstance(answer, Mapping) else ""
        raise InputError(f"at {place(*where)}: {returned}{error}") from None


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


class GameFunction:
    """One of a game's functions. An error names it, its parameters and the position.

    `varying` says which of turn, score and state differ among the places that it is given. It is
    asked once for all those that differ in nothing that it names.
    """

    def __init__(self, game: Game, role: str) -> None:
        self.name = f"{role} ({as_json(getattr(game, role))})"
        with located(self.name):
            self.asker = Asker(getattr(game, role), role, game)
        self.names, self.varying = self.asker.names, set[str]()
        if own := [f"{n}={_as_typed(v)}" for n, v in game.parameters.items() if n in self.names]:
            self.name += f" with {', '.join(own)}"
        self._known: dict[tuple[Any, ...], Any] = {}
        # A start state that may have been meant as a sweep, until the function tells it from ().
        start = game.start_state if role in ("moves", "payoff") else None
        self._listed = start if isinstance(start, tuple) and len({*start}) == len(start) else ()

    def read(self, reader: Callable[[Any], Answer], places: Sequence[Place]) -> list[Answer]:
        """Its answers, as the `reader` checks and converts them. Equal answers are one object."""
        self._refuse_a_sweep(places)
        known: dict[tuple[type, str], Answer] = {}
        with located(self.name):
            answers = list(self._answers(places))
            keys = list(zip(map(type, answers), map(repr, answers), strict=True))
            for key, answer, where in zip(keys, answers, places, strict=True):
                if key not in known:
                    try:
                        known[key] = reader(answer)
                    except InputError as error:
                        raise InputError(f"at {place(*where)}: {error}") from None
        return list(map(known.__getitem__, keys))

    def _answers(self, places: Iterable[Place]) -> Iterator[Any]:
        is_all_new = self.varying <= {*self.names}
        return self.asker.answers(places) if is_all_new else map(self._once, places)

    def _once(self, where: Place) -> Any:
        key = tuple(compress(where, map(self.names.__contains__, ARGUMENTS[1:])))
        if key not in self._known:
            kept: Any = as_it_stands(answer := next(self.asker.answers([where])))
            self._known[key] = dict(kept) if isinstance(answer, Mapping) else answer
        return self._known[key]

    def _gist(self, where: Place) -> object:
        """Its checked answer, in a form that is equal for two states that it treats alike."""
        return self.read(read_payoff, [where])

    def _refuse_a_sweep(self, places: Sequence[Place]) -> None:
        """Refuse a list as `start_state`, if the function makes sense only of its items."""

        def answer(state: State) -> object:
            with suppress(InputError):
                return self._gist((*where[:2], state))
            return None

        for where in places if self._listed else ():
            if where[2] != (listed := self._listed):
                continue
            self._listed = ()
            if (whole := answer(listed)) != answer(()):
                return
            if None not in (each := list(map(answer, listed))) and each != [whole] * len(each):
                rows = ", ".join(f"{{start_state: {state_text(state)}}}" for state in listed)
                raise InputError(
                    f"start_state: a list is one state, but {self.name} takes its items for "
                    f"states; to start from each, give it a game of its own, like rows: [{rows}]"
                )
            self._listed = listed  # This position shows nothing, but another may.


def _as_typed(value: Fraction | int | str) -> object:
    return (
        float(value) if isinstance(value, Fraction) and 10**20 % value.denominator == 0 else value
    )


class MovesFunction(GameFunction):
    """Its answers are checked many at a time, and singly only to find the one at fault."""

    def __init__(self, game: Game) -> None:
        super().__init__(game, "moves")
        self._game, self._has_state = game, first_state(game) is not None
        self._labels, self._chances = cache(_labels), cache(_possible)

    def transitions(self, places: Sequence[Place]) -> Iterator[Transitions]:
        """The moves in these places, a few at a time. All are side 0's. No next state is checked,
        since each is met many times."""
        self._refuse_a_sweep(places)
        answers, done = zip(places, self._answers(places), strict=True), 0
        while done < len(places):
            try:
                some = self._checked(answers)
            except (InputError, AttributeError, TypeError):
                self.blame(places[done:])
                raise
            done += len(some.labels)
            yield some

    def _checked(self, answers: Iterable[tuple[Place, Any]]) -> Transitions:
        labels, given, outcomes = [], [], list[Any]()
        for where, answer in answers:
            labels.append(tuple(answer.keys()))
            for move in answer.values() or [{(0, where[2]) if self._has_state else 0: 1}]:
                given.append(tuple(move.values()))
                outcomes += move
            if len(outcomes) > _OUTCOMES_AT_ONCE:
                break
        if not FLOATS.issuperset(kinds := set(map(type, chain.from_iterable(given)))):
            key = _RATIO if kinds <= {Fraction, int} else _hashable
            given = [tuple(map(key, chances)) for chances in given]
        checked = list(map(self._chances, given))
        chances = list(map(itemgetter(1), checked))
        if sum(map(len, chances)) < len(outcomes):
            outcomes = list(compress(outcomes, chain.from_iterable(map(itemgetter(0), checked))))
        named = list(map(self._labels, labels))
        return Transitions(named, [0] * len(named), chances, *self._changes_and_states(outcomes))

    def _changes_and_states(self, outcomes: list[Any]) -> tuple[Sequence[int], list[State]]:
        with suppress(TypeError, ValueError, OverflowError):
            if not self._has_state:
                return array("q", outcomes), [None] * len(outcomes)
            return array("q", [change for change, _ in outcomes]), [state for _, state in outcomes]
        pairs = list(map(cache(self._outcome), outcomes))
        return [change for change, _ in pairs], [state for _, state in pairs]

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
        return whole(change), checked_state(state)

    def blame(self, places: Sequence[Place]) -> None:
        """Ask again, and raise an InputError for the first answer that is at fault."""
        for where in places:
            with located(self.name):
                (answer,) = self.asker.answers([where])
            with located(f"{self.name}: at {place(*where)}"):
                if not isinstance(answer, Mapping):
                    raise InputError(
                        f"it returned {quoted(answer)}; return {{move: {{outcome: probability}}}}, "
                        "or {} if the game is over"
                    )
                limits.MOVES.check(len(answer))
                for move, outcomes in answer.items():
                    with located(f"move {quoted(move)}"):
                        given = outcomes if isinstance(outcomes, Mapping) else {}
                        states = self._checked([(where, {move: given})]).states
                        states = [checked_state(state) for state in states if state is not None]
                        check_fields(self._game, states)

    def _gist(self, where: Place) -> object:
        (moves,) = self.transitions([where])
        return moves._replace(states=[None if s == where[2] else s for s in moves.states])


def _labels(moves: tuple[Any, ...]) -> tuple[Move, ...]:
    limits.MOVES.check(len(moves))
    if set(map(type, moves)) == {int}:
        return moves
    return tuple(_label(move) if isinstance(move, str) else whole(move) for move in moves)


def _hashable(chance: Any) -> Any:
    return chance if isinstance(chance, float | np.floating) else _RATIO(computed(chance))


def _possible(given: tuple[Any, ...]) -> tuple[tuple[Any, ...], tuple[Any, ...]]:
    """One move's chances, once checked, and those of them that are above 0."""
    if not given:
        raise InputError("expected {outcome: probability}; write it like {1: 0.45, -1: 0.55}")
    limits.OUTCOMES.check(len(given))
    if tuple in map(type, given):
        given = tuple(Fraction(*chance) if type(chance) is tuple else chance for chance in given)
    chances = checked_chances(given)
    return chances, chances if all(chances) else tuple(filter(None, chances))


def read_payoff(answer: object) -> Fraction:
    if abs(payoff := computed(answer)) > _LARGEST_PAYOFF:
        raise InputError("the payoff is beyond 1e100; scale it down")
    return payoff


def read_mover(answer: object) -> int:
    if not isinstance(answer, int | np.integer) or isinstance(answer, bool) or answer not in (0, 1):
        raise InputError(f"it returned {quoted(answer)}; return 0 for you, or 1 for the opponent")
    return int(answer)
