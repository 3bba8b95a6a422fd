"""archive.crate.zip."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

from coingame._publish.crate import pack
from coingame._reading.errors import InputError
from coingame._results.folder import FIGURE_TABLES, FROZEN_CONFIG, WORK, Folder, made_with
from coingame._results.layout import in_archive
from coingame._study.config import load
from coingame._study.reads import unlisted
from coingame._study.user_code import home


def main(
    results: list[Path],
    archive: Path,
    date: str | None,
    figures: dict[str, Any],
    read_for_rows: list[str],
    listings: Sequence[Path] = (),
) -> None:
    root = (folder := Folder.of_this_job()).root
    paths = {path.relative_to(root).as_posix(): path for path in [*results, *listings]}
    kept = [name for name in paths if name.startswith(FIGURE_TABLES) or not name.startswith(WORK)]
    outputs = {in_archive(name): paths[name] for name in kept}
    missing = unlisted([*dict(folder.reads(paths)), *read_for_rows], home())
    if relative := sorted(name for name in missing if not Path(name).is_absolute()):
        raise InputError(
            f"your code reads {', '.join(relative)}, without which the archive could not be "
            "redone; keep each in the config's folder, and list it under `files`"
        )
    manifest = made_with(folder, kept) | {"figures": figures}
    pack(archive, load(root / FROZEN_CONFIG), outputs, date, manifest)
