"""An experiment's table of games: its rows, read and checked, and each played on a grid."""

import json
from collections.abc import Collection, Iterable, Sequence
from difflib import get_close_matches
from functools import cache, lru_cache
from operator import attrgetter
from typing import Any, NamedTuple

from coingame._game.asking import named
from coingame._game.game import Game, fields_of, stated
from coingame._game.parameters import (
    ARGUMENTS,
    PARAMETERS,
    RULES,
    UNLIMITED,
    Name,
    parameter_name,
    read_field,
)
from coingame._game.strategies import borrowed, changed
from coingame._reading import limits
from coingame._reading.errors import InputError, located, quoted, suggestion
from coingame._reading.layouts import is_blank
from coingame._reading.scalars import folded, label
from coingame._reading.yaml_tree import parse
from coingame._study import fields
from coingame._study.experiment_settings import ExperimentSettings
from coingame._study.grid import (
    ROW,
    Axis,
    Grid,
    Row,
    ascending,
    placeholder,
    reader_of,
    similar_rows,
)
from coingame._study.row_sources import RowSource
from coingame._study.user_code import home
from coingame._study.user_files import UserFile, keywords
from coingame._study.worker import Worker

_CHOOSE = "or list the columns to read under `columns`"
_IN_ITS_ID = attrgetter(*PARAMETERS, "parameters", "has_target")


class GameTable(NamedTuple):
    """An experiment's games. Its lists are by row, and empty if it has no rows."""

    grid: Grid
    functions: dict[str, UserFile]  # Those that the grid names, by reference.
    names: dict[str, list[str]]  # By column of `named_by`.
    games: list[Game]  # At the last value of each other axis, with placeholders for functions.
    numbers: Sequence[int] = ()  # As the user knows the rows.
    repeats: int = 0  # Rows that were left out, as they are the same as an earlier one.
    reads: Collection[str] = ()  # What a function that gave the rows read.
    unused: Sequence[str] = ()  # The headings of the columns that were left out unasked.

    def functions_of(self, part: Grid) -> dict[str, UserFile]:
        """The functions by parameter, in a part of the grid whose rows all name the same ones."""
        given = part.fixed | (part.rows[part.axes[ROW][0]] if part.rows else {})
        takers = (name for name in PARAMETERS if PARAMETERS[name].is_reference(given.get(name)))
        return {name: self.functions[given[name]] for name in takers}

    def place_of(self, row: int) -> str:
        """The row's number and any name, for a message."""
        name = ", ".join(column[row] for column in self.names.values())
        return f"row {self.numbers[row]} ({name})" if name else f"row {self.numbers[row]}"

    def columns(self) -> dict[str, list[Any]]:
        """By row, each parameter that has no axis, with defaults filled in. Rules are JSON text."""
        grid, rows = self.grid, self.grid.rows
        games = zip(rows, self.games, strict=True)
        has_target = ["target" in (*row, *grid.axes) or not game.turns for row, game in games]
        # A row fixes either its target or its rate. The other follows, unless the turns vary.
        is_split = "turns" in grid.varying and len(set(has_target)) > 1
        columns: dict[str, list[Any]] = {}
        for name in (name for name in [*PARAMETERS, *grid.own_parameters] if name not in grid.axes):
            if name in RULES or name not in PARAMETERS:
                cells = [row.get(name) for row in rows]
                columns[name] = [
                    c if c is None or name not in RULES else json.dumps(c) for c in cells
                ]
            else:
                columns[name] = [stated(game, name) for game in self.games]
        if "turns" in columns:
            columns["turns"] = [turns or UNLIMITED for turns in columns["turns"]]
        for key, field in grid.start_keys.items():
            if key not in grid.axes and len(grid.starts(key)) > 1:
                columns[key] = [fields_of(game)[field] for game in self.games]
        for name, applies in ("target", True), ("opponent_rate", False):
            uses = has_target if is_split else [any(has_target)] * len(rows)
            pairs = zip(columns.get(name, []), uses, strict=False)
            columns[name] = [cell if use == applies else None for cell, use in pairs]
        return {name: column for name, column in columns.items() if set(column) - {None}}

    def values(self, columns: dict[str, list[Any]]) -> dict[str, Axis]:
        """All that each parameter takes in `columns`, and on the grid's axes."""
        values = {name: axis for name, axis in self.grid.axes.items() if name != ROW}
        values |= {name: [json.dumps(rule)] for name, rule in self.grid.fixed.items()}
        values |= {name: ascending(set(column) - {None}) for name, column in columns.items()}
        order = [*PARAMETERS, *sorted(values)] if columns else values
        return {name: values[name] for name in order if values.get(name)}


def game_table(settings: ExperimentSettings, worker: Worker | None = None) -> GameTable:
    """List and check an experiment's games. The `worker` calls the user's code for any rows."""
    functions = {file.reference: file for file in settings.functions.values()}
    if settings.rows is None:
        return GameTable(settings.grid, functions, {}, [])
    with located(f"rows ({settings.rows.file.reference})" if settings.rows.file else "rows"):
        worker = worker or Worker(home)
        source = settings.rows.called(worker)
        columns = _Columns(settings, source, worker)
        records = source.records(columns.name_of, settings.named_by)
        if not records:
            raise InputError("there are none; list at least one game")
        limits.ROWS.check(len(records))
        limits.GRID_POINTS.check(len(records) * settings.grid.size)
        unused = columns.check({heading: c for r in records.values() for heading, c in r.items()})
        found = _distinct(settings.grid, {n: columns.read(n, r) for n, r in records.items()})
        numbers, names, rows, games = zip(*found, strict=True)
        if len({tuple((n, type(v)) for n, v in fields_of(game).items()) for game in games}) > 1:
            raise InputError(
                "their states differ in their fields, or a field is an integer in one row and text "
                "in another; make them alike, or give each kind an experiment of its own"
            )
    return GameTable(
        settings.grid.with_rows(list(rows)),
        functions | {file.reference: file for file in source.functions.values()},
        dict(zip(settings.named_by, map(list, zip(*names, strict=True)), strict=True)),
        list(games),
        numbers,
        len(records) - len(found),
        source.reads,
        unused,
    )


class _Columns:
    """What each heading stands for, and how the cells under it are read."""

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
        used = {name: heading for heading in headings if (name := self.name_of(heading))}
        for name, heading in (
            {name: name for name in settings.named_by} | settings.columns
        ).items():
            key = "columns" if name in settings.columns else "named_by"
            if self._meaning(name) not in used:
                fix = suggestion(heading, headings) if headings else "add it"
                raise InputError(f"{key} has {heading!r}, but there is no such column; {fix}")
        for name, heading in used.items():
            with located(f"column {quoted(heading)}"):
                if name in settings.grid.axes or name in settings.grid.fixed:
                    raise InputError(f"the experiment sets this too; remove one, {_CHOOSE}")
                if name not in known:
                    parameter_name(name)
        self._order = [*(n for n in PARAMETERS if n in used), *sorted(used.keys() - {*known})]
        unused = [] if settings.columns else [h for h in headings if not self.name_of(h)]
        for heading in unused:
            # `Playoffs` and `Overs` are no slips, unless they hold functions.
            unlikely = [] if ".py" in str(headings[heading]) else ["payoff", "mover"]
            meant = sorted(self._words - {*used, *unlikely})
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


def _distinct(
    others: Grid, rows: dict[int, tuple[tuple[str, ...], Row]]
) -> list[tuple[int, tuple[str, ...], Row, Game]]:
    """Each row with its game. As on an axis, one that is given twice counts once."""
    grid, found = others.with_rows([row for _, row in rows.values()]), []
    # The most extreme games show whether all are valid, and whether two rows are the same in all.
    ends = [("turns",), ("max_coins",), ("opponent_rate", "target", "head_start")]
    lows = [dict.fromkeys(end, 0) for end in ends if not set(end).isdisjoint(others.varying)]
    firsts: dict[object, tuple[int, list[Game]]] = {}
    for place, (number, (names, row)) in enumerate(rows.items()):
        try:
            games = [grid.corner(placeholder, **{ROW: place}, **end) for end in ({}, *lows)]
        except InputError as error:
            raise InputError(f"row {number}: {error}") from None
        first, its_games = firsts.setdefault(
            names or tuple(map(_IN_ITS_ID, games)), (number, games)
        )
        if first == number:
            found.append((number, names, row, games[0]))
        elif its_games != games:
            raise InputError(
                f"rows {first} and {number} are different games, but the tables could not tell "
                "them apart; give them different names, in a column that named_by lists"
            )
    return found


def check_parameters(experiment: ExperimentSettings, table: GameTable, worker: Worker) -> None:
    """Refuse a parameter of the user's that would change nothing."""
    games = [pair for grid in similar_rows(table.grid) for pair in table.functions_of(grid).items()]
    unused = sorted(experiment.parameters.keys() - experiment.estimates)
    _check_named(unused, [*(f for _, f in games), *experiment.all_functions], worker)
    for own in experiment.own_strategies:
        changes = own.optimal_for or {}
        kept = [file for role, file in games if role not in changes]
        with located(f"strategy {own.name!r}: optimal_for"):
            if borrowed(changes):
                numbers = {n: v for n, v in changes.items() if not isinstance(v, UserFile)}
                changed(table.grid.corner(placeholder), numbers)
            _check_named(changes.get("parameters", {}), [*kept, *own.functions.values()], worker)


def _check_named(names: Collection[str], functions: Iterable[UserFile], worker: Worker) -> None:
    used = named(keywords(functions, worker), names) if names else []
    for name in (name for name in names if name not in used):
        raise InputError(
            f"parameters: no function names {name!r}, so it would change nothing; "
            "add it to a function's arguments, or remove it"
        )
