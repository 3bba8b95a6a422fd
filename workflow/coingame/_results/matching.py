"""Match two runs' experiments, outputs, strategies and games, though renamed or edited."""

from collections import defaultdict
from collections.abc import Collection, Mapping
from itertools import product
from typing import Any

import pyarrow as pa
import pyarrow.parquet as pq
from pandas import DataFrame

from coingame._results.markup import read_macros
from coingame._results.runs import Run
from coingame._results.tables import joined, name_columns, parameter_columns, readable

Marks = Mapping[str, Collection[object]]  # By name, each thing that it would be known by.
_KEY = "\0key"  # No column of the user's has this name.


def renaming(before: Marks, after: Marks) -> dict[str, str]:
    """Each name that has gone, with a new one that has any of the same marks."""
    found: dict[str, str] = {}
    gone, come = [n for n in before if n not in after], [n for n in after if n not in before]
    for was, now in product(gone, come):
        is_free = was not in found and now not in found.values()
        if is_free and any(mark in after[now] for mark in before[was]):
            found[was] = now
    return found


def renamed_in(old: Run, new: Run) -> dict[str, str]:
    """The new name of each experiment, output, strategy and row that has one."""
    kinds = zip(_marks(old), _marks(new), strict=True)
    return {was: now for pair in kinds for was, now in renaming(*pair).items()}


def _marks(run: Run) -> list[Marks]:
    experiments, strategies = {}, dict[str, Any]()
    rows = defaultdict[str, list[set[str]]](lambda: [set(), set()])
    for name, settings in run.section("experiments").items():
        games = games_of(run, name)
        experiments[name] = settings, set(games.get("game_id", [name]))
        own = (each for each in settings.get("strategies", []) if isinstance(each, dict))
        strategies |= {each["name"]: [each | {"name": None}] for each in own}
        names = games.attrs.get("names", [])
        for *cells, game_id, _ in games.itertuples(index=False) if names else ():
            for word in cells[: len(names)]:
                rows[word][0].add(game_id)
                rows[word][1].add(repr(cells[len(names) :]))
    outputs: dict[str, list[object]] = {}
    for name, settings in run.section("outputs").items():
        files = [file for file in run.names if file.rpartition(".")[0] == f"results/{name}"]
        outputs[name] = [settings, *(_content(run, file) for file in files)]
    return [experiments, outputs, strategies, rows]


def _content(run: Run, name: str) -> object:
    """What an output holds, less the names of its macros, which begin with its own."""
    data = run.read(name)
    return [*read_macros(data.decode(errors="replace")).values()] if name.endswith(".tex") else data


def games_of(run: Run, experiment: str, renamed: Mapping[str, str] = {}) -> DataFrame:
    """The names, parameters and id of each game, as text. Its `attrs` say which are names."""
    if (name := f"results/{experiment}/summary.parquet") not in run.files:
        return DataFrame()
    with readable():
        file = pq.ParquetFile(pa.BufferReader(run.read(name)))
        names, parameters = name_columns(file.schema_arrow), parameter_columns(file.schema_arrow)
        rows = with_names(file.read([*names, *parameters.values(), "game_id"]), renamed)
    games = DataFrame({column: joined(rows, [column]) for column in rows.column_names})
    games = games.assign(**{_KEY: joined(rows, [*names, "game_id"])}).drop_duplicates(_KEY)
    games.attrs["names"] = names
    return games


def with_names(rows: pa.Table, renamed: Mapping[str, str]) -> pa.Table:
    """The table with the new names in its cells."""
    for place, field in enumerate(rows.schema if renamed else []):
        if field.type in (pa.string(), pa.large_string()):
            cells = rows[place].to_pandas().replace(renamed)
            rows = rows.set_column(place, field, pa.array(cells, field.type))
    return rows


def telling_apart(games: DataFrame) -> list[str]:
    """The games' names, and each parameter that parts games which those before it do not."""
    found = [*games.attrs.get("names", [])]
    for column in _keys_of(games):
        groups = games.groupby([games[name] for name in found] or (lambda _: 0))
        if groups[column].nunique().max() > 1:
            found.append(column)
    return found


def _keys_of(games: DataFrame) -> list[str]:
    return [column for column in games if column not in ("game_id", _KEY)]


def edited_games(before: DataFrame, after: DataFrame) -> dict[str, str]:
    """Each edited game's old key, by its new. Ever looser keys match up those that are left."""
    if before.empty or after.empty:
        return {}
    every = [column for column in _keys_of(before) if column in after]
    # An edited row keeps its name, and the parameters that tell its namesakes apart.
    loose = [column for column in telling_apart(before) if column in after]
    is_alone = len(before) == len(after) == 1
    edited = {after[_KEY].item(): before[_KEY].item()} if is_alone else {}
    for keys in filter(None, [[_KEY], every, loose, ["game_id"]]):
        left = before[~before[_KEY].isin(edited.values())], after[~after[_KEY].isin(edited)]
        old, new = (g.drop_duplicates(keys, keep=False).assign(game=g[_KEY]) for g in left)
        edited |= dict(new.merge(old, on=keys)[["game_x", "game_y"]].to_numpy().tolist())
    return {new: old for new, old in edited.items() if new != old}
