"""Words for games and parameters."""

from collections.abc import Sequence
from fractions import Fraction
from typing import Any

import pandas as pd

# In the order in which they claim a figure's axes.
PARAMETERS = {
    "turns": "turns",
    "max_coins": "coin cap",
    "opponent_rate": "opponent's rate",
    "p_heads": "P(heads)",
    "head_start": "head start",
    "min_coins": "fewest coins",
    "draw_value": "worth of a draw",
}
_UNREMARKABLE = {"p_heads": 0.5, "head_start": 0, "min_coins": 0, "draw_value": 0.5}
OPTIMAL = ("optimal", "optimal_fewest", "optimal_most")


def plain(text: object) -> str:
    """Users' text, with no `$` left to start mathematics."""
    return str(text).replace("$", r"\$")


def number(value: float | Fraction) -> str:
    """1/3 stays a fraction, and 11/20 becomes 0.55."""
    simple = Fraction(value).limit_denominator(12)
    endless = 100 % simple.denominator and float(simple) == float(value)
    return (str(simple) if endless else f"{float(value):.13g}").replace("-", "−")


def varying(table: pd.DataFrame) -> list[str]:
    return [name for name in PARAMETERS if table[name].nunique() > 1]


def settings(row: Any, names: Sequence[str], for_panel: bool = False) -> str:
    words = PARAMETERS | {"opponent_rate": "rate"} if for_panel else PARAMETERS
    return ("\n" if for_panel else ", ").join(
        f"{words[name]} {number(float(row[name]))}" for name in names
    )


def titled(title: str, table: pd.DataFrame, *notes: str) -> str:
    """`title`, above the parameters that are the same throughout `table`."""
    row, varied = table.iloc[0], varying(table)
    fixed = [
        name
        for name in PARAMETERS
        if name not in varied and pd.notna(row[name]) and row[name] != _UNREMARKABLE.get(name)
    ]
    details = "; ".join(filter(None, [settings(row, fixed), *notes]))
    return f"{title}\n({details})" if details else title


def target(table: pd.DataFrame) -> Fraction:
    row = table.iloc[0]
    return int(row["turns"]) * Fraction(row["opponent_rate_exact"])


def strategies(table: pd.DataFrame) -> list[str]:
    """Best first, and the optimal ones before any that equal them."""
    regrets = table.groupby("strategy", observed=True)["regret"].mean()
    return sorted(regrets.index, key=lambda name: (name not in OPTIMAL, regrets[name], name))
