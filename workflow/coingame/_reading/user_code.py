"""A user's `file.py:function`. The file may import its neighbours."""

import functools
import os
import sys
import traceback
from collections.abc import Callable, Sequence
from importlib.machinery import ModuleSpec, PathFinder, SourceFileLoader
from importlib.util import module_from_spec, spec_from_file_location
from pathlib import Path
from types import CodeType, ModuleType
from typing import Any

from coingame._reading import limits
from coingame._reading.errors import InputError, located, quoted, suggestion
from coingame._reading.files import read_bytes
from coingame._reading.imports import imported_by, with_imports

_users_files: set[str] = set()


def split_reference(reference: str) -> tuple[str, str]:
    file, _, function = (part.strip() for part in reference.rpartition(":"))
    if not file or not function.isidentifier():
        raise InputError(f"{quoted(reference)} names no function; write it like rules.py:careful")
    return file, function


def neighbours(path: Path) -> list[Path]:
    """The user's other files that this one imports."""
    files = with_imports([path], functools.partial(imported_by, root=path.parent))
    return [file for file in files if file != path and _is_neighbour(file, path.parent)]


def _is_neighbour(file: Path, folder: Path) -> bool:
    return file.is_relative_to(folder) and not file.is_relative_to(folder / "coingame")


def load_function(reference: str, folder: Path = Path()) -> Callable[..., Any]:
    """The function, with its `reference` as an attribute."""
    file, name = split_reference(reference)
    path = (folder / file).absolute()
    source = read_bytes(folder / file, limits.TABLE_BYTES)
    with located(reference):
        functions = {key: f for key, f in vars(_module(path, source)).items() if callable(f)}
        if name not in functions:
            fix = suggestion(name, functions) if functions else f"define {name}"
            raise InputError(f"the file has no function {name!r}; {fix}")
    labelled: Any = functools.update_wrapper(functools.partial(functions[name]), functions[name])
    labelled.reference, labelled.__name__ = reference, name
    return labelled  # type: ignore[no-any-return]


def described(error: BaseException) -> str:
    """The error, and the last line of the user's own code that it came through."""
    words = f"{type(error).__name__}: {error}"
    frames = [f for f in traceback.extract_tb(error.__traceback__) if f.filename in _users_files]
    if frames:
        words += f" ({Path(frames[-1].filename).name}, line {frames[-1].lineno})"
    if isinstance(error, FileNotFoundError):
        words += ", and a run sees only the files that its config lists under `files`"
    return words


@functools.cache
def _module(path: Path, _source: bytes) -> ModuleType:
    for neighbour in neighbours(path):
        _Neighbours.offer(neighbour, path.parent)
    if "MPLBACKEND" in os.environ:  # A notebook's would stop any file that imports Matplotlib.
        os.environ["MPLBACKEND"] = "agg"
    name = f"coingame_user_{len(_users_files)}"
    spec = spec_from_file_location(name, path, loader=_FromSource(name, str(path)))
    assert spec and spec.loader
    module = sys.modules[name] = module_from_spec(spec)
    try:
        spec.loader.exec_module(module)
    except (Exception, SystemExit) as error:
        raise InputError(f"loading it raised {described(error)}; correct the file") from error
    return module


class _FromSource(SourceFileLoader):
    """Python's cache of bytecode goes by date and size, so it can hide an edit."""

    def get_code(self, fullname: str) -> CodeType:
        _users_files.add(self.path)
        return self.source_to_code(self.get_data(self.path), self.path)


class _Neighbours:
    """Finds only what users' files import, so that the rest of their folder shadows nothing."""

    folders: dict[str, Path] = {}  # noqa: RUF012

    @classmethod
    def offer(cls, file: Path, folder: Path) -> None:
        name = file.relative_to(folder).parts[0].removesuffix(".py")
        taken = name in sys.modules and name not in cls.folders
        if taken or cls.folders.setdefault(name, folder) != folder:
            raise InputError(f"it imports {name}, which is another module's name too; rename it")
        if cls not in sys.meta_path:
            sys.meta_path.insert(0, cls)

    @classmethod
    def find_spec(
        cls, name: str, path: Sequence[str] | None, _target: object = None
    ) -> ModuleSpec | None:
        folder = cls.folders.get(name.partition(".")[0])
        spec = PathFinder.find_spec(name, path or [str(folder)]) if folder else None
        if spec and spec.origin:
            spec.loader = _FromSource(name, spec.origin)
        return spec
