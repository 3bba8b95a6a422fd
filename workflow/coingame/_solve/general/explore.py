"""Write a game out as a GameGraph, by following every move from the start.

The `game_id` and random streams of a game with functions are a digest of the graph's arrays. So
the order in which nodes, lists of moves and chances are numbered here must never change, and nor
must `_MOST_CELLS`: users' archives hold those ids and samples.
"""

import hashlib
from array import array
from collections.abc import Sequence
from fractions import Fraction
from itertools import accumulate, chain, islice, repeat
from typing import Any

import numpy as np

from coingame._game.game import Game, first_state
from coingame._game.model import Model
from coingame._game.moves import Array, Chances, Mix, Position, Transitions, place
from coingame._game.parameters import as_json
from coingame._game.size import follow_highest_score
from coingame._reading import limits
from coingame._reading.errors import InputError
from coingame._solve.general import kernels
from coingame._solve.general.graph import Edges, GameGraph, GraphStage, Layer, Node, TransitionTable
from coingame._solve.vectors import Payoffs, Vector

_STANDING_STILL = Transitions((), [(Fraction(1),)], [0], [None])
_MANY_OUTCOMES = 100_000
_MOST_CELLS = 3 * 10**7  # Nodes × offsets. Past that, each position becomes a node of its own.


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
    """Asks the model for each node's moves, once, and adds them to a TransitionTable."""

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


def explore(game: Game, turn: int = 1, origins: Sequence[Position] = ()) -> GameGraph:
    """The graph from the start of the game, or from some positions on a later turn."""
    model = Model(game)
    try:
        return _Explorer(model, model.moves_see_score).graph(turn, origins)
    except _TooManyCells:
        return _Explorer(Model(game), node_for_each_score=True).graph(turn, origins)


class _TooManyCells(Exception):
    pass


class _Explorer:
    def __init__(self, model: Model, node_for_each_score: bool) -> None:
        self._model, self._lister = model, MoveLister(model, node_for_each_score)
        self._latest: dict[bool, GraphStage] = {}  # The player's stage, and the opponent's.
        self._positions = self._outcomes = 0

    def graph(self, first_turn: int, origins: Sequence[Position]) -> GameGraph:
        game, lister = self._model.game, self._lister
        may_run_away = callable(game.moves) and not origins
        origins = origins or [(game.head_start, first_state(game))]
        layer, stages = lister.layer(origins), []
        for turn in range(first_turn, game.turns + 1):
            for is_reply in (False, True) if game.opponent else (False,):
                try:
                    stages.append(self._stage(turn, is_reply, layer))
                except limits.PastLimit as error:
                    source = f"moves ({as_json(game.moves)}): " if callable(game.moves) else ""
                    where = place(turn, *lister.last_asked)
                    raise InputError(f"{source}at {where}: the game is {error}") from None
                layer = stages[-1].following
            if may_run_away and len(lister.edges().node) > _MANY_OUTCOMES:
                may_run_away = False
                follow_highest_score(game)
        table = lister.finished_table()
        payoffs = _payoffs(self._model, layer.positions(table))
        self._model.check_repeatable()
        has_function = any(map(callable, (game.moves, game.payoff, game.opponent)))
        digest = _digest(table, stages, payoffs) if has_function else ""
        return GameGraph(game, origins[0], table, stages, payoffs, digest)

    def _stage(self, turn: int, is_reply: bool, layer: Layer) -> GraphStage:
        """Once play has spread as far as it can, one turn's stage serves for the next."""
        sees_turn = self._model.moves_see_turn or (is_reply and self._model.opponent)
        stage = None if sees_turn else self._latest.get(is_reply)
        if stage is None or not all(map(np.array_equal, stage.layer, layer)):
            stage = self._latest[is_reply] = self._new_stage(turn, is_reply, layer)
        self._positions += 0 if is_reply else len(layer.nodes)
        self._outcomes += stage.outcome_count
        limits.POSITIONS.check(self._positions)
        limits.TERMS.check(self._outcomes)
        return stage

    def _new_stage(self, turn: int, is_reply: bool, layer: Layer) -> GraphStage:
        lister = self._lister
        # Each of `lists` serves `counts` positions of one node, at offsets `least` to `most`.
        if is_reply and self._model.opponent:
            lists, counts = lister.answered_lists(turn, layer), np.ones(len(layer.nodes), int)
            least = most = layer.offsets
        else:
            nodes, firsts, counts = np.unique(layer.nodes, return_index=True, return_counts=True)
            least, most = layer.offsets[firsts], layer.offsets[firsts + counts - 1]
            lists = lister.lists_of(turn, is_reply, nodes.tolist(), least.tolist())
        edges, (down, up) = lister.edges(), lister.extreme_shifts(lists)
        first_moves, last_moves = edges.first_move[lists], edges.first_move[lists + 1]
        begins, ends = edges.first_outcome[first_moves], edges.first_outcome[last_moves]
        limits.MOVES_IN_A_TURN.check(counts @ (last_moves - first_moves))
        node_count, width = len(lister.table.nodes), int(most.max() + up - least.min() - down) + 1
        if node_count * width > _MOST_CELLS and not lister.node_for_each_score:
            raise _TooManyCells

        # Give each node a run of cells, and see which of those the outcomes lead to.
        lowest, highest = np.full(node_count, 2**61), np.full(node_count, -(2**61))
        spans = edges.node, edges.shift, begins, ends
        kernels.run(kernels.WIDEN, (ends - begins).sum(), *spans, least, most, lowest, highest)
        run_ends = (highest - lowest + 1).clip(0).cumsum()
        origin_cell, is_hit = run_ends - 1 - highest, np.zeros(run_ends[-1], bool)
        spans = edges.node, edges.shift, begins.repeat(counts), ends.repeat(counts)
        outcomes = int(counts @ (ends - begins))
        kernels.run(kernels.MARK, outcomes, *spans, origin_cell, layer.offsets, is_hit)
        cells = np.flatnonzero(is_hit)
        nodes = np.searchsorted(run_ends, cells, side="right")
        following = Layer(nodes.astype(np.uint32), cells - origin_cell[nodes])
        return GraphStage(
            lister.table, is_reply, layer, lists.repeat(counts), following, cells, outcomes
        )


def _payoffs(model: Model, endings: list[Position]) -> Payoffs:
    """With one amount for all the endings that the payoff does not tell apart."""
    amounts: list[Fraction] = []
    indices: dict[Position, int] = {}
    which = []
    for score, state in endings:
        key = score, state if model.payoff_sees_state else None
        if key not in indices:
            indices[key] = len(amounts)
            amounts.append(model.payoff(score, state))
        which.append(indices[key])
    return Payoffs(amounts, Vector(0, np.array(which)))


def _digest(table: TransitionTable, stages: list[GraphStage], payoffs: Payoffs) -> str:
    """Numbers count to 12 digits, since a logarithm's last bit can depend on the machine."""
    digest = hashlib.sha256()
    for part in (*table.edges, payoffs.which.entries, *(stage.move_lists for stage in stages)):
        digest.update(part.astype("<i8").tobytes())
    for numbers in table.floats.tolist(), payoffs.amounts, _lost_in_rounding(payoffs.amounts):
        digest.update(" ".join(map(_rounded, numbers)).encode())
    digest.update(ascii([table.labels, [tuple(node) for node in table.nodes]]).encode())
    for mix in table.mixes.values():
        digest.update(ascii([(move, _rounded(chance)) for move, chance in mix]).encode())
    return digest.hexdigest()


def _lost_in_rounding(amounts: list[Fraction]) -> list[Fraction]:
    """What rounding takes from each payoff, as it takes 1 from 10**13 + 1, if that matters.

    It does if it is a thousandth of the range of payoffs, or if it merges two that are a whole unit
    apart. Otherwise the list is empty, so that ordinary games keep the ids that archives hold.
    """
    lost = [amount - Fraction(_rounded(amount)) for amount in amounts]
    least = dict(sorted(zip(map(_rounded, amounts), amounts, strict=True), reverse=True))
    merges = any(amount - least[_rounded(amount)] >= 1 for amount in amounts)
    enough = (max(amounts) - min(amounts)) / 1000 or 1
    return lost if merges or max(map(abs, lost)) >= enough else []


def _rounded(number: float | Fraction) -> str:
    return f"{float(number):.12g}"
