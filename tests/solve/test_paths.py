"""Games kept whole."""

import json
import tracemalloc
from functools import partial

import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

import oracle
from coingame import Game, InputError, simulate, solve
from coingame._solve import simulation
from coingame._solve.engines import solver_for
from coingame._solve.profiles import profile_of


def kept(game, strategy, paths, **rest):
    return simulate(game, strategy, **{"games": 1} | rest, paths=paths).paths


def state_of(text):
    state = json.loads(text) if isinstance(text, str) else None
    return tuple(state) if isinstance(state, list) else state


@given(oracle.any_games, st.integers(100, 999).map(oracle.made_up_strategy))
def test_every_path_is_a_whole_game_by_the_rules(game, play):
    paths, ends = kept(game, play, 20), oracle.final_scores(game, partial(play, game))
    is_over_at_once = not oracle.moves(game, 1, *oracle.start(game))
    assert list(paths.path.unique()) == ([] if is_over_at_once else list(range(1, 21)))
    for _, rows in paths.groupby("path"):
        assert list(rows.turn) == list(range(1, len(rows) + 1))
        possible = {oracle.start(game)}
        for row in rows.itertuples():
            here = row.score, state_of(row.state)
            assert here in possible
            name = row.move_name if isinstance(row.move_name, str) else str(row.move)
            (move,) = (m for m in oracle.mixed(play(game, row.turn, *here)) if str(m) == name)
            possible = {
                (row.next_score, after)
                for change, after, _ in oracle.moves(game, row.turn, *here)[move]
                for gains in oracle.replies(game, row.turn, row.score + change)
                if row.score + change - row.next_score in dict(gains)
            }
        assert possible and row.next_score in ends
        assert len(rows) == game.turns or not all(
            oracle.moves(game, len(rows) + 1, *end) for end in possible
        )


def test_the_coins_that_best_play_flips():
    policies, paths = solve(Game()).to_frame(), kept(Game(), "optimal", 50_000)
    expected = policies.reach_probability * policies.move_probability * policies.move
    assert round(expected.sum(), 4) == 64.5075
    best, chances = oracle.strategy(Game(), "optimal"), {0: 1}
    for turn in range(1, 11):  # The chance of each score, with all ten coins flipped every time.
        flipping = [(score, p) for score, p in chances.items() if best(turn, score) == 10]
        chances = {}
        for score, p in flipping:
            for change, q in oracle.flips(10, Game().p_heads).items():
                chances[score + change] = chances.get(score + change, 0) + p * q
    assert round(float(sum(chances.values())), 4) == 0.1729
    coins = paths.groupby("path").move.sum()
    assert coins.mean() == pytest.approx(64.5075, abs=4 * coins.sem())
    assert (coins == 100).mean() == pytest.approx(0.1729, abs=0.007)


def test_paths_have_a_stream_of_their_own(monkeypatch):
    def mixed(game, turn, score):
        return {2: 0.5, 9: 0.5}

    game = Game(opponent={0: 0.5, 1: 0.5})
    assert simulate(game, mixed).paths is None
    assert list(simulate(game, mixed).counts) == list(simulate(game, mixed, paths=9).counts)
    few = kept(game, mixed, 7)
    assert not few.score.equals(kept(game, mixed, 7, seed=1).score)
    monkeypatch.setattr(simulation, "_ROWS_AT_ONCE", 30)
    pd.testing.assert_frame_equal(kept(game, mixed, 50, games=99)[:70], few)


def test_memory_stays_flat_as_paths_grow():
    solver = solver_for(Game())
    profile = profile_of(solver, "optimal")

    def peak(count):
        tracemalloc.start()
        rows = sum(len(p["path"]) for p in simulation.path_rows(solver.mdp, profile, count, 0))
        _, most = tracemalloc.get_traced_memory()
        tracemalloc.stop()
        assert rows == 10 * count
        return most

    assert peak(300_000) < 1.2 * peak(30_000)


@pytest.mark.parametrize(
    ("count", "message"), [(-1, "use 0 or more"), (2.5, "whole"), (10**6 + 1, "past the limit")]
)
def test_a_bad_count_is_refused(count, message):
    with pytest.raises(InputError, match=f"paths: .*{message}"):
        kept(Game(), "optimal", count)
