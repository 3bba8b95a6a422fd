"""CPU time of the Python API, beside that of an earlier commit."""

import functools
import gc
import os
import subprocess
import sys
import warnings
from collections.abc import Iterator
from pathlib import Path

from coingame import Game, evaluate, solve
from general import bets_in_fractions, budget, haghani_dewey, unknown_bias, walk
from kernels import SIZES, Row, milliseconds, ratio, timed
from whole_runs import ROUNDS, Version, versions

PROBLEMS = haghani_dewey(), haghani_dewey(bets_in_fractions), budget(), unknown_bias()
GAMES = {
    **{f"{turns:,} × {cap}": Game(turns=turns, max_coins=cap) for turns, cap in SIZES},
    **{problem.name: problem.game for problem in PROBLEMS},
    "20 × 100, with point_value": Game(turns=20, max_coins=100, point_value=0.001),
    "walk": Game(turns=710, target=0, moves=walk),
}
WORK = {
    "solve": lambda game, _: solve(game),
    "solve, with the policy": lambda game, _: solve(game).policy,
    "evaluate": evaluate,
}


def against_commit(commit: str | None) -> Iterator[Row]:
    with versions(commit) as each:
        yield "game", "work", *(version.name for version in each)
        for name in GAMES:
            rounds = [[_seconds(version, name) for version in each] for _ in range(ROUNDS)]
            least = (map(min, zip(*side, strict=True)) for side in zip(*rounds, strict=True))
            for work, now, *earlier in zip(WORK, *least, strict=True):
                others = (f"{milliseconds(t)} ({ratio(now, t)} as long)" for t in earlier)
                yield name, work, milliseconds(now), *others


def _seconds(version: Version, game: str) -> list[float]:
    path = [str(version.source / "workflow"), *sys.path]
    command = [sys.executable, Path(__file__), game]
    printed = subprocess.check_output(
        command, env=os.environ | {"PYTHONPATH": os.pathsep.join(path)}
    )
    return list(map(float, printed.split()))


def _print_seconds(game: Game) -> None:
    """Our caches are emptied each time, or a repeat would be quicker than a user's first call."""
    warnings.simplefilter("ignore")
    policy, cache = solve(game).policy, type(functools.cache(print))
    evaluate(game, policy)
    caches = [c for c in gc.get_objects() if type(c) is cache and "coingame" in str(c.__module__)]
    for work in WORK.values():
        print(timed(lambda work=work: ([c.cache_clear() for c in caches], work(game, policy)))[0])


if __name__ == "__main__":
    _print_seconds(GAMES[sys.argv[1]])
