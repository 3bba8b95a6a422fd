"""Fail the run if, anywhere in it, simulation disagrees with the exact results."""

import json
from pathlib import Path

import numpy as np
import pyarrow.parquet as pq

from coingame._analysis.statistics import FAMILY_ERROR_RATE, disagreements
from coingame._disk.writing import publish_text


def main(spec_path: Path, verdict_path: Path) -> None:
    summaries = json.loads(spec_path.read_text())["summaries"]
    tables = [pq.ParquetFile(path).read(["games", "fit_p_value"]) for path in summaries]
    tested = [np.array(t["fit_p_value"])[np.array(t["games"]) > 0] for t in tables]
    p_values = np.concatenate(tested)
    if failing := int(disagreements(p_values).sum()):
        worst = int(np.nan_to_num(p_values).argmin())
        table = int(np.cumsum([len(rows) for rows in tested]).searchsorted(worst, side="right"))
        raise ArithmeticError(
            f"simulated and exact results disagree in {failing} of {len(p_values)} rows, worst in "
            f"{summaries[table]} (fit_p_value {p_values[worst]:.3g}). Chance does that in under "
            f"{FAMILY_ERROR_RATE:g} of runs: do not use these results, and please report it"
        )
    verdict = f"Simulation agrees with the exact results in all {len(p_values):,} simulated rows.\n"
    publish_text(verdict_path, verdict if len(p_values) else "")
