"""Notice the files that a user's code opens, so that a result is redone when they change."""

import os
import site
import sys
import sysconfig
from collections.abc import Iterable
from contextlib import suppress
from importlib.util import source_from_cache
from pathlib import Path
from typing import Any

from coingame._disk.digests import sha256
from coingame._disk.folder import INPUTS, WORK, Folder
from coingame._disk.inputs import copied
from coingame._reading.files import absolute
from coingame._reading.user_modules import loaded_files

_WRITES = os.O_WRONLY | os.O_TRUNC | os.O_EXCL
_FONTS = ".ttf", ".ttc", ".otf", ".afm"


class Reads:
    """`known` are the files that are watched already."""

    def __init__(self, folder: Folder, known: Iterable[Path]) -> None:
        self._folder, self._software = folder, _software()
        self._seen = {path.resolve() for path in known}
        self._checksums: dict[Path, str] = {}
        sys.addaudithook(self._hear)

    def checksums(self) -> dict[str, str]:
        """By absolute path, or for the run's copy of a file, by its name in `Config.copies`."""
        heard, work = sorted(self._checksums.items()), (self._folder.root / WORK).resolve()
        copies, found = copied(self._folder) or {}, dict[str, str]()
        for path, checksum in heard:
            if path.is_relative_to(work / INPUTS):
                if (name := path.relative_to(work).as_posix()) in copies:  # A job saved any other.
                    found[name] = copies[name]
            elif path.exists():
                found[str(path)] = checksum
        return found

    def _hear(self, event: str, arguments: tuple[Any, ...]) -> None:
        if event != "open" or not loaded_files or isinstance(arguments[0], int):
            return
        with suppress(OSError, ValueError):  # Whoever opens the file meets the same fault.
            path, is_written = absolute(os.fsdecode(arguments[0])), arguments[2] & _WRITES
            if path.parent.name == "__pycache__":  # Bytecode stands for its source.
                path = Path(source_from_cache(path))
            if (real := path.resolve()) not in self._seen and (is_written or path.is_file()):
                self._seen.add(real)
                if not is_written and not self._is_software(real):
                    self._checksums[path] = sha256(path)

    def _is_software(self, path: Path) -> bool:
        is_installed = "site-packages" in path.parts or path.suffix.lower() in _FONTS
        return is_installed or any(map(path.is_relative_to, self._software))


def _software() -> list[Path]:
    """Where the system, Python and its libraries keep their own files."""
    home = Path.home()
    folders = [
        *("/etc", "/proc", "/sys", "/usr/lib", "/usr/share", "/System"),
        *(f"{home}/{name}" for name in (".cache", ".config", ".matplotlib", "Library/Caches")),
        *map(os.getenv, ("XDG_CACHE_HOME", "XDG_CONFIG_HOME", "MPLCONFIGDIR", "NUMBA_CACHE_DIR")),
        *(sysconfig.get_path("stdlib"), f"{sys.base_prefix}/share", *site.getsitepackages()),
        str(Path(__file__).parents[1]),
    ]
    return [Path(folder).resolve() for folder in folders if folder]
