"""How one game ends under each strategy: the final scores, their worth, and the paths to them."""

import math
from contextlib import suppress
from fractions import Fraction
from typing import Any

import numpy as np
import pandas as pd
import seaborn as sns
from pandas import DataFrame

from coingame._publish.figures import marks, selection
from coingame._publish.figures.canvas import Canvas, Caption
from coingame._publish.figures.selection import PATHS_DRAWN, NothingToDraw, Policies, rows_of

_MOST_BARS = 90
_TAIL = 2e-5
_TIES = "This play meets equally good moves, and another choice among them may change the bars."
_FAN = 0.7  # Lines are spread over this much of a point, or those that meet would look like one.
_LINE: dict[str, Any] = {"linewidth": 0.6, "marker": "o", "markersize": 2.2, "markeredgewidth": 0}


def histogram(canvas: Canvas, distributions: DataFrame, policies: Policies) -> Caption:
    experiment, name = canvas.experiment, canvas.experiment.leader
    rows, result = rows_of(distributions, name), rows_of(canvas.summary, name)
    (axes,) = canvas.gallery([""], "", "")
    edges = _bar_edges(canvas, rows)
    if canvas.target is None:
        colours = {"color": canvas.looks([name])[name]["color"]}
    else:
        chances = result[["p_loss", "p_draw", "p_win"]].iloc[0]
        for (ending, colour), chance in zip(marks.ENDINGS.items(), chances, strict=True):
            if chance:
                canvas.swatch(f"{ending}: {marks.percent(chance)}", facecolor=colour, linewidth=0)
        endings = _endings(rows["score"], canvas.target)
        colours = {"hue": endings, "palette": marks.ENDINGS, "multiple": "stack"}
    bars = _bars(canvas, axes, rows, edges, **colours)
    with suppress(NothingToDraw):
        tied = policies({"strategy": [name]}).query("best_count > 1")
        if tied[["reach_probability", "visits"]].any(axis=None):
            canvas.notes.append(_TIES)
    selection.note_unsettled(canvas, result)
    return Caption.of(
        f"The final {experiment.score} under optimal play",
        f". {bars}",
        not experiment.has_payoff and "The legend gives the exact chance of each result.",
    )


def _endings(scores: Any, target: Fraction) -> Any:
    return np.array(list(marks.ENDINGS))[np.sign(scores - float(target)).astype(int) + 1]


def scores(canvas: Canvas, distributions: DataFrame) -> Caption:
    experiment = canvas.experiment
    ranked = _ranked(canvas, selection.untied(canvas, canvas.summary))
    edges, looks = _bar_edges(canvas, distributions), canvas.looks(ranked.index)
    titles = [f"{canvas.names(n)}: value {marks.rounded(v)}" for n, v in ranked["value"].items()]
    height = 0.36 * canvas.width if len(ranked) == 1 else 8 * canvas.em
    panels = canvas.panels(titles, 1, height, share="x")
    for axes, name in zip(panels, ranked.index, strict=True):
        bars = _bars(canvas, axes, rows_of(distributions, name), edges, color=looks[name]["color"])
    return Caption.of(
        f"The final {experiment.score} under each strategy",
        f". {bars}",
        len(panels) > 1 and "Each panel has its own vertical scale.",
    )


def _ranked(canvas: Canvas, rows: DataFrame) -> DataFrame:
    """The rows by strategy: the best first, and optimal ones before any that equal them."""
    selection.note_unsettled(canvas, rows)
    rows = rows.set_index("strategy").loc[list(canvas.looks(rows["strategy"]))]
    return rows.sort_values("regret", kind="stable")


def _bar_edges(canvas: Canvas, distributions: DataFrame) -> Any:
    """Edges of bars that never mix wins with losses. Wide bars are even, to hide parity."""
    below = distributions.groupby("strategy", observed=True)["probability"].cumsum()
    inside = (below > _TAIL) & (below - distributions["probability"] < 1 - _TAIL)
    seen = distributions["score"][inside | (distributions["count"] > 0)]
    low, high = int(seen.min()), int(seen.max())
    par, span = math.floor(canvas.target or 0), max(high - low, 20)
    if low - span < par < high + span and canvas.target is not None:
        low, high = min(low, par), max(high, par)
    width = 1 if high - low < _MOST_BARS else 2 * math.ceil((high - low) / _MOST_BARS / 2)
    first, last = (low - par - 1) // width, (high - par - 1) // width
    return par + 0.5 + width * np.arange(first - 1, last + 3)


def _bars(canvas: Canvas, axes: Any, rows: DataFrame, edges: Any, **colours: Any) -> str:
    """Draws a histogram, and returns the sentence that says what its bars are."""
    games, words = canvas.experiment.games, "Bars are exact chances."
    sns.histplot(
        rows, x="score", weights="count" if games else "probability", bins=edges.tolist(),
        shrink=0.88, alpha=1, linewidth=0, legend=False, ax=axes, **colours,
    )  # fmt: skip
    if games:
        words = f"Bars count {games:,} simulated games, and dots are the exact expectation."
        exact = games * np.histogram(rows["score"], edges, weights=rows["probability"])[0]
        centres = (edges[1:] + edges[:-1]) / 2
        seen = exact > 1e-3 * exact.max()
        (canvas.legend["exact expectation"],) = axes.plot(
            centres[seen], exact[seen], "o", color=marks.INK, markeredgecolor="white",
            markeredgewidth=0.6, markersize=3 if canvas.is_narrow else 4, clip_on=False,
            label="exact expectation",
        )  # fmt: skip
        canvas.whole_ticks(axes.yaxis)
        axes.yaxis.set_major_formatter("{x:,.0f}")
    axes.set(ylim=(0, None), ylabel="games" if games else "chance")
    _frame(canvas, axes, edges)
    return words


def _frame(canvas: Canvas, axes: Any, edges: Any) -> None:
    """Names and bounds the axis of final scores, and marks the target on it."""
    bins = f", in bins of {width:.0f}" if (width := edges[1] - edges[0]) > 1 else ""
    axes.set(xlabel=f"final {canvas.experiment.score}{bins}", xlim=(edges[0], edges[-1]))
    canvas.whole_ticks(axes.xaxis, 10)
    if (goal := canvas.target) is not None and edges[0] <= goal <= edges[-1]:
        line = axes.axvline(float(goal), color=marks.INK, linestyle="--", linewidth=0.8)
        canvas.legend[f"target {marks.number(goal)}"] = line


def strategies(canvas: Canvas) -> Caption:
    experiment = canvas.experiment
    rows = _ranked(canvas, selection.with_worst(canvas, canvas.summary))
    places, looks, best = np.arange(len(rows)), canvas.looks(rows.index), rows.index[0]
    names = (canvas.wrapped(canvas.names(name), 0.3 * canvas.width) for name in rows.index)
    labels = list(map("{}\n{}".format, names, map(marks.rounded, rows["value"])))
    height = (0.7 + 1.25 * max(label.count("\n") + 1 for label in labels)) * canvas.em * len(rows)
    (axes,) = canvas.panels([""], 1, height, x="value")
    sns.barplot(
        x=rows["value"].to_numpy(), y=[*rows.index], hue=[*rows.index], orient="y", width=0.6,
        palette=marks.each(looks, "color"), saturation=1, errorbar=None, legend=False, ax=axes,
    )  # fmt: skip
    if not experiment.has_payoff:
        (canvas.legend["P(win)"],) = axes.plot(
            rows["p_win"], places, "o", color="white", markeredgecolor=marks.INK, clip_on=False
        )
    if experiment.is_chance:
        axes.set_xlim(0, min(1, axes.get_xlim()[1]))
    axes.set_yticks(places, labels)
    axes.set_ylim(len(rows) - 0.5, -0.5)
    return Caption.of(
        "The strategies compared" if len(rows) > 1 else f"The value of {canvas.names(best)}",
        ". A bar is a strategy's exact value.",
        not experiment.has_payoff and "A ring marks its exact chance of winning.",
    )


def paths(canvas: Canvas, paths: DataFrame) -> Caption:
    experiment, looks = canvas.experiment, canvas.looks(canvas.experiment.in_order)
    selection.note_unsettled(canvas, canvas.summary)
    chances = selection.untied(canvas, canvas.summary).set_index("strategy")["p_win"]
    count = min(experiment.paths, PATHS_DRAWN)
    height = 0 if len(looks) == 1 or canvas.is_narrow else 0.3 * canvas.width
    panels = canvas.gallery([""] * len(looks), "turns played", experiment.score, height)
    for axes, (name, look) in zip(panels, looks.items(), strict=True):
        points = _points(rows_of(paths, name), count)
        colours: dict[str, Any] = {"color": look["color"]}
        title = canvas.names(name)
        if canvas.target is not None:
            points["ending"] = _endings(points["final"], canvas.target)
            title += f"\nP(win) {marks.rounded(chances[name])}"
            colours = {"hue": "ending", "hue_order": list(marks.ENDINGS), "palette": marks.ENDINGS}
            for ending in filter({*points["ending"]}.__contains__, reversed(marks.ENDINGS)):
                canvas.key(ending, color=marks.ENDINGS[ending], **_LINE)
        sns.lineplot(
            points, x="played", y="score", units="path", estimator=None, markevery=[-1],
            legend=False, ax=axes, **colours, **_LINE,
        )  # fmt: skip
        axes.set_title(title)
    if (goal := canvas.target) is not None:
        is_steady = experiment.has_steady_opponent  # Otherwise the line is level.
        longest = paths.groupby(["strategy", "path"], observed=True).size().max()
        label = "the opponent, who ends on" if is_steady else "target"
        line = [0, canvas.game["turns"] if is_steady else longest], [0 if is_steady else goal, goal]
        for axes in panels:
            (canvas.legend[f"{label} {marks.number(goal)}"],) = axes.plot(
                *np.array(line, float), "--", color=marks.INK, linewidth=1.1, label="opponent"
            )
    canvas.whole_ticks(panels[0].xaxis)
    canvas.whole_ticks(panels[0].yaxis)
    games = f"one of the first {count} simulated games" if count > 1 else "the first simulated game"
    return Caption.of(
        "Whole games, turn by turn",
        f". Each line is the {experiment.score} after each turn, in {games} of a strategy.",
        count > 1 and "Lines are shifted a little, so that games with the same score all show.",
        not experiment.has_payoff and "P(win) is exact, and not the share of these games.",
    )


def _points(moves: DataFrame, count: int) -> DataFrame:
    """Each game's score at the start and after each move, with its final score."""
    after = moves.assign(score=moves["next_score"])
    points = pd.concat([moves.drop_duplicates("path"), after], ignore_index=True)
    games = points.groupby("path")["score"]
    return points.assign(
        played=games.cumcount(),
        final=games.transform("last"),
        score=points["score"] + _FAN * ((points["path"] - 0.5) / count - 0.5),
    )
