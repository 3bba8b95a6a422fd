"""Solve a shard's games, and evaluate each strategy in each. No other job solves or tabulates."""

import json
import warnings
from pathlib import Path
from typing import Any

from coingame._config.grid import Grid
from coingame._game.changes import read_changes
from coingame._game.keys import keys_of
from coingame._jobs import store
from coingame._reading.errors import located
from coingame._reading.user_code import home, load_function
from coingame._solving.batch import results_of
from coingame._solving.borrow import OptimalFor
from coingame._solving.strategy_table import StrategyTable
from coingame._tables import shards


def main(solutions: Path, exact: Path, shard: dict[str, Any]) -> None:
    games = list(Grid.from_spec(shard["grid"]).games())
    listed = dict(map(strategy_from, shard["strategies"]))
    results = results_of(games, listed | dict.fromkeys(shard["unlisted"]), shard["exact"])
    for name, strategy in listed.items():
        if isinstance(strategy, StrategyTable) and (note := strategy.note_on_strays()):
            warnings.warn(note, stacklevel=1)
        faults = (result.strategies[name].profile.why_incomplete for result in results)
        if fault := next(filter(None, faults), None):
            warnings.warn(f"strategy {name!r}: {fault}", stacklevel=1)
    store.save(solutions, games, results)
    rows = [result.strategies[name] for result in results for name in listed]
    keys = [keys_of(game) | {"game_id": r.game_id} for game, r in zip(games, results, strict=True)]
    arrays = {
        "keys": _columns(keys),
        "figures": _columns([row.figures for row in rows]),
        **shards.joined("scores", [row.endings.scores for row in rows]),
        **shards.joined("weights", [row.endings.weights.astype(float) for row in rows]),
    }
    shards.save(exact, arrays)


def strategy_from(spec: str | dict[str, Any]) -> tuple[str, Any]:
    """Its name, and the strategy itself if it is not built in."""
    if isinstance(spec, str):
        return spec, None
    if "python" in spec:
        return spec["name"], load_function(spec["python"])
    if "optimal_for" in spec:
        return spec["name"], OptimalFor(read_changes(spec["optimal_for"], load_function))
    content = (home().copies / spec["table"]).read_bytes()
    with located(spec["table"]):
        return spec["name"], StrategyTable(content, spec.get("default"), spec["table"])


def _columns(rows: list[dict[str, Any]]) -> bytes:
    return json.dumps({name: [row[name] for row in rows] for name in rows[0]}).encode()
