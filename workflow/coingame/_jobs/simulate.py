"""Play a shard's games from its stored policies."""

from pathlib import Path
from typing import Any

import numpy as np

from coingame._config.grid import Grid
from coingame._jobs import store
from coingame._solving import simulation as sampling
from coingame._tables import shards


def main(solutions: Path, sample: Path, shard: dict[str, Any], games: int, seed: int) -> None:
    samples = [
        sampling.sample(play.policy, games, seed)
        for played in store.load(solutions, Grid.from_spec(shard["grid"]))
        for name, play in played.plays.items()
        if name not in shard["unlisted"]
    ]
    rows = list(map(sampling.sample_figures, samples))
    arrays = {
        **{name: [row[name] for row in rows] for name in rows[0]},
        **shards.joined("scores", [outcomes.scores for outcomes in samples]),
        **shards.joined("weights", [np.asarray(outcomes.counts) for outcomes in samples]),
    }
    shards.save(sample, arrays)
