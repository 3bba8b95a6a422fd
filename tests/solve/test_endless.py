"""Games with no last turn: published values, slow ones, and what is refused."""

import warnings
from dataclasses import replace
from fractions import Fraction
from functools import partial

import numpy as np
import pytest

from coingame import Game, InputError, evaluate, simulate, solve
from coingame._reading import limits
from coingame._solve.general import endless

HALF = Fraction(1, 2)
Endless = partial(Game, turns="unlimited")


def pig_moves(state, goal):
    who, bank, rival, pot = state
    if bank + pot >= goal:
        return {}
    roll = {(0, (who, bank, rival, pot + face)): 1 / 6 for face in range(2, 7)}
    return {
        "roll": roll | {(0, (1 - who, rival, bank, 0)): 1 / 6},
        "hold": {(0, (1 - who, rival, bank + pot, 0)): 1},
    }


def pig(goal, **more):
    rules = {"mover": lambda state: state[0], "payoff": lambda state: 1 - state[0]}
    return Endless(
        moves=pig_moves, start_state=(0, 0, 0, 0), parameters={"goal": goal}, **rules | more
    )


def hold_at_20(game, turn, score, state):
    assert turn is score is None
    return "hold" if state[3] >= 20 else "roll"


def test_pig():
    solution = solve(game := pig(100))
    assert round(solution.value, 10) == 0.5305927253
    for (bank, rival), least in {(0, 0): 21, (0, 50): 29, (50, 0): 15}.items():
        moves = [solution.policy.move(state=(0, bank, rival, pot)) for pot in range(2, 40)]
        assert 2 + moves.index("hold") == least
    del solution
    assert round(evaluate(game, hold_at_20).worst_value, 10) == 0.4776180276


def test_pig_against_one_who_holds_at_20():
    outcomes = evaluate(pig(100, opponent=hold_at_20), hold_at_20)
    assert round(outcomes.value, 10) == 0.5346983262
    assert round(outcomes.value + outcomes.regret, 10) == 0.5873676212


def test_project_euler_232():
    def moves(state):
        who, first, second = state
        if max(first, second) >= 100:
            return {}
        if who:
            return {"toss": {(0, (0, first + 1, second)): HALF, (0, (0, first, second)): HALF}}
        return {
            n: {
                (0, (1, first, second + 2 ** (n - 1))): HALF**n,
                (0, (1, first, second)): 1 - HALF**n,
            }
            for n in range(1, 9)
        }

    rules = {"mover": lambda state: state[0], "payoff": lambda state: state[2] >= 100}
    assert (
        round(solve(Endless(moves=moves, start_state=(1, 0, 0), **rules)).value, 10) == 0.8364855558
    )


@pytest.mark.filterwarnings("ignore:floats cannot tell")
def test_project_euler_640():
    def moves(state):
        cards, x, y = state
        if x:
            return {card: {(0, (cards ^ 1 << card - 1, 0, 0)): 1} for card in (x, y, x + y)}
        dice = [(x, y) for x in range(1, 7) for y in range(x, 7)]
        return {"roll": {(1, (cards, x, y)): (1 + (x < y)) / 36 for x, y in dice}} if cards else {}

    game = Endless(moves=moves, start_state=(4095, 0, 0), payoff=lambda: 0, point_value=-1)
    outcomes = evaluate(game, "optimal")
    assert round(outcomes.mean_score, 8) == round(-outcomes.value, 8) == 50.31792786
    assert (outcomes.regret, outcomes.mean_turns) == (0, pytest.approx(2 * outcomes.mean_score))
    assert outcomes.scores is outcomes.sd_score is outcomes.p_win is None


def tennis(state, fold=True):
    ours, theirs = (3, 3) if fold and state == (4, 4) else state
    if max(state) >= 4 and abs(ours - theirs) >= 2:
        return {}
    return {"play": {(0, (ours + 1, theirs)): 0.6, (0, (ours, theirs + 1)): 0.4}}


def test_tennis():
    game = Endless(moves=tennis, start_state=(0, 0), payoff=lambda state: state[0] > state[1])
    assert solve(game, exact=True).value == Fraction(29889, 40625)
    assert evaluate(game, "all_in", exact=True).value == Fraction(29889, 40625)


def stakes(score, up=0.4, down=0.6):
    if score in (0, 100):
        return {}
    return {0: {0: 1}} | {n: {n: up, -n: down} for n in range(1, 1 + min(score, 100 - score))}


@pytest.mark.parametrize("ties", ["win", "fewest", "most"])
def test_sutton_and_bartos_gambler_never_stakes_nothing(ties):
    solution = solve(game := Endless(moves=stakes, head_start=51, target=99.5), ties)
    assert round(solution.value, 10) == 0.4030984372
    assert solution.best_moves(score=51) == (0, 1, 49)
    assert all(solution.policy.move(score=score) for score in range(1, 100))
    outcomes = evaluate(game, solution.policy)
    assert (list(outcomes.scores), outcomes.p_win) == ([0, 100], pytest.approx(solution.value))


def walk(size, up, **more):
    def moves(score):
        chances = {} if score in (0, size) else up(score)
        return {move: {1: p, -1: 1 - p} for move, p in chances.items()}

    return Endless(moves=moves, target=size - HALF, **{"head_start": size // 3} | more)


def test_a_long_fair_walk():
    outcomes = evaluate(game := walk(30_000, lambda _: {"on": 0.5}), "optimal")
    assert solve(game).value == pytest.approx(1 / 3, abs=1e-12) == outcomes.value
    assert outcomes.mean_turns == pytest.approx(10_000 * 20_000, rel=1e-11)


@pytest.mark.parametrize("size", [300, 6000])
def test_a_walk_that_is_drawn_to_the_middle_for_aeons(size):
    game = walk(size, lambda score: {"on": 0.5 + 0.05 * np.sign(size / 2 - score)})
    assert solve(game).value == pytest.approx(0.5, abs=1e-9 if size == 300 else 1e-12)
    with pytest.raises(InputError, match="mean turns of a simulated game"):
        simulate(game, "optimal")


@pytest.mark.filterwarnings("ignore:floats cannot tell")
def test_an_edge_too_small_to_see_in_one_move_is_taken():
    edge, size = Fraction(1, 10**12), 30_000
    game = walk(size, lambda _: {"fair": HALF, "better": HALF + edge})
    odds = np.log1p(float(-2 * edge / (HALF + edge)))
    truth = np.expm1(odds * size / 3) / np.expm1(odds * size)
    assert truth - 1 / 3 > 1e-8
    assert solve(game).value == pytest.approx(truth, abs=1e-11) == evaluate(game, "optimal").value


@pytest.mark.filterwarnings("ignore:floats cannot tell")
def test_a_game_that_is_all_but_won_needs_no_exact_arithmetic(monkeypatch):
    def moves(score):
        return {n: {n: 0.55, -n: 0.45} for n in range(1, 1 + min(score, 3000 - score, 5))}

    monkeypatch.setattr(limits, "EXACT_WORK", limits.Limit("exact work", 0, ""))
    game = Endless(moves=moves, head_start=10, target=2999.5)
    assert solve(game).value == pytest.approx(1 - (9 / 11) ** 10, abs=1e-10)


def test_a_choice_that_is_met_for_aeons_is_made_exactly_or_refused():
    def well(size):
        def up(score):
            return (
                {"on": 0.4 if score > size else 0.6} if score != size else {"even": 0.5, "up": 0.7}
            )

        return walk(2 * size, up, head_start=size)

    assert solve(well(400)).value == pytest.approx(0.7, abs=1e-10)
    with pytest.raises(InputError, match="ends too rarely"):
        solve(well(40_000))


@pytest.mark.parametrize("work", [0, limits.SETTLING_WORK])
def test_waiting_is_best_however_long_it_takes(work, monkeypatch):
    monkeypatch.setattr(limits, "SETTLING_WORK", work)
    rare = Fraction(1, 10**20)
    table = {
        "here": {"quit": {(1, "end"): HALF, (-1, "end"): HALF}, "wait": {(0, "there"): 1}},
        "there": {"back": {(0, "here"): 1 - rare, (1, "end"): rare}},
    }
    with warnings.catch_warnings(action="ignore"):
        solution = solve(Endless(moves=lambda state: table.get(state, {}), start_state="here"))
        assert (solution.value, solution.policy.move()) == (pytest.approx(1), "wait")


def test_many_turns_do_not_stand_for_no_last_one():
    table = {0: {"wait": {(0, 1): 1}, "stop": {(0, 2): 1}}, 1: {"back": {(0, 0): 1}}, 2: {}}
    rules = {"moves": lambda state: table[state], "payoff": lambda state: [0.75, 0.75, 0.5][state]}
    assert solve(Game(turns=1000, start_state=0, **rules)).value == 0.75
    assert solve(Endless(start_state=0, **rules)).value == 0.5


def test_the_iterative_solver_agrees_with_elimination(monkeypatch):
    game = pig(12)
    truth = evaluate(game, hold_at_20, exact=True)
    monkeypatch.setattr(endless, "_SPARSE_STEPS", 10)
    found = evaluate(game, hold_at_20)
    for name in "value", "regret", "worst_value", "mean_turns":
        assert getattr(found, name) == pytest.approx(float(getattr(truth, name)), rel=1e-11)


def test_a_move_that_only_leads_to_a_loop_stays():
    table = {
        0: {"on": {(0, 1): 1}, "out": {(0, 2): 1}},
        1: {"wait": {0: 1}, "out": {(0, 2): 1}, "bad": {(0, 0): HALF, (0, 3): HALF}},
    }
    game = Endless(
        moves=lambda state: table.get(state, {}), payoff=lambda state: state == 2, start_state=0
    )
    assert [solve(game).policy.move(state=state) for state in table] == ["on", "out"]


def test_a_borrowed_policy_is_asked_even_where_its_own_game_never_comes():
    small, large = pig(10), replace(pig(10), start_state=(0, -3, 0, 0))
    assert evaluate(large, solve(small).policy, exact=True).regret == 0
    bold = solve(Endless(moves=stakes, head_start=50, target=99.5), "most").policy
    kind = Endless(moves=lambda score: stakes(score, 0.6, 0.4), head_start=50, target=99.5)
    assert evaluate(kind, bold).value == pytest.approx(0.6)
    with pytest.raises(InputError, match="for unlimited turns, and not 9"):
        evaluate(replace(small, turns=9), solve(small).policy)


def test_points_are_paid_as_they_come():
    def dice(state):
        return {} if state else {"roll": {(1, 1): 1 / 6, 1: 5 / 6}, "pay": {(7, 1): 1}}

    game = Endless(moves=dice, start_state=0, payoff=lambda: 10, point_value=-1, head_start=1)
    solution = solve(game, exact=True)
    assert (solution.value, solution.value_at(score=0)) == (3, 4)
    assert solution.move_values(score=3) == {"roll": 1, "pay": 0}
    outcomes = evaluate(replace(game, opponent={0: HALF, 1: HALF}), "optimal", exact=True)
    assert (outcomes.value, outcomes.mean_score, outcomes.mean_turns) == (6, 4, 6)
    frame = solve(game).to_frame()
    assert frame[["turn", "turns", "score"]].isna().all(axis=None)
    assert list(frame[["value", "visits"]].iloc[0]) == pytest.approx([3, 6])


def test_paths_follow_the_rules_and_more_keep_the_first():
    few, many = (simulate(pig(20), hold_at_20, 10, paths=n).paths for n in (5, 2000))
    assert few.equals(many[many.path <= 5]) and many.turn.isna().all()
    assert len(many) / 2000 == pytest.approx(evaluate(pig(20), hold_at_20).mean_turns, rel=0.05)
    for _, path in few.groupby("path"):
        states = [tuple(eval(state)) for state in path.state]
        for here, move, there in zip(states, path.move_name, states[1:], strict=False):
            assert (0, there) in pig_moves(here, 20)[move]


def test_a_game_keeps_its_facts_when_it_is_copied():
    game = Endless(moves=stakes, head_start=51, target=99.5)
    assert (game.turns, game.target, replace(game)) == (None, 99.5, game)
    assert (replace(game, turns=4).target, replace(game, target=3).target) == (99.5, 3)
    assert not replace(pig(5), head_start=1).has_target and Endless(moves=stakes).target == 0


def two_states(ours, theirs, **more):
    table = {0: ours, 1: theirs}
    rules = {"payoff": lambda state: state == "won", "start_state": 0, "mover": lambda state: state}
    return lambda: solve(Endless(moves=lambda state: table.get(state, {}), **rules | more))


def to(state, points=0):
    return {(points, state): 1}


REFUSED = {
    "state 1: you cannot force": two_states(
        {"on": to(1), "up": to("won")}, {"wait": to(1), "up": to("won")}
    ),
    "state 1: neither side gains": two_states(
        {"pass": to(1), "resign": to("lost")}, {"pass": to(0), "resign": to("won")}
    ),
    "state 0: points can be gained for ever": two_states(
        {"again": to(0, 1), "up": to("won")}, {}, point_value=1
    ),
    "neither side gains by ending": lambda: solve(pig(10, payoff=lambda state: state[0])),
    r"mover \(<lambda>\): at state 0: it returned False; return 0": two_states(
        {"up": to("won")}, {}, mover=lambda: False
    ),
    "it returned 2": two_states({"up": to("won")}, {}, mover=lambda: 2),
    "strategy all_in: at score 51: .*never end": lambda: evaluate(
        Endless(moves=lambda score: dict(reversed(stakes(score).items())), head_start=51), "all_in"
    ),
    r"state \(\d+, \d+\): the game is past the limit .* deuce": lambda: solve(
        Endless(moves=lambda state: tennis(state, fold=False), start_state=(0, 0))
    ),
    "characters in one of its states": lambda: solve(
        Endless(moves=lambda state: {"on": to(state + "x")}, start_state="")
    ),
    "has no `turn`": lambda: solve(Endless(moves=lambda turn: {})),
    "unlimited needs a function": Endless,
    "mover needs a function": lambda: Game(mover=lambda: 0),
    "give `target` instead": lambda: Endless(moves=stakes, opponent_rate=1),
    "not gains": lambda: pig(5, opponent={1: 1}),
    "turn: this game has no last turn": lambda: solve(pig(5)).value_at(1, 0),
    "turn: it is missing": lambda: solve(Game()).value_at(score=0),
}


@pytest.mark.parametrize("message", REFUSED)
def test_each_fault_is_named(message):
    with pytest.raises(InputError, match=message):
        REFUSED[message]()
