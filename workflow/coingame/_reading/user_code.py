"""A user's `file.py:function`."""

import functools
import os
import random
import unicodedata
from collections.abc import Callable
from pathlib import Path
from types import ModuleType
from typing import Any

import numpy as np

from coingame._reading import limits
from coingame._reading.errors import InputError, located, quoted, suggestion
from coingame._reading.files import read_bytes
from coingame._reading.user_errors import explained
from coingame._reading.user_modules import UserModule


def split_reference(reference: str) -> tuple[str, str]:
    file, _, function = (part.strip() for part in reference.rpartition(":"))
    if not file or not function.isidentifier():
        raise InputError(f"{quoted(reference)} names no function; write it like rules.py:careful")
    return file, unicodedata.normalize("NFKC", function)  # As Python reads a name.


def load_function(reference: str) -> Callable[..., Any]:
    """The function, with its `reference` as an attribute."""
    file, name = split_reference(reference)
    read_bytes(Path(file), limits.TABLE_BYTES)  # For its message, if there is no such file.
    with located(reference):
        source, module = _imported(Path(file).absolute())
        functions = {key: f for key, f in vars(module).items() if callable(f)}
        if name not in functions:
            fix = suggestion(name, functions) if functions else f"define {name}"
            raise InputError(f"the file has no function {name!r}; {fix}")
    labelled: Any = functools.partial(_called, source, functions[name])  # This can be pickled.
    functools.update_wrapper(labelled, functions[name])
    labelled.reference, labelled.__name__ = reference, name
    return labelled  # type: ignore[no-any-return]


def _called(source: UserModule, function: Any, /, *arguments: Any, **keywords: Any) -> Any:
    source.enter()  # The function may import or pickle something only now.
    return function(*arguments, **keywords)


@functools.cache
def _imported(path: Path) -> tuple[UserModule, ModuleType]:
    _seed_generators()
    source = UserModule(path, Path.cwd())
    try:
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
    default_rng, seeds, process = np.random.default_rng, np.random.SeedSequence(0), os.getpid()

    def seeded(seed: Any = None) -> np.random.Generator:
        is_worker = os.getpid() != process  # Forked workers would all make the same draws.
        return default_rng(seeds.spawn(1)[0] if seed is None and not is_worker else seed)

    np.random.default_rng = seeded
