"""Draw one figure, and save it in each format."""

import json
from pathlib import Path

import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq

from coingame._disk.writing import published
from coingame._figures import style
from coingame._figures.catalogue import FIGURES


def main(spec_path: Path, *paths: Path) -> None:
    tables = [read_frame(path) for path in paths if path.suffix == ".parquet"]
    outputs = [path for path in paths if path.suffix != ".parquet"]
    style.apply()
    for path in outputs:
        # Drawn afresh, since saving nudges the layout and so would change the next format's bytes.
        figure = FIGURES[path.stem](*tables)
        with published(path) as partial:
            style.save(figure, partial, path.suffix[1:], json.loads(spec_path.read_text())["dpi"])


def read_frame(path: Path) -> pd.DataFrame:
    """Batch by batch, with text as categories and `best_moves` as a count, to save memory."""
    text = [field.name for field in pq.read_schema(path) if field.type == "string"]
    batches = []
    for batch in pq.ParquetFile(path, read_dictionary=text).iter_batches(use_threads=False):
        if "best_moves" in batch.column_names:
            ties = pc.list_value_length(batch["best_moves"])
            batch = batch.drop_columns(["best_moves"]).append_column("best_move_count", ties)
        batches.append(batch)
    return pa.Table.from_batches(batches).to_pandas()
