"""An archive that may come from anyone, checked against its own sums."""

import json
import re
import shutil
from collections.abc import Iterable, Iterator
from contextlib import suppress
from functools import cached_property
from pathlib import Path
from typing import Any

from coingame._disk.folder import digest
from coingame._reading.document import parse
from coingame._reading.errors import InputError, located, quoted
from coingame._results import layout
from coingame._results.members import DAMAGE, is_litter, members, plain_name
from coingame._tables.schemas import FORMAT_VERSION

_SUM = re.compile(r"([0-9a-f]{64}) [ *](.+?)\r?")
_INDEX_BYTES = 10**7


def listed_sums(lines: Iterable[str]) -> dict[str, str]:
    return {plain_name(line[2]): line[1] for line in map(_SUM.fullmatch, lines) if line}


def _in_old_encoding(data: bytes) -> str | None:
    """Up to 0.2.0, UTF-16 needed no mark, and bytes that are not UTF-8 were Windows-1252."""
    if data.startswith((b"PK\x03\x04", b"PAR1", b"\xff\xfe", b"\xfe\xff", b"\0\0")):
        return None
    if 0 in data[:2]:
        return data.decode("utf-16-le" if data[0] else "utf-16-be", "replace")
    strays = {0xDC00 + byte: bytes([byte]).decode("cp1252", "replace") for byte in range(128, 256)}
    text = data.decode(errors="surrogateescape").translate(strays)
    return None if text.encode() == data else text


class Archive:
    def __init__(self, path: Path) -> None:
        with located(str(path)):
            self._members = members(path)
            self.manifest = self._manifest()
        self.ignored = sorted(filter(is_litter, self._members.keys() - self._digests.keys()))
        self.names = sorted(self._members.keys() - self.ignored)

    def read(self, name: str) -> bytes:
        with self._members[name]() as file:
            return file.read()

    def extract_config(self, folder: Path) -> Path:
        """With the files that it names, and never the archive's own copy of coingame."""
        wanted = [n for n in self.names if n == layout.CONFIG or n.startswith(layout.USERS_FILES)]
        for name in wanted:
            (folder / name).parent.mkdir(parents=True, exist_ok=True)
            with self._members[name]() as source, (folder / name).open("wb") as target:
                shutil.copyfileobj(source, target)
        with suppress(KeyError, TypeError, AttributeError):  # The loader says what is malformed.
            self._recode_tables(folder, wanted)
        return folder / layout.CONFIG

    def _recode_tables(self, folder: Path, names: list[str]) -> None:
        """Point the config at copies in UTF-8. The user's functions may open the originals."""
        config = parse(self._index(layout.CONFIG), layout.CONFIG)[0]
        for experiment in config["experiments"].values():
            for owner in experiment, *(s for s in experiment["strategies"] if isinstance(s, dict)):
                name = owner.get(key := "rows" if owner is experiment else "table")
                if name in names and (text := _in_old_encoding(self.read(name))):
                    owner[key], config["files"] = f"{name}.txt", [*config.get("files", []), name]
                    (folder / owner[key]).write_bytes(text.encode())
                    (folder / layout.CONFIG).write_text(json.dumps(config))

    def is_intact(self, name: str) -> bool:
        try:
            with self._members[name]() as file:
                return digest(file) == self._digests.get(name)
        except DAMAGE:
            return False

    def differences(self) -> Iterator[str]:
        if layout.SUMS not in self.names:
            yield f"missing: {layout.SUMS}"
            return
        for line in self._lines:
            if not _SUM.fullmatch(line):
                yield f"changed: {layout.SUMS} has a line that is no checksum: {quoted(line)}"
        for name in sorted({*self._digests, *self.names, layout.MANIFEST} - {layout.SUMS}):
            if name not in self._members:
                yield f"missing: {name}"
            elif name not in self._digests:
                yield f"extra: {name}"
            elif not self.is_intact(name):
                yield f"changed: {name}"
            elif name == layout.MANIFEST and not self.manifest:
                yield f"changed: {name} gives no format version"

    @cached_property
    def _lines(self) -> list[str]:
        return list(filter(None, self._index(layout.SUMS).split("\n")))

    @cached_property
    def _digests(self) -> dict[str, str]:
        return listed_sums(self._lines)

    def _index(self, name: str) -> str:
        """Empty if it is missing or damaged, which `differences` then reports."""
        try:
            with self._members[name]() as file:
                return file.read(_INDEX_BYTES).decode()
        except (KeyError, *DAMAGE):
            return ""

    def _manifest(self) -> dict[str, Any]:
        try:
            manifest = json.loads(self._index(layout.MANIFEST))
            version, versions = int(manifest["format_version"]), dict(manifest.get("versions", {}))
        except (ValueError, TypeError, KeyError, OverflowError, RecursionError):
            return {}
        if version > FORMAT_VERSION:
            raise InputError(
                f"its format, {version}, is newer than this coingame reads "
                f"({FORMAT_VERSION}); upgrade coingame"
            )
        return dict(manifest, format_version=version, versions=versions)
