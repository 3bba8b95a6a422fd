"""A user's `file.py:function`."""

import functools
import gc
import os
import pickle
import random
import sys
import unicodedata
from collections.abc import Callable
from pathlib import Path
from types import ModuleType
from typing import Any, NamedTuple

import numpy as np

from coingame._reading import limits
from coingame._reading.errors import InputError, explained, located, quoted, suggestion
from coingame._reading.files import read_bytes
from coingame._study.user_modules import UserModule, forget_modules, frozen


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


def watch_generators() -> Callable[[], bool]:
    """The function that it gives tells whether any that exists now has been drawn from since."""
    kinds = {random.Random, np.random.RandomState, np.random.Generator}
    every = [thing for thing in gc.get_objects() if type(thing) in kinds]

    def states() -> bytes:
        return pickle.dumps([random.getstate(), np.random.get_state(), _seeds, every])

    before = states()
    return lambda: states() != before


def load_function(reference: str) -> Callable[..., Any]:
    """The function, with its `reference` as an attribute."""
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
    """So that a bootstrap, or seaborn's error bands, are the same on every run.

    It is done once, or loading a second file would undo a seed that the first had set.
    """
    random.seed(0)
    np.random.seed(0)
    _seeds[:], process = [np.random.SeedSequence(0)], os.getpid()

    def seeded(seed: Any = None) -> np.random.Generator:
        is_worker = os.getpid() != process  # Forked workers would all make the same draws.
        return _default_rng(_seeds[0].spawn(1)[0] if seed is None and not is_worker else seed)

    np.random.default_rng = seeded
