"""An experiment's table of games: read from its rows, and outlined for the figures and the report.

Take rows with turns and max_coins both 2, 4 and 8, each played at two values of p_heads. They are
`differing` in turns and max_coins. Turns alone tells them apart, so figures run `along` it, and say
that max_coins is `also_differing`. They are `crossed` with p_heads. Their `hull` is the grid of all
values in use. Rows with different rules, such as another opponent, would be different `variants`.
"""

import json
import math
from collections import defaultdict
from collections.abc import Collection, Sequence
from difflib import get_close_matches
from fractions import Fraction
from functools import cache, cached_property, lru_cache
from itertools import pairwise, product
from typing import Any, NamedTuple

from coingame._game.functions import named
from coingame._game.game import Game, stated
from coingame._game.parameters import PARAMETERS, Name, parameter_name
from coingame._game.strategies import check_playable
from coingame._reading import limits
from coingame._reading.errors import InputError, located, quoted, suggestion
from coingame._reading.layouts import MISSING
from coingame._reading.names import folded, label
from coingame._reading.yaml_tree import parse
from coingame._study import fields
from coingame._study.config import Config
from coingame._study.description import ExperimentInfo
from coingame._study.experiment_settings import ExperimentSettings, name_of
from coingame._study.grid import ROW, Grid, Row, known_axes, reader_of, stand_in
from coingame._study.row_sources import RowSource
from coingame._study.user_code import home
from coingame._study.user_files import UserFile, keywords
from coingame._study.worker import Worker

_RULES = [name for name, row in PARAMETERS.items() if row.kind == "other"]


class Listing(NamedTuple):
    """An experiment's games. Its lists are by row, and empty if it has no rows."""

    grid: Grid
    functions: dict[str, UserFile]  # Those that the grid names, by reference.
    names: dict[str, list[str]]  # By column of `named_by`.
    games: list[Game]  # At the last value of each other axis, with stand-ins for functions.
    numbers: Sequence[int] = ()  # As the user knows the rows.
    repeats: int = 0  # Rows that were left out, as they are the same as an earlier one.
    reads: Collection[str] = ()  # What a function that gave the rows read.

    def functions_of(self, part: Grid) -> dict[str, UserFile]:
        """By parameter, for a part of the grid whose rows all name the same ones."""
        given = part.fixed | (part.rows[part.axes[ROW][0]] if part.rows else {})
        takers = (name for name in PARAMETERS if PARAMETERS[name].is_reference(given.get(name)))
        return {name: self.functions[given[name]] for name in takers}

    def place_of(self, row: int) -> str:
        """For a message."""
        return f"row {self.numbers[row]}" + (f" ({self.name_of(row)})" if self.names else "")

    def name_of(self, row: int) -> str:
        return ", ".join(column[row] for column in self.names.values())


def listing_of(settings: ExperimentSettings, worker: Worker | None = None) -> Listing:
    """The `worker` is for the functions of rows. By default they are in the current folder."""
    functions = {file.reference: file for file in settings.functions.values()}
    if settings.rows is None:
        return Listing(settings.grid, functions, {}, [])
    with located(f"rows ({settings.rows.file.reference})" if settings.rows.file else "rows"):
        worker = worker or Worker(home)
        source = settings.rows.called(worker)
        columns = _Columns(settings, source, worker)
        records = source.records(columns.name_of)
        if not records:
            raise InputError("there are none; list at least one game")
        limits.ROWS.check(len(records))
        limits.GRID_POINTS.check(len(records) * settings.grid.size)
        columns.check({heading: None for record in records.values() for heading in record})
        found = _distinct(settings.grid, {n: columns.read(n, r) for n, r in records.items()})
    numbers, names, rows, games = zip(*found, strict=True)
    return Listing(
        settings.grid.with_rows(list(rows)),
        functions | {file.reference: file for file in source.functions.values()},
        dict(zip(settings.named_by, map(list, zip(*names, strict=True)), strict=True)),
        list(games),
        numbers,
        len(records) - len(found),
        source.reads,
    )


class _Columns:
    """What each heading stands for, and how the cells under it are read."""

    def __init__(self, settings: ExperimentSettings, source: RowSource, worker: Worker) -> None:
        self._settings, self._source = settings, source
        by_role = [*settings.roles, *(("moves", file) for file in source.functions.values())]
        self._keywords = keywords(by_role, worker)
        self._passed = [name for name in settings.named_by if self._is_an_argument(name)]
        self.name_of = cache(self._name_of)
        self._read_once = lru_cache(None, typed=True)(self._value)

    def _is_an_argument(self, name: str) -> bool:
        return name.isidentifier() and bool(named(self._keywords, [name]))

    def _name_of(self, heading: str) -> str | None:
        ours = (*self._settings.named_by, *PARAMETERS)
        return next((name for name in ours if folded(name) == folded(heading)), None) or next(
            filter(self._is_an_argument, (heading, folded(heading))), None
        )

    def check(self, headings: Collection[str]) -> None:
        settings, known = self._settings, [*self._settings.named_by, *PARAMETERS]
        if absent := sorted(set(settings.named_by) - set(map(self.name_of, headings))):
            fix = suggestion(absent[0], headings) if headings else "add it"
            raise InputError(f"named_by has {absent[0]!r}, but there is no such column; {fix}")
        for heading in headings:
            with located(f"column {quoted(heading)}"):
                if (name := self.name_of(heading)) is None:
                    raise InputError(_unknown(heading, known))
                if name in settings.grid.axes or name in settings.grid.fixed:
                    raise InputError("the experiment sets this too; remove one or the other")
                if name not in known:
                    parameter_name(name)
        used = set(filter(None, map(self.name_of, headings)))
        self._order = [*(name for name in PARAMETERS if name in used), *sorted(used - {*known})]

    def read(self, number: int, record: dict[str, Any]) -> tuple[tuple[str, ...], Row]:
        """A row's names and its parameters, which are in the order of the key columns."""
        cells = {self.name_of(heading): cell for heading, cell in record.items()}
        if len(cells) < len(record):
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
        if self._source.implies_target:
            given = {*values, *self._settings.grid.axes, *self._settings.grid.fixed}
            if "payoff" in given and given.isdisjoint(["target", "opponent_rate"]):
                values["opponent_rate"] = Fraction("opponent" not in given, 2)
        names = tuple(values.pop(name) for name in self._settings.named_by)
        by_column = zip(self._settings.named_by, names, strict=True)
        return names, values | {name: Name(t) for name, t in by_column if name in self._passed}

    def _value(self, name: str, cell: Any) -> Any:
        is_blank = cell is None or (isinstance(cell, float) and math.isnan(cell))
        if name in self._settings.named_by:
            if is_blank or not str(cell).strip():
                raise InputError("it is empty; give each row a name")
            return label(cell if isinstance(cell, list | dict) else str(cell))
        if is_blank or (isinstance(cell, str) and cell.strip() in MISSING):
            if name not in PARAMETERS:
                raise InputError("it is empty, and your own parameter has no default; fill it in")
            return None
        if name in PARAMETERS and PARAMETERS[name].kind == "other":
            return self._rule(name, cell)
        if isinstance(cell, list | dict):
            raise InputError("a row is one game; give one number, or sweep this beside `rows`")
        return reader_of(name)(cell)

    def _rule(self, name: str, cell: Any) -> Any:
        """A parameter that is not a number, as a Grid holds it."""
        if isinstance(cell, str) and cell.startswith(("{", "[")):
            cell, problems = parse(cell, "its text")
            for problem in problems:
                raise InputError(problem)
        if callable(cell):
            raise InputError("a function cannot be stored; name it, like rules.py:react")
        if not PARAMETERS[name].is_reference(cell):
            return fields.plain(PARAMETERS[name].read(cell))
        if cell not in self._source.functions:
            raise InputError(
                f"{quoted(cell)} names no function in a file of the config's folder; "
                "write it like rules.py:react"
            )
        return self._source.functions[cell].reference


def _unknown(heading: str, known: list[str]) -> str:
    if folded(heading) in ExperimentSettings.model_fields.keys() - {"parameters"}:
        return "this is a setting of a whole experiment; give each value an experiment of its own"
    fix = "list it there if it names the rows, or else remove it"
    if get_close_matches(folded(heading), known, cutoff=0.75):
        fix = suggestion(folded(heading), known)
    return f"it is no parameter of the game, no function names it, and named_by lacks it; {fix}"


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
            games = [grid.corner(stand_in, **{ROW: place}, **end) for end in ({}, *lows)]
        except InputError as error:
            raise InputError(f"row {number}: {error}") from None
        first, its_games = firsts.setdefault(names or tuple(games), (number, games))
        if first == number:
            found.append((number, names, row, games[0]))
        elif its_games != games:
            raise InputError(
                f"rows {first} and {number} are both called {quoted(', '.join(names))}; "
                "rename one, or add a column to named_by that tells them apart"
            )
    return found


class Outline:
    """`axes` are the parameters that the user wants on the figures' axes."""

    def __init__(self, listing: Listing, axes: Sequence[str]) -> None:
        self._listing, self._grid = listing, listing.grid
        self._columns = self._by_row() if listing.games else {}
        self._counts = {name: len(set(column)) for name, column in self._columns.items()}
        self.differing = [name for name, count in self._counts.items() if count > 1]
        self._is_uniform = not any(n in _RULES or None in self._columns[n] for n in self.differing)
        self.hull = self._hull(range(len(listing.games))) if self._columns else self._grid
        self.axes = known_axes(axes, self.hull)

    def _by_row(self) -> dict[str, list[Any]]:
        """Each parameter that is in use and has no axis, with defaults, and rules as JSON."""
        grid, games = self._grid, self._listing.games
        given = {name for row in grid.rows for name in row} | {*grid.axes, *grid.fixed}
        idle = "opponent_rate" if "target" in given else "target"
        columns: dict[str, list[Any]] = {}
        for name in (name for name in PARAMETERS if name not in {idle, *grid.axes}):
            if name not in _RULES:
                columns[name] = [stated(game, name) for game in games]
            elif name in given:
                rules = (row.get(name, grid.fixed.get(name)) for row in grid.rows)
                columns[name] = [None if rule is None else json.dumps(rule) for rule in rules]
        if "turns" in grid.varying and {"target" in row for row in grid.rows} == {True, False}:
            # Each row holds only one of the two fixed, and the other then follows the turns.
            pairs = [("target" in row, game) for row, game in zip(grid.rows, games, strict=True)]
            columns["target"] = [g.target if has else None for has, g in pairs]
            columns["opponent_rate"] = [
                None if has else stated(g, "opponent_rate") for has, g in pairs
            ]
        for name in (name for name in grid.own_parameters if name not in grid.axes):
            columns[name] = [row[name] for row in grid.rows]
        return {name: column for name, column in columns.items() if set(column) != {None}}

    def _hull(self, rows: Sequence[int]) -> Grid:
        """A grid with no rows that has each value that these use, and one of each rule."""
        axes, fixed = {name: a for name, a in self._grid.axes.items() if name != ROW}, {}
        for name, column in self._columns.items():
            if values := sorted({column[row] for row in rows} - {None}):
                if name in _RULES:
                    fixed[name] = json.loads(values[0])
                else:
                    axes[name] = values
        order = [*PARAMETERS, *sorted(axes)]
        return Grid({name: axes[name] for name in order if name in axes}, fixed)

    def variants(self, most: int) -> list[tuple[list[int], Grid]]:
        """The rows that have the same rules, with their hull. Nothing if there are over `most`."""
        if self._is_uniform:
            return [([], self.hull)]
        groups = defaultdict(list)
        for row in range(len(self._listing.games)):
            cells = ((name, self._columns[name][row]) for name in self.differing)
            groups[tuple(c if name in _RULES else c is None for name, c in cells)].append(row)
        return [(rows, self._hull(rows)) for rows in groups.values() if len(groups) <= most]

    @cached_property
    def along(self) -> list[str]:
        """A few numbers that tell the rows apart, so that figures can take them as axes.

        Named rows are seldom a sweep, so they count as one only if all moves with the one number.
        """
        rows, chosen, count = len(self._listing.games), list[str](), 1
        by_count = sorted(self.differing, key=lambda name: -self._counts[name])
        wanted = [name for name in self.axes if name in self.differing]
        for name in dict.fromkeys([*wanted, *by_count]) if self._is_uniform else []:
            cells = zip(*(self._columns[column] for column in (*chosen, name)), strict=True)
            if count < rows and (more := len(set(cells))) > count:
                chosen, count = [*chosen, name], more
        if count < rows or not chosen:
            return []
        is_sweep = not self._listing.names or wanted or self._all_move_with(chosen[0])
        return chosen if is_sweep else []

    def _all_move_with(self, first: str) -> bool:
        order = sorted(range(len(self._listing.games)), key=self._columns[first].__getitem__)

        def is_monotone(column: list[Any]) -> bool:
            steps = ((column[a], column[b]) for a, b in pairwise(order))
            return len({before < after for before, after in steps if before != after}) == 1

        if any(isinstance(cell, Name) for cell in self._grid.rows[0].values()):
            return False  # A function that is given the name may change anything with it.
        is_distinct = self._counts[first] == len(order)
        return is_distinct and all(is_monotone(self._columns[name]) for name in self.differing)


def info_of(name: str, config: Config, listing: Listing, outline: Outline) -> ExperimentInfo:
    """Where rows have different rules, it has the most general of them."""
    settings, hull = config.experiments[name], outline.hull
    for strategy, game in product(settings.strategies, listing.games or [hull.corner(stand_in)]):
        check_playable(name_of(strategy), game)
    also_differing = [name for name in outline.differing if name not in outline.along]
    moves = hull.fixed.get("moves")
    are_listed = isinstance(moves, dict) and "moves" not in also_differing
    opponents = {_kind_of(row.get("opponent")) for row in [hull.fixed, *listing.grid.rows]}
    return ExperimentInfo(
        name,
        sizes={name: len(axis) for name, axis in hull.axes.items() if name not in also_differing},
        strategies=list(map(name_of, settings.strategies)),
        palette=sorted({name_of(s) for e in config.experiments.values() for s in e.strategies}),
        axes=[name for name in outline.axes if name not in also_differing],
        games=settings.games or 0,
        policies=bool(settings.policies),
        paths=settings.paths,
        moves="coins" if moves is None else "named" if are_listed else "function",
        payoff="payoff" in hull.fixed,
        opponent=next((k for k in ("optimal", "function", "random") if k in opponents), None),
        point_value=any(hull.axes.get("point_value", [])),
        state="start_state" in hull.fixed or "coin_budget" in hull.axes,
        rows=len(listing.games) or 1,
        named_by=settings.named_by,
        along=outline.along,
        also_differing=also_differing,
    )


def _kind_of(opponent: object) -> Any:
    if isinstance(opponent, dict):
        return "random"
    return opponent if opponent in (None, "optimal") else "function"
