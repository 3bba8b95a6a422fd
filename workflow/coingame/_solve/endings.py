"""How games end under a policy: the distribution of final scores, and the figures from it."""

import math
from collections import deque
from dataclasses import dataclass
from fractions import Fraction
from typing import Any

import numpy as np

from coingame._game.game import Target, is_plain, target_of
from coingame._game.moves import Array
from coingame._reading import limits
from coingame._solve.bellman import reach_chances, worst_values
from coingame._solve.jit import NEGLIGIBLE
from coingame._solve.protocol import MDP, endless_stage
from coingame._solve.values import PRECISION, Value
from coingame._solve.vectors import Profile, Vector

_ROUNDING_NOISE = 1e-13
_SMALLEST = 1e-290


@dataclass
class Endings:
    scores: Array  # Ascending.
    weights: Array  # Their chances, as floats or Fractions, or else counts of simulated games.
    target: Target | None  # With none, no score is `lost`, `drawn` or `won`.
    mean_payoff: Value | None  # None if it follows from the chances of a win and a draw.
    mean_turns: Any = None  # Only with no last turn.
    mean: Any = None  # The mean score, if that is known but `scores` is empty.

    def __post_init__(self) -> None:
        self.is_sample = self.weights.dtype.kind == "i"
        self.probabilities = self.weights / self.weights.sum() if self.is_sample else self.weights
        if self.target is None:
            self.lost = self.drawn = self.won = slice(0)
            return
        floor = self.target.floor
        wins = int(np.searchsorted(self.scores, floor, side="right"))
        draws = int(np.searchsorted(self.scores, floor)) if self.target.can_draw else wins
        self.lost, self.drawn, self.won = slice(draws), slice(draws, wins), slice(wins, None)

    def chance(self, part: slice) -> float | Fraction | None:
        """The chance of `lost`, `drawn` or `won`, or None if there is no target."""
        return self._share(part) if self.target else None

    def _share(self, part: slice) -> float | Fraction:
        if self.weights.dtype == object:
            return Fraction(self.weights[part].sum())
        return min(1.0, float(self.weights[part].sum() / self.weights.sum()))

    def mean_score(self, part: slice = slice(None)) -> Any:
        """The mean final score given `part`, or NaN if that never happens."""
        if self.mean is not None and part == slice(None):
            return self.mean
        scores = self.scores[part]
        return _average(scores, self.weights[part]) if len(scores) else math.nan

    def sd_score(self) -> float | None:
        if self.mean is not None:
            return None
        probabilities = self.probabilities
        offsets = self.scores - self.scores[probabilities.argmax()]
        centred = offsets - (offsets * probabilities).sum()
        return math.sqrt((centred**2 * probabilities).sum())

    def value(self) -> Value:
        if self.mean_payoff:
            return self.mean_payoff
        assert self.target
        p_draw, draw_value = self._share(self.drawn), self.target.payoff_on_floor
        value = self._share(self.won) + draw_value * p_draw
        shortfall = self._share(self.lost) + (1 - draw_value) * p_draw
        return Value(value if value <= 1 else 1.0, shortfall, value)

    def regret(self, best: Value) -> float | Fraction:
        """`best` less this value, or 0 if rounding explains that. Only a sample's is negative."""
        own = self.value()
        if self.weights.dtype == object:
            return best.value - own.value
        if best.magnitude <= best.shortfall:
            magnitude = max(float(best.magnitude), float(own.magnitude))
            regret = float(best.value - own.value)
        else:
            magnitude, regret = float(best.shortfall), float(own.shortfall - best.shortfall)
        noise = PRECISION * magnitude + _SMALLEST
        if not self.is_sample and regret < -100 * noise:
            raise ArithmeticError(f"a strategy beats the solver by {-regret:.3g}")
        return regret if abs(regret) > noise and (regret > 0 or self.is_sample) else 0.0


def evaluate(mdp: MDP, profile: Profile, exact: bool = False) -> Endings:
    """How games end, from carrying each position's chance forward. Nothing is sampled."""
    if exact:
        limits.EXACT_WORK.check(mdp.exact_work)
    reaches = reach_chances(mdp, profile.policy, object if exact else float)
    visits, (first, chances) = deque(reaches, maxlen=2)
    if exact:
        chances = chances * Fraction(1, mdp.scale ** len(mdp.stages))
    else:
        chances[chances < NEGLIGIBLE] = 0  # Too inexact to report.
    endings = endings_from(mdp, Vector(first, chances))
    if not (endless := endless_stage(mdp)):
        return endings
    means = endless.means(profile.policy.first_rule, visits.entries)
    endings.mean_turns, change = map(Fraction if exact else float, means)
    return endings if mdp.has_score else without_scores(mdp, endings, change)


def without_scores(mdp: MDP, endings: Endings, change: Any) -> Endings:
    """The endings of a game whose score is no part of a position, and has that mean change."""
    (value, shortfall, magnitude), gain = endings.value(), mdp.game.point_value * change
    magnitude += abs(gain) + mdp.payoffs.largest_gain * endings.mean_turns
    paid, mean = Value(value + gain, shortfall - gain, magnitude), mdp.game.head_start + change
    return Endings(endings.scores[:0], endings.weights[:0], None, paid, endings.mean_turns, mean)


def worst_value(mdp: MDP, profile: Profile, value: Value, exact: bool) -> float | Fraction | None:
    """The value against an opponent who knows the policy. `value` is against that of `profile`."""
    if (policy := profile.complete) is None:
        return None
    payoff, unit = mdp.payoffs.value_function(exact), 1
    if endless := endless_stage(mdp):
        worst = endless.values(policy.first_rule, mdp.payoffs, payoff.value.entries.dtype, True)[0]
    else:
        (worst,) = deque(worst_values(mdp.stages, policy.rules(), payoff.value), 1).pop().entries
        unit = payoff.denominator * mdp.scale ** len(mdp.stages) if exact else 1
    if exact:
        return Fraction(worst, unit)
    # The two come from different sums, so rounding would part them where they are equal.
    is_lower = value.value - worst > _ROUNDING_NOISE * value.magnitude
    return float(worst if is_lower else value.value)


def endings_from(mdp: MDP, by_final_position: Vector) -> Endings:
    target = target_of(mdp.game) if mdp.game.has_target and mdp.has_score else None
    ids = by_final_position.nonzero()
    scores, weights = mdp.final_scores(ids), by_final_position.at(ids)
    if is_plain(mdp.game):  # A shortcut: each position is a score, which decides the payoff.
        return Endings(scores, weights, target, None)
    amounts, which = np.array(mdp.payoffs.amounts), mdp.payoffs.which.at(ids)
    kind = object if weights.dtype == object else float
    parts = amounts, mdp.payoffs.highest - amounts, abs(amounts)
    mean_payoff = Value(*(_average(part.astype(kind)[which], weights) for part in parts))
    scores, score_of = np.unique(scores, return_inverse=True)  # States may share a score.
    by_score = np.zeros(len(scores), weights.dtype)
    np.add.at(by_score, score_of, weights)
    return Endings(scores, by_score, target, mean_payoff)


def side_by_side(exact: Endings, sample: Endings | None = None) -> tuple[Array, Array, Array]:
    """The scores, their chances and their counts. One that only the sample has is listed too."""
    scores = np.union1d(exact.scores, sample.scores) if sample else exact.scores
    chances, counts = np.zeros(len(scores)), np.zeros(len(scores), np.int64)
    chances[scores.searchsorted(exact.scores)] = exact.weights
    if sample:
        counts[scores.searchsorted(sample.scores)] = sample.weights
    return scores, chances, counts


def _average(numbers: Array, weights: Array) -> Any:
    if weights.dtype == object:
        return (numbers.astype(object) * weights).sum() / weights.sum()
    terms = numbers.astype(float) * weights
    total = terms.sum()
    # A mean of exactly 0 should not be printed as -3e-17.
    return float(total / weights.sum()) if abs(total) > _ROUNDING_NOISE * abs(terms).sum() else 0.0
