"""A game as the key columns of a table."""

import json
from typing import Any

from coingame._game.game import Game, stated
from coingame._game.parameter_values import as_json
from coingame._game.parameters import PARAMETERS
from coingame._game.states import state_text


def keys_of(game: Game) -> dict[str, Any]:
    keys: dict[str, Any] = {}
    for name in (*PARAMETERS, *game.parameters):
        value: Any = stated(game, name) if name in PARAMETERS else game.parameters[name]
        if name not in PARAMETERS and isinstance(value, str):  # The name of a row.
            keys[name] = str(value)
        elif name not in PARAMETERS or PARAMETERS[name].kind == "rational":
            keys[name] = None if value is None else float(value)
            keys[f"{name}_exact"] = None if value is None else str(value)
        elif name == "start_state":
            keys[name] = state_text(value)
        else:
            spelling = as_json(value)
            keys[name] = json.dumps(spelling) if isinstance(spelling, dict) else spelling
    return keys
