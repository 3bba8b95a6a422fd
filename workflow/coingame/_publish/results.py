"""What a notebook, or a function under `outputs:`, is given."""

from collections.abc import Callable, Iterator, Mapping
from functools import cache, cached_property, partial
from typing import TYPE_CHECKING, TypeVar

from coingame._reading.errors import InputError, quoted, suggestion

if TYPE_CHECKING:  # These take most of a second, which `import coingame` must not.
    from matplotlib.figure import Figure
    from pandas import DataFrame

Readers = Mapping[str, Callable[[], "DataFrame"]]
Draw = Callable[[str, str], "Figure"]  # From an experiment's name, and a figure's.
Item = TypeVar("Item")


def _table(table: str, docstring: str) -> "cached_property[DataFrame]":
    def read(self: "Experiment") -> "DataFrame":
        if table not in self._readers:
            setting = f"{table}: {200 if table == 'paths' else 'true'}"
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
    claims = _table("claims", "A row for each of the article's claims.")

    def __init__(self, name: str, readers: Readers, draw: Draw | None = None) -> None:
        self._name, self._readers, self._draw = name, readers, draw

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
        self, experiments: Mapping[str, Readers], tables: Readers, draw: Draw | None = None
    ) -> None:
        makers = {name: partial(Experiment, name, own, draw) for name, own in experiments.items()}
        super().__init__("experiment", makers)
        self.tables: Mapping[str, DataFrame] = _ByName("table", tables)


def frame_of(data: bytes) -> "DataFrame":
    from coingame._results.stored import StoredTable

    return StoredTable(data).whole().to_pandas()
