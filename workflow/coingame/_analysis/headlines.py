"""The few numbers that sum up one strategy over a grid."""

from collections.abc import Mapping
from pathlib import Path
from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq

from coingame._tables.listings import has_worst_values
from coingame._tables.markup import Cell

_ABOVE_HALF = 0.5 + 1e-12  # A value of exactly 1/2 can come out a rounding error higher.


class Spread(NamedTuple):
    grid_points: int
    min_value: float
    max_value: float
    better_than_fair: int
    max_regret: float
    min_worst_value: float | None  # None unless the strategy has one in every game.
    max_worst_value: float | None


def spreads(summary: Path) -> dict[str, Spread]:
    file = pq.ParquetFile(summary)
    columns = ["strategy", "value", "regret", *["worst_value"] * has_worst_values(file)]
    return spreads_in(file.read(columns))


def spreads_in(table: pa.Table) -> dict[str, Spread]:
    has_worst, found = "worst_value" in table.column_names, {}
    for name in table["strategy"].unique().to_pylist():
        rows = table.filter(pc.equal(table["strategy"], name))
        values, regrets = np.array(rows["value"]), np.array(rows["regret"])
        worst = np.array(rows["worst_value"]) if has_worst else np.array([np.nan])
        found[name] = Spread(
            len(rows),
            float(values.min()),
            float(values.max()),
            int((values > _ABOVE_HALF).sum()),
            float(regrets.max()),
            *((None, None) if np.isnan(worst).any() else (float(worst.min()), float(worst.max()))),
        )
    return found


def extremes(
    by_strategy: Mapping[str, Spread], value_is_chance: bool
) -> tuple[list[str], list[list[Cell]]]:
    """The header and rows of a table with a row for each strategy."""
    headings = {"min_value": "lowest value", "max_value": "highest value"}
    if any(spread.min_worst_value is not None for spread in by_strategy.values()):
        headings |= {
            "min_worst_value": "lowest worst value",
            "max_worst_value": "highest worst value",
        }
    headings["max_regret"] = "largest regret"
    if value_is_chance:
        headings["better_than_fair"] = "games above 0.5"
    rows = [[name, *(getattr(s, field) for field in headings)] for name, s in by_strategy.items()]
    return ["strategy", *headings.values()], rows
