"""Compare two versions of a parquet table, a batch at a time, matching rows by their keys."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator
from contextlib import suppress
from itertools import zip_longest
from pathlib import PurePosixPath
from typing import Any, Literal, NamedTuple

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from coingame._game.moves import Array
from coingame._game.parameters import PARAMETERS
from coingame._publish.pages.words import counted
from coingame._results.columns import TABLES
from coingame._results.layout import is_the_users
from coingame._results.listings import parameter_and_rule_columns, parameter_columns
from coingame._results.markup import shown
from coingame._results.parquet import name_columns
from coingame._results.stored import DamagedTableError, StoredTable

TOLERANCE = 1e-10
_CANCELLATION = 1e-12  # What it may leave of a true 0, in a mean or a regret.
_NEVER_CANCELLED = re.compile(r"(p.?(win|draw|loss)|probability|value)$", re.IGNORECASE)
_PLACE = ("strategy", "path", "turn", "score", "state", "claim")
# What ends the name of a column that holds an author's index. Earlier releases left some out.
INDEX_COLUMN = re.compile(r"((^|, )index| \(index\))$")
_NUMBER = "\0row"  # Each row's number. No column of the user's has this name.
Row = dict[str, Any]


class Sides(NamedTuple):
    """What to call the two, and how much to say."""

    old: str
    new: str
    rows_named: int
    keys_matter: bool = True  # One game can be spelled in two ways.


class Remark(str):
    """A line that is told, and is no fault, since the numbers agree."""


def roundings(lines: list[str]) -> Iterator[Remark]:
    if lines:
        more = f" (and {len(lines) - 1:,} more)" * (len(lines) > 1)
        yield Remark(f"by rounding alone, {lines[0]}{more}")


def in_file(name: str, lines: Iterable[str]) -> Iterator[str]:
    return (type(line)(f"{name}: {line}") for line in lines)


def noise_in(heading: str, is_ours: bool) -> float:
    """The most that two numbers near 0 can differ by, and agree. A user's may be of any size."""
    return _CANCELLATION if is_ours and not _NEVER_CANCELLED.search(heading) else 1e-290


def table_differences(old: bytes, new: bytes, name: str, sides: Sides) -> Iterator[str]:
    """`name` is its path in a run. The rows of a table of the user's are matched in order."""
    kind = None if is_the_users(name) else PurePosixPath(name).stem
    try:
        yield from _Comparison(StoredTable(old), StoredTable(new), kind, sides).differences()
    except DamagedTableError:
        yield "it is not a parquet table"


def every_game(summary: bytes, sides: Sides, fate: str) -> Iterator[str]:
    """With its values, for an experiment that only one side has."""
    with suppress(DamagedTableError):
        table = StoredTable(summary)
        rows = _numbered(table.whole())
        yield from _Comparison(table, table, "summary", sides).unmatched(rows, table, set(), fate)


class _Comparison:
    def __init__(self, old: StoredTable, new: StoredTable, kind: str | None, sides: Sides) -> None:
        self.old, self.new, self.kind, self.sides = old, new, kind, sides
        self._names = [name for name in name_columns(old.schema) if name in new.columns]
        has_ids = kind and "game_id" in old.columns and "game_id" in new.columns
        self._game = [*self._names, "game_id"] if has_ids else []  # Which game a row is about.
        self._changed = Counter[str]()  # Rows by column, and all as _NUMBER.
        self._largest: list[tuple[tuple[float, ...], str]] = []
        self._rounded: list[str] = []

    def differences(self) -> Iterator[str]:
        sides, spelling = self.sides, self._spelling()
        shared = [c for c in self.old.columns if c in self.new.columns and c not in spelling]
        place = [name for name in _PLACE if name in shared and self.kind]
        place += ["move"] * (self.kind == "policies" and "move_probability" in shared)
        # A release may add columns to our tables.
        excused = spelling | {name for name, _, _ in TABLES.get(self.kind or "", [])}
        excused |= set(filter(INDEX_COLUMN.search, self.new.columns))
        for side, table, other in (sides.old, self.old, self.new), (sides.new, self.new, self.old):
            if own := [c for c in table.columns if c not in other.columns and c not in excused]:
                yield f"columns only in {side}: {', '.join(own)}"

        # These hold the rows that have no partner so far.
        before, after = _numbered(self.old.empty), _numbered(self.new.empty)
        matched: set[str] = set()
        for more in zip_longest(_batches(self.old), _batches(self.new)):
            before, after = (
                rows if batch is None else pa.concat_tables([rows, batch])
                for rows, batch in zip((before, after), more, strict=True)
            )
            was, now = _partners(before, after, [*self._game, *place] or [_NUMBER], keep="first")
            self._compare(was, now, shared)
            before, after = _without(before, was), _without(after, now)
            matched |= self._games(was)
        if self._game and not sides.keys_matter:
            spelled = parameter_and_rule_columns(self.old.schema).values()
            parameters = [name for name in spelled if name in self.new.columns]
            numbers = [name for name in shared if name not in self._game]
            # Why a row's keys may have changed, in the order to try.
            for cause in ["function", "row", "name"] if self._names else ["function"]:
                free = [rows.filter(~self._is_among(rows, matched)) for rows in (before, after)]
                was, now = self._after_edit(cause, free[0], free[1], parameters, place)
                self._compare(was, now, [*numbers, *self._names, *parameters])
                before, after = _without(before, was), _without(after, now)
                matched |= self._games(was) | self._games(now)
                if cause == "function" and self.kind == "summary" and len(was):
                    games = counted(len(self._games(was)), "game")
                    yield Remark(f"an edited function gives {games} a new game_id")
        in_both = matched | (self._games(before) & self._games(after))
        yield from self.unmatched(before, self.old, in_both, f"dropped (only in {sides.old})")
        yield from self.unmatched(after, self.new, in_both, f"added (only in {sides.new})")
        yield from (line for _, line in self._largest)
        if (more_rows := self._changed.pop(_NUMBER, 0) - len(self._largest)) > 0:
            counts = ", ".join(f"{name} in {rows:,}" for name, rows in (+self._changed).items())
            yield f"and {more_rows:,} more rows differ (in all: {counts})"
        yield from roundings(self._rounded)

    def _after_edit(
        self, cause: str, before: pa.Table, after: pa.Table, parameters: list[str], place: list[str]
    ) -> tuple[pa.Table, pa.Table]:
        """The rows that are partners if a function, a named row or its name was edited."""
        keys = names = self._names
        if cause == "name":  # By game, where neither name is in the other table.
            was, now = _partners(before, after, ["game_id", *place])
            is_kept = _joined(was, names).isin(_joined(after, names))
            is_kept |= _joined(now, names).isin(_joined(before, names))
            return was.filter(~is_kept.to_numpy()), now.filter(~is_kept.to_numpy())
        for name in parameters:  # An edited row has only those that tell its namesakes apart.
            sizes = (_joined(before, columns).nunique() for columns in (keys, [*keys, name]))
            if cause == "function" or len(set(sizes)) > 1:
                keys = [*keys, name]
        return _partners(before, after, [*keys, *place])

    def _games(self, rows: pa.Table) -> set[str]:
        return set(_joined(rows, self._game).unique() if self._game else [])

    def _is_among(self, rows: pa.Table, games: set[str]) -> Array:
        return np.array(_joined(rows, self._game).isin(games))

    def _spelling(self) -> set[str]:
        """The columns that are left out because `game_id` stands for them."""
        if not self.kind or self.sides.keys_matter:
            return set()
        own = parameter_columns(self.old.schema) | parameter_columns(self.new.schema)
        return {column for name in [*PARAMETERS, *own] for column in (name, f"{name}_exact")}

    def _compare(self, before: pa.Table, after: pa.Table, columns: list[str]) -> None:
        gaps = {c: _gaps(before[c], after[c], noise_in(c, bool(self.kind))) for c in columns}
        if self.kind in (None, "summary"):  # The tables that get printed.
            for name, gap in gaps.items():
                self._rounded += self._printed_apart(name, before, after, gap == 0)
        gaps = {name: gap for name, gap in gaps.items() if gap.any()}
        if not gaps:
            return
        rows = np.flatnonzero(np.any(list(gaps.values()), axis=0))
        self._changed.update({name: np.count_nonzero(gap) for name, gap in gaps.items()})
        self._changed[_NUMBER] += len(rows)
        # The first column that differs ranks the rows: in a summary, the value.
        order = np.lexsort([-gap[rows] for gap in reversed(gaps.values())])
        for row in rows[order[: self.sides.rows_named]].tolist():
            was, now = (table.slice(row, 1).to_pylist()[0] for table in (before, after))
            changes = "; ".join(
                f"{name} is {was[name]!r} in {self.sides.old}, {now[name]!r} in {self.sides.new}"
                for name, gap in gaps.items()
                if gap[row]
            )
            rank = tuple(-gaps[name][row] if name in gaps else 0.0 for name in columns)
            self._largest.append((rank, f"{self._row_name(was, self.old)}: {changes}"))
        self._largest = sorted(self._largest, key=lambda line: line[0])[: self.sides.rows_named]

    def _printed_apart(
        self, name: str, before: pa.Table, after: pa.Table, agree: Array
    ) -> list[str]:
        if before[name].equals(after[name]) or before[name].type != after[name].type:
            return []
        printed = (map(shown, rows[name].filter(agree).to_pylist()) for rows in (before, after))
        return [
            f"{name} is printed as {was} in {self.sides.old}, {now} in {self.sides.new}"
            for was, now in zip(*printed, strict=True)
            if was != now
        ]

    def unmatched(
        self, rows: pa.Table, table: StoredTable, in_both: set[str], fate: str
    ) -> Iterator[str]:
        most = self.sides.rows_named
        if self._game:
            is_shared = self._is_among(rows, in_both)
            alone, rows = rows.filter(~is_shared), rows.filter(is_shared)
            games = _joined(alone, self._game).unique()
            parts = (alone.filter(self._is_among(alone, {game})) for game in games[:most])
            named = [_game_name(p[:1].to_pylist()[0], table) + self._values(p) for p in parts]
            yield from _listed("game", len(games), fate, named)
        parts = (rows.slice(row, 1) for row in range(min(most, len(rows))))
        named = [self._row_name(p.to_pylist()[0], table) + self._values(p) for p in parts]
        yield from _listed("row", len(rows), fate, named)

    def _values(self, rows: pa.Table) -> str:
        if self.kind != "summary":
            return ""
        values = (f"{row['value']!r} for {row['strategy']}" for row in rows.to_pylist())
        return f": value is {', '.join(values)}"

    def _row_name(self, row: Row, table: StoredTable) -> str:
        if not self.kind:
            return f"row {row[_NUMBER]}"
        place = [f"{name}={row[name]}" for name in _PLACE if row.get(name) is not None]
        return f"row {row[_NUMBER]} ({', '.join(filter(None, [_game_name(row, table), *place]))})"


def _batches(table: StoredTable) -> Iterator[pa.Table]:
    first = 0
    for batch in table.batches():
        yield _numbered(batch, first)
        first += len(batch)


def _numbered(rows: pa.Table, first: int = 0) -> pa.Table:
    return rows.append_column(_NUMBER, pa.array(np.arange(first, first + len(rows))))


def _without(rows: pa.Table, taken: pa.Table) -> pa.Table:
    return rows.filter(pc.invert(pc.is_in(rows[_NUMBER], taken[_NUMBER])))


def _partners(
    before: pa.Table, after: pa.Table, keys: list[str], keep: Literal["first", False] = False
) -> tuple[pa.Table, pa.Table]:
    """The rows that share their keys, in pairs. Of rows with the same keys, `keep` takes part."""
    old, new = (_joined(rows, keys).drop_duplicates(keep=keep) for rows in (before, after))
    pairs = new.reset_index().merge(old.reset_index(), on=0, suffixes=("_new", "_old"))
    return before.take(pairs.index_old.to_numpy()), after.take(pairs.index_new.to_numpy())


def _joined(rows: pa.Table, keys: list[str]) -> pd.Series:
    """Each row's keys as one text."""
    columns = {key: rows[key] for key in keys}
    if "move" in keys:  # It is a key only in a mix. Elsewhere another move is a changed row.
        columns["move"] = pc.if_else(pc.less(rows["move_probability"], 1), rows["move"], None)
    texts = [pc.fill_null(pc.cast(column, pa.string()), "") for column in columns.values()]
    return pd.Series(pc.binary_join_element_wise(*texts, "\n"), dtype=pd.ArrowDtype(pa.string()))


def _game_name(row: Row, table: StoredTable) -> str:
    columns = {name: name for name in name_columns(table.schema)}
    columns |= parameter_and_rule_columns(table.schema)
    given = ((name, row.get(column)) for name, column in columns.items() if name != "moves")
    return ", ".join(f"{name}={value}" for name, value in given if value is not None)


def _listed(noun: str, count: int, fate: str, named: list[str]) -> Iterator[str]:
    if count:
        yield f"{counted(count, noun)} {fate}:"
        yield from (f"  {name}" for name in named)
        if count > len(named):
            yield f"  and {count - len(named):,} more"


def _gaps(before: pa.ChunkedArray, after: pa.ChunkedArray, floor: float) -> Array:
    """How far each pair is apart: 0 if they agree, and infinite if they are not both numbers."""
    if before.equals(after):
        return np.zeros(len(before))
    kinds = before.type, after.type
    if not all(pa.types.is_floating(kind) or pa.types.is_integer(kind) for kind in kinds):
        pairs = zip(before.to_pylist(), after.to_pylist(), strict=True)
        return np.array([0 if a == b else np.inf for a, b in pairs])
    old, new = (np.array(column, float) for column in (before, after))  # Null becomes NaN.
    tolerance = TOLERANCE if any(map(pa.types.is_floating, kinds)) else 0
    agree = np.isclose(old, new, rtol=tolerance, atol=floor, equal_nan=True)
    with np.errstate(invalid="ignore"):
        return np.where(agree, 0, np.nan_to_num(abs(old - new), nan=np.inf))
