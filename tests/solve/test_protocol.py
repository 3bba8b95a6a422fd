"""What is written once for both engines, on policies that mix their moves."""

import random
from collections import Counter
from fractions import Fraction
from itertools import count

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import oracle
from coingame._solve import bellman
from coingame._solve.decisions import decisions
from coingame._solve.endings import evaluate
from coingame._solve.engines import solver_for
from coingame._solve.protocol import stages_a_turn, turn_of
from coingame._solve.vectors import MOVE, Profile, TabularPolicy, Vector, VectorByTurn

BRANCHES = 3


def close(number):
    return pytest.approx(float(number), rel=1e-10, abs=1e-12)


def mix(seed, turn, position, moves):
    """Arbitrary pairs of a move's index and its chance, always the same for the same arguments."""
    dice = random.Random(repr([seed, turn, position]))
    weights = [1, *(dice.randint(0, 2) for _ in range(BRANCHES - 1))]
    return [(dice.randrange(max(1, moves)), Fraction(w, sum(weights))) for w in weights]


def mixed_policy(mdp, own_seed, replies=None):
    """The opponent mixes too, unless their `replies` are given."""
    branches = [([], []) for _ in range(BRANCHES)]
    for step, stage in enumerate(mdp.stages):
        turn, is_reply = turn_of(mdp.game, step), step % stages_a_turn(mdp.game)
        seed = -own_seed if is_reply else own_seed
        sizes, first = np.diff(stage.first_move).tolist(), int(stage.ids[0])
        mixes = [mix(seed, turn, *pair) for pair in zip(stage.positions(), sizes, strict=True)]
        if is_reply and replies:
            moves = replies.pure_moves.on(step).entries
            mixes = [[(move, Fraction(1, BRANCHES))] * BRANCHES for move in moves]
        for (moves, chances), pairs in zip(branches, zip(*mixes, strict=True), strict=True):
            moves.append(Vector(first, np.array([move for move, _ in pairs], MOVE)))
            chances.append(Vector(first, np.array([chance for _, chance in pairs])))
    return TabularPolicy([tuple(map(VectorByTurn.of, branch)) for branch in branches])


def naive_endings(game, seed):
    """The chance of each final score and state, when both sides mix."""
    chances, ended = {oracle.start(game): Fraction(1)}, Counter()
    for turn in range(1, game.turns + 1):
        moved, replied = Counter(), Counter()
        for here, chance in chances.items():
            if not (moves := list(oracle.moves(game, turn, *here).values())):
                ended[here] += chance
                continue
            for move, share in mix(seed, turn, here, len(moves)):
                for change, state, p in moves[move]:
                    moved[here[0] + change, state] += chance * share * p
        for (score, state), chance in moved.items():
            replies = oracle.replies(game, turn, score)
            for reply, share in mix(-seed, turn, (score, state), len(replies)):
                for gain, p in replies[reply]:
                    replied[score - gain, state] += chance * share * p
        chances = +replied
    return ended + chances


@settings(max_examples=100)
@given(oracle.any_games, st.integers(1, 999))
def test_both_sides_can_mix(game, seed):
    mdp = solver_for(game).mdp
    profile = Profile("mixed", mixed_policy(mdp, seed))
    scores, value = Counter(), 0
    for (score, state), chance in naive_endings(game, seed).items():
        scores[score] += chance
        value += chance * oracle.worth(game, score, state)

    exact, floats = evaluate(mdp, profile, exact=True), evaluate(mdp, profile)
    assert dict(zip(exact.scores, exact.weights, strict=True)) == scores
    assert exact.value().value == value
    assert list(floats.weights) == [close(chance) for chance in exact.weights]
    payoff = mdp.payoffs.value_function(exact=False).value
    *_, from_the_start = bellman.policy_values(mdp.stages, profile.policy.rules(), payoff)
    assert from_the_start.entries.tolist() == [close(value)]


@given(oracle.any_games, st.integers(1, 999))
def test_the_losses_of_a_mixed_policy_sum_to_its_regret(game, seed):
    solver = solver_for(game)
    profile = Profile("mixed", mixed_policy(solver.mdp, seed, solver.policy))
    best = oracle.solver(game, "win")(1, *oracle.start(game))[0]
    regret = best - evaluate(solver.mdp, profile, exact=True).value().value
    losses = sum(some.regret.sum() for some in decisions(solver, profile))
    assert losses == close(regret)


@given(oracle.games, st.booleans())
def test_the_plain_engines_loop_is_the_bellman_equation(game, exact):
    solver = solver_for(game, exact=exact)
    stages, final = solver.mdp.stages, solver.mdp.payoffs.value_function(exact)
    for step, value in zip(count(game.turns - 1, -1), bellman.best_values(stages, final.value)):
        expected = value.entries.tolist()
        found = solver.values(step).value.at(stages[step].ids).tolist()
        assert found == (expected if exact else list(map(close, expected)))
