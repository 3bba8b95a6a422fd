"""What the report says of a summary as a whole. It is read by batches, however large the grid."""

from dataclasses import dataclass, field
from math import inf
from pathlib import Path

import pyarrow.parquet as pq

_COLUMNS = ["strategy", "games", "fit_p_value", "ties_settled"]


@dataclass
class Overview:
    rows: int = 0
    simulated: int = 0
    worst_fit: float = inf
    unsettled: dict[str, int] = field(default_factory=dict)  # Rows, by strategy.


def overview(summary: Path) -> Overview:
    found = Overview()
    for batch in pq.ParquetFile(summary, pre_buffer=False).iter_batches(10_000, columns=_COLUMNS):
        for strategy, games, fit, settled in zip(
            *(batch[name].to_pylist() for name in _COLUMNS), strict=True
        ):
            found.rows += 1
            if games:
                found.simulated += 1
                found.worst_fit = min(found.worst_fit, fit)
            if not settled:
                found.unsettled[strategy] = found.unsettled.get(strategy, 0) + 1
    return found
