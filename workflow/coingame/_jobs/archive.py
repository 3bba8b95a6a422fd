"""archive.crate.zip."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

from coingame._archive.pack import pack
from coingame._config.loader import load
from coingame._disk.folder import FIGURE_TABLES, FROZEN_CONFIG, WORK, Folder
from coingame._results.layout import in_archive


def main(
    results: list[Path],
    archive: Path,
    date: str | None,
    figures: dict[str, Any],
    listings: Sequence[Path] = (),
) -> None:
    root = Folder.of_this_job().root
    paths = {path.relative_to(root).as_posix(): path for path in [*results, *listings]}
    kept = (name for name in paths if name.startswith(FIGURE_TABLES) or not name.startswith(WORK))
    outputs = {in_archive(name): paths[name] for name in kept}
    pack(archive, load(root / FROZEN_CONFIG), outputs, date, figures)
