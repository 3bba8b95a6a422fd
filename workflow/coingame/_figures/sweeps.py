"""How results change along a grid's parameters."""

import math
from typing import Any

import numpy as np
from pandas import DataFrame

from coingame._figures import lines, marks, selection
from coingame._figures.endings import checked
from coingame._figures.experiment import ExperimentInfo, Names
from coingame._figures.heatmaps import heatmaps, leading
from coingame._figures.sheet import Caption, Sheet, sentences

_MOST_LINES = 6


def _curves_words(experiment: ExperimentInfo, names: Names) -> Caption:
    has_hue = len(experiment.varying) > 1
    title = f"The value {leading(experiment, names) if has_hue else 'of each strategy'}"
    each = f"each of some values of {names.axis(1)}" if has_hue else "each strategy"
    if has_hue and experiment.sizes[experiment.varying[1]] <= _MOST_LINES:
        each = f"each value of {names.axis(1)}"
    return Caption(
        title,
        sentences(
            f"{title}, against {names.axis(0)}.",
            "Each point is one game, and lines only join the points.",
            experiment.shows_worst_values and not has_hue and "Dotted lines are worst values.",
        ),
        f"A line chart of the value against {names.axis(0)}, with a line for {each}.",
    )


def curves(sheet: Sheet) -> Caption:
    experiment = sheet.experiment
    x, *rest = experiment.varying
    if not rest:
        panels = _along(sheet, selection.findings(sheet, sheet.summary), "value", "value")
    else:
        rows = selection.findings(sheet, marks.rows_of(sheet.summary, experiment.leader))
        hues = list(lines.shaded(sheet, rows, rest[0], _MOST_LINES))
        facets = selection.value_facets(sheet, rows, rest[1:])
        panels = sheet.gallery([title for title, _ in facets], sheet.names.axis(0), "value")
        for axes, (_, part) in zip(panels, facets, strict=True):
            for hue, label, look in hues:
                own = part[part[rest[0]] == hue]
                sheet.legend[label] = lines.line(sheet, axes, own, x, "value", label=label, **look)
        lines.scale(sheet, panels[0], rows[x])
    low, high = panels[0].get_ylim()
    for axes in panels if experiment.is_bounded and low < 0.5 < high else []:
        axes.axhline(0.5, color=marks.GREY, linewidth=0.6, linestyle=":", zorder=0)
    return _curves_words(sheet.experiment, sheet.names)


def _along(sheet: Sheet, table: DataFrame, column: str, label: str) -> list[Any]:
    x, facets = sheet.experiment.varying[0], selection.facets(sheet, table, [])
    panels = sheet.gallery([title for title, _ in facets], sheet.names.axis(0), label)
    for axes, (_, rows) in zip(panels, facets, strict=True):
        lines.strategy_lines(sheet, axes, rows, x, column)
    lines.scale(sheet, panels[0], table[x])
    return panels


def _gain_words(experiment: ExperimentInfo, names: Names) -> Caption:
    over = "each other strategy" if len(experiment.rivals) > 1 else names(experiment.rivals[0])
    by = " and ".join(map(names.parameter, experiment.varying[:2]))
    return Caption(
        f"What optimal play gains over {over}",
        sentences(
            f"The value of optimal play minus that of {over}, by {by}.",
            experiment.has_worst_values and "The gain over the worst value is shown too.",
        ),
        f"A grid of cells by {by}, darker where optimal play gains more."
        if len(experiment.varying) > 1
        else f"A line chart of the value gained against {by}.",
    )


def gain(sheet: Sheet) -> Caption:
    rivals, varying = sheet.experiment.rivals, sheet.experiment.varying
    rows = selection.findings(sheet, sheet.summary[sheet.summary["strategy"].isin(rivals)])
    if len(varying) == 1:
        for axes in _along(sheet, rows, "regret", "value gained"):
            axes.axhline(0, color=marks.GREY, linewidth=0.6, linestyle=":", zorder=0)
        return _gain_words(sheet.experiment, sheet.names)
    most = max(1, sheet.most_panels // len(rivals))
    is_named = len(rivals) > 1 or sheet.experiment.has_worst_values
    facets = [
        (f"over {sheet.names(name)}\n{title}".strip() if is_named else title, part)
        for name in rivals
        for title, part in selection.value_facets(
            sheet, marks.rows_of(rows, name), varying[2:], most
        )
    ]
    top = np.nanmax(np.append(rows["regret"], selection.at_worst(sheet, rows)["regret"])) or 1
    shades = sheet.shades(marks.AMOUNTS)
    heatmaps(sheet, facets, "regret", "value gained", cmap=shades, vmin=0, vmax=top)
    return _gain_words(sheet.experiment, sheet.names)


def _win_or_score_words(experiment: ExperimentInfo, names: Names) -> Caption:
    x, mean = names.parameter("p_heads"), f"mean final {experiment.score}"
    return Caption(
        "Playing to win against playing to score" if experiment.is_bounded else f"Value and {mean}",
        sentences(
            f"The value and the {mean} of each strategy, against {x}.",
            experiment.optimal and "Equally good moves can score differently.",
            len(experiment.optimal) == 1
            and "So the mean of optimal play, drawn faint, is only that of one way to break ties.",
            len(experiment.optimal) > 1
            and "The band spans the means of the optimal strategies shown, which differ only in "
            "how they break ties.",
        ),
        f"Line charts against {x}: one of the value, and one of the {mean}.",
    )


def win_or_score(sheet: Sheet) -> Caption:
    experiment = sheet.experiment
    selection.note_unsettled(sheet, sheet.summary)
    rest = [name for name in experiment.varying if name != "p_heads"]
    facets = selection.facets(sheet, selection.findings(sheet, sheet.summary), rest, most=4)
    columns = 1 if sheet.is_narrow and len(facets) == 1 else 2
    height = (
        (0.2 if len(facets) > 1 and not sheet.is_narrow else 0.33)
        * sheet.width
        * (3 - columns) ** 0.6
    )
    panels = sheet.panels(2 * len(facets), columns, height, sharex=True)
    for (title, rows), value, score in zip(facets, panels[::2], panels[1::2], strict=True):
        lines.strategy_lines(sheet, score, rows, "p_heads", "mean_score")
        lines.strategy_lines(sheet, value, rows, "p_heads", "value")
        value.set(
            title=title, ylabel="value", ylim=(-0.04, 1.04) if experiment.is_bounded else None
        )
        score.set(title=title, ylabel=f"mean final {experiment.score}")
        if len(experiment.optimal) > 1:
            means = rows[rows["strategy"].isin(experiment.optimal)].groupby("p_heads")["mean_score"]
            sheet.legend["equally optimal"] = score.fill_between(
                means.min().index, means.min(), means.max(), color=marks.PALE, linewidth=0
            )
        elif experiment.optimal:
            score.lines[0].set(alpha=0.45, linestyle=":")
            sheet.notes.append(
                "Breaking ties in another, equally good way can move the faint line."
            )
    for axes in panels[-columns:]:
        axes.set_xlabel(sheet.names.parameter("p_heads"))
    return _win_or_score_words(sheet.experiment, sheet.names)


def _trade_off_words(experiment: ExperimentInfo, names: Names) -> Caption:
    worth, mean = names.parameter("point_value"), f"mean final {experiment.score}"
    return Caption(
        "From playing to win to playing to score",
        f"The chance of winning against the {mean} under optimal play, as {worth} grows. Each "
        "point is one game, and is the best that can be done when a point of score adds that much "
        "to the worth of the result.",
        f"A curve of the chance of winning against the {mean}, labelled with values of {worth}.",
    )


def trade_off(sheet: Sheet) -> Caption:
    experiment, name = sheet.experiment, sheet.experiment.leader
    rows = marks.rows_of(sheet.summary, name)
    selection.note_unsettled(sheet, rows)
    if not rows["point_value"].all():
        sheet.notes.append("0 is left out: when points are worth nothing, ties decide the mean.")
    rest = [parameter for parameter in experiment.varying if parameter != "point_value"]
    facets = selection.facets(sheet, rows[rows["point_value"] != 0], rest, most=4)
    columns = 1 if sheet.is_narrow or len(facets) == 1 else 2
    panels = sheet.panels(len(facets), columns, min(3.2, 0.6 * sheet.width / columns))
    label = f"{sheet.names(name)}, labelled by {sheet.names.parameter('point_value')}"
    for axes, (title, part) in zip(panels, facets, strict=True):
        # Several values can lead to the same play, and so share a point.
        points = part.round({"mean_score": 9, "p_win": 12}).groupby(["mean_score", "p_win"])
        spans = points["point_value"].agg(["min", "max"]).sort_values("min")
        across, up = np.transpose(spans.index.tolist())
        (sheet.legend[label],) = axes.plot(across, up, **sheet.look(name))
        axes.set(title=title, xlabel=f"mean final {experiment.score}", ylabel="P(win)")
        axes.margins(0.1)
        texts = [" to ".join(map(marks.number, np.unique(span))) for span in spans.to_numpy()]
        sheet.label_points(axes, across, up, texts)
    return _trade_off_words(sheet.experiment, sheet.names)


def _agreement_words(experiment: ExperimentInfo, names: Names) -> Caption:
    _, quantity = checked(experiment)
    return Caption(
        "Simulated against exact",
        f"The {quantity} in {experiment.games:,} simulated games against the exact one, for every "
        "game and strategy. The second panel shows the difference. Chance alone leaves about 19 "
        "points in 20 inside the band.",
        f"Scatter plots of the simulated {quantity}, and of its error, against the exact one.",
    )


def agreement(sheet: Sheet) -> Caption:
    experiment = sheet.experiment
    column, quantity = checked(experiment)
    columns = 1 if sheet.is_narrow else 2
    direct, residual = sheet.panels(2, columns, 0.55 * sheet.width / columns**0.7, sharex=True)
    errors = sheet.summary[f"sim_{column}"] - sheet.summary[column]
    if experiment.payoff:
        spread = sheet.summary["sd_score"] / math.sqrt(experiment.games)
        errors = (errors / spread.where(spread > 1e-12)).fillna(0)
    size = float(np.clip(60 / math.sqrt(len(sheet.summary)), 1.2, 4))
    for name in [*experiment.optimal, *experiment.rivals]:
        rows = marks.rows_of(sheet.summary, name)
        dots = sheet.look(name) | {"linestyle": "", "markeredgewidth": 0, "markersize": size}
        dots["rasterized"] = len(sheet.summary) > 5000
        direct.plot(rows[column], rows[f"sim_{column}"], label=name, **dots)
        residual.plot(rows[column], errors[rows.index], label=name, **dots)
        (sheet.legend[sheet.names(name)],) = direct.plot([], [], **dots | {"markersize": 5})
    low, high = direct.get_xlim() if experiment.payoff else np.clip(direct.get_xlim(), 0, 1)
    exact = np.linspace(low, high, 200)
    band = 1.96 if experiment.payoff else 1.96 * np.sqrt(exact * (1 - exact) / experiment.games)
    direct.plot(exact, exact, color=marks.GREY, linewidth=0.6, zorder=1)
    sheet.legend["about 95% expected inside"] = residual.fill_between(
        exact, -band, band, color=marks.PALE, linewidth=0, zorder=0
    )
    direct.set(xlabel=f"exact {quantity}" * (columns - 1), ylabel=f"simulated {quantity}")
    unit = ", in standard errors" * experiment.payoff
    residual.set(xlabel=f"exact {quantity}", ylabel=f"simulated − exact{unit}")
    return _agreement_words(sheet.experiment, sheet.names)
