"""Find the largest game of a grid, by trying a few, and remember its size."""

import json
import operator
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import cache, partial
from itertools import chain
from pathlib import Path
from typing import Any

from coingame._game.asking import keywords_of, named
from coingame._game.game import Game, is_plain, last_turn, move_set_of
from coingame._game.parameters import PARAMETERS, Function
from coingame._game.size import Size, follow_highest_score, general_size, plain_exact_work
from coingame._reading import limits
from coingame._reading.errors import located
from coingame._reading.files import digest_of
from coingame._results.folder import WORK, write
from coingame._results.project import code_digest
from coingame._run.cost import sample
from coingame._study.config import Config
from coingame._study.dependencies import checksums
from coingame._study.grid import ROW, Grid, Loader, placeholder
from coingame._study.rows import GameTable
from coingame._study.user_code import load_function
from coingame._study.worker import Worker

_Placed = tuple[str, dict[str, Any]]  # What a message calls a game, and its grid's spec.
_SIZING = "turns", "max_coins", "min_coins", "p_heads", "coin_budget", "moves", "opponent"
_MOST_TRIED = 1000  # Values of one parameter, or rows.
_EFFORT = 2  # For all of those together, as a multiple of what one game usually gets.


class SizeCache:
    """The sizes of general games. Finding one can take a second, so a folder remembers them."""

    def __init__(self, config: Config, root: Path, worker: Worker) -> None:
        self._config, self._file, self._worker = config, root / WORK / "sizes.json", worker
        self._code = code_digest(":solve")
        self._known: dict[str, Any] = {}
        with suppress(OSError, ValueError):
            self._known = json.loads(self._file.read_bytes())

    def save(self) -> None:
        write(self._file, json.dumps(self._known).encode())

    def largest(self, group: Grid, table: GameTable, exact: bool) -> Size | None:
        """The largest size in a group of `similar_rows`, or None if its games are plain."""
        functions = table.functions_of(group)
        files = list(functions.values()) if "moves" in functions else []
        code = files and checksums(files, self._config)  # No other function changes the size.

        def found(function: Callable[..., Any], games: list[_Placed]) -> Any:
            key = digest_of([function.__name__, [spec for _, spec in games], code, self._code])
            if key not in self._known:
                call = partial(self._worker.call, "moves") if code else operator.call
                self._known[key] = call(function, games, _load if code else placeholder)
            return self._known[key]

        general: dict[str, _Placed] = {}
        for corner in _corners(group, bool(files), exact):
            place = table.place_of(corner.axes[ROW][0]) if group.rows else ""
            if not is_plain(game := corner.corner(placeholder)):
                general.setdefault(repr(spec := corner.spec()), (place, spec))
            elif exact:
                with located(place):
                    limits.EXACT_WORK.check(plain_exact_work(last_turn(game), move_set_of(game)))
        games = list(general.values())
        if len(others := games[2:]) > 1:  # Both ends are sized in full, and so is one of these.
            games[2:] = [others[found(_likely_largest, others)]]
        sizes = [found(_full_size, [game]) for game in games]
        return Size(*map(max, zip(*sizes, strict=True))) if sizes else None


def _corners(group: Grid, has_function: bool, exact: bool) -> Iterator[Grid]:
    """Grids of one game, among which is the largest: each row at both ends of the axes.

    A `moves` function need not grow with the user's parameters, so their values are tried too.
    """
    ends = [{name: axis[end] for name, axis in group.axes.items()} for end in (-1, 0)]
    rows = {repr([group.rows[n].get(name) for name in _SIZING]): n for n in group.axes.get(ROW, [])}
    varied: dict[str, Sequence[Any]] = {ROW: list(rows.values())}
    if has_function:
        own = (name for name in group.axes if name not in PARAMETERS)
        varied = {name: sample(group.axes[name], _MOST_TRIED) for name in own}
    elif not exact and all(is_plain(_one(group, end).corner(placeholder)) for end in ends):
        return
    others = (end | {name: v} for name, values in varied.items() for v in values for end in ends)
    yield from (_one(group, values) for values in chain(ends, others))


def _one(grid: Grid, values: dict[str, Any]) -> Grid:
    return replace(grid, axes={name: (value,) for name, value in values.items()})


@cache
def _load(reference: str) -> Function:
    return load_function(reference)


def _likely_largest(games: list[_Placed], load: Loader) -> int:
    """Its index, from a glance at each. That also finds most faults in a row's numbers."""
    terms = []
    for place, spec in games:
        with located(place):
            game = Grid.from_spec(spec).corner(load)
            terms.append(general_size(game, min(1, _EFFORT / len(games))).terms)
    return terms.index(max(terms))


def _full_size(games: list[_Placed], load: Loader) -> Size:
    """Games that differ only in parameters that their rules cannot see are sized once."""
    ((place, spec),) = games
    game: Any = Grid.from_spec(spec).corner(load)
    takes = keywords_of(filter(callable, vars(game).values()))
    seen = game.parameters if "game" in takes else named(takes, game.parameters)
    with located(place):
        return _size_of(replace(game, parameters={name: game.parameters[name] for name in seen}))


@cache
def _size_of(game: Game) -> Size:
    """With no last turn, the first moves say nothing of the rest, so every position is listed."""
    if game.turns:
        if callable(game.moves):
            follow_highest_score(game)
        return general_size(game)
    from coingame._solve.general.explore import explore

    table = explore(game).table
    positions, moves = len(table.nodes), len(table.edges.first_outcome) - 1
    return Size(positions, moves, len(table.edges.node), positions, not table.has_score)
