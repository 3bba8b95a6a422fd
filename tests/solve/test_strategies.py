"""Mixed strategies, optimal_for, an opponent's function, worst values and move values."""

import random
from collections import Counter
from dataclasses import replace
from fractions import Fraction
from functools import partial

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import oracle
from coingame import Game, InputError, evaluate, simulate, solve
from coingame._solve.batch import results_of
from coingame._solve.decisions import keyed_frame, policy_rows
from coingame._solve.fit import fit_p_value
from coingame._solve.profiles import OptimalFor
from coingame._solve.strategy_table import StrategyTable
from support import CHESS

HALF = Fraction(1, 2)
RIVAL = Game(opponent="optimal")
strategies = st.integers(100, 999).map(oracle.made_up_strategy)
rivalries = oracle.games.map(
    lambda game: replace(game, turns=min(game.turns, 4), opponent="optimal")
)


def close(number):
    return pytest.approx(float(number), rel=1e-10, abs=1e-12)


def hedge(game, turn, score):
    return 0 if score > 5 else {10: 0.5, 4: 0.5} if score > 3 else 10


def react(game, turn, score):
    return 10 if score < 0 else 2


def result(game, strategy, exact=False):
    ((solver, results),) = results_of([game], {"mine": strategy}, exact)
    return solver, results["mine"]


def game_id(game):
    return solve(game).to_frame().game_id[0]


@pytest.mark.parametrize("exact", [False, True])
@pytest.mark.parametrize(
    ("game", "strategy", "figure", "known"),
    [
        (Game(), hedge, "value", 0.4982732967),
        (Game(p_heads=0.45), OptimalFor({"p_heads": HALF}), "value", 0.2203717197),
        (Game(p_heads=0.55), OptimalFor({"p_heads": HALF}), "value", 0.8063837046),
        (Game(), OptimalFor({"max_coins": 5}), "value", 0.3742661403),
        (Game(opponent=react), "optimal", "value", 0.5076293794),
        (Game(opponent=react), react, "value", 0.4860559993),
        (RIVAL, "optimal", "worst_value", 0.4823651437),
        (RIVAL, "all_in", "worst_value", 0.4040606079),
        (RIVAL, "stop_at_target", "worst_value", 0.4697141661),
    ],
)
def test_results_from_a_separate_solver(game, strategy, figure, known, exact):
    assert round(result(game, strategy, exact)[1].figures[figure], 10) == known


@settings(max_examples=150)
@given(oracle.any_games, strategies)
def test_any_strategy_against_any_opponent_ends_as_the_oracle_says(game, play):
    expected = oracle.endings(game, partial(play, game))
    value = sum(chance * oracle.worth(game, *end) for end, chance in expected.items())
    exact, floats = evaluate(game, play, exact=True), evaluate(game, play)
    scores = oracle.final_scores(game, partial(play, game))
    assert dict(zip(exact.scores, exact.probabilities, strict=True)) == scores
    assert list(floats.probabilities) == list(map(close, exact.probabilities))
    assert (exact.value, floats.value) == (value, close(value))
    assert exact.regret == oracle.solver(game, "win")(1, *oracle.start(game))[0] - value


@given(oracle.any_games, strategies)
def test_a_mixed_policys_rows_account_for_its_value_and_regret(game, play):
    solver, found = result(game, play)
    rows = keyed_frame(solver.mdp, "mine", policy_rows(solver, found.profile))
    if rows.empty:  # The game is over at its start.
        return
    places = rows.groupby(["turn", "score", "state"], dropna=False)
    assert list(places.move_probability.sum()) == [close(1)] * len(places)
    assert rows.regret.sum() == close(found.figures["regret"])
    assert rows.value[0] == close(found.figures["value"])
    first = rows[rows.turn == 1]
    names = first.move_name.fillna(first.move.astype(str))
    answer = oracle.mixed(play(game, 1, *oracle.start(game)))
    assert dict(zip(names, first.move_probability, strict=True)) == {
        str(move): close(chance) for move, chance in answer.items()
    }
    assert set(first.reach_probability) == {1}


@settings(max_examples=60)
@given(oracle.any_games, strategies)
def test_samples_of_mixed_strategies_fit_the_oracle(game, play):
    chances = oracle.final_scores(game, partial(play, game))
    sample = simulate(game, play, games=20_000)
    counts = Counter(dict(zip(sample.scores.tolist(), sample.counts.tolist(), strict=True)))
    assert counts.keys() <= chances.keys()
    scores = sorted(chances)
    expected, seen = np.array([chances[s] for s in scores], float), [counts[s] for s in scores]
    assert fit_p_value(expected, np.array(seen)) > 1e-5


@pytest.mark.parametrize("game", [Game(), RIVAL], ids=["plain", "general"])
def test_a_sample_depends_on_the_chances_and_not_on_how_they_are_written(game):
    def counts(answer):
        return simulate(game, lambda *_: answer, games=2000).counts.tolist()

    assert counts(10) == counts({10: 1.0}) == counts({11: 0, np.int64(10): 1})
    assert counts({4: 0.25, 10: 0.75}) == counts({10: "3/4", 4: np.float32(0.25)}) != counts(10)


@given(rivalries, strategies | st.sampled_from(oracle.STRATEGIES))
def test_the_worst_value_is_the_oracles(game, strategy):
    play = partial(strategy, game) if callable(strategy) else oracle.strategy(game, strategy)
    worst, floats = oracle.worst_value(game, play), evaluate(game, strategy)
    assert evaluate(game, strategy, exact=True).worst_value == worst
    assert floats.worst_value == close(worst)


def test_a_borrowed_policy_has_a_worst_value_too():
    game, other = replace(RIVAL, turns=4, max_coins=3), Game(turns=4, max_coins=2)
    worst = oracle.worst_value(game, oracle.strategy(other, "optimal"))
    assert evaluate(game, solve(other).policy, exact=True).worst_value == worst
    assert simulate(game, solve(other).policy).worst_value == close(worst)


def test_there_is_no_worst_value_without_an_optimal_opponent_or_without_the_moves():
    assert evaluate(Game(opponent=react), "all_in").worst_value is None
    game = Game(turns=2, max_coins=2, opponent="optimal")
    solver, found = result(game, lambda *_: 0)
    rows = keyed_frame(solver.mdp, "mine", policy_rows(solver, found.profile))
    assert found.figures["worst_value"] is not None and rows.reach_probability.all()
    table = StrategyTable(rows[["turn", "score", "move"]].to_csv().encode(), None)
    known = dict.fromkeys(zip(rows.turn, rows.score, strict=True), 0)
    for strategy in table, lambda game, turn, score: known[turn, score]:
        outcomes = evaluate(game, strategy)
        assert (outcomes.value, outcomes.worst_value) == (found.figures["value"], None)


def test_an_opponent_counts_by_its_answers():
    def game(opponent):
        return Game(turns=3, max_coins=2, opponent=opponent)

    same = [lambda g, t, lead: 2 * (lead < 0), lambda g, t, s: {2: 1} if s < 0 else {0: 1.0}]
    others = [
        lambda g, t, s: 2 * (s <= 0),
        lambda *_: {0: 0.5, 2: 0.5},
        lambda *_: {0: 0.4, 2: 0.6},
    ]
    assert len({game_id(game(opponent)) for opponent in same}) == 1
    assert len({game_id(game(opponent)) for opponent in same + others}) == 4
    assert len({tuple(simulate(game(opponent), "all_in").counts) for opponent in same}) == 1


def test_an_opponent_is_told_its_own_lead_and_the_parameters_that_it_names():
    asked = set()

    def opponent(game, turn, score, coins):
        asked.add((turn, score))
        return coins

    given = {"turns": 2, "p_heads": 1, "max_coins": 1, "min_coins": 1, "head_start": 3}
    solution = solve(Game(**given, opponent=opponent, parameters={"coins": 1}))
    assert asked == {(1, -4), (2, -4)}
    assert (solution.value, solution.value_at(turn=2, score=-50)) == (1, 0)


@given(oracle.any_games, st.booleans())
def test_move_values_are_the_oracles(game, exact):
    best, (score, state) = oracle.solver(game, "win"), oracle.start(game)
    expected = {
        move: sum(p * best.reply(1, score + change, after)[0] for change, after, p in outcomes)
        for move, outcomes in oracle.moves(game, 1, score, state).items()
    }
    found = solve(game, exact=exact).move_values(1, score, state)
    assert list(found) == list(expected)
    assert found == (expected if exact else {move: close(v) for move, v in expected.items()})


def test_optimal_for_replaces_only_what_it_names():
    def toss(p, stake):
        return {"pass": {0: 1}, "bet": {stake: p, -stake: 1 - p}}

    game = Game(turns=4, target=1, moves=toss, parameters={"p": 0.3, "stake": 2})
    for changes, other in [
        ({"parameters": {"p": 0}}, replace(game, parameters={"p": 0, "stake": 2})),
        ({"target": -3}, replace(game, opponent_rate="-3/4")),
    ]:
        expected = oracle.final_scores(game, oracle.strategy(other, "optimal"))
        endings = result(game, OptimalFor(changes), exact=True)[1].endings
        assert dict(zip(endings.scores, endings.weights, strict=True)) == expected
        assert expected != oracle.final_scores(game, oracle.strategy(game, "optimal"))


@pytest.mark.parametrize("side", ["player", "opponent"])
@pytest.mark.parametrize(
    ("answer", "message"),
    [
        ({4: 0.5, 10: 0.4}, r"returned \{4: 0.5, 10: 0.4\}: .* sum to 0.9, not exactly 1; correct"),
        ({4: 1.5, 10: -0.5}, "-0.5 is not from 0 to 1; correct it"),
        ({4: 0.33, 5: 0.33, 6: 0.33}, "write fractions: 1/3, 1/3, 1/3"),
        ({4: float("nan"), 10: 1}, "'nan' is not a number"),
        ({4: [0.5], 10: 0.5}, "expected {move: probability}; write it like"),
        ({}, "expected {move: probability}; write it like"),
        ({4: 0.5, 11: 0.5}, "the move 11 is not allowed; choose from 0 to 10 coins"),
        ([4, 10], "choose from 0 to 10 coins, or return {move: probability}"),
    ],
    ids=str,
)
def test_a_bad_answer_is_named_with_its_position(answer, message, side):
    def play(game, turn, score):
        return answer if (turn, score) == (3, 0) else 0

    who = r"strategy play" if side == "player" else r"opponent \(play\)"
    with pytest.raises(InputError, match=f"{who}: at turn 3, score 0: .*{message}"):
        evaluate(Game(), play) if side == "player" else solve(Game(opponent=play))


def test_a_random_strategy_is_pointed_to_mixing():
    def toss(game, turn, score):
        return random.choice([4, 10])

    for call in lambda: evaluate(Game(), toss), lambda: solve(Game(opponent=toss)):
        with pytest.raises(InputError, match=r"at turn .* return \{move: probability\}"):
            call()


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"max_coins": 12}, "turn 1, score 0: the move 12 .* has 0 to 10 coins; give the policy's"),
        ({"moves": CHESS}, "turn 1, score 0: the move 'bold' is not allowed"),
        ({"turns": 5}, "for 5 turns, and not 10; keep the turns"),
        ({"coin_budget": 20}, "needs its state"),
    ],
)
def test_an_optimal_for_game_that_does_not_fit_is_named(changes, message):
    with pytest.raises(InputError, match=rf"strategy 'mine' \(optimal_for\): .*{message}"):
        result(Game(), OptimalFor(changes))


def test_an_opponents_function_needs_fixed_moves():
    with pytest.raises(InputError, match="cannot go with coin_budget or a moves function"):
        Game(coin_budget=5, opponent=react)
