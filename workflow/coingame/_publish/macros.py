"""A LaTeX macro for each number that an author might quote, with its own name of letters only."""

import hashlib
import math
import re
import unicodedata
import warnings
from collections import Counter
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from decimal import Decimal
from fractions import Fraction
from itertools import product
from numbers import Integral, Real
from pathlib import Path

import pyarrow as pa
import pyarrow.parquet as pq

from coingame._game.parameters import RULES, start_key
from coingame._reading.errors import InputError, located, quoted
from coingame._reading.scalars import rational
from coingame._results.listings import SPREAD, spreads
from coingame._results.markup import Cell, exactly, latex
from coingame._results.tables import EXACT, SIMULATED, name_columns, parameter_columns
from coingame._study.description import Description

_LONGEST_FRACTION = 14
_MOST_NAMES = 200
_DIGITS = ("Zero", "One", "Two", "Three", "Four", "Five", "Six", "Seven", "Eight", "Nine")


def experiment_macros(prefix: str, summary: Path, shared: Collection[str] = ()) -> str:
    """The text of numbers.tex. `shared` are the names that another experiment could use too.

    Both add a suffix to those, so a new experiment never changes which number a paper prints.
    """
    macros = {
        name + suffix(prefix) if name in shared else name: number
        for name, number in _named(prefix, _quotable(summary)).items()
    }
    lines = ["% Written by coingame from summary.parquet.", *_definitions(macros)]
    return "\n".join([*lines, *_cautions(prefix, summary), ""])


def possible_macros(prefix: str, info: Description, names: Mapping[str, list[str]]) -> set[str]:
    """Every name that an experiment may use, as known before it is solved.

    `names` are those of its rows, by column.
    """
    columns = ["games", *(name for name, _, _ in (EXACT + SIMULATED if info.games else EXACT))]

    def words(constants: list[str], is_grid: object) -> set[str]:
        constants += ["target", "opponent_rate"]  # Either follows from the other.
        constants += map(start_key, info.fields)
        figures = product(info.strategies, SPREAD if is_grid else columns)
        keys = map(" ".join, [*product(constants, ["", "decimal"]), *figures])
        return {macro_words([key])[key] for key in keys}

    whole = words([name for name, size in info.sizes.items() if size == 1], info.is_grid)
    each = words([*info.along, *info.also_differing], info.crossed)
    rows = row_words(zip(*names.values(), strict=True))
    return {prefix + word for word in whole} | {prefix + r + word for r in rows for word in each}


def row_words(names: Iterable[Sequence[str]]) -> list[str]:
    """What each named row adds to its macros' names. Nothing if there are too many to quote."""
    texts = ["\n".join(name) for name in names]
    return list(macro_words(texts).values()) if len(texts) <= _MOST_NAMES else []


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
    rivals = [*overlapping(prefix, by_prefix), *by_prefix.keys() & {prefix}]
    taken = {macro for rival in rivals for macro in _named(rival, _quotable(by_prefix[rival]))}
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


def _named(prefix: str, numbers: Mapping[str, Cell]) -> dict[str, Cell]:
    words = macro_words(numbers)
    return {prefix + words[key]: number for key, number in numbers.items() if number is not None}


def _definitions(macros: Mapping[str, Cell]) -> list[str]:
    return [rf"\newcommand{{\{name}}}{{{latex(number)}}}" for name, number in macros.items()]


def _quotable(summary: Path) -> dict[str, Cell]:
    file, numbers = pq.ParquetFile(summary), dict[str, Cell]()
    parameters = {n: c for n, c in parameter_columns(file.schema_arrow).items() if n not in RULES}
    figures = [name for name, _, _ in EXACT + SIMULATED]
    for word, rows in _groups(file, [*parameters.values(), *figures]):
        own = {key: n for key, n in _constants(rows, parameters).items() if key not in numbers}
        own |= _figures(rows.select(["strategy", *figures]))
        numbers |= {f"{word} {key}".lstrip(): number for key, number in own.items()}
    return numbers


def _groups(file: pq.ParquetFile, columns: list[str]) -> Iterator[tuple[str, pa.Table]]:
    """The whole summary, and then each named row's part, with its word in a macro's name."""
    named_by = name_columns(file.schema_arrow)
    table = file.read([*named_by, "strategy", *columns])
    yield "", table
    names = zip(*(table[name].to_pylist() for name in named_by), strict=True)
    words = row_words(dict.fromkeys(names))
    for place, word in enumerate(words):
        yield word, table.slice(place * (each := len(table) // len(words)), each)


def _constants(rows: pa.Table, parameters: Mapping[str, str]) -> dict[str, Cell]:
    numbers: dict[str, Cell] = {}
    for name, column in parameters.items():
        value = rows[column][0].as_py()
        is_unused = value is None or (name == "point_value" and not Fraction(value))
        if not is_unused and len(rows[column].unique()) == 1:
            numbers[name] = value
            if (
                column != name
                and "/" in value
                and "/" not in (decimal := exactly([Fraction(value)])[0])
            ):
                numbers[f"{name} decimal"] = decimal
    return numbers


def _is_one_game(rows: pa.Table) -> bool:
    return len(rows["strategy"].unique()) == len(rows)


def _figures(rows: pa.Table) -> dict[str, Cell]:
    if _is_one_game(rows):
        by_strategy = {row.pop("strategy"): row for row in rows.to_pylist()}
    else:
        by_strategy = spreads(rows.to_pandas()).to_dict("index")
    return {
        f"{strategy} {name}": number
        for strategy, figures in by_strategy.items()
        for name, number in figures.items()
    }


def _cautions(prefix: str, summary: Path) -> list[str]:
    """A LaTeX warning for each game whose ties are not settled. No tie moves a grid's macros."""
    return [
        rf"\PackageWarningNoLine{{coingame}}{{A false tie may have moved the numbers of "
        rf"{prefix}{word}{macro_words([row['strategy']])[row['strategy']]}; "
        "run it with exact: true}"
        for word, rows in _groups(pq.ParquetFile(summary), ["ties_settled"])
        for row in (rows.to_pylist() if _is_one_game(rows) else [])
        if not row["ties_settled"]
    ]


def _cell(number: object) -> Cell:
    """One of the user's numbers, checked. Text stays as it is, so they can choose the digits."""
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


def macro_words(names: Iterable[str]) -> dict[str, str]:
    """Each name in letters: `all_in` is AllIn, `cap2` CapTwo. Those that collide get a suffix."""
    words = {name: _camel_case(name) for name in names}
    uses = Counter(words.values())
    return {
        name: word if word and uses[word] == 1 else word + suffix(name)
        for name, word in words.items()
    }


def overlapping(prefix: str, prefixes: Iterable[str]) -> list[str]:
    """The other prefixes that could begin the same macro as this one."""
    return [p for p in prefixes if p != prefix and (p.startswith(prefix) or prefix.startswith(p))]


def _camel_case(name: str) -> str:
    plain = unicodedata.normalize("NFKD", name).encode("ascii", "ignore").decode()
    parts = re.findall(r"[A-Za-z]+|\d", plain)
    return "".join(_DIGITS[int(p)] if p.isdigit() else p[0].upper() + p[1:] for p in parts)


def suffix(name: str) -> str:
    digest = hashlib.sha256(name.encode()).digest()
    return "X" + "".join(chr(ord("a") + byte % 26) for byte in digest[:5])
