"""Another game, given by how it differs from this one, as `optimal_for` gives it."""

from collections.abc import Callable, Iterator, Mapping
from dataclasses import replace
from typing import Any

from coingame._game.game import Game
from coingame._game.parameters import COIN_PARAMETERS, PARAMETERS, read_own
from coingame._reading.errors import InputError, located, quoted, suggestion
from coingame._reading.names import folded

_DISPLACED = {"target": ["opponent_rate"], "moves": COIN_PARAMETERS}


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
        return read_own(value)
    if value is None:
        return None
    row = PARAMETERS[name]
    if row.kind != "other" and isinstance(value, list | dict):
        raise InputError("this cannot be swept; give one number, and a strategy for each other")
    return function(value) if row.is_reference(value) else row.read(value)


def idle_changes(game: Game, changes: Mapping[str, Any]) -> Iterator[str]:
    """Notes on those that look as if they would change the moves, but cannot."""
    beginnings = ["head_start", "start_state", *["coin_budget"] * (game.coin_budget is not None)]
    for name in (name for name in beginnings if changes.get(name) is not None):
        yield (
            f"optimal_for: {name} only says where a game begins, and best play goes by where it "
            "really is, so this changes no move; for a player who misreads that, write a function"
        )


def changed(game: Game, changes: Mapping[str, Any]) -> Game:
    """All that `changes` does not name or displace stays as it is, even if it was a default."""
    displaced = {other: None for name in changes for other in _DISPLACED.get(name, [])}
    own = {**game.parameters, **changes.get("parameters", {})}
    given: dict[str, Any] = {**displaced, **changes, "parameters": own}
    return replace(game, **given)
