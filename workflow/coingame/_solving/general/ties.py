"""Apply the tie rule to a graph's best moves, and find where a tie in floats may be false.

To find false ties, exact values are carried modulo a prime, which is as quick as floats. Moves that
truly tie have the same residue. Other pairs share a residue only about once in a million.
"""

from collections.abc import Iterator, Sequence
from functools import partial
from typing import NamedTuple

import numpy as np
from numpy.typing import DTypeLike

from coingame._game.chances import Ratio
from coingame._game.game import target_of
from coingame._game.moves import Array
from coingame._solving.general.graph import GameGraph, GraphStage
from coingame._solving.payoffs import ValueFunction
from coingame._solving.policy import MOVE
from coingame._solving.values import best_moves, highest
from coingame._solving.vectors import Vector

PRIME = 2**20 - 3  # A float holds the sum of `limits.OUTCOMES` products of residues exactly.


class Choice(NamedTuple):
    stage: GraphStage
    best: Array  # The indices, in arrays by move, of the moves of best value,
    preferred: Array  # and of those among them that are the likeliest to win, if that is the rule.
    chosen: Array  # By position, the index of the move played.


def choices(graph: GameGraph, values: Sequence[ValueFunction], ties: str) -> Iterator[Choice]:
    """From the last stage to the first. The opponent takes the first of their best moves."""
    wins = _wins(graph, ties, values[0].value.entries.dtype)  # The chance of a win, by position.
    if wins and wins[0].dtype != object:
        wins.append(wins[0] - 1)  # This keeps its precision when a win is all but sure.
    for stage, following in zip(graph.stages[::-1], values[:0:-1], strict=True):
        move_values, first_move = stage.expect(following.value), stage.first_move
        shortfalls_of = partial(stage.expect, following.shortfall)
        best = best_moves(stage, move_values, shortfalls_of, graph.payoffs)
        preferred = best[np.searchsorted(best, first_move[:-1])] if stage.is_reply else best
        for index, win in enumerate(wins):
            merits = stage.expect(Vector(0, win), preferred)
            preferred, wins[index] = highest(stage, preferred, merits)
        bounds = np.searchsorted(preferred, first_move)
        chosen = preferred[bounds[1:] - 1 if ties == "most" else bounds[:-1]] - first_move[:-1]
        yield Choice(stage, best, preferred, chosen.astype(MOVE))


def checked_choices(
    graph: GameGraph, values: Sequence[ValueFunction], ties: str
) -> Iterator[tuple[Array, Array]]:
    """The moves chosen in floats, and the positions in which exact arithmetic might differ."""
    weights = _residues(graph.table.ratios)[graph.table.edges.chance]
    ones, (_, which) = np.ones(len(weights)), graph.payoffs.which
    payoffs = _residues([amount.as_integer_ratio() for amount in graph.payoffs.amounts])[which]
    carried = [payoffs, *_wins(graph, ties, float)]  # Residues of the value, and of P(win).
    is_moot = np.zeros(len(which), bool)  # A false tie lies here or ahead, so a residue is moot.
    for stage, best, preferred, chosen in choices(graph, values, ties):
        first_move = stage.first_move
        bounds = np.searchsorted(best, first_move)
        if is_moot.any():
            ahead = stage.expect(Vector(0, is_moot.astype(float)), best, ones)
            is_moot = np.maximum.reduceat(ahead, bounds[:-1]) > 0
        else:
            is_moot = np.zeros(len(chosen), bool)
        for index, tied in enumerate([best, preferred][: len(carried)]):
            sums = stage.expect(Vector(0, carried[index]), tied, weights)
            residues, firsts = sums.astype(np.int64) % PRIME, np.searchsorted(tied, first_move[:-1])
            carried[index] = np.maximum.reduceat(residues, firsts).astype(float)
            is_moot |= np.minimum.reduceat(residues, firsts) != carried[index]
        yield chosen, is_moot & (np.diff(bounds) > 1)


def _wins(graph: GameGraph, ties: str, kind: DTypeLike) -> list[Array]:
    """By final position, 1 for a win or else 0. The list is empty unless wins break ties."""
    if ties != "win" or not graph.game.has_target:
        return []
    won = graph.stages[-1].following.scores(graph.table) > target_of(graph.game).floor
    return [won.astype(int).astype(kind)]


def _residues(ratios: Sequence[Ratio]) -> Array:
    inverses = {d: pow(d, PRIME - 2, PRIME) for d in {denominator for _, denominator in ratios}}
    return np.array([n % PRIME * inverses[d] % PRIME for n, d in ratios], float)
