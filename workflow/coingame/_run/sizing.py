"""Find the largest game of a grid, by trying a few, and remember its size."""

import json
from collections.abc import Iterator, Sequence
from contextlib import nullcontext, suppress
from dataclasses import replace
from functools import cache
from itertools import chain
from pathlib import Path
from typing import Any

from coingame._game.asking import keywords_of, named
from coingame._game.game import Game, is_plain, last_turn, move_set_of
from coingame._game.parameters import PARAMETERS, UNLIMITED
from coingame._game.size import Size, general_size, plain_exact_work
from coingame._reading import limits
from coingame._reading.errors import located
from coingame._reading.files import digest_of
from coingame._results.folder import WORK, write
from coingame._results.project import code_digest
from coingame._run.cost import sample
from coingame._study.config import Config
from coingame._study.dependencies import checksums
from coingame._study.grid import ROW, Grid, placeholder
from coingame._study.rows import GameTable
from coingame._study.user_code import load_function
from coingame._study.worker import Worker

_SIZING = "turns", "max_coins", "min_coins", "p_heads", "coin_budget", "moves", "opponent"
# Values of one parameter. Trying a function can take a second, and with no last turn far longer.
_MOST_TRIED, _MOST_LISTED = 100, 3


class SizeCache:
    """The sizes of general games. Finding one can take a second, so a folder remembers them."""

    def __init__(self, config: Config, root: Path, worker: Worker) -> None:
        self._config, self._file, self._worker = config, root / WORK / "sizes.json", worker
        self._code = code_digest(":solve")
        self._known: dict[str, Size] = {}
        with suppress(OSError, ValueError):
            self._known = {k: Size(*v) for k, v in json.loads(self._file.read_bytes()).items()}

    def save(self) -> None:
        write(self._file, json.dumps(self._known).encode())

    def largest(self, group: Grid, table: GameTable, exact: bool) -> Size | None:
        """The largest size in a group of `similar_rows`, or None if its games are plain."""
        functions = table.functions_of(group)
        files = list(functions.values()) if "moves" in functions else []
        code = files and checksums(files, self._config)
        sizes = []
        for corner in _corners(group, bool(files), exact):
            game = corner.corner(placeholder)
            with located(table.place_of(corner.axes[ROW][0])) if group.rows else nullcontext():
                if not is_plain(game):
                    sizes.append(self._size(corner, code))
                elif exact:
                    limits.EXACT_WORK.check(plain_exact_work(last_turn(game), move_set_of(game)))
        return Size(*map(max, zip(*sizes, strict=True))) if sizes else None

    def _size(self, corner: Grid, code: object) -> Size:
        """`code` stands for its functions, if `moves` is one. Otherwise none changes the size."""
        if (key := digest_of([corner.spec(), code, self._code])) not in self._known:
            if code:
                self._known[key] = self._worker.call("moves", _size_in_worker, corner.spec())
            else:
                self._known[key] = general_size(corner.corner(placeholder))
        return self._known[key]


def _corners(group: Grid, has_function: bool, exact: bool) -> Iterator[Grid]:
    """Grids of one game, among which is the largest: each row at both ends of the axes.

    A `moves` function need not grow with the user's parameters, so their values are tried too.
    """
    ends = [{name: axis[end] for name, axis in group.axes.items()} for end in (-1, 0)]
    rows = {repr([group.rows[n].get(name) for name in _SIZING]): n for n in group.axes.get(ROW, [])}
    varied: dict[str, Sequence[Any]] = {ROW: list(rows.values())}
    if has_function:
        own = (name for name in group.axes if name not in PARAMETERS)
        most = _MOST_LISTED if group.values("turns")[-1] == UNLIMITED else _MOST_TRIED
        varied = {name: sample(group.axes[name], most) for name in own}
    elif not exact and all(is_plain(_one(group, end).corner(placeholder)) for end in ends):
        return
    others = (end | {name: v} for name, values in varied.items() for v in values for end in ends)
    yield from (_one(group, values) for values in chain(ends, others))


def _one(grid: Grid, values: dict[str, Any]) -> Grid:
    return replace(grid, axes={name: (value,) for name, value in values.items()})


_load = cache(load_function)


@cache
def _size_of(game: Game) -> Size:
    """With no last turn, the first moves say nothing of the rest, so every position is listed."""
    if game.turns:
        return general_size(game)
    from coingame._solve.general.explore import explore

    table = explore(game).table
    positions, moves = len(table.nodes), len(table.edges.first_outcome) - 1
    return Size(positions, moves, len(table.edges.node), positions, not table.has_score)


def _size_in_worker(spec: dict[str, Any]) -> Size:
    """Games that differ only in parameters that their rules cannot see are sized once."""
    game: Any = Grid.from_spec(spec).corner(_load)
    takes = keywords_of(filter(callable, vars(game).values()))
    seen = game.parameters if "game" in takes else named(takes, game.parameters)
    return _size_of(replace(game, parameters={name: game.parameters[name] for name in seen}))
