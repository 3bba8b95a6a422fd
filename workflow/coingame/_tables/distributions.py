"""distributions.parquet. Rows are spooled to disk and read back in order, so memory stays flat."""

import os
import tempfile
from collections.abc import Iterator
from pathlib import Path

import numpy as np

from coingame._tables.parquet import ROW_GROUP, Keys, Piece, write_table
from coingame._tables.shards import ShardRows, StoredShards

_ENTRY = np.dtype([("score", np.int64), ("probability", np.float64), ("count", np.int64)])


def write_distributions(path: Path, keys: Keys, shards: StoredShards) -> None:
    unsampled = {} if shards.samples else {"count": None}
    pieces = (piece | unsampled for piece in _pieces(keys, shards.read(), path.parent))
    write_table(path, keys.schema("distributions"), pieces)


def _pieces(keys: Keys, shards: Iterator[ShardRows], scratch: Path) -> Iterator[Piece]:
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
