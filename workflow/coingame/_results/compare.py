"""Compare two runs: tables by their keys, text by its headings and macros, and figures by bytes."""

import csv
import io
import re
from collections.abc import Collection, Iterable, Iterator, Mapping
from dataclasses import dataclass
from decimal import Decimal
from fractions import Fraction
from functools import cached_property
from itertools import product, zip_longest
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq
from pandas import DataFrame

from coingame._game.moves import Array
from coingame._reading.errors import InputError, first_few
from coingame._reading.scalars import from_spreadsheet
from coingame._results import migrate
from coingame._results.folder import is_the_users
from coingame._results.markup import counted, from_latex, read_macros, with_math_symbols
from coingame._results.migrate import Cells, may_lack
from coingame._results.runs import Run
from coingame._results.tables import FORMAT_KEY, joined, name_columns, parameter_columns, readable

TOLERANCE = 1e-10
WITHIN = f"with floats to {TOLERANCE:g}"
_CANCELLATION = 1e-12  # What it may leave of a true 0, in a mean or a regret.
_NEVER_CANCELLED = re.compile(r"(p.?(win|draw|loss)|probability|value)$", re.IGNORECASE)
# The columns that place a row within its game.
_PLACE = "strategy", "path", "move_number", "turn", "score", "state", "claim"
_KEY, _ROW = "\0key", "\0row"  # No column of the user's has these names.
_BATCH_ROWS, _MOST_SHOWN = 500_000, 5
_NUMBER = re.compile(r"-?\d{1,100}(/[1-9]\d{0,100}|(\.\d{1,400})?(e[+-]?\d{1,3})?)")
_SCAFFOLD = re.compile(r"|\\begin\{tabular\}\{[lr]*\}|\|( (---|--:) \|)+")


@dataclass(frozen=True)
class Comparison:
    """Two runs, called `a` and `b` in messages. Unless it `is_strict`, it follows renaming."""

    old: Run
    new: Run
    a: str = "A"
    b: str = "B"
    is_strict: bool = False

    @cached_property
    def renamed(self) -> dict[str, str]:
        """The new name of each experiment that has kept its settings, or else its games."""
        before, after = (dict(run.section("experiments")) for run in (self.old, self.new))
        pairs = product(before.keys() - after.keys(), after.keys() - before.keys())
        renamed: dict[str, str] = {}
        for was, now in [] if self.is_strict else sorted(pairs):
            games = [_games(self.old, was), _games(self.new, now)]
            ids = [set(each.get("game_id", [])) for each in games]
            is_same = before[was] == after[now] or (ids[0] and ids[0] == ids[1])
            if is_same and was not in renamed and now not in renamed.values():
                renamed[was] = now
        return renamed

    def differences(self, old_files: Iterable[str], new_files: Collection[str]) -> Iterator[str]:
        """Lines for a person, each after the name of its file. None if the numbers agree."""
        earlier = {}
        for name in old_files:
            top, folder, *rest = name.split("/")
            earlier["/".join([top, self.renamed.get(folder, folder), *rest])] = name
        for name in sorted({*earlier, *new_files}):
            try:
                lines = list(self._file(earlier.get(name), name if name in new_files else None))
            except InputError as error:
                lines = [str(error)]
            yield from (f"{name}: {line}" for line in lines)

    def _file(self, was: str | None, now: str | None) -> Iterator[str]:
        if not (was and now):
            yield f"dropped (only in {self.a})" if was else f"added (only in {self.b})"
            run, name = (self.old, was) if was else (self.new, str(now))
            if name.endswith("/summary.parquet") and not is_the_users(name):
                yield from _listed(next(_batches(run.read(name), True, {})))
        elif (old := self.old.read(was)) == (new := self.new.read(now)):
            return
        elif now.endswith(".parquet"):
            games = [_games(self.old, was.split("/")[1]), _games(self.new, now.split("/")[1])]
            with readable():
                yield from self.tables(old, new, now, _edited_games(*games))
        elif now.startswith("figures/"):
            yield f"{self.b} draws another figure, with the same software"
        else:
            before, after = (data.decode("utf-8-sig", "replace") for data in (old, new))
            yield from first_few(list(self.texts(before, after, now)), _MOST_SHOWN)

    def tables(self, old: bytes, new: bytes, name: str, edited: Mapping[str, str]) -> Iterator[str]:
        """How two tables differ, read in batches to bound memory. The user's match in order."""
        kind = None if is_the_users(name) else Path(name).stem
        had, has = (pq.read_schema(pa.BufferReader(data)).names for data in (old, new))
        added = [column for column in has if column not in had and not may_lack(column, kind)]
        for side, columns in (self.a, [c for c in had if c not in has]), (self.b, added):
            if columns:
                yield f"columns only in {side}: {', '.join(columns)}"
        waiting: list[Any] = [None, None]  # On each side, the rows with no partner so far.
        largest: list[tuple[list[float], str]] = []
        count, shared = 0, [column for column in had if column in has]
        streams = _batches(old, bool(kind), {}), _batches(new, bool(kind), edited)
        for batches in zip_longest(*streams):
            sides = zip(waiting, batches, strict=True)
            before, after = (pa.concat_tables(t for t in pair if t is not None) for pair in sides)
            was, now = _paired(before, after)
            more, lines = self._changes(was, now, shared, kind)
            count, largest = count + more, sorted([*largest, *lines], reverse=True)[:_MOST_SHOWN]
            waiting = [_without(before, was), _without(after, now)]
        fates = f"dropped (only in {self.a})", f"added (only in {self.b})"
        for rows, fate in zip(waiting, fates, strict=True):
            if rows:
                yield from [f"{counted(len(rows), 'row')} {fate}:", *_listed(rows)]
        yield from (line for _, line in largest)
        if count > len(largest):
            yield f"and {count - len(largest):,} more rows differ"

    def _changes(
        self, before: pa.Table, after: pa.Table, columns: list[str], kind: str | None
    ) -> tuple[int, list[tuple[list[float], str]]]:
        """How many pairs of rows differ, and the largest changes, with their gaps by column."""
        gaps = {c: _gaps(before[c], after[c], _noise(c, is_ours=bool(kind))) for c in columns}
        keys = columns[: columns.index("strategy")] if kind and "game_id" in gaps else []
        spelling = [] if self.is_strict else keys[len(name_columns(before.schema)) :]
        for key in spelling:  # One game can be spelled in two ways.
            gaps[key] = np.where(gaps["game_id"], gaps[key], 0)
        # The first figure that differs ranks the rows: in a summary, the value.
        ranks = np.array([gaps[c] for c in sorted(columns, key=[*keys, "game_id"].__contains__)])
        rows, lines = np.flatnonzero(ranks.any(axis=0)), []
        for row in rows[np.lexsort(-ranks[::-1, rows])[:_MOST_SHOWN]].tolist() if len(rows) else []:
            was, now = (table.slice(row, 1).to_pylist()[0] for table in (before, after))
            changes = (self._change(c, was[c], now[c]) for c in columns if gaps[c][row])
            lines.append((ranks[:, row].tolist(), f"{_named(was, before)}: {'; '.join(changes)}"))
        return len(rows), lines

    def _change(self, place: str, was: object, now: object) -> str:
        return f"{place} is {was!r} in {self.a}, {now!r} in {self.b}"

    def texts(self, old: str, new: str, name: str) -> Iterator[str]:
        """What the old text says and the new does not. Of the user's, the reverse too."""
        suffix, is_ours = Path(name).suffix, not is_the_users(name)
        if suffix == ".tex" and not is_ours and migrate.latex(old) == migrate.latex(new):
            return
        after = dict(_cells(new, suffix))
        before = migrate.cells(_cells(old, suffix), after)
        added = [] if is_ours else sorted(after.keys() - dict(before).keys())
        yield from (f"only in {self.b}: {place}" for place in added if not may_lack(place, None))
        for place, was in before:
            if (now := after.get(place)) is None:
                yield f"only in {self.a}: {place}"
            elif was != now and not self._is_rounding(was, now, _noise(place, is_ours), name):
                yield self._change(place, was, now)

    def _is_rounding(self, was: str, now: str, noise: float, name: str) -> bool:
        """Whether the two print the same number. Counts and fractions are exact."""
        if not (_NUMBER.fullmatch(was) and _NUMBER.fullmatch(now)):
            return False
        old, new = Fraction(was), Fraction(now)
        if old == new or not re.search("[.e]", was + now):
            return old == new
        if abs(old - new) <= noise + (TOLERANCE * abs(new) if name.endswith(".csv") else 0):
            return True
        # 0.42525 is printed as 0.4252 or as 0.4253, by its last bit.
        step = Fraction(10) ** int(Decimal(now).as_tuple().exponent) if "/" not in now else 0
        source = re.sub(r"\.\w+$" if is_the_users(name) else r"/[^/]+$", "", name)
        source += ".parquet" if is_the_users(name) else "/summary.parquet"
        if abs(old - new) != step or source not in self.new.files:
            return False
        floats = pd.read_parquet(io.BytesIO(self.new.read(source))).select_dtypes(float)
        return bool(np.isclose(floats, float(old + new) / 2, rtol=TOLERANCE, atol=0).any())


def _games(run: Run, experiment: str) -> DataFrame:
    """The names, parameters and id of each game, as text. Its `attrs` say which are names."""
    if (name := f"results/{experiment}/summary.parquet") not in run.files:
        return DataFrame()
    with readable():
        file = pq.ParquetFile(pa.BufferReader(run.read(name)))
        names, parameters = name_columns(file.schema_arrow), parameter_columns(file.schema_arrow)
        rows = file.read([*names, *parameters.values(), "game_id"])
    games = DataFrame({column: joined(rows, [column]) for column in rows.column_names})
    games = games.assign(**{_KEY: joined(rows, [*names, "game_id"])}).drop_duplicates(_KEY)
    games.attrs["names"] = names
    return games


def _edited_games(before: DataFrame, after: DataFrame) -> dict[str, str]:
    """Each edited game's old key, by its new. Ever looser keys match up those that are left."""
    if before.empty or after.empty:
        return {}
    names = [name for name in before.attrs["names"] if name in after]
    parameters = [c for c in before if c in after and c not in (*names, "game_id", _KEY)]
    # An edited row keeps its name, and the parameters that tell its namesakes apart.
    swept = [c for c in parameters if names and before.groupby(names)[c].nunique().max() > 1]
    edited: dict[str, str] = {}
    for keys in filter(None, [[_KEY], [*names, *parameters], [*names, *swept], ["game_id"]]):
        left = before[~before[_KEY].isin(edited.values())], after[~after[_KEY].isin(edited)]
        old, new = (g.drop_duplicates(keys, keep=False).assign(game=g[_KEY]) for g in left)
        edited |= dict(new.merge(old, on=keys)[["game_x", "game_y"]].to_numpy().tolist())
    return {new: old for new, old in edited.items() if new != old}


def _batches(data: bytes, is_ours: bool, edited: Mapping[str, str]) -> Iterator[pa.Table]:
    """The table in one or more batches, with each row's number and the key to match it by."""
    file, first = pq.ParquetFile(pa.BufferReader(data)), 0
    empty = [] if file.metadata.num_rows else [file.schema_arrow.empty_table()]
    for rows in map(pa.table, empty or file.iter_batches(_BATCH_ROWS)):
        rows = rows.append_column(_ROW, pa.array(first + np.arange(len(rows))))
        first += len(rows)
        key = joined(rows, _PLACE if is_ours else [_ROW]) + "\n"
        if is_ours and "move_probability" in rows.column_names:
            # Only in a mix is the move part of a row's place. Elsewhere, another is a change.
            key += joined(rows, ["move"]).where(np.array(rows["move_probability"]) < 1, "")
        if is_ours:
            game = joined(rows, [*name_columns(file.schema_arrow), "game_id"])
            key += "\n" + game.where(~game.isin(edited), game.map(edited))
        yield rows.append_column(_KEY, pa.array(key, pa.string()))


def _paired(before: pa.Table, after: pa.Table) -> tuple[pa.Table, pa.Table]:
    """The rows of each side whose key the other has too, in one order."""
    keys = (rows.select([_KEY]).to_pandas().drop_duplicates() for rows in (before, after))
    pairs = pd.merge(*(each.reset_index() for each in keys), on=_KEY)
    return before.take(pairs["index_x"].to_numpy()), after.take(pairs["index_y"].to_numpy())


def _without(rows: pa.Table, taken: pa.Table) -> pa.Table:
    return rows.filter(pc.invert(pc.is_in(rows[_ROW], taken[_ROW])))


def _named(row: dict[str, Any], table: pa.Table) -> str:
    """What to call a row: its number, and in one of our tables its game and place too."""
    if FORMAT_KEY.encode() not in (table.schema.metadata or {}):
        return f"row {row[_ROW]}"
    columns = {name: name for name in name_columns(table.schema)} | parameter_columns(table.schema)
    columns |= {name: name for name in _PLACE}
    keys = (f"{n}={row[c]}" for n, c in columns.items() if n != "moves" and row.get(c) is not None)
    return f"row {row[_ROW]} ({', '.join(keys)})"


def _listed(rows: pa.Table) -> Iterator[str]:
    for row in rows[:_MOST_SHOWN].to_pylist():
        yield f"  {_named(row, rows)}" + (f": value is {row['value']!r}" if "value" in row else "")
    if len(rows) > _MOST_SHOWN:
        yield f"  and {len(rows) - _MOST_SHOWN:,} more"


def _noise(heading: str, is_ours: bool) -> float:
    """The most that two numbers near 0 can differ by, and agree. A user's may be of any size."""
    return _CANCELLATION if is_ours and not _NEVER_CANCELLED.search(heading) else 1e-290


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


def _cells(text: str, suffix: str) -> Cells:
    """A text file's cells, macros and other lines that count, each with a name for its place."""
    cells, rows = [], []
    if suffix == ".csv":
        rows = [list(map(from_spreadsheet, row)) for row in csv.reader(io.StringIO(text, None))]
    for line in text.splitlines() if suffix != ".csv" else []:
        if _SCAFFOLD.fullmatch(line) or (suffix == ".tex" and line.startswith("%")):
            continue
        if suffix == ".md" and line.startswith("| ") and line.endswith(" |"):
            rows.append(line[2:-2].split(" | "))
        elif suffix == ".tex" and line.endswith(r" \\"):
            rows.append([from_latex(cell) for cell in with_math_symbols(line[:-3]).split(" & ")])
        elif suffix == ".tex" and (macros := read_macros(line)):
            cells += [(f"\\{macro}", number) for macro, number in macros.items()]
        else:
            cells.append((f"the line {line!r}", ""))
    for number, row in enumerate(rows[1:]):
        pairs = zip_longest(rows[0], row, fillvalue="")
        cells += [(f"row {number}, {heading}", cell) for heading, cell in pairs]
    return [("the count of rows", str(len(rows))), *cells]
