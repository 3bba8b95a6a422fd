"""Moves that floats cannot tell apart, though one of them is better."""

import warnings
from dataclasses import replace
from fractions import Fraction

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import oracle
from coingame import Game, evaluate, solve
from coingame._reading import limits
from coingame._solving.batch import results_of
from coingame._solving.general.ties import PRIME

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
