"""The chances of a move's outcomes."""

from collections.abc import Iterable
from fractions import Fraction

from coingame._reading.errors import InputError

_ROUNDING = Fraction(1, 10**13)


def summing_to_one(given: Iterable[Fraction]) -> list[Fraction]:
    """The largest chance makes up for what the rounding of floats has lost."""
    chances = list(given)
    missing = 1 - sum(chances, Fraction(0))
    if abs(missing) > _ROUNDING:
        simple = [chance.limit_denominator(20) for chance in chances]
        rounded = sum(simple) == 1 and abs(missing) <= Fraction(1, 50)
        fix = f"write fractions: {', '.join(map(str, simple))}" if rounded else "correct them"
        raise InputError(f"its probabilities sum to {float(1 - missing)!r}, not exactly 1; {fix}")
    chances[chances.index(max(chances))] += missing
    return chances
