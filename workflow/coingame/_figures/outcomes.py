"""How games end: the final scores, the strategies compared, and simulated against exact."""

import math
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.figure import Figure

from coingame._figures import labels, style

_MOST_BARS = 90
_TAIL = 2e-5


def scores(summary: pd.DataFrame, distributions: pd.DataFrame) -> Figure:
    names, games = labels.strategies(summary), int(summary["games"].iloc[0])
    target = labels.target(summary)
    edges = _bar_edges(distributions, math.floor(target))
    width, centres = edges[1] - edges[0], (edges[1:] + edges[:-1]) / 2
    title = labels.titled(f"Final scores of {games:,} games" if games else "Final scores", summary)
    height = 3.0 if len(names) == 1 else 1.35
    figure, panels = style.panels(len(names), 1, height, title, sharex=True)
    entries: dict[str, Any] = {}
    for axes, name in zip(panels, names, strict=True):
        rows = distributions[distributions["strategy"] == name]
        exact = np.histogram(rows["score"], edges, weights=rows["probability"])[0] * (games or 1)
        if games:
            counts = np.histogram(rows["score"], edges, weights=rows["count"])[0]
            entries["simulated"] = axes.bar(
                centres, counts, 0.9 * width, color=style.SKY, linewidth=0
            )
        else:
            axes.vlines(centres, 0, exact, color=style.SKY)
        (entries["exact"],) = axes.plot(
            centres[exact > 0], exact[exact > 0], "o", color=style.INK, markersize=2, clip_on=False
        )
        axes.set(xlim=(edges[0], edges[-1]), ylim=(0, None), ylabel="games" if games else "chance")
        line = axes.axvline(float(target), color=style.RED, linestyle="--", linewidth=1)
        beyond = "" if edges[0] <= target <= edges[-1] else " (off the scale)"
        entries[f"target {labels.number(target)}{beyond}"] = line
        value = summary["value"][summary["strategy"] == name].item()
        axes.set_title(f"{labels.plain(name)}: value {value:.4g}", loc="left")
    style.whole_ticks(panels[-1].xaxis)
    panels[-1].set_xlabel("final score" + (f", in bins of {width:.0f}" if width > 1 else ""))
    style.legend(figure, entries)
    return figure


def _bar_edges(distributions: pd.DataFrame, par: int) -> Any:
    """No bar mixes wins with losses. Wide bars are even, or parity would make them alternate."""
    by_strategy = distributions.groupby("strategy", observed=True)["probability"]
    below = by_strategy.cumsum()
    inside = (below > _TAIL) & (below - distributions["probability"] < 1 - _TAIL)
    seen = distributions["score"][inside | (distributions["count"] > 0)]
    low, high = int(seen.min()), int(seen.max())
    if low - max(high - low, 20) < par < high + max(high - low, 20):
        low, high = min(low, par), max(high, par)
    width = 1 if high - low < _MOST_BARS else 2 * math.ceil((high - low) / _MOST_BARS / 2)
    return (
        par + 0.5 + width * np.arange((low - par - 1) // width - 1, (high - par - 1) // width + 3)
    )


def strategies(summary: pd.DataFrame) -> Figure:
    rows = summary.set_index("strategy").loc[labels.strategies(summary)]
    games, places = int(rows["games"].iloc[0]), np.arange(len(rows))
    title = labels.titled("The strategies compared", summary)
    ratios = {"width_ratios": [3, 2]} if games else {}
    figure, panels = style.panels(
        1 + bool(games), 2, 0.6 + 0.36 * len(rows), title, sharey=True, **ratios
    )
    axes = panels[0]
    entries = {"value": axes.barh(places, rows["value"], 0.6, color=style.SKY, linewidth=0)}
    (entries["P(win), exact"],) = axes.plot(
        rows["p_win"], places, "|", color=style.INK, markersize=13, clip_on=False
    )
    axes.bar_label(
        entries["value"], [f"{value:#.4g}" for value in rows["value"]], padding=5, fontsize=8
    )
    top = 1.25 * rows["value"].max() or 1
    axes.set_xlim(0, top)
    axes.set_xticks([tick for tick in axes.get_xticks() if 0 <= tick <= 1])
    axes.set(xlim=(0, top), ylim=(len(rows) - 0.5, -0.5), xlabel="value, and chance of winning")
    axes.set_yticks(places, map(labels.plain, rows.index))
    if games:
        share = rows["sim_p_win"]
        reach = [share - rows["sim_p_win_low"], rows["sim_p_win_high"] - share]
        panels[1].axvline(0, color=style.GREY, linewidth=0.8)
        entries[f"{games:,} simulated games, 95% interval"] = panels[1].errorbar(
            share - rows["p_win"],
            places,
            xerr=reach,
            fmt="o",
            color=style.RED,
            markersize=3.5,
            capsize=2,
        )
        panels[1].set_xlabel("P(win): simulated − exact")
        panels[1].locator_params(axis="x", nbins=4)
    style.legend(figure, entries)
    return figure


def agreement(summary: pd.DataFrame) -> Figure:
    games = int(summary["games"].iloc[0])
    title = labels.titled(f"Simulated against exact, with {games:,} games a point", summary)
    figure, (direct, residual) = style.panels(2, 2, 2.6, title)
    size = float(np.clip(60 / math.sqrt(len(summary)), 1, 4))
    entries: dict[str, Any] = {}
    for index, name in enumerate(labels.strategies(summary)):
        rows = summary[summary["strategy"] == name]
        dots = style.series(index) | {
            "linestyle": "",
            "markersize": size,
            "markeredgewidth": 0,
            "rasterized": True,
        }
        direct.plot(rows["p_win"], rows["sim_p_win"], **dots)
        residual.plot(rows["p_win"], rows["sim_p_win"] - rows["p_win"], **dots)
        (entries[labels.plain(name)],) = direct.plot([], [], **dots | {"markersize": 5})
    low, high = np.clip(residual.get_xlim(), 0, 1)
    chances = np.linspace(low, high, 400)
    spread = 1.96 * np.sqrt(chances * (1 - chances) / games)
    direct.plot(chances, chances, color=style.GREY, linewidth=0.6, zorder=1)
    entries["about 95% expected inside"] = residual.fill_between(
        chances, -spread, spread, color=style.PALE, zorder=0
    )
    direct.set(xlabel="exact P(win)", ylabel="simulated P(win)")
    residual.set(xlabel="exact P(win)", ylabel="simulated − exact")
    style.legend(figure, entries)
    return figure
