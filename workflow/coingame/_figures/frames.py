"""Read the tables into DataFrames that fit in memory."""

from collections.abc import Callable, Iterator, Sequence
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq
from pandas import DataFrame

from coingame._tables.listings import decided_by_tie

Policies = Callable[[dict[str, Sequence[Any]]], DataFrame]  # See `_positions`.
PATHS_DRAWN = 40
BY_TIE = "decided by tie"  # No parameter can have this name.
_OF_A_POSITION = [
    "strategy", "turn", "score", "state", "move", "move_name", "value", "reach_probability",
    "regret", "best_moves",
]  # fmt: skip


class NoMovesError(Exception):
    """A `moves` function can end a game at its start, which leaves no position to draw."""


def read(table: str, path: Path) -> DataFrame | Policies:
    """Policies can run to a billion rows, so a figure gets a function that reads a selection."""
    if table == "policies":
        return partial(_positions, path)
    if table == "paths":
        return _first_paths(path)
    frame = (file := _opened(path)).read(use_threads=False).to_pandas()
    if table == "summary":
        frame[BY_TIE] = decided_by_tie(file)
        return _completed(frame, ties_settled=True)
    return frame


def _completed(frame: DataFrame, **defaults: object) -> DataFrame:
    """With the columns that the first release did not write."""
    return frame.assign(**{name: v for name, v in defaults.items() if name not in frame})


def _opened(path: Path) -> pq.ParquetFile:
    text = [field.name for field in pq.read_schema(path) if field.type == "string"]
    return pq.ParquetFile(path, read_dictionary=text)  # As categories, text takes little memory.


def _first_paths(path: Path) -> DataFrame:
    file, columns = _opened(path), ["strategy", "path", "score", "next_score"]
    every = file.iter_batches(columns=columns, use_threads=False)
    firsts = (batch.filter(pc.less_equal(batch["path"], PATHS_DRAWN)) for batch in every)
    return _frame_of(firsts)


def _positions(path: Path, wanted: dict[str, Sequence[Any]]) -> DataFrame:
    """The rows that have one of the `wanted` values in each of those columns."""
    return _completed(_frame_of(_batches(_opened(path), wanted)), state=None)


def _frame_of(selected: Iterator[pa.RecordBatch]) -> DataFrame:
    if not (batches := [batch for batch in selected if len(batch)]):
        raise NoMovesError
    return pa.Table.from_batches(batches).to_pandas()


def _batches(file: pq.ParquetFile, wanted: dict[str, Sequence[Any]]) -> Iterator[pa.RecordBatch]:
    columns = [name for name in file.schema_arrow.names if name in {*_OF_A_POSITION, *wanted}]
    for batch in file.iter_batches(columns=columns, use_threads=False):
        for name, values in wanted.items():
            batch = batch.filter(pc.is_in(batch[name], pa.array(values)))
        best = batch["best_moves"]
        counts, moves = np.array(pc.list_value_length(best)), np.array(best.flatten())
        starts = counts.cumsum() - counts
        yield (
            batch.drop_columns("best_moves")
            .append_column("best_count", pa.array(counts))
            .append_column("first_best", pa.array(np.minimum.reduceat(moves, starts)))
            .append_column("last_best", pa.array(np.maximum.reduceat(moves, starts)))
        )
