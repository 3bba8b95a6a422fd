"""Every parameter of a game. Config fields, options, key columns and labels follow from this."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from fractions import Fraction
from functools import partial
from typing import Any, Literal, TypeGuard

from coingame._game.parameter_values import (
    FrozenMap,
    Name,
    own_number,
    parameter_name,
    read_function,
    read_moves,
    read_opponent,
)
from coingame._game.states import read_state
from coingame._reading.errors import InputError, located
from coingame._reading.numerals import probability, rational, whole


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
        "turns", 10, partial(whole, least=1), "whole", "turns",
        "Turns in the game: 1 or more.",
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
        "moves", None, read_moves, "other", "moves",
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
        "opponent", None, read_opponent, "other", "opponent",
        "What the opponent takes off the score after each move: `{gain: probability}`; or, "
        "for one who has your moves, a strategy function, or `optimal` to play to win.",
        takes_function=True,
    ),
    Parameter(
        "payoff", None, read_function, "other", "payoff",
        "A function that gives the worth of the final score and state, in place of 1, "
        "`draw_value` and 0. There is then no target, unless you give it or `opponent_rate`.",
        takes_function=True,
    ),
    Parameter(
        "start_state", None, read_state, "other", "start state",
        "The state before the first turn: an integer, text or a list of them.",
    ),
)  # fmt: skip
PARAMETERS = {row.name: row for row in _ROWS}
COIN_PARAMETERS = ("max_coins", "min_coins", "p_heads")


def read_own(parameters: object) -> Mapping[str, int | Fraction]:
    """The user's own parameters, in order of name."""
    if not isinstance(parameters, Mapping):
        raise InputError("expected numbers by name; write them like {share: 1/4}")
    own: dict[str, Any] = {}
    for name, number in parameters.items():
        parameter_name(name, PARAMETERS)
        with located(name):
            own[name] = number if isinstance(number, Name) else own_number(number)
    return FrozenMap(dict(sorted(own.items())))
