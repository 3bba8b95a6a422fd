"""Compile loops with Numba, but only once there is enough work to be worth the wait."""

import hashlib
import os
import pickle
import sys
from collections.abc import Callable, Sequence
from functools import cached_property
from pathlib import Path
from types import CodeType
from typing import Any

Function = Callable[..., Any]

# Kernels compile these in. They are here since an edit to this module renews every kernel's cache.
TIE = 1e-13  # Floats this close, relatively, count as equal.
NEGLIGIBLE = 1e-300  # Smaller chances become 0, since subnormal floats are slow and inexact.
PRIME = 2**20 - 3  # A float holds the sum of `limits.OUTCOMES` products of residues exactly.
# Python sums this many terms in about the time that it takes to load Numba, or one more kernel.
_WORTH_NUMBA, _WORTH_A_KERNEL = 200_000, 10_000
_THIS_MODULE = sys._getframe().f_code


class Kernel:
    """A loop that gives the same bits interpreted or compiled: there is no fastmath.

    Make it at the top level of the module that defines all its functions and constants, since
    that module's code is what names the machine code in the cache.
    """

    def __init__(
        self, loop: Function, helpers: Sequence[Function] = (), leaves: Sequence[Function] = ()
    ) -> None:
        """`loop` may call `helpers`, and `leaves`, which are helpers that make no new arrays."""
        self._leaves = leaves
        self.loop = loop
        self._helpers = helpers
        self._module = sys._getframe(1).f_code  # What runs, even if the file has since changed.
        self._work = 0.0

    def suited_to(self, work: float) -> Function:
        self._work += work
        enough = _WORTH_A_KERNEL if "numba" in sys.modules else _WORTH_NUMBA
        return self.loop if self._work < enough else self.compiled

    def compiled(self, *arguments: Any) -> Any:
        try:
            return self._dispatcher(*arguments)
        except (EOFError, pickle.UnpicklingError):  # A crash can leave a cached file cut short.
            self._dispatcher.recompile()
            return self._dispatcher(*arguments)

    @cached_property
    def _dispatcher(self) -> Any:
        import numba
        from numba.extending import register_jitable

        for helper in self._helpers:
            register_jitable(helper)
        for leaf in self._leaves:  # Counting references would take a third of the time.
            register_jitable(_nrt=False)(leaf)
        usual, numba.config.CACHE_DIR = numba.config.CACHE_DIR, self._cache_folder()
        try:
            return numba.njit(self.loop, cache=True)
        except RuntimeError:  # There is nowhere to write.
            return numba.njit(self.loop)
        finally:
            numba.config.CACHE_DIR = usual

    def _cache_folder(self) -> str:
        """One for each processor and version of the code.

        Two types of processor that fill one folder at once can confuse its index. And Numba goes
        by the source on disk, which may have been edited since this process imported it.
        """
        from llvmlite import binding

        processor = binding.get_host_cpu_name(), binding.get_host_cpu_features().flatten()
        key = repr([processor, _content(_THIS_MODULE), _content(self._module)])
        home = Path(os.environ.get("XDG_CACHE_HOME") or os.path.expanduser("~/.cache"))  # noqa: PTH111
        # Where the user's code runs, NUMBA_CACHE_DIR is a scratch folder.
        chosen = os.environ.get("COINGAME_NUMBA_CACHE_DIR", os.environ.get("NUMBA_CACHE_DIR"))
        cache = chosen or home / "coingame"
        return str(Path(cache, hashlib.sha256(key.encode()).hexdigest()[:16]))


def _content(code: CodeType) -> object:
    """What `code` does, without where its file lies or which lines it stands on."""
    constants = [_content(c) if isinstance(c, CodeType) else c for c in code.co_consts]
    return code.co_code, code.co_names, code.co_varnames, constants
