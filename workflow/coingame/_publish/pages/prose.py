"""Numbers, lists and chances as they are said in a sentence. The templates call these."""

from collections.abc import Iterable, Mapping
from decimal import Decimal
from fractions import Fraction
from typing import Any

from coingame._game.game import Rules

_MOST_SPELLED_OUT = 12  # Of one move's outcomes.


def number(written: int | str | Fraction) -> str:
    """0.45 for 9/20, and a fraction only where no short decimal is exact."""
    value = Fraction(written)
    is_decimal = 10**12 % value.denominator == 0
    text = f"{Decimal(value.numerator) / value.denominator:f}" if is_decimal else str(value)
    return text.replace("-", "−")


def percent(written: int | str | Fraction) -> str:
    hundredths = number(100 * Fraction(written))
    return number(written) if "/" in hundredths else f"{hundredths}%"


def listed(items: Iterable[str], joint: str = "and") -> str:
    *others, last = items
    return f"{', '.join(others)} {joint} {last}" if others else last


def chances(outcomes: Mapping[Any, Any], signed: bool = False) -> str:
    """A move's changes of score, from the highest, with the chance of each."""
    changes = sorted(outcomes, key=int, reverse=True)
    said = [f"+{c}" if signed and int(c) > 0 else number(c) for c in changes]
    if len(changes) == 1:
        return f"{said[0]} for sure"
    if len(changes) > _MOST_SPELLED_OUT:
        return f"from {said[-1]} to {said[0]} (see the report’s config)"
    pairs = zip(said, changes, strict=True)
    return listed((f"{words} (chance {percent(outcomes[c])})" for words, c in pairs), "or")


def meaning(rules: Rules) -> str:
    """Of “value”."""
    if not rules.is_chance:
        return "the average worth of the ending"
    if not rules.can_draw or (draw := rules.fixed("draw_value")) == 0:
        return "the chance of winning"
    share = {None: "a set share of ", Fraction(1, 2): "half ", 1: ""}.get(draw)
    share = f"{number(draw)} of " if share is None and draw else share
    return f"the chance of winning, with a draw counted as {share}a win"
