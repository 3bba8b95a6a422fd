"""The article's recursion, for every game.

    V(turn, position) = max over moves of  Σ chance × V(turn + 1, position after the outcome)

After the last turn, V is the payoff. An opponent's reply is one more step of the same kind, with
min for max. `_mean` is the sum, `_keep_highest` the max, and `backward` the walk through the
turns. Each runs compiled on floats, and as it stands on exact numbers.
"""

from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

import numpy as np

from coingame._game.moves import Array
from coingame._solving.arithmetic import Arithmetic, run
from coingame._solving.general.graph import Menus, Stage, Tree
from coingame._solving.jit import Kernel


class Decision(NamedTuple):
    stage: Stage
    value: Array  # By position.
    below_top: Array  # The value less the highest payoff: precise where that is all but certain.
    best: Array  # By option: whether it has the best value.


def backward(tree: Tree, numbers: Arithmetic) -> Iterator[Decision]:
    """The values and the best moves of each stage, from the last to the first."""
    value, below_top = numbers.payoffs
    for stage in reversed(tree.stages):
        yield (decision := decide(numbers, stage, value, below_top))
        value, below_top = decision.value, decision.below_top


def decide(numbers: Arithmetic, stage: Stage, value: Array, below_top: Array) -> Decision:
    """One step back, from the values that follow `stage`."""
    best, side = stage.everything(), -1 if stage.is_reply else 1
    value = side * keep_highest(numbers, stage, best, side * value, numbers.cancelling)
    below_top = side * keep_highest(numbers, stage, best, side * below_top)
    return Decision(stage, value, below_top, best)


def forward(tree: Tree, numbers: Arithmetic, choices: Sequence[Array]) -> Iterator[Array]:
    """The chance of each position under `choices`: before each stage, and then at the end."""
    reach = np.ones(1, numbers.weights.dtype)
    for stage, chosen in zip(tree.stages, choices, strict=True):
        yield reach
        reach = carried(tree.menus, numbers.weights, stage, stage.only(chosen), reach)[stage.cells]
    yield reach


def keep_highest(
    numbers: Arithmetic, stage: Stage, options: Array, row: Array, noise: float = 0
) -> Array:
    """Each position's highest expectation of `row`. Strikes out the `options` that fall short."""
    highest, means = np.empty(len(stage.menus), row.dtype), np.empty(stage.most_moves, row.dtype)
    given = stage.table_of(row), numbers.tie, numbers.tie * noise, means, highest
    run(_KEEP_HIGHEST, _keep_highest, numbers.menus, numbers.weights, stage, options, *given)
    return highest


def expected(menus: Menus, weights: Array, stage: Stage, options: Array, row: Array) -> Array:
    """The expectation of `row`, which is by following position, after each of `options`."""
    means = np.empty(np.count_nonzero(options), row.dtype)
    run(_EXPECT, _expect, menus, weights, stage, options, stage.table_of(row), means)
    return means


def carried(menus: Menus, weights: Array, stage: Stage, options: Array, reach: Array) -> Array:
    """The table of what follows, once each position has passed its `reach` through `options`."""
    table = np.zeros(stage.table, reach.dtype)
    run(_CARRY, _carry, menus, weights, stage, options, table, reach)
    return table


def _mean(menus: Menus, weights: Array, move: int, column: int, following: Array) -> Any:
    mean, node, shift = 0, menus.node, menus.shift
    for outcome in range(menus.first_outcome[move], menus.first_outcome[move + 1]):
        mean += weights[outcome] * following[node[outcome], column + shift[outcome]]
    return mean


def _keep_highest(
    menus: Menus, weights: Array, menu_at: Array, column_at: Array, options: Array,
    following: Array, tie: float, slack: float, means: Array, highest: Array,
) -> None:  # fmt: skip
    option = 0
    for position in range(len(menu_at)):
        first, end = menus.first_move[menu_at[position]], menus.first_move[menu_at[position] + 1]
        here, top = options[option:], -np.inf
        for i in range(end - first):
            if here[i]:
                means[i] = mean = _mean(menus, weights, first + i, column_at[position], following)
                top = max(top, mean)
        highest[position], enough = top, top - tie * abs(top) - slack
        for i in range(end - first):
            here[i] = here[i] and means[i] >= enough
            option += 1


def _expect(
    menus: Menus, weights: Array, menu_at: Array, column_at: Array, options: Array,
    following: Array, means: Array,
) -> None:  # fmt: skip
    option = done = 0
    for position in range(len(menu_at)):
        menu = menu_at[position]
        for move in range(menus.first_move[menu], menus.first_move[menu + 1]):
            if options[option]:
                means[done] = _mean(menus, weights, move, column_at[position], following)
                done += 1
            option += 1


def _carry(
    menus: Menus, weights: Array, menu_at: Array, column_at: Array, options: Array,
    following: Array, reach: Array,
) -> None:  # fmt: skip
    option, node, shift = 0, menus.node, menus.shift
    for position in range(len(menu_at)):
        menu, column, here = menu_at[position], column_at[position], reach[position]
        for move in range(menus.first_move[menu], menus.first_move[menu + 1]):
            if options[option]:
                for outcome in range(menus.first_outcome[move], menus.first_outcome[move + 1]):
                    following[node[outcome], column + shift[outcome]] += weights[outcome] * here
            option += 1


_KEEP_HIGHEST, _EXPECT = Kernel(_keep_highest, leaves=[_mean]), Kernel(_expect, leaves=[_mean])
_CARRY = Kernel(_carry)
