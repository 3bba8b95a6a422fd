"""Numbers and lists as they are said in a sentence."""

from collections.abc import Iterable
from decimal import Decimal
from fractions import Fraction
from typing import Any

_LONGEST_LIST = 8


def number(written: int | str | Fraction) -> str:
    """0.45 for 9/20, and a fraction only where no short decimal is exact."""
    value = Fraction(written)
    is_decimal = 10**12 % value.denominator == 0
    text = f"{Decimal(value.numerator) / value.denominator:f}" if is_decimal else str(value)
    return text.replace("-", "−")


def signed(written: int | str) -> str:
    return f"+{written}" if int(written) > 0 else number(written)


def percent(written: int | str | Fraction) -> str:
    hundredths = number(100 * Fraction(written))
    return number(written) if "/" in hundredths else f"{hundredths}%"


def listed(items: Iterable[str], joint: str = "and") -> str:
    *others, last = items
    return f"{', '.join(others)} {joint} {last}" if others else last


def axis(values: dict[str, Any] | list[Any]) -> str:
    """The values of a parameter that varies, as the resolved config writes them."""
    if isinstance(values, dict):
        step = "" if Fraction(values["step"]) == 1 else f" in steps of {number(values['step'])}"
        return f"{number(values['from'])} to {number(values['to'])}{step}"
    if len(values) > _LONGEST_LIST:
        return f"{len(values)} values from {number(values[0])} to {number(values[-1])}"
    return listed(map(number, values))
