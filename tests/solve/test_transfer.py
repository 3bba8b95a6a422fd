"""One game's best policy, played in another game."""

from dataclasses import replace
from fractions import Fraction

import pytest

import oracle
from coingame import Game, InputError, evaluate, simulate, solve
from coingame._reading import limits
from support import CHESS

HALF = Fraction(1, 2)
RANDOM = {0: HALF, 3: HALF}
LOPSIDED = Game(turns=20, p_heads=0.05)


def test_a_policy_can_be_tried_with_other_coins():
    biased = Game(p_heads=0.55)
    assert 0.5056 < evaluate(biased, solve(Game()).policy).value < solve(biased).value


@pytest.mark.parametrize(
    ("game", "other"),
    [
        (Game(turns=4, max_coins=3), Game(turns=4, max_coins=3, opponent=RANDOM)),
        (Game(turns=4, max_coins=3, opponent=RANDOM), Game(turns=4, max_coins=3)),
        (Game(turns=4, max_coins=5), Game(turns=4, min_coins=2, max_coins=3)),
        (Game(turns=4, target=0, moves=CHESS), Game(turns=4, moves=dict(reversed(CHESS.items())))),
    ],
    ids=str,
)
def test_a_borrowed_policy_plays_the_moves_of_the_same_name(game, other):
    expected = oracle.final_scores(game, oracle.strategy(other, "optimal"))
    outcomes = evaluate(game, solve(other).policy, exact=True)
    assert dict(zip(outcomes.scores, outcomes.probabilities, strict=True)) == expected


def test_the_policy_for_five_coins_can_be_played_with_ten():
    policy = solve(Game(max_coins=5)).policy
    assert round(evaluate(Game(), policy).value, 10) == 0.3742661403
    assert simulate(Game(), policy).value == pytest.approx(0.3743, abs=0.008)


def test_a_move_that_the_game_does_not_allow_is_named():
    with pytest.raises(InputError, match=r"the policy for .*turn 1, score 0: the move 10 is not"):
        evaluate(Game(max_coins=5), solve(Game()).policy)


@pytest.mark.parametrize("game", [LOPSIDED, replace(LOPSIDED, point_value=1)], ids=str)
def test_false_ties_that_only_the_borrower_meets_are_settled_or_reported(game, monkeypatch):
    lender = replace(LOPSIDED, head_start=400)
    assert round(evaluate(game, solve(lender).policy).mean_score, 2) == -95.08
    monkeypatch.setattr(limits, "SETTLING_WORK", 0)
    policy = solve(lender).policy
    with pytest.warns(UserWarning, match="may differ from exact"):
        evaluate(game, policy)


def test_an_unsettled_policy_keeps_its_warning_in_a_general_game(monkeypatch):
    monkeypatch.setattr(limits, "SETTLING_WORK", 0)
    with pytest.warns(UserWarning, match="may differ from exact"):
        policy = solve(LOPSIDED).policy
    with pytest.warns(UserWarning, match="may differ from exact"):
        evaluate(replace(LOPSIDED, opponent={0: HALF, 1: HALF}), policy)


@pytest.mark.parametrize(
    ("state", "lender", "message"),
    [
        ("x", {"coin_budget": 3}, "'x' is not a count of coins"),
        (-3, {"coin_budget": 3}, "-3 is not a count of coins"),
        (0, {"moves": lambda: {}}, "at turn 1, score 0, state 0 its own game is over"),
    ],
)
def test_a_position_that_the_lender_cannot_play_is_named(state, lender, message):
    game = Game(turns=2, start_state=state, moves=lambda: {0: {0: 1}, 1: {1: 1}})
    with pytest.raises(InputError, match=message):
        evaluate(game, solve(Game(turns=2, **lender)).policy)
