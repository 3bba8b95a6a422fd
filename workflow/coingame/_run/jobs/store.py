"""A shard's solutions and policies on disk. Its games are not stored, but built again."""

import gzip
import pickle
from pathlib import Path
from typing import TYPE_CHECKING, Any, NoReturn

from coingame._game.game import Game
from coingame._study.grid import Grid

if TYPE_CHECKING:
    from coingame._solve.batch import GameResult

_BUILDERS = (
    "_frombuffer",
    "_reconstruct",
    "scalar",
    "dtype",
    "ndarray",
    "greater",
    "greater_equal",
)
_ALLOWED = {("fractions", "Fraction"), ("builtins", "slice")}


def save(path: Path, games: list[Game], results: list["GameResult"]) -> None:
    numbers = {id(game): number for number, game in enumerate(games)}

    class Pickler(pickle.Pickler):
        def persistent_id(self, part: object) -> int | None:
            return numbers[id(part)] if type(part) is Game else None

    with path.open("wb") as file, gzip.GzipFile("", "wb", 1, file, mtime=0) as packed:
        Pickler(packed, protocol=5).dump(results)


def _not_asked(**_: object) -> NoReturn:
    raise AssertionError("only the solve job may call a function of the user's")


def load(path: Path, grid: Grid) -> list["GameResult"]:
    games = list(grid.games(load=lambda _reference: _not_asked))

    class Unpickler(pickle.Unpickler):
        def persistent_load(self, number: int) -> Game:
            return games[number]

        def find_class(self, module: str, name: str) -> Any:
            """A folder may come from anyone, so a shard can build nothing but our own data."""
            is_array = module.partition(".")[0] == "numpy" and name in _BUILDERS
            is_ours = module.startswith(("coingame._game.", "coingame._solve."))
            if is_array or is_ours or (module, name) in _ALLOWED:
                found = super().find_class(module, name)
                if not is_ours or getattr(found, "__module__", None) == module:
                    return found
            raise pickle.UnpicklingError(f"{path.name} holds {module}.{name}; delete it")

    with gzip.open(path) as packed:
        return list(Unpickler(packed).load())
