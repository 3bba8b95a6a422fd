"""Try the user's strategies before a run, for a few seconds, so that most faults show at once."""

import sys
import time
from collections.abc import Iterator
from contextlib import suppress
from itertools import pairwise
from threading import Timer
from typing import Any

from coingame._reading.errors import InputError
from coingame._run.jobs.solve import strategy_from
from coingame._run.plan import Plan
from coingame._solve.engines import solver_for
from coingame._solve.profiles import profile_of
from coingame._study.grid import Grid, stand_in

_SECONDS = 5
_QUIET_SECONDS = 2


def problems_with(plan: Plan, name: str) -> Iterator[str]:
    experiment, call = plan.experiments[name], plan.worker.call
    grids = [shard.work.grid for shard in plan.unsolved(experiment)]
    for own in experiment.settings.own_strategies:
        about, deadline = f"strategy {own.name!r}", time.monotonic() + _SECONDS
        notice = Timer(_QUIET_SECONDS, _say, [f"Trying {own.name!r} for up to {_SECONDS} s..."])
        notice.start()
        try:
            call(about, _try_one, own.spec(), experiment.grid, grids[-1], seconds=_SECONDS)
            with suppress(TimeoutError):
                call(about, _try_the_rest, own.spec(), grids, seconds=deadline - time.monotonic())
        except TimeoutError:
            _say(f"{own.name!r} takes over {_SECONDS} s a game here, so the run will check it.")
        except InputError as error:
            yield f"experiments.{name}: {error}"
        finally:
            notice.cancel()


def _say(line: str) -> None:
    print(line, file=sys.stderr)


def _try_one(spec: dict[str, Any], whole: Grid, last: Grid) -> None:
    game, strategy = last.corner(), strategy_from(spec)[1]
    profile_of(solver_for(game), strategy, spec["name"])
    if "table" in spec and (note := strategy.note(whole.corner(stand_in))):
        _say(f"warning: {note}")


def _try_the_rest(spec: dict[str, Any], grids: list[Grid]) -> None:
    strategy = strategy_from(spec)[1]
    for game, _next in pairwise(game for grid in grids for game in grid.games()):
        profile_of(solver_for(game), strategy, spec["name"])
