"""What a shard's jobs store: its solutions, and its figures for the tables.

A row's place in a table follows from its game and strategy alone, so sharding leaves no trace.
"""

import gzip
import pickle
import re
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple, NoReturn

import numpy as np

from coingame._game.game import Game
from coingame._game.moves import Array
from coingame._study.grid import Grid

if TYPE_CHECKING:
    from coingame._solve.batch import GameResult
    from coingame._solve.endings import Endings

_BUILDERS = re.compile(
    r"_frombuffer|_reconstruct|scalar|dtype|ndarray|greater(_equal)?"
)  # NumPy's.
_ALLOWED = {("fractions", "Fraction"), ("builtins", "slice")}


def save_figures(path: Path, figures: dict[str, Any], endings: Sequence["Endings"]) -> None:
    """`figures` are arrays by name. `endings` has the distribution of each row."""
    ends = np.cumsum([len(each.scores) for each in endings])
    scores = np.concatenate([each.scores for each in endings])
    weights = np.concatenate([each.weights for each in endings])
    weights = weights.astype(float) if weights.dtype == object else weights
    with path.open("wb") as file:
        np.savez(file, allow_pickle=False, ends=ends, scores=scores, weights=weights, **figures)


def _load(path: Path) -> dict[str, Array]:
    with np.load(path) as stored:
        return dict(stored)


def _parted(name: str, arrays: dict[str, Array]) -> list[Array]:
    return np.split(arrays[name], arrays["ends"][:-1])


class ShardRows(NamedTuple):
    places: Array
    exact: dict[str, Array]
    sample: dict[str, Array] | None

    def distributions(self) -> Iterator[tuple[Array, Array, Array]]:
        """Each row's scores, with their exact chances and simulated counts."""
        exact = zip(*(_parted(name, self.exact) for name in ("scores", "weights")), strict=True)
        if self.sample is None:
            yield from ((scores, chances, np.zeros_like(scores)) for scores, chances in exact)
            return
        sampled = zip(*(_parted(name, self.sample) for name in ("scores", "weights")), strict=True)
        for (possible, chances), (seen, counts) in zip(exact, sampled, strict=True):
            scores = np.union1d(possible, seen)
            yield scores, _spread(chances, possible, scores), _spread(counts, seen, scores)


def _spread(weights: Array, own_scores: Array, scores: Array) -> Array:
    spread = np.zeros(len(scores), weights.dtype)
    spread[scores.searchsorted(own_scores)] = weights
    return spread


class StoredShards(NamedTuple):
    exact: Sequence[Path]
    samples: Sequence[Path]  # Empty if nothing was simulated.
    games: Sequence[Array]  # For each shard, the numbers of its games in the whole grid.
    strategies: Sequence[str]

    def read(self) -> Iterator[ShardRows]:
        """One at a time."""
        count = len(self.strategies)
        for number, games in enumerate(self.games):
            places = (games[:, None] * count + np.arange(count)).ravel()
            sample = _load(self.samples[number]) if self.samples else None
            yield ShardRows(places, _load(self.exact[number]), sample)


def save_solutions(path: Path, games: list[Game], results: list["GameResult"]) -> None:
    """The games are left out, since their functions cannot be stored."""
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
            is_array = module.partition(".")[0] == "numpy" and _BUILDERS.fullmatch(name)
            is_ours = module.startswith(("coingame._game.", "coingame._solve."))
            if is_array or is_ours or (module, name) in _ALLOWED:
                found = super().find_class(module, name)
                if not is_ours or getattr(found, "__module__", None) == module:
                    return found
            raise pickle.UnpicklingError(f"{path.name} holds {module}.{name}; delete it")

    with gzip.open(path) as packed:
        return list(Unpickler(packed).load())
