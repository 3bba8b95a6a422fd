"""A parquet table of any released format, with the columns that tables are joined on."""

import json
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq

from coingame._game.game import Game, game_id
from coingame._reading.errors import InputError
from coingame._results.columns import FORMAT_KEY, FORMAT_VERSION

_BATCH_ROWS = 500_000
_FIRST_KEYS = (
    "turns", "max_coins", "opponent_rate_exact", "min_coins", "p_heads_exact", "head_start",
    "draw_value_exact", "moves",
)  # fmt: skip


class DamagedTableError(InputError):
    pass


class StoredTable:
    def __init__(self, data: bytes) -> None:
        with _readable():
            self._file = pq.ParquetFile(pa.BufferReader(data))
        version = (self._file.schema_arrow.metadata or {}).get(FORMAT_KEY.encode(), b"")
        if version.isdigit() and int(version) > FORMAT_VERSION:
            raise InputError(f"it has a newer format, {int(version)}; upgrade coingame")
        self.schema = self._file.schema_arrow
        # The first release wrote no game_id.
        names = set(self.schema.names)
        self._lacks_ids = bool(version) and "game_id" not in names and names >= set(_FIRST_KEYS)
        with _readable():
            self.empty = self._completed(self.schema.empty_table())
        self.columns: list[str] = self.empty.column_names

    def whole(self) -> pa.Table:
        with _readable():
            return self._completed(self._file.read())

    def batches(self) -> Iterator[pa.Table]:
        with _readable():
            for batch in self._file.iter_batches(_BATCH_ROWS):
                yield self._completed(pa.Table.from_batches([batch]))

    def _completed(self, table: pa.Table) -> pa.Table:
        if not self._lacks_ids:
            return table
        columns = [pc.fill_null(pc.cast(table[name], pa.string()), "") for name in _FIRST_KEYS]
        games = pc.binary_join_element_wise(*columns, "\n")
        distinct = games.unique()
        ids = pa.array([_game_id(keys) for keys in distinct.to_pylist()], pa.string())
        return table.append_column("game_id", ids.take(pc.index_in(games, distinct)))


def _game_id(keys: str) -> str:
    given: dict[str, Any] = {
        name.removesuffix("_exact"): json.loads(text) if name == "moves" else text
        for name, text in zip(_FIRST_KEYS, keys.split("\n"), strict=True)
        if text
    }
    return game_id(Game(**given))


@contextmanager
def _readable() -> Iterator[None]:
    try:
        yield
    except (OSError, ValueError, pa.ArrowException):
        raise DamagedTableError(
            "it is not a readable parquet table; get or make it again"
        ) from None
