"""Lay positions out flat, so that each cell of a map is one position, and its state is named."""

import json
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from coingame._figures import marks
from coingame._figures.sheet import Sheet

_MOST_STATES = 6
MOST_CELLS = 600  # Along either side of a map.


class Layers(NamedTuple):
    titles: list[str]
    parts: list[pd.DataFrame]  # The column `x` is where a row's cell begins.
    columns: Any  # The evenly spaced values of `x` that are drawn.
    across: str = "turn"
    cell_width: int = 1

    @property
    def by_turn(self) -> bool:
        return self.across == "turn"

    def coordinates(self, sheet: Sheet) -> str:
        score, state = sheet.experiment.score, sheet.experiment.state_name
        if not self.by_turn:
            return f"{state} and {score}, with the turn named above each map"
        return f"turn and {score}" + f", with the {state} named above each map" * any(self.titles)

    def as_a_map(self, sheet: Sheet) -> str:
        return f"A map with the {self.across} across and the {sheet.experiment.score} upwards"


def layers(sheet: Sheet, rows: pd.DataFrame) -> Layers:
    """A panel for each of a few states. Many whole numbers go across, in a panel for some turns."""
    name, rows = sheet.experiment.state_name, rows.assign(x=rows["turn"])
    # Where the result is settled, only a tie rule says which states play goes on to.
    is_open = ~rows["value"].isin([0, 1]) | (not sheet.experiment.is_bounded)
    visits = (rows["reach_probability"] * is_open).groupby(rows["state"], observed=True).sum()
    if visits.empty:
        return Layers([""], [rows], turns_of(rows))
    if len(visits) > _MOST_STATES and not rows.duplicated(["turn", "score"]).any():
        sheet.notes.append(f"The {name} follows from the turn and {sheet.experiment.score}.")
        return Layers([""], [rows], turns_of(rows))
    states = visits.index.astype(str)
    if states.str.fullmatch(r"-?\d{1,15}").all():
        visits = visits.iloc[states.astype(int).argsort()]
        if len(states) > _MOST_STATES and np.ptp(states.astype(int)) <= MOST_CELLS:
            return _by_number(sheet, rows)
    if len(shown := visits.nlargest(_MOST_STATES)) < len(visits):
        sheet.notes.append(
            f"Of {len(visits):,} states, these are the {len(shown)} that {sheet.names('optimal')} "
            "visits most while the result is open."
        )
    in_order = [state for state in visits.index if state in shown]
    titles = [f"{name}: {_plain(state)}" for state in in_order]
    return Layers(titles, [rows[rows["state"] == state] for state in in_order], turns_of(rows))


def turns_of(rows: pd.DataFrame) -> Any:
    """A long game's table lists only some, and an odd stride thins them further."""
    turns = np.unique(rows["turn"])
    return turns[:: len(turns) // MOST_CELLS | 1]


def _by_number(sheet: Sheet, rows: pd.DataFrame) -> Layers:
    name, turns = sheet.experiment.state_name, sorted(rows["turn"].unique())
    shown = marks.evenly(turns, 4)[-3:]  # The first turn has only one position.
    rows = rows[rows["turn"].isin(shown)]
    numbers = rows["state"].astype(str).astype(int)
    # Flipping an odd number of coins moves the score by an odd amount, which would leave every
    # other cell blank.
    is_chequered = ((numbers + rows["score"]) % 2).nunique() == 1
    if is_chequered:
        sheet.notes.append("Of a column's two values, a cell is for the one that fits its score.")
    rows = rows.assign(x=numbers - numbers % 2 * is_chequered)
    titles = [f"turn {turn} of {sheet.game['turns']}" for turn in shown]
    parts, width = [rows[rows["turn"] == turn] for turn in shown], 1 + is_chequered
    return Layers(
        titles, parts, np.arange(rows["x"].min(), rows["x"].max() + 1, width), name, width
    )


def _plain(state: str) -> str:
    """A table holds it as JSON."""
    return text if isinstance(text := json.loads(state), str) else state
