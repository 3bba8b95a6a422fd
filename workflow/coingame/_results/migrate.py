"""Turn what an earlier release stored into today's form, as it is opened. Nothing else need know.

All releases have written format 1, but later ones added to it.
"""

import io
import json
import os
import re
from collections.abc import Callable, Collection, Mapping
from contextlib import suppress
from dataclasses import asdict, dataclass
from fractions import Fraction
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq

from coingame._game.game import Game, game_id
from coingame._reading.errors import InputError
from coingame._reading.layouts import Records, is_blank
from coingame._reading.scalars import folded
from coingame._reading.yaml_tree import parse
from coingame._results.archive import CONFIG, Archive
from coingame._results.folder import write
from coingame._results.markup import headings, shown, unescaped, with_math_symbols
from coingame._results.tables import FORMAT_KEY, FORMAT_VERSION, SIMULATED, TABLES, joined, readable
from coingame._study.config import Config, load
from coingame._study.description import describe
from coingame._study.row_sources import RowSource
from coingame._study.rows import game_table
from coingame._study.user_files import INPUTS

_USERS_FILES = f"{INPUTS}/", "strategies/"  # The first release used the second.
_FIRST_KEYS = (
    "turns", "max_coins", "opponent_rate_exact", "min_coins", "p_heads_exact", "head_start",
    "draw_value_exact", "moves",
)  # fmt: skip
_INDEX_COLUMN = re.compile(r"((^|, )index| \(index\))$")  # An author's, which used to be left out.
# The columns of a game with a payoff used to be headed as those of any other.
_HEADINGS = dict(zip(headings(False).values(), headings(True).values(), strict=True))
OLD_SAMPLES = "COINGAME_OLD_SAMPLES"  # The variable that gives jobs the archive to restore from.
_SAMPLED = {"game_id", "count", *(name for name, _, _ in SIMULATED[1:])}
Cells = list[tuple[str, str]]  # Of a text file, each with a description of its place.


def table(data: bytes) -> bytes:
    """A parquet table, with the `game_id` that the first release did not write."""
    with readable():
        schema = pq.read_schema(pa.BufferReader(data))
    version = (schema.metadata or {}).get(FORMAT_KEY.encode(), b"")
    if version.isdigit() and int(version) > FORMAT_VERSION:
        raise InputError(f"it has a newer format, {int(version)}; upgrade coingame")
    if not version or "game_id" in schema.names or not set(_FIRST_KEYS) <= set(schema.names):
        return data
    with readable():
        rows = pq.read_table(pa.BufferReader(data))
    games = joined(rows, _FIRST_KEYS)
    ids = games.map({keys: _game_id(keys) for keys in games.unique()})
    return _parquet(rows.append_column("game_id", pa.array(ids, pa.string())))


def _game_id(keys: str) -> str:
    given: dict[str, Any] = {
        name.removesuffix("_exact"): json.loads(text) if name == "moves" else text
        for name, text in zip(_FIRST_KEYS, keys.split("\n"), strict=True)
        if text
    }
    return game_id(Game(**given))


def drawable(data: bytes, kind: str) -> bytes:
    """One of our tables, with a best guess, or else nulls, in the columns that it lacks."""
    names = pq.read_schema(pa.BufferReader(data)).names
    if not (lacking := [c for c in TABLES[kind] if c[0] not in names]):
        return data
    rows = pq.read_table(pa.BufferReader(data))
    # Of the games of those releases, only fair coins are known to tie.
    tied = pc.and_(pc.equal(rows["strategy"], "max_score"), pc.equal(rows["p_heads"], 0.5))
    guesses = {"ties_settled": pa.repeat(True, len(rows)), "decided_by_tie": tied.fill_null(False)}
    guesses["point_value"] = pa.repeat(0.0, len(rows))
    for name, arrow_type, _ in lacking:
        rows = rows.append_column(name, guesses.get(name, pa.nulls(len(rows), arrow_type)))
    return _parquet(rows)


def _parquet(rows: pa.Table) -> bytes:
    pq.write_table(rows, file := io.BytesIO())
    return file.getvalue()


def may_lack(column: str, kind: str | None) -> bool:
    """Whether a stored table of this `kind`, or of the user's, may be from before that column."""
    is_ours = any(name == column for name, _, _ in TABLES.get(kind or "", []))
    return is_ours or bool(_INDEX_COLUMN.search(column))


def cells(stored: Cells, today: Mapping[str, str]) -> Cells:
    """A stored text file's, under today's headings, and with its huge numbers shortened."""
    migrated = []
    for place, cell in stored:
        row, _, heading = place.partition(", ")
        # A Styler's index used to be headed by the names of its columns' levels too.
        words = heading.split(" ")
        others = [_HEADINGS.get(heading), *(" ".join(words[n:]) for n in range(1, len(words)))]
        places = filter(today.__contains__, [place, *(f"{row}, {other}" for other in others)])
        short = shown(float(cell)) if re.fullmatch(r"-?\d{16,300}\.\d{4}", cell) else cell
        migrated.append((next(places, place), short))
    return migrated


def latex(text: str) -> str:
    """The text without what releases have spelled in different ways: escapes, and colours."""
    return unescaped(with_math_symbols(re.sub(r"(?<=color)(\[rgb\])?\{[\w., ]+\}", "", text)))


def figure_record(
    record: dict[str, Any], config_file: Callable[[], Path], tables: Collection[str]
) -> dict[str, Any]:
    """The first two releases kept none, so it is made from their config and list of tables."""
    if record:
        each = record["experiments"].items()
        return record | {"experiments": {n: e | {"info": _description(e["info"])} for n, e in each}}
    config, experiments = _load(config_file()), {}
    for name, settings in config.experiments.items():
        if settings.rows:  # Listing them may run the user's Python. This run lost its record.
            raise InputError("the run has no record of its figures; `coingame run` makes one")
        info = describe(name, config, game_table(settings))
        paths = {Path(path).stem: path for path in tables if path.startswith(f"results/{name}/")}
        if "optimal" not in info.strategies:
            paths.pop("policies", None)
        experiments[name] = {"info": asdict(info), "tables": paths}
    return {"settings": config.figures.settings(), "experiments": experiments}


def _description(info: dict[str, Any]) -> dict[str, Any]:
    """Today's `Description` fields. Up to 0.2.0 they had only each rule's kind, which is enough."""
    if "parameters" in info:
        return info
    info, parameters = dict(info), dict.fromkeys([*info["sizes"], *info.get("also_differing", [])])
    kinds: dict[Any, Any] = {"coins": None, "named": {}, "random": {}, False: None}
    for name in "moves", "opponent", "payoff", "state", "point_value":
        key, kind = "start_state" if name == "state" else name, info.pop(name, None)
        parameters.pop(key, None)
        if (rule := kinds.get(kind, kind)) is not None:
            parameters[key] = rule
    return info | {"parameters": parameters}


def unpack_config(archive: Archive, folder: Path) -> Path:
    """Unpack the config and the files that it names, but never the archive's copy of coingame."""
    for name in (n for n in archive.names if n == CONFIG or n.startswith(_USERS_FILES)):
        write(folder / name, archive.read(name))
    return folder / CONFIG


def config_to_rerun(archive: Archive, folder: Path) -> Config:
    """The archive's, unpacked into that folder, and read as its own release read it."""
    path = unpack_config(archive, folder)
    with suppress(KeyError, TypeError, AttributeError):  # The loader says what is malformed.
        _recode_tables(archive, folder)
    config = _load(path)
    for e in config.experiments.values():
        if e.rows and "made_with" not in archive.manifest:
            e.rows = _RowsWithTargets(**vars(e.rows), beside=(*e.grid.axes, *e.grid.fixed))
    return config


def redrawn(archive: Archive) -> list[str]:
    """Up to 0.2.0, a game with functions had another id and sample. These experiments have one."""
    if "made_with" in archive.manifest:
        return []
    names = (name for name in archive.names if re.fullmatch(r"results/[^/]+/summary.parquet", name))
    tables = ((n.split("/")[1], pq.read_table(pa.BufferReader(archive.read(n)))) for n in names)
    return [name for name, rows in tables if _has_function(rows).any()]


def restore_samples(path: Path, experiment: str) -> None:
    """In a rerun of such an archive, give those games their archived ids and samples.

    All that is made from the table can then be compared, even the user's outputs.
    """
    if not (source := os.environ.get(OLD_SAMPLES)):
        return
    stored = Archive(Path(source)).read(f"results/{experiment}/{path.name}")
    old, new = pq.read_table(pa.BufferReader(table(stored))), pq.read_table(path)
    if path.stem == "paths" and _has_function(old).any():
        rest = new.filter(~_has_function(new))
        new = pa.concat_tables([rest, old.filter(_has_function(old))], promote_options="default")
    for name in _SAMPLED & {*old.column_names} if len(old) == len(new) else ():
        column = pc.if_else(_has_function(new), old[name], new[name])
        new = new.set_column(new.column_names.index(name), name, column)
    pq.write_table(new, path)


def _has_function(rows: pa.Table) -> Any:
    rules = rows.select(sorted({"moves", "payoff", "opponent"} & {*rows.column_names}))
    return np.array([c.to_pandas().str.match(r"[^{].*:", na=False) for c in rules.columns]).any(0)


def _load(path: Path) -> Config:
    """Load a stored config. Its licence changes no result, and may be one that is now refused."""
    return load(path, ["archive={license: MIT}"], confined=True)


@dataclass(frozen=True)
class _RowsWithTargets(RowSource):
    """Up to 0.2.0, a game with a payoff had the default target."""

    beside: tuple[str, ...] = ()  # The parameters that the experiment sets.

    def records(self, is_known: Callable[[str], object], names: Collection[str]) -> Records:
        return {n: self._with_target(row) for n, row in super().records(is_known, names).items()}

    def _with_target(self, row: dict[str, Any]) -> dict[str, Any]:
        filled = {heading: cell for heading, cell in row.items() if not is_blank(cell)}
        given = {*map(folded, filled), *self.beside}
        if "payoff" not in given or given & {"target", "opponent_rate"}:
            return row
        others = {h: cell for h, cell in row.items() if folded(h) != "opponent_rate"}
        return others | {"opponent_rate": Fraction("opponent" not in given, 2)}


def _recode_tables(archive: Archive, folder: Path) -> None:
    """Point the config at copies in UTF-8. The user's functions may open the originals."""
    config = parse(archive.text(CONFIG), CONFIG)[0]
    names = [name for name in archive.names if name.startswith(_USERS_FILES)]
    for experiment in config["experiments"].values():
        for owner in experiment, *(s for s in experiment["strategies"] if isinstance(s, dict)):
            name = owner.get(key := "rows" if owner is experiment else "table")
            if name in names and (text := _in_old_encoding(archive.read(name))):
                owner[key], config["files"] = f"{name}.txt", [*config.get("files", []), name]
                (folder / owner[key]).write_bytes(text.encode())
                (folder / CONFIG).write_text(json.dumps(config))


def _in_old_encoding(data: bytes) -> str | None:
    """The text, if only 0.2.0 could read it: UTF-16 with no mark, or Windows-1252. Else None."""
    if data.startswith((b"PK\x03\x04", b"PAR1", b"\xff\xfe", b"\xfe\xff", b"\0\0")):
        return None
    if 0 in data[:2]:
        return data.decode("utf-16-le" if data[0] else "utf-16-be", "replace")
    strays = {0xDC00 + byte: bytes([byte]).decode("cp1252", "replace") for byte in range(128, 256)}
    text = data.decode(errors="surrogateescape").translate(strays)
    return None if text.encode() == data else text
