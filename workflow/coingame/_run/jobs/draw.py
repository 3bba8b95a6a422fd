"""An experiment's figures in every format and, for a single game, its explorer."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

from coingame._publish.figures.drawing import draw_experiment
from coingame._publish.pages.explorer import explorer_page
from coingame._publish.pages.rules import Rules
from coingame._run.jobs import store
from coingame._study.description import ExperimentInfo, Settings
from coingame._study.grid import Grid


def main(
    *,
    # Input
    tables: Sequence[Path] = (),
    solutions: Sequence[Path] = (),
    # Output
    pngs: Sequence[Path] = (),
    vectors: Sequence[Path] = (),
    explorer: Path | None = None,
    # Params
    experiment: dict[str, Any],
    grid: dict[str, Any],
    rules: dict[str, Any],
    figures: dict[str, Any],
    docstrings: dict[str, str],
) -> None:
    info, settings = ExperimentInfo(**experiment), Settings(**figures)
    draw_experiment(info, settings, {path.stem: path for path in tables}, [*pngs, *vectors])
    if explorer:
        (result,) = store.load(solutions[0], Grid.from_spec(grid))
        in_words = Rules(rules, settings.labels, docstrings)
        explorer.write_bytes(explorer_page(info.name, result.solver, in_words).encode())
