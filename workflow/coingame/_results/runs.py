"""One run's files, config and versions, from a working folder or an archive alike."""

import json
import re
from abc import ABC, abstractmethod
from collections.abc import Collection
from contextlib import suppress
from functools import cached_property
from pathlib import Path
from typing import Any

from coingame._reading.errors import InputError
from coingame._reading.yaml_tree import parse
from coingame._results import layout
from coingame._results.archive import DAMAGE, Archive
from coingame._results.folder import FIGURE_TABLES, FROZEN_CONFIG, WORK, Folder, made_with
from coingame._run.job_files import recorded_home
from coingame._study.processes import scratch
from coingame._study.reads import fingerprint

# An experiment's table, or a table or the numbers from a function of the user's.
_RESULT = re.compile(
    r"results/(?:(?P<experiment>[^/]+)/(summary|distributions|policies|paths|claims)\.parquet"
    r"|(?P<output>[^/]+)\.(?P<suffix>parquet|tex))"
)


class Run(ABC):
    def __init__(
        self, path: Path, config: bytes, manifest: dict[str, Any], files: Collection[str]
    ) -> None:
        self.path = path
        tree = parse(config.decode(errors="replace"), str(path))[0] if config else None
        self.config: dict[str, Any] = tree if isinstance(tree, dict) else {}  # Values are text.
        self.versions: dict[str, str] = manifest.get("versions", {})
        self.figure_record: dict[str, Any] = manifest.get("figures", {})
        self.names = sorted(name for name in files if self._is_called_for(name))

    def _is_called_for(self, name: str) -> bool:
        """Not a copy that the user made, nor what an earlier config left."""
        if not (result := _RESULT.fullmatch(name)):
            return False
        if not self.config:
            return result["suffix"] != "tex"
        if result["experiment"]:
            return result["experiment"] in self.section("experiments")
        kind = "table" if result["suffix"] == "parquet" else "numbers"
        return kind in (self.section("outputs").get(result["output"]) or ())

    def section(self, key: str) -> dict[str, Any]:
        section = self.config.get(key)
        return section if isinstance(section, dict) else {}

    @abstractmethod
    def read(self, name: str) -> bytes: ...

    @abstractmethod
    def config_file(self) -> Path:
        """The config on disk, beside the files that it names."""

    @abstractmethod
    def why_stale(self, name: str) -> str | None:
        """Why the file is not to be trusted, and what to do."""


class _WorkingFolder(Run):
    def __init__(self, path: Path) -> None:
        self._folder = path.resolve()
        patterns = "results/*", "results/*/*.parquet", f"{FIGURE_TABLES}/*/*.parquet"
        files = (file for pattern in patterns for file in self._folder.glob(pattern))
        self._found = {f.relative_to(self._folder).as_posix(): _stamp(f) for f in files}
        config, manifest = self._folder / FROZEN_CONFIG, {}
        with suppress(OSError, ValueError):
            manifest = json.loads((self._folder / WORK / layout.MANIFEST).read_bytes())
        text = config.read_bytes() if config.is_file() else b""
        super().__init__(path, text, manifest, self._found)
        self._source: dict[str, Any] = manifest.get("source", {})
        self.versions = made_with(Folder(self._folder), self.names)["versions"] or self.versions

    def read(self, name: str) -> bytes:
        if not (self._folder / name).is_file():
            raise InputError(f"{self.path}: {name} is missing; `coingame run` makes it")
        return (self._folder / name).read_bytes()

    def config_file(self) -> Path:
        return self._folder / FROZEN_CONFIG

    def why_stale(self, name: str) -> str | None:
        if _stamp(self._folder / name) != self._found.get(name):
            return "it has changed since the folder was loaded; load the folder again"
        if not self.config:
            return "the folder has no record of the run that made it; `coingame run` makes one"
        reason = Folder(self._folder).why_stale(name) or self._what_changed(name)
        return reason and f"{reason}; `coingame run` makes it again"

    def _what_changed(self, name: str) -> str | None:
        if not self._source:
            return None
        if name.split("/")[1] in self._changed:
            return "its config, or a file or library behind it, has changed since the run"
        home = recorded_home(folder := Folder(self._folder)).folder
        reads = (read for read in sorted(folder.reads([name])) if not read[0].startswith("$"))
        changed = [file for file, found in reads if fingerprint(file, home) != found]
        return f"{changed[0]} has changed since the run" if changed else None

    @cached_property
    def _changed(self) -> set[str]:
        from coingame._study.dependencies import changed_since  # Archives have no need of it.

        return changed_since(self._source, self._folder)


def _stamp(file: Path) -> tuple[int, int] | None:
    return (file.stat().st_size, file.stat().st_mtime_ns) if file.exists() else None


class _Archived(Run):
    def __init__(self, path: Path) -> None:
        self._archive = Archive(path)
        self.path, names = path, self._archive.names
        config = self.read(layout.CONFIG) if layout.CONFIG in names else b""
        super().__init__(path, config, self._archive.manifest, names)

    def read(self, name: str) -> bytes:
        try:
            return self._archive.read(layout.in_archive(name))
        except (KeyError, *DAMAGE):
            raise InputError(f"{self.path}: {name} is damaged or missing; get a new copy") from None

    def config_file(self) -> Path:
        return self._archive.extract_config(scratch())

    def why_stale(self, name: str) -> str | None:
        is_intact = self._archive.is_intact(layout.in_archive(name))
        return None if is_intact else "it does not match the archive's checksum; get a new copy"


def open_run(path: Path) -> Run:
    # A run inside an unpacked archive makes it a working folder.
    is_worked_in = (path / WORK).is_dir()
    if is_worked_in or ((path / "results").is_dir() and not (path / layout.MANIFEST).exists()):
        run: Run = _WorkingFolder(path)
    elif path.is_dir() and not any(
        [*path.glob(layout.MANIFEST), *path.glob(f"*/{layout.MANIFEST}")]
    ):
        raise InputError(
            f"{path}: it holds no results; give the folder that results/ is in, or an archive"
        )
    else:
        run = _Archived(path)
    if not run.names:
        raise InputError(f"{path}: it holds no tables; `coingame run` makes them")
    return run
