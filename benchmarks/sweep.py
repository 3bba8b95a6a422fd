"""The whole workflow on 10,000 and 100,000 games, against a plain script and against `plan`."""

import json
import math
import os
import random
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from fractions import Fraction
from pathlib import Path
from typing import NamedTuple

import numpy as np
import pandas as pd

import peers
from coingame import Game, evaluate, simulate

CONFIG = """\
experiments:
  sweep:
    turns: {{from: 1, to: 50}}
    max_coins: {{from: 1, to: 20}}
    opponent_rate: {{from: 0, to: {last}, step: {step}}}
"""
GAMES = 100_000
SAMPLED_GAMES = 200
COINGAME = [sys.executable, "-m", "coingame"]


class Run(NamedTuple):
    plan: dict[str, int]
    cpu_seconds: float
    peak_bytes: int
    disk_bytes: int
    summary: pd.DataFrame


def workflow(rates: int) -> Run:
    step = Fraction(1, rates)
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        (folder / "config.yaml").write_text(CONFIG.format(last=1 - step, step=step))
        plan = json.loads(subprocess.check_output([*COINGAME, "plan", "--json"], cwd=folder))
        run = subprocess.Popen([*COINGAME, "run"], cwd=folder, stdout=subprocess.DEVNULL)
        _, status, usage = os.wait4(run.pid, 0)  # Its usage includes every job's.
        assert status == 0
        return Run(
            plan,
            usage.ru_utime + usage.ru_stime,
            usage.ru_maxrss * (1 if sys.platform == "darwin" else 1024),
            sum(path.stat().st_size for path in folder.rglob("*")),
            pd.read_parquet(folder / "results/sweep/summary.parquet"),
        )


def plain_script_seconds(summary: pd.DataFrame) -> float:
    """Solve with QuantEcon and simulate both strategies with NumPy, on a sample, scaled up."""
    optimal = summary[summary["strategy"] == "optimal"]
    start = time.process_time()
    for index in random.Random(1).sample(range(len(optimal)), SAMPLED_GAMES):
        row = optimal.iloc[index]
        turns, cap, rate = int(row.turns), int(row.max_coins), Fraction(row.opponent_rate_exact)
        value, policy = peers.quantecon_solve(peers.quantecon_model(turns, cap), turns, rate)
        assert math.isclose(value, row.value, rel_tol=1e-10)
        assert abs(peers.numpy_simulate(policy, rate, GAMES) - value) < 3 / math.sqrt(GAMES)
        peers.numpy_simulate(np.full_like(policy, cap), rate, GAMES)
    return (time.process_time() - start) * len(optimal) / SAMPLED_GAMES


def sweeps() -> Iterator[tuple[str, ...]]:
    for measure in evaluate, simulate:  # So that no job has to compile.
        measure(Game(turns=500), "optimal")
    peers.quantecon_solve(peers.quantecon_model(2, 2), 2, Fraction(1, 2))
    yield "games", "jobs", "CPU time (planned)", "disk (planned)", "largest process", "compared"
    small, large = workflow(rates=10), workflow(rates=100)
    plain = plain_script_seconds(small.summary)
    comparisons = (
        f"the plain script takes {plain:,.0f} s: {plain / small.cpu_seconds:.0f}× as long",
        f"{large.cpu_seconds / small.cpu_seconds:.1f}× the time of the row above",
    )
    for run, comparison in zip((small, large), comparisons, strict=True):
        yield (
            f"{run.plan['games']:,}",
            str(run.plan["jobs"]),
            f"{run.cpu_seconds:,.0f} s ({run.plan['cpu_seconds']:,} s)",
            f"{run.disk_bytes / 1e6:,.0f} MB ({run.plan['disk_bytes'] / 1e6:,.0f} MB)",
            f"{run.peak_bytes / 1e6:,.0f} MB",
            comparison,
        )
