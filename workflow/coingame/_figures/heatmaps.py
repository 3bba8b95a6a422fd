"""A grid of games as cells: its first two parameters take the axes, and the rest make panels."""

from typing import Any

import numpy as np
from pandas import DataFrame

from coingame._figures import marks, selection
from coingame._figures.experiment import ExperimentInfo, Names
from coingame._figures.sheet import Caption, Sheet, sentences

_ABOVE_HALF = 0.5 + 1e-12  # A value of exactly 1/2 can come out a rounding error higher.


def heatmaps(
    sheet: Sheet, facets: list[tuple[str, DataFrame]], column: str, label: str, **colours: Any
) -> list[tuple[Any, Any]]:
    """Returns each panel with its cells."""
    x, y, *_ = sheet.experiment.varying
    panels = sheet.gallery([title for title, _ in facets], sheet.names.axis(0), sheet.names.axis(1))
    across, up = (np.unique(np.concatenate([rows[p] for _, rows in facets])) for p in (x, y))
    drawn = []
    for axes, (_, rows) in zip(panels, facets, strict=True):
        cells = np.full((len(up), len(across)), np.nan)
        cells[up.searchsorted(rows[y]), across.searchsorted(rows[x])] = rows[column]
        image = axes.imshow(cells, origin="lower", aspect="auto", interpolation="none", **colours)
        drawn.append((axes, cells))
    most = 10 if len(facets) == 1 else 5
    _ticks(panels[0].xaxis, across, most)
    _ticks(panels[0].yaxis, up, most)
    sheet.colour_bar(image, label)
    return drawn


def _ticks(axis: Any, values: Any, most: int) -> None:
    """Cells are evenly spaced whatever their values, so ticks name cells: round ones if any."""
    places = np.arange(0, len(values), -(-len(values) // most))
    if len(values) > most and np.allclose(np.diff(values), values[1] - values[0], atol=0):
        power = 10 ** np.floor(np.log10(np.ptp(values) / most))
        for step in power * np.array([1, 2, 5, 10, 20]):
            on_steps = np.flatnonzero(np.abs(values / step - np.round(values / step)) < 1e-9)
            if 1 < len(on_steps) <= most:
                places = on_steps
                break
    axis.set_ticks(places, [marks.number(float(values[place])) for place in places])


def leading(experiment: ExperimentInfo, names: Names) -> str:
    return "under optimal play" if experiment.optimal else f"of {names(experiment.leader)}"


def _frontier_words(experiment: ExperimentInfo, names: Names) -> Caption:
    return Caption(
        f"The value {leading(experiment, names)}",
        sentences(
            f"The value {leading(experiment, names)}, by {names.axis(0)} and {names.axis(1)}.",
            "Each cell is one game.",
            experiment.is_bounded and "A line parts any games worth more than 1/2 from the rest.",
        ),
        f"A grid of cells, {names.axis(0)} across and {names.axis(1)} upwards, darker for a "
        "higher value.",
    )


def frontier(sheet: Sheet) -> Caption:
    experiment = sheet.experiment
    rows = selection.findings(sheet, marks.rows_of(sheet.summary, experiment.leader))
    facets, shades = (
        selection.value_facets(sheet, rows, experiment.varying[2:]),
        sheet.shades(marks.VALUES),
    )
    shown = np.append(rows["value"], selection.at_worst(sheet, rows)["value"])
    least, most = (0, 1) if experiment.is_bounded else (np.nanmin(shown), np.nanmax(shown))
    drawn = heatmaps(sheet, facets, "value", "value", cmap=shades, vmin=least, vmax=most)
    for axes, values in drawn if experiment.is_bounded else []:
        above = np.where(np.isnan(values), np.nan, values > _ABOVE_HALF)
        upright, level = (np.argwhere(np.abs(np.diff(above, axis=a)) == 1)[:, ::-1] for a in (1, 0))
        gap = (np.nan, np.nan)
        edges = np.concatenate([
            upright[:, None] + [(0.5, -0.5), (0.5, 0.5), gap],
            level[:, None] + [(-0.5, 0.5), (0.5, 0.5), gap],
        ])  # fmt: skip
        if len(edges):
            width = float(np.clip(30 * sheet.panel_width / max(values.shape), 0.4, 1.2))
            (sheet.legend["edge of the games worth more than 1/2"],) = axes.plot(
                *edges.reshape(-1, 2).T,
                color=marks.INK,
                linewidth=width,
                scalex=False,
                scaley=False,
            )
    return _frontier_words(sheet.experiment, sheet.names)
