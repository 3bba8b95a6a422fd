"""Where optimal play turns from cautious to bold, over a grid."""

import json
from collections.abc import Callable

import numpy as np
from pandas import DataFrame

from coingame._figures import lines, marks, selection
from coingame._figures.board import likeliest
from coingame._figures.experiment import ExperimentInfo, Names
from coingame._figures.sheet import Caption, Sheet, sentences

_BOLD = {
    "coins": "is nearer the coin cap than the fewest coins",
    "named": "is in the later half of the list of moves",
    "function": "comes after the lowest move that is ever best",
}


def _words(experiment: ExperimentInfo, names: Names) -> Caption:
    return Caption(
        "Where play turns from cautious to bold",
        sentences(
            f"On each turn, the highest {experiment.score} at which optimal play has to be bold,",
            f"by {names.axis(0)}. Bold means that every best move {_BOLD[experiment.moves]}, so",
            "ties play no part. A turn has no point if play is never bold then, or is still bold",
            f"at the highest {experiment.score} in reach.",
            experiment.state
            and f"Each turn and {experiment.score} is taken in its likeliest state.",
        ),
        f"A line chart of that {experiment.score} against the turn, with lines for values of "
        f"{names.axis(0)}.",
    )


def boldness(sheet: Sheet, policies: Callable[..., DataFrame]) -> Caption:
    experiment = sheet.experiment
    first, *rest = experiment.varying
    hues = list(lines.shaded(sheet, sheet.summary, first, 6))
    facets = selection.facets(
        sheet, marks.rows_of(sheet.summary, experiment.leader), rest, min(9, sheet.most_panels)
    )
    y = f"highest {experiment.score} that calls for bold play"
    panels = sheet.gallery([title for title, _ in facets], "turn", y)
    wanted = {name: sorted({games[name].iloc[0] for _, games in facets}) for name in rest}
    rows = policies(wanted | {first: [hue for hue, _, _ in hues], "strategy": ["optimal"]})
    has_points = False
    for axes, (_, games) in zip(panels, facets, strict=True):
        for hue, label, look in (h for h in hues if (games[first] == h[0]).any()):
            game = games[games[first] == hue].iloc[0]
            own = rows[np.all([rows[name] == game[name] for name in experiment.varying], axis=0)]
            edge = _edge(
                likeliest(own, ["turn", "score"]) if experiment.state else own,
                _middle(experiment, game, own),
            )
            edge = edge.reindex(np.unique(own["turn"]))
            dots = {"markersize": 1} if len(edge) * 0.05 > sheet.panel_width else {}
            (sheet.legend[label],) = axes.plot(edge, label=label, **look | dots)
            has_points |= edge.notna().any()
    if not has_points:
        sheet.notes.append("On each turn, play is never bold, or is bold at the top.")
    panels[0].set_xlim(0.5, rows["turn"].max() + 0.5)
    sheet.whole_ticks(panels[0].xaxis)
    sheet.whole_ticks(panels[0].yaxis)
    sheet.notes.append(f"Bold: every best move {_BOLD[experiment.moves]}.")
    return _words(sheet.experiment, sheet.names)


def _middle(experiment: ExperimentInfo, game: DataFrame, rows: DataFrame) -> float:
    """The move above which play is bold."""
    if experiment.moves == "coins":
        return float(game["min_coins"] + game["max_coins"]) / 2
    if experiment.moves == "named":
        return (len(json.loads(game["moves"])) - 1) / 2
    return float(rows["first_best"].min())


def _edge(rows: DataFrame, middle: float) -> DataFrame:
    """By turn, the highest bold score that has a score above it."""
    bold = rows[rows["first_best"] > middle].groupby("turn")["score"].max()
    return bold[bold < rows.groupby("turn")["score"].max()[bold.index]]
