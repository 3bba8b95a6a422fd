"""The figures that pass from a shard's jobs to the tables, and each row's place in a table.

A row's place follows from its game and strategy alone, so sharding leaves no trace in a table.
"""

from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from coingame._game.moves import Array


def save(path: Path, arrays: dict[str, Any]) -> None:
    with path.open("wb") as file:
        np.savez(file, allow_pickle=False, **arrays)


def load(path: Path) -> dict[str, Array]:
    with np.load(path) as stored:
        return dict(stored)


def joined(name: str, rows: list[Array]) -> dict[str, Array]:
    """Rows of different lengths, as two arrays."""
    return {name: np.concatenate(rows), f"{name}_ends": np.cumsum([len(row) for row in rows])}


def _parted(name: str, arrays: dict[str, Array]) -> list[Array]:
    return np.split(arrays[name], arrays[f"{name}_ends"][:-1])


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
            sample = load(self.samples[number]) if self.samples else None
            yield ShardRows(places, load(self.exact[number]), sample)
