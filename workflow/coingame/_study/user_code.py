"""Load a user's `file.py:function`, under the name that Python would give its module.

Pickles, worker processes and libraries' caches find a function again by that name.
"""

import functools
import gc
import os
import random
import sys
import unicodedata
from collections.abc import Callable, Sequence
from contextlib import chdir
from functools import cached_property
from importlib import import_module
from importlib.machinery import ModuleSpec, PathFinder, SourceFileLoader
from importlib.util import spec_from_file_location
from itertools import takewhile
from pathlib import Path
from types import CodeType, ModuleType
from typing import Any, NamedTuple

import numpy as np

from coingame._reading import limits
from coingame._reading.errors import (
    InputError,
    explained,
    is_installed,
    located,
    quoted,
    suggestion,
)
from coingame._reading.files import absolute, read_bytes
from coingame._study.reachable import imported_by, top_level_imports
from coingame._study.snapshots import watch

loaded_files: set[str] = set()
frozen: dict[Path, Path] = {}  # A run's copy of each file, which is read in its place.


def source_of(file: str | Path) -> bytes:
    return frozen.get(Path(file), Path(file)).read_bytes()


def _loaded_since() -> dict[str, ModuleType]:
    names = sys.modules.keys() - _FINDER.loaded_before if _FINDER.current else []
    return {name: sys.modules[name] for name in names}


def forget_modules() -> None:
    """Drop the user's modules from `sys.modules`. Libraries stay."""
    for name, module in _loaded_since().items():
        if name.partition(".")[0] in _FINDER.locations or _is_the_users(module):
            del sys.modules[name]
    _FINDER.shelved.clear()


class UserModule:
    """A user's file. It may import those beside it, and the rest of any package that it is in."""

    def __init__(self, path: Path, home: Path) -> None:
        """`home` is the folder that Python would be started in."""
        self.path, home = absolute(path), absolute(home)
        is_importable = self.path.suffixes == [".py"]
        self.locations: dict[str, Path] = {}  # A file or a folder, for each top-level name it uses.
        self._settle(list(takewhile(_is_package, self.path.parents)) if is_importable else [])
        # Python that is started in a package's folder takes it for a plain one. So do we, unless
        # the file imports from that package.
        if home in self._packages and home / "__init__.py" not in self._with_imports([self.path]):
            self._settle([folder for folder in self._packages if home in folder.parents])

    def _settle(self, packages: list[Path]) -> None:
        """`packages` are the folders around it that count as such, from the innermost."""
        self._packages = packages
        self.root = (packages or [self.path])[-1].parent  # It would be on Python's path.
        self._folders = [self.root, self.path.parent]  # Absolute imports look in the last first.

    @cached_property
    def files(self) -> list[Path]:
        """Itself, and then all the user's other files that importing it runs."""
        found = self._with_imports([self.path, *(p / "__init__.py" for p in self._packages)])
        return [self.path, *(file for file in found if file != self.path)]

    def _with_imports(self, entries: list[Path]) -> list[Path]:
        """`entries`, and all the user's files that they import, however indirectly."""
        found, waiting = set(), list(entries)
        while waiting:
            if (file := waiting.pop()) not in found:
                found.add(file)
                for folder in self._folders:
                    imported = imported_by(file, folder, source_of(file))
                    waiting += filter(self._is_the_users, imported)
        return sorted(found)

    def _is_the_users(self, file: Path) -> bool:
        ours = (folder / "coingame" for folder in self._folders)
        return file.is_relative_to(self.root) and not any(map(file.is_relative_to, ours))

    def load(self) -> ModuleType:
        wanted = {name for file in self.files for name in top_level_imports(source_of(file))}
        wanted -= sys.stdlib_module_names
        places = (
            folder / file.relative_to(folder).parts[0]
            for folder in self._folders
            for file in self.files[1:]
            if file.is_relative_to(folder)
        )
        self.locations = {_stem(place): place for place in places if _stem(place) in wanted}
        if clashes := self.locations.keys() & (sys.modules.keys() - _FINDER.locations.keys()):
            raise ImportError(f"your {min(clashes)} has the name of a library that is in use")
        top, *rest = self.path.relative_to(self.root).parts
        name = self._free_name(self.root / top)
        self.locations[name] = self.root / top
        self.enter()
        parts = [name, *(part.removesuffix(".py") for part in rest if part != "__init__.py")]
        return import_module(".".join(parts))

    def _free_name(self, place: Path) -> str:
        """The name of this file or package, with underscores if that already means something."""
        name = _stem(place).replace(".", "_")
        if self.locations.get(name) != place:
            while name in self.locations or _is_taken(name):
                name += "_"
        return name

    def enter(self) -> None:
        """Make its names mean its own files, though another folder's may have the same."""
        if _FINDER.current is not self:
            _FINDER.switch_to(self, list(map(str, dict.fromkeys(self._folders[::-1]))))


def _is_package(folder: Path) -> bool:
    return folder.name.isidentifier() and (folder / "__init__.py").is_file()


def _stem(place: Path) -> str:
    return place.name.removesuffix(".py")


def _is_taken(name: str) -> bool:
    """Whether Python or a library has a module of this name, as with `random`."""
    if name in _FINDER.locations:
        return False
    # Snakemake's process has the working folder on its path, and so may a command's.
    libraries = [f for f in sys.path if f not in [*_FINDER.folders, "", str(Path.cwd())]]
    spec = PathFinder.find_spec(name, libraries)
    return name in sys.stdlib_module_names or name in sys.modules or bool(spec and spec.origin)


class _Finder:
    """Puts first only what users' files import, so the rest of their folder shadows nothing."""

    def __init__(self) -> None:
        self.current: UserModule | None = None
        self.locations: dict[str, Path] = {}  # Of all the modules that have been entered.
        self.folders: list[str] = []  # At the end of sys.path, which worker processes inherit.
        self.loaded_before: set[str] = set()  # The names in sys.modules when it was first used.
        self.shelved: dict[tuple[str, Path], dict[str, ModuleType]] = {}

    def switch_to(self, module: UserModule, folders: list[str]) -> None:
        for name, place in module.locations.items():
            if (before := self.locations.setdefault(name, place)) != place:
                family = [other for other in sys.modules if other.partition(".")[0] == name]
                self.shelved[name, before] = {other: sys.modules.pop(other) for other in family}
                sys.modules.update(self.shelved.pop((name, place), {}))
                self.locations[name] = place
        others = [folder for folder in sys.path if folder not in self.folders]
        self.current, self.folders = module, [f for f in folders if f not in others]
        sys.path[:] = others + self.folders
        if self not in sys.meta_path:
            sys.meta_path.insert(0, self)
            self.loaded_before = set(sys.modules)

    def find_spec(
        self, name: str, path: Sequence[str] | None, _target: object = None
    ) -> ModuleSpec | None:
        if (place := self.locations.get(name.partition(".")[0])) is None:
            return None
        if path is not None:  # Within a package.
            spec = PathFinder.find_spec(name, path)
            if spec and spec.origin and spec.origin.endswith(".py"):
                spec.loader = _FromSource(name, spec.origin)
            return spec
        if (file := place / "__init__.py" if place.is_dir() else place).exists():
            return spec_from_file_location(name, file, loader=_FromSource(name, str(file)))
        return PathFinder.find_spec(name, [str(place.parent)])


class _FromSource(SourceFileLoader):
    """Loads a user's file from its source. Cached bytecode goes by date, and can hide an edit."""

    def get_code(self, fullname: str) -> CodeType:
        loaded_files.add(self.path)
        return self.source_to_code(source_of(self.path), self.path)


_FINDER = _Finder()


def split_reference(reference: str) -> tuple[str, str]:
    file, _, function = (part.strip() for part in reference.rpartition(":"))
    if not file or not function.isidentifier():
        raise InputError(f"{quoted(reference)} names no function; write it like rules.py:careful")
    return file, unicodedata.normalize("NFKC", function)  # As Python reads a name.


class Home(NamedTuple):
    """Where a run calls the user's functions: in their own folder, as plain Python would.

    Their code is read from the run's copy, so that an edit cannot reach a run that is under way.
    """

    folder: Path
    copies: Path
    originals: dict[str, Path]  # Of each file in `copies`, by its name there.
    listed: frozenset[str] = frozenset()  # Those under `files`, which functions open themselves.


_home = Home(Path(), Path(), {})
_default_rng = np.random.default_rng
_seeds: list[np.random.SeedSequence] = []  # The one that unseeded generators are spawned from.


def enter(home: Home) -> None:
    global _home
    _home = home
    frozen.update({original: home.copies / name for name, original in home.originals.items()})
    # Numba's cache misses an edit to any file but the function's own, so it lasts for one run.
    os.environ.setdefault("COINGAME_NUMBA_CACHE_DIR", os.environ.get("NUMBA_CACHE_DIR", ""))
    os.environ["NUMBA_CACHE_DIR"] = str(home.copies / "__pycache__")
    if numba := sys.modules.get("numba"):
        numba.config.reload_config()


def home() -> Home:
    return _home


def start_afresh() -> None:
    """Forget the user's files, so that they are imported again as if for the first time."""
    _imported.cache_clear()
    _seed_generators.cache_clear()
    forget_modules()


def watch_state() -> Callable[[], bool]:
    """Returns a function that tells whether the user's code has remembered anything since.

    That is a change to whatever its modules hold, or a draw from any generator of today's.
    """
    kinds = {random.Random, np.random.RandomState, np.random.Generator}
    generators = [thing for thing in gc.get_objects() if type(thing) in kinds]

    def state() -> object:
        shelved = (module for family in _FINDER.shelved.values() for module in family.values())
        modules = {*filter(_is_the_users, _loaded_since().values()), *shelved}
        return sorted(modules, key=id), random.getstate(), np.random.get_state(), _seeds, generators

    return watch(state, _is_the_users)


def _is_the_users(thing: type | ModuleType) -> bool:
    module = sys.modules.get(thing.__module__) if isinstance(thing, type) else thing
    return not is_installed(_file_of(module))


def _file_of(module: object) -> str:
    return getattr(module, "__dict__", {}).get("__file__") or "<built in>"


def load_function(reference: str) -> Callable[..., Any]:
    """Import `file.py:function`, and give the function, with that `reference` as an attribute."""
    file, name = split_reference(reference)
    path = _home.originals.get(file, _home.folder / file)
    read_bytes(frozen.get(path, path), limits.TABLE_BYTES)  # For its message, if there is none.
    with located(reference):
        source, module = _imported(path.absolute())
        if not callable(function := vars(module).get(name)):
            functions = [key for key, value in vars(module).items() if callable(value)]
            fix = suggestion(name, functions) if functions else f"define {name}"
            raise InputError(f"the file has no function {name!r}; {fix}")
    labelled: Any = functools.partial(_called, source, function)  # This can be pickled.
    functools.update_wrapper(labelled, function)
    labelled.reference, labelled.__name__ = reference, name
    return labelled  # type: ignore[no-any-return]


def load_as_a_guest(home: Home, reference: str) -> Callable[..., Any]:
    """`load_function` for a notebook, whose folder, modules and generators stay as they are."""
    global _home, _FINDER
    files = set(map(str, home.originals.values()))
    hosts = {n: m for n, m in sys.modules.items() if _file_of(m) in files}
    usual = _home, _FINDER, sys.path[:], sys.meta_path[:], np.random.default_rng
    states, copies = (random.getstate(), np.random.get_state()), dict(frozen)
    _home, _FINDER = home, _Finder()
    frozen.update({original: home.copies / name for name, original in home.originals.items()})
    for name in hosts:
        del sys.modules[name]
    try:
        with chdir(home.folder):
            labelled: Any = load_function(reference)
    finally:
        start_afresh()
        sys.modules.update(hosts)
        _home, _FINDER, sys.path[:], sys.meta_path[:], np.random.default_rng = usual
        random.setstate(states[0])
        np.random.set_state(states[1])
        frozen.clear()
        frozen.update(copies)

    @functools.wraps(labelled)
    def at_home(*arguments: Any, **keywords: Any) -> Any:
        with chdir(home.folder):
            return labelled.__wrapped__(*arguments, **keywords)

    return at_home


def _called(source: UserModule, function: Any, /, *arguments: Any, **keywords: Any) -> Any:
    source.enter()  # The function may import or pickle something only now.
    return function(*arguments, **keywords)


@functools.cache
def _imported(path: Path) -> tuple[UserModule, ModuleType]:
    _seed_generators()
    try:
        os.chdir(_home.folder)
        source = UserModule(path, _home.folder)
        return source, source.load()
    except (Exception, SystemExit) as error:
        raise InputError(f"loading it raised {explained(error)}") from error


@functools.cache
def _seed_generators() -> None:
    """Seed Python's and NumPy's generators, so that a bootstrap is the same on every run.

    It is done once, or loading a second file would undo a seed that the first had set.
    """
    random.seed(0)
    np.random.seed(0)
    _seeds[:], process = [np.random.SeedSequence(0)], os.getpid()

    def seeded(seed: Any = None) -> np.random.Generator:
        is_worker = os.getpid() != process  # Forked workers would all make the same draws.
        return _default_rng(_seeds[0].spawn(1)[0] if seed is None and not is_worker else seed)

    np.random.default_rng = seeded
