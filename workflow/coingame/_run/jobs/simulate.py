"""Play a shard's games from its stored policies."""

from pathlib import Path
from typing import Any

from coingame._results import shards
from coingame._run.jobs import store
from coingame._solve.simulation import sample_figures, simulate
from coingame._study.grid import Grid


def main(solutions: Path, sample: Path, shard: dict[str, Any], games: int, seed: int) -> None:
    samples = [
        simulate(result.solver.mdp, strategy.profile, games, seed)
        for result in store.load(solutions, Grid.from_spec(shard["grid"]))
        for name, strategy in result.strategies.items()
        if name not in shard["unlisted"]
    ]
    rows = list(map(sample_figures, samples))
    arrays = {
        **{name: [row[name] for row in rows] for name in rows[0]},
        **shards.joined("scores", [endings.scores for endings in samples]),
        **shards.joined("weights", [endings.weights for endings in samples]),
    }
    shards.save(sample, arrays)
