"""The split of regret over positions."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

import oracle
from coingame import Game, evaluate, solve
from coingame._solve import endings
from coingame._solve.batch import results_of
from coingame._solve.decisions import costliest_mistakes, listed_decisions
from coingame._solve.engines import best_play, solver_for
from coingame._solve.values import game_value


@given(oracle.any_games, st.sampled_from(oracle.STRATEGIES), st.booleans())
def test_the_parts_sum_to_the_regret(game, name, exact):
    ((solver, results),) = results_of([game], {name: None}, exact)
    profile, _, figures = results[name]
    truth = evaluate(game, name, exact=True)
    expected = pytest.approx(float(truth.regret), rel=1e-9, abs=0)
    assert [figures["regret"], evaluate(game, name).regret] == [expected] * 2
    mistakes = costliest_mistakes(solver, profile, count=10_000)
    assert sum(mistake.regret for mistake in mistakes) == expected
    assert all(mistake.move not in mistake.best_moves for mistake in mistakes)
    listed = list(listed_decisions(solver, profile))
    assert sum(some.regret.sum() for some, _ in listed) == expected
    whole_turns = listed[:1] if callable(game.moves) else listed  # A finished game has no row.
    for some, values in whole_turns:
        assert some.reach.sum() == pytest.approx(1)
        assert some.reach @ values == pytest.approx(float(truth.value), rel=1e-10, abs=1e-13)


def test_a_large_game_lists_its_likely_positions():
    solution = solve(Game(turns=400, opponent_rate=0.1))
    listed = solution.to_frame()
    last = listed[listed.turn == 400]
    assert list(listed.turn.unique()) == list(range(1, 401))
    assert len(last) < 1000
    assert last.reach_probability @ last.value == pytest.approx(solution.value, rel=1e-9)


def test_beating_the_solver_is_an_error():
    solver, weaker = solver_for(Game()), solver_for(Game(max_coins=9))
    with pytest.raises(ArithmeticError, match="beats the solver"):
        endings.evaluate(solver.mdp, best_play(solver)).regret(game_value(weaker))
