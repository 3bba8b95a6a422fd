"""The chance of every outcome in a graph: as a float, as an exact number, and modulo a prime."""

from collections.abc import Sequence
from functools import cached_property
from itertools import chain, compress, count
from typing import Any

import numpy as np

from coingame._game.chances import Chances, Ratio, exact_ratios
from coingame._game.moves import Array
from coingame._reading.scalars import computed, near_simple_fractions
from coingame._solve.jit import PRIME


class ChanceTable:
    """`sets` has each different move's chances. By outcome, `index` points into them all."""

    def __init__(self, by_move: Sequence[Chances]) -> None:
        distinct = dict(zip(ids := list(map(id, by_move)), by_move, strict=True))
        self.sets = list(distinct.values())
        self._sizes = np.fromiter(map(len, self.sets), int)
        which = np.fromiter(map(dict(zip(distinct, count())).__getitem__, ids), np.uint32, len(ids))
        sizes = self._sizes[which]
        self.index = (self._sizes.cumsum()[which] - sizes.cumsum()).astype(np.int32).repeat(sizes)
        self.index += np.arange(len(self.index), dtype=np.int32)

    @cached_property
    def ratios(self) -> list[Ratio]:
        return exact_ratios(self.sets)

    @cached_property
    def rounded(self) -> tuple[Array, Array, set[int]]:
        """Floats and residues, in the order of `sets`, and the denominators, without all `ratios`.

        A float of 16 or 17 digits is slow to convert, and ties only with itself. So its bits serve
        as its residue, which at worst makes a true tie doubtful.
        """
        are_floats = np.array([type(c) is tuple and type(c[0]) is float for c in self.sets])
        listed: Any = compress(self.sets, are_floats)
        given = np.fromiter(chain.from_iterable(listed), np.float64)
        floats, which = np.unique(given, return_inverse=True)
        is_short = (floats.round(12) == floats) | np.isin(floats, [*near_simple_fractions(floats)])
        ratios = [computed(chance).as_integer_ratio() for chance in floats[is_short].tolist()]
        ratios += exact_ratios(list(compress(self.sets, ~are_floats)))
        denominators = {denominator for _, denominator in ratios}
        if not is_short.all():
            denominators.add(10 ** int(17 - np.log10(floats[~is_short][0])))
        rows = np.array([floats, floats.view(int) % PRIME])
        known = np.array([[n / d for n, d in ratios], residues(ratios)])
        rows[:, is_short] = known[:, : is_short.sum()]
        both, is_float = np.empty((2, self._sizes.sum())), are_floats.repeat(self._sizes)
        both[:, is_float], both[:, ~is_float] = rows[:, which], known[:, is_short.sum() :]

        # As in exact arithmetic, each move's largest chance makes up what is missing from 1.
        firsts = self._sizes.cumsum() - self._sizes
        tops = np.flatnonzero(both[0] == np.maximum.reduceat(both[0], firsts).repeat(self._sizes))
        missing = 1 - np.add.reduceat(both, firsts, axis=1)
        both[:, tops[tops.searchsorted(firsts)]] += np.where(abs(missing) > 1e-15, missing, 0)
        return both[0], both[1] % PRIME, denominators

    def __getstate__(self) -> dict[str, Any]:
        """The ratios are quicker to make again than to store."""
        return {name: part for name, part in vars(self).items() if name != "ratios"}


def residues(ratios: Sequence[Ratio]) -> Array:
    inverses = {d: pow(d, PRIME - 2, PRIME) for d in {denominator for _, denominator in ratios}}
    return np.array([n % PRIME * inverses[d] % PRIME for n, d in ratios], float)
