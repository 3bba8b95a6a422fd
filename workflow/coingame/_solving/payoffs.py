"""What the final positions pay, and the form in which values are carried back from there."""

from dataclasses import dataclass
from fractions import Fraction
from functools import cached_property
from typing import NamedTuple

import numpy as np

from coingame._game.moves import as_numerators
from coingame._solving.vectors import Vector


class ValueFunction(NamedTuple):
    """The value of each position of a stage, and its *shortfall*: the highest payoff less that.

    A float cannot tell a value of 1 - 1e-20 from 1, but it can tell a shortfall of 1e-20 from 0.
    In exact mode, both are numerators over `denominator`.
    """

    value: Vector
    shortfall: Vector
    denominator: int = 1


@dataclass(frozen=True)
class Payoffs:
    amounts: list[Fraction]
    which: Vector  # By final position, an index into `amounts`.

    @cached_property
    def highest(self) -> Fraction:
        return max(self.amounts)

    @cached_property
    def cancellation(self) -> float:
        """How much larger than an expected payoff the magnitudes of its terms can sum to.

        Where gains and losses cancel, the rounding error goes with this, and not with the value.
        """
        return 2 * max(0.0, -float(min(self.amounts)))

    def value_function(self, exact: bool) -> ValueFunction:
        """After the last turn."""
        amounts = [*self.amounts, *(self.highest - amount for amount in self.amounts)]
        if exact:
            both, denominator = as_numerators([a.as_integer_ratio() for a in amounts])
        else:
            both, denominator = np.array(amounts, float), 1
        first, which = self.which
        value, shortfall = (Vector(first, half[which]) for half in np.split(both, 2))
        return ValueFunction(value, shortfall, denominator)
