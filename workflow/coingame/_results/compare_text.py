"""Compare the numbers that get printed: text tables by their headings, and macros by name.

A release may add columns and macros, or spell a number better, so the bytes need not match.
"""

import csv
import io
import math
import re
from collections.abc import Collection, Iterator
from contextlib import suppress
from fractions import Fraction
from itertools import islice
from pathlib import PurePosixPath
from typing import NamedTuple

from coingame._publish.macros import macro_definition
from coingame._reading.errors import quoted
from coingame._reading.names import from_spreadsheet
from coingame._results.columns import headings
from coingame._results.compare import INDEX_COLUMN, TOLERANCE, Sides, noise_in, roundings
from coingame._results.layout import is_the_users
from coingame._results.markup import from_latex, shown, unescaped, with_math_symbols

SUFFIXES = (".csv", ".md", ".tex")
_NUMBER = re.compile(r"-?\d{1,400}(/[1-9]\d{0,400}|(\.\d{1,400})?(e[+-]?\d{1,3})?)")
_SCAFFOLD = re.compile(r"|%.*|\\begin\{tabular\}\{[lr]*\}|\|( (---|--:) \|)+")
# Earlier releases headed the columns of a game with a payoff as those of any other.
_NOW_HEADED = dict(zip(headings(False).values(), headings(True).values(), strict=True))


class _Text(NamedTuple):
    cells: dict[str, str]  # By a description of their place.
    rows: int
    prose: list[str]  # Every other line that a reader would see, or LaTeX would obey.


def text_differences(
    old: bytes, new: bytes, name: str, sides: Sides, unrounded: Collection[float] = ()
) -> Iterator[str]:
    """What the old text says, and the new does not. `unrounded` has the numbers behind the new."""
    suffix = PurePosixPath(name).suffix
    if old == new or (suffix == ".tex" and is_the_users(name) and _as_typed(old) == _as_typed(new)):
        return
    try:
        before, after = _parsed(old, suffix), _parsed(new, suffix)
    except (ValueError, csv.Error) as error:
        yield f"it is not laid out as coingame writes it ({error})"
        return

    rounded: list[str] = []

    def differences() -> Iterator[str]:
        if before.rows != after.rows:
            yield f"its table has {before.rows} lines in {sides.old}, {after.rows} in {sides.new}"
            return
        yield from (
            f"only in {sides.old}: {quoted(s)}" for s in before.prose if s not in after.prose
        )
        if is_the_users(name):  # A release adds nothing to these but their index.
            added = (p for p in after.cells if p not in before.cells and not INDEX_COLUMN.search(p))
            yield from (f"only in {sides.new}: {place}" for place in added)
        for place, was in before.cells.items():
            if place not in after.cells and not is_the_users(name):
                row, _, heading = place.partition(", ")
                if (renamed := f"{row}, {_NOW_HEADED.get(heading)}") in after.cells:
                    place = renamed
            if (now := after.cells.get(place)) is None:
                yield f"only in {sides.old}: {place}"
            elif not _are_the_same(was, now, suffix):
                line = f"{place} is {was!r} in {sides.old}, {now!r} in {sides.new}"
                if _is_rounding(was, now, noise_in(place, not is_the_users(name)), unrounded):
                    rounded.append(line)
                else:
                    yield line

    found = differences()
    yield from islice(found, sides.rows_named)
    if more := sum(1 for _ in found):
        yield f"and {more:,} more differences"
    yield from roundings(rounded)


def _as_typed(latex: bytes) -> str:
    """Without what a release may spell better: escapes, and the names of colours."""
    text = re.sub(r"(?<=color)(\[rgb\])?\{[\w., ]+\}", "", latex.decode(errors="replace"))
    return unescaped(with_math_symbols(text))


def _parsed(data: bytes, suffix: str) -> _Text:
    text = data.decode("utf-8-sig")
    cells: list[tuple[str, str]] = []
    rows, prose = [], []
    if suffix == ".csv":
        rows = [list(map(from_spreadsheet, row)) for row in csv.reader(io.StringIO(text))]
    for line in re.split(r"\r\n?|\n", text) if suffix != ".csv" else []:
        if _SCAFFOLD.fullmatch(line) and (suffix == ".tex" or not line.startswith("%")):
            continue
        if suffix == ".md" and line.startswith("| ") and line.endswith(" |"):
            rows.append(line[2:-2].split(" | "))
        elif suffix == ".tex" and line.endswith(r" \\"):
            rows.append([from_latex(cell) for cell in with_math_symbols(line[:-3]).split(" & ")])
        elif suffix == ".tex" and (macro := macro_definition(line)):
            cells.append((f"\\{macro[0]}", macro[1]))
        else:
            prose.append(line)
    for number, row in enumerate(rows[1:]):
        if len(row) != len(rows[0]):
            raise ValueError(f"row {number} has {len(row)} cells")
        cells += [(f"row {number}, {name}", cell) for name, cell in zip(rows[0], row, strict=True)]
    if len(dict(cells)) < len(cells):
        raise ValueError("a name is used twice")
    return _Text(dict(cells), len(rows), prose)


def _are_the_same(was: str, now: str, suffix: str) -> bool:
    """A CSV file has floats in full, and not as they are printed."""
    if was == now or (_are_numbers(was, now) and Fraction(was) == Fraction(now)):
        return True
    if suffix != ".csv" or not (floats := _floats(was, now)):
        return False
    old, new = floats
    return math.isclose(old, new, rel_tol=TOLERANCE) and shown(old) == shown(new)


def _is_rounding(was: str, now: str, noise: float, unrounded: Collection[float]) -> bool:
    if not (floats := _floats(was, now)):
        return False
    old, new = floats
    is_shortened = abs(old) >= 1e15 and "e" not in was and shown(old) == now
    # 0.42525 is printed as 0.4252 or as 0.4253, by its last bit.
    digits, _, exponent = now.partition("e")
    step = Fraction(10) ** (int(exponent or 0) - len(digits.partition(".")[2]))
    is_one_step = abs(Fraction(was) - Fraction(now)) == step
    is_tie = (is_one_step or math.isclose(old, new, rel_tol=TOLERANCE)) and any(
        math.isclose((old + new) / 2, number, rel_tol=TOLERANCE) for number in unrounded
    )
    return abs(old - new) <= noise or is_shortened or is_tie


def _are_numbers(*cells: str) -> bool:
    return all(map(_NUMBER.fullmatch, cells))


def _floats(was: str, now: str) -> tuple[float, float] | None:
    """None for text, and for counts and fractions, which are exact."""
    with suppress(OverflowError):
        if _are_numbers(was, now) and re.search("[.e]", was + now):
            return float(Fraction(was)), float(Fraction(now))
    return None
