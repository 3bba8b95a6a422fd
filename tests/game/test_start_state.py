"""A list as `start_state` is one state. One that was meant as a sweep is refused."""

from fractions import Fraction

import pytest

import oracle
from coingame import Game, InputError, solve
from support import coingame, configured, table

HALF = Fraction(1, 2)
SERVE = """
def serve(state):
    p = 0.75 if state == "us" else 0.25
    return {"play": {(1, "us"): p, (-1, "them"): 1 - p}}
"""


def serve(state):
    p = Fraction(3 if state == "us" else 1, 4)
    return {"play": {(1, "us"): p, (-1, "them"): 1 - p}}


def hands_back(state):
    return {"play": {(1, state): HALF, (0, "them" if state == "us" else "us"): HALF}}


def later(turn, state):
    return serve(state) if turn > 1 else {"wait": {0: 1}}


def by_ground(state):
    return {"play": {1 + (state == "home"): HALF, 0: HALF}}


@pytest.mark.parametrize(
    ("start", "rules"),
    [
        (["us", "them"], {"moves": serve}),
        (["us"], {"moves": serve}),
        (["us", "them"], {"moves": hands_back}),
        (["us", "them"], {"moves": later}),
        (["us", "them"], {"moves": lambda: serve("us")}),
        (["home", "away"], {"moves": by_ground}),
        (["us", "them"], {"moves": lambda state: {"go": {{"us": 1, "them": 0}[state]: 1}}}),
        ([0, 1, 2], {"moves": lambda state: {"go": {(state, state + 1): 1}}}),
        ([[0, 1], [2, 3]], {"moves": lambda state: {"go": {state[0] * state[1]: 1}}}),
        (["us", "them"], {"payoff": lambda score, state: score > 0 or state == "us"}),
    ],
)
def test_a_list_of_states_is_refused(start, rules):
    with pytest.raises(InputError, match=r"a list is one state.*rows: \[\{start_state: "):
        solve(Game(turns=3, start_state=start, **rules))


def choose_a_door(state):
    if isinstance(state, tuple):
        return {door: {(0, door): 1} for door in state}
    return {"open": {state: HALF, 0: HALF}}


def swap(state):
    server, receiver = state
    return {"play": {(int(server == "us"), (receiver, server)): HALF, 0: HALF}}


def spend(state):
    return {c: {(c, tuple(o for o in state if o != c)): HALF, 0: HALF} for c in state}


def until_done(turn, state):
    if state == "done":
        return {}
    return {"go": {(1, "done"): HALF, 0: HALF}} if turn < 3 else {"go": {state[0]: 1}}


@pytest.mark.parametrize(
    ("start", "rules"),
    [
        ((3, 5), {"moves": choose_a_door}),
        (("us", "them"), {"moves": swap}),
        ((1, 2, 3), {"moves": spend}),
        ((2, "fresh"), {"moves": until_done}),
        ((0, 0), {"moves": lambda state: {} if state == 0 else {"go": {(2, 0): HALF, 1: HALF}}}),
        ((1, 2), {"moves": lambda state: {"go": {state[0]: HALF, -state[1]: HALF}}}),
        (("a", "b"), {"moves": lambda state: {"go": {1 + (state == ("a", "b")): HALF, 0: HALF}}}),
        ((1, 2), {"max_coins": 2, "payoff": lambda score, state: state[score > 0]}),
        ((1, 2), {"max_coins": 2, "payoff": lambda score: abs(score)}),
    ],
)
def test_a_state_that_is_a_tuple_is_played(start, rules):
    game = Game(turns=3, target=1, start_state=list(start), **rules)
    assert solve(game, exact=True).value == oracle.solver(game, "win")(1, 0, start)[0]


def test_the_plan_refuses_it_and_its_fix_plays_both(tmp_path):
    def config(states):
        settings = f"turns: 1, target: 0, moves: 'g.py:serve', strategies: optimal, {states}"
        configured(tmp_path, f"games: 0\ndraw: []\nexperiments: {{g: {{{settings}}}}}")

    (tmp_path / "g.py").write_text(SERVE)
    config("start_state: [us, them]")
    config(coingame("plan", cwd=tmp_path, status=2).stderr.partition("like ")[2].strip())
    coingame("run", "check", cwd=tmp_path)
    summary = table(tmp_path, "g")
    assert dict(zip(summary.start_state, summary.value, strict=True)) == {
        '"us"': 0.75,
        '"them"': 0.25,
    }
