"""A game written out: the positions of each turn, the moves allowed in them, and where they lead.

A *node* is a position as the rules see it. Rules that ignore the score give one node for each
state, and the score is an offset from it. So one list of moves serves a whole row of scores.
"""

from collections.abc import Sequence
from dataclasses import dataclass, field
from fractions import Fraction
from typing import NamedTuple

import numpy as np

from coingame._game.moves import Array, Move
from coingame._game.states import Position, State

UNREACHED = -1


class Menus(NamedTuple):
    """Every list of moves, end to end. Each array of firsts has one more entry, for the end."""

    # All but `shift` are unsigned, since Numba indexes several times as fast with those.
    first_move: Array  # By menu.
    first_outcome: Array  # By move.
    chance: Array  # By outcome: its index in the tree's chances,
    node: Array  # where it leads,
    shift: Array  # and what it adds to the offset.


class Node(NamedTuple):
    score: int
    state: State
    is_over: bool


class Layer(NamedTuple):
    """Positions, in order of node and offset."""

    nodes: Array
    offsets: Array


class Stage(NamedTuple):
    """The player's half of a turn, or the opponent's. An *option* is a move in one position.

    What follows is laid out as a table, with a row for each node and a column for each offset.
    """

    is_reply: bool
    layer: Layer
    menus: Array  # By position.
    first_option: Array  # By position.
    most_moves: int
    terms: int
    table: tuple[int, int]
    lowest: int  # The offset of the table's first column.
    following: Layer

    @property
    def cells(self) -> tuple[Array, Array]:
        return self.following.nodes, self.following.offsets - self.lowest

    def everything(self) -> Array:
        return np.ones(self.first_option[-1], bool)

    def only(self, choices: Array) -> Array:
        """Marks the option that is chosen in each position."""
        chosen = np.zeros(self.first_option[-1], bool)
        chosen[(self.first_option[:-1] + choices)[choices != UNREACHED]] = True
        return chosen

    def first_of(self, options: Array) -> Array:
        """Each position's first move among `options`."""
        marked, begins = np.flatnonzero(options), self.first_option[:-1]
        return np.array(marked[np.searchsorted(marked, begins)] - begins, np.int16)

    def last_of(self, options: Array) -> Array:
        marked, begins = np.flatnonzero(options), self.first_option
        return np.array(marked[np.searchsorted(marked, begins[1:]) - 1] - begins[:-1], np.int16)

    def firsts_among(self, options: Array) -> Array:
        """Where each position begins, in an array that has an entry for each of `options`."""
        return np.searchsorted(np.flatnonzero(options), self.first_option[:-1])

    def table_of(self, following: Array) -> Array:
        table = np.zeros(self.table, following.dtype)
        table[self.cells] = following
        return table

    def spread(self, by_position: Array) -> Array:
        return np.repeat(by_position, np.diff(self.first_option))


@dataclass(eq=False)
class Tree:
    first_turn: int
    stages: list[Stage]
    menus: Menus
    labels: list[tuple[Move, ...]]  # By menu. A finished game has none, and one way to stand still.
    chances: list[Fraction]
    nodes: list[Node]
    payoffs: list[Fraction] = field(default_factory=list)
    payoff_at: Array = field(init=False)  # By final position, its index in `payoffs`.
    answers: str = ""  # A digest of what the user's functions answered.
    _indices: dict[int, dict[Position, int]] = field(default_factory=dict)

    def stage_of(self, turn: int) -> int:
        """The index of the player's stage."""
        return (turn - self.first_turn) * (1 + self.stages[-1].is_reply)

    def final_scores(self) -> Array:
        return self.scores(self.stages[-1].following)

    def turns(self) -> range:
        return range(self.first_turn, self.first_turn + sum(not s.is_reply for s in self.stages))

    def scores(self, layer: Layer) -> Array:
        distinct, which = np.unique(layer.nodes, return_inverse=True)
        scores = np.array([self.nodes[node].score for node in distinct.tolist()], np.int64)
        return layer.offsets + scores[which]

    def positions(self, layer: Layer) -> list[Position]:
        nodes = map(self.nodes.__getitem__, layer.nodes.tolist())
        return [(n.score + o, n.state) for n, o in zip(nodes, layer.offsets.tolist(), strict=True)]

    def outcomes(self, move: int) -> list[tuple[Node, int, Fraction]]:
        """Where a move leads, what it adds to the offset, and with what chance."""
        span = slice(*self.menus.first_outcome[move : move + 2].tolist())
        parts = (part[span].tolist() for part in self.menus[2:])
        return [(self.nodes[n], shift, self.chances[c]) for c, n, shift in zip(*parts, strict=True)]

    def find(self, turn: int, positions: Sequence[Position]) -> list[int] | None:
        """Their indices, unless one of them is not in the tree."""
        if turn < self.first_turn:
            return None
        if turn not in self._indices:
            self._indices = {turn: self.in_play(self.stage_of(turn))}
        indices = self._indices[turn]
        return [indices[p] for p in positions] if all(p in indices for p in positions) else None

    def in_play(self, stage: int) -> dict[Position, int]:
        """The indices of a stage's positions, without the games that ended on an earlier turn."""
        layer = self.stages[stage].layer
        pairs = enumerate(zip(self.positions(layer), layer.nodes.tolist(), strict=True))
        return {position: i for i, (position, node) in pairs if not self.nodes[node].is_over}
