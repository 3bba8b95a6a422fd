"""A chart has the best move in each position that it is asked for, from one solve."""

from collections import Counter
from itertools import product

import pytest
from hypothesis import given

import oracle
from coingame import Game, solve
from coingame._game.game import first_state
from coingame._solve.batch import chart_columns


@given(oracle.any_games)
def test_a_chart_agrees_with_the_oracle_where_no_play_goes(game):
    turns, scores = sorted({1, game.turns}), [game.head_start + gap for gap in (-9, 0, 1, 7)]
    found = chart_columns(game, {"score": scores, "turn": turns}, exact=True)
    assert list(zip(found["turn"], found["score"], strict=True)) == list(product(turns, scores))
    truth, policy = oracle.solver(game, "win"), solve(game, exact=True).policy
    for row, (turn, score) in enumerate(product(turns, scores)):
        assert found["value"][row] == pytest.approx(truth(turn, score, first_state(game))[0])
        if found["best_moves"][row]:
            assert found["move"][row] in found["best_moves"][row]
            shown = found["move_name"][row] or found["move"][row]
            assert str(shown) == str(policy.move(turn, score))


@pytest.mark.parametrize("turns", [30, "unlimited"])
def test_each_position_is_asked_about_once(turns):
    asked = Counter()

    def moves(score, coins):
        asked[score, coins] += 1
        stakes = range(1, min(score, 40 - score, coins) + 1)
        return {stake: {(stake, coins): 0.4, (-stake, coins - 1): 0.6} for stake in stakes}

    game = Game(turns=turns, moves=moves, head_start=2, target=39.5, start_state={"coins": 1})
    axes = {"score": range(41), "coins": range(30)} | ({"turn": [1, 9, 30]} if game.turns else {})
    found = chart_columns(game, axes, exact=False)
    assert len(asked) == 41 * 30 and asked.total() < len(asked) + 300  # Some, to see it repeats.
    over = [s in (0, 40) or not c for s, c in zip(found["score"], found["coins"], strict=True)]
    assert [move is None for move in found["move"]] == over
    assert found["value"][20 * 30 + 20] == pytest.approx(0.4)


def test_a_short_game_leaves_out_the_later_turns():
    assert chart_columns(Game(turns=3), {"turn": [2, 3, 4]}, exact=False)["turn"] == [2, 3]
