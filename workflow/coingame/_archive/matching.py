"""Find the row of one table that stands for a row of another."""

from collections.abc import Callable, Iterator

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from coingame._game.moves import Array
from coingame._results.stored import StoredTable

NUMBER = "\0row"  # Each row's number. No column of the user's has this name.
Matcher = Callable[[pa.Table, pa.Table], tuple[Array, Array]]


def batches(table: StoredTable) -> Iterator[pa.Table]:
    first = 0
    for batch in table.batches():
        yield numbered(batch, first)
        first += len(batch)


def numbered(rows: pa.Table, first: int) -> pa.Table:
    return rows.append_column(NUMBER, pa.array(np.arange(first, first + len(rows))))


def partners(before: pa.Table, after: pa.Table, keys: list[str]) -> tuple[Array, Array]:
    """The positions of the rows that share their keys. A row given twice is matched once."""
    where = np.array(pc.fill_null(pc.index_in(joined(before, keys), joined(after, keys)), -1))
    right, left = np.unique(where, return_index=True)
    return left[right >= 0], right[right >= 0]


def sure_partners(before: pa.Table, after: pa.Table, keys: list[str]) -> tuple[Array, Array]:
    """Only where no other row of either table has the same keys."""

    def is_alone(rows: pa.Table) -> Array:
        numbers = np.array(joined(rows, keys).dictionary_encode().indices)
        return np.array(np.bincount(numbers)[numbers] == 1)

    left, right = partners(before, after, keys)
    is_sure = is_alone(before)[left] & is_alone(after)[right]
    return left[is_sure], right[is_sure]


def namesakes(
    before: pa.Table, after: pa.Table, names: list[str], parameters: list[str], place: list[str]
) -> tuple[Array, Array]:
    """By name, and by as few parameters as tell apart the games that have one name."""
    keys = names
    for name in parameters:
        if len(joined(before, [*keys, name]).unique()) > len(joined(before, keys).unique()):
            keys = [*keys, name]
    return sure_partners(before, after, [*keys, *place])


def renamed(
    before: pa.Table, after: pa.Table, names: list[str], place: list[str]
) -> tuple[Array, Array]:
    """By game, where neither name is in the other table."""
    old, new = joined(before, names), joined(after, names)
    left, right = sure_partners(before, after, ["game_id", *place])
    is_kept = np.array(pc.is_in(old, new))[left] | np.array(pc.is_in(new, old))[right]
    return left[~is_kept], right[~is_kept]


def joined(rows: pa.Table, keys: list[str]) -> pa.Array:
    columns = (_mixed_moves(rows) if key == "move" else rows[key] for key in keys)
    texts = [pc.fill_null(pc.cast(column, pa.string()), "") for column in columns]
    return pc.binary_join_element_wise(*texts, "\n").combine_chunks()


def _mixed_moves(rows: pa.Table) -> pa.ChunkedArray:
    """A move is a key only where it is one of several. Elsewhere another move is a changed row."""
    return pc.if_else(pc.less(rows["move_probability"], 1), rows["move"], None)


def without(rows: pa.Table, positions: Array) -> pa.Table:
    return rows.take(np.delete(np.arange(len(rows)), positions))
