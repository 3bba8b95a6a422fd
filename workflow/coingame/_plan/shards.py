"""Split a grid into jobs of bounded cost, in a way that small edits barely change.

A grid that is too costly is halved along one axis, by one bit of a hash of each value. A new cap
therefore changes only the shard that it falls into, and the halves are grids themselves.
"""

import hashlib
from collections.abc import Iterator
from dataclasses import replace

from coingame._plan.cost import Work

# Splitting on the last three repeats a backward pass, so they are tried last.
_APART = ("max_coins", "min_coins", "p_heads", "draw_value")
_SHARING = ("opponent_rate", "head_start", "turns")
_SECONDS = 30
_MEMORY_MB = 450
_GAMES_ACROSS_CAPS = 150  # Keeps caps apart even when they are cheap, so that adding one is too.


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
    varying = work.grid.varying
    if "max_coins" in varying and work.grid.size > _GAMES_ACROSS_CAPS:
        return "max_coins"
    name = next((name for name in _APART + _SHARING if name in varying), None)
    if name is None:
        return None
    solving, passes = work.solving(), work.passes()
    seconds = solving.seconds + (work.simulating().seconds if work.games else 0)
    memory = solving.memory_mb
    if name in _SHARING:  # Both halves would pay for the pass, so only the rest can shrink.
        seconds, memory = seconds - 2 * passes.seconds, memory - passes.memory_mb
    return name if seconds > _SECONDS or memory > _MEMORY_MB else None
