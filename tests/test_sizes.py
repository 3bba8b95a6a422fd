"""How large a game is said to be, and how the work grows with it. Nothing here is timed."""

from fractions import Fraction
from math import comb
from unittest.mock import patch

import pytest
from hypothesis import given, settings

import oracle
from coingame import Game, InputError, evaluate, solve
from coingame._game.size import size_of
from coingame._reading import limits
from coingame._solve.general.explore import explore
from coingame._solve.protocol import player_stages


@settings(max_examples=200)
@given(oracle.any_games.filter(lambda game: not callable(game.moves)))
def test_a_size_is_never_too_small_and_a_game_that_fits_is_never_refused(game):
    graph = explore(game)
    positions = sum(len(stage.ids) for stage in player_stages(graph))
    just_enough = {
        "POSITIONS": positions,
        "MOVES_IN_A_TURN": max(stage.first_move[-1] for stage in graph.stages),
        "WORK": sum(stage.outcome_count for stage in graph.stages),
        "EXACT_WORK": graph.exact_work,
    }
    with patch.multiple(
        limits, **{n: limits.Limit(n, most, "") for n, most in just_enough.items()}
    ):
        assert size_of(game, exact=True).positions >= positions


@pytest.mark.parametrize("steps", [[1], [1, 2]])
def test_a_long_walk_is_refused_after_few_calls(steps):
    asked = []

    def walk(turn, score):
        asked.append(turn)
        return {step: {step: 0.5, -step: 0.5} for step in steps}

    for attempt in solve, size_of:
        asked.clear()
        with pytest.raises(InputError, match="limit of 1,500,000 for positions"):
            attempt(Game(turns=2000, target=0, moves=walk))
        assert len(asked) < 100_000


def test_a_long_count_in_the_state_is_refused_from_its_size():
    def flip(turn, state):
        return {"flip": {(1, state + 1): 0.5, (-1, state): 0.5}}

    with pytest.raises(InputError, match="limit of 1,500,000 for positions"):
        size_of(Game(turns=2000, start_state=0, moves=flip))


@pytest.mark.parametrize(("turns", "barrier"), [(1700, 10**6), (2000, 100)])
def test_a_long_walk_that_fits_is_not_refused(turns, barrier):
    def walk(turn, score):
        return {"step": {1: 0.5, -1: 0.5}} if abs(score) < barrier else {}

    assert size_of(Game(turns=turns, target=0, moves=walk)).positions > 10**5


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


@pytest.mark.parametrize(
    "game",
    [
        Game(turns=300, opponent={0: "0.123456789012", 1: "0.876543210988"}),
        Game(turns=500, moves={"a": {0: 0.5, 1: 0.25, 1000: 0.25}}, point_value=1),
    ],
    ids=["long chances of the opponent's", "changes that seldom sum alike"],
)
def test_what_a_job_would_refuse_is_refused_from_its_size(game):
    with pytest.raises(InputError, match="limit"):
        size_of(game, exact=bool(game.opponent))
