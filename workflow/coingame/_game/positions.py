"""Positions as users give them, singly or as a chart, and their order in tables."""

from collections.abc import Callable, Mapping, Sequence
from itertools import product
from typing import Any

from coingame._game.game import (
    Game,
    field_columns,
    fields_of,
    first_state,
    read_python_start,
    state_of,
)
from coingame._game.moves import Origins, Position, State, in_order
from coingame._reading.errors import InputError, located, quoted, suggestion
from coingame._reading.scalars import whole

Axes = Mapping[str, Sequence[Any]]  # Values for the turn, the score, and the state or its fields.


def position(game: Game, turn: Any, score: Any, state: Any = None) -> tuple[int | None, Position]:
    """A turn and a position, as a user gave them. No state means the game's first."""
    with located("turn"):
        if (turn is None) != (game.turns is None):
            fix = "this game has no last turn; leave it out, and give the score and state by name"
            fix = f"it is missing; give one from 1 to {game.turns}" if game.turns else fix
            raise InputError(fix)
        number = game.turns and whole(turn)
        if game.turns and not 1 <= (number or 0) <= game.turns:
            raise InputError(f"there is no turn {number}; turns count from 1 to {game.turns}")
    with located("state"):
        known = first_state(game) if state is None else _state_in(game, state)
    with located("score"):
        if score is None and game.turns:
            raise InputError("it is missing; give the score before the move")
        return number, (whole(game.head_start if score is None else score), known)


def _state_in(game: Game, state: object) -> State:
    if first_state(game) is None:
        raise InputError("this game has no state; leave it out")
    if game.coin_budget is None:
        given, named = read_python_start(state), fields_of(game)
        if isinstance(given, Mapping):  # Any field that it leaves out is as at the start.
            for name in given.keys() - named.keys():
                fix = suggestion(name, named) if named else "name its fields in start_state"
                raise InputError(f"the state has no field {name!r}; {fix}")
            given = state_of({**named, **given})
        check_fields(game, [given])
        return given  # type: ignore[no-any-return]
    if (left := whole(state, least=0)) > game.coin_budget:
        raise InputError(f"{left} coins are more than the budget; use 0 to {game.coin_budget}")
    return left


def charted_positions(game: Game, axes: Axes) -> Origins:
    """Every combination, with the rest as at the start. A short game leaves out the later turns."""
    known = ["turn", "score", *(fields_of(game) or ["state"])]
    for name in axes.keys() - {*known, "state"}:
        raise InputError(f"{name!r} is no part of a position; {suggestion(name, known)}")
    if "state" in axes and not fields_of(game).keys().isdisjoint(axes):
        raise InputError("it gives both the state and fields of it; keep one or the other")

    first, *later = axes.get("turn", [game.turns and 1])
    rest = {name: values for name, values in axes.items() if name != "turn"}
    positions: list[Position] = []
    for values in product(*rest.values()):
        given = dict(zip(rest, values, strict=True))
        score, state = given.pop("score", game.head_start), given.pop("state", None)
        positions.append(position(game, first, score, given or state)[1])
    return {turn: positions for turn in [first, *later] if not turn or turn <= (game.turns or 0)}


def ordering(game: Game) -> Callable[[Position], Any]:
    """A key that sorts positions as tables list them: by their fields, if all are integers."""
    return tuple if {*map(type, fields_of(game).values())} == {int} else in_order


def check_fields(game: Game, states: Sequence[State]) -> None:
    """Refuse a state that does not have the fields that the game names."""
    named = fields_of(game)
    for state in states if len(named) > 1 else ():
        if type(state) is not tuple or len(state) != len(named):
            raise InputError(f"{quoted(state)} is not a state; give a tuple ({', '.join(named)})")
    for name, parts in field_columns(game, states).items():
        if isinstance(named[name], int) and not {int}.issuperset(map(type, parts)):
            odd = quoted(next(part for part in parts if type(part) is not int))
            raise InputError(
                f"{name} starts as an integer, so it cannot be {odd}; start it as text"
            )
