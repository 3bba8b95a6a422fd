"""The report's figures and tables, built in or the user's own, made ready for the page."""

import base64
import io
import re
from collections.abc import Iterable, Mapping, Sequence
from itertools import islice
from pathlib import Path
from typing import NamedTuple

import pyarrow.parquet as pq
from PIL import Image

from coingame._publish.macros import read_macros
from coingame._results.listings import as_printed
from coingame._results.markup import shown, unescaped

_WIDEST = 2000  # Pixels: sharp on any screen, and at 280 to the inch across a printed page.
_SCREEN_DPI = 130
MOST_ROWS = 50
_LONGEST_WORD = 20  # A longer one may be broken.


class Picture(NamedTuple):
    title: str
    after_title: str  # The rest of the caption.
    alt: str
    source: str
    width: int
    height: int


def picture(png: Path, **words: str) -> Picture:
    """A built-in figure's file holds its title, text and alt. Any other needs them as `words`."""
    Image.MAX_IMAGE_PIXELS = None  # The figure is our own, and may be at 1200 dpi.
    with Image.open(png) as image:
        title, caption, alt = ((words or image.info)[key] for key in ("title", "text", "alt"))
        dpi, _ = image.info.get("dpi", (_SCREEN_DPI, None))
        width, height = (round(pixels * _SCREEN_DPI / dpi) for pixels in image.size)
        if image.width <= _WIDEST:
            data = png.read_bytes()
        else:
            image.thumbnail((_WIDEST, image.height))
            image.save(smaller := io.BytesIO(), "png")
            data = smaller.getvalue()
    source = f"data:image/png;base64,{base64.b64encode(data).decode()}"
    repeats_title = re.match(rf"{re.escape(title)}\b", caption)
    rest = caption.removeprefix(title) if repeats_title else f". {caption}"
    return Picture(title, rest, alt, source, width, height)


class Listing(NamedTuple):
    """A table. One that is too wide is set in parts, so that nothing is cut off."""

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
            rows = [[number, *row] for number, row in enumerate(self.rows, start=1)]
            return listing(["row", *self.header], rows, self.note)._split([0], width)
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
        return listing(header, rows, self.note)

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


def own_output(path: Path, about: str, labels: Mapping[str, str]) -> Picture | Listing:
    """One of the user's outputs, from its PNG, parquet or LaTeX file."""
    name, source = path.stem, f"results/{path.name}"
    if path.suffix == ".png":
        alt = f"The figure {name}. {about}".replace("`", "")
        return picture(path, title=name, text=about, alt=alt)
    if path.suffix == ".tex":
        macros = read_macros(path.read_text(encoding="utf-8"))
        rows = [(f"\\{macro}", unescaped(text)) for macro, text in macros.items()]
        return listing(["macro", "number"], rows, f"{about} The macros are in {source}.")
    file = pq.ParquetFile(path)
    first = [row.values() for b in islice(file.iter_batches(MOST_ROWS), 1) for row in b.to_pylist()]
    header, count, extent = file.schema_arrow.names, file.metadata.num_rows, "The table is"
    if style := as_printed(path):
        header, first, count = style["header"], style["rows"][:MOST_ROWS], len(style["rows"])
    if count > len(first):
        extent = f"These are the first {len(first)} of the {count:,} rows of"
    header, *first = (
        [labels.get(c, c) if type(c) is str else c for c in r] for r in (header, *first)
    )
    return listing(header, first, f"{about} {extent} {source}.")
