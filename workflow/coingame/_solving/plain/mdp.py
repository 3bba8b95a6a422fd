"""A plain game as an MDP. Its positions are scores, so nothing has to be listed."""

from collections.abc import Iterator, Sequence
from fractions import Fraction
from functools import cached_property
from itertools import islice
from typing import Any, NamedTuple

import numpy as np

from coingame._game.game import Game, move_set_of, possible_scores, target_of
from coingame._game.moves import Array, Move
from coingame._game.size import plain_exact_work
from coingame._game.states import Position
from coingame._solving.payoffs import Payoffs
from coingame._solving.plain import kernels
from coingame._solving.plain.turns import forward_turn
from coingame._solving.protocol import Outcome
from coingame._solving.vectors import Vector

_FAR_APART = 100  # Scores closer than this are worked out together, with all between them.


class PlainMDP:
    """An `MDP`, with one list of moves."""

    digest = ""

    def __init__(self, game: Game) -> None:
        self.game, self.move_set, self.target = game, move_set_of(game), target_of(game)
        self.start: Position = game.head_start, None
        amounts = [Fraction(0), self.target.payoff_on_floor, Fraction(1)]
        self.payoffs = Payoffs(amounts, Vector(self.target.floor - 1, np.arange(3)))

    @property
    def stages(self) -> list["PlainStage"]:
        return [PlainStage(self, turn) for turn in range(1, self.game.turns + 1)]

    @property
    def labels(self) -> list[Sequence[Move]]:
        return [self.move_set.labels]

    @property
    def scale(self) -> int:
        return self.move_set.scale

    @property
    def exact_work(self) -> float:
        return plain_exact_work(self.game.turns, self.move_set)

    @cached_property
    def kernel_arguments(self) -> tuple[Any, ...]:
        return kernels.move_arguments(self.move_set)

    def outcomes(self, move_list: int) -> list[list[Outcome]]:
        return [
            [(c, None, p) for c, p in zip(changes.tolist(), chances.tolist(), strict=True)]
            for changes, chances in self.move_set.distributions()
        ]

    def mix(self, move_list: int) -> None:
        return None

    def mean_change(self, move_list: int, move: int) -> Fraction:
        return self.move_set.mean(move)

    def final_positions(self) -> dict[Position, int]:
        return {(score, None): score for score in possible_scores(self.game, self.game.turns + 1)}

    def final_scores(self, ids: Array) -> Array:
        return ids


class PlainStage(NamedTuple):
    """A `Stage`."""

    mdp: PlainMDP
    turn: int
    picked: Array | range | None = None  # Unless narrowed, every score between the extremes.
    is_reply: bool = False

    @property
    def scores(self) -> Array:
        picked = possible_scores(self.mdp.game, self.turn) if self.picked is None else self.picked
        return np.arange(picked.start, picked.stop) if isinstance(picked, range) else picked

    @property
    def ids(self) -> Array:
        return self.scores

    @property
    def move_lists(self) -> Array:
        return np.zeros(len(self.scores), int)

    @property
    def first_move(self) -> Array:
        return np.arange(len(self.scores) + 1) * len(self.mdp.move_set.labels)

    def positions(self) -> list[Position]:
        return [(score, None) for score in self.scores.tolist()]

    def only(self, ids: Array | range) -> "PlainStage":
        return PlainStage(self.mdp, self.turn, ids)

    def in_play(self) -> "PlainStage":
        return self

    def around(self, score: int) -> "PlainStage":
        return self.only(np.array([score, score + 1]))

    def expect(self, following: Vector, wanted: Array | None = None) -> Array:
        scores = self.scores
        if wanted is None:
            groups = np.split(scores, np.flatnonzero(abs(np.diff(scores)) > _FAR_APART) + 1)
            by_group = (np.array(list(self._means(following, g)))[:, g - g.min()] for g in groups)
            return np.concatenate([means.T.ravel() for means in by_group])
        positions, indices = np.divmod(wanted, len(self.mdp.move_set.labels))
        picked = np.empty(len(wanted), following.entries.dtype)
        columns = scores[positions] - scores.min()
        for move, means in enumerate(islice(self._means(following, scores), indices.max() + 1)):
            playing = np.flatnonzero(indices == move)
            picked[playing] = means[columns[playing]]
        picked[abs(picked) < kernels.NEGLIGIBLE] = 0
        return picked

    def _means(self, following: Vector, scores: Array) -> Iterator[Array]:
        """For each move, the mean of `following` from the lowest of `scores` to the highest."""
        move_set = self.mdp.move_set
        ahead = np.arange(scores.min() + move_set.down, scores.max() + move_set.up + 1)
        return move_set.expectations(following.at(ahead))

    def push(self, reach: Vector, moves: Vector) -> Vector:
        (first, chances), move_set = reach, self.mdp.move_set
        if chances.dtype.kind == "b":
            return self._reachable(reach, moves)
        if chances.dtype.kind == "O":
            chosen = moves.at(np.array(reach.ids))
            return Vector(first + move_set.down, forward_turn(chances, chosen, move_set))
        # Whether to compile is decided on the first turn, by the work of the whole game.
        work = kernels.work(self.mdp.game.turns, move_set) if self.turn == 1 else 0
        cut, chances = kernels.forward_turn.suited_to(work)(
            chances, moves.entries, first - moves.first, *self.mdp.kernel_arguments
        )
        return Vector(first + move_set.down + cut, chances)

    def _reachable(self, reach: Vector, moves: Vector) -> Vector:
        move_set, scores = self.mdp.move_set, reach.nonzero()
        chosen, first = moves.at(scores), reach.first + move_set.down
        follows = np.zeros(len(reach.entries) + move_set.up - move_set.down, bool)
        for move in np.unique(chosen).tolist():
            indices = scores[chosen == move] - first
            for change in move_set.changes(move):
                follows[indices + change] = True
        begin, end = int(follows.argmax()), len(follows) - int(follows[::-1].argmax())
        return Vector(first + begin, follows[begin:end])
