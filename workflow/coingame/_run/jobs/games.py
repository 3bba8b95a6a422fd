"""The jobs that solve and simulate a shard. No other job calls a game's functions."""

import warnings
from collections.abc import Iterable
from functools import cache
from pathlib import Path
from typing import Any

from coingame._game.game import Game
from coingame._game.strategies import read_changes
from coingame._reading.errors import located
from coingame._results.store import load_solutions, save_rows, save_solutions
from coingame._solve import simulation
from coingame._solve.batch import (
    GameResult,
    StrategyResult,
    chart_columns,
    results_of,
    sample_figures,
)
from coingame._solve.endings import side_by_side
from coingame._solve.fit import fit_of
from coingame._solve.profiles import OptimalFor
from coingame._solve.protocol import MDP
from coingame._solve.strategy_table import StrategyTable
from coingame._study.grid import Grid, read_states
from coingame._study.rechecking import Answers, Rechecker, ask_all_again
from coingame._study.user_code import home, load_function, watch_state
from coingame._study.worker import Worker

_Batch = list[tuple[Game, GameResult, list[Answers]]]


def solve(solutions: Path, exact: Path, shard: dict[str, Any]) -> None:
    """Solve its games, and evaluate each strategy in each, or else work out their charts."""
    games, results, kept = map(list, zip(*_each_as_if_alone(shard), strict=True))
    save_solutions(solutions, games, results)
    plays = [] if "chart" in shard else [play for _, play in _listed(results, shard)]
    save_rows(
        exact, [play.figures for play in plays], (side_by_side(p.endings) for p in plays), kept
    )


def simulate(solutions: Path, sample: Path, shard: dict[str, Any], games: int, seed: int) -> None:
    """Play its games from their stored policies."""
    listed = _listed(load_solutions(solutions, Grid.from_spec(shard["grid"])), shard)
    rows, distributions = [], []
    for mdp, play in listed:
        drawn = simulation.simulate(mdp, play.profile, games, seed)
        fit = fit_of(mdp, play.profile.policy, play.endings, drawn)
        rows.append(play.figures | sample_figures(drawn.endings, games) | {"fit_p_value": fit})
        distributions.append(side_by_side(play.endings, drawn.endings))
    save_rows(sample, rows, distributions)


def _listed(results: list[GameResult], shard: dict[str, Any]) -> list[tuple[MDP, StrategyResult]]:
    """Each game's result under each listed strategy, in the order of the tables' rows."""
    every = ((r.solver.mdp, name, play) for r in results for name, play in r.strategies.items())
    return [(mdp, play) for mdp, name, play in every if name not in shard["unlisted"]]


def _each_as_if_alone(shard: dict[str, Any]) -> _Batch:
    """Solve a shard. Its games share one import of the user's files, if those remember nothing."""
    rechecker = Rechecker(shard)
    numbers = rechecker.numbers

    def solved(some: Iterable[int]) -> _Batch:
        games = list(map(rechecker.game, some))
        listed = dict(map(strategy_from, shard["strategies"]))
        with rechecker.watching() as kept_of:
            results = _results(games, listed, shard)
        return list(zip(games, results, map(kept_of, games), strict=True))

    def again(alone: bool) -> Any:
        kept = [answers for *_, answers in batch]
        return Worker(home).call("asking again", ask_all_again, shard, kept, alone)

    # Asking for the functions imports them. With any, one game may show that sharing will not do.
    tried = 1 if rechecker.functions(rechecker.game(0)) else len(numbers)
    remembers = watch_state()
    batch = solved(numbers[:tried])
    if is_shared := not remembers():
        remembers = watch_state()  # Now with what the first game left in caches.
        batch += solved(numbers[tried:])
        kept = [answers for *_, answers in batch]
        # What a library keeps, like Numba's generator, may show if a new process asks again.
        is_shared = not remembers() and (len(kept) == 1 or not any(kept) or again(False) == kept)
    if not is_shared:
        with located("each game imports your files afresh, as your functions remember things"):
            for number in numbers[1:]:
                rechecker.start_afresh()
                batch[number : number + 1] = solved([number])
        # A draw depends on the questions before it, so keep the answers that a later run will get.
        batch = [(*each[:2], answers) for each, answers in zip(batch, again(True), strict=True)]
    for name, strategy in map(strategy_from, shard["strategies"]):
        if isinstance(strategy, StrategyTable) and (warning := strategy.warning()):
            warnings.warn(warning, stacklevel=1)
        faults = (result.strategies[name].profile.why_incomplete for _, result, _ in batch)
        if fault := next(filter(None, faults), None):
            warnings.warn(f"strategy {name!r}: {fault}", stacklevel=1)
    return batch


def _results(games: list[Game], listed: dict[str, Any], shard: dict[str, Any]) -> list[Any]:
    if "chart" not in shard:
        return results_of(games, listed | dict.fromkeys(shard["unlisted"]), shard["exact"])
    axes = {name: read_states(values) for name, values in shard["chart"].items()}
    with located("chart"):
        return [chart_columns(game, axes, shard["exact"]) for game in games]


def strategy_from(spec: Any) -> tuple[str, Any]:
    """A strategy's name, and the strategy itself if it is not built in."""
    if isinstance(spec, str):
        return spec, None
    if "python" in spec:
        return spec["name"], load_function(spec["python"])
    if "optimal_for" in spec:
        return spec["name"], OptimalFor(read_changes(spec["optimal_for"], load_function))
    return spec["name"], _table(spec["name"], spec["table"], spec.get("default"))


@cache
def _table(_name: str, file: str, default: str | None) -> StrategyTable:
    """Cached by its strategy's name, as a table notes which of its rows the games have met."""
    return StrategyTable((home().copies / file).read_bytes(), default, file)
