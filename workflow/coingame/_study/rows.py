"""An experiment's table of games: its rows, read and checked, and each played on a grid."""

import json
from collections.abc import Collection, Iterable, Sequence
from operator import attrgetter
from typing import Any, NamedTuple

from coingame._game.asking import named
from coingame._game.game import Game, fields_of, stated
from coingame._game.parameters import PARAMETERS, RULES, UNLIMITED
from coingame._game.strategies import borrowed, changed
from coingame._reading import limits
from coingame._reading.errors import InputError, located
from coingame._study.columns import Columns
from coingame._study.experiment_settings import ExperimentSettings
from coingame._study.grid import (
    ROW,
    Axis,
    Grid,
    Row,
    ascending,
    placeholder,
    similar_rows,
)
from coingame._study.user_code import home
from coingame._study.user_files import UserFile, keywords
from coingame._study.worker import Worker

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
        columns = Columns(settings, source, worker)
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
