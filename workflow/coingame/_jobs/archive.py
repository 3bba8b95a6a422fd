"""archive.crate.zip."""

from collections.abc import Sequence
from pathlib import Path

from coingame._archive.pack import pack
from coingame._config.loader import load
from coingame._disk.folder import FROZEN_CONFIG, WORK, Folder


def main(
    results: list[Path], archive: Path, date: str | None, listings: Sequence[Path] = ()
) -> None:
    root = Folder.of_this_job().root
    published = (path for path in [*results, *listings] if not path.is_relative_to(root / WORK))
    outputs = {path.relative_to(root).as_posix(): path for path in published}
    pack(archive, load(root / FROZEN_CONFIG), outputs, date)
