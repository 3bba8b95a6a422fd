"""CPU time and memory of Pig to 100, which has two sides and no last turn."""

import math
import resource
from collections.abc import Iterator
from functools import partial

from coingame import Game, solve
from kernels import Row, race, row, timed

GOAL = 100
State = tuple[int, int, int, int]


def moves(state: State) -> dict[str, dict[tuple[int, State], float]]:
    who, bank, rival, pot = state
    if bank + pot >= GOAL:
        return {}
    roll = {(0, (who, bank, rival, pot + face)): 1 / 6 for face in range(2, 7)}
    return {
        "roll": roll | {(0, (1 - who, rival, bank, 0)): 1 / 6},
        "hold": {(0, (1 - who, rival, bank + pot, 0)): 1},
    }


def call_each(states: list[State]) -> None:
    for state in states:
        moves(state)


def value_iteration() -> float:
    """As a user would write it. It knows that the sides are alike, so it has half the positions."""
    scores = range(GOAL)
    wins = [[[0.0] * (GOAL - bank) + [1.0] * 6 for _ in scores] for bank in scores]
    change = 1.0
    while change > 1e-11:
        change = 0
        for bank in reversed(scores):
            for rival in reversed(scores):
                row = wins[bank][rival]
                for pot in reversed(range(GOAL - bank)):
                    roll = (1 - wins[rival][bank][0] + sum(row[pot + 2 : pot + 7])) / 6
                    best = max(roll, 1 - wins[rival][bank + pot][0])
                    change, row[pot] = max(change, abs(best - row[pot])), best
    return wins[0][0][0]


def against_peers() -> Iterator[Row]:
    yield "work", "CPU time", "peer", "peer's time", "speed-up"
    sides = {"mover": lambda state: state[0], "payoff": lambda state: 1 - state[0]}
    game = Game(turns="unlimited", moves=moves, start_state=(0, 0, 0, 0), **sides)
    solution = solve(game)
    value, states = solution.value, [state for _, state, _ in solution._solver.mdp.table.nodes]
    name = f"Pig, {len(states):,} positions in {resource.getrusage(0).ru_maxrss / 1e3:,.0f} MB"
    del solution
    (ours, _), (calls, _) = race(lambda: solve(game).policy, partial(call_each, states))
    yield row(name, ours, "calling `moves` once for each", calls)
    theirs, iterated = timed(value_iteration)
    assert math.isclose(value, iterated, rel_tol=1e-9)
    yield row(name, ours, "plain value iteration", theirs)
