"""Notice what a user's code reads, so that a result is redone when that changes.

A read is named `$NAME` for an environment variable, `path/` for the list of a folder's files, or
by a file's path. A path is from the user's folder, or absolute. In that case `./path` may
stand beside it, for what the same code would read in a copy of the project.
"""

import functools
import glob
import os
import re
import sys
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import dataclass
from importlib.util import source_from_cache
from itertools import takewhile
from pathlib import Path
from threading import get_ident
from traceback import walk_stack
from types import CodeType
from typing import Any

from coingame._reading.errors import is_installed, is_standard
from coingame._reading.files import digest_of, sha256
from coingame._study.user_code import Home, loaded_files, source_of

_ABSENT = ""
_WRITES = os.O_WRONLY | os.O_TRUNC | os.O_EXCL
_EVENTS = {
    *("open", "import", "ctypes.dlopen", "sqlite3.connect", "os.listdir", "os.scandir"),
    *("subprocess.Popen", "stat", "lstat", "access", "expanduser", "__getitem__"),
}
# What libraries read for themselves: the system's files, fonts, and caches of code and of TeX.
_SOFTWARE = re.compile(
    rf"(/private)?/etc/|/(proc|sys|System|usr/lib|usr/share)/|{re.escape(sys.base_prefix)}/share/"
    r"|.*(/tex\.cache/|\.(?i:ttf|ttc|otf|afm|nbi|nbc)$)"
)
_FINDS_ITS_FOLDER = re.compile(r"__file__|cwd|resolve|absolute|(abs|real)path")
_SET_FOR_EACH_JOB = re.compile(r"SLURM_|TMPDIR")


def fingerprint(name: str, folder: Path, environment: Mapping[str, str] = os.environ) -> str:
    """What this read would find now. `folder` is the user's."""
    if name.startswith("$"):
        return digest_of(environment.get(name[1:]))
    with suppress(OSError, ValueError):
        if name.endswith("/"):
            names = {file.name for file in (folder / name).iterdir()} - {"__pycache__"}
            return digest_of(sorted(file for file in names if not file.startswith(".")))
        if (path := folder / name).exists():
            return sha256(path) if path.is_file() else "not a file"
    return _ABSENT


def unlisted(names: Iterable[str], home: Home) -> set[str]:
    """The files among these reads that the config does not name, and an archive would lack."""
    files = (n for n in set(names) if not n.startswith("./") and (home.folder / n).is_file())
    listed = {path.resolve() for path in home.originals.values()}
    return {name for name in files if (home.folder / name).resolve() not in listed}


@contextmanager
def listening(home: Home, known: Iterable[Path] = ()) -> Iterator[dict[str, str]]:
    """Yields a dict that, afterwards, has the fingerprint of each read as it was first made.

    `known` files and folders are watched already.
    """
    listener, found = _Listener(home, known), dict[str, str]()
    # These raise no audit event. Arrow and Polars pass each path that they read to expanduser.
    silent = [
        (os, "stat"),
        (os, "lstat"),
        (os, "access"),
        (os.path, "expanduser"),
        (type(os.environ), "__getitem__"),
    ]
    with ExitStack() as stack:
        for owner, name in silent:
            stack.callback(setattr, owner, name, function := getattr(owner, name))
            setattr(owner, name, _announced(function, listener))
        sys.addaudithook(listener.on_event)
        stack.callback(setattr, listener, "is_on", False)  # A hook cannot be removed.
        yield found
    found.update(listener.reads())


@dataclass
class _Heard:
    found: str  # Its fingerprint.
    date: int | None  # When it had last been changed, if it existed.
    is_sure: bool = False  # That it was read as it then stood.


class _Listener:
    def __init__(self, home: Home, known: Iterable[Path]) -> None:
        self.is_on = True
        self._home, self._environment = home.folder, dict(os.environ)
        self._known = {path.resolve() for path in [home.copies, *known]}
        self._heard: dict[tuple[Path, str], _Heard] = {}  # By path, and "/" if it was listed.
        self._variables: set[str] = set()
        self._busy: set[int] = set()  # Threads in `on_event`, whose own reads are no news.

    def reads(self) -> Iterator[tuple[str, str]]:
        code = b"".join(map(source_of, loaded_files)).decode(errors="replace")
        # Copying the whole environment reads every variable, so only those that are spelled count.
        for name in sorted(self._variables.intersection(re.findall(r"(?=['\"](\w+)['\"])", code))):
            if not _SET_FOR_EACH_JOB.match(name):
                yield f"${name}", fingerprint(f"${name}", self._home, self._environment)
                code += self._environment.get(name, "")
        for (path, slash), heard in sorted(self._heard.items()):
            now = _date(self._home / path)
            if now == heard.date or (now and heard.is_sure):  # Or the job wrote or removed it.
                yield from ((f"{name}{slash}", heard.found) for name in self._names(path, code))

    def _names(self, path: Path, code: str) -> list[str]:
        """An absolute path may be spelled out, or follow the project when that is copied."""
        if not path.is_absolute():
            return [str(path)]
        for home in self._home, self._home.resolve():
            if path.is_relative_to(home) and not re.search(f"{re.escape(str(home))}|['\"]~/", code):
                return [str(path.relative_to(home))]
        in_a_copy = f"./{os.path.relpath(path.resolve(), self._home.resolve())}"
        return [str(path), in_a_copy] if _FINDS_ITS_FOLDER.search(code) else [str(path)]

    def on_event(self, event: str, arguments: tuple[Any, ...]) -> None:
        if event in _EVENTS and self.is_on and loaded_files and get_ident() not in self._busy:
            self._busy.add(get_ident())
            try:
                with suppress(OSError, LookupError, TypeError, ValueError):  # It names no file.
                    self._interpret(event, *arguments)
            finally:
                self._busy.remove(get_ident())

    def _interpret(self, event: str, first: Any = None, *rest: Any) -> None:
        match event:
            case "open" if rest[1] & _WRITES:
                self._known.add(Path(os.fsdecode(first)).resolve())
            case "open" | "ctypes.dlopen":
                self._hear(first, is_read=True)
            case "import":  # It names a file only for a compiled module.
                self._hear(rest[0])
            case "sqlite3.connect":
                self._hear(database := re.sub(r"^file:(//)?|\?.*", "", os.fsdecode(first)))
                self._hear(f"{database}-wal")
            case "expanduser":
                for file in _dataset(Path(first).expanduser()):
                    self._hear(file, "/" if file.is_dir() else "")
            case "__getitem__":
                self._variables.add(rest[0])
            case "stat" | "lstat" | "access" if _is_called_by_the_user():
                if event != "lstat" or not Path(first).is_dir():  # `resolve` tries every parent.
                    self._hear(first)
            case "os.listdir" | "os.scandir" if _is_called_by_the_user():
                self._hear(first or ".", "/", is_read=True)
            case "subprocess.Popen" if _is_called_by_the_user():
                words = list(map(os.fsdecode, rest[0][1:]))
                for word in filter(os.path.isfile, words + " ".join(words).split()):
                    self._hear(word)

    def _hear(self, given: Any, slash: str = "", is_read: bool = False) -> None:
        """Unless it `is_read`, the path may have been named only to be written."""
        path = Path(os.fsdecode(given))
        if path.parent.name == "__pycache__" and path.suffix == ".pyc":
            path = Path(source_from_cache(path))  # Bytecode stands for its source.
        if not self._home.samefile("."):
            path = path.absolute()
        if (key := (path, slash)) not in self._heard and self._is_news(path.resolve()):
            self._heard[key] = _Heard(fingerprint(f"{path}{slash}", self._home), _date(path))
        if is_read and (heard := self._heard.get(key)) and heard.date and heard.date == _date(path):
            heard.is_sure = True

    def _is_news(self, path: Path) -> bool:
        if is_installed(str(path)) or not self._known.isdisjoint([path, *path.parents]):
            return False
        return _is_called_by_the_user() or not (_SOFTWARE.match(str(path)) or _is_library_loading())


def _date(path: Path) -> int | None:
    return path.stat().st_mtime_ns if os.path.exists(path) else None  # noqa: PTH110


def _dataset(path: Path) -> list[Path]:
    """What a library reads if it is given this file, this pattern, or this folder of parts."""
    if "*" in str(path):
        parts = list(map(Path, glob.iglob(str(path), recursive=True)))  # noqa: PTH207
        return parts + [part.parent for part in parts]
    if not path.is_dir():  # Finding no file is a read too.
        return [path]
    names = [part.name for part in path.glob("[!._]*")]  # Partitions are named like year=2017.
    is_dataset = names and all(name.endswith(".parquet") or "=" in name for name in names)
    return [path, *path.rglob("*")] if is_dataset else []


def _announced(function: Callable[..., Any], listener: _Listener) -> Callable[..., Any]:
    @functools.wraps(function)
    def announced(*arguments: Any, **keywords: Any) -> Any:
        listener.on_event(function.__name__, arguments)
        return function(*arguments, **keywords)

    return announced


def _callers() -> Iterator[CodeType]:
    codes = (frame.f_code for frame, _ in walk_stack(sys._getframe()))
    return (code for code in codes if code.co_filename != __file__)


def _is_called_by_the_user() -> bool:
    """Directly or through the standard library, and not by a library or an import."""
    for file in (code.co_filename for code in _callers()):
        if "importlib" in file or not is_standard(file):
            return not is_installed(file)
    return False


def _is_library_loading() -> bool:
    """A library reads its settings and caches then."""
    inner = takewhile(lambda code: is_installed(code.co_filename), _callers())
    return any(code.co_name == "<module>" for code in inner)
