"""The rows that a figure shows: read to fit in memory, and split into panels.

What is left out gets a note on the canvas.
"""

from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq
from pandas import DataFrame

from coingame._game.parameters import UNLIMITED
from coingame._publish.figures.canvas import Canvas
from coingame._results.listings import without_ties
from coingame._results.markup import ON_WORST_VALUES
from coingame._study.description import WORST

Policies = Callable[[dict[str, Sequence[Any]]], DataFrame]  # See `_selected`.
PATHS_DRAWN = 40
_OF_A_POSITION = [
    "strategy", "turn", "score", "state", "move", "move_name", "value", "reach_probability",
    "visits", "regret", "best_moves",
]  # fmt: skip


class NothingToDraw(Exception):
    """It holds the sentence to show in place of the figure."""


def read(table: str, path: Path) -> DataFrame | Policies:
    """A table for drawing. Policies can be huge, so they come as a function that reads a part."""
    text = [field.name for field in pq.read_schema(path) if field.type == "string"]
    file = pq.ParquetFile(path, read_dictionary=text)  # As categories, text takes little memory.
    if table == "policies":
        return partial(_selected, file, _OF_A_POSITION)
    if table == "paths":
        firsts = {"path": range(1, PATHS_DRAWN + 1)}
        return _selected(file, ["strategy", "score", "next_score"], firsts)
    rows = file.read(use_threads=False).to_pandas()
    if rows["turns"].hasnans:  # As a null, such a game would drop out of every figure.
        named = [UNLIMITED if np.isnan(turns) else f"{turns:.0f}" for turns in rows["turns"]]
        rows["turns"] = pd.Categorical(named, sorted({*named}, key=lambda word: (len(word), word)))
    return rows


def _selected(file: pq.ParquetFile, columns: list[str], wanted: dict[str, Any]) -> DataFrame:
    """The rows that have one of the `wanted` values in each of those columns."""
    columns, batches = [name for name in file.schema_arrow.names if name in {*columns, *wanted}], []
    for batch in file.iter_batches(columns=columns, use_threads=False):
        for name, values in wanted.items():
            batch = batch.filter(pc.is_in(batch[name], pa.array(values)))
        if len(batch):
            batches.append(_without_lists(batch) if "best_moves" in columns else batch)
    if not batches:
        raise NothingToDraw("The game is over before your first move.")
    return pa.Table.from_batches(batches).to_pandas()


def _without_lists(batch: pa.RecordBatch) -> pa.RecordBatch:
    """The batch with the count, the first and the last of the best moves, in place of them all."""
    best = batch["best_moves"]
    counts, moves = np.array(pc.list_value_length(best)), np.array(best.flatten())
    starts = counts.cumsum() - counts
    return (
        batch.drop_columns("best_moves")
        .append_column("best_count", pa.array(counts))
        .append_column("first_best", pa.array(np.minimum.reduceat(moves, starts)))
        .append_column("last_best", pa.array(np.maximum.reduceat(moves, starts)))
    )


def levels(column: Any) -> list[Any]:
    """Its different values, in order."""
    return list(column.drop_duplicates().sort_values())


def evenly(items: Sequence[Any], most: int) -> list[Any]:
    """At most `most` items, evenly spread and with both ends."""
    indices = np.linspace(0, len(items) - 1, min(most, len(items))).round().astype(int)
    return [items[index] for index in indices]


def rows_of(table: DataFrame, strategy: str) -> DataFrame:
    return table[table["strategy"] == strategy]


def untied(canvas: Canvas, summary: DataFrame) -> DataFrame:
    """The rows that max_score's tie rule did not decide. The canvas gets a note of any others."""
    shown, notes = without_ties(summary, canvas.names("max_score"))
    canvas.notes += notes
    return shown


def note_unsettled(canvas: Canvas, summary: DataFrame) -> None:
    if not summary["ties_settled"].all():
        canvas.notes.append("Rounding may have decided a tie here; exact: true settles it.")


def facets(
    canvas: Canvas, table: DataFrame, by: Sequence[str], most: int = 0, by_name: bool = True
) -> list[tuple[str, DataFrame]]:
    """The table's parts with their titles: an even selection, if they would not fit a page.

    Rows that only their names tell apart get parts of their own.
    """
    names = canvas.experiment.named_by if by_name and canvas.experiment.are_rows_apart else []
    if not by and not names:
        return [("", table)]
    numbers = table.groupby([*names, *by], observed=True).ngroup()
    total = int(numbers.max()) + 1
    shown = evenly(range(total), most or canvas.most_panels)
    for level in numbers[table[list(by)].eq(0).all(axis=1)][:1] if by else []:  # Such as no lead.
        shown[np.abs(np.subtract(shown, level)).argmin()] = level
    parts = [table[numbers == n] for n in shown]
    if len(parts) < total:
        which = " and ".join(map(canvas.names.heading, [*names, *by]))
        canvas.notes.append(f"{len(parts)} of the {total:,} settings of {which} are shown.")

    def title(game: Any) -> str:
        row = [canvas.names.row(game)] if names else []
        return "\n".join(row + canvas.settings(game, by))

    return [(title(part.iloc[0]), part) for part in parts]


def with_worst(canvas: Canvas, rows: DataFrame) -> DataFrame:
    """The `untied`, and each rival that has a worst value once more, as a strategy worth that."""
    rows = untied(canvas, rows)
    worst = rows[rows["strategy"].isin(canvas.experiment.rivals) & rows["worst_value"].notna()]
    if worst.empty:
        return rows
    canvas.notes.append(ON_WORST_VALUES)
    names, values = worst["strategy"].astype(str) + WORST, worst["worst_value"]
    regrets = worst["value"] + worst["regret"] - values
    return pd.concat(
        [rows, worst.assign(strategy=names, value=values, regret=regrets, p_win=np.nan)]
    )
