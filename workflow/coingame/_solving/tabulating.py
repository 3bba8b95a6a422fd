"""Write down the moves of a strategy other than best play."""

from collections.abc import Callable, Sequence
from fractions import Fraction
from functools import cache, partial

import numpy as np

from coingame._game.game import Game, move_set_of
from coingame._game.moves import Array, Move
from coingame._game.states import Position
from coingame._game.strategies import Threshold
from coingame._solving.bellman import carried
from coingame._solving.general.graph import UNREACHED, Tree
from coingame._solving.general.solver import WiderSolution
from coingame._solving.policy import PlainPolicy, Policy, packed
from coingame._solving.solution import Solution

Menu = Sequence[Move]
Chooser = Callable[[int, list[Position], list[Menu]], list[int]]  # The index of each move.


def tabulate(solution: Solution, name: str, choose: Chooser) -> Policy:
    """Ask once about each position that the strategy's own play can reach, however unlikely."""
    if not isinstance(solution, WiderSolution):
        return _tabulate_plain(solution._game, name, choose)
    tree, choices = solution._tree, _replies(solution)
    ones, reached = np.ones(len(tree.menus.chance)), np.ones(1)
    turns = iter(tree.turns())
    for number, stage in enumerate(tree.stages):
        if not stage.is_reply:
            positions, menus = tree.positions(stage.layer), stage.menus.tolist()
            asked = [i for i in np.flatnonzero(reached).tolist() if tree.labels[menus[i]]]
            choices[number] = np.where(reached, 0, UNREACHED).astype(np.int16)
            choices[number][asked] = choose(
                next(turns), [positions[i] for i in asked], [tree.labels[menus[i]] for i in asked]
            )
        paths = carried(tree.menus, ones, stage, stage.only(choices[number]), reached)
        reached = np.sign(paths[stage.cells])
    return solution._playing(name, choices)


def _tabulate_plain(game: Game, name: str, choose: Chooser) -> Policy:
    move_set = move_set_of(game)
    firsts, rows = [], []
    first, reached = game.head_start, np.zeros(1, np.int64)
    for turn in range(1, game.turns + 1):
        positions: list[Position] = [(score, None) for score in (first + reached).tolist()]
        chosen = np.array(choose(turn, positions, [move_set.labels] * len(positions)))
        row = np.full(reached[-1] + 3, UNREACHED, np.int16)
        row[reached + 1] = chosen
        firsts.append(first - 1)
        rows.append(row)
        following = np.zeros(len(row) + move_set.up - move_set.down, bool)
        for move in np.unique(chosen).tolist():
            movers = reached[chosen == move] - move_set.down
            for change in move_set.changes(move):
                following[movers + change] = True
        reached = np.flatnonzero(following)
        first += move_set.down + int(reached[0])
        reached -= reached[0]
    return PlainPolicy(game, name, *packed(firsts, rows))


def by_threshold(solution: Solution, name: str, plan: Threshold) -> Policy:
    game, picks = solution._game, (plan.up_to, plan.above)
    thresholds = np.broadcast_to(plan.score, game.turns)
    if not isinstance(solution, WiderSolution):
        move_set, rows = move_set_of(game), np.tile([0, 0, 2], (game.turns, 1))
        rows[:, 0] = thresholds
        both = [pick(len(move_set.labels), move_set.mean) for pick in picks]
        return PlainPolicy(game, name, rows, np.array(both, np.int16))
    tree, choices = solution._tree, _replies(solution)

    @cache
    def picked(menu: int) -> list[int]:
        first, end = tree.menus.first_move[menu : menu + 2].tolist()
        return [pick(end - first, cache(partial(_mean, tree, first))) for pick in picks]

    for turn, threshold in zip(tree.turns(), thresholds, strict=True):
        stage = tree.stages[tree.stage_of(turn)]
        menus, which = np.unique(stage.menus, return_inverse=True)
        table = np.array(list(map(picked, menus.tolist())), np.int16)
        choices[tree.stage_of(turn)] = table[which, 1 * (tree.scores(stage.layer) > threshold)]
    return solution._playing(name, choices)


def _mean(tree: Tree, first: int, index: int) -> Fraction:
    """A move's mean score change, give or take what is the same for all on its menu."""
    outcomes = tree.outcomes(first + index)
    return sum((chance * (node.score + shift) for node, shift, chance in outcomes), Fraction(0))


def _replies(solution: WiderSolution) -> list[Array]:
    """Choices for every stage, of which only the opponent's are meant to be kept."""
    if solution._game.opponent == "optimal":
        return list(solution._ruling[0])
    return [np.zeros(len(stage.menus), np.int16) for stage in solution._tree.stages]
