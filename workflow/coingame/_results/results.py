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


class Experiment:
    """An experiment's tables, as DataFrames. Each is read on first use."""

    def __init__(self, name: str, readers: Readers, draw: Draw | None = None) -> None:
        self._name, self._readers, self._draw = name, readers, draw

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

    def figure(self, name: str) -> "Figure":
        """A built-in figure, like "policy", drawn afresh with the run's settings."""
        if not self._draw:
            raise InputError("only a `figure` output can draw; move this call to one")
        return self._draw(self._name, name)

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
