"""Games that are not plain, against the oracle, reference values and published results."""

import io
import pickle
from collections import Counter
from fractions import Fraction
from math import comb

import pandas as pd
import pyarrow as pa
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import oracle
from coingame import Game, evaluate, simulate, solve
from coingame._game.game import is_plain
from coingame._results.markup import csv_table
from coingame._results.tables import TABLES, schema
from coingame._solve.advice import opponents_replies, true_size, whole_game
from coingame._solve.api import Solution
from coingame._solve.batch import results_of
from coingame._solve.decisions import policy_csv_rows, policy_rows
from coingame._solve.engines import solver_for
from coingame._solve.general.explore import explore
from coingame._solve.general.solver import GraphSolver
from coingame._solve.protocol import player_stages
from coingame._solve.simulation import simulate as sample
from coingame._solve.strategy_table import StrategyTable

HALF = Fraction(1, 2)
TIES = st.sampled_from(["win", "fewest", "most"])


def close(number):
    return pytest.approx(float(number), rel=1e-10, abs=1e-13)


@settings(max_examples=80)
@given(oracle.general_games(), TIES)
def test_every_position_agrees_with_the_oracle(game, ties):
    best = oracle.solver(game, ties)
    exact, floats = solve(game, ties, exact=True), solve(game, ties)
    for turn, stage in enumerate(player_stages(explore(game)), start=1):
        unreached = 40, oracle.start(game)[1]
        for score, state in [*stage.in_play().positions(), unreached]:
            value, _, move, tied = best(turn, score, state)
            assert exact.value_at(turn, score, state) == value
            assert floats.value_at(turn, score, state) == close(value)
            for solution in exact, floats:
                assert solution.best_moves(turn, score, state) == tied
                assert move is None or solution.policy.move(turn, score, state) == move


@settings(max_examples=100)
@given(oracle.general_games(), st.sampled_from(oracle.STRATEGIES))
def test_endings_agree_with_the_oracle(game, name):
    play = oracle.strategy(game, name)
    scores, endings = oracle.final_scores(game, play), oracle.endings(game, play)
    value = sum(p * oracle.worth(game, *ending) for ending, p in endings.items())
    best = oracle.solver(game, "win")(1, *oracle.start(game))[0]
    for strategy in name, lambda _game, turn, score, state: play(turn, score, state):
        exact, floats = evaluate(game, strategy, exact=True), evaluate(game, strategy)
        assert dict(zip(exact.scores, exact.probabilities, strict=True)) == scores
        assert (exact.value, exact.regret) == (value, best - value)
        assert exact.p_win == sum(p for score, p in scores.items() if score > game.target)
        variance = sum(p * (score - exact.mean_score) ** 2 for score, p in scores.items())
        assert list(floats.probabilities) == [close(p) for p in exact.probabilities]
        assert (floats.value, floats.sd_score**2) == (close(value), close(variance))


@settings(max_examples=60)
@given(oracle.games, TIES, st.booleans())
def test_the_two_engines_agree(game, ties, exact):
    graph = explore(game)
    fast, general = solve(game, ties, exact), Solution(GraphSolver(graph, ties, exact))
    assert is_plain(game)
    for turn, stage in enumerate(graph.stages, start=1):
        for score in stage.scores.tolist():
            value = general.value_at(turn, score)
            assert fast.value_at(turn, score) == (value if exact else close(value))
            assert fast.best_moves(turn, score) == general.best_moves(turn, score)
            assert fast.policy.move(turn, score) == general.policy.move(turn, score)
    ours, theirs = (evaluate(game, solution.policy, exact) for solution in (fast, general))
    assert list(ours.probabilities) == [close(p) for p in theirs.probabilities]


def hidden_opponent(game, score):
    n = game.turns
    return sum(
        Fraction(comb(n, k), 2**n) * ((score > k) + HALF * (score == k)) for k in range(n + 1)
    )


def unknown_bias(score):
    good = Fraction(3, 2) ** score / (1 + Fraction(3, 2) ** score)
    biases = {Fraction(3, 5): good, Fraction(2, 5): 1 - good}
    return {
        n: {
            c: sum(w * oracle.flips(n, p)[c] for p, w in biases.items())
            for c in range(-n, n + 1, 2)
        }
        for n in range(11)
    }


def bets(score, p):
    return {0: {0: 1}} | {bet: {bet: p, -bet: 1 - p} for bet in range(1, score + 1)}


def capped_bets(score):
    if score in (0, 250):
        return {}
    return {0: {0: 1}} | {
        bet: {min(bet, 250 - score): 0.6, -bet: 0.4} for bet in range(1, score + 1)
    }


# From a separate rational solver: the value, P(win) and mean score.
@pytest.mark.parametrize(
    ("game", "figures"),
    [
        (Game(opponent={0: HALF, 1: HALF}), (0.4527338171, 0.4254935375, -5)),
        (Game(payoff=hidden_opponent), (0.4246563357, None, 0)),
        (Game(opponent="optimal"), (0.4823651437, 0.4230562556, 0)),
        (Game(coin_budget=50), (0.3928476482, 0.3928476482, 0)),
        (Game(p_heads=0.6, point_value=1e-5), (0.9656166042, 0.9655207250, 9.5879184198)),
        (Game(p_heads=0.6, point_value=0.001), (0.9778170474, 0.9628553364, 14.9617110344)),
        (Game(p_heads=0.6, point_value=0.01), (1.1460419022, 0.9534363770, 19.2605525203)),
        (Game(moves=unknown_bias), (0.5162912987, 0.5162912987, -4.7027844158)),
    ],
    ids=str,
)
def test_variations_on_the_articles_game(game, figures):
    outcomes = evaluate(game, "optimal")
    for ours, theirs in zip(
        (outcomes.value, outcomes.p_win, outcomes.mean_score), figures, strict=True
    ):
        assert theirs is None or round(ours, 10) == theirs


@pytest.mark.parametrize(
    ("opponent", "value"),
    [
        ("optimal", 0.489818590457),
        ({1: HALF, -1: HALF}, 0.601766458853),
        ({2: HALF, -2: HALF}, 0.558341814467),
    ],
)
def test_coinball(opponent, value):
    moves = {size: {size: HALF, -size: HALF} for size in (1, 2)}
    assert round(solve(Game(turns=50, moves=moves, opponent=opponent)).value, 12) == value


def test_cornhole():
    moves = {"bold": {3: 0.4, 1: 0.3, 0: 0.3}, "safe": {3: 0.1, 1: 0.8, 0: 0.1}, "waste": {0: 1}}
    game = Game(turns=4, moves=moves, payoff=lambda score: score == 3)
    assert solve(game, exact=True).value == Fraction(2137, 2500)


def test_the_gambler_of_stochastic_dynamic_programming():
    game = Game(turns=4, head_start=2, target="11/2", moves=bets, parameters={"p": "0.4"})
    assert solve(game, exact=True).value == Fraction("0.1984")


def test_haghani_and_deweys_coin():
    game = Game(turns=300, head_start=25, moves=capped_bets, payoff=lambda score: score)
    assert round(solve(game).value, 10) == 246.2080494949


def test_pulling_the_goalie():
    def goals(scored, conceded):
        return {1: scored, -1: conceded, 0: 1 - scored - conceded}

    moves = {"keep": goals(0.0065, 0.0065), "pull": goals(0.0118, 0.0258)}
    policy = solve(Game(turns=120, target=0, draw_value=0.75, moves=moves)).policy
    for behind, seconds in (1, 340), (2, 700):
        first = next(turn for turn in range(1, 121) if policy.move(turn, -behind) == "pull")
        assert 10 * (121 - first) == seconds


@given(oracle.any_games)
def test_policy_csv_plays_as_well_as_the_solver(game):
    header, rows = policy_csv_rows(solver_for(game, exact=True))
    if rows := list(rows):
        table = StrategyTable(csv_table(header, rows).encode(), None)
        assert evaluate(game, table, exact=True).regret == 0


@given(oracle.any_games)
def test_the_explorers_data_holds_the_recursion(game):
    solver = solver_for(game)
    turns, replies = whole_game(solver), opponents_replies(solver)
    assert true_size(solver.mdp).moves >= sum(len(here.moves) for turn in turns for here in turn)
    for turn, positions in enumerate(turns[:-1], start=1):
        following = {(here.score, here.state): here.value for here in turns[turn]}
        for here in positions:
            for (_, value, loss), outcomes in zip(here.moves, here.outcomes, strict=True):
                mean = 0
                for change, state, p in outcomes:
                    score = here.score + change
                    ends = replies[turn, score, state].outcomes if game.opponent else [(0, None, 1)]
                    mean += sum(p * q * following[score + c, state] for c, _, q in ends)
                assert (value, value + loss) == (close(mean), close(here.value))


def test_a_stored_game_needs_none_of_its_functions():
    calls = Counter()

    def moves(score, p):
        calls["moves"] += 1
        return bets(score, p)

    def half(game, turn, score, p):
        calls["strategy"] += 1
        return int(p * score)

    game = Game(
        turns=4, head_start=3, moves=moves, payoff=lambda score: score, parameters={"p": 0.6}
    )
    drawn = simulate(game, half, 1000, seed=3).counts
    stored = io.BytesIO()
    pickler = pickle.Pickler(stored)
    pickler.persistent_id = lambda value: 0 if isinstance(value, Game) else None
    pickler.dump(results_of([game], {"half": half}))
    calls.clear()
    unpickler = pickle.Unpickler(io.BytesIO(stored.getvalue()))
    unpickler.persistent_load = lambda _: game
    ((solver, results),) = unpickler.load()
    profile = results["half"].profile
    assert list(sample(solver.mdp, profile, 1000, 3).endings.weights) == list(drawn)
    assert [rows["move"][-1] for rows in policy_rows(solver, profile)] == [1, 2, 3, 5]
    assert whole_game(solver)[0][0].value == Solution(solver).value and not calls


def id_of(game):
    return results_of([game], {"all_in": None})[0].strategies["all_in"].figures["game_id"]


def test_a_game_is_named_by_what_its_functions_answer():
    def game_id(**given):
        return id_of(Game(turns=2, **given))

    assert game_id(payoff=lambda score: 2 * score) == game_id(payoff=lambda score: score + score)
    assert game_id(target=1) == game_id()
    assert game_id(payoff=lambda: 1, target=1) != game_id(payoff=lambda: 1)
    others = [{"payoff": lambda score: score}, {"payoff": lambda score: -score}, {"coin_budget": 0}]
    assert len({game_id(**given) for given in [{}, {"parameters": {"k": 1}}, *others]}) == 5


def test_payoffs_that_differ_only_in_a_late_digit_name_different_games():
    big = 10**13
    payoffs = [
        lambda score: big,
        lambda score: big + 1,
        lambda score: big + (score > 1),
        lambda score: big + 1 + (score > 1),
        lambda score: big + 100 * (score > 1),
        lambda score: big + 107 * (score > 1),
        lambda score: big + (score < -1),
        lambda score: big + 2 * (score > 1),
        lambda score: big + Fraction(score > 1, 10**9),
        lambda score: big * (score > 0),
        lambda score: big * (score > 0) + (score > 1),
    ]
    games = [Game(turns=3, max_coins=2, payoff=payoff) for payoff in payoffs]
    assert len(set(map(id_of, games))) == len(games)


def test_to_frame():
    frame = solve(Game(turns=2, max_coins=2, coin_budget=3, target=0)).to_frame()
    assert list(frame.loc[0, ["turn", "score", "state", "coin_budget", "strategy"]]) == [
        1,
        0,
        "3",
        3,
        "optimal",
    ]
    assert list(frame[frame.turn == 2].score) == [-2, -1, 0, 0, 1, 2]
    assert frame.groupby("turn").reach_probability.sum().tolist() == [1, 1]
    named = solve(Game(turns=1, target=0, moves={"stay": {0: 1}, "up": {1: 1}})).to_frame()
    assert (named.move_name[0], named.value[0]) == ("up", 1)
    stored = pa.Table.from_pandas(named, schema(TABLES["policies"])).replace_schema_metadata()
    pd.testing.assert_frame_equal(named, stored.to_pandas())


def test_scores_may_lie_far_apart():
    moves = {"far": {10**9: HALF, -(10**9): HALF}, "near": {1: HALF, 0: HALF}}
    game = Game(turns=3, target=2, moves=lambda: moves, opponent={0: HALF, 1: HALF})
    assert solve(game, exact=True).value == oracle.solver(game, "win")(1, 0)[0]
