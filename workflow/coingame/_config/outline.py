"""What an experiment's games share and how they differ, for the figures and the report.

Take rows with turns and max_coins both 2, 4 and 8, each played at two values of p_heads. They are
`differing` in turns and max_coins. Turns alone tells them apart, so figures run `along` it, and say
that max_coins is `also_differing`. They are `crossed` with p_heads. Their `hull` is the grid of all
values in use. Rows with different rules, such as another opponent, would be different `variants`.
"""

import json
from collections import defaultdict
from collections.abc import Sequence
from functools import cached_property
from itertools import pairwise, product
from typing import Any

from coingame._config.experiment_settings import name_of
from coingame._config.grid import ROW, Grid, known_axes, stand_in
from coingame._config.model import Config
from coingame._config.rows import Listing
from coingame._figures.experiment import ExperimentInfo
from coingame._game.game import stated
from coingame._game.parameters import PARAMETERS, Name
from coingame._game.strategies import check_playable

_RULES = [name for name, row in PARAMETERS.items() if row.kind == "other"]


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
        idle = {"opponent_rate" if "target" in given else "target", *{"point_value"} - given}
        columns: dict[str, list[Any]] = {}
        for name in (name for name in PARAMETERS if name not in {*idle, *grid.axes}):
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
