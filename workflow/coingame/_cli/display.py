"""Plain aligned tables. A number is never cut short, however narrow the terminal."""

from collections.abc import Sequence

from coingame._tables.markup import Cell, shown


def print_table(header: Sequence[Cell], rows: Sequence[Sequence[Cell]], left: int = 0) -> None:
    """The first `left` columns are aligned left, and the rest right."""
    lines = [[shown(cell) for cell in row] for row in [header, *rows]]
    widths = [max(map(len, column)) for column in zip(*lines, strict=True)]
    for line in lines:
        cells = (
            c.ljust(w) if i < left else c.rjust(w)
            for i, (c, w) in enumerate(zip(line, widths, strict=True))
        )
        print(f"  {'  '.join(cells)}".rstrip())
