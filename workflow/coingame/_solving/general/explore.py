"""Write a game out as a Tree, by following every move from the start."""

import hashlib
from array import array
from collections.abc import Sequence
from fractions import Fraction
from itertools import accumulate, chain, islice, repeat
from typing import Any

import numpy as np

from coingame._game.chances import Chances, exact_ratios
from coingame._game.game import Game, first_state
from coingame._game.model import Model
from coingame._game.moves import Array, Move, Transitions
from coingame._game.parameter_values import as_json
from coingame._game.size import scout, size_of
from coingame._game.states import Position, place
from coingame._reading import limits
from coingame._reading.errors import InputError
from coingame._solving.bellman import carried
from coingame._solving.general.graph import Layer, Menus, Node, Stage, Tree

_SCOUT_AFTER = 100_000  # Outcomes listed.
_STANDING_STILL = Transitions(("",), [(Fraction(1),)], [0], [None])
_LARGEST_TABLE = 3 * 10**7


def explore(game: Game, turn: int = 1, origins: Sequence[Position] = ()) -> Tree:
    """The tree from the start of the game, or from some positions on a later turn."""
    if not callable(game.moves):
        size_of(game)  # Refuses at once what would be refused in the end.
    model = Model(game)
    try:
        return _explore(_Writer(model, model.moves_by_score), game, turn, origins)
    except _TooSparse:
        return _explore(_Writer(Model(game), by_score=True), game, turn, origins)


def _explore(writer: "_Writer", game: Game, turn: int, origins: Sequence[Position]) -> Tree:
    layer = writer.layer(origins or [(game.head_start, first_state(game))])
    stages, may_run_away = [], callable(game.moves) and not origins
    for now in range(turn, game.turns + 1):
        for is_reply in (False, True) if game.opponent else (False,):
            try:
                stages.append(writer.stage(now, is_reply, layer))
            except limits.PastLimit as error:
                source = f"moves ({as_json(game.moves)}): " * callable(game.moves)
                where = place(now, *writer.latest)
                raise InputError(f"{source}at {where}: the game is {error}") from None
            layer = stages[-1].following
        if may_run_away and writer.outcomes_listed() > _SCOUT_AFTER:
            may_run_away = False
            scout(game, now)
    return writer.tree(turn, stages)


class _TooSparse(Exception):
    """Each state goes with few of the scores, so each position had better be a node of its own."""


class _Nodes(dict[tuple[Any, ...], int]):
    """Numbers each node when it is first met."""

    def __init__(self) -> None:
        self.listed: list[Node] = []

    def __missing__(self, key: tuple[Any, ...]) -> int:
        limits.SCORE.check(abs(key[0]))
        limits.LISTED_POSITIONS.check(len(self))
        node = Node(*key)
        self.listed.append(node)
        return self.setdefault(node, len(self))


class _Writer:
    def __init__(self, model: Model, by_score: bool) -> None:
        self._model, self._by_score = model, by_score
        self._nodes = _Nodes()
        self._first_move, self._first_outcome = array("I", [0]), array("I", [0])
        self._chance, self._node, self._shift = array("I"), array("I"), array("q")
        self._labels: list[tuple[Move, ...]] = []
        self._sizes: list[tuple[int, int, int, int]] = []  # Moves, outcomes, extreme shifts.
        self._chances: list[Chances] = []
        self._chance_count = 0
        self._chances_at: dict[int, range] = {}  # By id, as the model holds on to each tuple.
        self._menus: dict[bool, dict[int, int]] = {False: {}, True: {}}
        self._stages: dict[bool, Stage] = {}
        self._ones = np.ones(1)
        self._positions = self._terms = self._asked = 0
        self.latest: Position = 0, None  # For messages.

    def outcomes_listed(self) -> int:
        return len(self._node)

    def layer(self, positions: Sequence[Position]) -> Layer:
        by_score = self._by_score
        limits.SCORE.check(max(abs(score) for score, _ in positions))
        pairs = {(self._nodes[s * by_score, x, False], s * (not by_score)) for s, x in positions}
        nodes, offsets = zip(*sorted(pairs), strict=True)
        return Layer(np.array(nodes, np.uint32), np.array(offsets, np.int64))

    def stage(self, turn: int, is_reply: bool, layer: Layer) -> Stage:
        """Once play has spread as far as it can, one turn is like the last."""
        stage = None if self._model.moves_by_turn else self._stages.get(is_reply)
        if stage is None or not all(map(np.array_equal, stage.layer, layer)):
            stage = self._stages[is_reply] = self._new_stage(turn, is_reply, layer)
        self._positions += 0 if is_reply else len(layer.nodes)
        self._terms += stage.terms
        limits.POSITIONS.check(self._positions)
        limits.WORK.check(self._terms)
        return stage

    def _new_stage(self, turn: int, is_reply: bool, layer: Layer) -> Stage:
        menus, which = self._menus_of(turn, is_reply, layer)
        moves, terms, down, up = np.array([self._sizes[menu] for menu in menus]).T
        first_option, work = np.append(0, moves[which].cumsum()), int(terms[which].sum())
        lowest, highest = int(layer.offsets.min() + down.min()), int(layer.offsets.max() + up.max())
        table = len(self._nodes), highest - lowest + 1
        limits.MOVES_IN_A_TURN.check(first_option[-1])
        if table[0] * table[1] > _LARGEST_TABLE and not self._by_score:
            raise _TooSparse
        menu_at, widest = np.array(menus, np.uint32)[which], int(moves.max())
        stage = Stage(is_reply, layer, menu_at, first_option, widest, work, table, lowest, layer)
        if len(self._ones) < len(self._node):
            self._ones = np.ones(2 * len(self._node))
        # With every chance taken as 1, nothing that can happen is lost to underflow.
        paths = carried(self._views(), self._ones, stage, stage.everything(), np.ones(len(which)))
        nodes, columns = paths.nonzero()
        return stage._replace(following=Layer(nodes.astype(np.uint32), columns + lowest))

    def tree(self, turn: int, stages: list[Stage]) -> Tree:
        menus = Menus(*(view.copy() for view in self._views()))
        tree = Tree(
            turn,
            stages,
            menus,
            self._labels,
            [Fraction(*r) for r in exact_ratios(self._chances)],
            self._nodes.listed,
        )
        model = self._model
        kinds: dict[Position, tuple[int, Position]] = {}
        found = [
            kinds.setdefault(e if model.payoff_by_state else (e[0], None), (len(kinds), e))
            for e in tree.positions(stages[-1].following)
        ]
        tree.payoffs = [model.payoff(*end) for _, end in kinds.values()]
        tree.payoff_at = np.array([i for i, _ in found])
        model.check_repeatable()
        if callable(model.game.moves) or model.game.payoff:
            tree.answers = _digest(tree)
        return tree

    def _views(self) -> Menus:
        parts = self._first_move, self._first_outcome, self._chance, self._node, self._shift
        return Menus(*(np.frombuffer(part, part.typecode) for part in parts))

    def _menus_of(self, turn: int, is_reply: bool, layer: Layer) -> tuple[list[int], Array]:
        """The menu of each distinct node, and which of those each position has."""
        known = {} if self._model.moves_by_turn and not is_reply else self._menus[is_reply]
        nodes, firsts, which = np.unique(layer.nodes, return_index=True, return_inverse=True)
        self._asked += 0 if is_reply else sum(node not in known for node in nodes.tolist())
        limits.LISTED_POSITIONS.check(self._asked)
        for number, offset in zip(nodes.tolist(), layer.offsets[firsts].tolist(), strict=True):
            if number not in known:
                node = self._nodes.listed[number]
                self.latest = node.score + offset, node.state
                if node.is_over:
                    allowed = Transitions((), [], [], [])
                elif is_reply:
                    allowed = self._model.replies()
                else:
                    allowed = self._model.moves(turn, *self.latest)
                known[number] = self._add_menu(node, allowed)
        return [known[node] for node in nodes.tolist()], which

    def _add_menu(self, here: Node, allowed: Transitions) -> int:
        self._labels.append(allowed.labels)
        is_over = not allowed.labels
        moves, chances, changes, states = _STANDING_STILL if is_over else allowed
        limits.LISTED_OUTCOMES.check(len(self._node) + len(changes))
        limits.SCORE.check(max(map(abs, changes)))
        scores, shifts = [0] * len(changes), list(changes)
        if self._by_score:
            scores, shifts = [here.score + change for change in changes], scores
        ends = accumulate(map(len, chances), initial=len(self._node))
        self._first_outcome.extend(islice(ends, 1, None))
        self._first_move.append(len(self._first_outcome) - 1)
        following = zip(scores, [here.state if s is None else s for s in states], repeat(is_over))
        self._node.extend(map(self._nodes.__getitem__, following))
        self._shift.extend(shifts)
        self._chance.extend(chain.from_iterable(map(self._numbered, chances)))
        self._sizes.append((len(moves), len(shifts), min(shifts), max(shifts)))
        return len(self._labels) - 1

    def _numbered(self, chances: Chances) -> range:
        if id(chances) not in self._chances_at:
            first, self._chance_count = self._chance_count, self._chance_count + len(chances)
            self._chances.append(chances)
            self._chances_at[id(chances)] = range(first, self._chance_count)
        return self._chances_at[id(chances)]


def _digest(tree: Tree) -> str:
    """Numbers count to 12 digits, since a logarithm's last bit can depend on the machine."""
    digest = hashlib.sha256()
    for part in (*tree.menus, tree.payoff_at, *(stage.menus for stage in tree.stages)):
        digest.update(part.astype("<i8").tobytes())
    for numbers in tree.chances, tree.payoffs:
        digest.update(" ".join(f"{float(number):.12g}" for number in numbers).encode())
    digest.update(ascii([tree.labels, [tuple(node) for node in tree.nodes]]).encode())
    return digest.hexdigest()
