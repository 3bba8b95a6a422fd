"""One run's files, config and versions, from a working folder or an archive alike."""

import json
import re
from abc import ABC, abstractmethod
from collections.abc import Collection
from contextlib import suppress
from functools import cache, cached_property
from pathlib import Path
from typing import Any, NoReturn

from coingame._reading.errors import InputError, located
from coingame._reading.yaml_tree import parse
from coingame._results import migrate
from coingame._results.archive import CONFIG, Archive, in_archive
from coingame._results.folder import FIGURE_TABLES, FROZEN_CONFIG, MANIFEST, WORK, Folder, made_with
from coingame._study.config import load
from coingame._study.dependencies import changed_since
from coingame._study.lookup import Finder, finder
from coingame._study.processes import scratch
from coingame._study.reads import fingerprint
from coingame._study.user_code import Home, load_as_a_guest
from coingame._study.user_files import INPUTS

# An experiment's table, or a table or the numbers from a function of the user's.
_RESULT = re.compile(
    r"results/(?:(?P<experiment>[^/]+)/(summary|distributions|policies|paths|chart|claims)\.parquet"
    r"|(?P<output>[^/]+)\.(?P<suffix>parquet|tex))"
)


class Run(ABC):
    """A finished run. `files` are its outputs, and `names` its tables and the user's macros."""

    def __init__(
        self, path: Path, config: bytes, manifest: dict[str, Any], files: Collection[str]
    ) -> None:
        self.path, self.files, self._manifest = path, set(files), manifest
        tree = parse(config.decode(errors="replace"), str(path))[0] if config else None
        self.config: dict[str, Any] = tree if isinstance(tree, dict) else {}  # Values are text.
        self.versions: dict[str, str] = manifest.get("versions", {})
        self.names = sorted(name for name in files if self._is_called_for(name))

    def _is_called_for(self, name: str) -> bool:
        """Whether the config makes this file, which is then no user's copy and no leftover."""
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

    def read(self, name: str) -> bytes:
        """A file by its path in a working folder, in today's format."""
        with located(str(self.path)):
            data = self._read(name)
        with located(str(self.path / name)):
            return migrate.table(data) if name.endswith(".parquet") else data

    def read_for_figure(self, name: str) -> bytes:
        is_table = name.endswith(".parquet")
        return migrate.drawable(self.read(name), Path(name).stem) if is_table else self.read(name)

    def figure_record(self) -> dict[str, Any]:
        """All that drawing needs besides the tables: see `Plan.figure_record`."""
        record = self._manifest.get("figures", {})
        if not record and not self.config:
            raise InputError(f"{self.path} has no record of its figures; `coingame run` makes one")
        return migrate.figure_record(record, self._config_file, self.names)

    @abstractmethod
    def inputs(self) -> dict[str, bytes]:
        """The user's files behind the run, and any that its archive includes, by their paths."""

    @abstractmethod
    def finder(self) -> Finder:
        """Finds the run's games, with their functions only if those are the user's own."""

    @abstractmethod
    def why_stale(self, name: str) -> str | None:
        """Why the file is not to be trusted, and what to do."""

    @abstractmethod
    def _read(self, name: str) -> bytes: ...

    @abstractmethod
    def _config_file(self) -> Path:
        """The config on disk, beside the files that it names."""


class WorkingFolder(Run):
    def __init__(self, path: Path) -> None:
        self._folder = Folder(root := path.resolve())
        patterns = "results/*", "results/*/*", "figures/*", f"{FIGURE_TABLES}/*/*.parquet"
        files = (file for pattern in patterns for file in root.glob(pattern) if file.is_file())
        self._stamps = {file.relative_to(root).as_posix(): _stamp(file) for file in files}
        config, manifest = self._config_file(), {}
        with suppress(OSError, ValueError):
            manifest = json.loads((root / WORK / MANIFEST).read_bytes())
        super().__init__(
            path, config.read_bytes() if config.is_file() else b"", manifest, self._stamps
        )
        self.versions |= made_with(self._folder, self.names)["versions"]

    def inputs(self) -> dict[str, bytes]:
        work, paths = self._folder.root / WORK, {}
        if "include" in self.section("archive"):
            paths = load(self._config_file()).included(self._folder.home().folder)
        paths |= {p.relative_to(work).as_posix(): p for p in (work / INPUTS).rglob("*")}
        kept = (
            name for name, path in paths.items() if path.is_file() and "__pycache__" not in name
        )
        return {name: paths[name].read_bytes() for name in kept}

    def finder(self) -> Finder:
        def home() -> Home:
            if (self._folder.root / MANIFEST).exists():  # An archive can bring a work folder too.
                _refuse_code()
            if not self._manifest.get("source"):
                raise InputError("the folder has no record of its functions; run it again")
            return self._folder.home()

        guest = cache(lambda reference: load_as_a_guest(home(), reference))
        return finder(lambda: load(self._config_file()), home, guest)

    def why_stale(self, name: str) -> str | None:
        if _stamp(self._folder.root / name) != self._stamps.get(name):
            return "it has changed since the folder was loaded; load the folder again"
        if not self.config:
            return "the folder has no record of the run that made it; `coingame run` makes one"
        reason = self._folder.why_stale(name) or self._what_changed(name)
        return reason and f"{reason}; `coingame run` makes it again"

    def _what_changed(self, name: str) -> str | None:
        if not self._manifest.get("source"):
            return None
        if name.split("/")[1] in self._changed:
            return "its config, or a file or library behind it, has changed since the run"
        home, reads = self._folder.home().folder, sorted(self._folder.reads([name]))
        changed = [f for f, was in reads if not f.startswith("$") and fingerprint(f, home) != was]
        return f"{changed[0]} has changed since the run" if changed else None

    @cached_property
    def _changed(self) -> set[str]:
        return changed_since(self._manifest["source"], self._folder.root)

    def _read(self, name: str) -> bytes:
        if not (self._folder.root / name).is_file():
            raise InputError(f"{name} is missing; `coingame run` makes it")
        return (self._folder.root / name).read_bytes()

    def _config_file(self) -> Path:
        return self._folder.root / FROZEN_CONFIG


def _stamp(file: Path) -> tuple[int, int] | None:
    return (file.stat().st_size, file.stat().st_mtime_ns) if file.exists() else None


class Archived(Run):
    def __init__(self, path: Path) -> None:
        self._archive = archive = Archive(path)
        config = archive.read(CONFIG) if CONFIG in archive.names else b""
        outputs = [name for name in archive.names if name.startswith(("results/", "figures/"))]
        super().__init__(path, config, archive.manifest, outputs)

    def inputs(self) -> dict[str, bytes]:
        return {n: self._archive.read(n) for n in self._archive.names if n.startswith(f"{INPUTS}/")}

    def finder(self) -> Finder:
        config = cache(lambda: migrate.config_to_rerun(self._archive, scratch()))
        return finder(config, _refuse_code, _refuse_code)

    def why_stale(self, name: str) -> str | None:
        is_intact = self._archive.is_intact(in_archive(name))
        return None if is_intact else "it does not match the archive's checksum; get a new copy"

    def _read(self, name: str) -> bytes:
        return self._archive.read(in_archive(name))

    def _config_file(self) -> Path:
        return migrate.unpack_config(self._archive, scratch())


def _refuse_code(*_: object) -> NoReturn:
    raise InputError(
        "its games need the archive's Python, which is never run; read that, then run it with "
        "`coingame run --config config.yaml --directory redo`, and load that folder"
    )


def open_run(path: Path) -> Run:
    is_packed = any(path.glob(MANIFEST))
    # A run inside an unpacked archive makes it a working folder.
    if (path / WORK).is_dir() or ((path / "results").is_dir() and not is_packed):
        run: Run = WorkingFolder(path)
    elif is_packed or not path.is_dir() or any(path.glob(f"*/{MANIFEST}")):
        run = Archived(path)
    else:
        raise InputError(
            f"{path}: it holds no results; give the folder that results/ is in, or an archive"
        )
    if not run.names:
        raise InputError(f"{path}: it holds no tables; `coingame run` makes them")
    return run
