"""How one game ends: the final scores, and the strategies compared."""

import math
from collections.abc import Iterator
from typing import Any

import numpy as np
from pandas import DataFrame

from coingame._figures import marks, selection
from coingame._figures.experiment import ExperimentInfo, Names
from coingame._figures.sheet import Caption, Sheet, sentences

_MOST_BARS = 90
_TAIL = 2e-5
ENDINGS = {
    "lost": ("p_loss", "#e69f00"),
    "drawn": ("p_draw", "#d0d0d0"),
    "won": ("p_win", "#0072b2"),
}


def _bars_words(experiment: ExperimentInfo) -> str:
    if experiment.games:
        return (
            f"Bars count {experiment.games:,} simulated games, and dots are the exact expectation."
        )
    return "Bars are exact chances."


def _histogram_words(experiment: ExperimentInfo, names: Names) -> Caption:
    return Caption(
        f"The final {experiment.score} under optimal play",
        sentences(
            f"The final {experiment.score} of {names(experiment.leader)}.",
            _bars_words(experiment),
            not experiment.payoff and "The legend gives the exact chance of each result.",
            "Where moves tie, another way of playing optimally has the same value, but can spread",
            "its results differently.",
        ),
        f"A histogram of the final {experiment.score}"
        + ("." if experiment.payoff else ", with losses and wins in different shades."),
    )


def histogram(sheet: Sheet, distributions: DataFrame) -> Caption:
    name = sheet.experiment.leader
    rows, result = marks.rows_of(distributions, name), marks.rows_of(sheet.summary, name)
    (axes,) = sheet.gallery([""], "", "")
    edges = _bar_edges(sheet, rows)
    if sheet.experiment.payoff:
        _bars(sheet, axes, rows, edges, sheet.look(name)["color"])
    else:
        side, floor = np.sign(rows["score"] - float(marks.target(sheet.game))), 0
        for sign, (ending, (column, colour)) in enumerate(ENDINGS.items(), start=-1):
            if chance := result[column].item():
                bars, floor = _bars(sheet, axes, rows[side == sign], edges, colour, floor)
                sheet.legend[f"{ending}: {_percent(chance)}"] = bars
    _frame(sheet, axes, rows, edges)
    _name_scores(sheet, axes, edges)
    sheet.notes.append("Breaking ties in another, equally good way can change the bars.")
    selection.note_unsettled(sheet, result)
    return _histogram_words(sheet.experiment, sheet.names)


def _percent(chance: float) -> str:
    return (
        "under 0.1%" if chance < 0.001 else "over 99.9%" if 0.999 < chance < 1 else f"{chance:.1%}"
    )


def _scores_words(experiment: ExperimentInfo, names: Names) -> Caption:
    return Caption(
        f"The final {experiment.score} under each strategy",
        sentences(
            f"The final {experiment.score} under each strategy.",
            _bars_words(experiment),
            len(experiment.strategies) > 1 and "Each panel has its own vertical scale.",
            len(experiment.optimal) > 1
            and "The optimal strategies differ only in how they break ties.",
        ),
        f"A histogram of the final {experiment.score} for each of "
        f"{', '.join(map(names, [*experiment.optimal, *experiment.rivals]))}.",
    )


def scores(sheet: Sheet, distributions: DataFrame) -> Caption:
    ranked, edges = _ranked(sheet, sheet.summary), _bar_edges(sheet, distributions)
    height = 0.36 * sheet.width if len(ranked) == 1 else 8 * sheet.em
    panels = sheet.panels(len(ranked), 1, height, sharex=True)
    for axes, (name, values) in zip(panels, _values(sheet, sheet.summary, ranked), strict=True):
        rows = marks.rows_of(distributions, name)
        _bars(sheet, axes, rows, edges, sheet.look(name)["color"])
        _frame(sheet, axes, rows, edges)
        axes.set_title(f"{sheet.names(name)}: value {', '.join(values)}")
    _name_scores(sheet, panels[-1], edges)
    return _scores_words(sheet.experiment, sheet.names)


def _ranked(sheet: Sheet, summary: DataFrame) -> DataFrame:
    """Best first, and the optimal ones before any that equal them."""
    selection.note_unsettled(sheet, summary)
    rows = selection.findings(sheet, summary).set_index("strategy")
    rivals = sorted(sheet.experiment.rivals, key=lambda name: rows["regret"][name])
    return rows.loc[[*sheet.experiment.optimal, *rivals]]


def _values(sheet: Sheet, summary: DataFrame, ranked: DataFrame) -> Iterator[tuple[str, list[str]]]:
    """Each strategy's value, and then its worst value if it has one, as text."""
    worst = selection.at_worst(sheet, summary).set_index("strategy")["value"].dropna()
    for name, value in ranked["value"].items():
        other = [f"worst value {marks.rounded(worst[name])}"] if name in worst else []
        yield name, [marks.rounded(value), *other]


def _bar_edges(sheet: Sheet, distributions: DataFrame) -> Any:
    """No bar mixes wins with losses. Wide bars are even, or parity would make them alternate."""
    below = distributions.groupby("strategy", observed=True)["probability"].cumsum()
    inside = (below > _TAIL) & (below - distributions["probability"] < 1 - _TAIL)
    seen = distributions["score"][inside | (distributions["count"] > 0)]
    low, high = int(seen.min()), int(seen.max())
    par, span = math.floor(marks.target(sheet.game)), max(high - low, 20)
    if low - span < par < high + span and not sheet.experiment.payoff:
        low, high = min(low, par), max(high, par)
    width = 1 if high - low < _MOST_BARS else 2 * math.ceil((high - low) / _MOST_BARS / 2)
    first, last = (low - par - 1) // width, (high - par - 1) // width
    return par + 0.5 + width * np.arange(first - 1, last + 3)


def _bars(sheet: Sheet, axes: Any, rows: DataFrame, edges: Any, colour: str, floor: Any = 0) -> Any:
    """Draws them on top of `floor`, and returns them with their tops."""
    weights = rows["count" if sheet.experiment.games else "probability"].astype(float)
    tops = floor + np.histogram(rows["score"], edges, weights=weights)[0]
    inset = 0.06 * (edges[1] - edges[0])
    left, right, base = edges[:-1] + inset, edges[1:] - inset, floor + 0 * tops
    boxes = np.transpose([(left, base), (right, base), (right, tops), (left, tops)], (2, 0, 1))
    axes.update_datalim([(edges[0], 0), (edges[-1], tops.max())])
    return sheet.shapes(axes, boxes[tops > base], facecolor=colour, linewidth=0), tops


def _frame(sheet: Sheet, axes: Any, rows: DataFrame, edges: Any) -> None:
    """What goes with the bars: the exact expectation, the target and the scales."""
    if games := sheet.experiment.games:
        exact = games * np.histogram(rows["score"], edges, weights=rows["probability"])[0]
        centres = (edges[1:] + edges[:-1]) / 2
        seen = exact > 1e-3 * exact.max()
        (sheet.legend["exact expectation"],) = axes.plot(
            centres[seen], exact[seen], "o", color=marks.INK, markeredgecolor="white",
            markeredgewidth=0.3, markersize=2.5 if sheet.is_narrow else 3.5, clip_on=False,
            label="exact expectation",
        )  # fmt: skip
        sheet.whole_ticks(axes.yaxis)
        axes.yaxis.set_major_formatter("{x:,.0f}")
    goal = marks.target(sheet.game)
    if not sheet.experiment.payoff and edges[0] <= goal <= edges[-1]:
        line = axes.axvline(float(goal), color=marks.INK, linestyle="--", linewidth=0.8)
        sheet.legend[f"target {marks.number(goal)}"] = line
    axes.autoscale_view()
    axes.set(xlim=(edges[0], edges[-1]), ylim=(0, None), ylabel="games" if games else "chance")


def _name_scores(sheet: Sheet, axes: Any, edges: Any) -> None:
    width = edges[1] - edges[0]
    axes.set_xlabel(
        f"final {sheet.experiment.score}" + f", in bins of {width:.0f}" * bool(width > 1)
    )
    sheet.whole_ticks(axes.xaxis, 10)


def checked(experiment: ExperimentInfo) -> tuple[str, str]:
    """The column in which simulation is compared with the exact result, and its words."""
    return ("mean_score", f"mean {experiment.score}") if experiment.payoff else ("p_win", "P(win)")


def _strategies_words(experiment: ExperimentInfo, names: Names) -> Caption:
    _, quantity = checked(experiment)
    return Caption(
        "The strategies compared",
        sentences(
            "Bars are each strategy's exact value.",
            not experiment.payoff and "A ring marks its exact chance of winning.",
            experiment.shows_worst_values and "An upright stroke marks its worst value.",
            len(experiment.optimal) > 1
            and "The optimal strategies differ only in how they break ties.",
            experiment.games
            and f"The second panel is the simulated {quantity} minus the exact one, with the 95% "
            f"interval from {experiment.games:,} games.",
        ),
        "A bar for each strategy's value, the best first.",
    )


def strategies(sheet: Sheet) -> Caption:
    experiment, rows = sheet.experiment, _ranked(sheet, sheet.summary)
    places, looks = np.arange(len(rows)), [sheet.look(name) for name in rows.index]
    labels = [
        "\n".join([sheet.wrapped(sheet.names(name), 0.3 * sheet.width), *values])
        for name, values in _values(sheet, sheet.summary, rows)
    ]
    height = (0.7 + 1.25 * max(label.count("\n") + 1 for label in labels)) * sheet.em * len(rows)
    count = 2 if experiment.games else 1
    axes, *others = sheet.panels(count, 1 if sheet.is_narrow else 2, height, sharey=True)
    axes.barh(places, rows["value"], 0.6, color=[look["color"] for look in looks], linewidth=0)
    axes.set_yticks(places, labels)
    axes.set(ylim=(len(rows) - 0.5, -0.5), xlabel="value")
    if len(selection.at_worst(sheet, sheet.summary)):
        (sheet.legend["worst value"],) = axes.plot(
            rows["worst_value"], places, "|", color=marks.INK, markersize=14, label="worst value"
        )
    if not experiment.payoff:
        (sheet.legend["P(win)"],) = axes.plot(
            rows["p_win"], places, "o", color="white", markeredgecolor=marks.INK, clip_on=False
        )
    if experiment.is_bounded:
        axes.set_xlim(0, min(1, axes.get_xlim()[1]))
    for errors in others:
        column, quantity = checked(experiment)
        simulated = rows[f"sim_{column}"]
        reach = np.array([simulated - rows["sim_p_win_low"], rows["sim_p_win_high"] - simulated])
        if experiment.payoff:
            reach[:] = 1.96 * rows["sd_score"] / math.sqrt(experiment.games)
        errors.axvline(0, color=marks.GREY, linewidth=0.8)
        for place, gap, look in zip(places, simulated - rows[column], looks, strict=True):
            errors.errorbar(gap, place, xerr=reach[:, [place]], **look | {"linestyle": ""})
        errors.set_xlabel(f"{quantity}, simulated − exact\n(95% interval)")
    return _strategies_words(sheet.experiment, sheet.names)
