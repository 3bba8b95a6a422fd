"""How large a game is said to be, and how the work grows with it. Nothing here is timed."""

from fractions import Fraction
from math import comb
from unittest.mock import patch

import pytest
from hypothesis import given, settings

import oracle
from coingame import Game, InputError, evaluate, solve
from coingame._game.size import general_size
from coingame._reading import limits
from coingame._solve.general.explore import explore
from coingame._solve.protocol import player_stages


@settings(max_examples=200)
@given(oracle.any_games.filter(lambda game: not callable(game.moves)))
def test_a_game_that_fits_is_never_refused_and_a_small_one_is_counted_exactly(game):
    graph = explore(game)
    positions = sum(len(stage.ids) for stage in player_stages(graph))
    just_enough = {"POSITIONS": positions, "TERMS": sum(s.outcome_count for s in graph.stages)}
    with patch.multiple(
        limits, **{n: limits.Limit(n, most, "") for n, most in just_enough.items()}
    ):
        size = general_size(game)
    # An opponent's function may keep to fewer replies than it has.
    assert size.positions >= positions if callable(game.opponent) else size.positions == positions


def test_a_long_walk_is_sized_from_its_first_turns_and_refused_once_past_the_limit():
    asked = []

    def walk(turn, score):
        asked.append(turn)
        return {"step": {1: 0.5, -1: 0.5}}

    game = Game(turns=2000, target=0, moves=walk)
    assert general_size(game).positions == pytest.approx(2000 * 2001 / 2)
    assert len(asked) <= 5000
    with (
        patch.object(limits, "LISTED_POSITIONS", limits.Limit("positions", 5000, "")),
        pytest.raises(InputError, match=r"at turn 99.*limit of 5,000 for positions"),
    ):
        solve(game)


def test_a_state_that_counts_heads_takes_one_cell_for_each_position():
    def moves(state):
        return {"flip": {(1, state + 1): 0.5, (-1, state): 0.5}}

    last = explore(Game(turns=250, moves=moves, start_state=0)).stages[-1]
    assert last.cells.tolist() == list(range(251))


def test_a_thousand_biased_coins_make_few_fractions():
    """Their 500,000 chances have a thousand digits each, so reducing them all is very slow."""
    game = Game(turns=1, max_coins=1000, p_heads=0.55, point_value=1)
    with patch.object(Fraction, "__new__", side_effect=Fraction.__new__, autospec=True) as made:
        value = solve(game).value
        assert evaluate(game, "max_score").value == pytest.approx(value)
    wins = sum(comb(1000, h) * 11**h * 9 ** (1000 - h) for h in range(501, 1001))
    assert value == pytest.approx(100 + wins / 20**1000, rel=1e-10)
    assert 0 < made.call_count < 50_000
