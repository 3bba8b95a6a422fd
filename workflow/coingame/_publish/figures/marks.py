"""How every figure shows a value: as a colour, a marker or a number."""

from fractions import Fraction
from typing import Any

import numpy as np
import seaborn as sns

Looks = dict[Any, dict[str, Any]]  # By the value of a column, the properties of its line.
INK, GREY, PALE = "#1a1a1a", "#767676", "#e4e4e4"
# Each only darkens, so that it survives greyscale, and none holds white.
MOVES = sns.blend_palette(["#fff8c2", "#fed976", "#f5851f"], as_cmap=True)  # Light enough for text,
VALUES = sns.blend_palette(["#f6fbc4", "#8fd6b8", "#4f8fd6"], as_cmap=True)  # as is this.
LEVELS = sns.blend_palette(sns.color_palette("YlGnBu", 9), as_cmap=True)
AMOUNTS = sns.blend_palette(["#fde9a9", *sns.color_palette("flare")], as_cmap=True)
# Paul Tol's light scheme, which holds text and suits colour-blind readers, and then three more.
NAMED_MOVES = [
    *("#eedd88", "#77aadd", "#ee8866", "#44bb99", "#ffaabb", "#99ddff"),
    *("#aaaa00", "#dddddd", "#bbcc33", "#bb99dd", "#c9a27e", "#999999"),
]
ENDINGS = {"lost": "#b0b0b0", "drawn": "#9474c9", "won": "#35207a"}  # Unlike any strategy's.


def number(value: float | Fraction | str) -> str:
    """1/3 stays a fraction, and 11/20 becomes 0.55. A word, like `unlimited`, stays as it is."""
    if isinstance(value, str):
        return value
    simple = Fraction(float(value)).limit_denominator(12)
    if 1000 % simple.denominator and float(simple) == float(value):
        return str(simple).replace("-", "−")
    plain = np.format_float_positional(float(value), 13, fractional=False, trim="-")
    return (plain if len(plain) <= 14 else f"{float(value):.6g}").replace("-", "−")


def rounded(value: float, digits: int = 4) -> str:
    return number(float(f"{value:.{digits}g}"))


def percent(chance: float) -> str:
    if 0 < chance < 0.001:
        return "under 0.1%"
    return "over 99.9%" if 0.999 < chance < 1 - 1e-12 else f"{chance:.1%}"


def semantics(by: str, looks: Looks) -> dict[str, Any]:
    """The arguments with which seaborn colours and marks rows by a column."""
    return {
        **{"hue": by, "hue_order": list(looks), "palette": each(looks, "color")},
        **{"style": by, "style_order": list(looks), "markers": each(looks, "marker")},
        "legend": False,
    }


def each(looks: Looks, name: str) -> dict[Any, Any]:
    return {level: look[name] for level, look in looks.items()}
