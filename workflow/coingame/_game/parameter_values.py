"""Read the parameters that are not single numbers: moves, opponents, functions and the like."""

import keyword
from collections.abc import Callable, Iterable, Iterator, Mapping
from fractions import Fraction
from typing import Any, TypeVar

from coingame._game.moves import Distribution, summing_to_one
from coingame._reading import limits
from coingame._reading.errors import InputError, located, quoted
from coingame._reading.names import folded, label
from coingame._reading.numerals import computed, probability, rational, whole

Key = TypeVar("Key")
Value = TypeVar("Value")
Function = Callable[..., Any]

ARGUMENTS = ("game", "turn", "score", "state")  # What a function may name, besides parameters.


class FrozenMap(Mapping[Key, Value]):
    """Hashable, and equal only in the same order, since order breaks ties between moves."""

    def __init__(self, items: Mapping[Key, Value]) -> None:
        self._items = dict(items)

    def __getitem__(self, key: Key) -> Value:
        return self._items[key]

    def __iter__(self) -> Iterator[Key]:
        return iter(self._items)

    def __len__(self) -> int:
        return len(self._items)

    def __eq__(self, other: object) -> bool:
        if isinstance(other, FrozenMap):
            return list(self.items()) == list(other.items())
        return self._items == other

    def __hash__(self) -> int:
        return hash(tuple(self.items()))

    def __repr__(self) -> str:
        return repr(self._items)


class Name(str):
    """What a row is called, as a parameter of the user's. Unlike other text, it is no number."""


def read_function(function: object) -> Function:
    if not callable(function):
        raise InputError(
            f"{quoted(function)} is not a function; give one (in a config, as file.py:function)"
        )
    return function


def read_moves(moves: object) -> Mapping[str, Distribution] | Function:
    if callable(moves):
        return moves
    if not isinstance(moves, Mapping) or not moves:
        raise InputError("expected named moves, like {bold: {1: 0.45, -1: 0.55}}, or a function")
    read: dict[str, Distribution] = {}
    for name, outcomes in moves.items():
        with located(f"move {quoted(name)}"):
            if label(name).casefold() in map(str.casefold, read):
                raise InputError("the name is given twice; rename one")
            read[label(name)] = _read_outcomes(outcomes)
            limits.MOVE_OUTCOMES.check(sum(map(len, read.values())))
    return FrozenMap(read)


def read_opponent(opponent: object) -> Distribution | Function | str:
    if callable(opponent):
        return opponent
    if isinstance(opponent, Mapping) and "python" not in opponent:
        return _read_outcomes(opponent)
    if not isinstance(opponent, str) or folded(opponent) != "optimal":
        raise InputError(
            f"{quoted(opponent)} is not an opponent; write optimal, gains like {{0: 1/2, 1: 1/2}}, "
            "or a strategy function, which outside Python is written like rules.py:react"
        )
    return "optimal"


def _read_outcomes(outcomes: object) -> Distribution:
    if not isinstance(outcomes, Mapping) or not outcomes:
        raise InputError("expected {score change: probability}, like {1: 0.45, -1: 0.55}")
    limits.MOVE_OUTCOMES.check(len(outcomes))
    if None in outcomes.values():
        raise InputError("a change has no probability; put a space after each colon, like {1: 0.5}")
    chances = {whole(change): chance for change, chance in outcomes.items()}
    if len(chances) < len(outcomes):
        raise InputError("a score change is given twice; add its probabilities together")
    changes = sorted(chances)
    pairs = zip(changes, summing_to_one([chances[c] for c in changes], _chance), strict=True)
    return FrozenMap({change: chance for change, chance in pairs if chance})


def _chance(given: object) -> Fraction:
    """Unlike typed text, a binomial's tail may be far smaller than the limit on digits."""
    is_computed = isinstance(given, float | Fraction) and 0 <= given <= 1
    return computed(given) if is_computed else probability(given)


def parameter_name(name: object, taken: Iterable[str]) -> str:
    if not isinstance(name, str) or not name.isidentifier() or keyword.iskeyword(name):
        raise InputError(f"{quoted(name)} cannot name a function's argument; use a name like share")
    if name in (*ARGUMENTS, *taken):
        raise InputError(f"the name {name!r} is taken; choose another")
    return name


def own_number(written: object) -> int | Fraction:
    """A user's parameter, as their functions get it."""
    if isinstance(written, str) and not any(map(str.isnumeric, written)) and written.strip():
        raise InputError(
            f"{quoted(written)} is not a number; write one, or in a config give text as a column "
            "of `rows` that is listed in `named_by`"
        )
    number = rational(written)
    return int(number) if number.denominator == 1 else number


def as_json(value: Any) -> Any:
    """A parameter as a JSON value. A function from a file is known by its `reference`."""
    if callable(value):
        return getattr(value, "reference", getattr(value, "__name__", type(value).__name__))
    if isinstance(value, Mapping):
        return {str(key): as_json(part) for key, part in value.items()}
    return str(value) if isinstance(value, Fraction) else value
