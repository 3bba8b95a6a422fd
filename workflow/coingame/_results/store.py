"""What a shard's jobs store: its solutions or its samples, and the rows that those give the tables.

A row's place in a table follows from its game and strategy alone, so sharding leaves no trace.
"""

import gzip
import json
import pickle
import re
from collections.abc import Iterable
from pathlib import Path
from typing import TYPE_CHECKING, Any, NoReturn

import numpy as np

from coingame._game.game import Game
from coingame._game.moves import Array
from coingame._study.grid import Grid

if TYPE_CHECKING:
    from coingame._solve.batch import GameResult

_NUMPY_BUILDERS = re.compile(r"_frombuffer|_reconstruct|scalar|dtype|ndarray|greater(_equal)?")
_ALLOWED = {("fractions", "Fraction"), ("builtins", "slice")}
DISTRIBUTION = np.dtype([("score", np.int64), ("probability", np.float64), ("count", np.int64)])
Shards = list[tuple[Path, Array]]  # Each file of rows, with their places in the whole table.


def save_rows(
    path: Path, rows: list[dict[str, Any]], distributions: Iterable[Any], answers: object = ()
) -> None:
    """Store rows of the summary, each with its DISTRIBUTION, and what `rechecking` keeps."""
    parts = [np.rec.fromarrays(columns, DISTRIBUTION) for columns in distributions]
    columns = {name: [row[name] for row in rows] for name in (rows[0] if rows else ())}
    texts = {"columns": json.dumps(columns).encode(), "answers": json.dumps(answers).encode()}
    with path.open("wb") as file:
        ends = np.cumsum(list(map(len, parts)))
        entries = np.concatenate([np.empty(0, DISTRIBUTION), *parts], dtype=DISTRIBUTION)
        np.savez(file, allow_pickle=False, ends=ends, entries=entries, **texts)


def load_rows(path: Path) -> tuple[dict[str, list[Any]], list[Array]]:
    """The columns and the distributions that `save_rows` stored."""
    with np.load(path) as stored:
        entries = np.split(stored["entries"], stored["ends"][:-1])
        return json.loads(stored["columns"].item()), entries


def save_solutions(path: Path, games: list[Game], results: list["GameResult"]) -> None:
    """Store solved games, less the Games themselves, whose functions cannot be stored."""
    numbers = {id(game): number for number, game in enumerate(games)}

    class Pickler(pickle.Pickler):
        def persistent_id(self, part: object) -> int | None:
            return numbers[id(part)] if type(part) is Game else None

    with path.open("wb") as file, gzip.GzipFile("", "wb", 1, file, mtime=0) as packed:
        Pickler(packed, protocol=5).dump(results)


def _not_asked(**_: object) -> NoReturn:
    raise AssertionError("only the solve job may call a function of the user's")


def load_solutions(path: Path, grid: Grid) -> list["GameResult"]:
    games = list(grid.games(load=lambda _reference: _not_asked))

    class Unpickler(pickle.Unpickler):
        def persistent_load(self, number: int) -> Game:
            return games[number]

        def find_class(self, module: str, name: str) -> Any:
            """A folder may come from anyone, so a shard can build nothing but our own data."""
            is_array = module.partition(".")[0] == "numpy" and _NUMPY_BUILDERS.fullmatch(name)
            is_ours = module.startswith(("coingame._game.", "coingame._solve."))
            if is_array or is_ours or (module, name) in _ALLOWED:
                found = super().find_class(module, name)
                if not is_ours or getattr(found, "__module__", None) == module:
                    return found
            raise pickle.UnpicklingError(f"{path.name} holds {module}.{name}; delete it")

    with gzip.open(path) as packed:
        return list(Unpickler(packed).load())
