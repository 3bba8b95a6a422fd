"""What a plan asks of the user's functions: the parameters that they name, and a game's size."""

import json
from collections.abc import Collection, Iterable, Iterator, Sequence
from contextlib import nullcontext, suppress
from dataclasses import replace
from functools import cache
from itertools import chain
from pathlib import Path
from typing import Any

from coingame._game.functions import keywords_of, named
from coingame._game.game import is_plain, move_set_of
from coingame._game.parameters import PARAMETERS
from coingame._game.size import Size, general_size, plain_exact_work
from coingame._reading import limits
from coingame._reading.errors import InputError, located
from coingame._reading.files import digest_of
from coingame._results.folder import WORK, write
from coingame._results.project import code_digest
from coingame._run.cost import sample
from coingame._run.shards import kinds
from coingame._study.config import Config
from coingame._study.dependencies import checksums
from coingame._study.experiment_settings import ExperimentSettings
from coingame._study.grid import ROW, Grid, stand_in
from coingame._study.rows import GameTable
from coingame._study.user_code import load_function
from coingame._study.user_files import UserFile, keywords
from coingame._study.worker import Worker

_SIZING = "turns", "max_coins", "min_coins", "p_heads", "coin_budget", "moves", "opponent"
_MOST_TRIED = 100  # Rows, or values of one parameter. Trying a function can take a second.


class Sizes:
    """Sizing a general game can take a second, so a folder remembers the answers."""

    def __init__(self, config: Config, root: Path, worker: Worker) -> None:
        self._config, self._file, self._worker = config, root / WORK / "sizes.json", worker
        self._code = code_digest(":solve")
        self._known: dict[str, Size] = {}
        with suppress(OSError, ValueError):
            self._known = {k: Size(*v) for k, v in json.loads(self._file.read_bytes()).items()}

    def save(self) -> None:
        write(self._file, json.dumps(self._known).encode())

    def largest(self, kind: Grid, table: GameTable, exact: bool) -> Size | None:
        """Of the games of one of the table's `kinds`, or None if they are plain."""
        function = table.functions_of(kind).get("moves")
        code = (
            digest_of([function.reference, checksums([function], self._config)]) if function else ""
        )
        sizes = []
        for corner in _corners(kind, bool(function), exact):
            game = corner.corner(stand_in)
            with located(table.place_of(corner.axes[ROW][0])) if kind.rows else nullcontext():
                if not is_plain(game):
                    sizes.append(self._size(corner, code))
                elif exact:
                    limits.EXACT_WORK.check(plain_exact_work(game.turns, move_set_of(game)))
        return Size(*map(max, zip(*sizes, strict=True))) if sizes else None

    def _size(self, corner: Grid, code: str) -> Size:
        """`code` is a digest of its moves function. Any other function leaves the size as it is."""
        if (key := digest_of([corner.spec(), code, self._code])) not in self._known:
            if code:
                self._known[key] = self._worker.call("moves", _size_in_worker, corner.spec())
            else:
                self._known[key] = general_size(corner.corner(stand_in))
        return self._known[key]


def _corners(kind: Grid, has_function: bool, exact: bool) -> Iterator[Grid]:
    """Grids of one game, among which is the largest: each row at both ends of the axes.

    A game of a `moves` function may be largest at any value of the user's own parameters.
    """
    ends = [{name: axis[end] for name, axis in kind.axes.items()} for end in (-1, 0)]
    rows = {repr([kind.rows[n].get(name) for name in _SIZING]): n for n in kind.axes.get(ROW, [])}
    varied: dict[str, Sequence[Any]] = {ROW: list(rows.values())}
    if has_function:
        own = (name for name in kind.axes if name not in PARAMETERS)
        varied = {name: sample(kind.axes[name], _MOST_TRIED) for name in own}
    elif not exact and all(is_plain(_one(kind, end).corner(stand_in)) for end in ends):
        return
    others = (end | {name: v} for name, values in varied.items() for v in values for end in ends)
    yield from (_one(kind, values) for values in chain(ends, others))


def _one(grid: Grid, values: dict[str, Any]) -> Grid:
    return replace(grid, axes={name: (value,) for name, value in values.items()})


_load, _size_of = cache(load_function), cache(general_size)


def _size_in_worker(spec: dict[str, Any]) -> Size:
    """Games that differ only in parameters that their rules cannot see are sized once."""
    game: Any = Grid.from_spec(spec).corner(_load)
    takes = keywords_of((role, f) for role, f in vars(game).items() if callable(f))
    seen = game.parameters if "game" in takes else named(takes, game.parameters)
    return _size_of(replace(game, parameters={name: game.parameters[name] for name in seen}))


def check_parameters(experiment: ExperimentSettings, table: GameTable, worker: Worker) -> None:
    """Refuse a parameter of the user's that would change nothing."""
    games = [pair for grid in kinds(table.grid) for pair in table.functions_of(grid).items()]
    _check_named(experiment.parameters, [*games, *experiment.roles], worker)
    for own in experiment.own_strategies:
        changes = own.optimal_for or {}
        kept = [(role, file) for role, file in games if role not in changes]
        with located(f"strategy {own.name!r}: optimal_for"):
            _check_named(changes.get("parameters", {}), [*kept, *own.functions.items()], worker)


def _check_named(
    names: Collection[str], functions: Iterable[tuple[str, UserFile]], worker: Worker
) -> None:
    used = named(keywords(functions, worker), names) if names else []
    for name in (name for name in names if name not in used):
        raise InputError(
            f"parameters: no function names {name!r}, so it would change nothing; "
            "add it to a function's arguments, or remove it"
        )
