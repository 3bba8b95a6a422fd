"""`init`, `plan` and `run`: write a config, check it, start Snakemake, and say what came of it."""

import argparse
import contextlib
import itertools
import json
import sys
from datetime import timedelta
from pathlib import Path
from typing import Annotated

import pyarrow.parquet as pq
from typer import Argument, Option

from coingame._cli.app import Json, print_table
from coingame._cli.options import Configs, config_from
from coingame._reading.errors import InputError, located, quoted, suggestion
from coingame._reading.scalars import whole
from coingame._results.folder import Folder
from coingame._results.listings import overview
from coingame._results.markup import counted
from coingame._results.project import ROOT
from coingame._run.cost import Cost
from coingame._run.plan import Plan
from coingame._study.config import as_yaml
from coingame._study.description import Description, Names
from coingame._study.processes import interruptible

_CONTROLLER = Cost(3)
_JOB = Cost(0.15, disk_bytes=20_000)  # Starting a job, or all of a small one.
_TARGETS = ("all", "figures", "check", "report", "archive", "clean")
_ARCHIVE, _REPORT = "results/archive.crate.zip", "results/report.html"


def init(
    directory: Annotated[Path, Argument(metavar="DIR", help="The folder to write it in.")] = Path(),
) -> None:
    """Write a commented config.yaml to edit. Never overwrites one."""
    path = directory / "config.yaml"
    if path.exists() or path.is_symlink():
        raise InputError(f"{path} exists already; edit it, or name another folder")
    _make_folder(directory)
    with path.open("xb") as file:
        file.write((ROOT / "config.yaml").read_bytes())
    print(f"Wrote {path}. Edit it; then, in its folder, use `coingame plan` and `coingame run`.")


def _make_folder(directory: Path) -> None:
    try:
        directory.mkdir(parents=True, exist_ok=True)
    except (FileExistsError, NotADirectoryError):
        raise InputError(f"{directory} is not a folder; name one, or a new one") from None


def _checked_plan(configs: list[str], directory: Path) -> tuple[Plan, bool]:
    """The plan, and whether it fell back on the built-in config."""
    config, file = config_from(configs, directory)
    is_built_in = file == ROOT / "config.yaml" != directory.resolve() / "config.yaml"
    with located(str(file)):
        checked = Plan(config, directory)
    print(f"Config: {'the built-in one' if is_built_in else file}", file=sys.stderr)
    return checked, is_built_in


@interruptible()
def plan(config: Configs = None, as_json: Json = False) -> None:
    """Check a config, and print its experiments, games, jobs and estimated cost."""
    checked, _ = _checked_plan(config or [], Path())
    experiments, jobs = checked.config.resolved()["experiments"], checked.count_jobs()
    costs = [_CONTROLLER, *[_JOB] * jobs]
    costs += [cost for experiment in checked.experiments.values() for cost in experiment.costs()]
    works = [experiment.work for experiment in checked.experiments.values()]
    totals = {
        "games": sum(work.grid.size for work in works),
        "simulated_games": sum(work.rows * work.info.games for work in works),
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
    for note in checked.notes():
        print(f"{note}\n")
    print("games     {games:,}, played {simulated_games:,} times in simulation".format(**totals))
    print(f"jobs      {totals['jobs']:,}")
    print(f"CPU time  about {timedelta(seconds=totals['cpu_seconds'])} (hours:minutes:seconds)")
    print(f"disk      about {totals['disk_bytes'] / 1e6:,.1f} MB")


@interruptible()
def run(
    words: Annotated[
        list[str] | None,
        Argument(
            metavar="TARGET",
            help="all (the default), figures, check, report, archive, an output's path, "
            "or clean, which frees stored work that the config does not need.",
        ),
    ] = None,
    config: Configs = None,
    directory: Annotated[
        Path, Option(metavar="DIR", help="Where results/ and figures/ go.")
    ] = Path(),
    cores: Annotated[
        str | None, Option(metavar="N", help="Jobs to run at once.", show_default="all")
    ] = None,
    profile: Annotated[
        str | None,
        Option(metavar="slurm|DIR", help="Run on Slurm, or with a Snakemake profile of your own."),
    ] = None,
) -> int:
    """Run the workflow. Only what is stale is redone.

    Anything after -- goes to Snakemake, like `coingame run -- --dry-run`.
    """
    words = words or []
    targets = list(itertools.takewhile(lambda word: not word.startswith("-"), words))
    # Among Snakemake's arguments, config files and overrides are ours to read.
    ours = argparse.ArgumentParser(add_help=False, allow_abbrev=False)
    ours.add_argument("--config", "-C", "--configfile", "--configfiles", nargs="*", action="extend")
    found, passed_on = ours.parse_known_args(words[len(targets) :])
    if {"--directory", "-d"} & {word.partition("=")[0] for word in passed_on}:
        raise InputError("give --directory before the --")
    plan, is_built_in = _checked_plan([*(config or []), *(found.config or [])], directory)
    for target in targets:
        if target not in _TARGETS and "/" not in target:
            raise InputError(f"unknown target {quoted(target)}; {suggestion(target, _TARGETS)}")
    if sys.platform == "win32":
        raise InputError("Snakemake's jobs need a Unix shell; run this command under WSL")
    arguments = [*targets, *_executor(cores, profile), *passed_on]
    _make_folder(directory)
    with contextlib.chdir(directory):
        if is_built_in and (others := _dropped_experiments(plan)):
            raise InputError(
                "this folder has no config.yaml, and the built-in one would replace its results "
                f"for {', '.join(others)}; pass their --config, or use another --directory"
            )
        from coingame._run.launcher import launch  # Snakemake is slow to load.

        status, rules = launch(plan, arguments)
        # Arguments such as --until or --dry-run can leave the targets unmade.
        if status == 0 and (not passed_on or rules.intersection(_TARGETS)):
            _print_outcome(plan, targets or ["all"], directory)
    return status


def _dropped_experiments(plan: Plan) -> list[str]:
    summaries = (Path(n) for n in Folder(Path()).published() if n.endswith("/summary.parquet"))
    return sorted({summary.parent.name for summary in summaries} - plan.experiments.keys())


def _executor(cores: str | None, profile: str | None) -> list[str]:
    arguments = []
    if cores not in (None, "all"):
        with located("--cores"):
            arguments = ["--cores", str(whole(cores, least=1))]
    if profile is None:
        return arguments or ["--cores", "all"]
    folder = ROOT / "profiles/slurm" if profile == "slurm" else Path(profile).resolve()
    if not any(folder.glob("*.yaml")):
        raise InputError(
            f"--profile: {profile} holds no config.yaml; give slurm or a profile's folder"
        )
    return [*arguments, "--profile", str(folder)]


def _print_outcome(plan: Plan, targets: list[str], directory: Path) -> None:
    """Tables that these targets did not bring up to date are not quoted."""
    paths = {"archive": _ARCHIVE, "report": _REPORT, "figures": "figures/"}
    files = [paths.get(target, target) for target in targets]
    is_whole = bool({"all", _ARCHIVE} & set(files))
    if is_whole or {"check", _REPORT} & set(files):
        for name, experiment in plan.experiments.items():
            print(f"\n{name}: {counted(experiment.grid.size, 'game')}")
            _print_summary(Path(f"results/{name}/summary.parquet"), experiment.info)
            if experiment.settings.claims:
                claims = pq.read_table(f"results/{name}/claims.parquet").to_pylist()
                verdicts = [(claim["stated"], claim["verdict"]) for claim in claims]
                print()
                print_table(["the article says", "verdict"], verdicts, left=2)
        print()
        if rows := sum(e.work.rows for e in plan.experiments.values() if e.info.games):
            print(f"Simulation agrees with the exact results in all {rows:,} simulated rows.")
    if is_whole:
        print(f"Tables are in {directory / 'results'}/.")
        print(f"The whole run, with any figures from figures/, is in {directory / _REPORT}")
    for file in (file for file in files if "/" in file):
        print(f"Up to date: {directory / file}")


def _print_summary(summary: Path, experiment: Description) -> None:
    """The report's table, with more digits for a value."""
    header, rows, notes, _ = overview(summary, Names(experiment, {}))
    if not experiment.is_grid:
        at = header.index("value", header.index("strategy"))
        rows = [[*row[:at], f"{row[at]:#.10g}", *row[at + 1 :]] for row in rows]
    print_table(header, rows, left=header.index("strategy") + 1)
    for note in notes:
        print(f"  {note}")
