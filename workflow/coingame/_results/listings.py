"""A table as text. A summary's CSV has every column, and its Markdown and LaTeX the main ones."""

import json
from collections.abc import Sequence
from fractions import Fraction
from pathlib import Path
from typing import Any

import pyarrow as pa
import pyarrow.parquet as pq

from coingame._game.parameters import PARAMETERS
from coingame._results.columns import PARAMETERS_KEY, PRINTED_KEY, headings
from coingame._results.markup import Cell, csv_table, exactly, in_each_format, markdown_table
from coingame._results.parquet import name_columns

READABLE_ROWS = 200  # A longer table is not written as text.


def summary_texts(summary: Path) -> dict[str, str]:
    """By suffix."""
    table = pq.ParquetFile(summary).read().to_pydict()
    every_column = csv_table(list(table), zip(*table.values(), strict=True))
    return {"csv": every_column} | in_each_format(*main_columns(summary))


def table_texts(table: Path) -> dict[str, str]:
    """A table of the user's, by suffix. Only the CSV has every digit."""
    columns = pq.ParquetFile(table).read().to_pydict()
    header = list(columns)
    rows = [tuple(map(_cell, row)) for row in zip(*columns.values(), strict=True)]
    texts = {"csv": csv_table(header, rows)}
    if style := as_printed(table):
        return texts | {"md": markdown_table(style["header"], style["rows"]), "tex": style["latex"]}
    return texts | in_each_format(header, rows)


def is_listed(table: Path) -> bool:
    """Whether a table of the user's is written as text too."""
    return pq.read_metadata(table).num_rows <= READABLE_ROWS or bool(as_printed(table))


def as_printed(table: Path) -> dict[str, Any]:
    """What its Styler prints, if the user's function returned one."""
    return dict(json.loads((pq.read_schema(table).metadata or {}).get(PRINTED_KEY.encode(), "{}")))


def write_texts(texts: dict[str, str], paths: Sequence[Path]) -> None:
    for path in paths:
        path.write_bytes(texts[path.suffix[1:]].encode())


def _cell(value: Any) -> Cell:
    is_plain = value is None or isinstance(value, int | float)
    return value if is_plain and not isinstance(value, bool) else str(value)


def main_columns(summary: Path) -> tuple[list[str], list[tuple[Cell, ...]]]:
    """The header and rows: what tells the games apart, then the figures that most readers want."""
    file = pq.ParquetFile(summary)
    table, named_by = file.read().to_pydict(), name_columns(file.schema_arrow)
    columns: list[tuple[str, Sequence[Cell]]] = [(n.replace("_", " "), table[n]) for n in named_by]
    # A name stands for its row's parameters, which leaves those that vary under one name.
    names = list(zip(*(table[name] for name in named_by), strict=True))
    columns += varying_columns(table, file.schema_arrow, names.count(names[0]) if names else None)
    columns.append(("strategy", table["strategy"]))
    columns += [(words, table[name]) for name, words in figure_headings(file).items()]
    if False in (settled := table.get("ties_settled", [])):
        columns.append(("ties settled", ["yes" if row else "no" for row in settled]))
    header, cells = zip(*columns, strict=True)
    return list(header), list(zip(*cells, strict=True))


def figure_headings(summary: pq.ParquetFile) -> dict[str, str]:
    """By column, for the main figures that some row has. That of a loss follows from the rest."""
    schema = summary.schema_arrow
    names = {*headings(False), "payoff"} - {"p_loss"}
    table = summary.read([name for name in schema.names if name in names])
    known = {name for name in table.column_names if table[name].null_count < len(table)}
    return {name: words for name, words in headings("payoff" in known).items() if name in known}


def varying_columns(
    table: dict[str, list[Any]], schema: pa.Schema, within: int | None = None
) -> list[tuple[str, Sequence[Cell]]]:
    """The headings and cells of the parameters that vary in the first `within` rows, or in all."""
    parameters = parameter_and_rule_columns(schema)
    sizes = {name: len(set(table[column][:within])) for name, column in parameters.items()}
    # Of these two, one follows from the other and the turns. It is the one with more values.
    pair = {name: sizes[name] for name in ("opponent_rate", "target") if name in sizes}
    return [
        (name.replace("_", " "), table[column] if column == name else _exactly(table[column]))
        for name, column in parameters.items()
        if sizes[name] > 1 and (name not in pair or sizes[name] == min(pair.values()))
    ]


def _exactly(fractions: list[str | None]) -> list[Cell]:
    spelled = iter(exactly([Fraction(text) for text in fractions if text]))
    return [text and next(spelled) for text in fractions]


def decided_by_tie(summary: pq.ParquetFile) -> list[bool]:
    """By row. Without that column, as in the first releases, only fair coins are known to tie."""
    if pa.field(name := "decided_by_tie", pa.bool_()) in summary.schema_arrow:
        return list(summary.read([name])[name].to_pylist())
    rows = summary.read(["strategy", "p_heads"]).to_pylist()
    return [row == {"strategy": "max_score", "p_heads": 0.5} for row in rows]


def parameter_columns(schema: pa.Schema) -> dict[str, str]:
    """Each parameter that is a number, the user's too, with the column that holds it exactly."""
    own = json.loads((schema.metadata or {}).get(PARAMETERS_KEY.encode(), b"[]"))
    names = [name for name, row in PARAMETERS.items() if row.kind != "other"]
    return {
        name: f"{name}_exact" if f"{name}_exact" in schema.names else name
        for name in [*names, *own]
        if name in schema.names
    }


def parameter_and_rule_columns(schema: pa.Schema) -> dict[str, str]:
    """The same, and then the parameters that are not numbers, such as the opponent."""
    numbers = parameter_columns(schema)
    return numbers | {n: n for n in PARAMETERS if n in schema.names and n not in numbers}
