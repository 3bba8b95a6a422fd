"""The parquet tables: every column, with its meaning, and writing one from a stream of pieces."""

import json
import os
import tempfile
from collections import Counter
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq

from coingame._game.moves import Array
from coingame._game.parameters import GAME_KEYS, PARAMETERS, RULES, Column, key_columns
from coingame._reading.errors import InputError
from coingame._results.store import DISTRIBUTION, Shards, load_rows

FORMAT_VERSION = 1  # Of the tables, and of the archive that holds them.
FORMAT_KEY = "coingame.format_version"
PARAMETERS_KEY = "coingame.parameters"  # As JSON: the user's own, and their fields' starts.
NAMED_BY_KEY = "coingame.named_by"  # And of the columns that name the rows, if there are any.
PRINTED_KEY = "coingame.printed"  # How a Styler of the user's prints their table.

_INT, _FLOAT, _TEXT = "int64", "float64", "string"

KEYS: list[Column] = [
    *GAME_KEYS,
    ("strategy", _TEXT, "The strategy's name."),
    ("game_id", _TEXT, "Names the game, alike in every table, experiment and run. Never null."),
]
EXACT: list[Column] = [
    ("value", _FLOAT, "Expected worth. With the usual payoff, `p_win + draw_value × p_draw`."),
    ("worst_value", _FLOAT, "The value against an `optimal` opponent who knows the strategy."),
    ("p_win", _FLOAT, "Chance of ending above the target. Null if the game has none."),
    ("p_draw", _FLOAT, "Chance of ending on it, or null likewise."),
    ("p_loss", _FLOAT, "Chance of ending below it, or null likewise."),
    ("mean_score", _FLOAT, "Mean final score. Optimal play's depends on its tie rule."),
    ("sd_score", _FLOAT, "Its standard deviation. Null if no rule reads the score."),
    ("mean_score_win", _FLOAT, "Mean of the final scores above the target. Null if none is."),
    ("mean_score_loss", _FLOAT, "Mean of those below it. Null if none is."),
    ("regret", _FLOAT, "The optimal value minus `value`."),
    ("mean_turns", _FLOAT, "Mean number of moves, by both sides. Only with no last turn."),
]
CERTAINTY: list[Column] = [
    ("ties_settled", "bool", "False if a false tie in floats may have moved a figure of this row."),
    ("decided_by_tie", "bool", "True if this is `max_score`, and it meets moves of equal mean."),
    ("value_exact", _TEXT, "The value as a fraction, with `exact: true`. Otherwise null."),
]
SIMULATED: list[Column] = [
    ("games", _INT, "Games simulated. If 0, the columns below are null."),
    ("sim_wins", _INT, "Simulated games that ended above the target. Null if there is no target."),
    ("sim_draws", _INT, "Those that ended on it, or null likewise."),
    ("sim_value", _FLOAT, "Mean worth of the simulated games."),
    ("sim_p_win", _FLOAT, "`sim_wins` as a share of `games`."),
    ("sim_p_win_low", _FLOAT, "Lower end of its 95% Clopper–Pearson interval."),
    ("sim_p_win_high", _FLOAT, "Upper end of that interval."),
    ("sim_mean_score", _FLOAT, "Mean simulated final score."),
    ("sim_mean_turns", _FLOAT, "Mean number of their moves. Only with no last turn."),
    ("fit_p_value", _FLOAT, "G-test of how they ended, against the exact chances."),
]
_MOVE_MADE: list[Column] = [
    ("turn", _INT, "The turn, counted from 1. Null if there is no last turn."),
    ("score", _INT, "The score before the move. Null in a position, if no rule reads it."),
    ("state", _TEXT, "The state before the move, as JSON, or null. Each named field follows."),
    ("move", _INT, "The coin count or integer move, or else the move's place, from 0."),
    ("move_name", _TEXT, "The move's name, if moves have names."),
]
_BY_OPPONENT = ("by_opponent", "bool", "True if `mover` gives this move to the opponent.")
TABLES: dict[str, list[Column]] = {
    "summary": [*KEYS, *EXACT, *CERTAINTY, *SIMULATED],
    "distributions": [
        *KEYS,
        ("score", _INT, "A final score that can happen."),
        ("probability", _FLOAT, "Its exact chance."),
        ("count", _INT, "Simulated games that ended on it. Null if none were simulated."),
    ],
    "policies": [
        *KEYS,
        *_MOVE_MADE,
        ("move_probability", _FLOAT, "Chance of playing `move` here. A mix has a row for each."),
        ("best_moves", "list", "Every optimal move here, numbered like `move`."),
        ("value", _FLOAT, "Expected worth of following this strategy from here."),
        ("reach_probability", _FLOAT, "Chance that this strategy comes here, whatever it plays."),
        ("visits", _FLOAT, "In place of that, with no last turn: how often it comes, on average."),
        ("regret", _FLOAT, "That, times `move_probability`, times the value that `move` gives up."),
    ],
    "paths": [
        *KEYS,
        ("path", _INT, "Which of this strategy's kept games it is, from 1."),
        *_MOVE_MADE,
        ("next_score", _INT, "The score after the move, and after any opponent's reply."),
        ("move_number", _INT, "In place of `turn`, with no last turn: counts this game's moves."),
        _BY_OPPONENT,
    ],
    "chart": [
        *KEYS,
        *_MOVE_MADE,
        ("best_moves", "list", "Every best move of the side to move. None if the game is over."),
        ("value", _FLOAT, "Your expected worth from here, under best play."),
        _BY_OPPONENT,
    ],
    "claims": [
        ("claim", _TEXT, "The claim's name."),
        ("stated", _TEXT, "What the article says, in our words."),
        ("computed", _TEXT, "What exact arithmetic finds."),
        ("verdict", _TEXT, "`holds`, `depends_on_ties` or `fails`."),
    ],
}
Piece = dict[str, Any]  # Arrays by column. NaN, or None for a whole column, is written as null.
ROW_GROUP = 250_000


def data_dictionary(without: Collection[Column] = ()) -> str:
    """The meaning of each column but these, as Markdown. Those that tables share are given once."""
    parts = {
        "Keys, in every table but claims": KEYS,
        "Moves, in policies, paths and chart": _MOVE_MADE,
    }
    shared = {*KEYS, *_MOVE_MADE}
    parts |= {f"{name}.parquet": [c for c in TABLES[name] if c not in shared] for name in TABLES}
    return "\n".join(
        f"### {title}\n\n| column | meaning |\n|---|---|\n"
        + "".join(f"| `{c[0]}` | {c[2]} |\n" for c in columns if c not in without)
        for title, columns in parts.items()
    )


def check_own_columns(names: Collection[str]) -> None:
    """Parameters, fields and names of rows become columns, so each needs a name of its own."""
    ours = {name for columns in TABLES.values() for name, _, _ in columns}
    ours |= {name for name, count in Counter(names).items() if count > 1}
    for name in sorted({*ours, *(f"{other}_exact" for other in names)}.intersection(names)):
        raise InputError(f"the name {name!r} is taken by a column of the results; choose another")


def name_columns(schema: Any) -> list[str]:
    """The columns of a table that name its rows."""
    return list(json.loads((schema.metadata or {}).get(NAMED_BY_KEY.encode(), b"[]")))


def own_parameters(schema: Any) -> list[str]:
    return list(json.loads((schema.metadata or {}).get(PARAMETERS_KEY.encode(), b"[]")))


def parameter_columns(schema: Any) -> dict[str, str]:
    """Each parameter of a table, the numbers first, with the column that holds it exactly."""
    numbers = [name for name in [*PARAMETERS, *own_parameters(schema)] if name not in RULES]
    return {
        name: f"{name}_exact" if f"{name}_exact" in schema.names else name
        for name in [*numbers, *RULES]
        if name in schema.names
    }


def summary_schema(own: Mapping[str, str], named_by: Sequence[str] = ()) -> pa.Schema:
    """The rows' names come first, and the `own` keys, which have those kinds, follow the game's."""
    keys = [column for name, kind in own.items() for column in key_columns(name, kind)]
    names = [(name, _TEXT, "") for name in named_by]
    metadata = {PARAMETERS_KEY: json.dumps(list(own))}
    metadata |= {NAMED_BY_KEY: json.dumps(list(named_by))} if named_by else {}
    return schema([*names, *GAME_KEYS, *keys, *TABLES["summary"][len(GAME_KEYS) :]], metadata)


def schema(columns: Iterable[Column], metadata: Mapping[Any, Any] = {}) -> pa.Schema:
    kinds = (
        (n, pa.list_(pa.int16()) if k == "list" else pa.type_for_alias(k)) for n, k, _ in columns
    )
    return pa.schema(kinds, {FORMAT_KEY: str(FORMAT_VERSION), **metadata})


class Keys:
    """The key columns of a summary, which the longer tables repeat."""

    def __init__(self, summary: Path, start_keys: Mapping[str, str] = {}) -> None:
        """`start_keys` has each named field of the state, by the key that holds its start."""
        file = pq.ParquetFile(summary)
        names = (summary_fields := file.schema_arrow).names
        self.rows: int = file.metadata.num_rows
        self._keys = file.read(names[: names.index("game_id") + 1]).combine_chunks()
        self._metadata = {k.decode(): v for k, v in summary_fields.metadata.items()}
        self._fields = [(f, str(self._keys[key].type), "") for key, f in start_keys.items()]

    def schema(self, table: str) -> pa.Schema:
        columns = [(field.name, str(field.type), "") for field in self._keys.schema]
        for column in TABLES[table][len(KEYS) :]:
            columns += [column, *self._fields] if column[0] == "state" else [column]
        return schema(columns, self._metadata)

    def at(self, rows: Any) -> Piece:
        taken = self._keys.take(arrow(rows))
        return {name: taken[name].combine_chunks() for name in taken.column_names}


def write_table(path: Path, fields: pa.Schema, pieces: Iterable[Piece]) -> None:
    # A dictionary of values that never repeat only costs time.
    repeating = [name for name in fields.names if "probability" not in name]
    with (
        path.open("wb") as file,
        pq.ParquetWriter(file, fields, compression="zstd", use_dictionary=repeating) as writer,
    ):
        for group in _row_groups(batch(piece, fields) for piece in pieces):
            writer.write_table(pa.Table.from_batches(group))


def batch(piece: Piece, fields: pa.Schema) -> pa.RecordBatch:
    length = len(next(iter(piece.values())))
    columns = ((piece[field.name], field.type) for field in fields)
    arrays = [pa.nulls(length, kind) if c is None else arrow(c, kind) for c, kind in columns]
    return pa.record_batch(arrays, schema=fields)


def arrow(values: Any, kind: pa.DataType | None = None) -> pa.Array:
    return values if isinstance(values, pa.Array) else pa.array(values, kind, from_pandas=True)


def _row_groups(batches: Iterable[pa.RecordBatch]) -> Iterator[list[pa.RecordBatch]]:
    group, rows = [], 0
    for part in batches:
        group.append(part)
        rows += len(part)
        if rows >= ROW_GROUP or len(group) >= 2000:
            yield group
            group, rows = [], 0
    if group:
        yield group


def write_distributions(path: Path, keys: Keys, shards: Shards) -> None:
    """Write distributions.parquet. Rows are spooled to disk and sorted there, to bound memory."""
    offsets, sizes = np.zeros((2, keys.rows), np.int64)

    def piece(places: Array) -> Piece:
        data = b"".join(os.pread(spool.fileno(), sizes[p], offsets[p]) for p in places)
        entries = np.frombuffer(data, DISTRIBUTION)
        columns: Piece = {name: entries[name] for name in ("score", "probability")}
        columns["count"] = entries["count"] if entries["count"].any() else None
        return keys.at(places.repeat(lengths[places])) | columns

    with tempfile.TemporaryFile(dir=path.parent) as spool:
        for file, places in shards:
            for place, entries in zip(places, load_rows(file)[1], strict=True):
                offsets[place], sizes[place] = spool.tell(), spool.write(entries.tobytes())
        spool.flush()
        lengths = sizes // DISTRIBUTION.itemsize
        starts = np.flatnonzero(np.diff(lengths.cumsum() // ROW_GROUP)) + 1
        pieces = map(piece, np.split(np.arange(keys.rows), starts))
        write_table(path, keys.schema("distributions"), pieces)


@contextmanager
def readable() -> Iterator[None]:
    """Turn an error in reading a damaged table into a plain message."""
    try:
        yield
    except InputError:
        raise
    except (OSError, ValueError, pa.ArrowException):
        raise InputError("it is not a readable parquet table; get or make it again") from None


def joined(rows: pa.Table, keys: Sequence[str]) -> Any:
    """Each row's keys as one text, in a pandas Series. A null or absent key is an empty line."""
    from pandas import ArrowDtype  # Planning imports this module, and need not wait for pandas.

    columns = (rows[key] if key in rows.column_names else pa.nulls(len(rows)) for key in keys)
    texts = [pc.fill_null(pc.cast(column, pa.string()), "") for column in columns]
    return pc.binary_join_element_wise(*texts, "\n").to_pandas(types_mapper=ArrowDtype)
