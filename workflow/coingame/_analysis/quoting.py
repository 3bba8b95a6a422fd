"""A LaTeX macro for each number that an author might quote, and no two with one name."""

import math
import re
import warnings
from collections.abc import Collection, Iterable, Mapping
from decimal import Decimal
from fractions import Fraction
from numbers import Integral, Real
from pathlib import Path

import pyarrow.parquet as pq

from coingame._analysis.headlines import Spread, spreads
from coingame._reading.errors import InputError, located, quoted
from coingame._reading.numerals import rational
from coingame._tables.listings import has_worst_values, parameter_columns
from coingame._tables.macros import macro_words, overlapping, suffix
from coingame._tables.markup import Cell, exactly, latex
from coingame._tables.schemas import EXACT, SIMULATED

_LONGEST_FRACTION = 14


def experiment_macros(prefix: str, summary: Path, shared: Collection[str] = ()) -> str:
    """numbers.tex. `shared` are the names that another experiment could use too.

    Those go to neither, so that adding one experiment never changes which number a paper prints.
    """
    macros = {
        name + suffix(prefix) if name in shared else name: number
        for name, number in _named(prefix, _quotable(summary)).items()
    }
    lines = ["% Written by coingame from summary.parquet.", *_definitions(macros)]
    return "\n".join([*lines, *_cautions(prefix, summary), ""])


def possible_macros(
    prefix: str,
    constants: Iterable[str],
    strategies: Iterable[str],
    is_grid: bool,
    is_simulated: bool,
) -> set[str]:
    """Every name that an experiment's numbers.tex may use, as known before it is solved."""
    columns = ["games", *(name for name, _, _ in (EXACT + SIMULATED if is_simulated else EXACT))]
    figures = Spread._fields if is_grid else columns
    parameters = [*constants, "target", "opponent_rate"]  # Either follows from the other.
    keys = [
        *(f"{name} {form}" for name in parameters for form in ("", "decimal")),
        *(f"{strategy} {figure}" for strategy in strategies for figure in figures),
    ]
    return {prefix + macro_words([key])[key] for key in keys}


def output_macros(
    name: str, numbers: object, outputs: Collection[str], summaries: Mapping[str, Path]
) -> str:
    """The file for one of the user's `outputs` of numbers. `summaries` is by experiment."""
    if not isinstance(numbers, Mapping):
        raise InputError(f"it returned {quoted(numbers)}; return a dict, like {{'rate': 0.5}}")
    prefixes = macro_words(outputs)
    prefix, cells = prefixes[name], {}
    for key, number in numbers.items():
        with located(quoted(key)):
            if str(key) in cells:
                raise InputError("two keys are spelled alike; rename one")
            cells[str(key)] = _cell(number)
    by_prefix = {word: summaries[key] for key, word in macro_words(summaries).items()}
    taken = _names([*overlapping(prefix, by_prefix), *by_prefix.keys() & {prefix}], by_prefix)
    # Another output's keys are unknown here, so all that begins with its name is left to it.
    longer = [other for other in prefixes.values() if len(other) > len(prefix)]
    macros = {}
    for macro, cell in _named(prefix, cells).items():
        if macro in taken or any(_begins_with(macro, other) for other in longer):
            macro += suffix(f"outputs.{name}")
            warnings.warn(f"to keep it apart from another, a macro is \\{macro}", stacklevel=2)
        macros[macro] = cell
    return "\n".join(["% Written by coingame from your function.", *_definitions(macros), ""])


def _begins_with(macro: str, prefix: str) -> bool:
    return macro.startswith(prefix) and macro[len(prefix) :][:1].isupper()


def _names(prefixes: Iterable[str], summaries: Mapping[str, Path]) -> set[str]:
    return {name for prefix in prefixes for name in _named(prefix, _quotable(summaries[prefix]))}


def _named(prefix: str, numbers: Mapping[str, Cell]) -> dict[str, Cell]:
    words = macro_words(numbers)
    return {prefix + words[key]: number for key, number in numbers.items() if number is not None}


def _definitions(macros: Mapping[str, Cell]) -> list[str]:
    return [rf"\newcommand{{\{name}}}{{{latex(number)}}}" for name, number in macros.items()]


def _quotable(summary: Path) -> dict[str, Cell]:
    file = pq.ParquetFile(summary)
    first = next(file.iter_batches(1)).to_pylist()[0]
    numbers: dict[str, Cell] = {}
    for name, column in parameter_columns(file.schema_arrow).items():
        is_unused = first[column] is None or (name == "point_value" and not first[name])
        if not is_unused and len(file.read([column])[column].unique()) == 1:
            numbers[name] = value = first[column]
            if "/" in str(value) and "/" not in (decimal := exactly([Fraction(value)])[0]):
                numbers[f"{name} decimal"] = decimal
    by_strategy = {name: spread._asdict() for name, spread in spreads(summary).items()}
    if next(iter(by_strategy.values()))["grid_points"] == 1:
        columns = [name for name, _, _ in EXACT + SIMULATED]
        if not has_worst_values(file):
            columns.remove("worst_value")
        rows = file.read().to_pylist()
        by_strategy = {row["strategy"]: {name: row.get(name) for name in columns} for row in rows}
    return numbers | {
        f"{strategy} {name}": number
        for strategy, figures in by_strategy.items()
        for name, number in figures.items()
    }


def _cautions(prefix: str, summary: Path) -> list[str]:
    """A grid's macros are values and regrets, which no tie moves."""
    file = pq.ParquetFile(summary)
    table = file.read(["strategy", "ties_settled"])
    if "ties_settled" not in table.column_names or len(table["strategy"].unique()) < len(table):
        return []
    return [
        rf"\PackageWarningNoLine{{coingame}}{{A false tie may have moved the numbers of "
        rf"{prefix}{macro_words([row['strategy']])[row['strategy']]}; run it with exact: true}}"
        for row in table.to_pylist()
        if not row["ties_settled"]
    ]


def _cell(number: object) -> Cell:
    """Text is kept as it is, so that an author can choose the digits."""
    if isinstance(number, str | Decimal):
        # It is only printed, so the comma of 12,500 is not ambiguous.
        rational(re.sub(r"(?<=\d),(?=\d{3}(?!\d))", "", str(number)))
        return str(number)
    if isinstance(number, bool) or not isinstance(number, Real) or math.isnan(number):
        raise InputError(f"{quoted(number)} is not a number; return one, or text like '51%'")
    if isinstance(number, Integral):
        return int(number)
    if isinstance(number, Fraction) and len(text := exactly([number])[0]) <= _LONGEST_FRACTION:
        return text
    return float(number)
