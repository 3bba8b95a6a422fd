"""Where a strategy gives up most against best play."""

import heapq
from typing import NamedTuple

import numpy as np

from coingame._game.moves import Move
from coingame._game.states import State
from coingame._solving.export import states
from coingame._solving.policy import Policy
from coingame._solving.solution import Solution


class Mistake(NamedTuple):
    regret: float
    turn: int
    score: int
    state: State
    move: Move
    best_moves: tuple[Move, ...]
    reach_probability: float


def costliest_mistakes(solution: Solution, policy: Policy, count: int) -> list[Mistake]:
    """Over all positions, chance of reaching × value given up there sums to the regret."""
    worst = []
    for some in states(solution, policy, every=True):
        for index in np.argsort(-some.regret, kind="stable")[:count].tolist():
            if cost := float(some.regret[index]):
                where = (
                    some.turn,
                    int(some.scores[index]),
                    some.states[index] if some.states else None,
                )
                worst.append((cost, where, float(some.reach[index])))
    return [
        Mistake(cost, *where, policy.move(*where), solution.best_moves(*where), reach)
        for cost, where, reach in heapq.nlargest(count, worst, key=lambda m: (m[0], *m[1][:2]))
    ]
