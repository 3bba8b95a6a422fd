"""The jobs that solve and simulate a shard. No other job calls a game's functions."""

import warnings
from collections.abc import Iterable
from pathlib import Path
from typing import Any

from coingame._game.game import Game
from coingame._game.strategies import read_changes
from coingame._reading.errors import located
from coingame._results.store import load_solutions, save_rows, save_solutions
from coingame._solve import simulation
from coingame._solve.batch import GameResult, StrategyResult, results_of, sample_figures
from coingame._solve.profiles import OptimalFor
from coingame._solve.protocol import MDP
from coingame._solve.strategy_table import StrategyTable
from coingame._study.grid import Grid
from coingame._study.rechecking import Answers, Rechecker, ask_all_again
from coingame._study.user_code import home, load_function, watch_generators
from coingame._study.worker import Worker

_Batch = tuple[list[Game], list[GameResult], list[list[Answers]]]  # Each list is by game.


def solve(solutions: Path, exact: Path, shard: dict[str, Any]) -> None:
    """Solve its games, and evaluate each strategy in each."""
    games, results, kept = _each_as_if_alone(shard)
    save_solutions(solutions, games, results)
    plays = [play for _, play in _listed(results, shard)]
    save_rows(exact, [play.figures for play in plays], [play.endings for play in plays], (), kept)


def simulate(solutions: Path, sample: Path, shard: dict[str, Any], games: int, seed: int) -> None:
    """Play its games from their stored policies."""
    listed = _listed(load_solutions(solutions, Grid.from_spec(shard["grid"])), shard)
    samples = [simulation.simulate(mdp, play.profile, games, seed) for mdp, play in listed]
    pairs = zip(listed, samples, strict=True)
    rows = [play.figures | sample_figures(drawn) for (_, play), drawn in pairs]
    save_rows(sample, rows, [play.endings for _, play in listed], samples)


def _listed(results: list[GameResult], shard: dict[str, Any]) -> list[tuple[MDP, StrategyResult]]:
    """Each game's result under each listed strategy, in the order of the tables' rows."""
    every = ((r.solver.mdp, name, play) for r in results for name, play in r.strategies.items())
    return [(mdp, play) for mdp, name, play in every if name not in shard["unlisted"]]


def _each_as_if_alone(shard: dict[str, Any]) -> _Batch:
    """Solve a shard. Its games share one import of the user's files, unless that shows.

    It shows if they draw at random, or answer otherwise in a new process, asked last game first.
    """
    rechecker, worker = Rechecker(shard), Worker(home)
    (games, results, kept), drew = _batch(shard, rechecker, rechecker.numbers)
    if not any(kept) or (len(games) == 1 and not drew):
        return games, results, kept
    if len(games) > 1:
        if not drew and worker.call("asking again", ask_all_again, shard, kept, False) == kept:
            return games, results, kept
        with located("each game imports your files afresh, as they affect one another"):
            for n in rechecker.numbers:
                rechecker.start_afresh()
                ([games[n]], [results[n]], [kept[n]]), _ = _batch(shard, rechecker, [n])
    # A draw depends on the questions before it, so keep the answers that a later run will get.
    return games, results, worker.call("asking again", ask_all_again, shard, kept, True)


def _batch(
    shard: dict[str, Any], rechecker: Rechecker, numbers: Iterable[int]
) -> tuple[_Batch, bool]:
    """Solve the games with these numbers. Also says whether they drew from a shared generator."""
    games = list(map(rechecker.game, numbers))
    listed = dict(map(_strategy_from, shard["strategies"]))
    drew = watch_generators()
    with rechecker.watching() as kept_of:
        results = results_of(games, listed | dict.fromkeys(shard["unlisted"]), shard["exact"])
    for name, strategy in listed.items():
        if isinstance(strategy, StrategyTable) and (warning := strategy.warning()):
            warnings.warn(warning, stacklevel=1)
        faults = (result.strategies[name].profile.why_incomplete for result in results)
        if fault := next(filter(None, faults), None):
            warnings.warn(f"strategy {name!r}: {fault}", stacklevel=1)
    return (games, results, list(map(kept_of, games))), drew()


def _strategy_from(spec: str | dict[str, Any]) -> tuple[str, Any]:
    """A strategy's name, and the strategy itself if it is not built in."""
    if isinstance(spec, str):
        return spec, None
    if "python" in spec:
        return spec["name"], load_function(spec["python"])
    if "optimal_for" in spec:
        return spec["name"], OptimalFor(read_changes(spec["optimal_for"], load_function))
    content = (home().copies / spec["table"]).read_bytes()
    with located(spec["table"]):
        return spec["name"], StrategyTable(content, spec.get("default"), spec["table"])
