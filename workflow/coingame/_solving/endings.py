"""A distribution of final scores, and the figures that follow from it."""

import math
from collections.abc import Callable
from fractions import Fraction
from typing import Any, NamedTuple

import numpy as np

from coingame._game.game import Game, target_of
from coingame._game.moves import Array
from coingame._solving.general.graph import Tree

UNLIKELY = 1e-12  # What happens less often than this moves no figure.
_ROUNDING_NOISE = 1e-13
_PRECISION = 1e-10
_SMALLEST = 1e-290


class Worth(NamedTuple):
    value: float | Fraction
    shortfall: float | Fraction  # From the highest payoff: precise where that is all but certain.
    size: float | Fraction  # The value's rounding error is in proportion to this.

    def rarer_end(self) -> float:
        """With the article's payoff, about the chance of a win or of a loss, whichever is less."""
        return min([1.0, *(float(part) for part in (self.size, self.shortfall) if part)])


class Outcomes:
    """How games end: `scores` ascending, each with its entry in `probabilities`.

    From `simulate`, `counts` holds the games that ended on each score, and the probabilities are
    their shares. From `evaluate`, `counts` is None, and every figure but `sd_score` is a Fraction
    if exact.
    """

    def __init__(
        self, game: Game, scores: Array, weights: Array, worth: Worth | None = None
    ) -> None:
        """`worth` is for games in which it does not follow from the scores and the target."""
        sampled = weights.dtype.kind == "i"
        self.scores = scores
        self.counts = weights if sampled else None
        self.probabilities = weights / weights.sum() if sampled else weights
        self._weights = weights
        self._payoff = payoff = target_of(game)
        wins = int(np.searchsorted(scores, payoff.floor, side="right"))
        draws = int(np.searchsorted(scores, payoff.floor)) if payoff.can_draw else wins
        self._losses, self._draws, self._wins = slice(draws), slice(draws, wins), slice(wins, None)
        self._given_worth = worth
        self._best: Callable[[], Worth] | Worth | None = None

    @property
    def p_win(self) -> float | Fraction:
        return self._chance(self._wins)

    @property
    def p_draw(self) -> float | Fraction:
        return self._chance(self._draws)

    @property
    def p_loss(self) -> float | Fraction:
        return self._chance(self._losses)

    @property
    def value(self) -> float | Fraction:
        """The expected worth. With the article's payoff, P(win) + draw_value × P(draw)."""
        if self._given_worth:
            return self._given_worth.value
        value = self.p_win + self._payoff.worth_on_floor * self.p_draw
        return value if value <= 1 else 1.0

    @property
    def mean_score(self) -> float | Fraction:
        mean: float | Fraction = self._mean(slice(None))
        return mean

    @property
    def sd_score(self) -> float:
        """The standard deviation of the final score."""
        offsets = self.scores - self.scores[self.probabilities.argmax()]
        centred = offsets - (offsets * self.probabilities).sum()
        return math.sqrt((centred**2 * self.probabilities).sum())

    @property
    def regret(self) -> float | Fraction:
        """The value of best play less this one's. A lucky sample's is negative."""
        assert self._best is not None
        if callable(self._best):
            self._best = self._best()
        best, own = self._best, self._worth()
        if self._weights.dtype == object:
            return best.value - own.value
        if best.size <= best.shortfall:
            scale, gap = max(float(best.size), float(own.size)), float(best.value - own.value)
        else:
            scale, gap = float(best.shortfall), float(own.shortfall - best.shortfall)
        noise = _PRECISION * scale + _SMALLEST
        if self.counts is None and gap < -100 * noise:
            raise ArithmeticError(f"a strategy beats the solver by {-gap:.3g}")
        return gap if abs(gap) > noise and (gap > 0 or self.counts is not None) else 0.0

    def _worth(self) -> Worth:
        shortfall = self.p_loss + (1 - self._payoff.worth_on_floor) * self.p_draw
        return self._given_worth or Worth(self.value, shortfall, 0)

    def _chance(self, part: slice) -> float | Fraction:
        weights = self._weights
        if weights.dtype == object:
            return Fraction(weights[part].sum())
        return min(1.0, float(weights[part].sum() / weights.sum()))

    def _mean(self, part: slice) -> Any:
        """The mean score over `part`; NaN if that never happens."""
        scores = self.scores[part]
        return _average(scores, self._weights[part]) if len(scores) else math.nan

    def __repr__(self) -> str:
        names = ("value", "p_win", "p_draw", "p_loss", "mean_score")
        return f"<Outcomes {' '.join(f'{n}={float(getattr(self, n)):.6g}' for n in names)}>"


def _average(numbers: Array, weights: Array) -> Any:
    if weights.dtype == object:
        return (numbers.astype(object) * weights).sum() / weights.sum()
    terms = numbers.astype(float) * weights
    total = terms.sum()
    # A mean of exactly 0 should not be printed as -3e-17.
    return float(total / weights.sum()) if abs(total) > _ROUNDING_NOISE * abs(terms).sum() else 0.0


def occurring(game: Game, lowest: int, weights: Array) -> Outcomes:
    """Outcomes from weights for every score from `lowest` up, without those of weight 0."""
    offsets = np.flatnonzero(weights)
    return Outcomes(game, lowest + offsets, weights[offsets])


def paid(game: Game, tree: Tree, weights: Array) -> Outcomes:
    """Outcomes from weights for final positions, of which several may have the same score."""
    happen = np.flatnonzero(weights)
    payoffs, weights = np.array(tree.payoffs), weights[happen]
    rows = payoffs, payoffs.max() - payoffs, abs(payoffs)
    kind = object if weights.dtype == object else float
    parts = (row.astype(kind)[tree.payoff_at[happen]] for row in rows)
    distinct, which = np.unique(tree.final_scores()[happen], return_inverse=True)
    merged = np.zeros(len(distinct), weights.dtype)
    np.add.at(merged, which, weights)
    return Outcomes(game, distinct, merged, Worth(*(_average(part, weights) for part in parts)))


def means_by_result(outcomes: Outcomes) -> tuple[Any, Any]:
    """The mean score given a win, and given a loss. NaN for one that never happens."""
    return outcomes._mean(outcomes._wins), outcomes._mean(outcomes._losses)
