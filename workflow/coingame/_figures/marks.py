"""Colours, numbers and selections that every figure shares."""

from collections.abc import Sequence
from fractions import Fraction
from typing import Any

import numpy as np
from pandas import DataFrame

INK, GREY, PALE = "#1a1a1a", "#767676", "#e4e4e4"
# Parts of colour maps that only darken, so that they survive greyscale, and hold no white.
MOVES, VALUES, AMOUNTS = ("YlOrBr", 0.1, 0.56), ("YlGnBu", 0.1, 0.9), ("magma_r", 0.04, 0.8)
LINES = ("viridis", 0.85, 0.0)


def number(value: float | Fraction) -> str:
    """1/3 stays a fraction, and 11/20 becomes 0.55."""
    simple = Fraction(value).limit_denominator(12)
    if 1000 % simple.denominator and float(simple) == float(value):
        return str(simple).replace("-", "−")
    plain = np.format_float_positional(float(value), 13, fractional=False, trim="-")
    return (plain if len(plain) <= 14 else f"{float(value):.6g}").replace("-", "−")


def rounded(value: float, digits: int = 4) -> str:
    return number(float(f"{value:.{digits}g}"))


def evenly(items: Sequence[Any], most: int) -> list[Any]:
    """At most `most` items, evenly spread and with both ends."""
    indices = np.linspace(0, len(items) - 1, min(most, len(items))).round().astype(int)
    return [items[index] for index in indices]


def rows_of(table: DataFrame, strategy: str) -> DataFrame:
    return table[table["strategy"] == strategy]


def target(game: Any) -> Fraction:
    return int(game["turns"]) * Fraction(game["opponent_rate_exact"])


def lightness(colours: Any) -> Any:
    return np.clip(np.asarray(colours)[..., :3] @ [0.3, 0.59, 0.11], 0, 1)
