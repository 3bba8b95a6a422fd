"""Every column of every table, with its meaning. The data dictionary is made from this."""

import json
from collections.abc import Collection
from typing import Any

from coingame._game.parameters import GAME_KEYS, PARAMETERS, RULES, Column
from coingame._reading.errors import InputError

FORMAT_VERSION = 1  # Of the tables, and of the archive that holds them.
FORMAT_KEY = "coingame.format_version"
PARAMETERS_KEY = "coingame.parameters"  # The names of the user's own, as JSON.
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
    (
        "worst_value",
        _FLOAT,
        "With `opponent: optimal`, the value against one who knows the strategy. Null otherwise, "
        "or if the strategy lacks a move that this needs.",
    ),
    ("p_win", _FLOAT, "Chance of ending above the target. Null if the game has none."),
    ("p_draw", _FLOAT, "Chance of ending on it, or null likewise."),
    ("p_loss", _FLOAT, "Chance of ending below it, or null likewise."),
    ("mean_score", _FLOAT, "Mean final score. Optimal play's depends on its tie rule."),
    ("sd_score", _FLOAT, "Its standard deviation."),
    ("mean_score_win", _FLOAT, "Mean of the final scores above the target. Null if none is."),
    ("mean_score_loss", _FLOAT, "Mean of those below it. Null if none is."),
    ("regret", _FLOAT, "The optimal value minus `value`."),
]
CERTAINTY: list[Column] = [
    ("ties_settled", "bool", "False if a false tie in floats may have moved a figure of this row."),
    (
        "decided_by_tie",
        "bool",
        "True if this is `max_score`, and it meets several moves with the best mean, so that its "
        "tie rule may have decided its value.",
    ),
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
    ("fit_p_value", _FLOAT, "G-test of the simulated scores against the exact distribution."),
]
_MOVE_MADE: list[Column] = [
    ("turn", _INT, "The turn, counted from 1."),
    ("score", _INT, "The score before the move."),
    ("state", _TEXT, "The state before the move, as JSON. Null in a game that has none."),
    ("move", _INT, "The coin count or integer move, or else the move's place, from 0."),
    ("move_name", _TEXT, "The move's name, if moves have names."),
]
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
        ("regret", _FLOAT, "Both chances times the value that `move` gives up against the best."),
    ],
    "paths": [
        *KEYS,
        ("path", _INT, "Which of this strategy's kept games it is, from 1."),
        *_MOVE_MADE,
        ("next_score", _INT, "The score after the move, and after any opponent's reply."),
    ],
    "claims": [
        ("claim", _TEXT, "The claim's name."),
        ("stated", _TEXT, "What the article says, in our words."),
        ("computed", _TEXT, "What exact arithmetic finds."),
        ("verdict", _TEXT, "`holds`, `depends_on_ties` or `fails`."),
    ],
}


def data_dictionary() -> str:
    """Markdown, with the key columns given once."""
    sections = {"Keys (in every table but claims)": KEYS} | {
        f"{table}.parquet": [column for column in columns if column not in KEYS]
        for table, columns in TABLES.items()
    }
    own = (
        "An experiment's `named_by` columns, which are text, come before the keys. Its own "
        "parameters are keys too.\n\n"
    )
    return own + "\n".join(
        f"### {title}\n\n| column | meaning |\n|---|---|\n"
        + "".join(f"| `{name}` | {meaning} |\n" for name, _, meaning in columns)
        for title, columns in sections.items()
    )


def check_own_columns(names: Collection[str]) -> None:
    """The user's parameters and names of rows become columns, so none may be called like ours."""
    ours = {name for columns in TABLES.values() for name, _, _ in columns}
    for name in sorted({*ours, *(f"{other}_exact" for other in names)}.intersection(names)):
        raise InputError(f"the name {name!r} is taken by a column of the results; choose another")


def name_columns(schema: Any) -> list[str]:
    """Those of a table that name its rows."""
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
