"""`init` and `plan`, and the checks that come before any run."""

import json
import re
import sys
from pathlib import Path

from coingame._config.loader import as_yaml, default_config, load
from coingame._disk import project
from coingame._pages.words import counted
from coingame._plan.cost import Cost
from coingame._plan.plan import Plan
from coingame._reading.errors import InputError, located

_CONTROLLER = Cost(3)
_JOB = Cost(0.15, disk_bytes=20_000)  # Starting a job, or all of a small one.


def init(directory: Path) -> None:
    path = directory / "config.yaml"
    if path.exists() or path.is_symlink():
        raise InputError(f"{path} exists already; edit it, or name another folder")
    make_folder(directory)
    with path.open("xb") as file:
        file.write((project.ROOT / "config.yaml").read_bytes())
    print(f"Wrote {path}. Edit it, check it with `coingame plan`, then `coingame run`.")


def make_folder(directory: Path) -> None:
    try:
        directory.mkdir(parents=True, exist_ok=True)
    except (FileExistsError, NotADirectoryError):
        raise InputError(f"{directory} is not a folder; name one, or a new one") from None


def checked_plan(configs: list[str], directory: Path) -> tuple[Plan, bool]:
    """The plan, and whether it fell back on the built-in config."""
    overrides = [c for c in configs if re.match(r"[\w-]+=", c) and not Path(c[:200]).is_file()]
    files = [Path(config) for config in configs if config not in overrides]
    if len(files) > 1:
        raise InputError(f"configs are not merged; give only one of {', '.join(map(str, files))}")
    is_built_in = not files and not (directory / "config.yaml").exists()
    file = files[0] if files else default_config(directory)
    config = load(file, overrides)
    with located(str(file)):
        checked = Plan(config, directory)
    problems = []
    for name, experiment in checked.experiments.items():
        if experiment.settings.own_strategies and checked.unsolved(experiment):
            from coingame._cli.trial import problems_with

            problems += [f"{file}: {problem}" for problem in problems_with(checked, name)]
    if problems:
        raise InputError("\n".join(problems))
    print(f"Config: {'the built-in one' if is_built_in else file}", file=sys.stderr)
    return checked, is_built_in


def plan(configs: list[str], as_json: bool) -> None:
    checked, _ = checked_plan(configs, Path())
    experiments, jobs = checked.config.resolved()["experiments"], checked.count_jobs()
    costs = [_CONTROLLER, *[_JOB] * jobs]
    costs += [cost for experiment in checked.experiments.values() for cost in experiment.costs()]
    works = [experiment.work for experiment in checked.experiments.values()]
    totals = {
        "games": sum(work.grid.size for work in works),
        "simulated_games": sum(work.rows * work.games for work in works),
        "jobs": jobs,
        "cpu_seconds": round(sum(cost.seconds for cost in costs)),
        "disk_bytes": round(sum(cost.disk_bytes for cost in costs)),
    }
    if as_json:
        print(json.dumps(totals | {"experiments": experiments}, indent=2))
        return
    for name, experiment in checked.experiments.items():
        games, shards = experiment.work.grid.size, len(experiment.shards)
        print(f"{name}: {counted(games, 'game')} in {counted(shards, 'shard')}")
        print("".join(f"  {line}\n" for line in as_yaml(experiments[name]).splitlines()))
    print(*checked.notes(), sep="\n", end="\n\n" * bool(checked.notes()))
    print(
        f"games     {totals['games']:,}, played {totals['simulated_games']:,} times in simulation"
    )
    print(f"jobs      {totals['jobs']:,}")
    print(f"CPU time  about {_duration(totals['cpu_seconds'])}")
    print(f"disk      about {_size(totals['disk_bytes'])}")


def _duration(seconds: float) -> str:
    if seconds < 120:
        return f"{seconds:.0f} s"
    return f"{seconds / 60:.0f} min" if seconds < 7200 else f"{seconds / 3600:,.0f} h"


def _size(size: float) -> str:
    return f"{size / 1e6:.1f} MB" if size < 1e9 else f"{size / 1e9:,.1f} GB"
