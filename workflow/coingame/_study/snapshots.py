"""A digest of all that some objects hold, to tell later whether any of it has changed."""

import functools
import gc
import hashlib
import pickle
from collections.abc import Callable
from contextlib import suppress
from types import FunctionType, ModuleType, SimpleNamespace
from typing import Any

_CACHE = type(functools.cache(len))


def snapshot(things: object, is_open: Callable[[Any], bool]) -> object:
    """It looks into a class or a module only if that `is_open`. If it fails, it equals no other."""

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
            if isinstance(thing, _CACHE):  # It has all arguments in its keys, so it may grow.
                kept = _kept_by(thing)
                return list, (), [k for k in kept if type(k).__hash__ is None or is_open(type(k))]
            with suppress(Exception):
                if isinstance(parts := thing.__reduce_ex__(4), tuple):
                    return parts
            return list, (), gc.get_referents(thing)

    digest = hashlib.sha256()
    with suppress(Exception):
        Pickler(SimpleNamespace(write=digest.update), protocol=4).dump(things)
        return digest.digest()
    return object()


def _kept_by(cache: object) -> list[object]:
    """The results that a `functools` cache holds, and its attributes."""
    held = gc.get_referents(cache)
    table = [part for part in held if type(part) is dict][-2]
    return [*table.values(), *(part for part in held if part is not table)]
