"""Write a table from a stream of pieces, without holding all of it."""

from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any

import pyarrow as pa
import pyarrow.parquet as pq

from coingame._disk.writing import published
from coingame._tables.schemas import schema

Piece = dict[str, Any]  # Arrays by column. NaN, and any column left out, is written as null.
ROW_GROUP = 250_000


def write_table(path: Path, table: str, pieces: Iterable[Piece]) -> None:
    fields = schema(table)
    # A dictionary of values that never repeat only costs time.
    repeating = [name for name in fields.names if "probability" not in name]
    with (
        published(path) as partial,
        partial.open("wb") as file,
        pq.ParquetWriter(file, fields, compression="zstd", use_dictionary=repeating) as writer,
    ):
        for group in _row_groups(_batch(piece, fields) for piece in pieces):
            writer.write_table(pa.Table.from_batches(group))


def _batch(piece: Piece, fields: pa.Schema) -> pa.RecordBatch:
    length = len(next(iter(piece.values())))
    columns = [_column(piece.get(field.name), field.type, length) for field in fields]
    return pa.record_batch(columns, schema=fields)


def _column(values: Any, kind: pa.DataType, length: int) -> pa.Array:
    if values is None:
        return pa.nulls(length, kind)
    return values if isinstance(values, pa.Array) else pa.array(values, kind, from_pandas=True)


def _row_groups(batches: Iterable[pa.RecordBatch]) -> Iterator[list[pa.RecordBatch]]:
    group, rows = [], 0
    for batch in batches:
        group.append(batch)
        rows += len(batch)
        if rows >= ROW_GROUP or len(group) >= 2000:
            yield group
            group, rows = [], 0
    if group:
        yield group
