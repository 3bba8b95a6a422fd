"""The compiled float kernels: precision, large games, and when the compiler is needed."""

import math
import sys
from fractions import Fraction

import numpy as np
import pytest

from coingame import Game, evaluate, solve
from coingame._solve.api import Solution
from coingame._solve.engines import solvers_for
from coingame._solve.plain import kernels
from support import CHESS, call


@pytest.mark.parametrize(
    "game",
    [
        Game(turns=40, max_coins=30),
        Game(turns=90, opponent_rate="99/10"),  # Worth about 1e-250.
        Game(turns=2, max_coins=465, opponent_rate=464),  # Worth about 1e-280.
        Game(turns=30, p_heads=0.9),  # Lost about once in 1e60.
        Game(turns=40, min_coins=3, max_coins=20, p_heads="1/3", opponent_rate=-2, draw_value=1),
        Game(turns=150, opponent_rate=0, moves={**CHESS, "wild": {7: "1/3", -4: "2/3"}}),
    ],
    ids=str,
)
@pytest.mark.parametrize("ties", ["win", "most"])
def test_floats_agree_with_exact_across_blocks_and_in_the_tails(game, ties):
    floats, exact = solve(game, ties), solve(game, ties, exact=True)
    assert floats.value == pytest.approx(float(exact.value), rel=1e-10, abs=0)
    ours, truth = evaluate(game, floats.policy), evaluate(game, exact.policy, exact=True)
    chances = dict(zip(ours.scores, ours.probabilities, strict=True))
    for score, chance in zip(truth.scores, truth.probabilities, strict=True):
        if chance > Fraction(1, 10**280):
            assert chances[score] == pytest.approx(float(chance), rel=1e-10, abs=0)


def test_below_the_smallest_float_a_value_is_zero():
    game = Game(turns=1, max_coins=1100, opponent_rate=1099)
    assert (solve(game).value, solve(game, exact=True).value) == (0, Fraction(1, 2**1100))


@pytest.mark.parametrize("game", [Game(p_heads=0.55), Game(opponent_rate=0, moves=CHESS)])
def test_interpreted_and_compiled_give_the_same_bits(game, monkeypatch):
    results = []
    for choose in (lambda self, _: self.loop), (lambda self, _: self.compiled):
        monkeypatch.setattr(type(kernels.backward_turn), "suited_to", choose)
        results.append((solve(game).value, evaluate(game, "optimal").probabilities.tobytes()))
    assert results[0] == results[1]


@pytest.mark.parametrize("ties", ["win", "fewest", "most"])
@pytest.mark.parametrize("p_heads", ["1/2", "2/5", "3/5", "1/1000"])
def test_the_comparisons_that_are_skipped_change_nothing(p_heads, ties, monkeypatch):
    game = Game(turns=25, max_coins=6, p_heads=p_heads, opponent_rate=1)
    monkeypatch.setattr(kernels, "_BLOCK", 1)  # So that some blocks are free of doubt.
    monkeypatch.setattr(type(kernels.backward_turn), "suited_to", lambda self, _: self.loop)
    skipping = solve(game, ties).to_frame()
    monkeypatch.setattr(kernels, "_CLEARLY", math.inf)
    thorough = solve(game, ties).to_frame()
    assert skipping[["move", "regret"]].equals(thorough[["move", "regret"]])


def test_a_shared_pass_gives_the_same_bits_as_a_pass_each():
    games = [
        Game(turns=t, opponent_rate=r, head_start=1) for t in (1, 7, 60) for r in (0, "1/7", -1)
    ]
    solvers = [solver for (solver,) in solvers_for(games, ["win"], exact=False)]
    assert len({solver.backward_pass for solver in solvers}) == 2
    for game, shared in zip(games, map(Solution, solvers), strict=True):
        assert shared.value == solve(game).value
        assert np.array_equal(
            *(evaluate(game, s).probabilities for s in (shared.policy, "optimal"))
        )


def test_rows_that_a_large_pass_dropped_come_back_the_same():
    long = solve(Game(turns=500, opponent_rate=0))
    for left in 499, 300, 303, 301, 480:
        short = solve(Game(turns=left, opponent_rate=0))
        assert long.value_at(501 - left, -20) == short.value_at(1, -20)


MEASURED = """
import resource, sys
from coingame import *
turns, cap, rate, games = sys.argv[1:]
game = Game(turns=turns, max_coins=cap, opponent_rate=rate)
solution = solve(game)
print(solution.value, evaluate(game, solution.policy).value)
print(simulate(game, solution.policy, games).value)
unit = 1 if sys.platform == "darwin" else 1024
print(unit * resource.getrusage(resource.RUSAGE_SELF).ru_maxrss)
"""


def measured(*arguments):
    return map(float, call([sys.executable, "-c", MEASURED, *arguments]).stdout.split())


# Ten turns are too few for the limit to be close.
@pytest.mark.parametrize(
    ("turns", "cap", "rate", "gap"),
    [(1000, 100, 0.5, 0.02), (10_000, 10, 0.03, 0.01), (10, 2000, 15, 0.3)],
)
def test_large_games_fit_in_memory_and_near_the_brownian_limit(turns, cap, rate, gap):
    value, evaluated, simulated, memory = measured(turns, cap, rate, 20_000)
    limit = math.erfc(turns * rate / math.sqrt(2 * turns * cap))
    assert limit * (1 - gap) < value < limit
    assert evaluated == pytest.approx(value, rel=1e-10)
    assert abs(simulated - value) < 5 * math.sqrt(value / 20_000)
    assert memory < 2e9


def test_simulation_memory_does_not_grow_with_games():
    *_, few = measured(10, 10, 0.5, 10**5)
    value, _, simulated, many = measured(10, 10, 0.5, 10**8)
    assert many < few + 2e7
    assert abs(simulated - value) < 5 * 0.5e-4


@pytest.mark.parametrize("arguments", [["--help"], ["plan"], ["solve"], ["evaluate", "all_in"]])
def test_quick_commands_load_no_compiler(arguments, tmp_path):
    imports = call(
        [sys.executable, "-X", "importtime", "-m", "coingame", *arguments], tmp_path
    ).stderr
    loaded = {line.split()[-1] for line in imports.splitlines()}
    assert "numpy" in loaded
    assert not loaded & {"numba", "pandas", "matplotlib", "snakemake"}
