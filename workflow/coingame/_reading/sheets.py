"""The cells of a CSV, TSV, xlsx or parquet file, as text."""

import csv
import io
import warnings
import zipfile
from collections.abc import Iterator
from datetime import datetime
from typing import Any

from coingame._reading import limits
from coingame._reading.errors import InputError
from coingame._reading.files import decode

Sheet = list[list[str]]
_DELIMITERS = "\t;,| "
_OLD_EXCEL = b"\xd0\xcf\x11\xe0"
_SAVE_AS = "save it as CSV or xlsx"


def readings(data: bytes) -> Iterator[Sheet]:
    """Each sheet of a workbook, or the text as split by each usual delimiter."""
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
            yield from _delimited(decode(data))
    except InputError:
        raise
    except Exception as error:  # The readers raise many kinds for a damaged file.
        raise InputError(f"it is damaged or not a table ({error}); {_SAVE_AS}") from None


def _text(cell: object) -> str:
    if isinstance(cell, datetime):  # As which a spreadsheet keeps a date.
        return str(cell).removesuffix(" 00:00:00")
    return "" if cell is None else " ".join(str(cell).split())


def _delimited(text: str) -> Iterator[Sheet]:
    """Text with no tab is still split at tabs, as it may be a single column."""
    for delimiter in (mark for mark in _DELIMITERS if mark in text or mark == "\t"):
        limits.TABLE_CELLS.check(text.count(delimiter) + text.count("\n"))
        lines = io.StringIO(text, newline=None)
        rows = csv.reader(lines, delimiter=delimiter, skipinitialspace=True)
        sheet = [[_text(cell) for cell in row] for row in rows]
        yield _without_gaps(sheet) if delimiter == " " else sheet


def _without_gaps(sheet: Sheet) -> Sheet:
    """Spaces cannot show an empty cell, so keep only the full rows at the end, and their header."""
    rows = [[cell for cell in row if cell] for row in sheet]
    width = next((len(row) for row in reversed(rows) if row), 0)
    last_other = max((i for i, row in enumerate(rows) if len(row) not in (0, width)), default=-1)
    is_header = last_other >= 0 and len(rows[last_other]) == width - 1
    start = last_other if is_header else last_other + 1
    return [row if index >= start else [] for index, row in enumerate(rows)]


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
    for name in frame.select_dtypes("float32"):  # As a wider float, 0.3 would be 0.30000001.
        frame[name] = frame[name].astype(str).astype(float)
    cells = frame.astype(object).where(frame.notna(), None).to_numpy().tolist()
    return [[_text(cell) for cell in row] for row in [frame.columns, *cells]]


def _workbook(data: bytes) -> Iterator[Sheet]:
    import openpyxl

    with zipfile.ZipFile(io.BytesIO(data)) as parts:
        limits.TABLE_BYTES.check(sum(part.file_size for part in parts.infolist()))
        if "mimetype" in parts.namelist():
            raise InputError(f"this is an OpenDocument file; {_SAVE_AS}")
    with warnings.catch_warnings(action="ignore"):  # About styles and other parts that we skip.
        results = openpyxl.load_workbook(io.BytesIO(data), data_only=True)
        formulas = openpyxl.load_workbook(io.BytesIO(data))
    for sheet in results.worksheets:
        limits.TABLE_CELLS.check(sheet.max_row * sheet.max_column)
        yield _worksheet(sheet, formulas[sheet.title])


def _worksheet(results: Any, formulas: Any) -> Sheet:
    cells = [[_text(cell) for cell in row] for row in results.iter_rows(values_only=True)]
    for cell in (cell for row in formulas.iter_rows() for cell in row if cell.data_type == "f"):
        result = results.cell(cell.row, cell.column)
        if result.value is None and result.data_type == "n":
            cells[cell.row - 1][cell.column - 1] = "a formula with no saved result"
    for merged in results.merged_cells.ranges:
        for row, column in merged.cells:
            cells[row - 1][column - 1] = cells[merged.min_row - 1][merged.min_col - 1]
    return cells
