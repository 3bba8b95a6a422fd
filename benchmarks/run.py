"""Print the measurements behind docs/performance.md."""

import argparse
import importlib
import subprocess
import sys
import warnings
from collections.abc import Iterator

TABLES = {
    "peers": "kernels.against_peers",
    "ourselves": "kernels.against_ourselves",
    "growth": "kernels.at_ten_times_the_size",
    "general": "general.against_peers",
    "million": "general.a_million_positions",
    "pig": "pig.against_peers",
    "example": "pig.whole_example",
    "calls": "earlier.against_commit",
    "edits": "whole_runs.edit_loop",
    "runs": "whole_runs.small_runs",
    "sweep": "whole_runs.sweep",
    "rows": "whole_runs.listed_games",
}


def rows(name: str, commit: str | None) -> Iterator[tuple[str, ...]]:
    module, function = TABLES[name].split(".")
    arguments = [commit] if module in ("earlier", "whole_runs") else []
    return getattr(importlib.import_module(module), function)(*arguments)


def print_table(name: str, commit: str | None) -> None:
    warnings.filterwarnings("ignore", "infinite horizon")  # QuantEcon, on a discount of 1.
    for number, row in enumerate(rows(name, commit)):
        print(f"| {' | '.join(row)} |", flush=True)
        if number == 0:
            print("|---" * len(row) + "|")
    print()


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("tables", nargs="*", default=TABLES, help=", ".join(TABLES))
    parser.add_argument("--against", metavar="COMMIT", help="time its calls and runs beside ours")
    options = parser.parse_args()
    if not set(options.tables) <= TABLES.keys():
        parser.error(f"choose from: {', '.join(TABLES)}")
    if len(options.tables) == 1:
        print_table(*options.tables, options.against)
    else:  # A process each, since a child's peak memory would count the peers' models.
        against = ["--against", options.against] if options.against else []
        for name in options.tables:
            subprocess.run([sys.executable, __file__, name, *against], check=True)
