"""The job that makes all of an experiment's tables, from its solved and simulated shards.

There are none unless the exact and the simulated figures agree.
"""

import warnings
from collections.abc import Callable, Iterator, Sequence
from functools import cache, partial
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa
import scipy  # Its `special` loads on first use, so a run with no simulation does not wait for it.

from coingame._game.moves import Array
from coingame._publish.macros import experiment_macros
from coingame._results.claims import write_claims
from coingame._results.listings import TOO_LONG, summary_texts, write_texts
from coingame._results.markup import csv_table
from coingame._results.migrate import restore_samples
from coingame._results.store import Shards, load_rows, load_solutions
from coingame._results.tables import (
    ROW_GROUP,
    SIMULATED,
    Keys,
    Piece,
    arrow,
    batch,
    summary_schema,
    write_distributions,
    write_table,
)
from coingame._solve.advice import true_size
from coingame._solve.decisions import policy_csv_rows, policy_rows
from coingame._solve.protocol import Solver
from coingame._solve.simulation import path_rows
from coingame._solve.vectors import Profile
from coingame._study.grid import ROW, Grid

FAMILY_ERROR_RATE = 1e-6  # The chance of a false alarm in one experiment.
RowsOf = Callable[[Solver, Profile], Iterator[Piece]]


def summarise(
    *,
    solutions: list[Path],
    rows: list[Path],
    name: str,
    strategies: list[str],
    grid: dict[str, Any],
    shards: list[tuple[dict[str, Any], list[int]]],
    names: dict[str, list[str]],
    macros: tuple[str, list[str]],
    kept: dict[str, int],
    charts: Sequence[Path] = (),
    **outputs: Any,
) -> None:
    """Write the tables named in `outputs`. Each of `shards` is a grid, with its rows' numbers.

    `macros` is their prefix, and the names that another experiment could use too. `kept` has
    the count of `paths` and their `seed`.
    """
    whole = Grid.from_spec(grid)
    parts, count = [Grid.from_spec(spec) for spec, _ in shards], len(strategies)
    placed = (p.restricted(ROW, n) if n else p for p, (_, n) in zip(parts, shards, strict=True))
    games, summary = whole.places_of(placed), outputs["summary"]
    places = [(numbers[:, None] * count + np.arange(count)).ravel() for numbers in games]
    stored = list(zip(rows, places, strict=True))
    write_summary(summary, name, stored, whole.own_keys(), names)
    restore_samples(summary, name)
    outputs["numbers"].write_bytes(experiment_macros(macros[0], summary, macros[1]).encode())
    if listings := outputs.get("listings"):
        write_texts(summary_texts(summary), listings)

    def in_order(files: Sequence[Path]) -> list[Any]:
        results = [r for pair in zip(files, parts, strict=True) for r in load_solutions(*pair)]
        return [results[index] for index in np.concatenate(games).argsort()]

    solved = cache(partial(in_order, solutions))

    def write(path: Path, played: list[str], rows_of: RowsOf) -> None:
        pieces = (
            _keyed(rows, keys, place * count, name)
            for place, (solver, results) in enumerate(solved())
            for name in played
            for rows in rows_of(solver, results[name].profile)
        )
        write_table(path, keys.schema(path.stem), pieces)

    keys = Keys(summary, whole.start_keys)
    unpublished = {path.stem: path for path in outputs.get("unpublished", [])}
    if path := (unpublished | outputs).get("distributions"):
        write_distributions(path, keys, stored)
    if path := outputs.get("policies"):
        write(path, strategies, policy_rows)
    if path := unpublished.get("policies"):
        write(path, sorted({*strategies, "optimal"}), policy_rows)
    if path := outputs.get("paths"):
        write(path, strategies, lambda s, play: path_rows(s.mdp, play, **kept))
    if path := outputs.get("chart"):
        each = enumerate(in_order(charts))
        write_table(
            path, keys.schema("chart"), (_keyed(c, keys, n * count, "optimal") for n, c in each)
        )
    for path in filter(None, map(outputs.get, ["distributions", "paths"])):
        restore_samples(path, name)
    if path := outputs.get("policy_csv"):
        size = true_size((solver := solved()[0].solver).mdp).positions
        text = csv_table(*policy_csv_rows(solver)) if size <= 10**6 else TOO_LONG.format(size)
        path.write_bytes(text.encode())
    if claims := outputs.get("claims"):
        write_claims(claims, outputs["claims_page"])


def _keyed(rows: Piece, keys: Keys, row: int, strategy: str) -> Piece:
    """The rows, with the game's keys from that `row` of the summary."""
    count = len(rows["score"])
    return rows | keys.at(np.full(count, row)) | {"strategy": [strategy] * count}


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
