"""The user's files that a config names, read once, so that edits during a run cannot reach it."""

import ast
import os
from collections.abc import Iterable, Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cache
from pathlib import Path

from coingame._game.asking import keywords_of
from coingame._reading import limits
from coingame._reading.errors import InputError, quoted
from coingame._reading.files import absolute, digest_of, read_bytes
from coingame._study.user_code import UserModule, load_function, split_reference
from coingame._study.worker import Worker

INPUTS = "inputs"  # Beside a resolved config, the user's files as they were when it ran.


@dataclass(frozen=True)
class UserFile:
    """A file, or a function in one. `contents` has it and all that it imports, by name."""

    name: str  # Its path from the folder in which the user's functions run.
    contents: dict[str, bytes]
    paths: tuple[Path, ...]  # Where each of `contents` was read.
    function: str | None = None

    @property
    def reference(self) -> str:
        return f"{self.name}:{self.function}" if self.function else self.name

    @property
    def resolved(self) -> str:
        """Its reference as a resolved config writes it."""
        return f"{INPUTS}/{self.reference}"


@dataclass(frozen=True)
class Reader:
    """Reads the files that a config names. If `confined`, none may be outside its `folder`."""

    folder: Path
    home: Path
    confined: bool = False

    def file(self, written: str) -> UserFile:
        return self._read(self._path(written), None)

    def function(self, written: str) -> UserFile:
        file, function = split_reference(written)
        return self._read(self._path(file), function)

    def functions_at_home(self, references: Iterable[str]) -> dict[str, UserFile]:
        """The functions among these that exist. Names start from `home`, as in an archive."""
        reader = replace(self, folder=self.home)
        paths = {reference: self.home / split_reference(reference)[0] for reference in references}
        found = (r for r, path in paths.items() if self._is_at_home(path) and os.path.isfile(path))  # noqa: PTH113
        return {reference: reader.function(reference) for reference in found}

    def data(self, written: str) -> list[UserFile]:
        """A file that functions open by its path, or a whole folder of them."""
        return [self._read(file, None) for file in self.files_at(self.home / self.at_home(written))]

    def at_home(self, written: str) -> str:
        """A path from `home`, where there need be no file yet."""
        if not self._is_at_home(path := self._path(written)):
            raise InputError(f"{quoted(written)} is outside the config's folder; move it in")
        return Path(os.path.relpath(path, self.home)).as_posix()

    def files_at(self, path: Path) -> Iterator[Path]:
        """The path itself, or the files in that folder that are not hidden."""
        if not self._allowed(path).is_dir():
            yield path
        for part in sorted(path.glob("[!.]*")):
            if part.exists() and part.name != "__pycache__" and not _is_circular(part):
                yield from self.files_at(part)

    def _path(self, written: str) -> Path:
        name = written.replace("\\", "/")
        return self._allowed(
            Path.home() / name[2:] if name.startswith("~/") else self.folder / name
        )

    def _is_at_home(self, path: Path) -> bool:
        return absolute(path).is_relative_to(absolute(self.home))

    def _read(self, path: Path, function: str | None) -> UserFile:
        contents, root = {path: self._content(path)}, path.parent
        if function:
            module = UserModule(path, self.home)
            contents, root = {file: self._content(file) for file in module.files}, module.root
        # Tables print this name, so it shows no path, and stays the same if the file is edited.
        written = path.relative_to(self.folder) if path.is_relative_to(self.folder) else path
        place = Path("elsewhere", digest_of(written.parent.as_posix())[:12])
        if self._is_at_home(root):
            place = Path(os.path.relpath(root, self.home))
        named = {(place / f.relative_to(root)).as_posix(): c for f, c in contents.items()}
        paths = tuple(contents) if function else (path.resolve(),)
        return UserFile(next(iter(named)), named, paths, function)

    def _content(self, path: Path) -> bytes:
        return read_bytes(self._allowed(path), limits.TABLE_BYTES)

    def _allowed(self, path: Path) -> Path:
        if self.confined and not path.resolve().is_relative_to(self.folder.resolve()):
            raise InputError(f"the path {quoted(path.name)} escapes the archive; do not rerun it")
        return path


def functions_among(parameters: Mapping[str, object]) -> dict[str, UserFile]:
    return {name: value for name, value in parameters.items() if isinstance(value, UserFile)}


def contents_of(files: Iterable[UserFile]) -> dict[str, bytes]:
    return dict(sorted(item for file in files for item in file.contents.items()))


def docstrings(*groups: Iterable[UserFile]) -> dict[str, str]:
    """Each function's first paragraph, as one line, read without running any code."""
    functions = (file for files in groups for file in files if file.function)
    return {f.reference: _docstrings(f.contents[f.name]).get(f.function, "") for f in functions}


@cache
def _docstrings(source: bytes) -> dict[str | None, str]:
    with suppress(SyntaxError, ValueError):  # Whoever loads the file reports that.
        return {
            node.name: " ".join((ast.get_docstring(node) or "").partition("\n\n")[0].split())
            for node in ast.parse(source).body
            if isinstance(node, ast.FunctionDef)
        }
    return {}


def _is_circular(folder: Path) -> bool:
    """Whether it is a link back to a folder that it is in."""
    return any(map(folder.samefile, folder.absolute().parents))


def keywords(functions: Iterable[UserFile], worker: Worker) -> set[str]:
    """`keywords_of` these functions."""
    references = [file.reference for file in functions]
    return worker.call("importing your code", _keywords, references) if references else set()


def _keywords(references: list[str]) -> set[str]:
    return keywords_of(map(load_function, references))
