"""The backward and forward recurrences in integers over a common denominator."""

from fractions import Fraction
from typing import NamedTuple

import numpy as np

from coingame._game.game import Game, move_set_of, possible_positions, possible_scores
from coingame._game.moves import Array, Coins, MoveSet, NamedMoves
from coingame._reading import limits
from coingame._solving.policy import PlainPolicy


class Row(NamedTuple):
    """Packed values by gap, from `first` up, over the denominator `scale`."""

    first: int
    values: Array
    scale: int


class Backward:
    """A state holds value × shift + P(win), so one comparison applies the tie rule "win"."""

    def __init__(self, move_set: MoveSet, worth_on_floor: Fraction, ties: str, turns: int) -> None:
        self._move_set = move_set
        self._worth_on_floor = worth_on_floor
        self._takes_last = ties == "most"
        packs_wins = ties == "win" and worth_on_floor > 0
        self._shift = (
            (worth_on_floor.denominator * move_set.scale**turns).bit_length() if packs_wins else 0
        )
        self._won = (1 << self._shift) + packs_wins

    def final(self) -> Row:
        drawn = np.array([self._worth_on_floor.numerator << self._shift], object)
        return Row(0, drawn, self._worth_on_floor.denominator)

    def earlier(self, row: Row) -> tuple[Row, Array]:
        """The row one turn before, and the moves from gap `row.first - up - 1` upward."""
        move_set = self._move_set
        span = move_set.up - move_set.down
        ahead = self._window(row, row.first - span, len(row.values) + 2 * span)
        options = move_set.expectations(ahead)
        best = next(options)
        choices = np.zeros(len(best) + 2, np.int16)
        for move, values in enumerate(options, start=1):
            take = values >= best if self._takes_last else values > best
            np.copyto(best, values, where=take)
            choices[1:-1][take] = move
        scale = row.scale * move_set.scale
        lost, won = np.count_nonzero(best == 0), np.count_nonzero(best == scale * self._won)
        return Row(
            row.first - move_set.up + int(lost), best[lost : len(best) - won], scale
        ), choices

    def value(self, row: Row, gap: int) -> Fraction:
        return Fraction(self._window(row, gap, 1)[0] >> self._shift, row.scale)

    def shortfall(self, row: Row, gap: int) -> Fraction:
        return 1 - self.value(row, gap)

    def options(self, following: Row, gaps: range) -> tuple[Array, Array]:
        """Each move's value, and what it gives up against the best. Both are moves × gaps."""
        move_set = self._move_set
        ahead = self._window(
            following, gaps.start + move_set.down, len(gaps) + move_set.up - move_set.down
        )
        values = np.array(list(move_set.expectations(ahead >> self._shift)))
        values = values * Fraction(1, following.scale * move_set.scale)
        return values, values.max(axis=0) - values

    def _window(self, row: Row, first_gap: int, count: int) -> Array:
        first = min(max(first_gap - row.first, -count), len(row.values))
        padded = np.array([0, *row.values, row.scale * self._won], object)
        return padded.take(np.arange(first + 1, first + 1 + count), mode="clip")


def final_distribution(game: Game, policy: PlainPolicy) -> tuple[int, Array]:
    """The lowest possible final score, and the chances of the scores from it up, as Fractions."""
    move_set = move_set_of(game)
    limits.EXACT_WORK.check(exact_work(game.turns, move_set))
    mass = np.ones(1, object)
    for turn in range(1, game.turns + 1):
        choices = policy._choices_at(turn, possible_scores(game, turn))
        if isinstance(move_set, Coins):
            mass = _flip_coins(mass, choices + move_set.fewest, move_set)
        else:
            mass = _make_moves(mass, choices, move_set)
    return possible_scores(game, game.turns + 1).start, mass * Fraction(
        1, move_set.scale**game.turns
    )


def _flip_coins(mass: Array, counts: Array, move_set: Coins) -> Array:
    """Horner's rule: those who flip c coins join when c flips are left to make."""
    heads, tails = move_set.weights(exact=True)
    spread = np.zeros(len(mass), object)
    for flipped in range(move_set.most + 1):
        if flipped:
            spread = tails * np.append(spread, [0, 0]) + heads * np.append([0, 0], spread)
        joining = np.flatnonzero(counts == move_set.most - flipped)
        spread[joining + flipped] += mass[joining] * (heads + tails) ** flipped
    return spread


def _make_moves(mass: Array, choices: Array, move_set: NamedMoves) -> Array:
    moved = np.zeros(len(mass) + move_set.up - move_set.down, object)
    for move, outcomes in enumerate(move_set.outcomes):
        movers = np.flatnonzero(choices == move)
        for change, chance in outcomes:
            moved[movers + change - move_set.down] += mass[movers] * int(chance * move_set.scale)
    return moved


def exact_work(turns: int, move_set: MoveSet, width: int = 2**62) -> float:
    """If no row is worked out beyond `width` states."""
    # Arithmetic on a small integer costs about as much as on one of 1,000 bits.
    bits = max(1000, turns * move_set.scale.bit_length())
    states = min(
        possible_positions(turns + 1, move_set), turns * (width + 2 * (move_set.up - move_set.down))
    )
    return states * move_set.terms * bits
