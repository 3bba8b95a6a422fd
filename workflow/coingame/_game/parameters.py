"""Every parameter of a game, and its reader. Config fields, options, keys and labels follow."""

import keyword
import re
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass
from fractions import Fraction
from functools import partial
from typing import Any, Literal, TypeGuard, TypeVar

from coingame._game.chances import summing_to_one
from coingame._game.moves import Distribution, State, read_state
from coingame._reading import limits
from coingame._reading.errors import InputError, located, quoted
from coingame._reading.scalars import computed, folded, label, probability, rational, whole

Key = TypeVar("Key")
Value = TypeVar("Value")
Function = Callable[..., Any]
Column = tuple[str, str, str]  # Its name, Arrow type and meaning.

ARGUMENTS = ("game", "turn", "score", "state")  # What a function may name, besides parameters.
UNLIMITED = "unlimited"  # For `turns`.


class FrozenMap(Mapping[Key, Value]):
    """A hashable mapping. Its order counts for equality, since that breaks ties between moves."""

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
    """What a row or another parameter is called. Unlike other text, it is no number."""


def _read_turns(turns: object) -> int | str:
    return UNLIMITED if isinstance(turns, str) and folded(turns) == UNLIMITED else whole(turns, 1)


def _read_function(function: object) -> Function:
    if not callable(function):
        raise InputError(
            f"{quoted(function)} is not a function; give one (in a config, as file.py:function)"
        )
    return function


def _read_moves(moves: object) -> Mapping[str, Distribution] | Function:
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


def _read_opponent(opponent: object) -> Distribution | Function | str:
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


def read_field(written: object) -> State:
    """A field's value from a file. As text, `false` would count as true, and 0.5 go unnoticed."""
    word = str(written).strip().casefold()
    if word in ("yes", "no", "on", "off"):
        raise InputError(f"{word!r} may be a flag or text; write true or false, or another word")
    if word in ("false", "true"):
        return int(word == "true")
    return whole(written) if re.fullmatch(r"[-+−]?[.,]?\d[\d.,/_%]*", word) else read_state(written)


def read_start(written: object, read: Callable[[Any], State] | None = None) -> Any:
    """A state, or a mapping of its named fields. Without `read`, they are from a file."""
    if not isinstance(written, Mapping):
        return (read or read_state)(written)
    if not written:
        raise InputError("it names no field; write them like {lead: 0, serve: us}")
    return FrozenMap({parameter_name(n): (read or read_field)(v) for n, v in written.items()})


def start_key(field: str) -> str:
    """What tables and grids call the start of a state's field."""
    return f"start_{field}"


def parameter_name(name: object) -> str:
    """Checks the name of a parameter of the user's, which their functions take as an argument."""
    if not isinstance(name, str) or not name.isidentifier() or keyword.iskeyword(name):
        raise InputError(f"{quoted(name)} cannot name a function's argument; use a name like share")
    if name in (*ARGUMENTS, *PARAMETERS):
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


@dataclass(frozen=True)
class Parameter:
    name: str
    default: Any  # None if it is absent unless given.
    read: Callable[[object], Any]
    kind: Literal["whole", "rational", "other"]  # The first two can be swept.
    label: str  # For an axis.
    meaning: str
    takes_function: bool = False

    def is_reference(self, written: object) -> TypeGuard[str]:
        """Whether this is meant as `file.py:function`, and not as a word like `optimal`."""
        if not (self.takes_function and isinstance(written, str) and written):
            return False
        return self.name != "opponent" or not {":", "."}.isdisjoint(written)


_HALF = Fraction(1, 2)
_count = partial(whole, least=0)

# In the order of the key columns. Random streams are named by what differs from the defaults, so
# none of those may ever change.
_ROWS = (
    Parameter(
        "turns", 10, _read_turns, "whole", "turns",
        "Turns in the game: 1 or more, or `unlimited` to play until `moves` gives none.",
    ),
    Parameter(
        "max_coins", 10, _count, "whole", "coin cap",
        "The most coins that may be flipped in a turn.",
    ),
    Parameter(
        "opponent_rate", _HALF, rational, "rational", "opponent's rate",
        "What the opponent gains each turn: any rational, and by default 0 with `opponent`.",
    ),
    Parameter(
        "min_coins", 0, _count, "whole", "fewest coins",
        "The fewest coins that may be flipped in a turn.",
    ),
    Parameter(
        "p_heads", _HALF, probability, "rational", "P(heads)",
        "The chance that a coin lands heads.",
    ),
    Parameter(
        "head_start", 0, whole, "whole", "head start",
        "The score before the first turn: any integer.",
    ),
    Parameter(
        "draw_value", _HALF, probability, "rational", "worth of a draw",
        "The worth of ending exactly on the target, from 0 to 1.",
    ),
    Parameter(
        "moves", None, _read_moves, "other", "moves",
        "Named moves, each `{score change: probability}`, or a function that gives those of a "
        "position, in place of the three coin parameters.",
        takes_function=True,
    ),
    Parameter(
        "target", None, rational, "rational", "target",
        "The score to beat, in place of `opponent_rate`, which becomes target / turns.",
    ),
    Parameter(
        "point_value", Fraction(0), rational, "rational", "worth of a point",
        "What each point of final score adds to the worth.",
    ),
    Parameter(
        "coin_budget", None, _count, "whole", "coin budget",
        "The most coins that may be flipped in the whole game.",
    ),
    Parameter(
        "opponent", None, _read_opponent, "other", "opponent",
        "What the opponent takes off the score after each move: `{gain: probability}`; or, "
        "for one who has your moves, a strategy function, or `optimal` to play to win.",
        takes_function=True,
    ),
    Parameter(
        "payoff", None, _read_function, "other", "payoff",
        "A function that gives the worth of the final score and state, in place of 1, "
        "`draw_value` and 0. There is then no target, unless you give it or `opponent_rate`.",
        takes_function=True,
    ),
    Parameter(
        "start_state", None, read_start, "other", "start state",
        "The state before the first turn: an integer, text, a list of them, or named fields like "
        "`{lead: 0, serve: us}`, each of which can be swept.",
    ),
    Parameter(
        "mover", None, _read_function, "other", "mover",
        "A function that says whose move it is, beside a `moves` function: 0 for yours, and 1 for "
        "the opponent's. Each move takes a turn.",
        takes_function=True,
    ),
)  # fmt: skip
PARAMETERS = {row.name: row for row in _ROWS}
RULES = [row.name for row in _ROWS if row.kind == "other"]  # Those that are not numbers.
COIN_PARAMETERS = ("max_coins", "min_coins", "p_heads")


def read_own(parameters: object) -> Mapping[str, int | Fraction]:
    """The user's own parameters, in order of name."""
    if not isinstance(parameters, Mapping):
        raise InputError("expected numbers by name; write them like {share: 1/4}")
    own: dict[str, Any] = {}
    for name, number in parameters.items():
        parameter_name(name)
        with located(name):
            own[name] = number if isinstance(number, Name) else own_number(number)
    return FrozenMap(dict(sorted(own.items())))


def key_columns(name: str, kind: str, meaning: str = "") -> Iterator[Column]:
    """The columns that hold a parameter of this `kind` in a table."""
    yield name, {"whole": "int64", "rational": "float64", "other": "string"}[kind], meaning
    if kind == "rational":
        yield f"{name}_exact", "string", "The same, as an exact fraction."


GAME_KEYS = [column for p in _ROWS for column in key_columns(p.name, p.kind, p.meaning)]
