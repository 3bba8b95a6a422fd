"""One strategy's play, position by position."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from coingame._game.moves import Array, Move
from coingame._game.states import State
from coingame._solving import bellman
from coingame._solving.arithmetic import Arithmetic, arithmetic
from coingame._solving.endings import UNLIKELY
from coingame._solving.general.graph import UNREACHED, Tree
from coingame._solving.general.solver import WiderPolicy, WiderSolution, in_order

MOST_ROWS = 2 * 10**6


class States(NamedTuple):
    """Some positions of one turn. Moves are numbered as in policies.parquet."""

    turn: int
    scores: Array
    states: list[State] | None
    moves: Array
    names: list[Move] | None
    best_counts: Array
    best: Array  # Each position's best moves, end to end.
    values: Array
    reach: Array
    regret: Array


def wider_states(solution: WiderSolution, policy: WiderPolicy, every: bool) -> Iterator[States]:
    """All that the policy has a move for or, in a large game and unless `every`, the likely."""
    tree = policy._tree
    floats = arithmetic(policy._game, tree, exact=False)
    values, reaches = _values(policy, floats), list(bellman.forward(tree, floats, policy._choices))
    numbers, is_named = _numbering(tree)
    is_live = np.array([bool(labels) for labels in tree.labels])
    count = sum(len(stage.menus) for stage in tree.stages if not stage.is_reply)
    least = 0 if every or count <= MOST_ROWS else UNLIKELY
    for turn in tree.turns():
        now = tree.stage_of(turn)
        stage, choices, reach = tree.stages[now], policy._choices[now], reaches[now]
        positions = tree.positions(stage.layer)
        listed = np.flatnonzero((choices != UNREACHED) & is_live[stage.menus] & (reach >= least))
        if not len(listed):
            continue
        rows = np.array(sorted(listed.tolist(), key=lambda index: in_order(positions[index])))
        menus, chosen, begins = stage.menus[rows], choices[rows], stage.first_option[rows]
        lost = solution._options(now)[1]
        sizes = stage.first_option[rows + 1] - begins
        firsts = sizes.cumsum() - sizes
        within = np.arange(sizes.sum()) - np.repeat(firsts, sizes)
        is_best = lost[np.repeat(begins, sizes) + within] == 0
        first_moves = tree.menus.first_move[menus]
        names = zip(menus.tolist(), chosen.tolist(), strict=True)
        yield States(
            turn,
            tree.scores(stage.layer)[rows],
            [positions[index][1] for index in rows.tolist()],
            numbers[first_moves + chosen],
            [tree.labels[menu][index] for menu, index in names] if is_named else None,
            np.add.reduceat(is_best, firsts, dtype=np.int32),
            numbers[(np.repeat(first_moves, sizes) + within)[is_best]],
            values[now][rows],
            reach[rows],
            reach[rows] * lost[begins + chosen],
        )


def _values(policy: WiderPolicy, floats: Arithmetic) -> list[Array]:
    """The policy's own value before each stage. It is the highest payoff only if that is sure."""
    tree, rows, values = policy._tree, floats.payoffs, []
    top = rows[0].max()
    for stage, choices in zip(tree.stages[::-1], policy._choices[::-1], strict=True):
        chosen = stage.only(choices.clip(0))
        rows = [bellman.expected(tree.menus, floats.weights, stage, chosen, r) for r in rows]
        value, below_top = rows
        near_top = np.where(
            below_top < 0, np.minimum(top + below_top, np.nextafter(top, -np.inf)), top
        )
        values.append(np.where(-below_top < abs(value), near_top, value))
    return values[::-1]


def _numbering(tree: Tree) -> tuple[Array, bool]:
    """Each move's number: itself if all are small integers, or else its place on its menu."""
    player = {m for s in tree.stages if not s.is_reply for m in np.unique(s.menus).tolist()}
    menus = [
        labels if menu in player and labels else (0,) * max(1, len(labels))
        for menu, labels in enumerate(tree.labels)
    ]
    labels = [label for menu in menus for label in menu]
    if all(isinstance(label, int) and abs(label) < 2**15 for label in set(labels)):
        return np.array(labels, np.int16), False
    return np.array([place for menu in menus for place in range(len(menu))], np.int16), True
