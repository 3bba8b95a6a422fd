"""Try the user's strategies before a run, for a few seconds, so that most faults show at once."""

import multiprocessing
import os
import sys
from multiprocessing.connection import Connection
from pathlib import Path
from typing import Any

from coingame._config.grid import Grid, stand_in
from coingame._jobs.solve import strategy_from
from coingame._plan.plan import Plan
from coingame._plan.sizing import in_frozen_copy
from coingame._reading.errors import InputError
from coingame._solving.engines import solver_for
from coingame._solving.profiles import profile_of

_SECONDS = 5
_QUIET_SECONDS = 1


def problems_with(plan: Plan, name: str) -> list[str]:
    """Each strategy is tried in a process of its own, which can be ended even if it hangs."""
    experiment, problems = plan.experiments[name], []
    context: Any = multiprocessing.get_context("fork" if sys.platform == "linux" else "spawn")
    grids = [shard.work.grid for shard in plan.unsolved(experiment)]
    for own in experiment.settings.own_strategies:
        spec = own.spec()
        receiver, sender = context.Pipe(duplex=False)
        with in_frozen_copy(plan.config):
            trial = context.Process(
                target=_try, args=(spec, experiment.grid, grids, Path.cwd(), sender)
            )
        trial.start()
        trial.join(_QUIET_SECONDS)
        if trial.is_alive():
            print(f"Trying {spec['name']!r} for up to {_SECONDS} s...", file=sys.stderr)
            trial.join(_SECONDS - _QUIET_SECONDS)
        trial.kill()
        said = []
        while receiver.poll():
            said.append(receiver.recv())
        if not said:
            print(
                f"{spec['name']!r} takes over {_SECONDS} s a game here, so the run will check it.",
                file=sys.stderr,
            )
        problems += [f"experiments.{name}: {problem}" for problem in said if problem]
    return problems


def _try(
    spec: dict[str, Any], whole: Grid, unsolved: list[Grid], home: Path, sender: Connection
) -> None:
    """Sends "" once it has played one game through, and then any fault."""
    os.chdir(home)
    sys.stdout = sys.stderr  # A user's function may print.
    try:
        strategy = strategy_from(spec)[1]
        profile_of(solver_for(first := unsolved[-1].corner()), strategy, spec["name"])
        sender.send("")
        if "table" in spec and (note := strategy.note(whole.corner(stand_in))):
            print(f"warning: {note}", file=sys.stderr)
        for game in (game for grid in unsolved for game in grid.games() if game != first):
            profile_of(solver_for(game), strategy, spec["name"])
    except InputError as error:
        sender.send(str(error))
