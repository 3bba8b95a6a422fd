"""policy.csv: the optimal move in every possible state, so that an edited copy has no gaps."""

from pathlib import Path
from typing import Any

from coingame._jobs import store
from coingame._solving.listing import policy_table
from coingame._tables.markup import csv_table


def main(solutions: Path, table: Path, shard: dict[str, Any]) -> None:
    (played,) = store.load(solutions, shard)
    table.write_bytes(csv_table(*policy_table(played.solution)).encode())
