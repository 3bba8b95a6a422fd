"""What each column of an experiment's rows stands for, and how its cells are read."""

from difflib import get_close_matches
from functools import cache, lru_cache
from typing import Any

from coingame._game.asking import named
from coingame._game.parameters import ARGUMENTS, PARAMETERS, Name, parameter_name, read_field
from coingame._reading.errors import InputError, located, quoted, suggestion
from coingame._reading.layouts import is_blank
from coingame._reading.scalars import folded, label
from coingame._reading.yaml_tree import parse
from coingame._study import fields
from coingame._study.experiment_settings import ExperimentSettings
from coingame._study.grid import Row, reader_of
from coingame._study.row_sources import RowSource
from coingame._study.user_files import keywords
from coingame._study.worker import Worker

_CHOOSE = "or list the columns to read under `columns`"


class Columns:
    """Reads the rows of one experiment. Call `check` with their headings, and then `read`."""

    def __init__(self, settings: ExperimentSettings, source: RowSource, worker: Worker) -> None:
        self._settings, self._source = settings, source
        self._keywords = keywords([*settings.all_functions, *source.functions.values()], worker)
        self._keywords = (self._keywords | settings.estimates) - set(ARGUMENTS)
        self._passed = [name for name in settings.named_by if self._is_an_argument(name)]
        self._starts = settings.grid.start_keys
        self._words = {*PARAMETERS, *self._keywords, *self._starts} - {*self._starts.values()}
        for name in (name for name in settings.columns if not self._meaning(name)):
            fix = suggestion(name, sorted(self._words))
            raise InputError(
                f"columns: {name!r} is no parameter, and no function or optimal_for names it; {fix}"
            )
        self.name_of = cache(self._name_of)
        self._read_once = lru_cache(None, typed=True)(self._value)

    def _is_an_argument(self, name: str) -> bool:
        return name.isidentifier() and name not in ARGUMENTS and bool(named(self._keywords, [name]))

    def _name_of(self, heading: str) -> str | None:
        """What is read from the column with this heading, if anything."""
        if not (chosen := self._settings.columns):
            return self._meaning(heading)
        rest = {n: n for n in self._settings.named_by if n not in map(self._meaning, chosen)}
        names = (
            name for name, given in (chosen | rest).items() if folded(given) == folded(heading)
        )
        return next(map(self._meaning, names), None)

    def _meaning(self, word: str) -> str | None:
        ours = {name: name for name in (*self._settings.named_by, *PARAMETERS, *self._starts)}
        ours |= {field: key for key, field in self._starts.items() if field not in ours}
        return next((ours[name] for name in ours if folded(name) == folded(word)), None) or next(
            filter(self._is_an_argument, (word, folded(word))), None
        )

    def check(self, headings: dict[str, Any]) -> list[str]:
        """Returns those that were left out unasked. Each comes with one of its cells."""
        settings, known = self._settings, [*self._settings.named_by, *PARAMETERS]
        given = {*settings.grid.axes, *settings.grid.fixed}
        used = {name: heading for heading in headings if (name := self.name_of(heading))}
        required = {name: name for name in settings.named_by} | settings.columns
        for name, heading in required.items():
            key = "columns" if name in settings.columns else "named_by"
            if self._meaning(name) not in used:
                fix = suggestion(heading, headings) if headings else "add it"
                raise InputError(f"{key} has {heading!r}, but there is no such column; {fix}")
        for name, heading in used.items():
            with located(f"column {quoted(heading)}"):
                if name in given:
                    raise InputError(f"the experiment sets this too; remove one, {_CHOOSE}")
                if name not in known:
                    parameter_name(name)
        self._order = [*(n for n in PARAMETERS if n in used), *sorted(used.keys() - {*known})]
        unused = [] if settings.columns else [h for h in headings if not self.name_of(h)]
        for heading in unused:
            # `Playoffs` and `Overs` are no slips, unless they hold functions.
            unlikely = [] if ".py" in str(headings[heading]) else ["payoff", "mover"]
            meant = sorted(self._words - {*used, *unlikely, *given})
            for name in get_close_matches(folded(heading), meant, n=1, cutoff=0.8):
                raise InputError(
                    f"column {quoted(heading)}: no function names it, and named_by lacks it; "
                    f"did you mean {name!r}? Correct it, {_CHOOSE}"
                )
        return unused

    def read(self, number: int, record: dict[str, Any]) -> tuple[tuple[str, ...], Row]:
        """A row's names and its parameters, which are in the order of the key columns."""
        pairs = [(name, cell) for h, cell in record.items() if (name := self.name_of(h))]
        if len(cells := dict(pairs)) < len(pairs):
            raise InputError(f"row {number}: two of its columns mean the same; keep one")
        values = {}
        try:
            for name in (*self._order, *self._settings.named_by):
                is_simple = isinstance(cell := cells.get(name), str | int | float | None)
                value = (self._read_once if is_simple else self._value)(name, cell)
                if value is not None:
                    values[name] = value
        except InputError as error:
            raise InputError(f"row {number}, column {name}: {error}") from None
        names = tuple(values.pop(name) for name in self._settings.named_by)
        by_column = zip(self._settings.named_by, names, strict=True)
        return names, values | {name: Name(t) for name, t in by_column if name in self._passed}

    def _value(self, name: str, cell: Any) -> Any:
        if name in self._settings.named_by:
            if not str(cell).strip() or (is_blank(cell) and not isinstance(cell, str)):
                raise InputError("it is empty; give each row a name")
            return label(cell if isinstance(cell, list | dict) else str(cell))
        if is_blank(cell):
            if name not in (*PARAMETERS, *self._starts):
                raise InputError("it is empty, and your own parameter has no default; fill it in")
            return None
        if name in PARAMETERS and PARAMETERS[name].kind == "other":
            return self._rule(name, cell)
        if isinstance(cell, list | dict):
            raise InputError("a row is one game; give one number, or sweep this beside `rows`")
        return (read_field if name in self._starts else reader_of(name))(cell)

    def _rule(self, name: str, cell: Any) -> Any:
        """A parameter that is not a number, as a Grid holds it."""
        if isinstance(cell, str) and cell.startswith(("{", "[")):
            cell, problems = parse(cell, "its text")
            for problem in problems:
                raise InputError(problem)
        if callable(cell):
            raise InputError("a function cannot be stored; name it, like rules.py:react")
        if not PARAMETERS[name].is_reference(cell):
            return fields.as_data(PARAMETERS[name].read(cell))
        if cell not in self._source.functions:
            raise InputError(
                f"{quoted(cell)} names no function in a file of the config's folder; "
                "write it like rules.py:react"
            )
        return self._source.functions[cell].reference
