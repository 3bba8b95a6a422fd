"""Draw an experiment's figures, and save each in every format."""

from pathlib import Path
from typing import Any

from coingame._figures.drawing import draw_experiment
from coingame._figures.experiment import ExperimentInfo, Settings


def main(
    figures: list[Path], info: dict[str, Any], settings: dict[str, Any], **tables: Path
) -> None:
    draw_experiment(ExperimentInfo(**info), Settings(**settings), tables, figures)
