"""A DataFrame of the user's, of any shape, as a flat table."""

import json
import warnings
from collections import Counter
from decimal import Decimal
from fractions import Fraction
from typing import Any

import pandas as pd
import pyarrow as pa
from pandas.io.formats.style import Styler

from coingame._reading.errors import InputError, quoted
from coingame._tables.schemas import PRINTED_KEY
from coingame._tables.styled import printed


def as_table(frame: object) -> pa.Table:
    """Without pandas' own metadata, which would put its version into the file's bytes."""
    if isinstance(frame, Styler):
        with warnings.catch_warnings(action="ignore"):  # It prints its own index.
            table = as_table(frame.data)
        return table.replace_schema_metadata({PRINTED_KEY: json.dumps(printed(frame))})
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
    if flat.index.names == [None] and pd.api.types.is_integer_dtype(flat.index):
        if not flat.index.equals(pd.RangeIndex(len(flat))):
            labels = ", ".join(map(str, flat.index[:3]))
            warnings.warn(
                f"a table's unnamed index ({labels}, ...) is left out; "
                'keep it with .rename_axis("name"), or end with .reset_index(drop=True)',
                stacklevel=1,
            )
        flat = flat.reset_index(drop=True)
    else:
        repeated = [name for name in flat.index.names if _is_repeated(flat, name)]
        flat = flat.reset_index(repeated, drop=True) if repeated else flat
        if len(repeated) < frame.index.nlevels:
            flat = flat.reset_index(allow_duplicates=True)
    flat = flat.rename(columns=str)
    if flat.columns.empty:
        raise InputError("its table has no columns; return one that has")
    for name, uses in Counter(flat.columns).items():
        if uses > 1:
            raise InputError(
                f"its table has {uses} columns named {quoted(name)}, with its index; rename one"
            )
    return flat


def _is_repeated(frame: pd.DataFrame, level: Any) -> bool:
    """Whether a column holds the same as this level of the index, as after `drop=False`."""
    is_one_column = list(frame.columns).count(level) == 1
    return is_one_column and frame.index.get_level_values(level).equals(pd.Index(frame[level]))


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
