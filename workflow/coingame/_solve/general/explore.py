"""Write a game out as a GameGraph, by following every move from the start."""

import gc
from array import array
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from fractions import Fraction
from itertools import accumulate, chain, count, groupby, islice, repeat
from operator import add, itemgetter, sub
from typing import Any

import numpy as np

from coingame._game.chances import Chances
from coingame._game.game import Game, first_state, has_replies, last_turn, move_set_of
from coingame._game.model import Model
from coingame._game.moves import Mix, Origins, Place, Position, Transitions, checked_states, place
from coingame._game.parameters import as_json
from coingame._game.positions import check_fields
from coingame._game.size import follow_highest_score
from coingame._reading import limits
from coingame._reading.errors import InputError
from coingame._solve.general import kernels
from coingame._solve.general.chances import ChanceTable
from coingame._solve.general.graph import (
    OVER,
    PLAYING,
    REPLYING,
    Edges,
    GameGraph,
    GraphStage,
    Layer,
    Node,
    TransitionTable,
)
from coingame._solve.vectors import Payoffs, Vector

_STANDING_STILL = Transitions([()], [0], [(Fraction(1),)], [0], [None])
_MANY_OUTCOMES = 100_000
_MOST_CELLS = 3 * 10**7  # If scores lie further apart than that, each becomes a node of its own.


def explore(game: Game, origins: Origins | None = None) -> GameGraph:
    """The graph from the start of the game, or from some other positions."""
    origins = origins or {game.turns and 1: [(game.head_start, first_state(game))]}
    usual = gc.get_threshold()
    gc.set_threshold(100_000, 20, 1000)  # Collecting garbage as usual takes a quarter of the time.
    try:
        if game.turns is None:
            return _endless_graph(Lister(Model(game)), origins[None])
        return _graph_by_turns(Lister(Model(game)), origins)
    except _TooManyCells:
        return _graph_by_turns(Lister(Model(game), keeps_scores_apart=True), origins)
    finally:
        gc.set_threshold(*usual)


class _TooManyCells(Exception):
    pass


class Lister:
    """Asks the model for each node's moves, once, and lays them end to end."""

    def __init__(self, model: Model, keeps_scores_apart: bool = False) -> None:
        self.model, self.nodes_have_scores = model, model.see_score or keeps_scores_apart
        self.table = TransitionTable([], [], model.has_score, is_endless=not model.game.turns)
        self.nodes, self.labels = self.table.nodes, self.table.labels
        self._numbers = defaultdict[Node, int](count().__next__)
        # Numba indexes faster with unsigned integers, which is what "I" makes.
        self._edges = array("I", [0]), array("I", [0]), array("I"), array("q")
        self._sides, self._chances = bytearray(), list[Chances]()
        self._lists: dict[int | tuple[int, Mix], int] = {}  # By node, or by node and reply.
        self._asked, self._has_state = 0, first_state(model.game) is not None
        self._most_nodes, self._most_outcomes = limits.LISTED_POSITIONS, limits.LISTED_OUTCOMES
        if self.table.is_endless:
            self._most_nodes, self._most_outcomes = limits.ENDLESS, limits.ENDLESS_OUTCOMES
        self._latest: Place = None, None, None  # For messages.

    def edges(self) -> Edges:
        """Views of the arrays so far, which cannot grow while one is held."""
        return Edges(*(np.frombuffer(part, part.typecode) for part in self._edges))

    def finish(self) -> None:
        table = self.table
        table.edges = self.edges()
        table.theirs, table.chances = np.array(self._sides, bool), ChanceTable(self._chances)
        table.has_offsets = bool(self.model.game.turns) and not self.nodes_have_scores
        self._numbers.clear()

    @contextmanager
    def saying_where(self) -> Iterator[None]:
        try:
            yield
        except limits.PastLimit as error:
            moves = self.model.game.moves
            source = f"moves ({as_json(moves)}): " if callable(moves) else ""
            raise InputError(f"{source}at {place(*self._latest)}: the game is {error}") from None

    def layer(self, positions: Sequence[Position]) -> Layer:
        limits.SCORE.check(max(abs(score or 0) for score, _ in positions))
        split = ((s, 0, x) if self.nodes_have_scores else (0, s or 0, x) for s, x in positions)
        scores, offsets, states = zip(*split, strict=True)
        nodes = self._numbered(zip(scores, states, repeat(PLAYING)))
        pairs = np.array(sorted(set(zip(nodes, offsets, strict=True))))
        return Layer(pairs[:, 0].astype(np.uint32), pairs[:, 1].copy())

    def add(self, turn: int | None, nodes: list[Node], offsets: Iterable[int]) -> None:
        """List these nodes' moves. The model is asked about the position at the offset given."""
        has_score, pairs = self.model.has_score, zip(nodes, offsets, strict=False)
        places = [(turn, n[0] + offset if has_score else None, n[1]) for n, offset in pairs]
        done = 0
        for phase, run in groupby(map(itemgetter(2), nodes)):
            some = places[done : done + len(list(run))]
            if phase == PLAYING:
                listed = self.model.moves(some)
            else:
                listed = repeat(_STANDING_STILL if phase == OVER else self.model.replies, len(some))
            for moves in listed:
                self._latest = places[(end := done + len(moves.labels)) - 1]
                try:
                    self._append(nodes[done:end], moves)
                except InputError as error:  # A next state may be at fault.
                    if self.model.function and not isinstance(error, limits.PastLimit):
                        self.model.function.blame(places[done:end])
                    raise
                done = end

    def lists_of(self, turn: int, nodes: list[int], offsets: list[int]) -> list[int]:
        """Each node's list of moves on this turn."""
        lists, again = self._lists, PLAYING if self.model.see_turn else None
        pairs = zip(nodes, offsets, strict=True)
        new = {n: offset for n, offset in pairs if n not in lists or self.nodes[n][2] == again}
        self._asked += sum(self.nodes[node][2] != REPLYING for node in new)
        limits.LISTED_POSITIONS.check(self._asked)
        lists.update(zip(new, count(len(self.labels))))
        self.add(turn, list(map(self.nodes.__getitem__, new)), new.values())
        return list(map(lists.__getitem__, nodes))

    def answered_lists(self, turn: int, layer: Layer) -> list[int]:
        """By position, the list of the one reply that the opponent's function makes there."""
        numbers, replies = layer.nodes.tolist(), self.model.replies
        pairs = zip(map(self.nodes.__getitem__, numbers), layer.offsets.tolist(), strict=True)
        places = [(turn, score + offset, state) for (score, state, _), offset in pairs]
        allowed = move_set_of(self.model.game).labels
        keys = list(zip(numbers, self.model.answers(places, allowed), strict=True))
        for number, mix in (key for key in keys if key not in self._lists):
            self._lists[number, mix] = len(self.labels)
            self._append([self.nodes[number]], replies.mixed(mix))
        return list(map(self._lists.__getitem__, keys))

    def _append(self, sources: list[Node], moves: Transitions) -> None:
        first_move, first_outcome, targets, changes = self._edges
        self._most_outcomes.check(len(targets) + len(moves.changes))
        limits.SCORE.check(max(max(moves.changes), -min(moves.changes)))
        _extend(first_outcome, map(len, moves.chances))
        _extend(first_move, [len(labels) or 1 for labels in moves.labels])
        ends = list(map(first_outcome.__getitem__, first_move[-1 - len(sources) :]))

        def by_outcome(by_source: Iterable[Any]) -> Iterator[Any]:
            return chain.from_iterable(map(repeat, by_source, map(sub, ends[1:], ends)))

        game, states = self.model.game, moves.states
        scores: Iterable[int] = repeat(0)
        if self.nodes_have_scores:
            scores = map(add, by_outcome(map(itemgetter(0), sources)), moves.changes)
        if self._has_state and None in states:
            pairs = zip(by_outcome(sources), states, strict=True)
            states = [node[1] if state is None else state for node, state in pairs]
        onward = REPLYING if has_replies(game) and not moves.sides[0] else PLAYING
        still = OVER if game.turns else PLAYING
        phases: Iterable[int] = repeat(onward)
        if onward != still and not all(moves.labels):
            phases = by_outcome(onward if labels else still for labels in moves.labels)
        targets.fromlist(self._numbered(zip(scores, states, phases, strict=False)))
        changes.extend(moves.changes)
        self.labels += moves.labels
        self._sides.extend(moves.sides)
        self._chances += moves.chances

    def _numbered(self, nodes: Iterable[Node]) -> list[int]:
        numbers = list(map(self._numbers.__getitem__, nodes))
        if new := list(islice(reversed(self._numbers), len(self._numbers) - len(self.nodes))):
            scores, states, phases = zip(*reversed(new), strict=True)
            limits.SCORE.check(max(map(abs, scores)))
            if self._has_state and (checked := checked_states(states)) is not states:
                new = list(zip(scores, checked, phases, strict=True))[::-1]
            check_fields(self.model.game, checked if self._has_state else ())
            self.nodes += reversed(new)
            self._most_nodes.check(len(self.nodes))
        return numbers


def _extend(firsts: "array[int]", lengths: Iterable[int]) -> None:
    firsts.fromlist(list(accumulate(lengths, initial=firsts.pop())))


def _endless_graph(lister: Lister, origins: Sequence[Position]) -> GameGraph:
    """With no last turn, each node is a position, and one stage holds them all."""
    from coingame._solve.general.endless import EndlessStage  # Loads SciPy.

    model, nodes, depth = lister.model, lister.nodes, 0
    lister.layer(origins)
    with lister.saying_where():
        while new := nodes[len(lister.labels) :]:
            lister.add(None, new, repeat(0))
            limits.DEPTH.check(depth := depth + 1)
            limits.STATE.check(len(repr(nodes[-1][1])))  # One that only grows fills the memory.
    lister.finish()
    stage = EndlessStage.of(lister.table, model.game)
    ends = np.flatnonzero(lister.table.is_over)
    amounts, which = model.payoffs(stage.only(ends).positions())
    by_position = np.zeros(len(nodes), int)
    by_position[ends] = which
    model.check_repeatable()
    payoffs = Payoffs(amounts or [Fraction(0)], Vector(0, by_position), abs(stage.gains()).max())
    return GameGraph(model.game, origins[0], lister.table, [stage], payoffs)


def _graph_by_turns(lister: Lister, origins: Origins) -> GameGraph:
    game, model = lister.model.game, lister.model
    turns = range(min(origins), last_turn(game) + 1)
    may_run_away = callable(game.moves) and turns.start == 1
    layer, stages, positions, outcomes = lister.layer(origins[turns[0]]), list[GraphStage](), 0, 0
    steps = [False, True] if has_replies(game) else [False]
    with lister.saying_where():
        for turn, is_reply in ((turn, is_reply) for turn in turns for is_reply in steps):
            # Once play has spread as far as it can, one turn's stage serves for the next.
            sees_turn = model.see_turn or (is_reply and model.opponent)
            stage = stages[-len(steps)] if len(stages) >= len(steps) and not sees_turn else None
            joining = origins.get(turn + 1, ()) if is_reply == steps[-1] else ()
            if stage is None or joining or not all(map(np.array_equal, stage.layer, layer)):
                stage = _stage(lister, turn, layer, is_reply and bool(model.opponent), joining)
            stages.append(stage)
            limits.POSITIONS.check(positions := positions + (0 if is_reply else len(layer.nodes)))
            limits.TERMS.check(outcomes := outcomes + stage.outcome_count)
            layer = stage.following
            if may_run_away and len(lister.edges().node) > _MANY_OUTCOMES:
                may_run_away = False
                follow_highest_score(game)
    lister.finish()
    amounts, which = model.payoffs(layer.positions(lister.table))
    model.check_repeatable()
    payoffs = Payoffs(amounts, Vector(0, np.array(which)))
    return GameGraph(game, origins[turns[0]][0], lister.table, stages, payoffs)


def _stage(
    lister: Lister, turn: int, layer: Layer, is_answered: bool, joining: Sequence[Position]
) -> GraphStage:
    """The positions `joining` are among those that follow, whether or not a move leads there."""
    joined = lister.layer(joining) if joining else layer.only(np.arange(0))
    # Each of `lists` serves `counts` positions of one node, at offsets `least` to `most`.
    if is_answered:
        listed, counts = lister.answered_lists(turn, layer), np.ones(len(layer.nodes), int)
        least = most = layer.offsets
    else:
        nodes, firsts, counts = np.unique(layer.nodes, return_index=True, return_counts=True)
        least, most = layer.offsets[firsts], layer.offsets[firsts + counts - 1]
        listed = lister.lists_of(turn, nodes.tolist(), least.tolist())
    edges, lists, node_count = lister.edges(), np.array(listed, np.uint32), len(lister.nodes)
    first_moves, last_moves = edges.first_move[lists], edges.first_move[lists + 1]
    begins, ends = edges.first_outcome[first_moves], edges.first_outcome[last_moves]
    limits.MOVES_IN_A_TURN.check(counts @ (last_moves - first_moves))
    shift = np.zeros(len(edges.node), int) if lister.nodes_have_scores else edges.change

    # Give each node a run of cells, and see which of those the outcomes lead to.
    lowest, highest = np.full(node_count, 2**61), np.full(node_count, -(2**61))
    spans = edges.node, shift, begins, ends
    kernels.run(kernels.WIDEN, (ends - begins).sum(), *spans, least, most, lowest, highest)
    np.minimum.at(lowest, *joined)
    np.maximum.at(highest, *joined)
    run_ends = (highest - lowest + 1).clip(0).cumsum()
    if run_ends[-1] > _MOST_CELLS:
        raise _TooManyCells
    origin_cell, is_hit = run_ends - 1 - highest, np.zeros(run_ends[-1], bool)
    spans = edges.node, shift, begins.repeat(counts), ends.repeat(counts)
    outcomes = int(counts @ (ends - begins))
    kernels.run(kernels.MARK, outcomes, *spans, origin_cell, layer.offsets, is_hit)
    is_hit[origin_cell[joined.nodes] + joined.offsets] = True
    cells = np.flatnonzero(is_hit)
    nodes = np.searchsorted(run_ends, cells, side="right")
    following = Layer(nodes.astype(np.uint32), cells - origin_cell[nodes])
    return GraphStage(lister.table, layer, lists.repeat(counts), following, cells, outcomes)
