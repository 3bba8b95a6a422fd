"""A figure of the user's, in our style and every format."""

from pathlib import Path
from typing import Any

from coingame._figures.experiment import Settings
from coingame._figures.own import draw_own
from coingame._jobs.own import called


def main(tables: list[Path], figures: list[Path], function: str, settings: dict[str, Any]) -> None:
    draw_own(lambda: called(function, tables), Settings(**settings), figures)
