"""The cells of a CSV, TSV, xlsx or parquet file, as text."""

import csv
import io
import re
import warnings
import zipfile
from collections.abc import Iterator
from datetime import datetime
from typing import Any

import numpy as np

from coingame._reading import limits
from coingame._reading.errors import InputError
from coingame._reading.files import decode

Sheet = list[list[str]]
# These stand for what could not be read, which matters only if it is part of the table.
OPEN_QUOTE, NO_RESULT = "an unclosed quote", "a formula with no saved result"
_DELIMITERS = "\t;,| "
_OLD_EXCEL = b"\xd0\xcf\x11\xe0"
_SAVE_AS = "save it as CSV or xlsx"
_UNCALCULATED = re.compile(rb'fullCalcOnLoad="(1|true)"|calcMode="manual"[^>]*calcOnSave="0"')
_OVER_COLUMN = r"=(\w+\()+(\d+,)?\$?{0}\$?\d+:\$?{0}\$?[\d,)]+"  # Such as =AVERAGE(B2:B9) in B.


class Aside(list[str]):
    """A row that its workbook sets apart from the others: it is hidden, or sums them up."""


def readings(data: bytes) -> Iterator[Sheet]:
    """Each visible sheet of a workbook, or the text as split by each usual delimiter."""
    if data.startswith(_OLD_EXCEL):
        raise InputError(f"this is an old or password-protected Excel file; {_SAVE_AS}")
    if data.startswith(b"version https://git-lfs."):
        raise InputError("this is only Git LFS's pointer to the file; run `git lfs pull`")
    try:
        if data.startswith(b"PK\x03\x04"):
            yield from _workbook(data)
        elif data.startswith(b"PAR1"):
            yield _parquet(data)
        else:
            text = decode(data)
            # Text with no tab is still split at tabs, as it may be a single column.
            yield from (list(_split(text, d)) for d in _DELIMITERS if d in text or d == "\t")
    except InputError:
        raise
    except Exception as error:  # The readers raise many kinds for a damaged file.
        raise InputError(f"it is damaged or not a table ({error}); {_SAVE_AS}") from None


def _text(cell: object) -> str:
    if isinstance(cell, datetime):  # As which a spreadsheet keeps a date.
        return str(cell).removesuffix(" 00:00:00")
    return "" if cell is None else " ".join(str(cell).split())


def _split(text: str, delimiter: str) -> Iterator[list[str]]:
    limits.TABLE_CELLS.check(text.count(delimiter) + text.count("\n"))
    # A strict reader would take the padding after a quoted cell for a fault.
    lines = io.StringIO(re.sub(r'" +(?=[\t;,|\r\n]|$)', '"', text), newline=None)
    rows = csv.reader(lines, delimiter=delimiter, skipinitialspace=True, strict=True)
    while True:
        try:
            for row in rows:
                # Two stray quotes make valid CSV, in which one cell holds the rows between them.
                if any("\n" in cell and cell.count(delimiter) >= len(row) - 1 for cell in row):
                    raise csv.Error
                yield [_text(cell) for cell in row if cell or delimiter != " "]
            return
        except csv.Error:
            yield [OPEN_QUOTE]


def _parquet(data: bytes) -> Sheet:
    import pyarrow.parquet as pq

    file = pq.ParquetFile(io.BytesIO(data))
    limits.TABLE_CELLS.check(file.metadata.num_rows * file.metadata.num_columns)
    groups = map(file.metadata.row_group, range(file.metadata.num_row_groups))
    limits.TABLE_BYTES.check(sum(group.total_byte_size for group in groups))
    # Through pandas, which brings back the scores of a wide table from its index.
    frame = file.read().to_pandas(use_threads=False)
    if frame.index.names != [None] or "score" not in {_text(c).lower() for c in frame.columns}:
        frame = frame.reset_index()
    return [[_text(cell) for cell in row] for row in [frame.columns, *cells_of(frame)]]


def cells_of(frame: Any) -> list[tuple[Any, ...]]:
    """A DataFrame's rows, with None for a missing cell.

    A float keeps its width, since as a wider one a float32's 0.7 would read 0.699999988.
    """
    columns = []
    for _, column in frame.items():
        own = np.asarray(column.dropna())
        cells = iter(own if own.dtype.kind == "f" else column.dropna().astype(object))
        columns.append([next(cells) if is_given else None for is_given in column.notna()])
    return list(zip(*columns, strict=True))


def _workbook(data: bytes) -> list[Sheet]:
    import openpyxl

    with zipfile.ZipFile(io.BytesIO(data)) as parts:
        limits.TABLE_BYTES.check(sum(part.file_size for part in parts.infolist()))
        if "mimetype" in parts.namelist():
            raise InputError(f"this is an OpenDocument file; {_SAVE_AS}")
        # openpyxl cannot say: it reports fullCalcOnLoad for any workbook that does not deny it.
        book = b"".join(parts.read(n) for n in parts.namelist() if n.endswith("workbook.xml"))
    is_calculated = not _UNCALCULATED.search(book)
    with warnings.catch_warnings(action="ignore"):  # About styles and other parts that we skip.
        results = openpyxl.load_workbook(io.BytesIO(data), data_only=True)
        formulas = openpyxl.load_workbook(io.BytesIO(data), read_only=True)
        shown = (sheet for sheet in results.worksheets if sheet.sheet_state == "visible")
        return [_worksheet(sheet, formulas[sheet.title], is_calculated) for sheet in shown]


def _worksheet(results: Any, formulas: Any, is_calculated: bool) -> Sheet:
    formulas.reset_dimensions()  # They take in cells that have only a style.
    cells: dict[tuple[int, int], str] = {}
    asides = {number for number, row in results.row_dimensions.items() if row.hidden}
    asides |= {int(re.split(r"\D", t.ref)[-1]) for t in results.tables.values() if t.totalsRowCount}
    for cell in (cell for row in formulas.rows for cell in row if cell.value is not None):
        result, is_formula = results.cell(cell.row, cell.column), cell.data_type == "f"
        is_saved = is_calculated and (result.value is not None or result.data_type != "n")
        if text := NO_RESULT if is_formula and not is_saved else _text(result.value):
            cells[cell.row, cell.column] = text
        if is_formula and re.fullmatch(_OVER_COLUMN.format(cell.column_letter), str(cell.value)):
            asides.add(cell.row)
    for merged in results.merged_cells.ranges:
        if text := cells.get((merged.min_row, merged.min_col), ""):
            cells |= dict.fromkeys(merged.cells, text)
    height, width = map(max, zip((0, 0), *cells, strict=True))
    limits.TABLE_CELLS.check(height * width)
    rows = ([cells.get((r + 1, c + 1), "") for c in range(width)] for r in range(height))
    return [Aside(row) if number in asides else row for number, row in enumerate(rows, start=1)]
