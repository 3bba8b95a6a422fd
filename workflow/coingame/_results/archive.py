"""An archive that may come from anyone, zipped or not, checked against its own sums."""

import io
import json
import os
import posixpath
import re
import stat
import unicodedata
import zipfile
import zlib
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from functools import partial
from pathlib import Path
from typing import IO, Any

from coingame._reading import limits
from coingame._reading.errors import InputError, located, quoted
from coingame._reading.files import digest
from coingame._results.folder import FIGURE_TABLES, MANIFEST, WORK
from coingame._results.tables import FORMAT_VERSION

Opener = Callable[[], IO[bytes]]

_DAMAGE = (zipfile.BadZipFile, zlib.error, EOFError, OSError, RuntimeError, ValueError)
_LITTER = re.compile(
    r"(^|/)(\.DS_Store|\._[^/]*|Icon\r|Thumbs\.db|[Dd]esktop\.ini|\.directory)$|Zone\.Identifier$"
    r"|(^|/)(__MACOSX|__pycache__|\.ipynb_checkpoints|\.git)/"
    r"|(^|/)\.venv/|^redo/"  # Made by following the archive's README.
)
SUMS, CONFIG = "SHA256SUMS", "config.yaml"
_MARKERS = SUMS, MANIFEST
_UTF8_FLAG = 0x800
_ALWAYS_PLAUSIBLE_BYTES = 2 * 10**8
_PLAUSIBLE_EXPANSION = 100
_SUM = re.compile(r"([0-9a-f]{64}) [ *](.+?)\r?")


def members(path: Path) -> dict[str, Opener]:
    """A function to open each file of an archive, by its path below the archive's top folder."""
    found: dict[str, Opener] = {}
    for written, opener in _unpacked(path.resolve()) if path.is_dir() else _zipped(path):
        if found.setdefault(plain_name(written), opener) is not opener:
            raise InputError(f"it holds {quoted(written)} twice, so it is altered; get a new copy")
    kept = [name for name in found if not _LITTER.search(name)]
    top = posixpath.join(posixpath.commonpath([*map(posixpath.dirname, kept)] or [""]), "")
    if not any(top + name in found for name in _MARKERS):
        raise _not_an_archive(kept)
    return {name.removeprefix(top): opener for name, opener in found.items()}


def plain_name(name: str) -> str:
    """A member's path in one spelling: Windows writes backslashes, and macOS splits accents."""
    parts = unicodedata.normalize("NFC", name).replace("\\", "/").split("/")
    return "/".join(part for part in parts if part not in ("", "."))


def _not_an_archive(names: list[str]) -> InputError:
    inner = [name for name in names if name.endswith(".crate.zip")]
    fix = f"give the {quoted(inner[0])} in it" if inner else "`coingame run archive` makes one"
    return InputError(f"it is not a coingame archive; {fix}")


def _escape(name: str) -> InputError:
    return InputError(f"the path {quoted(name)} escapes the archive's folder; do not use it")


def _unpacked(folder: Path) -> Iterator[tuple[str, Opener]]:
    # Looking first spares a walk through a large folder that was named by mistake.
    if not any(any(folder.glob(f"{top}{name}")) for top in ("", "*/") for name in _MARKERS):
        inner = [*folder.glob("*.zip"), *folder.glob("results/*.zip")]
        raise _not_an_archive([path.relative_to(folder).as_posix() for path in inner])
    for path in folder.rglob("*"):
        name = path.relative_to(folder).as_posix()
        leaves = path.is_symlink() and not Path(os.path.realpath(path)).is_relative_to(folder)
        if leaves or ".." in plain_name(name).split("/"):
            if not _LITTER.search(name):
                raise _escape(name)
        elif path.is_file():
            yield name, partial(io.FileIO, path)


def _zipped(path: Path) -> Iterator[tuple[str, Opener]]:
    if not path.is_file():
        raise InputError("there is no such file or folder; check the path")
    try:
        file = zipfile.ZipFile(path)  # It closes once no opener is left.
    except _DAMAGE as error:
        raise InputError(
            f"it is truncated or is not a zip file ({error}); download or make it again"
        ) from None
    _refuse_implausible_size(file.infolist())
    for entry in file.infolist():
        name = entry.filename.replace("\\", "/")
        if not entry.flag_bits & _UTF8_FLAG:  # Many tools write UTF-8 without saying so.
            with suppress(UnicodeError):
                name = name.encode("cp437").decode()
        is_link = stat.S_ISLNK(entry.external_attr >> 16) and not _LITTER.search(name)
        if is_link or re.match(r"/|(\./)*[A-Za-z]:", name) or ".." in name.split("/"):
            raise _escape(name)
        if not name.endswith("/"):
            yield name, partial(file.open, entry)


def _refuse_implausible_size(entries: list[zipfile.ZipInfo]) -> None:
    unpacked, packed = sum(e.file_size for e in entries), sum(e.compress_size for e in entries)
    limits.ARCHIVE_BYTES.check(unpacked)
    if unpacked > max(_ALWAYS_PLAUSIBLE_BYTES, _PLAUSIBLE_EXPANSION * packed):
        raise InputError(
            f"its unpacked size, {unpacked:,} bytes, is past the limit of {_PLAUSIBLE_EXPANSION} "
            "times its own; do not unpack it"
        )


def listed_sums(lines: Iterable[str]) -> dict[str, str]:
    return {plain_name(line[2]): line[1] for line in map(_SUM.fullmatch, lines) if line}


class Archive:
    """An archive's files. Opening checks paths and size; `differences` checks the sums."""

    def __init__(self, path: Path) -> None:
        with located(str(path)):
            self._members = members(path)
            self.manifest = self._manifest()
        self._lines = list(filter(None, self.text(SUMS).split("\n")))
        self._digests = listed_sums(self._lines)
        self.ignored = sorted(filter(_LITTER.search, self._members.keys() - self._digests.keys()))
        self.names = sorted(self._members.keys() - self.ignored)

    def read(self, name: str, most: int = -1) -> bytes:
        try:
            with self._members[name]() as file:
                return file.read(most)
        except (KeyError, *_DAMAGE):
            raise InputError(f"{name} is damaged or missing; get a new copy") from None

    def text(self, name: str) -> str:
        """A small file's, or "" if it is missing or damaged, which `differences` then reports."""
        with suppress(ValueError):
            return self.read(name, 10**7).decode()
        return ""

    def is_intact(self, name: str) -> bool:
        try:
            with self._members[name]() as file:
                return digest(file) == self._digests.get(name)
        except _DAMAGE:
            return False

    def differences(self) -> Iterator[str]:
        if SUMS not in self.names:
            yield f"missing: {SUMS}"
            return
        for line in self._lines:
            if not _SUM.fullmatch(line):
                yield f"changed: {SUMS} has a line that is no checksum: {quoted(line)}"
        for name in sorted({*self._digests, *self.names, MANIFEST} - {SUMS}):
            if name not in self._members:
                yield f"missing: {name}"
            elif name not in self._digests:
                yield f"extra: {name}"
            elif not self.is_intact(name):
                yield f"changed: {name}"
            elif name == MANIFEST and not self.manifest:
                yield f"changed: {name} gives no format version"

    def _manifest(self) -> dict[str, Any]:
        try:
            manifest = json.loads(self.text(MANIFEST))
            version, versions = int(manifest["format_version"]), dict(manifest.get("versions", {}))
        except (ValueError, TypeError, KeyError, OverflowError, RecursionError):
            return {}
        if version > FORMAT_VERSION:
            raise InputError(
                f"its format, {version}, is newer than this coingame reads "
                f"({FORMAT_VERSION}); upgrade coingame"
            )
        return dict(manifest, format_version=version, versions=versions)


def in_archive(name: str) -> str:
    """Where a working folder's file goes. An archive has no work folder."""
    name = re.sub(rf"^{FIGURE_TABLES}/([^/]+)/", r"figures/\1/data/", name)
    return name.removeprefix(f"{WORK}/")
