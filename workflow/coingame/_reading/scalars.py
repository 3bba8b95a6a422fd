"""Exact numbers, and names, from the ways that people write them."""

import math
import re
import unicodedata
from decimal import Decimal
from fractions import Fraction
from numbers import Rational, Real

import numpy as np
from numpy.typing import NDArray

from coingame._reading import limits
from coingame._reading.errors import InputError, quoted

Numeral = int | float | str | Fraction | Decimal

_SIGNS = str.maketrans("−–‐‑⁄∕’", "----//'")
_VULGAR_FRACTION = re.compile("[¼-¾⅐-⅞]")
_SUPERSCRIPT = re.compile("[⁻⁰¹²³⁴-⁹]+")
_GROUPED = re.compile(r"[1-9]\d{0,2}([ ,.'])\d{3}(\1\d{3})*", re.ASCII)
_DECIMAL = re.compile(r"(\d+(?:[.,]\d*)?|[.,]\d+)(?:e([+-]?\d+))?", re.ASCII)
_POWER = re.compile(r"(?:(.+?) ?[x×*] ?)?(\d+) ?(?:\^|\*\*) ?([+-]?\d+)", re.ASCII)
_MIXED = re.compile(r"([1-9]\d*) ([1-9]\d?) ?/ ?(\d+)", re.ASCII)
_RANGE = re.compile(r"(-?[\d./]+?) ?(?::|\.{2,3}|-|to) ?(-?[\d./]+)", re.ASCII)
_FLOAT = re.compile(r"[+−-]?(\d*[.,]\d+)(?:[eE][+-]?\d+)? ?%?", re.ASCII)
_TOO_MANY_DIGITS = 10**limits.DIGITS.most
_LONGEST_NAME = 60


def rational(value: object) -> Fraction:
    """A float stands for its shortest decimal, 0.58 for 29/50, or for the simple fraction that it
    is a rounding of, 0.3333333333333333 for 1/3."""
    return _number(value, ambiguous_mark=",")


def computed(value: object) -> Fraction:
    """A number that a user's function has worked out, which may be very small or very long."""
    if isinstance(value, Fraction):
        return value
    if isinstance(value, float) and math.isfinite(value):
        return _unrounded(Fraction(Decimal(text := str(value))), text)
    if isinstance(value, int | np.bool_):
        return Fraction(int(value))
    return rational(value)


def probability(value: object) -> Fraction:
    number = rational(value)
    if not 0 <= number <= 1:
        raise InputError(f"{quoted(value)} is not from 0 to 1; write it like 0.55, 11/20 or 55%")
    return number


def whole(value: object, least: int | None = None) -> int:
    number = value if type(value) is int and abs(value) < 2**63 else _number(value, ".")
    if number.denominator != 1:
        raise InputError(f"{quoted(value)} is not a whole number; write one, like 10")
    if least is not None and number < least:
        raise InputError(f"{number} is too small; use {least} or more")
    return int(number)


def _number(value: object, ambiguous_mark: str) -> Fraction:
    if isinstance(value, bool) or not isinstance(value, str | Real | Decimal):
        raise InputError(f"expected one number, not {_kind(value)}; write it like 10, 0.5 or 1/2")
    if isinstance(value, Rational):
        number = Fraction(int(value.numerator), int(value.denominator))
    else:
        # Only typed text can be ambiguous: Python writes its numbers one way.
        number = _from_text(str(value), ambiguous_mark if isinstance(value, str) else "")
        number = number if isinstance(value, Decimal) else _unrounded(number, _plain(str(value)))
    if max(abs(number.numerator), number.denominator) >= _TOO_MANY_DIGITS:
        raise limits.DIGITS.error()
    return number


def _unrounded(number: Fraction, written: str) -> Fraction:
    """The simple fraction that a float's 15 to 17 digits are a rounding of, or else the number."""
    decimal = _FLOAT.fullmatch(written.strip())
    if not decimal or not 15 <= len(re.sub("[.,]", "", decimal[1]).strip("0")) <= 17:
        return number
    # The slack is 2e-15 * max(1, |number|).
    top, bottom = number.as_integer_ratio()
    slack, unit = 2 * max(abs(top), bottom), 10**15 * bottom
    # Only with a small denominator is so near a miss more than chance.
    simple = number.limit_denominator(max(1, math.isqrt(unit // (400 * slack))))
    above, below = simple.as_integer_ratio()
    miss = abs(above * bottom - below * top)
    is_near = miss * 10**15 <= below * slack and miss * 10**11 <= below * abs(top)
    return simple if is_near else number


def near_simple_fractions(floats: NDArray[np.float64]) -> set[float]:
    """The floats, from 0 to 1, that `computed` may take for a simple fraction, and a few more.

    This is Euclid's algorithm on them all at once. Its remainders are exact, even in floats, and
    each is a convergent's denominator times the distance to that convergent.
    """
    near: set[float] = set()
    floats = floats[floats > 1e-7]  # No simple fraction but 0 is smaller.
    ones = np.ones_like(floats)
    rows = np.array([floats, ones, floats, 0 * ones, ones])
    while rows.size:
        floats, dividend, divisor, last_below, below = rows
        term, rest = np.divmod(dividend, divisor)
        below, last_below = last_below + term * below, below
        is_simple, is_near = below < 1.2e6, rest <= 3e-15 * below
        near.update(floats[is_simple & is_near].tolist())
        rows = np.array([floats, divisor, rest, last_below, below])[:, is_simple & ~is_near]
    return near


def _kind(value: object) -> str:
    if isinstance(value, dict | list):  # Their text may be huge, and their types are our own.
        return "a range or a list"
    return "an empty value" if value is None else quoted(value)


def _from_text(typed: str, ambiguous_mark: str) -> Fraction:
    if len(typed) > 3 * limits.DIGITS.most:
        raise limits.DIGITS.error()
    text = _plain(typed)
    if not text:
        raise InputError("the value is empty; write a number")
    sign = -1 if text.startswith("-") else 1
    body = re.sub(r"^[+-] ?", "", text)
    try:
        if body.endswith("%"):
            return sign * _unsigned(body[:-1].strip(), ambiguous_mark) / 100
        return sign * _unsigned(body, ambiguous_mark)
    except ZeroDivisionError:
        raise InputError(f"{quoted(typed)} divides by zero; change the denominator") from None
    except InputError:
        raise
    except ValueError:
        ends = _RANGE.fullmatch(text)
        fix = (
            f"in a config, a range is written {{from: {ends[1]}, to: {ends[2]}}}"
            if ends
            else "write one, like 10, 0.5 or 1/2"
        )
        raise InputError(f"{quoted(typed)} is not a number; {fix}") from None


def _plain(typed: str) -> str:
    # NFKC alone would turn 1½ into 11/2 and 10⁵ into 105.
    text = _SUPERSCRIPT.sub(r"^\g<0>", _VULGAR_FRACTION.sub(r" \g<0>", typed))
    text = unicodedata.normalize("NFKC", text).translate(_SIGNS).lower()
    return re.sub(r"(?<=\d)_(?=\d)", "", " ".join(text.split()))


def _unsigned(text: str, ambiguous_mark: str) -> Fraction:
    if (mixed := _MIXED.fullmatch(text)) and int(mixed[2]) < int(mixed[3]):
        return int(mixed[1]) + Fraction(int(mixed[2]), int(mixed[3]))
    if text.count("/") == 1 and "," not in text:  # 0,1/2 is a list that lost its brackets.
        top, bottom = (_term(part.strip(), ambiguous_mark) for part in text.split("/"))
        return top / bottom
    return _term(text, ambiguous_mark)


def _term(text: str, ambiguous_mark: str) -> Fraction:
    if power := _POWER.fullmatch(text):
        factor = _term(power[1], ambiguous_mark) if power[1] else 1
        return factor * _power(power[2], power[3])
    if grouped := _GROUPED.fullmatch(text):
        mark, digits = grouped[1], text.replace(grouped[1], "")
        if mark == ambiguous_mark and not grouped[2]:
            small = text.replace(",", ".").rstrip("0").rstrip(".")
            raise InputError(f"{text!r} is ambiguous; write {small} or {digits}")
        if mark != "." or grouped[2]:
            return Fraction(int(digits))
    if decimal := _DECIMAL.fullmatch(text):
        return Fraction(decimal[1].replace(",", ".")) * _power("10", decimal[2] or "0")
    raise ValueError(text)


def _power(base: str, exponent: str) -> Fraction:
    if abs(int(exponent)) * len(base) > 4 * limits.DIGITS.most:
        raise limits.DIGITS.error()
    return Fraction(int(base)) ** int(exponent)


def folded(word: str) -> str:
    """`Max-Coins` and `max coins` both become `max_coins`."""
    return re.sub(r"[\s_-]+", "_", word.strip()).casefold()


def from_spreadsheet(cell: str) -> str:
    """The cell without the apostrophe that keeps a spreadsheet from seeing a formula or a date."""
    return cell[1:] if re.match(r"'['\s]*[=+\-@\d]", cell) else cell


def label(name: object) -> str:
    """A user's name for a move or a strategy: any short line of printable text."""
    text = " ".join(str(name).split()) if type(name) is int or isinstance(name, str) else ""
    if not 0 < len(text) <= _LONGEST_NAME or not text.isprintable():
        raise InputError(
            f"{quoted(name)} is not a usable name; use 1 to {_LONGEST_NAME} printable characters"
        )
    return unicodedata.normalize("NFC", text)
