"""policies.parquet: every strategy's move, value and regret, state by state."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np

from coingame._jobs import store
from coingame._solving.listing import policy_rows
from coingame._tables.parquet import Keys, Piece, skip_pandas, write_table
from coingame._tables.shards import places_of_games


def main(
    summary: Path,
    solutions: list[Path],
    table: Path,
    shards: list[dict[str, Any]],
    layout: dict[str, Any],
    strategies: list[str],
) -> None:
    skip_pandas()
    keys = Keys(summary)
    games = {
        place: played
        for path, shard, places in zip(solutions, shards, places_of_games(layout), strict=True)
        for place, played in zip(places.tolist(), store.load(path, shard), strict=True)
    }

    def pieces() -> Iterator[Piece]:
        for place, played in sorted(games.items()):
            for name in strategies:
                for rows in policy_rows(played.solution, played.plays[name].policy):
                    first_row = np.full(len(rows["score"]), place * keys.rows // len(games))
                    yield keys.at(first_row) | {"strategy": [name] * len(first_row)} | rows

    write_table(table, keys.schema("policies"), pieces())
