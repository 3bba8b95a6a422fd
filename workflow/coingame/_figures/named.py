"""Rows that have names, side by side."""

import seaborn as sns

from coingame._figures import marks, selection
from coingame._figures.lines import each
from coingame._figures.sheet import Caption, Sheet

_MOST_NAMES = 32
_BAND = 0.6  # Strategies are spread over this much of a name's line, so that none hides another.


def by_name(sheet: Sheet) -> Caption:
    experiment, heading = sheet.experiment, sheet.names.row_heading
    looks = sheet.looks(experiment.in_order)
    numbers = sheet.summary.groupby(experiment.named_by, sort=False, observed=True).ngroup()
    shown = marks.evenly(range(experiment.rows), _MOST_NAMES)
    if len(shown) < experiment.rows:
        sheet.notes.append(f"{len(shown)} of the {experiment.rows:,} rows are shown.")
    table = sheet.summary.assign(**{"row number": numbers})[numbers.isin(shown)]
    firsts = table.drop_duplicates("row number").to_dict("records")
    labels = [sheet.wrapped(sheet.names.row(game), 0.36 * sheet.width) for game in firsts]
    pitch = max(0.5 * len(looks), *(1.3 * label.count("\n") + 1.8 for label in labels))
    most, table = 2 if len(shown) > 8 else 4, selection.findings(sheet, table)
    facets = selection.facets(sheet, table, experiment.crossed, most, by_name=False)
    columns = most if not sheet.is_narrow else 1 if len(shown) <= 8 else 2
    height = (len(shown) + 0.5) * pitch * sheet.em
    panels = sheet.panels([title for title, _ in facets], columns, height, x="value")
    for axes, (_, part) in zip(panels, facets, strict=True):
        worst = selection.at_worst(sheet, part).dropna(subset="value")
        for rows, suffix, fill in (part, "", "full"), (worst, ", worst value", "none"):
            dots = {"linewidth": 0, "fillstyle": fill, "markersize": 4.5, "markeredgewidth": 0.9}
            sns.pointplot(
                rows, x="value", y="row number", order=shown, orient="y", ax=axes,
                hue="strategy", hue_order=list(looks), palette=each(looks, "color"),
                markers=list(each(looks, "marker").values()), dodge=_BAND * (1 - 1 / len(looks)),
                errorbar=None, legend=False, **dots,
            )  # fmt: skip
            for name in (name for name in looks if name in {*rows["strategy"]}):
                sheet.key(sheet.names(name) + suffix, **looks[name] | dots | {"dashes": ""})
        axes.set(ylabel="", ylim=(len(shown) - 0.5, -0.5), axisbelow=True)
        axes.set_yticks(range(len(shown)), labels)
        axes.grid(axis="y", color=marks.PALE, linewidth=0.6)
    title = f"The value of each strategy, by {heading}"
    return Caption(
        title,
        f"{title}. Each mark is one game.",
        f"A dot chart with a line for each {heading}, and a mark for each strategy.",
    )
