"""A table of the report. One that is too wide is set in parts, so that nothing is cut off."""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

from coingame._tables.markup import shown

MOST_ROWS = 50
_LONGEST_WORD = 20  # A longer one may be broken.


class Listing(NamedTuple):
    header: Sequence[str]
    rows: list[list[str]]
    texts: set[int]  # The columns that are set to the left.
    note: str

    def parts(self, width: int) -> list["Listing"]:
        """Each at most `width` digits wide, and led by the columns that tell the rows apart."""
        columns = range(len(self.header))
        if self._width(columns) <= width:
            return [self]
        keys = list(range(next(filter(self._tell_apart, columns[1:]), len(columns))))
        widest = max(self._width([column]) for column in columns[1:] or [0])
        if self._width(keys) + widest > width:  # Too much to repeat, so the rows get numbers.
            return self._numbered()._split([0], width)
        return self._split(keys, width)

    @staticmethod
    def has_long_word(text: str) -> bool:
        return any(len(word) > _LONGEST_WORD for word in text.split())

    def _tell_apart(self, first_columns: int) -> bool:
        return len({tuple(row[:first_columns]) for row in self.rows}) == len(self.rows)

    def _split(self, keys: list[int], width: int) -> list["Listing"]:
        groups: list[list[int]] = []
        for column in range(len(keys), len(self.header)):
            if not groups or self._width([*groups[-1], column]) > width:
                groups.append(list(keys))
            groups[-1].append(column)
        return list(map(self._only, groups))

    def _only(self, columns: list[int]) -> "Listing":
        header, *rows = ([row[column] for column in columns] for row in (self.header, *self.rows))
        texts = {place for place, column in enumerate(columns) if column in self.texts}
        return Listing(header, rows, texts, self.note)

    def _numbered(self) -> "Listing":
        rows = [[str(number), *row] for number, row in enumerate(self.rows, start=1)]
        return Listing(["row", *self.header], rows, {i + 1 for i in self.texts}, self.note)

    def _width(self, columns: Iterable[int]) -> float:
        """Lines break only at spaces. Headings are bold, and a column has a margin."""
        return sum(
            1.4 + max([1.1 * _longest(self.header[i]), *(_longest(row[i]) for row in self.rows)])
            for i in columns
        )


def _longest(text: str) -> int:
    return min(_LONGEST_WORD, max(map(len, text.split()), default=0))


def listing(header: Sequence[str], rows: Iterable[Iterable[object]], note: str) -> Listing:
    cells = [[cell(value) for value in row] for row in rows]
    texts = {i for row in cells for i, text in enumerate(row) if text[:1] not in "-−0123456789"}
    return Listing(header, cells, texts, note)


def cell(value: object) -> str:
    if isinstance(value, int | float):
        return shown(value).replace("-", "−")
    return "" if value is None else str(value)
