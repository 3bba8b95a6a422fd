"""Split a grid into jobs of bounded cost, in a way that small edits barely change.

A grid that is too costly is halved along one axis, by one bit of a hash of each value or row. A new
cap or row therefore changes only the shard that it falls into, and the halves are grids themselves.
"""

import hashlib
from collections import Counter
from collections.abc import Iterator
from dataclasses import replace
from functools import cache

from coingame._run.cost import SHARING, Workload
from coingame._study.grid import ROW

_SECONDS = 10  # A shard's two jobs take about two seconds to start.
_SECONDS_WITHIN_A_FAMILY = 30
_MEMORY_MB = 450
# Lists grow a row at a time, and a new row should leave most alone. A hash splits a few rows
# unevenly, so those are halved more often.
_HALVINGS, _FEW_ROWS, _HALVINGS_OF_A_FEW = 2, range(3, 32), 4
_CHEAP_PASSES = 0.1  # Seconds. Passes that take less are not worth keeping together.


def split(work: Workload) -> Iterator[Workload]:
    hash_of_row = cache(lambda number: _hash(repr(work.grid.rows[number])))

    def hashes(part: Workload, name: str) -> Iterator[int]:
        """Rows that share a costly pass stay together while there is another way to split."""
        if name != ROW:
            return (_hash(str(value)) for value in part.grid.axes[name])
        if _repeats_little(part) or len(part.families) == 1:
            return map(hash_of_row, part.grid.axes[ROW])
        of_family = {family: _hash(family) for family in part.families}
        return (of_family[part.row_families[number]] for number in part.grid.axes[ROW])

    def parts(part: Workload, depths: Counter[str]) -> Iterator[Workload]:
        if (name := _axis_to_split(part, depths[ROW])) is None:
            yield part
            return
        halves: tuple[list[object], list[object]] = [], []
        for value, bits in zip(part.grid.axes[name], hashes(part, name), strict=True):
            halves[bits >> depths[name] & 1].append(value)
        for half in filter(None, halves):
            grid = part.grid.restricted(name, tuple(half))
            yield from parts(replace(part, grid=grid), depths + Counter([name]))

    return parts(work, Counter())


def _hash(text: str) -> int:
    return int.from_bytes(hashlib.sha256(text.encode()).digest(), "big")


def _repeats_little(work: Workload) -> bool:
    return bool(work.general_size) or work.passes().seconds < _CHEAP_PASSES


def _axis_to_split(work: Workload, halvings: int) -> str | None:
    """The axis to halve, or None if this is cheap enough. Those that share a pass come last."""
    rows = work.grid.rows_in_use  # Under two names, one game may be there twice.
    varying = [n for n in work.grid.varying if n != ROW or any(row != rows[0] for row in rows)]
    if not varying:
        return None
    sharing = [] if work.general_size else list(SHARING)
    if ROW in varying and len(work.families) == 1 and not _repeats_little(work):
        sharing.append(ROW)
    apart = [name for name in varying if name not in sharing]
    if ROW in apart and halvings < (_HALVINGS_OF_A_FEW if len(rows) in _FEW_ROWS else _HALVINGS):
        return ROW
    solving, passes = work.solving(), work.passes()
    seconds = solving.seconds + (work.simulating().seconds if work.info.games else 0)
    if apart:
        return apart[0] if seconds > _SECONDS or solving.memory_mb > _MEMORY_MB else None
    # Both halves would pay for the pass, so only the rest can shrink.
    is_long = seconds - 2 * passes.seconds > _SECONDS_WITHIN_A_FAMILY
    is_large = solving.memory_mb - passes.memory_mb > _MEMORY_MB
    return next(name for name in sharing if name in varying) if is_long or is_large else None
