"""A plain game as an MDP, stepped a turn at a time. Its positions are scores, so none is listed.

Exact numbers are Python's integers over a common denominator. The float loops are in `kernels.py`.
"""

from bisect import bisect_left, bisect_right
from collections.abc import Iterator, Sequence
from fractions import Fraction
from itertools import chain, count, islice, repeat
from typing import NamedTuple

import numpy as np

from coingame._game.chances import exact_ratios
from coingame._game.game import Game, last_turn, move_set_of, possible_scores, target_of
from coingame._game.moves import Array, Coins, Move, MoveSet, Position
from coingame._game.size import plain_exact_work, plain_size
from coingame._solve.jit import NEGLIGIBLE
from coingame._solve.plain import kernels
from coingame._solve.protocol import Outcome
from coingame._solve.vectors import MOVE, Payoffs, ValueFunction, Vector

_FAR_APART = 100  # Scores closer than this are worked out together, with all between them.


class PlainMDP:
    """The `MDP` of a plain game, which has one list of moves."""

    digest, has_score = "", True

    def __init__(self, game: Game) -> None:
        self.game, self.move_set, self.target = game, move_set_of(game), target_of(game)
        self.turns = last_turn(game)
        self.start: Position = game.head_start, None
        self.kernel_arguments = kernels.move_arguments(self.move_set)
        amounts = [Fraction(0), self.target.payoff_on_floor, Fraction(1)]
        self.payoffs = Payoffs(amounts, Vector(self.target.floor - 1, np.arange(3)))

    @property
    def stages(self) -> list["PlainStage"]:
        return [PlainStage(self, turn) for turn in range(1, self.turns + 1)]

    @property
    def labels(self) -> list[Sequence[Move]]:
        return [self.move_set.labels]

    @property
    def scale(self) -> int:
        return self.move_set.scale

    @property
    def exact_work(self) -> float:
        return plain_exact_work(self.turns, self.move_set)

    def outcomes(self, move_list: int) -> list[list[Outcome]]:
        return [
            [(c, None, p) for c, p in zip(changes.tolist(), chances.tolist(), strict=True)]
            for changes, chances in self.move_set.distributions()
        ]

    def mean_change(self, move_list: int, move: int) -> Fraction:
        return self.move_set.mean(move)

    def final_positions(self) -> dict[Position, int]:
        return {(score, None): score for score in possible_scores(self.game, self.turns + 1)}

    def final_scores(self, ids: Array) -> Array:
        return ids


class PlainStage(NamedTuple):
    """A `Stage` whose positions are a run of scores."""

    mdp: PlainMDP
    turn: int
    picked: Array | range | None = None  # Unless narrowed, every score between the extremes.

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
    def theirs(self) -> Array:
        return np.zeros(len(self.scores), bool)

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
        picked[abs(picked) < NEGLIGIBLE] = 0
        return picked

    def _means(self, following: Vector, scores: Array) -> Iterator[Array]:
        """For each move, the mean of `following` from the lowest of `scores` to the highest."""
        move_set = self.mdp.move_set
        ahead = np.arange(scores.min() + move_set.down, scores.max() + move_set.up + 1)
        return move_set.expectations(following.at(ahead))

    def push(self, reach: Vector, moves: Vector) -> Vector:
        (first, chances), move_set = reach, self.mdp.move_set
        if chances.dtype.kind != "f":
            return self._push_exactly(reach, moves)
        # Whether to compile is decided on the first turn, by the work of the whole game.
        work = plain_size(self.mdp.turns, move_set).terms if self.turn == 1 else 0
        cut, chances = kernels.forward_turn.suited_to(work)(
            chances, moves.entries, first - moves.first, *self.mdp.kernel_arguments
        )
        return Vector(first + move_set.down + cut, chances)

    def after(self, moves: Array) -> Array:
        scores, changes = self.scores, self.mdp.move_set.changes
        is_hit = np.zeros(np.ptp(scores) + self.mdp.move_set.up - self.mdp.move_set.down + 1, bool)
        first = scores.min() + self.mdp.move_set.down
        for move in np.unique(moves).tolist():
            is_hit[np.add.outer(scores[moves == move] - first, changes(move))] = True
        return np.asarray(first + np.flatnonzero(is_hit))

    def _push_exactly(self, reach: Vector, moves: Vector) -> Vector:
        move_set, scores = self.mdp.move_set, reach.nonzero()
        chosen, first = moves.at(scores), reach.first + move_set.down
        moved = np.zeros(len(reach.entries) + move_set.up - move_set.down, object)
        for move in np.unique(chosen).tolist():
            movers = scores[chosen == move]
            chances = reach.at(movers)
            ratios = exact_ratios([move_set.chances(move)])
            for change, (above, below) in zip(move_set.changes(move), ratios, strict=True):
                moved[movers + change - first] += chances * (above * (move_set.scale // below))
        begin, end = np.flatnonzero(moved)[[0, -1]].tolist() if len(scores) else (0, 0)
        return Vector(first + begin, moved[begin : end + 1])


class FloatRow(NamedTuple):
    """One turn's float values by gap, from `first` up. Below it the game is lost, and above won."""

    first: int
    values: Array  # The value before the index `split`, and from there on the value less 1.
    draws: Array  # The chance of a draw, if the tie rule needs it.
    split: int


class FloatRecursion:
    def __init__(self, move_set: MoveSet, payoff_on_floor: Fraction, ties: str, turns: int) -> None:
        """`ties` is a tie rule, or "mark" to get where the ties are in place of the moves."""
        self._up, self._payoff_on_floor = move_set.up, payoff_on_floor
        self._rule = {"most": kernels.LAST, "mark": kernels.MARK_TIES}.get(ties, kernels.FIRST)
        if ties == "win" and payoff_on_floor:  # Otherwise the value is the chance of a win already.
            self._rule = kernels.FEWEST_DRAWS
        self._arguments = kernels.move_arguments(move_set)
        self._work = plain_size(turns, move_set).terms

    def final(self) -> FloatRow:
        is_high = 2 * self._payoff_on_floor > 1
        value = float(self._payoff_on_floor - is_high)
        return FloatRow(0, np.array([value]), np.ones(1), int(not is_high))

    def earlier(self, row: FloatRow) -> tuple[FloatRow, Vector]:
        """The row one turn before, and its moves by gap, from a lost game to a won one."""
        # Whether to compile is decided at the first call, by the work of the whole game.
        turn, self._work = kernels.backward_turn.suited_to(self._work), 0
        cut, values, draws, split, moves = turn(
            row.values, row.draws, row.split, self._rule, *self._arguments
        )
        first = row.first - self._up
        return FloatRow(first + cut, values, draws, split), Vector(first - 1, moves)

    def value_function(self, row: FloatRow, floor: int) -> ValueFunction:
        """A row's values by score, for a target whose whole part is `floor`."""
        value = np.concatenate([[0], row.values, [0]])
        shortfall = 0 - value
        value[row.split + 1 :] += 1
        shortfall[: row.split + 1] += 1
        first = floor + row.first - 1
        return ValueFunction(Vector(first, value), Vector(first, shortfall))


class ExactRow(NamedTuple):
    """One turn's exact values by gap, from `first` up. Below it the game is lost, and above won."""

    first: int
    values: Array
    denominator: int


class ExactRecursion:
    """For the tie rule "win", the chance of a win is kept in each value's lowest bits. So one
    comparison goes by value first, and then by that chance."""

    def __init__(
        self, move_set: MoveSet, payoff_on_floor: Fraction, ties: str, turns: int, width: int | None
    ) -> None:
        """With `width`, only that many undecided gaps are worked out, from the lowest."""
        self._move_set, self._payoff_on_floor, self._width = move_set, payoff_on_floor, width
        self._takes_last = ties == "most"
        counts_wins = ties == "win" and payoff_on_floor > 0
        last_denominator = payoff_on_floor.denominator * move_set.scale**turns
        self._win_bits = last_denominator.bit_length() if counts_wins else 0
        self._won = (1 << self._win_bits) + counts_wins

    def final(self) -> ExactRow:
        numerator, denominator = self._payoff_on_floor.as_integer_ratio()
        return ExactRow(0, np.array([numerator << self._win_bits], object), denominator)

    def earlier(self, row: ExactRow) -> tuple[ExactRow, Vector]:
        """The row one turn before, and its moves by gap, from a lost game to a won one."""
        move_set, width = self._move_set, self._width
        span = move_set.up - move_set.down
        ahead = self._padded(row, span)
        if width and isinstance(move_set, Coins) and move_set.p_heads:
            # This leaves `width` + 1 gaps to work out, as the lowest may turn out to be lost.
            ahead = ahead[: span + width + 1]
        best, moves = np.zeros(len(ahead) - span, object), np.zeros(len(ahead) - span + 2, MOVE)
        for move, begin, values in _contenders(ahead, move_set):
            better = values >= best[begin:] if self._takes_last else values > best[begin:]
            np.copyto(best[begin:], values, where=better)
            moves[1 + begin : -1][better] = move
        denominator, first = row.denominator * move_set.scale, row.first - move_set.up
        begin, end = bisect_right(best, 0), bisect_left(best, denominator * self._won)
        undecided = best[begin:end][:width]
        return ExactRow(first + begin, undecided, denominator), Vector(first - 1, moves)

    def value_function(self, row: ExactRow, floor: int) -> ValueFunction:
        """A row's values by score, for a target whose whole part is `floor`."""
        value, first = self._padded(row, 1) >> self._win_bits, floor + row.first - 1
        shortfall = row.denominator - value
        return ValueFunction(Vector(first, value), Vector(first, shortfall), row.denominator)

    def _padded(self, row: ExactRow, size: int) -> Array:
        """A row's values, with `size` lost games before them, and as many won games after."""
        won = np.full(size, row.denominator * self._won, object)
        return np.concatenate([np.zeros(size, object), row.values, won])


def _contenders(ahead: Array, move_set: MoveSet) -> Iterator[tuple[int, int, Array]]:
    """Each move, the first index at which it may be the best, and its values from there.

    If two coins beat none at every score within reach, then c + 2 coins beat c for all c. That
    holds far behind the target, so there only the two largest counts need be compared.
    """
    if not isinstance(move_set, Coins) or move_set.most < 2:
        yield from zip(count(), repeat(0), move_set.expectations(ahead))
        return
    most, unit, flips = move_set.most, move_set.p_heads.denominator, move_set.flips(ahead)
    none, one, two = islice(flips, 3)
    width = len(ahead) - 2 * most
    is_no_better = (two <= none[2:-2] * unit**2) & none[2:-2].astype(bool)
    contested = max(0, int(is_no_better.argmax()) + 4 - 2 * most) if is_no_better.any() else width
    for coins, flipped in enumerate(chain([none, one, two], flips)):
        unflipped = most - coins
        begin = contested if unflipped >= 2 else 0
        if coins >= move_set.fewest and begin < width:
            means = flipped[unflipped + begin : unflipped + width]
            yield coins - move_set.fewest, begin, means * unit**unflipped if unflipped else means
