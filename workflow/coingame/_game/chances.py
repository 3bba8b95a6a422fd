"""Check the chances of a move's outcomes, and make them exact.

Every chance stands for an exact fraction. But a game may have millions, and making a Fraction
takes microseconds, so they are kept as they came until `exact_ratios` converts them all at once.
"""

import warnings
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from decimal import MAX_PREC, Decimal, localcontext
from fractions import Fraction
from itertools import chain
from math import fsum, lcm
from typing import Any, TypeVar

import numpy as np
from numpy.typing import NDArray

from coingame._reading.errors import InputError
from coingame._reading.scalars import computed, near_simple_fractions

Ratio = tuple[int, int]  # A numerator and a denominator.
Exact = TypeVar("Exact", Fraction, Decimal)

_ROUNDING = Fraction(1, 10**13)
_SURELY_ROUNDING = float(_ROUNDING) / 2
FLOATS = frozenset([float, int, np.float64])
_PRINTED_ROUNDING = Fraction(1, 10**6)  # Of published figures, and of float32.
_SCALED = "some chances miss a sum of 1 by at most 1e-6, so they are scaled to it"
_LONGEST_DENOMINATOR = 2**4096


@dataclass(frozen=True)
class Binomial:
    """The chances of each number of heads that can come up, from the fewest."""

    coins: int
    p_heads: Fraction

    def __len__(self) -> int:
        return 1 if self.p_heads in (0, 1) else self.coins + 1

    def ratios(self) -> Iterator[Ratio]:
        heads, unit = self.p_heads.as_integer_ratio()
        tails, denominator = unit - heads, unit**self.coins
        numerator = (tails or 1) ** self.coins
        yield numerator, denominator
        for count in range(1, len(self)):
            numerator = numerator * ((self.coins + 1 - count) * heads) // (count * tails)
            yield numerator, denominator


Chances = tuple[Fraction, ...] | tuple[float, ...] | Binomial  # None of them is 0.


def checked_chances(given: Sequence[Any]) -> tuple[Any, ...]:
    """One move's chances, all as floats or all as Fractions. Some may be 0."""
    are_floats = FLOATS.issuperset(map(type, given)) and 0 <= min(given) <= max(given) <= 1
    if are_floats and abs(fsum(given) - 1) < _SURELY_ROUNDING:
        return tuple(map(float, given))
    return tuple(summing_to_one(given))


def summing_to_one(
    given: Sequence[Any], read: Callable[[Any], Fraction] = computed
) -> list[Fraction]:
    """The chances as Fractions that sum to 1, if only rounding kept them from it."""
    is_single = all(_is_float(c) and abs(c) < 2 and float(np.float32(c)) == c for c in given)
    rounding = _PRINTED_ROUNDING if is_single else _ROUNDING
    chances = [read(min(max(c, 0), 1) if _is_near_range(c, rounding) else c) for c in given]
    if min(chances) < 0:
        raise InputError(f"{float(min(chances))!r} is not from 0 to 1; correct it")
    if (missing := abs((total := sum(chances, Fraction(0))) - 1)) <= rounding:
        return _topped_up(chances)
    if missing <= _PRINTED_ROUNDING:
        warnings.warn(_SCALED, stacklevel=1)
        return [chance / total for chance in chances]
    simple = [chance.limit_denominator(20) for chance in chances]
    rounded = sum(simple) == 1 and missing <= Fraction(1, 50)
    fix = f"write fractions: {', '.join(map(str, simple))}" if rounded else "correct them"
    raise InputError(f"its probabilities sum to {float(total)!r}, not exactly 1; {fix}")


def _is_float(chance: object) -> bool:
    return isinstance(chance, float | np.floating)


def _is_near_range(chance: Any, rounding: Fraction) -> bool:
    """Whether only rounding keeps a float outside 0 to 1, as it does 1 - 0.8 - 0.2."""
    return _is_float(chance) and -rounding <= float(chance) <= 1 + rounding


def _topped_up(chances: list[Exact]) -> list[Exact]:
    """The largest chance makes up what is missing from a sum of 1."""
    chances[chances.index(max(chances))] += 1 - sum(chances)
    return chances


def exact_ratios(moves: Sequence[Chances]) -> list[Ratio]:
    """What each chance of each move stands for, end to end."""
    listed = chain.from_iterable(chances for chances in moves if isinstance(chances, tuple))
    near_simple = near_simple_fractions(np.array([c for c in listed if isinstance(c, float)]))

    def ratios(chances: Chances) -> Iterable[Ratio]:
        exact: Sequence[Fraction | Decimal]
        if isinstance(chances, Binomial):
            return chances.ratios()
        if isinstance(chances[0], float) and near_simple.isdisjoint(chances):
            # The same as `computed` would give, several times as fast.
            exact = _topped_up([Decimal(repr(chance)) for chance in chances])
        else:
            exact = _topped_up([computed(chance) for chance in chances])
        return [chance.as_integer_ratio() for chance in exact]

    with localcontext(prec=MAX_PREC):
        return [ratio for chances in moves for ratio in ratios(chances)]


def common_denominator(denominators: Iterable[int]) -> int:
    """Their least common multiple, or 1 if that is so long that Fractions are the quicker."""
    common = 1
    for denominator in set(denominators):
        if (common := lcm(common, denominator)) > _LONGEST_DENOMINATOR:
            return 1
    return common


def as_numerators(ratios: Sequence[Ratio]) -> tuple[NDArray[Any], int]:
    """The numerators, as Python's integers or else Fractions, and their `common_denominator`."""
    common = common_denominator(denominator for _, denominator in ratios)
    numerators = [Fraction(n * common, d) if common % d else n * (common // d) for n, d in ratios]
    return np.array(numerators, object), common
