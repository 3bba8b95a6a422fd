"""Remove what earlier configs made and this one does not call for."""

import warnings
from collections.abc import Sequence
from pathlib import Path

from coingame._results.folder import STORE, Folder


def tidy(results: list[Path], done: Path, spared: list[str], listings: Sequence[Path] = ()) -> None:
    folder = Folder.of_this_job()
    kept = {*results, *listings, *map(folder.root.joinpath, spared)}
    for name in folder.published():
        if folder.root / name not in kept and not name.startswith(STORE):
            folder.remove(name)
    done.touch()


def clean(needed: list[str]) -> None:
    """`needed` are names within the store of solved and simulated shards."""
    folder = Folder.of_this_job()
    stored = (name for name in folder.published() if name.startswith(STORE))
    freed = sum(folder.remove(name) for name in stored if Path(name).name not in needed)
    warnings.warn(f"Freed {freed / 1e6:,.1f} MB of stored work.", stacklevel=1)
