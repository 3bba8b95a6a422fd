"""Rows that have names, side by side."""

import numpy as np

from coingame._figures import marks, selection
from coingame._figures.experiment import ExperimentInfo, Names
from coingame._figures.sheet import Caption, Sheet, sentences

_MOST_NAMES = 32
_BAND = 0.6  # Strategies are spread over this much of a name's line, so that none hides another.


def _words(experiment: ExperimentInfo, names: Names) -> Caption:
    title = f"The value of each strategy, by {names.row_heading}"
    return Caption(
        title,
        sentences(
            f"{title}. Each mark is one game.",
            experiment.shows_worst_values and "Hollow marks are worst values.",
        ),
        f"A dot chart with a line for each {names.row_heading}, and a mark for each strategy.",
    )


def by_name(sheet: Sheet) -> Caption:
    experiment = sheet.experiment
    # Every tie rule has the same value, so one mark stands for them all.
    strategies = [*experiment.optimal[:1], *experiment.rivals]
    numbers = sheet.summary.groupby(experiment.named_by, sort=False, observed=True).ngroup()
    shown = marks.evenly(range(experiment.rows), _MOST_NAMES)
    if len(shown) < experiment.rows:
        sheet.notes.append(f"{len(shown)} of the {experiment.rows:,} rows are shown.")
    table, lines = (
        sheet.summary[numbers.isin(shown)],
        numbers.map({n: i for i, n in enumerate(shown)}),
    )
    firsts = table[~numbers[table.index].duplicated()].to_dict("records")
    labels = [sheet.wrapped(sheet.names.row(game), 0.36 * sheet.width) for game in firsts]
    pitch = max(0.5 * len(strategies), *(1.3 * label.count("\n") + 1.6 for label in labels))
    most = 2 if len(shown) > 8 else 4
    facets = selection.facets(
        sheet, selection.findings(sheet, table), experiment.crossed, most, by_name=False
    )
    height, columns = (len(shown) + 0.5) * pitch * sheet.em, most
    if sheet.is_narrow:
        columns = 1 if len(shown) <= 8 else 2
    panels = sheet.panels(len(facets), columns, height, sharex=True, sharey=True)
    shifts = _BAND * ((np.arange(len(strategies)) + 0.5) / len(strategies) - 0.5)
    for axes, (title, part) in zip(panels, facets, strict=True):
        for name, shift in zip(strategies, shifts, strict=True):
            rows, look = marks.rows_of(part, name), sheet.look(name) | {"linestyle": ""}
            worst = selection.at_worst(sheet, rows).dropna(subset="value")
            for some, suffix, fill in (rows, "", look["color"]), (worst, ", worst value", "none"):
                if len(some):
                    (sheet.legend[sheet.names(name) + suffix],) = axes.plot(
                        some["value"], lines[some.index] + shift,
                        **look, markersize=4.5, markerfacecolor=fill, label=name + suffix,
                    )  # fmt: skip
        axes.set(title=title, xlabel="value", ylim=(len(shown) - 0.5, -0.5))
        axes.set_yticks(range(len(shown)), labels)
        axes.grid(axis="y", color=marks.PALE, linewidth=0.6)
        axes.set_axisbelow(True)
    return _words(sheet.experiment, sheet.names)
