"""What a notebook, or a function under `outputs:`, is given."""

import os
import warnings
from collections.abc import Callable, Iterator, Mapping
from functools import cached_property, partial
from pathlib import Path
from typing import TYPE_CHECKING, TypeVar

from coingame._reading.errors import InputError, located, quoted, suggestion
from coingame._results.layout import is_the_users

if TYPE_CHECKING:  # These take most of a second, which `import coingame` must not.
    from pandas import DataFrame

Readers = Mapping[str, Callable[[], "DataFrame"]]
Item = TypeVar("Item")


class Experiment:
    """An experiment's tables, as DataFrames. Each is read on first use."""

    def __init__(self, name: str, readers: Readers) -> None:
        self._name, self._readers = name, readers

    @cached_property
    def summary(self) -> "DataFrame":
        """A row for each game and strategy."""
        return self._read("summary")

    @cached_property
    def distributions(self) -> "DataFrame":
        """A row for each game, strategy and final score."""
        return self._read("distributions")

    @cached_property
    def policies(self) -> "DataFrame":
        """A row for each game, strategy and position."""
        return self._read("policies")

    @cached_property
    def paths(self) -> "DataFrame":
        """A row for each turn of each game that was kept whole."""
        return self._read("paths")

    @cached_property
    def claims(self) -> "DataFrame":
        """A row for each of the article's claims."""
        return self._read("claims")

    def _read(self, table: str) -> "DataFrame":
        if table not in self._readers:
            setting = f"{table}: {200 if table == 'paths' else 'true'}"
            fix = "run" if table == "summary" else f"give it `{setting}`, and run"
            raise InputError(f"the experiment {self._name!r} has no {table} table; {fix} again")
        return self._readers[table]()

    def __repr__(self) -> str:
        return f"<Experiment {self._name!r}: {', '.join(self._readers)}>"


class _ByName(Mapping[str, Item]):
    def __init__(self, noun: str, makers: Mapping[str, Callable[[], Item]]) -> None:
        self._noun, self._makers = noun, makers
        self._made: dict[str, Item] = {}

    def __getitem__(self, name: str) -> Item:
        if name not in self:
            fix = suggestion(str(name), self) if self else "there is none here"
            raise KeyError(f"no {self._noun} is named {quoted(name)}; {fix}")
        if name not in self._made:
            self._made[name] = self._makers[name]()
        return self._made[name]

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

    def __init__(self, experiments: Mapping[str, Readers], tables: Readers) -> None:
        makers = {name: partial(Experiment, name, own) for name, own in experiments.items()}
        super().__init__("experiment", makers)
        self.tables: Mapping[str, DataFrame] = _ByName("table", tables)


def load(path: str | os.PathLike[str] = ".") -> Results:
    """The results in a working folder, or in an archive, zipped or not. None of its code is run.

    Reading a table that is stale, or is not what the run wrote, gives a warning.
    """
    from coingame._results.runs import open_run

    run = open_run(Path(path).expanduser())

    def read(name: str) -> "DataFrame":
        with located(str(run.path / name)):
            frame = _frame(run.read(name))
        if reason := run.why_stale(name):
            _warn(f"{run.path / name}: {reason}")
        return frame

    experiments: dict[str, dict[str, Callable[[], DataFrame]]] = {}
    tables: dict[str, Callable[[], DataFrame]] = {}
    for file in map(Path, run.names):
        if file.suffix == ".parquet":
            is_own = is_the_users(file.as_posix())
            readers = tables if is_own else experiments.setdefault(file.parent.name, {})
            readers[file.stem] = partial(read, file.as_posix())
    if missing := [name for name in run.section("experiments") if name not in experiments]:
        _warn(f"{path} has no tables yet for {', '.join(missing)}; `coingame run` makes them")
    return Results(experiments, tables)


def from_tables(paths: Mapping[str, Mapping[str, Path]]) -> Results:
    """From each experiment's tables by name, as a job is given them."""

    def read(path: Path) -> "DataFrame":
        return _frame(path.read_bytes())

    return Results(
        {
            name: {table: partial(read, Path(path).resolve()) for table, path in tables.items()}
            for name, tables in paths.items()
        },
        {},
    )


def _warn(message: str) -> None:
    """Every time: `warnings.warn` would keep quiet when a notebook's cell is run again."""
    warnings.warn_explicit(message, UserWarning, "coingame.load", 0)


def _frame(data: bytes) -> "DataFrame":
    from coingame._results.stored import StoredTable

    return StoredTable(data).whole().to_pandas()
