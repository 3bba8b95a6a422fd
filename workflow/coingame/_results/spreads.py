"""The few numbers that sum up one strategy over a grid."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq

from coingame._results.columns import ON_TIED_MEANS
from coingame._results.listings import decided_by_tie, figure_headings
from coingame._results.markup import Cell

ABOVE_HALF = 0.5 + 1e-12  # A value of exactly 1/2 can come out a rounding error higher.


class Spread(NamedTuple):
    grid_points: int
    min_value: float
    max_value: float
    better_than_fair: int
    max_regret: float
    min_worst_value: float | None  # None unless the strategy has one in every game.
    max_worst_value: float | None


def findings(is_greedy: Any, is_tied: Any, name: str = "max_score") -> tuple[Any, list[str]]:
    """Which rows of a summary to show, and any note on those that a tie rule decided.

    They are left out, unless max_score has no others.
    """
    every, tied = np.ones(len(is_tied), bool), np.array(is_tied, bool)
    if not (count := tied.sum()):
        return every, []
    if count == np.sum(is_greedy):
        return every, [ON_TIED_MEANS.replace("max_score", name)]
    games = "1 game" if count == 1 else f"{count:,} games"
    return ~tied, [f"{name} is left out of {games} where moves tie for the best mean score."]


def spreads(summary: Path, greedy: str = "max_score") -> tuple[dict[str, Spread], list[str]]:
    """Of the `findings`, with their notes, in which max_score is called `greedy`."""
    file = pq.ParquetFile(summary)
    table = file.read(["strategy", *figure_headings(file)])
    is_greedy = np.array(pc.equal(table["strategy"], "max_score"))
    shown, notes = findings(is_greedy, decided_by_tie(file), greedy)
    found = spreads_in(table.filter(shown))
    return {name: found[name] for name in table["strategy"].unique().to_pylist()}, notes


def spreads_in(table: pa.Table) -> dict[str, Spread]:
    has_worst, found = "worst_value" in table.column_names, {}
    for name in table["strategy"].unique().to_pylist():
        rows = table.filter(pc.equal(table["strategy"], name))
        values, regrets = np.array(rows["value"]), np.array(rows["regret"])
        worst = np.array(rows["worst_value"]) if has_worst else np.array([np.nan])
        found[name] = Spread(
            len(rows),
            float(values.min()),
            float(values.max()),
            int((values > ABOVE_HALF).sum()),
            float(regrets.max()),
            *((None, None) if np.isnan(worst).any() else (float(worst.min()), float(worst.max()))),
        )
    return found


def extremes(
    by_strategy: Mapping[str, Spread], value_is_chance: bool
) -> tuple[list[str], list[list[Cell]]]:
    """The header and rows of a table with a row for each strategy."""
    headings = {"min_value": "lowest value", "max_value": "highest value"}
    if any(spread.min_worst_value is not None for spread in by_strategy.values()):
        headings["min_worst_value"] = "lowest worst value"
        headings["max_worst_value"] = "highest worst value"
    headings["max_regret"] = "largest regret"
    if value_is_chance:
        headings["better_than_fair"] = "games above 0.5"
    rows = [[name, *(getattr(s, field) for field in headings)] for name, s in by_strategy.items()]
    return ["strategy", *headings.values()], rows
