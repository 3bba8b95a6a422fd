"""A state's fields have names, and a strategy names only what it needs."""

from dataclasses import replace
from fractions import Fraction

import pytest

from coingame import Game, InputError, evaluate, simulate, solve
from coingame._solve.strategy_table import StrategyTable

HALF = Fraction(1, 2)


def rally(serve, aces):
    other = "them" if serve == "us" else "us"
    return {
        "safe": {(1, (serve, aces)): HALF, (0, (other, aces)): HALF},
        "big": {(2 + aces, (serve, aces + 1)): 0.4, (-1, (other, aces)): 0.6},
    }


NAMED = Game(turns=4, target=3, moves=rally, start_state={"serve": "us", "aces": 0})
UNNAMED = replace(NAMED, moves=lambda state: rally(*state), start_state=("us", 0))


def test_names_change_no_value_id_or_sample():
    named, unnamed = (solve(game).to_frame() for game in (NAMED, UNNAMED))
    assert named[unnamed.columns].drop(columns="moves").equals(unnamed.drop(columns="moves"))
    assert list(simulate(NAMED, "optimal").counts) == list(simulate(UNNAMED, "optimal").counts)


def test_tables_have_a_column_for_each_field_and_its_start():
    for rows in solve(NAMED).to_frame(), simulate(NAMED, "all_in", games=1, paths=9).paths:
        assert list(rows.state) == [f'["{s}", {a}]' for s, a in rows[["serve", "aces"]].to_numpy()]
        assert (set(rows.start_serve), set(rows.start_aces)) == ({"us"}, {0})
        assert rows.aces.dtype == "int64"


def test_one_field_is_the_state_itself():
    def moves(n, state):
        assert n == state
        return {"up": {(n, n + 1): 1}}

    game = Game(turns=3, moves=moves, start_state={"n": 2}, payoff=lambda score, n: 10 * score + n)
    assert solve(game).value == 95 == solve(game).value_at(2, 2, state=3)


def test_a_question_may_give_some_fields():
    solution = solve(NAMED)
    assert solution.value_at(3, 0, {"aces": 2}) == solution.value_at(3, 0, ("us", 2))
    assert solution.value_at(3, 0, {"aces": 2}) > solution.value_at(3, 0)
    with pytest.raises(InputError, match="no field 'ace'; did you mean 'aces'"):
        solution.value_at(3, 0, {"ace": 2})


@pytest.mark.parametrize(
    "strategy",
    [
        lambda score: "big" if score < 1 else "safe",
        lambda score, turn, game: "big" if score < 1 else "safe",
        lambda aces, serve, score: "big" if score < 1 else "safe",
        lambda score, k: "big" if score < k else "safe",
        lambda score, limit=1, other=2: "big" if score < limit else "safe",
        lambda g, t, s: "big" if s < 1 else "safe",
        lambda game, t=0, s=0: "big" if s < 1 else "safe",
        lambda g, k, s: "big" if s < 1 else "safe",
        lambda g, t, s, aces, k: "big" if s < k else "safe",
        lambda *given: "big" if given[2] < 1 else "safe",
        lambda **given: "big" if given["score"] < given["k"] else "safe",
    ],
)
def test_every_way_to_write_one_strategy_plays_alike(strategy):
    game = replace(NAMED, parameters={"k": 1})
    expected = evaluate(game, lambda game, turn, score: "big" if score < 1 else "safe", exact=True)
    assert evaluate(game, strategy, exact=True).value == expected.value
    assert expected.value not in (
        evaluate(game, m, exact=True).value for m in ("all_in", "optimal")
    )


def test_the_score_may_be_called_state_in_a_game_with_none():
    outcomes = evaluate(Game(), lambda game, turn, state: 0 if state > 5 else 10)
    assert outcomes.value == evaluate(Game(), "stop_at_target").value


@pytest.mark.parametrize("strategy", [lambda game, turn, s: 0, lambda game, turn, state: 0])
def test_a_third_argument_that_may_be_the_score_is_refused(strategy):
    with pytest.raises(InputError, match="may mean the score"):
        evaluate(Game(coin_budget=9, parameters={"s": 1}), strategy)


def test_a_slip_in_a_fields_name_is_not_taken_for_the_score():
    with pytest.raises(InputError, match=r"'acse'.*did you mean 'aces'"):
        evaluate(NAMED, lambda serve, turn, acse: "big")
    with pytest.raises(InputError, match=r"take `game`, and read game\.target"):
        evaluate(Game(), lambda turn, score, target: 3 if score < target else 0)


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"moves": lambda: {"go": {(0, ("us",)): 1}}}, r"turn 1.*give a tuple \(serve, aces\)"),
        ({"moves": lambda: {"go": {(0, "us"): 1}}}, r"give a tuple \(serve, aces\)"),
        ({"moves": lambda: {"go": {(0, ("us", "many")): 1}}}, "aces starts as an integer"),
        ({"parameters": {"aces": 1}}, "taken by a field"),
        ({"start_state": {"score": 0}}, "'score' is taken"),
        ({"start_state": {"two words": 0}}, "cannot name"),
        ({"start_state": {"a": 0.5}}, "is not a state"),
        ({"start_state": {}}, "names no field"),
    ],
)
def test_bad_fields_are_refused(changes, message):
    with pytest.raises(InputError, match=message):
        solve(replace(NAMED, **changes))


@pytest.mark.parametrize(
    "text",
    [
        "turn,score,serve,aces,move\n2,2,us,1,big",
        "Aces;Serve;Turn;Score;Move\n1;US;2;2;big",
        'turn,score,state,serve,aces,move\n2,2,"us, 1",us,1,big',
        'turn,score,state,serve,aces,move\n2,2,,us,1,big\n2,2,"them, 1",,,safe',
    ],
)
def test_a_table_may_give_the_state_by_its_fields(text):
    def rule(turn, state):
        return "big" if turn == 1 or (turn, state) == (2, ("us", 1)) else "safe"

    header, *rows = text.splitlines()
    mark = ";" if ";" in header else ","
    first = {"turn": "1", "score": "0", "move": "big"}
    rows.append(mark.join(first.get(name.lower(), "") for name in header.split(mark)))
    table = StrategyTable("\n".join([header, *rows]).encode(), "safe")
    assert evaluate(NAMED, table, exact=True).value == evaluate(NAMED, rule, exact=True).value


def test_a_fields_column_serves_only_its_own_value():
    table = StrategyTable(b"turn,score,serve,aces,move\n1,0,us,5,big", "safe")
    assert evaluate(NAMED, table).value == evaluate(NAMED, lambda: "safe").value
    assert "match no position" in table.warning()


@pytest.mark.parametrize(
    "text",
    [b"turn,score,serve,move\n1,0,us,big", b"turn,score,state,serve,aces,move\n1,0,us 0,us,1,big"],
)
def test_a_table_with_some_fields_or_two_states_is_refused(text):
    with pytest.raises(InputError, match="row 2: give all of serve, aces or none"):
        evaluate(NAMED, StrategyTable(text, "safe"))


def test_with_no_last_turn_a_row_of_small_numbers_is_no_heading_of_turns():
    def moves(a, b):
        return {} if b > 3 else {3: {(1, (a, b + 1)): 1}, 4: {(2, (a, b + 1)): 1}}

    game = Game(turns="unlimited", moves=moves, start_state={"a": 1, "b": 2}, payoff=lambda: 0)
    table = StrategyTable(b'state,a,b,move\n"[1, 2]",1,2,3\n"[1, 3]",1,3,4', None)
    assert evaluate(game, table).mean_score == 3
