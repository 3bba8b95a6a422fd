"""Every column of every table, with its meaning. The data dictionary is made from this."""

import pyarrow as pa

FORMAT_VERSION = 1
FORMAT_KEY = "coingame.format_version"

Column = tuple[str, pa.DataType, str]
_INT, _FLOAT, _TEXT = pa.int64(), pa.float64(), pa.string()

KEYS: list[Column] = [
    ("turns", _INT, "Turns in the game."),
    ("max_coins", _INT, "Most coins in a turn. Null with `moves`."),
    ("opponent_rate", _FLOAT, "The opponent's gain each turn."),
    ("opponent_rate_exact", _TEXT, "The same, as an exact fraction."),
    ("min_coins", _INT, "Fewest coins in a turn. Null with `moves`."),
    ("p_heads", _FLOAT, "Chance of heads. Null with `moves`."),
    ("p_heads_exact", _TEXT, "The same, as an exact fraction."),
    ("head_start", _INT, "The score before the first turn."),
    ("draw_value", _FLOAT, "Worth of ending on the target."),
    ("draw_value_exact", _TEXT, "The same, as an exact fraction."),
    ("moves", _TEXT, "The named moves, as JSON. Null in a game of coins."),
    ("strategy", _TEXT, "The strategy's name."),
]
EXACT: list[Column] = [
    ("value", _FLOAT, "Expected worth: `p_win + draw_value × p_draw`."),
    ("p_win", _FLOAT, "Chance of ending above the target."),
    ("p_draw", _FLOAT, "Chance of ending on it."),
    ("p_loss", _FLOAT, "Chance of ending below it."),
    (
        "mean_score",
        _FLOAT,
        "Mean final score. Ties change it, and so can underflow in a lopsided game.",
    ),
    ("sd_score", _FLOAT, "Its standard deviation, of which the same is true."),
    ("mean_score_win", _FLOAT, "Mean final score given a win. Null if there is none."),
    ("mean_score_loss", _FLOAT, "Mean final score given a loss. Null if there is none."),
    ("regret", _FLOAT, "The optimal value minus `value`."),
]
SIMULATED: list[Column] = [
    ("games", _INT, "Games simulated. If 0, the columns below are null."),
    ("sim_wins", _INT, "Simulated games won."),
    ("sim_draws", _INT, "Simulated games drawn."),
    ("sim_value", _FLOAT, "Mean worth of the simulated games."),
    ("sim_p_win", _FLOAT, "Share of the simulated games won."),
    ("sim_p_win_low", _FLOAT, "Lower end of its 95% Clopper–Pearson interval."),
    ("sim_p_win_high", _FLOAT, "Upper end of that interval."),
    ("sim_mean_score", _FLOAT, "Mean simulated final score."),
    ("fit_p_value", _FLOAT, "G-test of the simulated scores against the exact distribution."),
]
TABLES: dict[str, list[Column]] = {
    "summary": [*KEYS, *EXACT, *SIMULATED],
    "distributions": [
        *KEYS,
        ("score", _INT, "A final score that can happen."),
        ("probability", _FLOAT, "Its exact chance."),
        ("count", _INT, "Simulated games that ended on it. Null if none were simulated."),
    ],
    "policies": [
        *KEYS,
        ("turn", _INT, "The turn, counted from 1."),
        ("score", _INT, "The score before the move."),
        ("move", _INT, "The strategy's coin count, or its move's position in `moves`, from 0."),
        ("move_name", _TEXT, "The move's name. Null in a game of coins."),
        ("best_moves", pa.list_(pa.int16()), "Every optimal move here, numbered like `move`."),
        ("value", _FLOAT, "Expected worth of following this strategy from here."),
        ("reach_probability", _FLOAT, "Chance that this strategy comes here."),
        ("regret", _FLOAT, "That chance times the value which `move` gives up against the best."),
    ],
    "claims": [
        ("claim", _TEXT, "The claim's name."),
        ("stated", _TEXT, "What the article says, in our words."),
        ("computed", _TEXT, "What exact arithmetic finds."),
        ("verdict", _TEXT, "`holds`, `depends_on_ties` or `fails`."),
    ],
}


def schema(table: str) -> pa.Schema:
    columns = [(name, kind) for name, kind, _ in TABLES[table]]
    return pa.schema(columns, metadata={FORMAT_KEY: str(FORMAT_VERSION)})


def data_dictionary() -> str:
    """Markdown, with the key columns given once."""
    sections = {"Keys (in every table but claims)": KEYS} | {
        f"{table}.parquet": [column for column in columns if column not in KEYS]
        for table, columns in TABLES.items()
    }
    return "\n".join(
        f"### {title}\n\n| column | meaning |\n|---|---|\n"
        + "".join(f"| `{name}` | {meaning} |\n" for name, _, meaning in columns)
        for title, columns in sections.items()
    )
