"""The loops for a game with no last turn. Each runs compiled on floats, and as it is on Fractions.

A policy is a `share` for each move: the chance of playing it in its position. Its equations are
solved one strongly connected component at a time, by sparse elimination. As Grassmann, Taksar and
Heyman (1985) showed, that needs no subtraction, so it is accurate however slowly the game ends.
"""

from heapq import heappop, heappush
from typing import Any, NamedTuple

import numpy as np

from coingame._game.moves import Array
from coingame._solve.jit import Kernel

DONE, TOO_DENSE = -1, -2  # In place of a position from which play does not end.
BARRED = 7  # The rank of a move that may not be played.


class Chain(NamedTuple):
    """A graph, a policy, and an order in which play only moves back, or stays in its component."""

    first_move: Array
    first_outcome: Array
    node: Array
    chance: Array
    share: Array
    order: Array  # Of the positions to solve for,
    place: Array  # each position's index in that, or -1,
    bounds: Array  # and where each component begins, and then where the last ends.


class Goal(NamedTuple):
    sign: Array  # By position: 1 to seek the most, -1 the least, and 0 to keep the shares.
    allowed: Array  # By move: whether it may be played,
    reward: Array  # what it pays at once,
    noise: Array  # and how much rounding may add to its gain,
    tolerance: Any  # besides this share of the values that it leads to.


def _played(chain: Chain, move: int) -> range:
    """A move's outcomes, or none if the policy does not play it."""
    return range(chain.first_outcome[move], chain.first_outcome[move + (chain.share[move] != 0)])


def _factor(chain: Chain, begin: int, end: int, budget: int) -> tuple[int, Any]:
    """Write a component's I - P as (D - L)(I - U), unless that takes more steps than the `budget`.

    Row i of L is `entries[starts[2i] : starts[2i + 1]]`, in those `columns`, and U's row follows.
    """
    size, zero = end - begin, chain.chance[0] * 0
    row, exits, pivots = np.full(size, zero), np.full(size, zero), np.full(size, zero)
    starts, seen = np.zeros(2 * size + 1, np.int64), np.full(size, -1)
    columns, entries, waiting = [begin][:0], [zero][:0], [begin][:0]
    for i in range(size):
        position = chain.order[begin + i]
        for move in range(chain.first_move[position], chain.first_move[position + 1]):
            for o in _played(chain, move):
                column = chain.place[chain.node[o]] - begin
                if column < 0:
                    exits[i] += chain.share[move] * chain.chance[o]
                    continue
                row[column] += chain.share[move] * chain.chance[o]
                if seen[column] != i:
                    seen[column] = i
                    heappush(waiting, column)
        starts[2 * i + 1] = len(columns)
        while waiting:
            j = heappop(waiting)
            weight, row[j] = row[j], zero
            if j != i:
                columns.append(j)
                entries.append(weight)
            if j > i:
                pivots[i] += weight
            elif j < i:  # Position j is already eliminated, so go on to where it leads.
                starts[2 * i + 1], exits[i] = len(columns), exits[i] + weight * exits[j]
                budget -= starts[2 * j + 2] - starts[2 * j + 1]
                for e in range(starts[2 * j + 1], starts[2 * j + 2]):
                    row[columns[e]] += weight * entries[e]
                    if seen[columns[e]] != i:
                        seen[columns[e]] = i
                        heappush(waiting, columns[e])
        starts[2 * i + 2], pivots[i] = len(columns), pivots[i] + exits[i]
        if budget < 0 or not pivots[i] > 0:
            return TOO_DENSE if budget < 0 else position, (starts, columns, entries, pivots)
        exits[i] /= pivots[i]
        for e in range(starts[2 * i + 1], len(columns)):
            entries[e] /= pivots[i]
    return DONE, (starts, columns, entries, pivots)


def _evaluate(chain: Chain, begin: int, end: int, budget: int, reward: Array, value: Array) -> int:
    """The policy's values in one component, from those beyond it."""
    status, (starts, columns, entries, pivots) = _factor(chain, begin, end, budget)
    if status != DONE:
        return status
    members = chain.order[begin:end]
    for i, position in enumerate(members):
        total = pivots[i] * 0
        for move in range(chain.first_move[position], chain.first_move[position + 1]):
            for o in _played(chain, move):
                beyond = value[chain.node[o]] if chain.place[chain.node[o]] < begin else 0
                total += chain.share[move] * chain.chance[o] * (reward[move] + beyond)
        for e in range(starts[2 * i], starts[2 * i + 1]):
            total += entries[e] * value[members[columns[e]]]
        value[position] = total / pivots[i]
    for i in range(len(members) - 1, -1, -1):
        for e in range(starts[2 * i + 1], starts[2 * i + 2]):
            value[members[i]] += entries[e] * value[members[columns[e]]]
    return DONE


def _improve(chain: Chain, members: Array, goal: Goal, sign: int, value: Array) -> bool:
    """Give one side its best moves. Only a strict gain counts, so play that ends goes on ending."""
    has_changed = False
    for position in members:
        if goal.sign[position] != sign:
            continue
        first, last = chain.first_move[position], chain.first_move[position + 1]
        here, best, chosen = value[position], value[position] * 0, first
        for move in range(first, last):
            if goal.allowed[move] and not chain.share[move]:
                gain, size = goal.reward[move], abs(goal.reward[move])
                for o in range(chain.first_outcome[move], chain.first_outcome[move + 1]):
                    gain += chain.chance[o] * (value[chain.node[o]] - here)
                    size += goal.tolerance and chain.chance[o] * abs(value[chain.node[o]])
                if sign * gain > max(best, goal.noise[move] + goal.tolerance * size):
                    best, chosen = sign * gain, move
        if best:
            chain.share[first:last] = 0
            chain.share[chosen], value[position], has_changed = 1, here + sign * best, True
    return has_changed


def _iterate(
    chain: Chain, component: int, is_solved: bool, budget: int, goal: Goal, value: Array
) -> tuple[int, int]:
    """Strategy iteration (Hoffman and Karp, 1966), from a component whose values may be known.

    The opponent improves until they cannot, and then the player once. Returns where it stopped.
    """
    for index in range(component, len(chain.bounds) - 1):
        begin, end = chain.bounds[index], chain.bounds[index + 1]
        members = chain.order[begin:end]
        for _ in range(1000 + 10 * len(members)):
            status = DONE if is_solved else _evaluate(chain, begin, end, budget, goal.reward, value)
            if status != DONE:
                return index, status
            is_solved = False
            if not (
                _improve(chain, members, goal, -1, value)
                or _improve(chain, members, goal, 1, value)
            ):
                break
        else:  # Rounding keeps the moves changing.
            return index, members[0]
    return 0, DONE


def _visit(
    chain: Chain, component: int, is_solved: bool, budget: int, visits: Array
) -> tuple[int, int]:
    """Turn the chances of starting in each position into its mean visits, last component first."""
    for index in range(component, -1, -1):
        begin, end = chain.bounds[index], chain.bounds[index + 1]
        members = chain.order[begin:end]
        if not is_solved:
            status, (starts, columns, entries, pivots) = _factor(chain, begin, end, budget)
            if status != DONE:
                return index, status
            for i in range(len(members)):
                for e in range(starts[2 * i + 1], starts[2 * i + 2]):
                    visits[members[columns[e]]] += entries[e] * visits[members[i]]
            for i in range(len(members) - 1, -1, -1):
                visits[members[i]] /= pivots[i]
                for e in range(starts[2 * i], starts[2 * i + 1]):
                    visits[members[columns[e]]] += entries[e] * visits[members[i]]
        is_solved = False
        for position in members:
            for move in range(chain.first_move[position], chain.first_move[position + 1]):
                for o in _played(chain, move):
                    if chain.place[chain.node[o]] < begin:
                        flow = visits[position] * chain.share[move] * chain.chance[o]
                        visits[chain.node[o]] += flow
    return 0, DONE


def _force_end(
    first_source: Array, sources: Array, owner: Array, rank: Array, urgency: Array, blocking: Array,
    ends: Array, chosen: Array,
) -> None:  # fmt: skip
    """Spreads `ends` back, to each position from which one side can always come nearer to an end.

    `sources` are the moves that can lead to each position. `blocking` counts the other side's moves
    in each of theirs, and is 0 in ours. Moves are `chosen` by lowest rank, and then by urgency.
    """
    is_nearer, ended, waiting = np.zeros(len(owner), np.bool_), list(np.flatnonzero(ends)), [0][:0]
    while ended or waiting:
        if not ended:
            move = heappop(waiting) % 2**30
            if not ends[owner[move]]:
                ends[owner[move]], chosen[owner[move]] = True, move
                ended.append(np.int64(owner[move]))
            continue
        target = ended.pop()
        for move in sources[first_source[target] : first_source[target + 1]]:
            position = owner[move]
            if not (ends[position] or is_nearer[move] or rank[move] == BARRED):
                is_nearer[move], is_ours = True, blocking[position] == 0
                blocking[position] -= not is_ours
                if is_ours and rank[move]:
                    heappush(
                        waiting, (np.int64(rank[move]) << 60) + (urgency[position] << 30) + move
                    )
                elif blocking[position] == 0:
                    ends[position], chosen[position] = True, move if is_ours else chosen[position]
                    ended.append(np.int64(position))


ITERATE = Kernel(_iterate, [_factor, _evaluate], [_played, _improve])
VISIT, FORCE_END = Kernel(_visit, [_factor], [_played]), Kernel(_force_end)
