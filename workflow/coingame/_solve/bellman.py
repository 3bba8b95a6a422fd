"""The recursions: the value of best play, the value of a policy, and where a policy leads.

The article's equation is `best_values`:

    V(turn, position) = max over moves of  Σ chance × V(turn + 1, position after the outcome)

After the last turn, V is the payoff. In the opponent's positions, min stands for max. Each engine
has a faster loop for this equation. With no last turn, V is the same on both sides of it.
"""

from collections.abc import Iterable, Iterator, Sequence

import numpy as np
from numpy.typing import DTypeLike

from coingame._game.moves import Array
from coingame._solve.protocol import MDP, Stage, endless_stage
from coingame._solve.vectors import DecisionRule, TabularPolicy, Vector, total


def best_values(stages: Sequence[Stage], payoff: Vector) -> Iterator[Vector]:
    """V before each stage, from the last to the first."""
    value = payoff
    for stage in reversed(stages):
        move_values, firsts = stage.expect(value), stage.first_move[:-1]
        highest, lowest = (f.reduceat(move_values, firsts) for f in (np.maximum, np.minimum))
        value = _by_position(stage, np.where(stage.theirs, lowest, highest))
        yield value


def policy_values(
    stages: Sequence[Stage], rules: Iterable[DecisionRule], payoff: Vector
) -> Iterator[Vector]:
    """A policy's value before each stage, from the last: the mean over the moves that it plays."""
    value = payoff
    for stage, rule in reversed(list(zip(stages, rules, strict=False))):
        played = _played(stage, rule, value.entries.dtype)
        terms = [chance * stage.expect(value, move) for move, chance in played]
        value = _by_position(stage, np.sum(terms, axis=0))
        yield value


def worst_values(
    stages: Sequence[Stage], rules: Iterable[DecisionRule], payoff: Vector
) -> Iterator[Vector]:
    """A policy's value before each stage, from the last, if each reply does it the most harm."""
    value = payoff
    for stage, rule in reversed(list(zip(stages, rules, strict=False))):
        (own,) = policy_values([stage], [rule], value)
        (best,) = best_values([stage], value) if stage.theirs.any() else [own]
        value = _by_position(stage, np.where(stage.theirs, best.entries, own.entries))
        yield value


def reach_chances(mdp: MDP, policy: TabularPolicy, kind: type = float) -> Iterator[Vector]:
    """The chance that play comes to each position: before each stage, and then at the end.

    With no last turn, play can come back, so the first of the two is a mean number of visits.
    """
    if endless := endless_stage(mdp):
        yield (visits := endless.visits(policy.first_rule, kind))
        yield Vector(0, np.where(np.fromiter(map(bool, mdp.labels), bool), 0, visits.entries))
        return
    stages = mdp.stages
    reach = _by_position(stages[0], np.ones(1, kind))
    for stage, rule in zip(stages, policy.rules(), strict=False):
        yield reach
        reach = advance(stage, rule, reach)
    yield reach


def advance(stage: Stage, rule: DecisionRule, reach: Vector) -> Vector:
    """The chances of the positions after `stage`, from those before it."""
    if len(rule) == 1:  # Each position's one move has all of its chance.
        return stage.push(reach, rule[0][0])
    ids, kind = np.array(reach.ids), reach.entries.dtype
    shares = ((reach.entries * chances.at(ids).astype(kind), moves) for moves, chances in rule)
    return total([stage.push(Vector(reach.first, share), moves) for share, moves in shares])


def _by_position(stage: Stage, entries: Array) -> Vector:
    return Vector(int(stage.ids[0]), entries)


def _played(stage: Stage, rule: DecisionRule, kind: DTypeLike) -> Iterator[tuple[Array, Array]]:
    """Indices in an array by move, with their chances. Any move will do where play never comes."""
    ids, first_move = stage.ids, stage.first_move[:-1]
    for moves, chances in rule:
        yield first_move + moves.at(ids).clip(0), chances.at(ids).astype(kind)
