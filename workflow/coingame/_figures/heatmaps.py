"""A grid of games as cells: its first two parameters take the axes, and the rest make panels."""

from typing import Any

import numpy as np
from pandas import DataFrame

from coingame._analysis.spreads import ABOVE_HALF
from coingame._figures import marks, selection
from coingame._figures.sheet import Caption, Sheet, sentences

_EDGE = "edge of the games worth more than 1/2"


def heatmaps(
    sheet: Sheet, facets: list[tuple[str, DataFrame]], column: str, label: str, **colours: Any
) -> list[tuple[Any, Any]]:
    """Returns each panel with its cells."""
    x, y, *_ = sheet.experiment.varying
    panels = sheet.gallery([title for title, _ in facets], sheet.names.axis(0), sheet.names.axis(1))
    across, up = (np.unique(np.concatenate([rows[p] for _, rows in facets])) for p in (x, y))
    most, drawn = 10 if len(facets) == 1 else 5, []
    ticks = {"xticklabels": -(-len(across) // most), "yticklabels": -(-len(up) // most)}
    for axes, (_, rows) in zip(panels, facets, strict=True):
        cells = rows.pivot(index=y, columns=x, values=column).reindex(index=up, columns=across)
        cells = cells.rename(index=marks.number, columns=marks.number)
        image = sheet.heatmap(axes, cells, **ticks, **colours)
        drawn.append((axes, cells.to_numpy(float)))
    sheet.colour_bar(image, label)
    return drawn


def leading(sheet: Sheet) -> str:
    experiment = sheet.experiment
    return "under optimal play" if experiment.optimal else f"of {sheet.names(experiment.leader)}"


def frontier(sheet: Sheet) -> Caption:
    experiment, x, y = sheet.experiment, sheet.names.axis(0), sheet.names.axis(1)
    rows = selection.findings(sheet, marks.rows_of(sheet.summary, experiment.leader))
    facets = selection.value_facets(sheet, rows, experiment.varying[2:])
    shown = np.concatenate([part["value"] for _, part in facets])
    low, high = np.nanmin(shown), np.nanmax(shown)
    scale, darker = {"cmap": marks.LEVELS, "vmin": low, "vmax": high}, "darker for a higher value"
    if experiment.is_bounded and low < 0.5 and high > ABOVE_HALF and not sheet.is_grey:
        scale, darker = scale | {"cmap": "RdYlBu", "center": 0.5}, "blue above 1/2 and red below"
    for axes, values in heatmaps(sheet, facets, "value", "value", **scale):
        if experiment.is_bounded:
            _draw_edge(sheet, axes, np.where(np.isnan(values), np.nan, values > ABOVE_HALF))
    return Caption(
        f"The value {leading(sheet)}",
        sentences(
            f"The value {leading(sheet)}, by {x} and {y}. Each cell is one game.",
            _EDGE in sheet.legend and "A line parts the games worth more than 1/2 from the rest.",
        ),
        f"A grid of cells, {x} across and {y} upwards, {darker}.",
    )


def _draw_edge(sheet: Sheet, axes: Any, above: Any) -> None:
    upright, level = (np.argwhere(np.abs(np.diff(above, axis=a)) == 1)[:, ::-1] for a in (1, 0))
    gap = (np.nan, np.nan)
    edges = np.concatenate(
        [upright[:, None] + [(1, 0), (1, 1), gap], level[:, None] + [(0, 1), (1, 1), gap]]
    )
    if len(edges):
        width = float(np.clip(30 * sheet.panel_width / max(above.shape), 0.4, 1.2))
        sheet.outlined(axes, _EDGE, *edges.reshape(-1, 2).T, linewidth=width)
