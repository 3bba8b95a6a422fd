"""numbers.tex: a LaTeX macro for each number that an author might quote."""

import json
from collections.abc import Iterator
from pathlib import Path

import pyarrow.parquet as pq

from coingame._analysis.headlines import spreads
from coingame._core.game import DEFAULTS
from coingame._disk.writing import publish_text
from coingame._plan.macros import macro_words
from coingame._tables.markup import Cell, latex
from coingame._tables.schemas import EXACT, SIMULATED


def main(spec_path: Path, summary_path: Path, tex_path: Path) -> None:
    prefix = json.loads(spec_path.read_text())["macro"]
    lines = [
        rf"\newcommand{{\{prefix}{name}}}{{{latex(number)}}}"
        for name, number in _numbers(summary_path)
        if number is not None
    ]
    publish_text(tex_path, "\n".join(["% Written by coingame from summary.parquet.", *lines, ""]))


def _numbers(summary_path: Path) -> Iterator[tuple[str, Cell]]:
    by_strategy = {name: spread._asdict() for name, spread in spreads(summary_path).items()}
    if next(iter(by_strategy.values()))["grid_points"] == 1:
        rows = pq.ParquetFile(summary_path).read().to_pylist()
        for name, word in macro_words(DEFAULTS).items():
            yield word, rows[0].get(f"{name}_exact", rows[0][name])
        columns = [name for name, _, _ in EXACT + SIMULATED]
        by_strategy = {row["strategy"]: {name: row[name] for name in columns} for row in rows}
    for strategy, strategy_word in macro_words(by_strategy).items():
        for name, word in macro_words(by_strategy[strategy]).items():
            yield strategy_word + word, by_strategy[strategy][name]
