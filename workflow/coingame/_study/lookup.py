"""Pick one game out of an experiment, by its keys."""

import json
from collections.abc import Callable, Mapping
from functools import cache
from typing import Any

from coingame._game.game import Game
from coingame._game.parameters import PARAMETERS, RULES, UNLIMITED, as_json, read_field
from coingame._reading.errors import InputError, located, quoted, suggestion
from coingame._reading.layouts import is_blank
from coingame._reading.scalars import folded, label
from coingame._study.config import Config
from coingame._study.grid import ROW, Loader, reader_of
from coingame._study.rows import GameTable, game_table
from coingame._study.user_code import Home
from coingame._study.worker import Worker

Finder = Callable[[str, Mapping[str, Any]], Game]  # From an experiment's name, and some keys.


def nearest_game(table: GameTable, keys: Mapping[str, Any], load: Loader) -> tuple[Game, Game]:
    """The one game that the keys choose, and the same with any other values that they give."""
    grid, columns = table.grid, table.names | table.columns()
    keys = _respelled(keys, [*columns, *grid.own_parameters, *grid.start_keys], grid.start_keys)
    rows, indices, others = list(grid.axes.get(ROW, [])), {}, {}
    for name in sorted(keys, key=lambda name: name not in table.names):
        with located(name):
            value = _read(table, name, keys[name])
        if value in grid.axes.get(name, ()):
            indices[name] = grid.axes[name].index(value)
        elif matching := [row for row in rows if name in columns and columns[name][row] == value]:
            rows = matching
        elif name in table.names:
            fix = suggestion(value, dict.fromkeys(columns[name][row] for row in rows))
            raise InputError(f"it has no {name} {value!r}; {fix}")
        else:
            others[name] = keys[name] if name in RULES else value
    differing = [name for name, column in columns.items() if len({column[row] for row in rows}) > 1]
    differing = [name for name in differing if name in table.names] or differing
    if missing := [name for name in [*differing, *grid.varying] if name not in (*keys, ROW)]:
        raise InputError(f"it has several such games; choose one by {' and '.join(missing)}")
    game = grid.corner(load, **indices, **{ROW: rows[0]} if rows else {})
    return game, game.replace(**others)


def _respelled(
    keys: Mapping[str, Any], names: list[str], starts: Mapping[str, str]
) -> dict[str, Any]:
    """The keys under the table's own names. A field of the state stands for its start."""
    known = {folded(field): key for key, field in starts.items()}
    known |= {folded(name): name for name in [*names, *PARAMETERS]}
    for name in (name for name in keys if folded(name) not in known):
        raise InputError(f"it has no key {quoted(name)}; {suggestion(name, known)}")
    return {name if name in names else known[folded(name)]: keys[name] for name in keys}


def _read(table: GameTable, name: str, value: object) -> Any:
    """A key's value, as the table has it."""
    if name in table.names:
        return label(str(value))
    if is_blank(value):  # As in a row of the summary, for a parameter that is not set.
        return UNLIMITED if name == "turns" else None
    if name in RULES:
        return json.dumps(as_json(value))
    return (read_field if name in table.grid.start_keys else reader_of(name))(value)


def finder(config: Callable[[], Config], home: Callable[[], Home], load: Loader) -> Finder:
    """Finds only games that the experiment has. Its functions run at `home`, if at all."""
    table_of = cache(lambda name: game_table(config().experiments[name], Worker(home)))

    def find(experiment: str, keys: Mapping[str, Any]) -> Game:
        with located(f"the experiment {experiment!r}"):
            game, wanted = nearest_game(table_of(experiment), keys, load)
            if game != wanted:
                given = ", ".join(f"{name}={quoted(value)}" for name, value in keys.items())
                raise InputError(
                    f"it has no game with {given}; take one that it has, and `replace`"
                )
        return game

    return find
