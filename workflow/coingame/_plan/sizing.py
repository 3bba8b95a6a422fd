"""What a plan asks of the user's functions: the parameters that they name, and a game's size."""

import contextlib
import json
from collections.abc import Collection, Iterable
from pathlib import Path

from coingame._config.checksums import checksums
from coingame._config.experiment_settings import ExperimentSettings
from coingame._config.grid import Grid, stand_in
from coingame._config.model import Config
from coingame._config.rows import Listing
from coingame._config.user_files import UserFile, keywords
from coingame._disk.digests import digest_of
from coingame._disk.folder import WORK, write
from coingame._disk.project import code_of
from coingame._disk.worker import Worker
from coingame._game.functions import named
from coingame._game.game import is_plain, move_set_of, spelled
from coingame._game.size import Size, plain_exact_work, size_of
from coingame._plan.shards import kinds
from coingame._reading import limits
from coingame._reading.errors import InputError, located


class Sizes:
    """Sizing a game whose moves are a function takes seconds, so a folder remembers the answers."""

    def __init__(self, config: Config, root: Path, worker: Worker) -> None:
        self._config, self._file, self._worker = config, root / WORK / "sizes.json", worker
        self._known: dict[str, Size] = {}
        with contextlib.suppress(OSError, ValueError):
            self._known = {k: Size(*v) for k, v in json.loads(self._file.read_bytes()).items()}

    def save(self) -> None:
        write(self._file, json.dumps(self._known).encode())

    def largest(self, grid: Grid, functions: list[UserFile], exact: bool) -> Size | None:
        """Of the games at the grid's two ends, or None if they are plain."""
        ends = (dict.fromkeys(grid.axes, index) for index in (-1, 0))
        sizes = (self._size(grid, end, functions, exact) for end in ends)
        return max(filter(None, sizes), default=None)

    def _size(
        self, grid: Grid, end: dict[str, int], functions: list[UserFile], exact: bool
    ) -> Size | None:
        game = grid.corner(stand_in, **end)
        if is_plain(game):
            if exact:
                limits.EXACT_WORK.check(plain_exact_work(game.turns, move_set_of(game)))
            return None
        if not callable(game.moves):
            return size_of(game, exact)
        theirs = [file.reference for file in functions], checksums(functions, self._config)
        key = digest_of([spelled(game), theirs, code_of(size_of.__module__)])
        if key not in self._known:
            self._known[key] = self._worker.call("moves", _size_of, grid, end)
        return self._known[key]


def _size_of(grid: Grid, end: dict[str, int]) -> Size:
    return size_of(grid.corner(**end))


def check_parameters(experiment: ExperimentSettings, listing: Listing, worker: Worker) -> None:
    """Refuse a parameter of the user's that would change nothing."""
    games = [pair for grid in kinds(listing.grid) for pair in listing.functions_of(grid).items()]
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
