"""Print the tables of docs/performance.md: `python benchmarks/run.py [TABLE...]`."""

import subprocess
import sys
import warnings

import kernels
import sweep

TABLES = {
    "peers": kernels.against_peers,
    "ourselves": kernels.against_ourselves,
    "growth": kernels.at_ten_times_the_size,
    "sweeps": sweep.sweeps,
}


def print_table(name: str) -> None:
    warnings.filterwarnings("ignore", "infinite horizon")  # QuantEcon, on a discount of 1.
    for number, row in enumerate(TABLES[name]()):
        print(f"| {' | '.join(row)} |", flush=True)
        if number == 0:
            print("|---" * len(row) + "|")
    print()


if __name__ == "__main__":
    names = sys.argv[1:] or list(TABLES)
    if not set(names) <= TABLES.keys():
        sys.exit(f"choose from: {', '.join(TABLES)}")
    if len(names) == 1:
        print_table(names[0])
    else:  # A process each, since a child's peak memory would count the peers' models.
        for name in names:
            subprocess.run([sys.executable, __file__, name], check=True)
