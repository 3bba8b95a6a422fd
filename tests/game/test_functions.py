"""The user's functions: what they are asked, and what is said when they answer badly."""

import itertools
import random
from collections import Counter
from dataclasses import replace
from fractions import Fraction

import numpy as np
import pytest

import oracle
from coingame import Game, InputError, evaluate, solve
from coingame._game.size import general_size
from coingame._solve.strategy_table import StrategyTable

TOSS = {1: 0.5, -1: 0.5}


def test_a_function_is_asked_only_about_what_it_names():
    asked = Counter()

    def by_score(score):
        asked["moves", score] += 1
        return {"toss": TOSS} if abs(score) < 20 else {}

    def payoff(score):
        asked["payoff", score] += 1
        return score

    solve(Game(turns=300, moves=by_score, payoff=payoff))
    assert asked["moves", 0] == 2  # Once, and once more to see that the answer stands.
    assert max(asked.values()) == 2


def test_a_function_may_refill_and_return_one_dict():
    shared = {}

    def fresh(score):
        return {"bet": {1 + abs(score): 0.5, -1: 0.5}, "wait": {(0, 1): 0.5, (1, 0): 0.5}}

    def refilled(score):
        shared.update(fresh(score))
        return shared

    games = [Game(turns=5, target=4, moves=f, start_state=0) for f in (refilled, fresh)]
    assert solve(games[0], exact=True).value == oracle.solver(games[1], "win")(1, 0, 0)[0]


def test_a_strategy_gets_its_first_three_by_position_and_the_rest_by_name():
    def spend(_g, when, points, share, *, state, other=7):
        assert (type(share), other, when <= 3, abs(points) <= 8) == (Fraction, 7, True, True)
        return share * state

    game = Game(turns=3, coin_budget=8, parameters={"share": 0.5})
    assert evaluate(game, spend).sd_score ** 2 == pytest.approx(4 + 2 + 1)


def test_a_target_is_a_rate_and_an_opponent_has_none():
    assert Game(target=5) == Game()
    assert replace(Game(target=5), turns=20).target == 10
    assert Game(opponent="optimal").target == 0
    game = Game(coin_budget=5, opponent={1: 1}, point_value=0.1, parameters={"k": 2})
    assert eval(repr(game)) == replace(game) == game


def test_a_table_may_give_a_state_or_leave_it_out():
    game = Game(turns=2, max_coins=2, coin_budget=3)
    table = b"turn,score,state,move\n1,0,3,2\n2,0,1,1\n2,0,,0\n2,2,,0\n2,-2,1.0,0\n"
    outcomes = evaluate(game, StrategyTable(table, None))
    assert list(outcomes.scores) == [-2, -1, 1, 2]


@pytest.mark.parametrize(
    "given", [{"coin_budget": 50}, {"opponent": "optimal"}, {"moves": lambda: {"toss": TOSS}}]
)
def test_the_estimate_of_positions_is_near(given):
    game = Game(**given)
    assert general_size(game).positions == pytest.approx(len(solve(game).to_frame()), rel=0.2)


def counting(answer):
    count = itertools.count()
    return lambda *_, **__: answer(next(count))


def doubling(state):
    return {"toss": {(1, state + "h"): 0.5, (0, state + "t"): 0.5}}


def unbounded(score):
    return {bet: {bet: 0.6, -bet: 0.4} if bet else {0: 1} for bet in range(score + 1)}


def answering(answer, **rest):
    return lambda: solve(Game(moves=lambda score: answer if score else {"a": {1: 1}}, **rest))


def bare(function):
    return lambda *arguments, **keywords: function(*arguments, **keywords)


REFUSED = {
    r"KeyError: 0 \(test_functions.py, line \d+\); .* add a case for this one, or": lambda: solve(
        Game(moves=lambda score: {}[score])
    ),
    r"unexpected keyword argument 'state'.* @functools.wraps": lambda: evaluate(
        Game(), bare(lambda game, turn, score: 1)
    ),
    r"arrives as a Fraction, so write it like float\(risk\)$": lambda: solve(
        Game(payoff=lambda score, risk, k: np.exp(risk * score), parameters={"risk": 0.1, "k": 2})
    ),
    r"moves \(<lambda>\): at turn 1, score 0 it raised ZeroDivisionError": lambda: solve(
        Game(moves=lambda score: 1 / score)
    ),
    "at turn 2, score 1: move 'a': .* sum to 0.999": answering({"a": {1: 0.5, 0: 0.499}}),
    "-0.5 is not from 0 to 1": answering({"a": {1: 1.5, 0: -0.5}}),
    "'nan' is not a number": answering({"a": {1: float("nan")}}),
    "expected one number": answering({"a": {1: np.ones(2)}}),
    "0.5 is not a whole number": answering({"a": {0.5: 1}}),
    "it returned None; return {move": answering(None),
    "expected {outcome: probability}": answering({"a": 1}),
    "add a start_state": answering({"a": {(1, 2): 1}}),
    "state 0: move 'a': 0.5 is not a state": answering({"a": {(1, 0.5): 1}}, start_state=0),
    "is not an outcome": answering({"a": {(1, 2, 3): 1}}, start_state=0),
    "size of a score": answering({"a": {10**30: 1}}),
    "argument 'p' .* add it to parameters": lambda: solve(Game(moves=lambda p: {})),
    "argument 'turn'": lambda: solve(Game(payoff=lambda turn: 1)),
    r"payoff .* final score -100: expected one number": lambda: solve(Game(payoff=lambda: None)),
    r"\(doubling\): at turn .* limit of 1,500,000 for positions": lambda: solve(
        Game(turns=60, moves=doubling, start_state="")
    ),
    r"\(unbounded\): at turn 12, score 51200: past the limit": lambda: solve(
        Game(turns=300, head_start=25, moves=unbounded)
    ),
    "limit .* positions × outcomes": lambda: solve(Game(turns=300, max_coins=99, opponent=TOSS)),
    "must not be random .* `state` or `coin_budget`": lambda: evaluate(
        Game(turns=3), lambda *_: random.choice([0, 5, 10])
    ),
    "strategy .* answered 10, and later 0": lambda: evaluate(
        Game(), counting(lambda n: 10 * (n < 5))
    ),
    "moves .* keep a count": lambda: solve(Game(turns=2, moves=counting(lambda n: {n: TOSS}))),
    "payoff .* keep a count": lambda: solve(Game(payoff=counting(int))),
    "state 0: the move 10 is not allowed; choose from 0 to 0": lambda: evaluate(
        Game(coin_budget=10), lambda *_: 10
    ),
    "target replaces opponent_rate": lambda: Game(target=1, opponent_rate=1),
    "needs min_coins 0": lambda: Game(coin_budget=5, min_coins=1),
    "cannot go with coin_budget": lambda: Game(coin_budget=5, opponent="optimal"),
    "'score' is taken": lambda: Game(parameters={"score": 1}),
    "this game has no state": lambda: solve(Game()).value_at(1, 0, state=3),
    "more than the budget": lambda: solve(Game(coin_budget=2)).value_at(1, 0, state=3),
    "the game is over": lambda: solve(Game(moves=lambda: {})).policy.move(1, 0),
}


@pytest.mark.parametrize("message", REFUSED)
def test_each_fault_is_named(message):
    with pytest.raises(InputError, match=message):
        REFUSED[message]()


def test_a_function_that_refills_one_moves_outcomes_with_a_count_is_refused():
    outcomes, calls = {}, itertools.count(2)

    def moves(score):
        heads = 1 / next(calls)
        outcomes.update({1: heads, -1: 1 - heads})
        return {"flip": outcomes}

    with pytest.raises(InputError, match="must not be random or keep a count"):
        solve(Game(turns=5, moves=moves))
