"""Solutions and policies of the games that are not plain."""

from collections.abc import Sequence
from fractions import Fraction
from functools import cached_property

import numpy as np

from coingame._game.game import Game
from coingame._game.moves import Array, Move
from coingame._game.states import Position
from coingame._reading import limits
from coingame._solving import bellman
from coingame._solving.arithmetic import Arithmetic, arithmetic, exact_work
from coingame._solving.endings import UNLIKELY, Worth
from coingame._solving.general.explore import explore
from coingame._solving.general.graph import Tree
from coingame._solving.general.ties import checked_choices, choices
from coingame._solving.policy import TreePolicy
from coingame._solving.solution import Solution, Weighed

_SIDE_TREES_KEPT = 8
_NOISE_SHARE = 1e-4  # Of `cancelling`, whose error is a few roundings and not 1e-10.


class WiderPolicy(TreePolicy):
    def __init__(
        self, solution: "WiderSolution", name: str, chosen: list[Array], settled: bool
    ) -> None:
        super().__init__(solution._game, name, settled)
        self._solution = solution
        self._tree = solution._tree
        self._choices = chosen

    def _moves(self, turn: int, positions: Sequence[Position]) -> list[Move | None]:
        solution, indices = self._solution._covering(turn, positions)
        tree, number = solution._tree, solution._tree.stage_of(turn)
        by_stage = self._choices if solution is self._solution else solution._ruling[0]
        menus = [tree.labels[menu] for menu in tree.stages[number].menus[indices].tolist()]
        chosen = by_stage[number][indices].tolist()
        return [moves[i] if moves else None for moves, i in zip(menus, chosen, strict=True)]


class WiderSolution(Solution):
    """Does its work when first asked for it."""

    def __init__(self, game: Game, ties: str, exact: bool, tree: Tree | None = None) -> None:
        super().__init__(game, ties, exact)
        self._tree = tree or explore(game)
        self._side_trees: list[WiderSolution] = []

    @cached_property
    def _numbers(self) -> Arithmetic:
        return arithmetic(self._game, self._tree, self._exact)

    @cached_property
    def _rows(self) -> list[Sequence[Array]]:
        """The value, and that less the highest payoff: before each stage, and at the end."""
        decisions = bellman.backward(self._tree, self._numbers)
        return [self._numbers.payoffs, *((d.value, d.below_top) for d in decisions)][::-1]

    @cached_property
    def _ruling(self) -> tuple[list[Array], list[Array] | None]:
        """Each stage's choices, and where false ties remain, if they were too costly to settle."""
        tree = self._tree
        if not self._exact:
            chosen, doubts = zip(*checked_choices(tree, self._numbers, self._ties), strict=True)
            is_sure = not any(doubt.any() for doubt in doubts)
            if is_sure or exact_work(tree) > limits.SETTLING_WORK:
                return list(chosen[::-1]), None if is_sure else list(doubts[::-1])
        exact = self._numbers if self._exact else arithmetic(self._game, tree, exact=True)
        return [choice.chosen for choice in choices(tree, exact, self._ties)][::-1], None

    @cached_property
    def _policy(self) -> WiderPolicy:
        return self._playing(self._name, self._ruling[0], is_best=True)

    def _playing(self, name: str, chosen: list[Array], is_best: bool = False) -> WiderPolicy:
        """A policy, which is unsettled if it may well meet a doubt: the opponent's, or its own."""
        tree = self._tree
        doubts = self._ruling[1] if is_best or self._game.opponent == "optimal" else None
        if doubts is None:
            return WiderPolicy(self, name, chosen, True)
        reaches = bellman.forward(tree, self._numbers, chosen)
        stages = zip(tree.stages, doubts, reaches, strict=False)
        risk = sum(reach[doubt].sum() for s, doubt, reach in stages if is_best or s.is_reply)
        worth = self._worth()
        return WiderPolicy(self, name, chosen, risk <= UNLIKELY * worth.rarer_end())

    def _worth(self) -> Worth:
        value, below_top = self._number(0, 0)
        size = abs(float(value)) + _NOISE_SHARE * self._numbers.cancelling
        return Worth(value, -below_top, size)

    def _value(self, turn: int, here: Position) -> float | Fraction:
        solution, (index,) = self._covering(turn, [here])
        return solution._number(solution._tree.stage_of(turn), index)[0]

    def _number(self, stage: int, index: int) -> tuple[float | Fraction, float | Fraction]:
        value, below_top = (row[index] for row in self._rows[stage])
        if self._exact:
            return Fraction(value, self._unit(stage)), Fraction(below_top, self._unit(stage))
        near_top = self._top + below_top
        return float(near_top if -below_top < abs(value) else value), float(below_top)

    @cached_property
    def _top(self) -> float:
        return float(max(self._tree.payoffs))

    def _unit(self, stage: int) -> int:
        numbers = self._numbers
        return int(numbers.payoff_scale * numbers.scale ** (len(self._tree.stages) - stage))

    def _positions(self, turn: int) -> list[Position]:
        return sorted(self._tree.in_play(self._tree.stage_of(turn)), key=in_order)

    def _weighed(self, turn: int, positions: Sequence[Position]) -> list[Weighed]:
        solution, indices = self._covering(turn, positions)
        tree = solution._tree
        stage = tree.stages[tree.stage_of(turn)]
        values, given_up = solution._options(tree.stage_of(turn))
        weighed = []
        for index in indices:
            moves, begin = tree.labels[stage.menus[index]], stage.first_option[index]
            part = slice(begin, begin + len(moves))
            weighed.append(Weighed(moves, values[part].tolist(), given_up[part].tolist()))
        return weighed

    def _options(self, number: int) -> tuple[Array, Array]:
        """By option, in floats: its value, and what it gives up. Only a best one gives up 0."""
        tree, numbers, rows = self._tree, self._numbers, self._rows
        stage = tree.stages[number]
        _, value, below_top, best = bellman.decide(numbers, stage, *rows[number + 1])
        means, below = (
            bellman.expected(tree.menus, numbers.weights, stage, stage.everything(), row)
            for row in rows[number + 1]
        )
        is_high = stage.spread(-below_top < abs(value) + numbers.cancelling)
        lost = np.where(is_high, stage.spread(below_top) - below, stage.spread(value) - means)
        means, lost = ((row / self._unit(number)).astype(float) for row in (means, lost))
        return np.minimum(means, self._top), np.where(best, 0, np.maximum(lost, 5e-324))

    def _covering(
        self, turn: int, positions: Sequence[Position]
    ) -> tuple["WiderSolution", list[int]]:
        """A position that no play reaches is solved as the start of a game of its own."""
        for solution in self, *self._side_trees:
            if (indices := solution._tree.find(turn, positions)) is not None:
                return solution, indices
        tree = explore(self._game, turn, positions)
        side = WiderSolution(self._game, self._ties, self._exact, tree)
        self._side_trees = [side, *self._side_trees[: _SIDE_TREES_KEPT - 1]]
        return side._covering(turn, positions)


def in_order(position: Position) -> tuple[int, int, str]:
    """By score and then by state, though states of different kinds cannot be compared."""
    score, state = position
    return (score, state, "") if isinstance(state, int) else (score, 0, repr(state))
