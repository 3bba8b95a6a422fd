"""Games with a mover or no last turn, on seeded random games that are full of loops and ties."""

from collections import Counter
from fractions import Fraction
from functools import cache

import pytest

from coingame import InputError, evaluate, simulate, solve
from coingame._reading import limits
from two_sided_oracle import ENDS, Rules, paid

pytestmark = pytest.mark.filterwarnings("ignore:floats cannot tell")
KINDS = [(sides, point_value) for sides in (1, 2) for point_value in (0, Fraction(-1, 4))]
SEEDS = range(120)


def close(number):
    return pytest.approx(float(number), rel=1e-11, abs=1e-12)


def as_function(mixes):
    return lambda _game, _turn, _score, state: mixes[state]


def played_by(rules, policy):
    return {s: {policy.move(state=s): 1} for s in rules.states if s not in ENDS}


@cache
def solvable(sides, point_value):
    """The games that are not refused. Each refusal is checked on the way."""
    found, refusals = [], Counter()
    for seed in SEEDS:
        rules = Rules(seed, sides, point_value)
        ours, theirs = rules.guaranteed(0), rules.guaranteed(1)
        try:
            solve(rules.game())
        except InputError as error:
            cause = str(error).split(": ")[1][:12]
            refusals[cause] += 1
            assert (cause == "you cannot f") == (not ours), seed
            assert cause != "neither side" or ours != theirs, seed
            assert cause in ("you cannot f", "neither side") or point_value, seed
        else:
            # Unless delay costs points, it must not matter which side has to end the game.
            assert ours and (point_value or sides == 1 or theirs in ([], ours)), seed
            found.append(rules)
    assert len(found) > len(SEEDS) / 3 and refusals["you cannot f"]
    return found


@pytest.mark.parametrize("arithmetic", ["exact", "floats", "floats alone"])
@pytest.mark.parametrize("kind", KINDS, ids=str)
def test_best_play_is_the_best_that_ends_the_game(kind, arithmetic, monkeypatch):
    games, exact = solvable(*kind), arithmetic == "exact"
    if arithmetic == "floats alone":
        monkeypatch.setattr(limits, "SETTLING_WORK", 0)
    same = (lambda number: number) if exact else close
    for number, rules in enumerate(games):
        ties, truth = ["win", "fewest", "most"][number % 3], rules.guaranteed(0)
        solution, usual = solve(rules.game(), ties, exact), {}
        played = played_by(rules, solution.policy)
        for state in rules.states:
            assert solution.value_at(score=0, state=state) == same(truth[state])
            values = rules.move_values(state, truth)
            assert solution.move_values(state=state) == {m: same(v) for m, v in values.items()}
            best = tuple(move for move, value in values.items() if value == truth[state])
            assert solution.best_moves(state=state) == best
            if rules.side.get(state) == 0:
                usual[state] = {best[-1 if ties == "most" else 0]: 1}
        assert rules.ends(played) and rules.values(played) == truth
        if all(rules.ends(usual | other) for other in rules.strategies(1)):
            assert usual.items() <= played.items()


@pytest.mark.parametrize("kind", KINDS, ids=str)
def test_a_mixed_strategy_is_evaluated_or_refused(kind):
    for seed, rules in enumerate(solvable(*kind)):
        game, mixes = rules.game(), rules.made_up_mixes(0, seed)
        played = played_by(rules, solve(game).policy) | mixes
        if not rules.ends(played, 0):
            with pytest.raises(InputError, match=r"strategy <lambda>: at state \d: .*never end"):
                evaluate(game, as_function(mixes))
            continue
        value, others = rules.values(played, 0)[0], rules.strategies(1)
        truth = {
            "value": value,
            "regret": rules.guaranteed(0)[0] - value,
            "mean_turns": rules.totals(played, lambda _: 0, lambda _: 1, 0)[0],
            "mean_score": rules.totals(played, lambda _: 0, int, 0)[0],
            "worst_value": None,
        }
        if game.mover and all(rules.ends(mixes | other, 0) for other in others):
            truth["worst_value"] = min(rules.values(mixes | other, 0)[0] for other in others)
        exact, floats = (evaluate(game, as_function(mixes), exact) for exact in (True, False))
        for name, figure in truth.items():
            assert getattr(exact, name) == figure, name
            assert getattr(floats, name) == (figure if figure is None else close(figure)), name
        if seed % 4 == 0:
            sample = simulate(game, as_function(mixes), games=4000)
            assert sample.mean_turns == pytest.approx(floats.mean_turns, rel=0.1)
            assert sample.value == pytest.approx(floats.value, rel=0.15, abs=0.1)


@pytest.mark.parametrize("point_value", [0, Fraction(-1, 4)])
def test_best_play_against_a_function(point_value):
    solved = 0
    for seed in SEEDS:
        rules = Rules(seed, 2, point_value)
        mixes = rules.made_up_mixes(1, seed)
        if not mixes or not (ending := [s for s in rules.strategies(0) if rules.ends(s | mixes)]):
            continue
        try:
            value = solve(rules.game(opponent=as_function(mixes)), exact=True).value
        except InputError as error:
            assert point_value and "gained for ever" in str(error)
        else:
            assert value == max(rules.values(own | mixes)[0] for own in ending)
            solved += 1
    assert solved > len(SEEDS) / 4


@pytest.mark.parametrize("seed", range(60))
def test_a_mover_with_a_last_turn(seed):
    rules = Rules(seed, 2, Fraction(seed % 2, 4))
    own, other = (rules.made_up_mixes(side, seed) for side in (0, 1))
    game = rules.game(turns=3, mover=lambda state: rules.side[state])
    solution = solve(game, exact=True)
    for state in rules.states:
        assert solution.value_at(2, 0, state) == rules.value_with(2, state)
    assert solve(game).value == close(solution.value) == close(rules.value_with(3, 0))
    assert evaluate(game, solution.policy, exact=True).value == solution.value
    assert evaluate(game, as_function(own), True).worst_value == rules.value_with(3, 0, own)
    game = rules.game(turns=3, mover=game.mover, opponent=as_function(other))
    assert solve(game, exact=True).value == rules.value_with(3, 0, other)
    assert evaluate(game, as_function(own), True).value == rules.value_with(3, 0, own | other)


@pytest.mark.parametrize("sides", [1, 2])
def test_of_the_best_moves_that_end_the_game_the_likeliest_to_win_is_played(sides):
    points = {"win": 1, "draw": 0, "loss": -1}
    for rules in solvable(sides, 0):

        def moves(state, table=rules.table):
            totals = {move: Counter() for move in table[state]}
            for move, outcomes in table[state].items():
                for (_, after), p in outcomes.items():
                    totals[move][points.get(after, 0), after] += p
            return totals

        game = rules.game(moves=moves, payoff=None)
        truth, played = rules.guaranteed(0), played_by(rules, solve(game).policy)
        each = (played | own for own in rules.strategies(0))
        best = [p for p in each if rules.ends(p) and rules.values(p) == truth]
        wins = max(rules.totals(p, lambda end: paid(end) == 1, lambda _: 0)[0] for p in best)
        outcomes = evaluate(game, "optimal", exact=True)
        assert (outcomes.value, outcomes.p_win) == (truth[0], wins)
