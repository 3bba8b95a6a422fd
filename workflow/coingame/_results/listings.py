"""Tables for people: the main columns of a summary, or its extremes, and any table as text."""

import json
from collections.abc import Sequence
from fractions import Fraction
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq

from coingame._game.parameters import RULES, UNLIMITED
from coingame._results import markup
from coingame._results.markup import ON_WORST_VALUES, Cell, counted, exactly, headings, plainly
from coingame._results.tables import PRINTED_KEY, name_columns, own_parameters, parameter_columns
from coingame._study.description import Names

if TYPE_CHECKING:  # Planning imports this module, and need not wait for pandas.
    from pandas import DataFrame

READABLE_ROWS = 200  # A longer table is not written as text.
TOO_LONG = "This table of {} rows is too long to list as text.\n"
SHOWN_ROWS = 50  # Of a longer one, the report and the commands show only a part.
ABOVE_HALF = 0.5 + 1e-12  # A value of exactly 1/2 can come out a rounding error higher.
_ON_TIED_MEANS = (
    "Where several moves have the best mean score, {} just takes the first, so its results there "
    "come from that rule."
)
_EXTREMES = {
    "min_value": "lowest value",
    "max_value": "highest value",
    "min_worst_value": "lowest worst value",
    "max_worst_value": "highest worst value",
    "max_regret": "largest regret",
    "better_than_fair": "games above 0.5",
}
SPREAD = ["grid_points", *_EXTREMES]  # The columns that `spreads` gives.


class Listing(NamedTuple):
    header: list[str]
    rows: list[Sequence[Cell]]
    notes: Sequence[str] = ()
    caption: str = ""


def summary_texts(summary: Path) -> dict[str, str]:
    """A summary as text, by suffix. The CSV has every column, and the others the main ones."""
    table = pq.read_table(summary).to_pydict()
    header, rows, *_ = main_columns(summary)
    texts = {"md": markup.markdown_table(header, rows), "tex": markup.latex_table(header, rows)}
    return texts | {"csv": markup.csv_table(list(table), zip(*table.values(), strict=True))}


def table_texts(table: Path) -> dict[str, str]:
    """A table of the user's, by suffix. Only the CSV has every digit."""
    style, count = as_printed(table), pq.read_metadata(table).num_rows
    if count > READABLE_ROWS and not style:
        return dict.fromkeys(["csv", "md", "tex"], TOO_LONG.format(count))
    columns = pq.ParquetFile(table).read().to_pydict()
    header = list(columns)
    rows = [tuple(map(_cell, row)) for row in zip(*columns.values(), strict=True)]
    markdown = markup.markdown_table(style.get("header", header), style.get("rows", rows))
    latex = style["latex"] if style else markup.latex_table(header, rows)
    return {"csv": markup.csv_table(header, rows), "md": markdown, "tex": latex}


def as_printed(table: Path | pa.BufferReader) -> dict[str, Any]:
    """What its Styler prints, if the user's function returned one."""
    return dict(json.loads((pq.read_schema(table).metadata or {}).get(PRINTED_KEY.encode(), "{}")))


def write_texts(texts: dict[str, str], paths: Sequence[Path]) -> None:
    for path in paths:
        path.write_bytes(texts[path.suffix[1:]].encode())


def _cell(value: Any) -> Cell:
    is_plain = value is None or isinstance(value, int | float)
    return value if is_plain and not isinstance(value, bool) else str(value)


def overview(summary: Path, names: Names) -> Listing:
    """The main columns, with the user's labels, or else each strategy's extremes."""
    experiment, greedy, rows = names.experiment, names("max_score"), main_figures(summary)
    notes = [ON_WORST_VALUES] if experiment.opponent == "optimal" else []
    if len(rows) <= SHOWN_ROWS:
        header, cells, *_ = main_columns(summary, names)
        at = header.index("strategy")
        for row in np.flatnonzero(rows["decided_by_tie"]):
            cells[row] = [*cells[row][:at], f"{greedy} †", *cells[row][at + 1 :]]
        ties = [f"† {_ON_TIED_MEANS.format(greedy)}"] if rows["decided_by_tie"].any() else []
        return Listing(header, cells, notes + ties)
    rows, ties = without_ties(rows, greedy)
    found = spreads(rows).drop(columns=[] if experiment.is_chance else "better_than_fair")
    shown = [name for name in _EXTREMES if name in found and found[name].notna().any()]
    cells = [[names(name), *row] for name, *row in found[shown].itertuples()]
    return Listing(["strategy", *map(_EXTREMES.__getitem__, shown)], cells, notes + ties)


def main_figures(summary: Path, *more: str) -> "DataFrame":
    """A summary's values and regrets: few enough columns that the largest fits in memory."""
    columns = ["strategy", "value", "worst_value", "regret", "decided_by_tie", *more]
    return pq.read_table(summary, columns=columns).to_pandas()


def without_ties(rows: "DataFrame", greedy: str) -> tuple["DataFrame", list[str]]:
    """The rows that max_score's tie rule did not decide, or all if it has no others, and any note.

    `greedy` is what the note calls that strategy.
    """
    if not (count := rows["decided_by_tie"].sum()):
        return rows, []
    if count == (rows["strategy"] == "max_score").sum():
        return rows, [_ON_TIED_MEANS.format(greedy)]
    note = f"{greedy} is left out of {counted(count, 'game')} where moves tie for the best mean"
    return rows[~rows["decided_by_tie"]], [f"{note} score."]


def spreads(rows: "DataFrame") -> "DataFrame":
    """By strategy, the few numbers that sum up its games. A worst value needs one in each."""
    groups = rows.assign(is_above=rows["value"] > ABOVE_HALF).groupby("strategy")
    found = groups.agg(
        grid_points=("value", "size"),
        min_value=("value", "min"),
        max_value=("value", "max"),
        better_than_fair=("is_above", "sum"),
        max_regret=("regret", "max"),
        min_worst_value=("worst_value", lambda worst: worst.min(skipna=False)),
        max_worst_value=("worst_value", lambda worst: worst.max(skipna=False)),
    )
    return found.astype(object).where(found.notna(), None)


def main_columns(summary: Path, names: Names | None = None) -> Listing:
    """What tells the games apart, then the figures that most readers want."""
    table, schema = pq.read_table(summary).to_pydict(), pq.read_schema(summary)
    named_by, label = name_columns(schema), names or str
    # A name stands for its row's parameters, which leaves those that vary under one name.
    games = list(zip(*(table[name] for name in named_by), strict=True))
    keys: dict[str, list[Cell]] = {name: list(map(label, table[name])) for name in named_by}
    keys |= _varying_columns(table, schema, games.count(games[0]) if games else None)
    for name in keys.keys() & RULES if names else ():  # People read these, and not programs.
        keys[name] = [plainly(json.loads(c)) if str(c)[0] in '{["' else c for c in table[name]]
    columns = [(names.heading(n) if names else n.replace("_", " "), c) for n, c in keys.items()]
    columns.append(("strategy", list(map(label, table["strategy"]))))
    for name, words in headings(has_payoff=any(table["payoff"])).items():
        if name != "p_loss" and set(table[name]) != {None}:  # That follows from the rest.
            columns.append((words, table[name]))
    if not all(table["ties_settled"]):
        columns.append(("ties settled", ["yes" if row else "no" for row in table["ties_settled"]]))
    header, cells = zip(*columns, strict=True)
    return Listing(list(header), list(zip(*cells, strict=True)))


def _varying_columns(
    table: dict[str, list[Any]], schema: pa.Schema, within: int | None
) -> dict[str, list[Cell]]:
    """The cells of each parameter that varies in the first `within` rows, or in all."""
    parameters = parameter_columns(schema)
    sizes = {name: len(set(table[column][:within])) for name, column in parameters.items()}
    if any(name.startswith("start_") and sizes[name] > 1 for name in own_parameters(schema)):
        sizes["start_state"] = 1  # Its fields say the same, and are easier to read.
    table = table | {"turns": [turns or UNLIMITED for turns in table["turns"]]}
    # Of these two, one follows from the other and the turns. It is the one with more values.
    pair = {name: sizes[name] for name in ("opponent_rate", "target")}
    return {
        name: table[column] if column == name else _exactly(table[column])
        for name, column in parameters.items()
        if sizes[name] > 1 and (name not in pair or sizes[name] == min(pair.values()))
    }


def _exactly(fractions: list[str | None]) -> list[Cell]:
    spelled = iter(exactly([Fraction(text) for text in fractions if text]))
    return [text and next(spelled) for text in fractions]
