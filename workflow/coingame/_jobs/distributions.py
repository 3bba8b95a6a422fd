"""distributions.parquet. Rows are spooled to disk and read back in order, so memory stays flat."""

import os
import tempfile
from collections.abc import Iterator
from pathlib import Path

import numpy as np

from coingame._jobs.collecting import Keys, read_shards
from coingame._jobs.specs import Spec
from coingame._tables.parquet import ROW_GROUP, Piece, write_table

_ENTRY = np.dtype([("score", np.int64), ("probability", np.float64), ("count", np.int64)])


def main(spec_path: Path, table_path: Path) -> None:
    spec = Spec(spec_path)
    write_table(table_path, "distributions", _pieces(spec, spec_path.with_suffix("")))


def _pieces(spec: Spec, shard_folder: Path) -> Iterator[Piece]:
    keys = Keys(spec)
    offsets, lengths = np.zeros((2, keys.rows), np.int64)
    columns = ["score", "probability"] + ["count"] * spec.settings["simulated"]
    with tempfile.TemporaryFile(dir=shard_folder) as spool:
        for shard in read_shards(spec, shard_folder):
            for place, row in zip(shard.places, shard.distributions(), strict=True):
                offsets[place], lengths[place] = spool.tell(), len(row[0])
                spool.write(np.rec.fromarrays(list(row), _ENTRY).tobytes())
        spool.flush()
        group_starts = np.flatnonzero(np.diff(lengths.cumsum() // ROW_GROUP)) + 1
        for places in np.split(np.arange(keys.rows), group_starts):
            rows = (
                os.pread(spool.fileno(), lengths[p] * _ENTRY.itemsize, offsets[p]) for p in places
            )
            entries = np.frombuffer(b"".join(rows), _ENTRY)
            yield keys.at(places, lengths[places]) | {name: entries[name] for name in columns}
