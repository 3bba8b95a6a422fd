"""Split a grid into jobs of bounded cost, in a way that small edits barely change.

A grid that is too costly is halved along one axis, by one bit of a hash of each value. A new cap
therefore changes only the shard that it falls into, and the halves are grids themselves.
"""

import hashlib
from collections.abc import Iterator
from dataclasses import replace

from coingame._plan.cost import SHARING, Work

_SECONDS = 10  # A shard's two jobs take about two seconds to start.
_SECONDS_WITHIN_A_FAMILY = 30
_MEMORY_MB = 450


def split(work: Work, depths: dict[str, int] | None = None) -> Iterator[Work]:
    depths = depths or {}
    name = _axis_to_split(work)
    if name is None:
        yield work
        return
    depth = depths.get(name, 0)
    halves: tuple[list[object], list[object]] = [], []
    for value in work.grid.axes[name]:
        digest = int.from_bytes(hashlib.sha256(str(value).encode()).digest(), "big")
        halves[digest >> depth & 1].append(value)
    for half in filter(None, halves):
        part = replace(work, grid=work.grid.restricted(name, tuple(half)))
        yield from split(part, depths | {name: depth + 1})


def _axis_to_split(work: Work) -> str | None:
    """Splitting where games share a backward pass repeats it, so those axes come last."""
    varying = work.grid.varying
    apart = [name for name in varying if work.general_size or name not in SHARING]
    if not varying:
        return None
    solving, passes = work.solving(), work.passes()
    seconds = solving.seconds + (work.simulating().seconds if work.games else 0)
    if apart:
        return apart[0] if seconds > _SECONDS or solving.memory_mb > _MEMORY_MB else None
    # Both halves would pay for the pass, so only the rest can shrink.
    is_long = seconds - 2 * passes.seconds > _SECONDS_WITHIN_A_FAMILY
    is_large = solving.memory_mb - passes.memory_mb > _MEMORY_MB
    return next(name for name in SHARING if name in varying) if is_long or is_large else None
