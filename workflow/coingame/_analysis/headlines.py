"""The few numbers that sum up one strategy over a grid."""

from pathlib import Path
from typing import NamedTuple

import numpy as np
import pyarrow.compute as pc
import pyarrow.parquet as pq

_ABOVE_HALF = 0.5 + 1e-12  # A value of exactly 1/2 can come out a rounding error higher.


class Spread(NamedTuple):
    grid_points: int
    min_value: float
    max_value: float
    better_than_fair: int
    max_regret: float


def spreads(summary: Path) -> dict[str, Spread]:
    table = pq.ParquetFile(summary).read(["strategy", "value", "regret"])
    found = {}
    for name in pc.unique(table["strategy"]).to_pylist():
        rows = table.filter(pc.equal(table["strategy"], name))
        values, regrets = np.array(rows["value"]), np.array(rows["regret"])
        better = int((values > _ABOVE_HALF).sum())
        found[name] = Spread(
            len(values), float(values.min()), float(values.max()), better, float(regrets.max())
        )
    return found
