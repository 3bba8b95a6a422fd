"""Compare what an archive holds with what its config gives when it is run again."""

from collections import Counter
from collections.abc import Iterator
from pathlib import Path

import pyarrow as pa
import pyarrow.parquet as pq

from coingame._publish.pages.words import counted
from coingame._results import project
from coingame._results.archive import Archive
from coingame._results.compare import TOLERANCE, Sides, in_file, table_differences
from coingame._results.compare_text import SUFFIXES, text_differences
from coingame._results.folder import WORK, Folder
from coingame._results.layout import is_the_users
from coingame._study.versions import installed_versions

_SIDES = Sides("the archive", "the rerun", rows_named=10)
_DRAWING = ("platform", "matplotlib", "seaborn", "pandas", "numpy", "pillow", "fonttools")


def _kind(name: str) -> str | None:
    """None for what is not compared: our own figures and pages, which only show the tables."""
    if name.startswith("figures/"):
        return "figure" if is_the_users(name) else None
    if name.startswith("results/") and name.endswith(".parquet"):
        return "table"
    return "text file" if name.startswith("results/") and name.endswith(SUFFIXES) else None


class Redone:
    def __init__(self, archive: Archive, folder: Path) -> None:
        self._archive, self._folder = archive, folder
        self._made = {n for n in Folder(folder).published() if _kind(n) and not n.startswith(WORK)}
        self._outputs = {n for n in archive.names if n.startswith(("results/", "figures/"))}
        self._compared = set(filter(_kind, self._outputs))
        if not self._is_drawn_alike():  # Then a figure that differs shows nothing.
            figures = {name for name in self._compared & self._made if _kind(name) == "figure"}
            self._compared -= {n for n in figures if archive.read(n) != self._read(n)}

    def differences(self) -> Iterator[str]:
        # A release may add text files of its own.
        required = {name for name in self._made if _kind(name) == "table" or is_the_users(name)}
        for name in sorted(self._compared | (required - self._outputs)):
            yield from in_file(name, self._differences(name))

    def agreement(self) -> str:
        kinds, order = Counter(map(_kind, self._compared)), ("table", "text file", "figure")
        counts = ", ".join(counted(kinds[kind], kind) for kind in order if kinds[kind])
        return f"The rerun matches {counts}, with floats to {TOLERANCE:g}."

    def not_compared(self) -> set[str]:
        return self._outputs - self._compared

    def _differences(self, name: str) -> Iterator[str]:
        if name not in self._made or name not in self._outputs:
            yield f"only the {'rerun' if name in self._made else 'archive'} has it"
            return
        old, new = self._archive.read(name), self._read(name)
        if old == new:
            return
        if _kind(name) == "table":
            yield from table_differences(old, new, name, _SIDES)
        elif _kind(name) == "text file":
            yield from text_differences(old, new, name, _SIDES, self._unrounded(name))
        else:
            yield "the rerun draws another figure, with the same software"

    def _read(self, name: str) -> bytes:
        return (self._folder / name).read_bytes()

    def _unrounded(self, name: str) -> list[float]:
        """The floats of the table that a text file was made from."""
        text = self._folder / name
        source = (
            text.with_suffix(".parquet") if is_the_users(name) else text.parent / "summary.parquet"
        )
        columns = pq.ParquetFile(source).read().columns if source.exists() else []
        floats = (column for column in columns if pa.types.is_floating(column.type))
        return [number for column in floats for number in column.drop_null().to_pylist()]

    def _is_drawn_alike(self) -> bool:
        archived, installed = self._archive.manifest["versions"], installed_versions()
        code = {n: f for n, f in project.checkout_files().items() if "/_publish/figures/" in n}
        return all(archived.get(name) == installed.get(name) for name in _DRAWING) and all(
            name in self._archive.names and self._archive.read(name) == file.read_bytes()
            for name, file in code.items()
        )
