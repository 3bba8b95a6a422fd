"""A product of parameter values and of rows, which stays compact until its games are needed."""

import itertools
import json
import math
import re
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from fractions import Fraction
from functools import cache, cached_property
from numbers import Real
from typing import Any

import numpy as np

from coingame._game.game import Game
from coingame._game.moves import Array, read_state
from coingame._game.parameters import (
    PARAMETERS,
    UNLIMITED,
    Function,
    Name,
    own_number,
    read_field,
    start_key,
)
from coingame._reading import limits
from coingame._reading.errors import InputError, located, quoted, suggestion
from coingame._reading.scalars import folded, rational, whole
from coingame._study.user_code import load_function

Axis = Sequence[Any]  # Distinct values, ascending.
Loader = Callable[[str], Function]
Row = dict[str, Any]  # Some parameters of one game. Those that are not numbers are JSON values.
ROW = "row number"  # The axis whose values are indices of `Grid.rows`. No parameter is so called.
_RANGE_KEYS = ("from", "to", "step")
_RANGE_FORM = "write a range like {from: 1, to: 20} or {from: 0, to: 1, step: 0.1}"


@dataclass(frozen=True)
class Range(Sequence[Any]):
    first: int | Fraction
    step: int | Fraction
    length: int

    def __len__(self) -> int:
        return self.length

    def __getitem__(self, index: Any) -> Any:
        return self.first + self.step * range(self.length)[index]


@dataclass(frozen=True)
class Grid:
    """Every combination of the `axes`, which are in the order of the key columns, as `games` are.

    The user's own parameters come last. `fixed` has what cannot be swept, as JSON values.
    A list of games is one more axis, ROW, which comes first. An axis or a row's cell that is called
    by a field's `start_key` replaces that field of `start_state`.
    """

    axes: dict[str, Axis]
    fixed: dict[str, Any]
    rows: Sequence[Row] = ()

    @classmethod
    def from_spec(cls, spec: dict[str, Any]) -> "Grid":
        starts = cls({}, spec["fixed"]).start_keys
        axes = spec["axes"].items()
        read = {name: read_states(a) if name in starts else read_axis(a, name) for name, a in axes}
        grid = cls(read, spec["fixed"])
        return grid.with_rows(_rows_from(**spec["rows"])) if "rows" in spec else grid

    def spec(self) -> dict[str, Any]:
        """The grid as JSON. It has only the rows in use, unnumbered, so no other changes it."""
        axes = {name: spelled_axis(axis) for name, axis in self.axes.items() if name != ROW}
        rows = {"rows": _spelled_rows(self.rows_in_use)} if self.rows else {}
        return {"axes": axes, "fixed": self.fixed} | rows

    def with_rows(self, rows: Sequence[Row]) -> "Grid":
        return Grid({ROW: range(len(rows))} | self.axes, self.fixed, rows)

    @cached_property
    def rows_in_use(self) -> list[Row]:
        return [self.rows[number] for number in self.axes.get(ROW, [])]

    def values(self, name: str) -> Axis:
        """The values of a parameter that has a default, as an axis or a column of the rows."""
        if name not in self._values:
            given = [row[name] for row in self.rows_in_use if name in row]
            defaults = [PARAMETERS[name].default] if len(given) < len(self.rows_in_use) else []
            self._values[name] = ascending([*given, *defaults])
        return self._values[name]

    @cached_property
    def _values(self) -> dict[str, Axis]:
        return dict(self.axes)

    @property
    def size(self) -> int:
        return math.prod(map(len, self.axes.values()))

    @property
    def varying(self) -> list[str]:
        return [name for name, axis in self.axes.items() if len(axis) > 1]

    @property
    def own_parameters(self) -> list[str]:
        """The names of the user's own parameters that are numbers."""
        first = self.rows[0] if self.rows else {}
        numbers = [*self.axes, *(name for name in first if not isinstance(first[name], Name))]
        return sorted(name for name in numbers if name not in (*PARAMETERS, ROW, *self.start_keys))

    @cached_property
    def start_keys(self) -> dict[str, str]:
        """The state's named fields, each by its `start_key`."""
        start = (self.fixed | (self.rows[0] if self.rows else {})).get("start_state")
        return {start_key(field): field for field in start} if isinstance(start, dict) else {}

    def starts(self, key: str) -> Axis:
        """The values that a field starts with."""
        given = (self.fixed | row for row in self.rows_in_use or [{}])
        cells = (each.get(key, each["start_state"][self.start_keys[key]]) for each in given)
        return self.axes.get(key) or ascending(map(read_state, cells))

    def own_keys(self) -> dict[str, str]:
        """The key columns that not every table has, each with the kind of its parameter."""
        are_whole = {key: type(self.starts(key)[0]) is int for key in self.start_keys}
        kinds = {key: "whole" if is_whole else "other" for key, is_whole in are_whole.items()}
        return kinds | dict.fromkeys(self.own_parameters, "rational")

    def places_of(self, parts: Iterable["Grid"]) -> list[Array]:
        """For each part of this grid, the numbers of its games among this grid's."""
        indices = {name: {v: i for i, v in enumerate(axis)} for name, axis in self.axes.items()}
        shape = list(map(len, indices.values()))
        boxes = ([list(map(indices[n].get, part.axes[n])) for n in indices] for part in parts)
        return [np.ravel_multi_index(np.ix_(*box), shape).ravel() for box in boxes]

    def games(self, load: Loader = load_function) -> Iterator[Game]:
        once = cache(load)
        for values in itertools.product(*self.axes.values()):
            yield self._game(dict(zip(self.axes, values, strict=True)), once)

    def corner(self, load: Loader = load_function, /, **indices: int) -> Game:
        """The game with the last value of each axis, or the one at the index given."""
        values = {name: axis[indices.get(name, -1)] for name, axis in self.axes.items()}
        return self._game(values, load)

    def restricted(self, name: str, values: Axis) -> "Grid":
        return replace(self, axes=self.axes | {name: values})

    def _game(self, values: dict[str, Any], load: Loader) -> Game:
        given = self.fixed | (self.rows[values.pop(ROW)] if self.rows else {}) | values
        if isinstance(start := given.get("start_state"), dict):
            given["start_state"] = {name: given.pop(start_key(name), start[name]) for name in start}
        own = {name: given.pop(name) for name in list(given) if name not in PARAMETERS}
        given |= {n: load(v) for n, v in given.items() if PARAMETERS[n].is_reference(v)}
        return Game(**given, parameters=own)


@cache
def placeholder(reference: str) -> Function:
    """Stands for a user's function, to check a game's other parameters without running it."""
    return lambda: reference


def known_axes(written: Sequence[str], axes: Mapping[str, Axis]) -> list[str]:
    """The setting `axes`, spelled as these parameters are."""
    names = [name if name in axes else folded(name) for name in written]
    for name in (name for name in names if name not in axes):
        fix = suggestion(name, [other for other in axes if len(axes[other]) > 1] or axes)
        raise InputError(f"axes: {quoted(name)} is not a parameter of this experiment; {fix}")
    return names


def _spelled_rows(rows: list[Row]) -> dict[str, Any]:
    """The rows as JSON, by column, which is far shorter."""
    names = dict.fromkeys(name for row in rows for name in row)
    return {
        "count": len(rows),
        "columns": {name: [_spelled(row.get(name)) for row in rows] for name in names},
        "texts": [name for name, value in rows[0].items() if isinstance(value, Name)],
    }


def _rows_from(count: int, columns: dict[str, list[Any]], texts: list[str]) -> list[Row]:
    """Numbers may stay as text, since `Game` reads them."""
    columns = columns | {name: list(map(Name, columns[name])) for name in texts}
    return [{n: c[i] for n, c in columns.items() if c[i] is not None} for i in range(count)]


def _spelled(value: Any) -> Any:
    if not isinstance(value, Fraction):
        return value
    return int(value) if value.denominator == 1 else str(value)


def reader_of(parameter: str) -> Callable[[object], Any]:
    return PARAMETERS[parameter].read if parameter in PARAMETERS else own_number


def ascending(values: Iterable[Any]) -> Axis:
    """The distinct values: numbers first, and then words, such as `unlimited`."""
    return tuple(sorted({*values}, key=lambda v: (0, v) if isinstance(v, Real) else (1, str(v))))


def _is_whole(parameter: str) -> bool:
    return parameter in PARAMETERS and PARAMETERS[parameter].kind == "whole"


def listed(value: object) -> list[Any]:
    if value in ("", []):
        raise InputError("the value is empty; give one, or remove the key to use the default")
    return value if isinstance(value, list) else [value]


def read_axis(written: object, parameter: str) -> Axis:
    read = reader_of(parameter)
    if isinstance(written, dict):
        return _read_range(written, parameter)
    if isinstance(written, str) and PARAMETERS.keys() & re.findall(r"\w+", written):
        raise InputError(
            f"{quoted(written)} is not a number, and nothing in a config is evaluated; to tie one "
            "parameter to another, list the games under `rows`, or name a function there"
        )
    if isinstance(written, list):
        _refuse_split_numbers(written, parameter)
    return ascending(map(read, listed(written)))


def read_states(written: object) -> Axis:
    """Values for a state or a field of one: a range of integers, or integers, or text."""
    if isinstance(written, dict):
        return _read_range(written, "head_start")
    _refuse_split_numbers(listed(written), "head_start")
    states = ascending(map(read_field, listed(written)))
    if isinstance(states[0], int) != isinstance(states[-1], int):
        raise InputError("these mix integers with text; give values of one kind")
    return states


def spelled_states(axis: Axis) -> Any:
    """As `read_states` takes them. A lone tuple stays in a list, or it would be several states."""
    return spelled_axis(axis) if isinstance(axis, Range) else json.loads(json.dumps(axis))


def spelled_axis(axis: Axis) -> Any:
    if len(axis) == 1:
        return _spelled(axis[0])
    if isinstance(axis, Range):
        return {"from": _spelled(axis[0]), "to": _spelled(axis[-1]), "step": _spelled(axis.step)}
    return [_spelled(value) for value in axis]


def _read_range(written: dict[str, Any], parameter: str) -> Range:
    given = {folded(key): value for key, value in written.items()}
    for key in given.keys() - set(_RANGE_KEYS):
        fix = "put a space after the colon" if ":" in key else suggestion(key, _RANGE_KEYS)
        raise InputError(f"unknown key {quoted(key)} in a range; {fix}")
    if len(given) < len(written) or not {"from", "to"} <= given.keys():
        raise InputError(f"a range needs one `from` and one `to`; {_RANGE_FORM}")
    first, last = (reader_of(parameter)(given[end]) for end in ("from", "to"))
    if UNLIMITED in (first, last):
        raise InputError("a range must end; list the values, like [10, 20, unlimited]")
    with located("step"):
        step = (whole if _is_whole(parameter) else rational)(given.get("step", 1))
    if last < first and step >= 0:
        raise InputError(f"the range runs backwards, from {first} to {last}; give a step below 0")
    if (last > first and step < 0) or not step:
        raise InputError(f"the step is {step}; use a step above 0")
    if "step" not in given and (last - first) % 1:
        raise InputError(f"steps of 1 from {first} miss {last}; add a step, like step: 0.1")
    length = (last - first) // step + 1
    limits.GRID_POINTS.check(length)
    common = math.lcm(first.denominator, step.denominator)
    rational(int(common * max(1, abs(first), abs(last))))  # Every value is within the digit limit.
    if step < 0:  # An axis is always in rising order.
        first, step = first + step * (length - 1), -step
    return Range(first, step, length)


def _refuse_split_numbers(items: list[Any], parameter: str) -> None:
    """Refuse [1,000], [0,5, 0,75] and [1 000], in which an item may be one number or two."""
    suspects = [item for item in items if isinstance(item, str) and re.search(r"\d \d", item)]
    if pairs := [f"{items[i - 1]},{items[i]}" for i in getattr(items, "unspaced", [])]:
        is_thousands = re.fullmatch(r"-?[1-9]\d{0,2}(,\d{3})+", ",".join(map(str, items)))
        decimal = "" if _is_whole(parameter) else r"|0,(?!1$)\d+"
        one_number = re.compile(rf".*,0\d.*|-0,.*{decimal}")
        all_suspect = is_thousands or getattr(items, "has_spaced_comma", False)
        suspects += [pair for pair in pairs if all_suspect or one_number.fullmatch(pair)]
    if suspects:
        raise InputError(
            f"{quoted(suspects[0])} in a list may be one number or two; put a comma and a space "
            "between items, and neither inside a number (1000, 0.5)"
        )


def similar_rows(grid: Grid) -> list[Grid]:
    """The grid in groups of rows with the same parameters and functions, which cost much the same.

    Each group runs from its smallest game to its largest, in whatever order they were listed.
    """
    takers = [name for name, row in PARAMETERS.items() if row.takes_function]
    groups, order = defaultdict(list), {}
    for number, row in enumerate(grid.rows):
        rules = (row[name] for name in [*takers, "turns"] if isinstance(row.get(name), str))
        groups[*row, *rules, bool(row.get("point_value"))].append(number)
        size = [row.get(name, 0) for name in ("turns", "max_coins", "coin_budget")]
        order[number] = size, repr(row)
    ordered = (sorted(numbers, key=order.__getitem__) for numbers in groups.values())
    return [grid.restricted(ROW, numbers) for numbers in ordered] or [grid]
