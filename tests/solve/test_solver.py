"""solve and evaluate, against the oracle, reference values and published results."""

import csv
import pickle
from dataclasses import FrozenInstanceError, replace
from fractions import Fraction
from math import comb

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import oracle
from coingame import Game, InputError, evaluate, simulate, solve
from support import CHESS, ROOT

# From a separate rational solver, rounded to 15 significant digits.
REFERENCE = list(
    csv.DictReader((ROOT / "tests/data/reference_values.csv").read_text().splitlines())
)
FIGURES = ("value", "p_win", "p_draw", "mean_score")


def close(number):
    return pytest.approx(float(number), rel=1e-10, abs=0)


def test_the_default_game_gives_the_articles_result():
    assert solve(Game(), exact=True).value == Fraction(320460216915372921996491290575, 2**99)
    solution = solve(Game())
    assert solution.best_moves(turn=10, score=4) == (9, 10)
    assert solution.policy.move(turn=10, score=4) == 10
    outcomes = evaluate(Game(), solution.policy)
    assert (round(outcomes.value, 10), outcomes.p_draw, outcomes.mean_score) == (0.5055970736, 0, 0)
    assert not (outcomes.scores % 2).any()


def test_all_reference_rows():
    assert len(REFERENCE) == 196
    for row in REFERENCE:
        game = Game(**{name: row[name] for name in list(row)[:7]})
        outcomes = evaluate(game, row["strategy"])
        for name in FIGURES:
            assert getattr(outcomes, name) == close(row[name]), (row, name)


@settings(max_examples=60)
@given(oracle.games, st.sampled_from(["win", "fewest", "most"]))
def test_every_state_agrees_with_the_oracle(game, ties):
    best = oracle.solver(game, ties)
    exact, floats = solve(game, ties, exact=True), solve(game, ties)
    for turn in range(1, game.turns + 1):
        for score in [-60, *range(-14, 15), 60]:
            value, _, move, tied = best(turn, score)
            assert exact.value_at(turn, score) == value
            assert floats.value_at(turn, score) == close(value)
            for solution in exact, floats:
                assert solution.policy.move(turn, score) == move
                assert solution.best_moves(turn, score) == tied


@settings(max_examples=100)
@given(oracle.games, st.sampled_from(oracle.STRATEGIES))
def test_final_scores_agree_with_the_oracle(game, name):
    play = oracle.strategy(game, name)
    expected = oracle.final_scores(game, play)
    for strategy in name, lambda _game, turn, score: play(turn, score):
        exact, floats = evaluate(game, strategy, exact=True), evaluate(game, strategy)
        assert dict(zip(exact.scores, exact.probabilities, strict=True)) == expected
        assert exact.value == sum(p * oracle.worth(game, score) for score, p in expected.items())
        assert exact.mean_score == sum(p * score for score, p in expected.items())
        assert exact.p_win + exact.p_draw + exact.p_loss == 1
        assert list(floats.scores) == list(exact.scores)
        assert list(floats.probabilities) == [close(p) for p in exact.probabilities]


@given(oracle.games, st.randoms(use_true_random=False))
def test_no_strategy_beats_optimal(game, random):
    labels, salt = list(oracle.moves(game)), random.randrange(10**9)
    best = solve(game, exact=True).value
    arbitrary = evaluate(game, lambda _, *at: labels[hash((salt, at)) % len(labels)], exact=True)
    assert arbitrary.regret == best - arbitrary.value >= 0
    assert max(evaluate(game, name, exact=True).value for name in oracle.STRATEGIES) == best


@given(oracle.coin_games)
def test_one_more_allowed_coin_never_hurts(game):
    larger = replace(game, max_coins=game.max_coins + 1)
    assert solve(larger, exact=True).value >= solve(game, exact=True).value


@given(oracle.games)
def test_a_head_start_is_a_shifted_target(game):
    rate = game.opponent_rate - Fraction(game.head_start, game.turns)
    shifted = replace(game, head_start=0, opponent_rate=rate)
    assert solve(shifted, exact=True).value == solve(game, exact=True).value


@pytest.mark.parametrize(
    ("turns", "wins"), [(4, 9), (5, 17), (10, 606), (100, 811698796376000066208208781649)]
)
def test_the_riddler(turns, wins):
    moves = {size: {size: "1/2", -size: "1/2"} for size in (1, 2)}
    game = Game(turns=turns, opponent_rate=0, draw_value=0, moves=moves)
    assert solve(game, exact=True).value * 2**turns == wins


def test_the_chess_match():
    solution = solve(Game(turns=2, opponent_rate=0, draw_value=0.45, moves=CHESS), exact=True)
    assert solution.value == Fraction("0.536625")
    assert [solution.policy.move(1, 0), solution.policy.move(2, 1)] == ["bold", "timid"]


def test_oeis_a001405():
    for turns in range(1, 40):
        value = solve(
            Game(turns=turns, max_coins=1, opponent_rate=0, draw_value=0), exact=True
        ).value
        assert 2**turns * (1 - value) == comb(turns, turns // 2)


def test_a_float_stands_for_its_shortest_decimal():
    assert round(solve(Game(turns=50, opponent_rate=0.58)).value, 10) == 0.1724088925


def test_a_game_is_a_frozen_value():
    game = Game(moves=CHESS)
    assert {game} == {pickle.loads(pickle.dumps(game)), eval(repr(game)), replace(game)}
    assert game != Game(moves=dict(reversed(CHESS.items())))
    with pytest.raises(FrozenInstanceError):
        game.turns = 3


@pytest.mark.parametrize(
    ("attempt", "message"),
    [
        (lambda: Game(turns=True), "turns: expected one number, not True"),
        (lambda: solve("x"), "not a game"),
        (lambda: Game(min_coins=11), "above max_coins"),
        (lambda: Game(moves=CHESS, max_coins=10), "replaces the coin parameters"),
        (lambda: Game(moves={"a": {0: 0.5, 1: 0.4}}), "move 'a': .* sum to 0.9"),
        (lambda: solve(Game(), ties="mosts"), "did you mean 'most'"),
        (lambda: solve(Game()).value_at(0, 0), "turns count from 1"),
        (lambda: solve(Game(turns=1000, max_coins=100), exact=True), "limit .* exact mode"),
        (lambda: evaluate(Game(), "optimall"), "did you mean 'optimal'"),
        (lambda: evaluate(Game(turns=9), solve(Game()).policy), "for 10 turns, and not 9"),
        (lambda: evaluate(Game(), lambda *_: 11), "turn 1, score 0: the move 11 is not allowed"),
        (lambda: evaluate(Game(), lambda *_: True), "the move True is not allowed"),
        (
            lambda: evaluate(Game(), lambda g, t, s: 1 // (2 - t)),
            "<lambda>: at turn 2, score -1 it raised",
        ),
        (lambda: simulate(Game(), "all_in", games=0), "games: 0 is too small"),
    ],
)
def test_bad_input_names_its_cause(attempt, message):
    with pytest.raises(InputError, match=message):
        attempt()
