"""`load`, and the `Results` that it gives to a notebook, as a run does to the user's outputs."""

import os
import warnings
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping
from functools import cache, cached_property, partial
from pathlib import Path
from typing import TYPE_CHECKING, TypeVar

import pyarrow as pa
import pyarrow.parquet as pq
from pandas import DataFrame

from coingame._reading.errors import InputError, located, quoted, suggestion
from coingame._results.folder import is_the_users
from coingame._results.tables import readable

if TYPE_CHECKING:
    from matplotlib.figure import Figure

    from coingame._game.game import Game
    from coingame._study.lookup import Finder

Readers = Mapping[str, Callable[[], DataFrame]]
Draw = Callable[[str, str], "Figure"]  # From an experiment's name, and a figure's.
Item = TypeVar("Item")
_EXAMPLES = {"paths": "200", "chart": "{score: {from: -5, to: 5}}"}  # Settings that make a table.


def _table(table: str, docstring: str) -> cached_property[DataFrame]:
    def read(self: "Experiment") -> DataFrame:
        if table not in self._readers:
            setting = f"{table}: {_EXAMPLES.get(table, 'true')}"
            fix = "run" if table == "summary" else f"give it `{setting}`, and run"
            raise InputError(f"the experiment {self._name!r} has no {table} table; {fix} again")
        return self._readers[table]()

    read.__doc__ = docstring
    return cached_property(read)


class Experiment:
    """An experiment's tables, as DataFrames. Each is read on first use."""

    summary = _table("summary", "A row for each game and strategy.")
    distributions = _table("distributions", "A row for each game, strategy and final score.")
    policies = _table("policies", "A row for each game, strategy and position.")
    paths = _table("paths", "A row for each turn of each game that was kept whole.")
    chart = _table("chart", "A row for each game and position of the experiment's `chart`.")
    claims = _table("claims", "A row for each of the article's claims.")

    def __init__(self, name: str, readers: Readers, find: "Finder", draw: Draw | None) -> None:
        self._name, self._readers, self._find, self._draw = name, readers, find, draw

    def game(self, /, **keys: object) -> "Game":
        """The one game with these keys, like `team="Owls"`, with the functions that made it."""
        _ = self.summary  # For its warning, if the results are stale.
        return self._find(self._name, keys)

    def figure(self, name: str) -> "Figure":
        """A built-in figure, like "policy", drawn afresh with the run's settings."""
        if not self._draw:
            raise InputError("only a `figure` output can draw; move this call to one")
        return self._draw(self._name, name)

    def __repr__(self) -> str:
        return f"<Experiment {self._name!r}: {', '.join(self._readers)}>"


class _ByName(Mapping[str, Item]):
    def __init__(self, noun: str, makers: Mapping[str, Callable[[], Item]]) -> None:
        self._noun, self._makers = noun, {name: cache(make) for name, make in makers.items()}

    def __getitem__(self, name: str) -> Item:
        if name not in self:
            fix = suggestion(str(name), self) if self else "there is none here"
            raise KeyError(f"no {self._noun} is named {quoted(name)}; {fix}")
        return self._makers[name]()

    def __contains__(self, name: object) -> bool:
        return name in self._makers

    def __iter__(self) -> Iterator[str]:
        return iter(self._makers)

    def __len__(self) -> int:
        return len(self._makers)

    def __repr__(self) -> str:
        return f"<{self._noun}s: {', '.join(self) or 'none'}>"


class Results(_ByName[Experiment]):
    """A run's experiments by name. `tables` has the user's own tables by name."""

    def __init__(
        self,
        paths: Iterable[str],
        read: Callable[[str], DataFrame],
        find: "Finder",
        draw: Draw | None,
    ) -> None:
        """`paths` are those of the tables in a working folder, and `read` gives one."""
        folders: dict[str, dict[str, Callable[[], DataFrame]]] = defaultdict(dict)
        for path in paths:
            folder = "" if is_the_users(path) else Path(path).parent.name
            folders[folder][Path(path).stem] = partial(read, path)
        self.tables: Mapping[str, DataFrame] = _ByName("table", folders.pop("", {}))
        makers = {name: partial(Experiment, name, own, find, draw) for name, own in folders.items()}
        super().__init__("experiment", makers)


def load(path: str | os.PathLike[str] = ".") -> Results:
    """The results in a working folder, or in an archive, zipped or not, whose code is never run.

    Reading a table that is stale, or is not what the run wrote, gives a warning.
    """
    from coingame._results.runs import open_run  # A job that makes an output has no need of it.

    run = open_run(Path(path).expanduser())

    def checked(read: Callable[[str], bytes], name: str) -> bytes:
        data = read(name)
        if name.endswith(".parquet") and (reason := run.why_stale(name)):
            _warn(f"{run.path / name}: {reason}")
        return data

    def read(name: str) -> DataFrame:
        data = checked(run.read, name)
        with located(str(run.path / name)), readable():
            return pq.read_table(pa.BufferReader(data)).to_pandas()

    def draw(experiment: str, name: str) -> "Figure":
        from coingame._publish.figures.drawing import redraw  # Seaborn is slow to load.

        return redraw(run.figure_record(), partial(checked, run.read_for_figure), experiment, name)

    find = run.finder()
    results = Results((name for name in run.names if name.endswith(".parquet")), read, find, draw)
    if missing := [name for name in run.section("experiments") if name not in results]:
        _warn(f"{path} has no tables yet for {', '.join(missing)}; `coingame run` makes them")
    return results


def _warn(message: str) -> None:
    """Every time: `warnings.warn` would keep quiet when a notebook's cell is run again."""
    warnings.warn_explicit(message, UserWarning, "coingame.load", 0)
