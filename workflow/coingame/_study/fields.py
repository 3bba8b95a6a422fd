"""The types of the config's values: how each is read from text, and its JSON Schema."""

import json
import math
import re
import unicodedata
from collections.abc import Callable
from functools import partial
from operator import attrgetter
from typing import Annotated, Any, Literal

from pydantic import (
    AfterValidator,
    BaseModel,
    BeforeValidator,
    ConfigDict,
    PlainValidator,
    ValidationInfo,
    model_validator,
)

from coingame._game.parameters import ARGUMENTS, PARAMETERS, Parameter, as_json, parameter_name
from coingame._game.strategies import read_changes
from coingame._reading import limits
from coingame._reading.errors import InputError, located, quoted
from coingame._reading.scalars import folded, label, whole
from coingame._study.grid import Axis, listed, read_axis, read_states
from coingame._study.user_files import Reader, UserFile

_RESERVED_NAMES = ("readme.md", "archive.crate.zip", "report.html")
_SWITCH = {"true": True, "yes": True, "on": True, "false": False, "no": False, "off": False}
# What may be typed. These serve only the JSON Schema, as the readers take far more spellings.
Number = float | str
_Axis = Number | list[Number] | dict[Literal["from", "to", "step"], Number]


class Section(BaseModel):
    model_config = ConfigDict(extra="forbid", use_attribute_docstrings=True)

    @model_validator(mode="before")
    @classmethod
    def _fold_keys(cls, written: Any) -> Any:
        if not isinstance(written, dict):
            raise InputError(
                f"expected keys, such as {next(iter(cls.model_fields))}; indent them on the "
                "lines below, or write {} for none"
            )
        keys: dict[str, str] = {}
        for key in written:
            if (other := keys.setdefault(folded(key), key)) != key:
                raise InputError(f"{quoted(other)} is given twice, also as {quoted(key)}; keep one")
        # An empty value is a slip, so it goes on as empty text, which every reader refuses.
        return {name: "" if written[key] is None else written[key] for name, key in keys.items()}


def text(value: object) -> str:
    if not isinstance(value, str) or not value.strip():
        raise InputError("expected text; write some (in quotes if it holds : or brackets)")
    line = " ".join(value.split())
    if any(unicodedata.category(character) in ("Cc", "Cs") for character in line):
        raise InputError("the text holds control characters; remove them")
    return line


def by_name(example: str) -> BeforeValidator:
    return BeforeValidator(partial(_by_name, example=example))


def _by_name(value: object, example: str) -> object:
    if not isinstance(value, dict) or not value:
        raise InputError(f"expected them by name; write one like `{example}`")
    limits.EXPERIMENTS.check(len(value))
    names: dict[str, str] = {}
    for name in value:
        if (other := names.setdefault(name.casefold(), name)) != name:
            raise InputError(
                f"{quoted(other)} and {quoted(name)} differ only in case, so on some disks they "
                "would share their files; rename one"
            )
    return value


def _file_name(name: str) -> str:
    if not re.fullmatch(r"[^\W_]([\w.-]{0,58}\w)?", name) or name.casefold() in _RESERVED_NAMES:
        raise InputError(
            f"{quoted(name)} cannot name a file or folder; use up to 60 letters and digits, "
            "with _ - or . between them"
        )
    return name


def _switch(value: object) -> bool:
    if not isinstance(value, str | bool) or folded(str(value)) not in _SWITCH:
        raise InputError("expected true or false; write one of them")
    return _SWITCH[folded(str(value))]


def _games(value: object) -> int:
    games = whole(value, least=0)
    limits.SIMULATED_GAMES.check(games)
    return games


def read_by(read: Callable[..., Any], typed: Any = str) -> PlainValidator:
    return PlainValidator(read, json_schema_input_type=typed)


def one_or_more(typed: Any = str) -> BeforeValidator:
    return BeforeValidator(listed, json_schema_input_type=typed | list[typed])


def names_a_file(read: Callable[[Reader, str], Any]) -> PlainValidator:
    def validate(written: object, info: ValidationInfo[Reader]) -> Any:
        text(written)  # For its checks only, as the spaces in a path must stay as they are.
        return read(info.context, str(written).strip())

    return read_by(validate)


def parameter(row: Parameter) -> Any:
    """The type of a game parameter's key: an axis, or else a JSON value or a function."""
    if row.kind != "other":
        return Annotated[Any, read_by(partial(read_axis, parameter=row.name), _Axis)]

    def validate(written: object, info: ValidationInfo[Reader]) -> Any:
        if row.is_reference(written):
            return info.context.function(written)
        if row.name == "start_state" and isinstance(written, dict) and written:
            return axes_by_name(written, parameter_name, lambda values, _: read_states(values))
        if row.takes_function and isinstance(written, list) and written:
            raise InputError(
                "only numbers can be swept as a list; give a row to each, like "
                f"rows: [{{name: one, {row.name}: ...}}, ...] with named_by: name"
            )
        return as_data(row.read(listed(written) and written))

    return Annotated[Any, read_by(validate, dict | list | str | int)]


def as_data(value: object, resolved: bool = False) -> Any:
    """The value in nothing but JSON's types. Files are named for a job, or a resolved config."""
    name = attrgetter("resolved" if resolved else "reference")
    return json.loads(json.dumps(as_json(value), default=name))


def _changes(written: object, info: ValidationInfo[Reader]) -> dict[str, Any]:
    return read_changes(written, info.context.function)


def _naming(written: object) -> list[str]:
    names = (name if name.isidentifier() else folded(name) for name in map(text, listed(written)))
    by_spelling = {folded(name): name for name in names}
    for name in by_spelling.keys() & PARAMETERS.keys():
        raise InputError(f"{name} is a parameter of the game; list only columns of names")
    return list(map(parameter_name, by_spelling.values()))


def _headings(written: object) -> dict[str, str]:
    if not isinstance(written, dict) or not written:
        raise InputError('expected headings by name; write them like {win: "Win, %"}')
    headings = {name: text(heading) for name, heading in written.items()}
    if len(set(map(folded, headings.values()))) < len(headings):
        raise InputError("two names have the same heading; keep one")
    return headings


def axes_by_name(
    written: dict[str, Any], key: Callable[[str], str], read: Callable[[Any, str], Axis]
) -> dict[str, Axis]:
    axes = {}
    for name, values in written.items():
        with located(name := key(name)):
            axes[name] = read("" if values is None else values, name)
    return axes


def _own_parameters(written: object) -> dict[str, Axis]:
    if not isinstance(written, dict) or not written:
        raise InputError("expected numbers by name; write them like {share: [1/4, 1/2]}")
    return dict(sorted(axes_by_name(written, parameter_name, read_axis).items()))


def _chart(written: object) -> dict[str, Axis]:
    if not isinstance(written, dict) or not written:
        raise InputError("expected values by name; write them like {score: {from: -5, to: 5}}")
    spelled = {name: folded(name) if folded(name) in ARGUMENTS else name for name in written}
    axes = axes_by_name(written, spelled.__getitem__, lambda values, _: read_states(values))
    limits.CHART.check(math.prod(map(len, axes.values())))
    return axes


Text = Annotated[str, read_by(text)]
FileName = Annotated[str, AfterValidator(_file_name)]
Label = Annotated[str, read_by(label, Number)]
Switch = Annotated[bool, read_by(_switch, bool)]
Games = Annotated[int, read_by(_games, Number)]
Count = Annotated[int, read_by(partial(whole, least=0), Number)]
Naming = Annotated[list[str], read_by(_naming, str | list[str])]
Headings = Annotated[dict[str, str], read_by(_headings, dict[str, Number])]
Texts = Annotated[list[Text], one_or_more()]
File = Annotated[UserFile | None, names_a_file(Reader.file)]
Function = Annotated[UserFile | None, names_a_file(Reader.function)]
Changes = Annotated[dict[str, Any] | None, read_by(_changes, dict)]
Data = Annotated[list[Annotated[list[UserFile], names_a_file(Reader.data)]], one_or_more()]
Paths = Annotated[list[Annotated[str, names_a_file(Reader.at_home)]], one_or_more()]
Chart = Annotated[dict[str, Axis], read_by(_chart, dict[str, _Axis | list[list[Any]]])]
OwnParameters = Annotated[dict[str, Axis], read_by(_own_parameters, dict[str, _Axis])]
