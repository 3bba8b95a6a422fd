"""Every list of moves in a game, with their outcomes, in flat arrays.

A *node* is a position as the rules see it, and has one list of moves (or one for each turn, if the
rules look at the turn). Rules that ignore the score have one node for each state, with a score
of 0. A position is then a node and an *offset* to add to its score, so that one list of moves
serves every score. If the rules do look at the score, every offset is 0. An opponent's function
gives a node one list for each of its different answers there.
"""

from dataclasses import dataclass
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np

from coingame._game.answers import Mix
from coingame._game.chances import Chances, Ratio, exact_ratios, over_one_denominator
from coingame._game.moves import Array, Move
from coingame._game.states import State


class Node(NamedTuple):
    score: int
    state: State
    is_over: bool  # The game ended on an earlier turn.


class Edges(NamedTuple):
    """Each array of firsts has one more entry, for the end."""

    first_move: Array  # By list of moves.
    first_outcome: Array  # By move.
    chance: Array  # By outcome: the index of its chance,
    node: Array  # the node that it leads to,
    shift: Array  # and what it adds to the offset.


@dataclass(eq=False)
class TransitionTable:
    nodes: list[Node]
    edges: Edges
    labels: list[tuple[Move, ...]]  # By list of moves,
    sources: list[int]  # and the node that it belongs to.
    chances: list[Chances]  # Each distinct set of them, which `edges.chance` indexes end to end.
    mixes: dict[int, Mix]  # For a list that is the reply of an opponent's function, what it plays.

    @cached_property
    def node_scores(self) -> Array:
        return np.array([node.score for node in self.nodes], np.int64)

    @cached_property
    def ratios(self) -> list[Ratio]:
        return exact_ratios(self.chances)

    @cached_property
    def floats(self) -> Array:
        return np.array([numerator / denominator for numerator, denominator in self.ratios])

    @cached_property
    def float_weights(self) -> Array:
        """Each outcome's chance."""
        return self.floats[self.edges.chance]

    @cached_property
    def exact_weights(self) -> tuple[Array, int]:
        """The same as numerators, and their denominator."""
        numerators, denominator = over_one_denominator(self.ratios)
        return numerators[self.edges.chance], denominator

    def weights(self, kind: np.dtype[Any]) -> Array:
        return self.exact_weights[0] if kind == np.dtype(object) else self.float_weights

    def outcomes_of(self, move_list: int, move: int) -> tuple[list[int], Array, Array]:
        """The score change, node and index of the chance, for each outcome of a move."""
        first = self.edges.first_move[move_list] + move
        span = slice(*self.edges.first_outcome[first : first + 2])
        nodes, here = self.edges.node[span], self.node_scores[self.sources[move_list]]
        changes = self.node_scores[nodes] - here + self.edges.shift[span]
        return changes.tolist(), nodes, self.edges.chance[span]

    def __getstate__(self) -> dict[str, Any]:
        """The ratios are quicker to make again than to store."""
        return {name: part for name, part in vars(self).items() if name != "ratios"}
