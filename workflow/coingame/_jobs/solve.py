"""Solve a shard's games, and evaluate each strategy in each. No other job solves or tabulates."""

import json
import warnings
from collections.abc import Iterable
from pathlib import Path
from typing import Any, NamedTuple

from coingame._config.answers import Examiner, Kept
from coingame._game.changes import read_changes
from coingame._game.game import Game, keys_of
from coingame._jobs import store
from coingame._reading.errors import located
from coingame._reading.user_code import generator_states, home, load_function
from coingame._solving.batch import GameResult, results_of
from coingame._solving.profiles import OptimalFor
from coingame._solving.strategy_table import StrategyTable
from coingame._tables import shards


class _Solved(NamedTuple):
    games: list[Game]
    results: list[GameResult]
    kept: list[list[Kept]]  # By game.
    drew: bool  # From a generator that the games share.


def main(solutions: Path, exact: Path, shard: dict[str, Any]) -> None:
    games, results, kept = _each_as_if_alone(shard)
    store.save(solutions, games, results)
    rows = [row for r in results for n, row in r.strategies.items() if n not in shard["unlisted"]]
    keys = [keys_of(game) | {"game_id": r.game_id} for game, r in zip(games, results, strict=True)]
    arrays = {
        "answers": json.dumps(kept).encode(),
        "keys": _columns(keys),
        "figures": _columns([row.figures for row in rows]),
        **shards.joined("scores", [row.endings.scores for row in rows]),
        **shards.joined("weights", [row.endings.weights.astype(float) for row in rows]),
    }
    shards.save(exact, arrays)


def _each_as_if_alone(shard: dict[str, Any]) -> tuple[list[Game], list[GameResult], list[Any]]:
    """Games share one import of the user's files, and so their caches, unless that shows.

    It shows if they draw at random, or answer otherwise when asked last game first.
    """
    examiner = Examiner(shard)
    games, results, kept, drew = _solved(shard, examiner, examiner.numbers)
    examiner.start_afresh()
    backwards = (n for n in reversed(examiner.numbers) if kept[n])
    if (drew and len(games) > 1) or any(
        examiner.asked_again(n, kept[n]) != kept[n] for n in backwards
    ):
        for n in examiner.numbers:
            [games[n]], [results[n]], [asked], _ = _solved(shard, examiner, [n])
            kept[n] = examiner.asked_again(n, asked, alone=True)  # As a later run will ask.
    return games, results, kept


def _solved(shard: dict[str, Any], examiner: Examiner, numbers: Iterable[int]) -> _Solved:
    examiner.start_afresh()
    games = list(map(examiner.game, numbers))
    listed = dict(map(strategy_from, shard["strategies"]))
    before = generator_states()
    with examiner.watching() as kept_of:
        results = results_of(games, listed | dict.fromkeys(shard["unlisted"]), shard["exact"])
    for name, strategy in listed.items():
        if isinstance(strategy, StrategyTable) and (note := strategy.note_on_strays()):
            warnings.warn(note, stacklevel=1)
        faults = (result.strategies[name].profile.why_incomplete for result in results)
        if fault := next(filter(None, faults), None):
            warnings.warn(f"strategy {name!r}: {fault}", stacklevel=1)
    return _Solved(games, results, list(map(kept_of, games)), generator_states() != before)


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
