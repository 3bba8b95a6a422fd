"""Any game as an MDP: the positions that play can reach on each turn, and how they connect.

A *node* is a position as the rules see it, and has one list of moves (or one for each turn, if the
rules look at the turn). Rules that ignore the score have one node for each state, with a score
of 0. A position is then a node and an *offset* to add to its score, so that one list of moves
serves every score. If the rules do look at the score, every offset is 0. An opponent's function
gives a node one list for each of its different answers there.
"""

from collections import Counter
from dataclasses import dataclass, replace
from fractions import Fraction
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np

from coingame._game.game import Game
from coingame._game.moves import (
    Array,
    Chances,
    Mix,
    Move,
    Position,
    Ratio,
    State,
    as_numerators,
    exact_ratios,
)
from coingame._game.size import general_exact_work
from coingame._solve.general import kernels
from coingame._solve.protocol import Outcome
from coingame._solve.vectors import Payoffs, Vector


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
    """Every list of moves in a game, with their outcomes, in flat arrays."""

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
        numerators, denominator = as_numerators(self.ratios)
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


class Layer(NamedTuple):
    """Positions, each a node and an offset. In a whole layer they ascend, and an id is an index."""

    nodes: Array
    offsets: Array

    def only(self, ids: Array) -> "Layer":
        return Layer(self.nodes[ids], self.offsets[ids])

    def scores(self, table: TransitionTable) -> Array:
        return table.node_scores[self.nodes] + self.offsets

    def positions(self, table: TransitionTable) -> list[Position]:
        states = (table.nodes[node].state for node in self.nodes.tolist())
        return list(zip(self.scores(table).tolist(), states, strict=True))


@dataclass(eq=False)
class GraphStage:
    """A `Stage` that is one layer of the graph.

    Storing where each outcome leads from each position would take too much memory. Instead the
    following positions are laid out in *cells*: a run for each node, with a cell for each offset
    from its lowest to its highest. An outcome's cell is then found by adding.
    """

    table: TransitionTable
    is_reply: bool
    whole_layer: Layer
    whole_move_lists: Array
    following: Layer
    cells: Array  # By following position.
    outcome_count: int  # Of all moves in the whole layer, as a measure of work.
    picked: Array | None = None  # The ids that the stage is narrowed to.

    @property
    def ids(self) -> Array:
        return np.arange(len(self.whole_move_lists)) if self.picked is None else self.picked

    @property
    def layer(self) -> Layer:
        return self.whole_layer if self.picked is None else self.whole_layer.only(self.picked)

    @property
    def move_lists(self) -> Array:
        return self.whole_move_lists if self.picked is None else self.whole_move_lists[self.picked]

    @property
    def scores(self) -> Array:
        return self.layer.scores(self.table)

    @cached_property
    def first_move(self) -> Array:
        firsts = self.table.edges.first_move
        counts = firsts[self.move_lists + 1] - firsts[self.move_lists]
        return np.append(0, counts.cumsum(dtype=int))

    def positions(self) -> list[Position]:
        return self.layer.positions(self.table)

    def only(self, ids: Array | range) -> "GraphStage":
        return replace(self, picked=np.asarray(ids, int))

    def in_play(self) -> "GraphStage":
        is_over = [self.table.nodes[node].is_over for node in self.layer.nodes.tolist()]
        return self.only(self.ids[~np.array(is_over, bool)])

    def around(self, score: int) -> "GraphStage":
        return self

    def expect(
        self, following: Vector, wanted: Array | None = None, weights: Array | None = None
    ) -> Array:
        """`weights`, by outcome, stand in for the chances."""
        cells, first_move = self.in_cells(following.entries), self.first_move
        wanted = np.arange(first_move[-1]) if wanted is None else wanted
        weights = self.table.weights(cells.dtype) if weights is None else weights
        means, in_table = np.empty(len(wanted), cells.dtype), self.table.edges.first_move
        given = *self.routes(), weights, first_move, in_table[self.move_lists], wanted, cells
        work = self.outcome_count * len(first_move) // len(self.whole_move_lists)
        kernels.run(kernels.EXPECT, work, *given, means)
        return means

    def push(self, reach: Vector, moves: Vector) -> Vector:
        chances = reach.entries
        if only_whether := chances.dtype == bool:  # Count the ways, which cannot underflow.
            chances, weights = chances.astype(float), np.ones(len(self.table.edges.node))
        else:
            weights = self.table.weights(chances.dtype)
        cells = self.in_cells(np.zeros(len(self.cells), chances.dtype))
        chosen = self.table.edges.first_move[self.move_lists] + moves.at(self.ids)
        kernels.run(
            kernels.PUSH, self.outcome_count, *self.routes(), weights, chosen, chances, cells
        )
        return Vector(0, cells[self.cells] > 0 if only_whether else cells[self.cells])

    def in_cells(self, by_following_position: Array) -> Array:
        """No outcome leads to the other cells, so they are left unset, and gaps cost no time."""
        cells = np.empty(self.cells[-1] + 1, by_following_position.dtype)
        cells[self.cells] = by_following_position
        return cells

    def routes(self) -> tuple[Array, ...]:
        """What a kernel needs to find an outcome's cell. `origin_cell` is a node's at offset 0."""
        edges, origin_cell = self.table.edges, np.empty(len(self.table.nodes), np.int64)
        origin_cell[self.following.nodes] = self.cells - self.following.offsets
        return edges.first_outcome, edges.node, edges.shift, origin_cell, self.layer.offsets


@dataclass(eq=False)
class GameGraph:
    """An `MDP` whose reachable positions are all listed."""

    game: Game
    start: Position
    table: TransitionTable
    stages: list[GraphStage]
    payoffs: Payoffs
    digest: str

    @property
    def labels(self) -> list[tuple[Move, ...]]:
        return self.table.labels

    @property
    def scale(self) -> int:
        return self.table.exact_weights[1]

    @property
    def exact_work(self) -> float:
        denominators = {denominator for _, denominator in self.table.ratios}
        outcomes = sum(stage.outcome_count for stage in self.stages)
        return general_exact_work(outcomes, len(self.stages), denominators)

    def outcomes(self, move_list: int) -> list[list[Outcome]]:
        table, listed = self.table, []
        for move in range(len(self.labels[move_list])):
            changes, nodes, chances = table.outcomes_of(move_list, move)
            states = [table.nodes[node].state for node in nodes.tolist()]
            listed.append(list(zip(changes, states, table.floats[chances].tolist(), strict=True)))
        return listed

    def mean_change(self, move_list: int, move: int) -> Fraction:
        changes, _, chances = self.table.outcomes_of(move_list, move)
        by_denominator: Counter[int] = Counter()  # Reducing each term would be very slow.
        for change, chance in zip(changes, chances.tolist(), strict=True):
            numerator, denominator = self.table.ratios[chance]
            by_denominator[denominator] += change * numerator
        return sum((Fraction(n, d) for d, n in by_denominator.items()), Fraction(0))

    def final_positions(self) -> dict[Position, int]:
        positions = self.stages[-1].following.positions(self.table)
        return {position: index for index, position in enumerate(positions)}

    def final_scores(self, ids: Array) -> Array:
        return self.stages[-1].following.only(ids).scores(self.table)
