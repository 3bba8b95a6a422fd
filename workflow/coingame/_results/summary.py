"""summary.parquet: the exact and simulated figures side by side. It exists only if they agree."""

import warnings
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa
import scipy  # Its `special` loads on first use, so a run with no simulation does not wait for it.

from coingame._game.moves import Array
from coingame._results.store import Shards, load_rows
from coingame._results.tables import ROW_GROUP, SIMULATED, arrow, batch, summary_schema, write_table

FAMILY_ERROR_RATE = 1e-6  # The chance of a false alarm in one experiment.


def write_summary(
    path: Path, experiment: str, shards: Shards, own: dict[str, str], names: dict[str, list[str]]
) -> None:
    """Write summary.parquet. `own` is `Grid.own_keys`, and `names` has the rows', by column."""
    fields, batches = summary_schema(own, list(names)), []
    order = np.concatenate([places for _, places in shards]).argsort()
    columns = {name: arrow(column, pa.string()) for name, column in names.items()}
    for file, places in shards:
        rows, _ = load_rows(file)
        named = {name: c.take(places // (len(order) // len(c))) for name, c in columns.items()}
        batches.append(batch(rows | named | _simulated(rows), fields))
    table = pa.concat_batches(batches).take(arrow(order))
    if table["games"][0].as_py():
        _check_agreement(table)
    if unsettled := table["ties_settled"].false_count:
        warnings.warn(
            f"{experiment}: ties_settled is false in {unsettled:,} of "
            f"{len(table):,} rows, where a false tie in floats may have moved a figure other "
            "than the value. `exact: true` settles them, in a game that is small enough.",
            stacklevel=1,
        )
    groups = (table.slice(start, ROW_GROUP) for start in range(0, len(table), ROW_GROUP))
    write_table(path, fields, (dict(zip(fields.names, g.columns, strict=True)) for g in groups))


def _simulated(rows: dict[str, list[Any]]) -> dict[str, Any]:
    """The columns of the sample that its job did not store."""
    if "games" not in rows:
        return {name: None for name, _, _ in SIMULATED} | {"games": [0] * len(rows["value"])}
    low, high = interval(np.array(rows["sim_wins"]), np.array(rows["games"]))
    return {"sim_p_win_low": low, "sim_p_win_high": high}


def _check_agreement(table: pa.RecordBatch) -> None:
    p_values = np.array(table["fit_p_value"].to_pylist(), float)
    if (failing := np.flatnonzero(disagreements(p_values))).size:
        rows = [table.slice(place, 1).to_pylist()[0] for place in failing[:1000].tolist()]
        print(*rows, sep="\n")
        raise ArithmeticError(
            f"simulated and exact results disagree in {len(failing)} of {len(table)} rows, which "
            f"the log lists. Chance does that in under {FAMILY_ERROR_RATE:g} of experiments, so "
            "no result is written; please report it"
        )


def interval(successes: Array, trials: Array) -> tuple[Array, Array]:
    """The Clopper–Pearson interval, which covers at least 95% even near a chance of 0 or 1."""
    failures = trials - successes
    low = np.where(successes == 0, 0.0, scipy.special.betaincinv(successes, failures + 1, 0.025))
    high = np.where(failures == 0, 1.0, scipy.special.betaincinv(successes + 1, failures, 0.975))
    return low, high


def disagreements(p_values: Array) -> Array:
    """Which tests fail, by Bonferroni's rule."""
    return ~(p_values >= FAMILY_ERROR_RATE / max(1, len(p_values)))
