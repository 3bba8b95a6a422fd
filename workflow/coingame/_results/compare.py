"""Compare two runs: tables by their keys, text by its headings and macros, and figures by bytes."""

import csv
import io
import re
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from decimal import Decimal
from fractions import Fraction
from functools import cached_property
from itertools import zip_longest
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq

from coingame._game.moves import Array
from coingame._reading.errors import InputError
from coingame._reading.scalars import from_spreadsheet
from coingame._results import matching, migrate
from coingame._results.folder import is_the_users
from coingame._results.listings import as_printed
from coingame._results.markup import counted, from_latex, read_macros, with_math_symbols
from coingame._results.migrate import Cells, may_lack
from coingame._results.runs import Run
from coingame._results.tables import joined, name_columns, readable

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
    """Two runs. Unless it `is_strict`, a new name is no difference, nor a new order of rows."""

    old: Run
    new: Run
    is_strict: bool = False
    relabelled: dict[str, str] = field(default_factory=dict)  # Headings and macros, as met.

    @cached_property
    def renamed(self) -> dict[str, str]:
        return {} if self.is_strict else matching.renamed_in(self.old, self.new)

    def differences(self, before: Iterable[str], after: Collection[str]) -> dict[str, list[str]]:
        """Lines for a person, by the name of each of these files in which the numbers differ."""
        earlier, found = {}, {}
        for name in before:
            top, own, rest = re.findall(r"(\w+/)([^/]+)(/.*|\.\w+)$", name)[0]
            earlier[top + self.renamed.get(own, own) + rest] = name
        for name in sorted({*earlier, *after}):
            try:
                found[name] = self._file(earlier.get(name), name if name in after else None)
            except InputError as error:
                found[name] = [str(error)]
        return {name: lines for name, lines in found.items() if lines}

    def _file(self, was: str | None, now: str | None) -> list[str]:
        if not (was and now):
            return ["dropped" if was else "added"]
        if (old := self.old.read(was)) == (new := self.new.read(now)):
            return []
        if now.endswith(".parquet"):
            with readable():
                if not is_the_users(now):
                    return self._tables(old, new, was, now)
                tables = (pa.concat_tables(self._batches(data)) for data in (old, new))
                return (
                    self._own_tables(*tables) or self._as_printed(was, now) or _captions(old, new)
                )
        if now.startswith("figures/"):
            return ["another figure is drawn, with the same software"]
        before, after = (data.decode("utf-8-sig", "replace") for data in (old, new))
        return list(self._texts(before, after, now))

    def _tables(self, old: bytes, new: bytes, was: str, now: str) -> list[str]:
        before = matching.games_of(self.old, was.split("/")[1], self.renamed)
        after = matching.games_of(self.new, now.split("/")[1])
        edited = matching.edited_games(before, after)
        labels = dict.fromkeys([*matching.telling_apart(after), *matching.telling_apart(before)])
        old_rows = (_by_game(rows, {}) for rows in self._batches(old))
        new_rows = (_by_game(rows, edited) for rows in self._batches(new))
        return self._rows(old_rows, new_rows, [*labels, *_PLACE], Path(now).stem)

    def _own_tables(self, before: pa.Table, after: pa.Table) -> list[str]:
        """Rows match by their index, which is the first columns, or else by their order."""
        index: list[str] = []
        if not self.is_strict:
            marks = ({name: [t[name]] for name in t.column_names} for t in (before, after))
            before = before.rename_columns(self._relabelling(*marks))
            index = _index_of(before, after)
        keyed = ([_with_key(rows, joined(rows, index or [_ROW]))] for rows in (before, after))
        return self._rows(next(keyed), next(keyed), index, None)

    def _relabelling(self, before: matching.Marks, after: matching.Marks) -> dict[str, str]:
        """Headings or macros with new names, if no digit suggests that a number was changed."""
        guessed = matching.renaming(before, after).items()
        found = {was: now for was, now in guessed if not re.search(r"\d", was + now)}
        self.relabelled.update(found)
        return found | {n: self.renamed[n] for n in before if n in self.renamed and n not in after}

    def _as_printed(self, was: str, now: str) -> list[str]:
        """A Styler may print the same data as other numbers. Its Markdown has what it prints."""
        tables = []
        for run, name in [] if self.is_strict else [(self.old, was), (self.new, now)]:
            name = name.removesuffix("parquet") + "md"
            text = run.read(name).decode(errors="replace") if name in run.files else ""
            if rows := [_markdown_cells(line) for line in text.splitlines() if line[:2] == "| "]:
                columns = {header: cells for header, _, *cells in zip(*rows, strict=False)}
                numbered = pa.table(columns | {_ROW: np.arange(len(rows) - 2)})
                tables.append(matching.with_names(numbered, self.renamed))
        return self._own_tables(*tables) if len(tables) == 2 else []

    def _batches(self, data: bytes) -> Iterator[pa.Table]:
        """A table with its rows' numbers, in one or more parts, to bound the memory."""
        file, first = pq.ParquetFile(pa.BufferReader(data)), 0
        empty = [] if file.metadata.num_rows else [file.schema_arrow.empty_table()]
        for rows in map(pa.table, empty or file.iter_batches(_BATCH_ROWS)):
            numbers, first = first + np.arange(len(rows)), first + len(rows)
            yield matching.with_names(rows, self.renamed).append_column(_ROW, pa.array(numbers))

    def _rows(
        self, old: Iterable[pa.Table], new: Iterable[pa.Table], labels: list[str], kind: str | None
    ) -> list[str]:
        """A count of what differs, and then in turn the rows most changed, dropped and added."""
        waiting: list[Any] = [None, None]  # On each side, the rows with no partner so far.
        count, largest = 0, list[tuple[list[float], str]]()
        for batches in zip_longest(old, new):
            sides = zip(waiting, batches, strict=True)
            before, after = (pa.concat_tables(t for t in pair if t is not None) for pair in sides)
            was, now = _paired(before, after)
            more, lines = self._changes(was, now, labels, kind)
            count, largest = count + more, sorted([*largest, *lines], reverse=True)[:_MOST_SHOWN]
            waiting = [_without(before, was), _without(after, now)]
        had, has = (rows.column_names for rows in waiting)
        columns = {
            "dropped": [column for column in had if column not in has],
            "added": [column for column in has if column not in had and not may_lack(column, kind)],
        }
        said, listed = [f"{counted(count, 'row')} changed"] if count else [], []
        for rows, (fate, names) in zip(waiting, columns.items(), strict=True):
            said += [f"{counted(len(rows), 'row')} {fate}"] if rows else []
            said += [f"columns {fate} ({', '.join(names)})"] if names else []
            listed.append(
                [_came_or_went(row, labels, fate) for row in rows[:_MOST_SHOWN].to_pylist()]
            )
        in_turn = zip_longest([line for _, line in largest], *listed)
        return (
            [", ".join(said), *(line for each in in_turn for line in each if line)] if said else []
        )

    def _changes(
        self, before: pa.Table, after: pa.Table, labels: list[str], kind: str | None
    ) -> tuple[int, list[tuple[list[float], str]]]:
        """How many pairs of rows differ, and the largest changes, with their gaps by column."""
        columns = _shared(before, after)
        gaps = {c: _gaps(before[c], after[c], _noise(c, is_ours=bool(kind))) for c in columns}
        keys = columns[: columns.index("strategy")] if kind and "game_id" in gaps else []
        for key in [] if self.is_strict else keys:  # One game can be spelled in two ways.
            gaps[key] = np.where(gaps["game_id"], gaps[key], 0)
        # The first figure that differs ranks the rows: in a summary, the value.
        columns.sort(key=[*keys, "game_id"].__contains__)
        ranks = np.array([gaps[column] for column in columns])
        rows, lines = np.flatnonzero(ranks.any(axis=0)), []
        columns.sort(key=lambda c: (c != "value", c not in keys or c.endswith("_exact")))
        for row in rows[np.lexsort(-ranks[::-1, rows])[:_MOST_SHOWN]].tolist() if len(rows) else []:
            was, now = (table.slice(row, 1).to_pylist()[0] for table in (before, after))
            changes = (change(c, was[c], now[c]) for c in columns if gaps[c][row])
            lines.append((ranks[:, row].tolist(), f"{_named(now, labels)}: {'; '.join(changes)}"))
        return len(rows), lines

    def _texts(self, old: str, new: str, name: str) -> Iterator[str]:
        """What the old text says and the new does not. Of the user's, the reverse too."""
        suffix, is_ours = Path(name).suffix, not is_the_users(name)
        if suffix == ".tex" and not is_ours and migrate.latex(old) == migrate.latex(new):
            return
        after = dict(_cells(new, suffix))
        before = migrate.cells(_cells(old, suffix), after)
        if not self.is_strict:
            marks = ({place: [cell] for place, cell in each} for each in (before, after.items()))
            renamed = self._relabelling(*marks)
            before = [(renamed.get(place, place), cell) for place, cell in before]
        for place, was in before:
            if (now := after.get(place)) is None:
                yield f"{place} is dropped"
            elif was != now and not self._is_rounding(was, now, _noise(place, is_ours), name):
                yield change(place, was, now)
        added = [] if is_ours else sorted(after.keys() - dict(before).keys())
        yield from (f"{place} is added" for place in added if not may_lack(place, None))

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


def change(what: str, was: object, now: object) -> str:
    """Words for a change. Floats get four digits, or as many as it takes to tell them apart."""
    if isinstance(was, float) and isinstance(now, float):
        spelled = ((f"{was:.{digits}g}", f"{now:.{digits}g}") for digits in range(4, 18))
        was, now = next((pair for pair in spelled if len(set(pair)) > 1), (was, now))
    return f"{what} {'none' if was is None else was} → {'none' if now is None else now}"


def _with_key(rows: pa.Table, key: Any) -> pa.Table:
    return rows.append_column(_KEY, pa.array(key, pa.string()))


def _by_game(rows: pa.Table, edited: Mapping[str, str]) -> pa.Table:
    """Rows of one of our tables, with the key to match each by."""
    key = joined(rows, _PLACE) + "\n"
    if "move_probability" in rows.column_names:
        # Only in a mix is the move part of a row's place. Elsewhere, another is a change.
        key += joined(rows, ["move"]).where(np.array(rows["move_probability"]) < 1, "")
    game = joined(rows, [*name_columns(rows.schema), "game_id"])
    return _with_key(rows, key + "\n" + game.where(~game.isin(edited), game.map(edited)))


def _shared(before: pa.Table, after: pa.Table) -> list[str]:
    return [c for c in before.column_names if c in after.column_names and c not in (_KEY, _ROW)]


def _index_of(before: pa.Table, after: pa.Table) -> list[str]:
    """The first columns of words that tell the rows apart, or else the first of any kind."""
    shared, both = _shared(before, after), (before, after)
    words = [name for name in shared if all(_has_words(rows[name]) for rows in both)]
    # Numbers are labels only if most of them stay.
    for columns, least_kept in (words, 0), (shared, min(map(len, both)) / 2):
        for index in (columns[: count + 1] for count in range(len(columns))):
            if any(pa.types.is_nested(rows[index[-1]].type) for rows in both):
                break
            old, new = (joined(rows, index) for rows in both)
            if old.is_unique and new.is_unique:
                return index if old.isin(new).sum() >= least_kept else []
    return []


def _has_words(column: pa.ChunkedArray) -> bool:
    return all(isinstance(cell, str) and cell[:1].isalpha() for cell in column.to_pylist())


def _captions(*tables: bytes) -> list[str]:
    """A line if the numbers in a Styler's caption differ."""
    was, now = (as_printed(pa.BufferReader(data)).get("caption", "") for data in tables)
    old, new = ([number[0] for number in _NUMBER.finditer(text)] for text in (was, now))
    return [] if old == new else [change("caption", repr(was), repr(now))]


def _paired(before: pa.Table, after: pa.Table) -> tuple[pa.Table, pa.Table]:
    """The rows of each side whose key the other has too, in one order."""
    keys = (rows.select([_KEY]).to_pandas().drop_duplicates() for rows in (before, after))
    pairs = pd.merge(*(each.reset_index() for each in keys), on=_KEY)
    return before.take(pairs["index_x"].to_numpy()), after.take(pairs["index_y"].to_numpy())


def _without(rows: pa.Table, taken: pa.Table) -> pa.Table:
    return rows.filter(pc.invert(pc.is_in(rows[_ROW], taken[_ROW])))


def _named(row: dict[str, Any], labels: Sequence[str]) -> str:
    """What to call a row. A name speaks for itself, and a number follows its column's."""
    cells = ((column.removesuffix("_exact"), row.get(column)) for column in labels)
    words = (
        str(cell) if re.match(r"[^\W\d]", str(cell)) else f"{column} {cell}"
        for column, cell in cells
        if cell is not None
    )
    return ", ".join(words) or f"row {row[_ROW] + 1}"


def _came_or_went(row: dict[str, Any], labels: Sequence[str], fate: str) -> str:
    figures = [c for c, cell in row.items() if isinstance(cell, float) and c not in labels]
    shown = [c for c in figures if c in ("value", "probability")] or figures[-3:]
    return f"{_named(row, labels)}: {'; '.join([fate, *(f'{c} {row[c]:.4g}' for c in shown)])}"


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


def _markdown_cells(line: str) -> list[str]:
    return [re.sub(r"\\(.)", r"\1", cell) for cell in line[2:-2].split(" | ")]


def _cells(text: str, suffix: str) -> Cells:
    """A text file's cells, macros and other lines that count, each with a name for its place."""
    cells, rows = [], []
    if suffix == ".csv":
        rows = [list(map(from_spreadsheet, row)) for row in csv.reader(io.StringIO(text, None))]
    for line in text.splitlines() if suffix != ".csv" else []:
        if _SCAFFOLD.fullmatch(line) or (suffix == ".tex" and line.startswith("%")):
            continue
        if suffix == ".md" and line.startswith("| ") and line.endswith(" |"):
            rows.append(_markdown_cells(line))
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
