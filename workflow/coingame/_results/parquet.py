"""Write a table from a stream of pieces, without holding all of it."""

import json
import os
import tempfile
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq

from coingame._game.parameters import GAME_KEYS, key_columns
from coingame._reading.errors import InputError
from coingame._results.columns import (
    FORMAT_KEY,
    FORMAT_VERSION,
    NAMED_BY_KEY,
    PARAMETERS_KEY,
    TABLES,
    name_columns,
    own_parameters,
)
from coingame._results.shards import ShardRows, StoredShards

Piece = dict[str, Any]  # Arrays by column. NaN, or None for a whole column, is written as null.
ROW_GROUP = 250_000
_ENTRY = np.dtype([("score", np.int64), ("probability", np.float64), ("count", np.int64)])


def schema(table: str, parameters: Sequence[str] = (), named_by: Sequence[str] = ()) -> pa.Schema:
    """The names of rows come first, and the user's own parameters follow the game's."""
    own = [column for name in parameters for column in key_columns(name, "rational")]
    names = [(name, "string", "") for name in named_by]
    columns, split = TABLES[table], len(GAME_KEYS)
    fields = [
        (name, pa.list_(pa.int16()) if kind == "list" else pa.type_for_alias(kind))
        for name, kind, _ in [*names, *columns[:split], *own, *columns[split:]]
    ]
    metadata = {FORMAT_KEY: str(FORMAT_VERSION)}
    metadata[PARAMETERS_KEY] = json.dumps(list(parameters))
    if named_by:
        metadata[NAMED_BY_KEY] = json.dumps(list(named_by))
    return pa.schema(fields, metadata)


class Keys:
    """The key columns of a summary, which the longer tables repeat."""

    def __init__(self, summary: Path) -> None:
        file = pq.ParquetFile(summary)
        fields = file.schema_arrow
        self.rows: int = file.metadata.num_rows
        self._parameters = own_parameters(fields)
        self._named_by = name_columns(fields)
        self._keys = file.read(fields.names[: fields.names.index("game_id") + 1]).combine_chunks()

    def schema(self, table: str) -> pa.Schema:
        return schema(table, self._parameters, self._named_by)

    def at(self, rows: Any) -> Piece:
        taken = self._keys.take(arrow(rows))
        return {name: taken[name].combine_chunks() for name in taken.column_names}


def write_table(path: Path, fields: pa.Schema, pieces: Iterable[Piece]) -> None:
    # A dictionary of values that never repeat only costs time.
    repeating = [name for name in fields.names if "probability" not in name]
    with (
        path.open("wb") as file,
        pq.ParquetWriter(file, fields, compression="zstd", use_dictionary=repeating) as writer,
    ):
        for group in _row_groups(batch(piece, fields) for piece in pieces):
            writer.write_table(pa.Table.from_batches(group))


def batch(piece: Piece, fields: pa.Schema) -> pa.RecordBatch:
    length = len(next(iter(piece.values())))
    columns = [_column(piece[field.name], field.type, length) for field in fields]
    return pa.record_batch(columns, schema=fields)


def _column(values: Any, kind: pa.DataType, length: int) -> pa.Array:
    if values is None:
        return pa.nulls(length, kind)
    return values if isinstance(values, pa.Array) else arrow(values, kind)


def arrow(values: Any, kind: pa.DataType | None = None) -> pa.Array:
    return pa.array(values, kind, from_pandas=True)


def _row_groups(batches: Iterable[pa.RecordBatch]) -> Iterator[list[pa.RecordBatch]]:
    group, rows = [], 0
    for part in batches:
        group.append(part)
        rows += len(part)
        if rows >= ROW_GROUP or len(group) >= 2000:
            yield group
            group, rows = [], 0
    if group:
        yield group


def write_distributions(path: Path, keys: Keys, shards: StoredShards) -> None:
    """Rows are spooled to disk and read back in order, so memory stays flat."""
    unsampled = {} if shards.samples else {"count": None}
    pieces = (piece | unsampled for piece in _spooled(keys, shards.read(), path.parent))
    write_table(path, keys.schema("distributions"), pieces)


def _spooled(keys: Keys, shards: Iterator[ShardRows], scratch: Path) -> Iterator[Piece]:
    offsets, lengths = np.zeros((2, keys.rows), np.int64)
    with tempfile.TemporaryFile(dir=scratch) as spool:
        for shard in shards:
            for place, row in zip(shard.places, shard.distributions(), strict=True):
                offsets[place], lengths[place] = spool.tell(), len(row[0])
                entries = np.empty(len(row[0]), _ENTRY)
                entries["score"], entries["probability"], entries["count"] = row
                spool.write(entries.tobytes())
        spool.flush()
        group_starts = np.flatnonzero(np.diff(lengths.cumsum() // ROW_GROUP)) + 1
        for places in np.split(np.arange(keys.rows), group_starts):
            rows = (
                os.pread(spool.fileno(), lengths[p] * _ENTRY.itemsize, offsets[p]) for p in places
            )
            entries = np.frombuffer(b"".join(rows), _ENTRY)
            columns = {name: entries[name] for name in ("score", "probability", "count")}
            yield keys.at(places.repeat(lengths[places])) | columns


@contextmanager
def readable() -> Iterator[None]:
    """Around the reading of a table that may be damaged."""
    try:
        yield
    except InputError:
        raise
    except (OSError, ValueError, pa.ArrowException):
        raise InputError("it is not a readable parquet table; get or make it again") from None


def joined(rows: pa.Table, keys: Sequence[str]) -> Any:
    """Each row's keys as one text, in a pandas Series. A null or absent key is an empty line."""
    columns = (rows[key] if key in rows.column_names else pa.nulls(len(rows)) for key in keys)
    texts = [pc.fill_null(pc.cast(column, pa.string()), "") for column in columns]
    return pc.binary_join_element_wise(*texts, "\n").to_pandas(types_mapper=pd.ArrowDtype)
