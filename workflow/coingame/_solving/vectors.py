"""Values, chances or moves, by position."""

from collections.abc import Iterator, Sequence
from itertools import chain, repeat
from typing import NamedTuple

import numpy as np

from coingame._game.moves import Array


class Vector(NamedTuple):
    """An entry for each position of one stage, from the position with the id `first` up.

    Positions beyond either end have the entry at that end. So a plain game need not store the
    endless scores at which it is already lost, or won.
    """

    first: int
    entries: Array

    @property
    def ids(self) -> range:
        return range(self.first, self.first + len(self.entries))

    def at(self, ids: Array) -> Array:
        return self.entries.take(ids - self.first, mode="clip")

    def at_or_zero(self, ids: Array) -> Array:
        """For chances of reaching positions, which are 0 beyond the ends."""
        return self.at(ids) * ((ids >= self.ids.start) & (ids < self.ids.stop))

    def nonzero(self) -> Array:
        return self.first + np.flatnonzero(self.entries)


def total(vectors: Sequence[Vector]) -> Vector:
    """The sum of vectors that are 0 beyond their ends."""
    vectors = [vector for vector in vectors if vector.entries.any()] or vectors
    ids = np.arange(min(v.ids.start for v in vectors), max(v.ids.stop for v in vectors))
    parts = np.array([vector.at_or_zero(ids) for vector in vectors])
    return Vector(int(ids[0]), parts.sum(axis=0, dtype=parts.dtype))


class VectorByTurn(NamedTuple):
    """A Vector for each turn, in one array that many games can share. The last one repeats."""

    spans: Array  # By turn: the Vector's `first`, and where its entries begin and end.
    entries: Array

    @classmethod
    def of(cls, vectors: Sequence[Vector]) -> "VectorByTurn":
        firsts, entries = zip(*vectors, strict=True)
        lengths = np.array(list(map(len, entries)))
        ends = lengths.cumsum()
        return cls(np.column_stack([firsts, ends - lengths, ends]), np.concatenate(entries))

    def on(self, index: int) -> Vector:
        """Counting from 0."""
        first, begin, end = self.spans[min(index, len(self.spans) - 1)].tolist()
        return Vector(first, self.entries[begin:end])

    def vectors(self) -> Iterator[Vector]:
        entries = self.entries
        listed = [Vector(first, entries[begin:end]) for first, begin, end in self.spans.tolist()]
        return chain(listed, repeat(listed[-1]))
