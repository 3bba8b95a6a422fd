"""Any game as a graph: its positions, whose move it is in each, and where each move leads.

A *node* is a position as the rules see it, and has one list of moves (or one for each turn, if the
rules look at the turn). Rules that ignore the score have one node for each state, with a score
of 0. With a last turn, a position is then a node and an *offset* to add to its score, so that one
list of moves serves every score. Otherwise every offset is 0. An opponent's function gives a node
one list for each of its different answers there.
"""

from collections import Counter
from dataclasses import dataclass, field, replace
from fractions import Fraction
from functools import cached_property
from operator import itemgetter, not_
from typing import Any, NamedTuple, Self

import numpy as np

from coingame._game.chances import as_numerators
from coingame._game.game import Game
from coingame._game.moves import Array, Move, Position, State
from coingame._game.size import general_exact_work
from coingame._solve.general import digests, kernels
from coingame._solve.general.chances import ChanceTable
from coingame._solve.protocol import EVERY_MOVE, Outcome
from coingame._solve.vectors import Payoffs, ValueFunction, Vector

# A node's phase: a turn is to begin, a reply is to end it, or the game ended on an earlier turn.
PLAYING, REPLYING, OVER = range(3)
Node = tuple[int, State, int]  # A score, a state and a phase.


class Edges(NamedTuple):
    """Each array of firsts has one more entry, for the end."""

    first_move: Array  # By list of moves.
    first_outcome: Array  # By move.
    node: Array  # By outcome: the node that it leads to,
    change: Array  # and what it adds to the score.


@dataclass(eq=False)
class TransitionTable:
    """Every list of moves in a game, with their outcomes, in flat arrays."""

    nodes: list[Node]
    labels: list[tuple[Move, ...]]  # By list of moves.
    has_score: bool  # If not, no rule reads it.
    is_endless: bool
    has_offsets: bool = field(init=False)
    theirs: Array = field(init=False)  # By list of moves, whether it is the opponent's.
    edges: Edges = field(init=False)
    chances: ChanceTable = field(init=False)

    @cached_property
    def node_scores(self) -> Array:
        return np.fromiter(map(itemgetter(0), self.nodes), np.int64, len(self.nodes))

    @cached_property
    def phases(self) -> Array:
        return np.fromiter(map(itemgetter(2), self.nodes), np.int8, len(self.nodes))

    @cached_property
    def state_hashes(self) -> Array:
        return digests.of_states(self)

    @cached_property
    def outcome_order(self) -> Array:
        """Each move's outcomes, in an order that does not depend on how a function gave them."""
        _, first_outcome, node, change = self.edges
        moves = np.arange(len(first_outcome) - 1).repeat(np.diff(first_outcome))
        return np.lexsort([self.state_hashes[node], change, moves]).astype(np.uint32)

    @cached_property
    def is_over(self) -> Array:
        """By list of moves."""
        return np.fromiter(map(not_, self.labels), bool, len(self.labels))

    @cached_property
    def shift(self) -> Array:
        """What each outcome adds to the offset."""
        return self.edges.change if self.has_offsets else np.zeros(len(self.edges.node), np.int64)

    @cached_property
    def float_weights(self) -> Array:
        """Each outcome's chance."""
        return np.asarray(self.chances.rounded[0][self.chances.index])

    @cached_property
    def exact_weights(self) -> tuple[Array, int]:
        """The same as numerators, and their denominator. Loops call for Fractions."""
        if self.is_endless:
            return np.array([Fraction(*r) for r in self.chances.ratios])[self.chances.index], 1
        numerators, denominator = as_numerators(self.chances.ratios)
        return numerators[self.chances.index], denominator

    def weights(self, kind: Any) -> Array:
        return self.exact_weights[0] if kind == np.dtype(object) else self.float_weights

    def outcomes_of(self, move_list: int, move: int) -> slice:
        first = self.edges.first_move[move_list] + move
        return slice(*self.edges.first_outcome[first : first + 2])


class Layer(NamedTuple):
    """Positions, each a node and an offset. In a whole layer they ascend, and an id is an index."""

    nodes: Array
    offsets: Array

    def only(self, ids: Array) -> "Layer":
        return Layer(self.nodes[ids], self.offsets[ids])

    def scores(self, table: TransitionTable) -> Array:
        return table.node_scores[self.nodes] + self.offsets

    def positions(self, table: TransitionTable) -> list[Position]:
        states = [table.nodes[node][1] for node in self.nodes.tolist()]
        scores = self.scores(table).tolist() if table.has_score else [None] * len(states)
        return list(zip(scores, states, strict=True))


@dataclass(eq=False)
class GraphStage:
    """A `Stage` that is one layer of the graph.

    Storing where each outcome leads from each position would take too much memory. Instead the
    following positions are laid out in *cells*: a run for each node, with a cell for each offset
    from its lowest to its highest. An outcome's cell is then found by adding.
    """

    table: TransitionTable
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

    @property
    def theirs(self) -> Array:
        return self.table.theirs[self.move_lists]

    @cached_property
    def first_move(self) -> Array:
        firsts = self.table.edges.first_move
        counts = firsts[self.move_lists + 1] - firsts[self.move_lists]
        return np.append(0, counts.cumsum(dtype=int))

    def positions(self) -> list[Position]:
        return self.layer.positions(self.table)

    def only(self, ids: Array | range) -> Self:
        return replace(self, picked=np.asarray(ids, int))

    def in_play(self) -> Self:
        return self.only(self.ids[self.table.phases[self.layer.nodes] != OVER])

    def around(self, score: int) -> Self:
        return self

    def expect(self, following: Vector, wanted: Array | None = None) -> Array:
        cells, first_move = self.in_cells(following.entries), self.first_move
        wanted = np.arange(first_move[-1]) if wanted is None else wanted
        means, in_table = np.empty(len(wanted), cells.dtype), self.table.edges.first_move
        given = self.table.weights(cells.dtype), first_move, in_table[self.move_lists], wanted
        work = self.outcome_count * len(first_move) // len(self.whole_move_lists)
        kernels.run(kernels.EXPECT, work, *self.routes(), *given, cells, means)
        return means

    def push(self, reach: Vector, moves: Vector) -> Vector:
        chances, weights = reach.entries, self.table.weights(reach.entries.dtype)
        cells = self.in_cells(np.zeros(len(self.cells), chances.dtype))
        given = weights, self.table.edges.first_move[self.move_lists] + moves.at(self.ids), chances
        kernels.run(kernels.PUSH, self.outcome_count, *self.routes(), *given, cells)
        return Vector(0, cells[self.cells])

    def after(self, moves: Array) -> Array:
        begins, ends = self.outcome_spans(moves)
        _, node, shift, origin_cell, offsets = self.routes()
        cells, work = self.in_cells(np.zeros(len(self.cells), bool)), (ends - begins).sum()
        kernels.run(kernels.MARK, work, node, shift, begins, ends, origin_cell, offsets, cells)
        return np.flatnonzero(cells[self.cells])

    def outcome_spans(self, moves: Array) -> tuple[Array, Array]:
        """By position, where the outcomes of its move, or of `EVERY_MOVE`, begin and end."""
        (first_move, first_outcome, *_), lists = self.table.edges, self.move_lists
        first = first_move[lists] + moves.clip(0)
        last = np.where(moves == EVERY_MOVE, first_move[lists + 1], first + 1)
        return first_outcome[first], first_outcome[last]

    def in_cells(self, by_following_position: Array) -> Array:
        """No outcome leads to the other cells, so they are left unset, and gaps cost no time."""
        cells = np.empty(self.cells[-1] + 1, by_following_position.dtype)
        cells[self.cells] = by_following_position
        return cells

    def routes(self) -> tuple[Array, ...]:
        """What a kernel needs to find an outcome's cell. `origin_cell` is a node's at offset 0."""
        edges, origin_cell = self.table.edges, np.empty(len(self.table.nodes), np.int64)
        origin_cell[self.following.nodes] = self.cells - self.following.offsets
        return edges.first_outcome, edges.node, self.table.shift, origin_cell, self.layer.offsets


@dataclass(eq=False)
class GameGraph:
    """An `MDP` whose reachable positions are all listed."""

    game: Game
    start: Position
    table: TransitionTable
    stages: list[GraphStage]
    payoffs: Payoffs

    @cached_property
    def digest(self) -> str:
        game = self.game
        has_function = any(map(callable, (game.moves, game.payoff, game.opponent)))
        return digests.of_graph(self) if has_function else ""

    @property
    def labels(self) -> list[tuple[Move, ...]]:
        return self.table.labels

    @property
    def has_score(self) -> bool:
        return self.table.has_score

    @property
    def scale(self) -> int:
        return self.table.exact_weights[1]

    @property
    def exact_work(self) -> float:
        outcomes = sum(stage.outcome_count for stage in self.stages)
        *_, denominators = self.table.chances.rounded
        if self.table.is_endless:  # A value's denominator can have a factor for each position.
            return general_exact_work(outcomes, len(self.table.nodes), denominators, True)
        return general_exact_work(outcomes, len(self.stages), denominators)

    def outcomes(self, move_list: int) -> list[list[Outcome]]:
        table, listed = self.table, []
        for move in range(len(self.labels[move_list])):
            span = table.outcomes_of(move_list, move)
            states = [table.nodes[node][1] for node in table.edges.node[span].tolist()]
            changes, chances = table.edges.change[span].tolist(), table.float_weights[span].tolist()
            listed.append(list(zip(changes, states, chances, strict=True)))
        return listed

    def mean_change(self, move_list: int, move: int) -> Fraction:
        table, span = self.table, self.table.outcomes_of(move_list, move)
        by_denominator: Counter[int] = Counter()  # Reducing each term would be very slow.
        for change, chance in zip(table.edges.change[span], table.chances.index[span], strict=True):
            numerator, denominator = table.chances.ratios[chance]
            by_denominator[denominator] += int(change) * numerator
        return sum((Fraction(n, d) for d, n in by_denominator.items()), Fraction(0))

    def final_positions(self) -> dict[Position, int]:
        positions = self.stages[-1].following.positions(self.table)
        return {position: index for index, position in enumerate(positions)}

    def final_scores(self, ids: Array) -> Array:
        return self.stages[-1].following.only(ids).scores(self.table)


class BestPlay(NamedTuple):
    """Each list is by step."""

    values: list[ValueFunction]
    moves: list[Array]  # By position, the index of the move that either side plays,
    doubts: list[Array]  # and whether that came from a tie that may be false. Empty if none did.
    was_redone: bool = False  # In exact arithmetic, to settle such ties.
