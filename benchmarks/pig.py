"""CPU time and memory of Pig to 100, which has two sides and no last turn."""

import math
import resource
import runpy
import shutil
from collections.abc import Iterator
from functools import partial

from coingame import Game, load, solve
from kernels import Row, race, row, timed
from whole_runs import ROOT, versions

EXAMPLE = ROOT / "examples/pig"
RULES = runpy.run_path(str(EXAMPLE / "pig.py"))
GOAL, moves = RULES["GOAL"], RULES["moves"]
GAME = Game(
    turns="unlimited",
    moves=moves,
    mover=RULES["mover"],
    payoff=RULES["won"],
    start_state=dict.fromkeys(["who", "bank", "rival", "pot"], 0),
)


def call_each(states: list[tuple[int, ...]]) -> None:
    for state in states:
        moves(*state)


def value_iteration() -> float:
    """As a user would write it. It knows that the sides are alike, so it has half the positions."""
    scores = range(GOAL)
    wins = [[[0.0] * (GOAL - bank) + [1.0] * 6 for _ in scores] for bank in scores]
    change = 1.0
    while change > 1e-11:
        change = 0
        for bank in reversed(scores):
            for rival in reversed(scores):
                row = wins[bank][rival]
                for pot in reversed(range(GOAL - bank)):
                    roll = (1 - wins[rival][bank][0] + sum(row[pot + 2 : pot + 7])) / 6
                    best = max(roll, 1 - wins[rival][bank + pot][0])
                    change, row[pot] = max(change, abs(best - row[pot])), best
    return wins[0][0][0]


def against_peers() -> Iterator[Row]:
    yield "work", "CPU time", "peer", "peer's time", "speed-up"
    solution = solve(GAME)
    value, states = solution.value, [state for _, state, _ in solution._solver.mdp.table.nodes]
    name = f"Pig, {len(states):,} positions in {resource.getrusage(0).ru_maxrss / 1e3:,.0f} MB"
    del solution
    (ours, _), (calls, _) = race(lambda: solve(GAME).policy, partial(call_each, states))
    yield row(name, ours, "calling `moves` once for each", calls)
    theirs, iterated = timed(value_iteration)
    assert math.isclose(value, iterated, rel_tol=1e-9)
    yield row(name, ours, "plain value iteration", theirs)


def whole_example() -> Iterator[Row]:
    yield "work", "CPU time", "largest process", "times one `solve`"
    with versions(None) as (now,):
        folder = shutil.copytree(EXAMPLE, now.scratch / "pig")
        seconds, peak = now.run("pig")
        values = load(folder)["pig"].summary.set_index("strategy").value
    solving, solution = timed(lambda: solve(GAME))
    assert math.isclose(values["optimal"], solution.value) and round(solution.value, 4) == 0.5306
    yield "examples/pig", f"{seconds:.0f} s", f"{peak / 1e6:,.0f} MB", f"{seconds / solving:.1f}"
