"""Where optimal play turns from cautious to bold, over a grid."""

import json
from typing import Any

import numpy as np
import pandas as pd
from pandas import DataFrame

from coingame._figures import lines, marks, selection
from coingame._figures.experiment import ExperimentInfo
from coingame._figures.frames import Policies
from coingame._figures.sheet import Caption, Sheet

_BOLD = {
    "coins": "is nearer the coin cap than the fewest coins",
    "named": "is in the later half of the list of moves",
    "function": "comes after the lowest move that is ever best",
}


def boldness(sheet: Sheet, policies: Policies) -> Caption:
    experiment, (first, *rest) = sheet.experiment, sheet.experiment.varying
    looks = lines.shaded(sheet, sheet.summary, first, 6)
    games = marks.rows_of(sheet.summary, experiment.leader)
    facets = selection.facets(sheet, games, rest, min(9, sheet.most_panels))
    y = f"highest {experiment.score} that calls for bold play"
    panels = sheet.gallery([title for title, _ in facets], "turn", y)
    wanted = {name: sorted({games[name].iloc[0] for _, games in facets}) for name in rest}
    rows = policies(wanted | {first: list(looks), "strategy": ["optimal"]})
    size = 1 if rows["turn"].nunique() * 0.05 > sheet.panel_width else 2.6
    for axes, (_, games) in zip(panels, facets, strict=True):
        edges = [_edge(experiment, g, rows) for _, g in games.iterrows() if g[first] in looks]
        if edges:
            points, style = pd.concat(edges).dropna(), {"units": "run", "markersize": size}
            lines.draw(sheet, axes, points, "turn", "score", "hue", looks, markevery=1, **style)
    if not any(axes.lines for axes in panels):
        sheet.notes.append("On each turn, play is never bold, or is bold at the top.")
    panels[0].set_xlim(0.5, rows["turn"].max() + 0.5)
    sheet.whole_ticks(panels[0].xaxis)
    sheet.whole_ticks(panels[0].yaxis)
    in_some = f", for some value of the {experiment.state_name}" * experiment.state
    sheet.notes.append(f"Bold: every best move {_BOLD[experiment.moves]}{in_some}.")
    return Caption(
        "Where play turns from cautious to bold",
        f"On each turn, the highest {experiment.score} at which optimal play has to be bold, by "
        f"{sheet.names.axis(0)}. Every best move must be bold, so ties play no part. A turn has no "
        f"point if play is never bold then, or is still bold at the highest {experiment.score} in "
        "reach.",
        f"A line chart of that {experiment.score} against the turn, with lines for values of "
        f"{sheet.names.axis(0)}.",
    )


def _middle(experiment: ExperimentInfo, game: DataFrame, rows: DataFrame) -> float:
    """The move above which play is bold."""
    if experiment.moves == "coins":
        return float(game["min_coins"] + game["max_coins"]) / 2
    if experiment.moves == "named":
        return (len(json.loads(game["moves"])) - 1) / 2
    return float(rows["first_best"].min())


def _edge(experiment: ExperimentInfo, game: Any, positions: DataFrame) -> DataFrame:
    """By turn, the highest bold score that has a score above it. A gap begins a new `run`."""
    rows = positions[np.all([positions[name] == game[name] for name in experiment.varying], axis=0)]
    top = rows.groupby("turn")["score"].max()
    bold = rows[rows["first_best"] > _middle(experiment, game, rows)].groupby("turn")["score"].max()
    edge = bold.reindex(top.index).where(lambda score: score < top).reset_index()
    return edge.assign(hue=game[experiment.varying[0]], run=edge["score"].isna().cumsum())
