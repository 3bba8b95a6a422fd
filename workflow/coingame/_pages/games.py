"""What the report says about an experiment's games: their rules, and how they differ."""

from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any

import pyarrow.parquet as pq

from coingame._figures.experiment import Names
from coingame._pages import words
from coingame._pages.listing import MOST_ROWS, Listing, listing
from coingame._pages.rules import Rules
from coingame._tables.listings import varying_columns


class Games:
    """`description` is the plan's."""

    def __init__(
        self, description: dict[str, Any], names: Names, docstrings: Mapping[str, str]
    ) -> None:
        self._info, self._names, self._docstrings = names.experiment, names, docstrings
        self._axes, self._variants = description["grid"]["axes"], description["variants"]
        as_drawn = [name for name in self._info.varying if name in self._info.crossed]
        self._crossed = as_drawn or self._info.crossed  # Some lists get no figure with axes.

    def paragraphs(self, count: int) -> Iterator[str]:
        for named, rows, grid in self._variants:
            first, second = Rules(grid, self._names.labels, self._docstrings).paragraphs()
            if not named:
                yield from (first, second)
                continue
            more = [f"{rows - len(named):,} more"] * (rows > len(named))
            yield f"In {words.listed([*map(self._names, named), *more])}: {first} {second}"
        if not self._variants:
            yield "The rules differ from row to row."
        axes = [f"{self._names.parameter(n)} ({words.axis(self._axes[n])})" for n in self._crossed]
        how = "which differ in"
        if self._info.rows > 1:
            axes, how = [f"the {self._info.rows:,} rows of a list", *axes], "one for each of"
        if axes:
            how = "one for each combination of" if len(axes) > 1 else how
            yield f"There are {count:,} games, {how} {words.listed(axes)}."

    def named_rows(self, summary: Path) -> Listing | None:
        """The parameters that the names stand for."""
        info, file = self._info, pq.ParquetFile(summary)
        differing = {name.replace("_", " ") for name in [*info.along, *info.also_differing]}
        if differing >= (either := {"target", "opponent rate"}):  # Each row has only one fixed.
            differing -= either
        if not (info.named_by and differing):
            return None
        each = file.metadata.num_rows // info.rows
        firsts = list(range(0, each * min(info.rows, MOST_ROWS), each))
        table = file.read().take(firsts).to_pydict()
        columns = {name.replace("_", " "): map(self._names, table[name]) for name in info.named_by}
        numbers = {h: c for h, c in varying_columns(table, file.schema_arrow) if h in differing}
        return listing(
            self.headings([*columns, *numbers]),
            zip(*columns.values(), *numbers.values(), strict=True),
            f"How the {f'first {len(firsts)} ' * (len(firsts) < info.rows)}rows differ.",
        )

    def headings(self, columns: list[str]) -> list[str]:
        """Those of a listing, with the user's labels."""
        info, names = self._info, self._names
        labels = {name: names.parameter(name) for name in [*info.sizes, *info.also_differing]}
        labels |= {name: names(name) for name in info.named_by if name in names.labels}
        by_heading = {name.replace("_", " "): label for name, label in labels.items()}
        return [by_heading.get(heading, heading) for heading in columns]
