"""The few numbers that sum up one strategy over a grid."""

from collections.abc import Mapping
from pathlib import Path
from typing import NamedTuple

import pyarrow.parquet as pq

_ABOVE_HALF = 0.5 + 1e-12  # A value of exactly 1/2 can come out a rounding error higher.


class Spread(NamedTuple):
    grid_points: int
    min_value: float
    max_value: float
    better_than_fair: int
    max_regret: float


def spreads(summary: Path) -> dict[str, Spread]:
    """Read by batches, so that no grid is too large."""
    found: dict[str, Spread] = {}
    columns = ["strategy", "value", "regret"]
    for batch in pq.ParquetFile(summary, pre_buffer=False).iter_batches(10_000, columns=columns):
        for name, value, regret in zip(*(batch[c].to_pylist() for c in columns), strict=True):
            count, low, high, better, worst = found.get(name) or (0, value, value, 0, regret)
            better += value > _ABOVE_HALF
            found[name] = Spread(
                count + 1, min(low, value), max(high, value), better, max(worst, regret)
            )
    return found


def extremes(
    by_strategy: Mapping[str, Spread], value_is_chance: bool
) -> tuple[list[str], list[list[str | float]]]:
    """The header and rows of a table with a row for each strategy."""
    headings = {
        "min_value": "lowest value",
        "max_value": "highest value",
        "max_regret": "largest regret",
    }
    if value_is_chance:
        headings["better_than_fair"] = "games above 0.5"
    rows = [[name, *(getattr(s, field) for field in headings)] for name, s in by_strategy.items()]
    return ["strategy", *headings.values()], rows
