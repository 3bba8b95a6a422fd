"""The strategies that need no code: best play, rules of thumb, and best play of a changed game."""

from collections.abc import Callable, Iterable, Mapping
from fractions import Fraction
from numbers import Real
from typing import Any, Literal, NamedTuple

from coingame._game.game import Game, stated
from coingame._game.parameters import PARAMETERS, RULES, UNLIMITED, Name, read_own
from coingame._reading.errors import InputError, located, quoted, suggestion
from coingame._reading.scalars import folded

Pick = Literal["first", "last", "highest mean"]  # Among the moves that a position allows.


class RuleOfThumb(NamedTuple):
    """One pick up to a threshold, which is found from the turns played, and another above it."""

    up_to: Pick
    above: Pick
    threshold: Callable[[Game, int], Fraction | int] = lambda game, played: 0


TIE_RULES = {"optimal": "win", "optimal_fewest": "fewest", "optimal_most": "most"}
RULES_OF_THUMB = {
    "all_in": RuleOfThumb("last", "last"),
    "stop_at_target": RuleOfThumb("last", "first", lambda game, played: game.target),
    "stop_when_ahead": RuleOfThumb("last", "first", lambda game, n: (game.opponent_rate or 0) * n),
    "max_score": RuleOfThumb("highest mean", "highest mean"),
}
# What the report says of each, once `in_a_sentence` has filled the gaps.
STRATEGIES = {
    "optimal": "Plays a move of highest value: of those, {likeliest}{first}.",
    "optimal_fewest": "Plays a move of highest value: of those, {first}.",
    "optimal_most": "Plays a move of highest value: of those, {last}.",
    "all_in": "Always {plays} {last} allowed.",
    "stop_at_target": "When above the target, {plays} {first} allowed, and otherwise {last}.",
    "stop_when_ahead": (
        "When ahead of the opponent so far, {plays} {first} allowed, and otherwise {last}."
    ),
    "max_score": "Plays a move that adds most to the score on average: of those, {first}.",
}


def built_in(name: str, others: Iterable[str] = ()) -> str:
    """Its name as we spell it. A slip may be for one of the `others` instead."""
    if folded(name) not in STRATEGIES:
        fix = suggestion(folded(name), [*others, *STRATEGIES])
        raise InputError(f"unknown strategy {quoted(name)}; {fix}")
    return folded(name)


def check_playable(name: str, game: Game) -> None:
    """Refuse a built-in strategy that goes by a target, in a game with none."""
    needs_target = name == "stop_at_target" or (name == "stop_when_ahead" and not game.opponent)
    if needs_target and not game.has_target:
        raise InputError(f"{name} needs a target beside the payoff; add target or opponent_rate")


def read_changes(written: object, function: Callable[[str], Any]) -> dict[str, Any]:
    """Parameters by name, with None for a default. `function` is given each `file.py:function`."""
    if not isinstance(written, Mapping) or not written:
        raise InputError("expected the parameters that differ; write them like {p_heads: 1/2}")
    changes: dict[str, Any] = {}
    for key, value in written.items():
        if (name := folded(key)) in changes:
            raise InputError(f"{quoted(key)} is given twice; keep one")
        if name not in (known := [*PARAMETERS, "parameters"]):
            fix = "put a space after the colon" if ":" in key else suggestion(name, known)
            raise InputError(
                f"{quoted(key)} is not a parameter of the game, and your own go under "
                f"`parameters`; {fix}"
            )
        with located(name):
            changes[name] = _read(name, value, function)
    return changes


def _read(name: str, value: object, function: Callable[[str], Any]) -> Any:
    if name == "parameters":
        named = {n: _as_name(v) for n, v in value.items()} if isinstance(value, Mapping) else value
        return read_own(named)
    if value is None:
        return None
    row = PARAMETERS[name]
    if row.kind == "other":
        return function(value) if row.is_reference(value) else row.read(value)
    if isinstance(value, list | dict):
        raise InputError("this cannot be swept; give one number, and a strategy for each other")
    return value if isinstance(value := _as_name(value), Name) else row.read(value)


def _as_name(value: object) -> object:
    is_name = isinstance(value, str) and value.isidentifier() and value != UNLIMITED
    return Name(value) if is_name else value


def borrowed(changes: Mapping[str, Any]) -> dict[str, str]:
    """The changes whose value is that of another parameter, each with that one's name."""
    flat = {**changes, **changes.get("parameters", {})}
    return {name: str(other) for name, other in flat.items() if isinstance(other, Name)}


def changed(game: Game, changes: Mapping[str, Any]) -> Game:
    """The game with the changes that `read_changes` gave."""
    numbers = {name: stated(game, name) for name in PARAMETERS if name not in RULES}
    numbers = {n: v for n, v in (numbers | dict(game.parameters)).items() if isinstance(v, Real)}
    given = {**changes, "parameters": dict(changes.get("parameters", {}))}
    for name, other in borrowed(changes).items():
        if other not in numbers:
            fix = suggestion(other, numbers)
            raise InputError(f"{name}: {other!r} is no number, parameter or column; {fix}")
        (given if name in PARAMETERS else given["parameters"])[name] = numbers[other]
    return game.replace(**given)
