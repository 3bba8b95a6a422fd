"""Moves that floats cannot tell apart, though one of them is better."""

import json
import re
import warnings
from dataclasses import replace
from fractions import Fraction

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import oracle
from coingame import Game, evaluate, solve
from coingame._reading import limits
from coingame._solve.batch import results_of
from coingame._solve.jit import PRIME
from support import coingame, configured, table

HALF = Fraction(1, 2)
TIES = st.sampled_from(["win", "fewest", "most"])
TINY = Fraction(1, 10**40)
SAME_CHANCES = {"small": {1: HALF, 0: HALF}, "large": {2: HALF, 0: HALF}}
NEARLY_ALIKE = {
    "worse": {1: HALF - TINY, 0: HALF + TINY},
    "best": {1: HALF, 0: HALF},
    "also worse": {1: HALF - TINY, 0: HALF + TINY},
}


@pytest.mark.parametrize(
    ("game", "ties"),
    [
        (Game(turns=20, p_heads=0.05), "win"),
        (Game(turns=31, p_heads=0.1), "fewest"),
        (Game(turns=2, max_coins=12, p_heads=1 - TINY, target=0), "win"),
        (Game(turns=3, moves=NEARLY_ALIKE), "win"),
        (Game(turns=3, moves=NEARLY_ALIKE), "most"),
        (Game(turns=3, moves=lambda: NEARLY_ALIKE), "win"),
        (Game(turns=3, moves=lambda: NEARLY_ALIKE), "most"),
        (Game(turns=14, p_heads=0.02, opponent={0: HALF, 1: HALF}), "win"),
        (Game(turns=1, moves=SAME_CHANCES, point_value=TINY), "win"),
        (Game(turns=1, moves=SAME_CHANCES, point_value=-TINY), "most"),
    ],
)
def test_false_ties_are_settled(game, ties, monkeypatch):
    def moves_played(exact):
        return solve(game, ties, exact).to_frame().query("reach_probability > 1e-12").move

    exact = moves_played(exact=True)
    with warnings.catch_warnings(action="error"):
        assert moves_played(exact=False).equals(exact)
    monkeypatch.setattr(limits, "SETTLING_WORK", 0)
    with pytest.warns(UserWarning, match="may differ from exact"):
        assert not moves_played(exact=False).equals(exact)


def coins_as_a_function(turns, p_heads):
    flips = {n: oracle.flips(n, p_heads) for n in range(11)}
    return Game(turns=turns, moves=lambda: flips)


@pytest.mark.parametrize(
    "game",
    [
        Game(turns=20, p_heads=0.05),
        Game(turns=9, p_heads=0.999, max_coins=4, target=0),
        Game(turns=2, max_coins=12, p_heads=1 - TINY, target=0),
        Game(turns=3, max_coins=5, p_heads=TINY**2),
        Game(turns=3, moves=NEARLY_ALIKE),
        Game(turns=3, moves=lambda: NEARLY_ALIKE),
        Game(turns=3, moves=NEARLY_ALIKE, opponent="optimal"),
        Game(turns=2, moves=SAME_CHANCES, point_value=TINY),
        coins_as_a_function(7, Fraction(1, 10**6)),
    ],
)
def test_the_best_moves_are_those_of_exact_arithmetic(game):
    solution, best = solve(game), oracle.solver(game, "win")
    floats, exact = solution.to_frame(), solve(game, exact=True).to_frame()
    assert list(map(list, floats.best_moves)) == list(map(list, exact.best_moves))
    assert floats.move.equals(exact.move)
    for place in list(zip(floats.turn, floats.score, strict=True))[:: 1 + len(floats) // 300]:
        assert solution.best_moves(*place) == best(*place)[3]


def test_the_commands_and_the_explorer_give_the_settled_moves(tmp_path):
    game = ["--turns=20", "--p-heads=0.05"]
    said = coingame("advise", *game, "--turn=1", "--score=0").stdout
    rows = {int(row[0]): row[2] for row in map(str.split, said.splitlines()[2:-1])}
    values = solve(Game(turns=20, p_heads=0.05), exact=True).move_values(1, 0)
    assert rows.pop(10) == "best"
    assert rows == {coins: f"{float(values[10] - values[coins]):.4g}" for coins in range(10)}
    assert "\nFlip 10.\n" in coingame("solve", *game).stdout

    settings = "turns: 20, p_heads: 0.05, games: 0, draw: explorer"
    configured(tmp_path, f"experiments: {{g: {{{settings}}}}}")
    coingame("run", cwd=tmp_path)
    assert [
        list(best) for best in table(tmp_path, "g", "policies").query("turn == 1").best_moves
    ] == [[10]] * 2
    page = (tmp_path / "figures/g/explorer.html").read_text()
    data = json.loads(re.search(r'type="application/json">(.*?)</script>', page)[1])
    assert data["turns"][0][0][-1] == [10]


def test_a_float_holds_any_sum_of_residues_exactly():
    assert max(limits.OUTCOMES.most, limits.LISTED_COINS.most + 1) * PRIME**2 < 2**53


def test_the_best_known_false_tie():
    assert round(evaluate(Game(turns=20, p_heads=0.05), "optimal").mean_score, 2) == -95.08


@pytest.mark.parametrize("opponent", [None, {0: HALF, 1: HALF}])
def test_false_ties_that_are_too_costly_to_settle_are_reported(opponent, monkeypatch):
    monkeypatch.setattr(limits, "SETTLING_WORK", 5 * 10**7)
    lopsided, fair = (Game(turns=24, p_heads=p, opponent=opponent) for p in (0.05, 0.5))
    with pytest.warns(UserWarning, match="may differ from exact"):
        evaluate(lopsided, "optimal")
    results = results_of([lopsided, fair], {"optimal": None, "all_in": None})
    settled = [one.figures["ties_settled"] for game in results for one in game.strategies.values()]
    assert settled == [False, True, True, True]


@settings(max_examples=25)
@given(oracle.games, st.integers(8, 18), st.sampled_from([0.001, 0.04, 0.5, 0.97]), TIES)
def test_a_float_policy_is_the_exact_one_wherever_it_is_likely_to_go(game, turns, p_heads, ties):
    game = replace(game, turns=turns, p_heads=None if game.moves else p_heads)
    floats, exact = solve(game, ties), solve(game, ties, exact=True)
    likely = floats.to_frame().query("reach_probability > 1e-12")
    for place in zip(likely.turn, likely.score, strict=True):
        assert floats.policy.move(*place) == exact.policy.move(*place)


def fair_when_far_behind(score):
    return {"safe": {0: 1}, "bet": {1: HALF, -1: HALF} if score < -2 else {1: 0.6, -1: 0.4}}


@pytest.mark.parametrize(
    ("rules", "is_tied"),
    [
        ({}, True),
        ({"p_heads": 0.51}, False),
        ({"min_coins": 3, "max_coins": 3}, False),
        ({"moves": {"small": {1: HALF, 0: HALF}, "large": {2: HALF, -1: HALF}}}, True),
        ({"moves": fair_when_far_behind, "turns": 4}, True),
        ({"moves": fair_when_far_behind, "turns": 3}, False),
    ],
)
def test_max_score_is_marked_only_where_it_meets_moves_of_equal_mean(rules, is_tied):
    (result,) = results_of([Game(**rules)], {"max_score": None, "optimal": None})
    marks = [one.figures["decided_by_tie"] for one in result.strategies.values()]
    assert marks == [is_tied, False]
