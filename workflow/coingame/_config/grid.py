"""A product of parameter values, which stays compact until its games are needed."""

import itertools
import math
import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from fractions import Fraction
from typing import Any

import numpy as np

from coingame._game.game import Game
from coingame._game.moves import Array
from coingame._game.parameter_values import Function
from coingame._game.parameters import PARAMETERS
from coingame._reading import limits
from coingame._reading.errors import InputError, located, quoted, suggestion
from coingame._reading.names import folded
from coingame._reading.numerals import rational, whole
from coingame._reading.user_code import load_function

Axis = Sequence[Any]  # Distinct values, ascending.
Loader = Callable[[str], Function]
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
    """`axes` is in the order of the key columns, so `games` is in the order of a table's rows.

    The user's own parameters come last. `fixed` has what cannot be swept, as JSON values.
    """

    axes: dict[str, Axis]
    fixed: dict[str, Any]

    @classmethod
    def from_spec(cls, spec: dict[str, Any]) -> "Grid":
        axes = {name: read_axis(axis, name) for name, axis in spec["axes"].items()}
        return cls(axes, spec["fixed"])

    def spec(self) -> dict[str, Any]:
        return {"axes": {n: spelled_axis(a) for n, a in self.axes.items()}, "fixed": self.fixed}

    @property
    def size(self) -> int:
        return math.prod(map(len, self.axes.values()))

    @property
    def varying(self) -> list[str]:
        return [name for name, axis in self.axes.items() if len(axis) > 1]

    @property
    def own_parameters(self) -> list[str]:
        return [name for name in self.axes if name not in PARAMETERS]

    def places_of(self, parts: Iterable["Grid"]) -> list[Array]:
        """For each part of this grid, the numbers of its games among this grid's."""
        indices = [
            {value: index for index, value in enumerate(axis)} for axis in self.axes.values()
        ]
        shape = list(map(len, indices))
        boxes = (
            [
                [index[value] for value in axis]
                for index, axis in zip(indices, part.axes.values(), strict=True)
            ]
            for part in parts
        )
        return [np.ravel_multi_index(np.ix_(*box), shape).ravel() for box in boxes]

    def games(self, load: Loader = load_function) -> Iterator[Game]:
        fixed = self._loaded(load)
        for values in itertools.product(*self.axes.values()):
            yield _game(dict(zip(self.axes, values, strict=True)), fixed)

    def corner(self, load: Loader = load_function, /, **indices: int) -> Game:
        """The game with the last value of each axis, or the one at the index given."""
        values = {name: axis[indices.get(name, -1)] for name, axis in self.axes.items()}
        return _game(values, self._loaded(load))

    def restricted(self, name: str, values: Axis) -> "Grid":
        return Grid(self.axes | {name: values}, self.fixed)

    def _loaded(self, load: Loader) -> dict[str, Any]:
        return {
            name: load(value) if PARAMETERS[name].is_reference(value) else value
            for name, value in self.fixed.items()
        }


def stand_in(_reference: str) -> Function:
    """For checking a game's other parameters without running the user's Python."""
    return dict


def _game(values: dict[str, Any], fixed: dict[str, Any]) -> Game:
    own = {name: values.pop(name) for name in list(values) if name not in PARAMETERS}
    return Game(**values, **fixed, parameters=own)


def _reader(parameter: str) -> Callable[[object], Any]:
    return PARAMETERS[parameter].read if parameter in PARAMETERS else rational


def _is_whole(parameter: str) -> bool:
    return parameter in PARAMETERS and PARAMETERS[parameter].kind == "whole"


def read_axis(written: object, parameter: str) -> Axis:
    read = _reader(parameter)
    if isinstance(written, dict):
        return _read_range(written, parameter)
    if written in ("", []):
        raise InputError("the value is empty; give one, or remove the key to use the default")
    if isinstance(written, list):
        _refuse_split_numbers(written, parameter)
        return tuple(sorted({read(item) for item in written}))
    return (read(written),)


def spelled_axis(axis: Axis) -> Any:
    def plain(value: int | Fraction) -> int | str:
        return int(value) if value.denominator == 1 else str(value)

    if len(axis) == 1:
        return plain(axis[0])
    if isinstance(axis, Range):
        return {"from": plain(axis[0]), "to": plain(axis[-1]), "step": plain(axis.step)}
    return [plain(value) for value in axis]


def _read_range(written: dict[str, Any], parameter: str) -> Range:
    given = {folded(key): value for key, value in written.items()}
    for key in given.keys() - set(_RANGE_KEYS):
        fix = "put a space after the colon" if ":" in key else suggestion(key, _RANGE_KEYS)
        raise InputError(f"unknown key {quoted(key)} in a range; {fix}")
    if len(given) < len(written) or not {"from", "to"} <= given.keys():
        raise InputError(f"a range needs one `from` and one `to`; {_RANGE_FORM}")
    first, last = (_reader(parameter)(given[end]) for end in ("from", "to"))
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
    """In [1,000] and [0,5, 0,75] a comma may be inside a number, and in [1 000] a space may not."""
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
