"""A DataFrame of the user's, of any shape, as a flat table."""

import json
from collections.abc import Iterable
from decimal import Decimal
from fractions import Fraction

import pandas as pd
import pyarrow as pa
from pandas.io.formats.style import Styler

from coingame._reading.errors import InputError, quoted
from coingame._tables.schemas import PRINTED_KEY
from coingame._tables.styled import printed

# Equal to int64, and yet told apart by its code, which survives filtering, sorting and `concat`.
_ROW_NUMBER = "q"


def with_row_numbers(frame: pd.DataFrame) -> pd.DataFrame:
    """The same frame, with its index marked as one that `as_table` leaves out."""
    return frame.set_axis(frame.index.to_numpy().astype(_ROW_NUMBER))


def as_table(frame: object, code: Iterable[bytes] = ()) -> pa.Table:
    """Without pandas' own metadata, which would put its version into the file's bytes.

    `code` is the Python that made it, whose strings alone can be LaTeX in a Styler.
    """
    if isinstance(frame, Styler):
        text = json.dumps(printed(frame, code))
        return as_table(frame.data).replace_schema_metadata({PRINTED_KEY: text})
    return pa.table({name: _array(column) for name, column in _flat(frame).items()})


def _flat(frame: object) -> pd.DataFrame:
    """An index becomes columns, unless it only numbers the rows, and each column gets one name."""
    if isinstance(frame, pd.Series):
        frame = frame.to_frame("value" if frame.name is None else frame.name)
    if not isinstance(frame, pd.DataFrame):
        raise InputError(f"it returned {quoted(frame)}; return a pandas DataFrame, or a Styler")
    names = [
        " ".join(str(part) for part in (name if isinstance(name, tuple) else [name]) if part != "")
        for name in frame.columns
    ]
    flat = frame.set_axis(names, axis="columns")
    index = frame.index
    for level in reversed(range(0 if _are_row_numbers(index) else index.nlevels)):
        labels = index.get_level_values(level)
        unnamed = f"level_{level}" if index.nlevels > 1 else "index"
        name = unnamed if labels.name is None else str(labels.name)
        # A column may hold the same, as after `drop=False`. They are compared as objects, since
        # pandas calls an interval equal to any number in it.
        if names.count(name) != 1 or not labels.astype(object).equals(pd.Index(flat[name], object)):
            flat.insert(0, f"{name} (index)" if name in names else name, labels, True)
    if flat.columns.empty:
        raise InputError("its table has no columns; return one that has")
    if repeated := list(flat.columns[flat.columns.duplicated()]):
        raise InputError(f"its table has two columns named {quoted(repeated[0])}; rename one")
    return flat


def _are_row_numbers(index: pd.Index) -> bool:
    """Those of one of our tables, or any others that count from 0 with no gap, in any order."""
    if index.names != [None] or not pd.api.types.is_integer_dtype(index):
        return False
    return index.to_numpy().dtype.char == _ROW_NUMBER or set(index) == set(range(index.nunique()))


def _array(column: pd.Series) -> pa.Array:
    if column.dtype == object or isinstance(column.dtype, pd.CategoricalDtype):
        values = [float(v) if isinstance(v, Fraction | Decimal) else v for v in column]
        column = pd.Series(values, dtype=object)
    try:
        array = pa.array(column, from_pandas=True)
        if not isinstance(array.type, pa.BaseExtensionType):
            return array
    except (pa.ArrowException, OverflowError):
        pass
    # A mixture, or objects that parquet has no type for, such as intervals.
    return pa.array([None if v is None or v is pd.NA or v != v else str(v) for v in column])
