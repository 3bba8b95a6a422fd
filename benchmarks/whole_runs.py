"""CPU time of `coingame run`: first runs, and the runs that follow an edit."""

import json
import math
import os
import shutil
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from contextlib import contextmanager
from fractions import Fraction
from pathlib import Path
from statistics import median_low
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
import yaml

Row = tuple[str, ...]
ROOT = Path(__file__).parents[1]
SWEEP = {
    "turns": {"from": 1, "to": 50},
    "max_coins": {"from": 1, "to": 20},
    "opponent_rate": {"from": 0, "to": 0.9, "step": 0.1},
}
# Enough to compile every kernel.
WARM_UP = {
    "plain": {"turns": 60, "p_heads": [0.5, 0.6]},
    "general": {"turns": 30, "coin_budget": [99, 100]},
}
# The file, the old text and the new, which differs in each round.
EDITS = {
    "nothing": ("paper.py", "lw=0.6", "lw=0.6"),
    "a line width is changed": ("paper.py", "lw=0.6", "lw=1.{}"),
    "a comment and an unused function are added": (
        "rules.py",
        "\n\ndef ",
        "\n\n# For later.\ndef unused_{}():\n    return 0\n\n\ndef ",
    ),
    "a team is added to 20": ("teams.csv", "\n", "\nnewcomers,0.50{}1\n"),
}
ROUNDS = 3
GAMES = 100_000
SAMPLED_GAMES = 100


class Cost(NamedTuple):
    seconds: float
    peak_bytes: int


class Version(NamedTuple):
    """A checkout of coingame, and a scratch folder for its runs."""

    name: str
    source: Path
    scratch: Path

    def configured(self, folder: str, config: dict[str, Any]) -> str:
        (self.scratch / folder).mkdir(parents=True)
        (self.scratch / folder / "config.yaml").write_text(yaml.safe_dump(config, sort_keys=False))
        return folder

    def run(self, folder: str, command: str = "run") -> Cost:
        """Of the command, and of every process that it starts."""
        process = subprocess.Popen(
            [sys.executable, "-P", "-m", "coingame", command],
            cwd=self.scratch / folder,
            env=os.environ | {"PYTHONPATH": str(self.source / "workflow")},
            stdout=subprocess.DEVNULL,
        )
        _, status, usage = os.wait4(process.pid, 0)
        assert status == 0
        unit = 1 if sys.platform == "darwin" else 1024
        return Cost(usage.ru_utime + usage.ru_stime, usage.ru_maxrss * unit)

    def samples(self, folder: str) -> pd.DataFrame:
        summaries = sorted(self.scratch.glob(f"{folder}/results/*/summary.parquet"))
        return pd.concat(pd.read_parquet(s, columns=["game_id", "sim_wins"]) for s in summaries)


@contextmanager
def versions(commit: str | None) -> Iterator[list[Version]]:
    """This checkout, and then the commit if there is one. Both use the same libraries."""
    with tempfile.TemporaryDirectory() as scratch:
        found = [Version("CPU time", ROOT, Path(scratch, "now"))]
        if commit:
            found.append(Version(f"at {commit}", Path(scratch, "source"), Path(scratch, "then")))
            found[1].source.mkdir()
            files = subprocess.check_output(["git", "archive", commit], cwd=ROOT)
            subprocess.run(["tar", "-x"], input=files, cwd=found[1].source, check=True)
        for version in found:
            version.run(version.configured("warm", {"experiments": WARM_UP}))
        yield found


def check_same_samples(each: list[Version], folder: str) -> None:
    for earlier in each[1:]:
        assert earlier.samples(folder).equals(each[0].samples(folder))


def times(costs: list[Cost]) -> Row:
    now, *earlier = (cost.seconds for cost in costs)
    return f"{now:.1f} s", *(f"{then:.1f} s ({then / now:.2f}× as long)" for then in earlier)


def edit_loop(commit: str | None, study: Path = ROOT / "benchmarks/study") -> Iterator[Row]:
    with versions(commit) as each:
        yield "run", *(version.name for version in each)
        folders = [shutil.copytree(study, version.scratch / "study") for version in each]
        yield "the first", *times([version.run("study") for version in each])
        for change, (file, old, new) in EDITS.items():
            rounds = []
            for number in range(ROUNDS):
                for path in (folder / file for folder in folders):
                    text = (study / file).read_text()
                    assert old in text
                    path.write_text(text.replace(old, new.format(number), 1))
                rounds.append([version.run("study") for version in each])
            yield f"after {change}", *times(list(map(median_low, zip(*rounds, strict=True))))
        check_same_samples(each, "study")


def small_runs(commit: str | None) -> Iterator[Row]:
    default = yaml.safe_load((ROOT / "config.yaml").read_text())
    configs = {
        "article": default | {"experiments": {"article": default["experiments"]["article"]}},
        "nine small": {"experiments": {f"turns_{n}": {"turns": n} for n in range(2, 11)}},
        "default": default,
    }
    with versions(commit) as each:
        yield from first_runs(each, configs)


def sweep(commit: str | None) -> Iterator[Row]:
    with versions(commit) as each:
        yield from first_runs(each, {"sweep": {"experiments": {"sweep": SWEEP}}})
        summary = pd.read_parquet(each[0].scratch / "sweep/results/sweep/summary.parquet")
    yield "the plain script", f"{plain_script_seconds(summary):,.0f} s", *[""] * (len(each) + 1)


def listed_games(_commit: str | None) -> Iterator[Row]:
    """The same games as a grid, and as a file with a row for each."""
    yield "work", "as a grid", "as rows", "ratio"
    cases = [("run", 30, 0), ("run", 30, GAMES), ("plan", 500, GAMES)]
    with versions(None) as (now,):
        for number, (command, turns, games) in enumerate(cases):
            axes = {"turns": range(1, turns + 1), "max_coins": range(1, 21)}
            grid: dict[str, list[Any]] = {name: list(axis) for name, axis in axes.items()}
            grid["opponent_rate"] = [f"0.{tenths}" for tenths in range(10)]
            rows = pd.MultiIndex.from_product(list(grid.values()), names=list(grid)).to_frame()
            rows.to_csv(now.scratch / "rows.csv", index=False)
            folders = [
                now.configured(f"{number}{form}", {"games": games, "experiments": {"e": e}})
                for form, e in (("grid", grid), ("rows", {"rows": "../rows.csv"}))
            ]
            before, after = (now.run(folder, command).seconds for folder in folders)
            assert command == "plan" or now.samples(folders[0]).equals(now.samples(folders[1]))
            work = f"{command} {len(rows):,} games{', not simulated' * (not games)}"
            yield work, f"{before:.1f} s", f"{after:.1f} s", f"{after / before:.2f}×"


def first_runs(each: list[Version], configs: dict[str, Any]) -> Iterator[Row]:
    yield "config", *(version.name for version in each), "planned", "largest process"
    for name, config in configs.items():
        costs = [version.run(version.configured(name, config)) for version in each]
        check_same_samples(each, name)
        plan = [sys.executable, "-m", "coingame", "plan", "--json"]
        planned = json.loads(subprocess.check_output(plan, cwd=each[0].scratch / name))
        peak = costs[0].peak_bytes / 1e6
        yield name, *times(costs), f"{planned['cpu_seconds']:,} s", f"{peak:,.0f} MB"


def plain_script_seconds(sweep: pd.DataFrame) -> float:
    """Solve with QuantEcon and simulate both strategies with NumPy, on a sample, scaled up."""
    import peers  # Only now, as a child's peak memory starts from this process's.

    peers.quantecon_solve(peers.quantecon_model(2, 2), 2, Fraction(1, 2))
    optimal = sweep[sweep["strategy"] == "optimal"].sort_values(["turns", "max_coins"])
    sample = optimal.iloc[np.linspace(0, len(optimal) - 1, SAMPLED_GAMES, dtype=int)]
    start = time.process_time()
    for row in sample.itertuples():
        turns, cap, rate = int(row.turns), int(row.max_coins), Fraction(row.opponent_rate_exact)
        value, policy = peers.quantecon_solve(peers.quantecon_model(turns, cap), turns, rate)
        assert math.isclose(value, row.value, rel_tol=1e-10)
        assert abs(peers.numpy_simulate(policy, rate, GAMES) - value) < 3 / math.sqrt(GAMES)
        peers.numpy_simulate(np.full_like(policy, cap), rate, GAMES)
    return (time.process_time() - start) * len(optimal) / SAMPLED_GAMES
