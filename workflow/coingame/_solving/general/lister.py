"""Ask the model for each node's moves, once, and add them to a TransitionTable."""

from array import array
from collections.abc import Sequence
from fractions import Fraction
from itertools import accumulate, chain, islice, repeat
from typing import Any

import numpy as np

from coingame._game.answers import Mix
from coingame._game.chances import Chances
from coingame._game.model import Model
from coingame._game.moves import Array, Transitions
from coingame._game.states import Position
from coingame._reading import limits
from coingame._solving.general.graph import Edges, Layer, Node, TransitionTable

_STANDING_STILL = Transitions((), [(Fraction(1),)], [0], [None])


class _NodeNumbers(dict[tuple[Any, ...], int]):
    """Numbers each node when it is first met, and adds it to `nodes`."""

    def __init__(self, nodes: list[Node]) -> None:
        self._nodes = nodes

    def __missing__(self, key: tuple[Any, ...]) -> int:
        limits.SCORE.check(abs(key[0]))
        limits.LISTED_POSITIONS.check(len(self))
        self._nodes.append(node := Node(*key))
        return self.setdefault(node, len(self))


class MoveLister:
    def __init__(self, model: Model, node_for_each_score: bool) -> None:
        self._model, self.node_for_each_score = model, node_for_each_score
        # Numba indexes faster with unsigned integers, which is what "I" makes.
        self._first_move, self._first_outcome = array("I", [0]), array("I", [0])
        self._chance, self._node, self._shift = array("I"), array("I"), array("q")
        self.table = TransitionTable([], Edges(*map(np.copy, self.edges())), [], [], [], {})
        self.last_asked: Position = 0, None  # For messages.
        self._numbers = _NodeNumbers(self.table.nodes)
        self._extreme_shifts: list[tuple[int, int]] = []  # By list of moves.
        self._chance_indices: dict[int, range] = {}  # By the `id` of one of `table.chances`.
        self._chance_count = self._asked = 0
        self._lists: dict[bool, dict[int, int]] = {False: {}, True: {}}  # By side, and by node.
        self._answered: dict[tuple[int, Mix], int] = {}  # By node, and the opponent's answer.

    def edges(self) -> Edges:
        """Views of the arrays so far, which cannot grow while one is held."""
        parts = self._first_move, self._first_outcome, self._chance, self._node, self._shift
        return Edges(*(np.frombuffer(part, part.typecode) for part in parts))

    def finished_table(self) -> TransitionTable:
        self.table.edges = Edges(*map(np.copy, self.edges()))
        return self.table

    def layer(self, positions: Sequence[Position]) -> Layer:
        limits.SCORE.check(max(abs(score) for score, _ in positions))
        split = ((s, 0, x) if self.node_for_each_score else (0, s, x) for s, x in positions)
        pairs = {(self._numbers[score, state, False], offset) for score, offset, state in split}
        nodes, offsets = zip(*sorted(pairs), strict=True)
        return Layer(np.array(nodes, np.uint32), np.array(offsets, np.int64))

    def lists_of(self, turn: int, is_reply: bool, nodes: list[int], offsets: list[int]) -> Array:
        """Each node's list of moves. The model is asked about the position at the offset given."""
        known = {} if self._model.moves_see_turn and not is_reply else self._lists[is_reply]
        self._asked += 0 if is_reply else sum(node not in known for node in nodes)
        limits.LISTED_POSITIONS.check(self._asked)
        for number, offset in zip(nodes, offsets, strict=True):
            if number not in known:
                node = self.table.nodes[number]
                self.last_asked = node.score + offset, node.state
                if node.is_over:
                    moves = _STANDING_STILL
                elif is_reply:
                    moves = self._model.replies()
                else:
                    moves = self._model.moves(turn, *self.last_asked)
                known[number] = self._add(number, moves if moves.labels else _STANDING_STILL)
        return np.array([known[node] for node in nodes], np.uint32)

    def answered_lists(self, turn: int, layer: Layer) -> Array:
        """By position, the list of the one reply that the opponent's function makes there."""
        assert self._model.opponent
        nodes = [self.table.nodes[number] for number in layer.nodes.tolist()]
        pairs = zip(nodes, layer.offsets.tolist(), strict=True)
        positions = [(node.score + offset, node.state) for node, offset in pairs]
        mixes, lists = self._model.opponent(turn, positions), []
        for number, mix in zip(layer.nodes.tolist(), mixes, strict=True):
            if (found := self._answered.get((number, mix))) is None:
                found = self._answered[number, mix] = self._add(number, self._model.replies(mix))
                self.table.mixes[found] = mix
            lists.append(found)
        return np.array(lists, np.uint32)

    def extreme_shifts(self, lists: Array) -> tuple[int, int]:
        downs, ups = zip(*map(self._extreme_shifts.__getitem__, lists.tolist()), strict=True)
        return min(downs), max(ups)

    def _add(self, source: int, moves: Transitions) -> int:
        here, changes = self.table.nodes[source], moves.changes
        limits.LISTED_OUTCOMES.check(len(self._node) + len(changes))
        limits.SCORE.check(max(map(abs, changes)))
        if self.node_for_each_score:
            scores, shifts = [here.score + change for change in changes], [0] * len(changes)
        else:
            scores, shifts = [0] * len(changes), list(changes)
        states = [here.state if state is None else state for state in moves.states]
        ends = accumulate(map(len, moves.chances), initial=len(self._node))
        self._first_outcome.extend(islice(ends, 1, None))
        self._first_move.append(len(self._first_outcome) - 1)
        following = zip(scores, states, repeat(not moves.labels))
        self._node.extend(map(self._numbers.__getitem__, following))
        self._shift.extend(shifts)
        self._chance.extend(chain.from_iterable(map(self._indices_of, moves.chances)))
        self._extreme_shifts.append((min(shifts), max(shifts)))
        self.table.sources.append(source)
        self.table.labels.append(moves.labels)
        return len(self.table.labels) - 1

    def _indices_of(self, chances: Chances) -> range:
        if id(chances) not in self._chance_indices:
            first, self._chance_count = self._chance_count, self._chance_count + len(chances)
            self.table.chances.append(chances)
            self._chance_indices[id(chances)] = range(first, self._chance_count)
        return self._chance_indices[id(chances)]
