"""Tell whether anything that some objects hold has changed."""

import functools
import gc
import hashlib
import pickle
from collections.abc import Callable
from contextlib import suppress
from types import FunctionType, ModuleType, SimpleNamespace
from typing import Any

_CACHE = type(functools.cache(len))


def watch(things: Callable[[], object], is_open: Callable[[Any], bool]) -> Callable[[], bool]:
    """Returns a function that tells if the `things` have changed since, or may have.

    It looks into a class or a module only if that `is_open`. A `functools` cache may gain entries,
    since it keys them by all their arguments, but those that it has must stay as they are.
    """
    entries: dict[object, list[object]] = {}

    class Pickler(pickle.Pickler):
        def reducer_override(self, thing: Any) -> Any:
            if thing is list:
                return NotImplemented
            if isinstance(thing, type | ModuleType):
                names = vars(thing).items() if is_open(thing) else []
                return list, (), [id(thing), *(pair for pair in names if pair[0][:2] != "__")]
            if isinstance(thing, FunctionType):
                defaults = thing.__defaults__, thing.__kwdefaults__
                return list, (), [id(thing), thing.__closure__, defaults, vars(thing)]
            if isinstance(thing, _CACHE):
                results, is_a_variable = _held_by(thing)
                return list, (), [entries.setdefault(thing, results), is_a_variable]
            if type(thing).__module__.startswith("coingame."):  # Ours only fill in what they know.
                return list, (), [id(thing)]
            with suppress(Exception):
                if isinstance(parts := thing.__reduce_ex__(4), tuple):
                    return parts
            return list, (), gc.get_referents(thing)

    def snapshot() -> object:
        digest = hashlib.sha256()
        with suppress(Exception):
            Pickler(SimpleNamespace(write=digest.update), protocol=4).dump(things())
            return digest.digest()
        return object()  # This equals no other.

    before = snapshot()
    return lambda: snapshot() != before


def _held_by(cache: object) -> tuple[list[object], bool]:
    """All that a cache refers to, and whether it serves as a variable: one dict for no arguments.

    Its last two dicts are its table, and its attributes. A bounded one holds its results itself.
    """
    held = gc.get_referents(cache)
    *own, table, _ = (part for part in held if type(part) is dict)
    is_a_variable = () in table and (bool(own) or type(table[()]) is dict)
    return [*table.values(), *(part for part in held if part is not table)], is_a_variable
