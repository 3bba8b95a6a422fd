"""How results change along a grid's parameters."""

from typing import Any

import numpy as np
from pandas import DataFrame

from coingame._figures import lines, marks, selection
from coingame._figures.grids import heatmaps, leading
from coingame._figures.sheet import Caption, Sheet, sentences

_MOST_LINES = 6
_BAND = "equally optimal"


def curves(sheet: Sheet) -> Caption:
    experiment, (x, *rest) = sheet.experiment, sheet.experiment.varying
    is_one = rest or len(experiment.strategies) == 1
    title = f"The value {leading(sheet) if is_one else 'of each strategy'}"
    each = f"values of {sheet.names.axis(1)}" if rest else "each strategy"
    if not rest:
        panels = _along(sheet, selection.findings(sheet, sheet.summary), "value", "value")
    else:
        rows = selection.findings(sheet, marks.rows_of(sheet.summary, experiment.leader))
        looks = lines.shaded(sheet, rows, rest[0], _MOST_LINES)
        facets = selection.value_facets(sheet, rows[rows[rest[0]].isin(looks)], rest[1:])
        panels = sheet.gallery([title for title, _ in facets], sheet.names.axis(0), "value")
        for axes, (_, part) in zip(panels, facets, strict=True):
            lines.draw(sheet, axes, part, x, "value", rest[0], looks, markersize=2.6)
        lines.scale(sheet, panels[0], rows[x])
    low, high = panels[0].get_ylim()
    for axes in panels if experiment.is_bounded and low < 0.5 < high else []:
        axes.axhline(0.5, color=marks.GREY, linewidth=0.4, zorder=0)
        sheet.notes.append("The thin, level line marks a value of 1/2.")
    return Caption(
        title,
        f"{title}, against {sheet.names.axis(0)}. Each point is one game, and lines only join the "
        "points.",
        f"A line chart of the value against {sheet.names.axis(0)}, with a line for {each}.",
    )


def _along(sheet: Sheet, table: DataFrame, column: str, label: str) -> list[Any]:
    x, facets = sheet.experiment.varying[0], selection.facets(sheet, table, [])
    panels = sheet.gallery([title for title, _ in facets], sheet.names.axis(0), label)
    for axes, (_, rows) in zip(panels, facets, strict=True):
        lines.strategy_lines(sheet, axes, rows, x, column)
    lines.note_overlaps(sheet, [(rows, column) for _, rows in facets], x)
    lines.scale(sheet, panels[0], table[x])
    return panels


def gain(sheet: Sheet) -> Caption:
    rivals, varying = sheet.experiment.rivals, sheet.experiment.varying
    rows = selection.findings(sheet, sheet.summary[sheet.summary["strategy"].isin(rivals)])
    worst = selection.at_worst(sheet, rows)
    top = np.nanmax(np.append(rows["regret"], worst["regret"])) or 1
    over = "each other strategy" if len(rivals) > 1 else sheet.names(rivals[0])
    by = " and ".join(map(sheet.names.parameter, varying[:2]))
    if len(varying) == 1:
        alt = f"A line chart of the value gained against {by}."
        _along(sheet, rows, "regret", "value gained")[0].set_ylim(-0.02 * top, 1.05 * top)
    else:
        alt = f"A grid of cells by {by}, darker where optimal play gains more."
        most, is_named = max(1, sheet.most_panels // len(rivals)), len(rivals) > 1 or len(worst)
        facets = [
            (f"over {sheet.names(name)}\n{title}".strip() if is_named else title, part)
            for name in rivals
            for title, part in selection.value_facets(
                sheet, marks.rows_of(rows, name), varying[2:], most
            )
        ]
        heatmaps(sheet, facets, "regret", "value gained", cmap=marks.AMOUNTS, vmin=0, vmax=top)
    return Caption(
        f"What optimal play gains over {over}",
        sentences(
            f"The value of optimal play minus that of {over}, by {by}.",
            len(worst) and "The gain over the worst value is shown too.",
        ),
        alt,
    )


def win_or_score(sheet: Sheet) -> Caption:
    experiment, x = sheet.experiment, sheet.names.parameter("p_heads")
    table, mean = selection.findings(sheet, sheet.summary), f"mean final {experiment.score}"
    selection.note_unsettled(sheet, table)
    rest = [name for name in experiment.varying if name != "p_heads"]
    facets = selection.facets(sheet, table, rest, most=4)
    columns = 1 if sheet.is_narrow and len(facets) == 1 else 2
    shape = 0.5 if columns == 1 else 0.2 if len(facets) > 1 and not sheet.is_narrow else 0.33
    titles = [title for title, _ in facets for _ in range(2)]
    panels = sheet.panels(titles, columns, shape * sheet.width, share="x", x=x)
    for (_, rows), value, score in zip(facets, panels[::2], panels[1::2], strict=True):
        lines.strategy_lines(sheet, value, rows, "p_heads", "value")
        lines.strategy_lines(sheet, score, rows, "p_heads", "mean_score")
        value.set(ylabel="value", ylim=(-0.04, 1.04) if experiment.is_bounded else None)
        score.set_ylabel(mean)
        means = rows[rows["strategy"].isin(experiment.optimal)].groupby("p_heads")["mean_score"]
        if not np.allclose(means.min(), means.max()):
            sheet.legend[_BAND] = score.fill_between(
                means.min().index, means.min(), means.max(), color=marks.PALE, linewidth=0
            )
        # Unless it is playing for the score, best play's ties are free to move its mean.
        best = marks.rows_of(rows, experiment.leader)
        points_count = experiment.point_value and best["point_value"].all()
        plays_to_score = points_count or np.allclose(best["value"], best["mean_score"])
        if len(experiment.optimal) == 1 and not plays_to_score:
            score.lines[0].set_alpha(0.4)  # Best play is drawn first.
            sheet.notes.append(
                f"A faint mean rests on the choice that {sheet.names(experiment.leader)} makes "
                "among any equally good moves."
            )
    pairs = [(rows, column) for _, rows in facets for column in ("value", "mean_score")]
    lines.note_overlaps(sheet, pairs, "p_heads")
    return Caption(
        "Playing to win against playing to score" if experiment.is_bounded else f"Value and {mean}",
        sentences(
            f"The value and the {mean} of each strategy, against {x}.",
            _BAND in sheet.legend
            and "The band spans the means of the optimal strategies shown, which differ only in "
            "how they break ties.",
        ),
        f"Line charts against {x}: one of the value, and one of the {mean}.",
    )


def trade_off(sheet: Sheet) -> Caption:
    experiment, name = sheet.experiment, sheet.experiment.leader
    worth, mean = sheet.names.parameter("point_value"), f"mean final {experiment.score}"
    selection.note_unsettled(sheet, rows := marks.rows_of(sheet.summary, name))
    rest = [parameter for parameter in experiment.varying if parameter != "point_value"]
    facets = selection.facets(sheet, rows, rest, most=4)
    columns = 1 if sheet.is_narrow or len(facets) == 1 else 2
    height, look = min(3.2, 0.6 * sheet.width / columns), sheet.looks([name])[name]
    panels = sheet.panels([t for t, _ in facets], columns, height, share="", x=mean, y="P(win)")
    sheet.key(f"{sheet.names(name)}, labelled by {worth}", **look)
    for axes, (_, part) in zip(panels, facets, strict=True):
        # Where points are worth nothing, best play does not aim at any mean.
        for chance in part["p_win"][part["point_value"] == 0]:
            level = axes.axhline(chance, color=marks.GREY, linewidth=0.8, linestyle="--")
            sheet.legend[f"P(win) at {worth} 0"] = level
        # Several values can lead to the same play, and so share a point.
        points = part[part["point_value"] != 0].round({"mean_score": 9, "p_win": 12})
        spans = points.groupby(["mean_score", "p_win"])["point_value"].agg(["min", "max"])
        spans = spans.sort_values("min").reset_index()
        axes.plot(spans["mean_score"], spans["p_win"], **look)
        axes.margins(0.1)
        ends = spans[["min", "max"]].to_numpy()
        texts = [" to ".join(map(marks.number, np.unique(span))) for span in ends]
        sheet.label_points(axes, spans["mean_score"], spans["p_win"], texts)
    return Caption(
        "From playing to win to playing to score",
        f"The chance of winning against the {mean} under optimal play, as {worth} grows. Each "
        "point is one game, and is the best that can be done when a point of score adds that much "
        "to the worth of the result.",
        f"A curve of the chance of winning against the {mean}, labelled with values of {worth}.",
    )
