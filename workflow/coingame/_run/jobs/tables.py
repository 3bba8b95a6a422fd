"""All of an experiment's tables, from its solved and simulated shards."""

from collections.abc import Callable, Iterator, Sequence
from pathlib import Path
from typing import Any

import numpy as np

from coingame._publish.macros import experiment_macros
from coingame._results.claims import write_claims
from coingame._results.listings import summary_texts, write_texts
from coingame._results.markup import csv_table
from coingame._results.shards import StoredShards, load_solutions
from coingame._results.summary import write_summary
from coingame._results.tables import Keys, Piece, write_distributions, write_table
from coingame._solve.batch import GameResult
from coingame._solve.positions import policy_csv_rows, policy_rows
from coingame._solve.protocol import Solver
from coingame._solve.simulation import path_rows
from coingame._solve.vectors import Profile
from coingame._study.grid import ROW, Grid

RowsOf = Callable[[Solver, Profile], Iterator[Piece]]


def summarise(
    *,
    # Input
    solutions: list[Path],
    exact: list[Path],
    samples: Sequence[Path] = (),
    # Output
    summary: Path,
    macros: Path,
    distributions: Path | None = None,
    policies: Path | None = None,
    paths: Path | None = None,
    claims: Path | None = None,
    claims_page: Path | None = None,
    policy_csv: Path | None = None,
    listings: Sequence[Path] = (),
    unpublished: Sequence[Path] = (),
    # Params
    name: str,
    grid: dict[str, Any],
    shard_grids: list[dict[str, Any]],
    strategies: list[str],
    macro_prefix: str,
    shared_macros: list[str],
    shard_rows: Sequence[list[int]] = (),
    names: dict[str, list[str]] | None = None,
    kept: dict[str, int] | None = None,
) -> None:
    whole, parts = Grid.from_spec(grid), list(map(Grid.from_spec, shard_grids))
    # A shard's own grid does not know where its rows stand in the whole list.
    placed = [part.restricted(ROW, rows) for part, rows in zip(parts, shard_rows, strict=False)]
    shards = StoredShards(exact, samples, whole.places_of(placed or parts), strategies)
    write_summary(summary, name, shards, whole.own_parameters, names or {})
    macros.write_bytes(experiment_macros(macro_prefix, summary, shared_macros).encode())
    if listings:
        write_texts(summary_texts(summary), listings)

    def solved() -> list[GameResult]:
        results = [
            one for pair in zip(solutions, parts, strict=True) for one in load_solutions(*pair)
        ]
        return [results[index] for index in np.concatenate(shards.games).argsort()]

    for_figures = {path.stem: path for path in unpublished}
    if path := distributions or for_figures.get("distributions"):
        write_distributions(path, Keys(summary), shards)

    def write(path: Path, table: str, played: list[str], rows_of: RowsOf) -> None:
        keys = Keys(summary)
        write_table(path, keys.schema(table), _pieces(keys, solved(), played, rows_of))

    if policies:
        write(policies, "policies", strategies, policy_rows)
    if path := for_figures.get("policies"):
        write(path, "policies", sorted({*strategies, "optimal"}), policy_rows)
    if paths and kept:
        write(paths, "paths", strategies, lambda solver, play: path_rows(solver.mdp, play, **kept))
    if policy_csv:
        policy_csv.write_bytes(csv_table(*policy_csv_rows(solved()[0].solver)).encode())
    if claims and claims_page:
        write_claims(claims, claims_page)


def _pieces(
    keys: Keys, games: list[GameResult], strategies: list[str], rows_of: RowsOf
) -> Iterator[Piece]:
    for place, result in enumerate(games):
        for name in strategies:
            for rows in rows_of(result.solver, result.strategies[name].profile):
                first_row = np.full(len(rows["score"]), place * keys.rows // len(games))
                yield rows | keys.at(first_row) | {"strategy": [name] * len(first_row)}
