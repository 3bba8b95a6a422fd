"""Figures of a grid of games: curves along its parameters, and a cell or a dot for each game."""

import json
from typing import Any

import numpy as np
import pandas as pd
import seaborn as sns
from pandas import DataFrame

from coingame._publish.figures import marks, selection
from coingame._publish.figures.canvas import Canvas, Caption
from coingame._publish.figures.marks import Looks, each, semantics
from coingame._publish.figures.selection import Policies, evenly, levels, rows_of
from coingame._results.listings import ABOVE_HALF
from coingame._study.description import Description

_MOST_LINES = 6
_BOLD = {
    "coins": "is nearer the coin cap than the fewest coins",
    "named": "is in the later half of the list of moves",
    "function": "comes after the lowest move that is ever best",
}
_EDGE = "edge of the games worth more than 1/2"
_MOST_NAMES = 32
_PAGE = 7  # The inches that panels may take, which leaves room for a caption.
_DODGE = 0.5  # Strategies are spread over this much of a name's line, so that none hides another.


def curves(canvas: Canvas) -> Caption:
    experiment, (x, *rest) = canvas.experiment, canvas.experiment.varying
    is_one = rest or len(experiment.strategies) == 1
    title = f"The value {_leading(canvas) if is_one else 'of each strategy'}"
    if not rest:
        _along(canvas, selection.with_worst(canvas, canvas.summary), "value", "value")
    else:
        rows = selection.untied(canvas, rows_of(canvas.summary, experiment.leader))
        looks = _shaded(canvas, rows, rest[0])
        facets = selection.facets(canvas, rows[rows[rest[0]].isin(looks)], rest[1:])
        panels = canvas.gallery([title for title, _ in facets], canvas.names.axis(0), "value")
        for axes, (_, part) in zip(panels, facets, strict=True):
            _draw(canvas, axes, part, x, "value", rest[0], looks, markersize=2.6)
        _scale(canvas, panels[0], rows[x])
    joined = "Each point is one game, and lines only join the points."
    return Caption(title, f", against {canvas.names.axis(0)}. {joined}")


def _along(canvas: Canvas, table: DataFrame, column: str, label: str) -> list[Any]:
    x, facets = canvas.experiment.varying[0], selection.facets(canvas, table, [])
    panels = canvas.gallery([title for title, _ in facets], canvas.names.axis(0), label)
    for axes, (_, rows) in zip(panels, facets, strict=True):
        _strategy_lines(canvas, axes, rows, x, column)
    _scale(canvas, panels[0], table[x])
    return panels


def gain(canvas: Canvas) -> Caption:
    rivals, varying = canvas.experiment.rivals, canvas.experiment.varying
    rows = selection.with_worst(canvas, canvas.summary[canvas.summary["strategy"].isin(rivals)])
    top, rivals = rows["regret"].max() or 1, list(canvas.looks(rows["strategy"]))
    over = "each other strategy" if len(rivals) > 1 else canvas.names(rivals[0])
    by = " and ".join(map(canvas.names.parameter, varying[:2]))
    if len(varying) == 1:
        _along(canvas, rows, "regret", "value gained")[0].set_ylim(-0.02 * top, 1.05 * top)
    else:
        most = max(1, canvas.most_panels // len(rivals))
        facets = [
            (f"over {canvas.names(name)}\n{title}".strip() if rivals[1:] else title, part)
            for name in rivals
            for title, part in selection.facets(canvas, rows_of(rows, name), varying[2:], most)
        ]
        _heatmaps(canvas, facets, "regret", "value gained", cmap=marks.AMOUNTS, vmin=0, vmax=top)
    return Caption(
        f"What optimal play gains over {over}", f". This is a difference in value, by {by}."
    )


def win_or_score(canvas: Canvas) -> Caption:
    experiment, x = canvas.experiment, canvas.names.parameter("p_heads")
    table, mean = selection.untied(canvas, canvas.summary), f"mean final {experiment.score}"
    selection.note_unsettled(canvas, table)
    rest = [name for name in experiment.varying if name != "p_heads"]
    facets = selection.facets(canvas, table, rest, most=4)
    columns = 1 if canvas.is_narrow and len(facets) == 1 else 2
    shape = 0.5 if columns == 1 else 0.2 if len(facets) > 1 and not canvas.is_narrow else 0.33
    titles = [title for title, _ in facets for _ in range(2)]
    panels = canvas.panels(titles, columns, shape * canvas.width, share="x", x=x)
    for (_, rows), value, score in zip(facets, panels[::2], panels[1::2], strict=True):
        _strategy_lines(canvas, value, selection.with_worst(canvas, rows), "p_heads", "value")
        _strategy_lines(canvas, score, rows, "p_heads", "mean_score")
        value.set(ylabel="value", ylim=(-0.04, 1.04) if experiment.is_chance else None)
        score.set_ylabel(mean)
        # Unless it is playing for the score, best play's ties are free to move its mean.
        best = rows_of(rows, experiment.leader)
        points_count = experiment.fixed("point_value") != 0 and best["point_value"].all()
        plays_to_score = points_count or np.allclose(best["value"], best["mean_score"])
        if len(experiment.optimal) == 1 and not plays_to_score:
            score.lines[0].set_alpha(0.4)  # Best play is drawn first.
            canvas.notes.append(
                f"A faint mean rests on the choice that {canvas.names(experiment.leader)} makes "
                "among any equally good moves."
            )
    return Caption(
        "Playing to win against playing to score" if experiment.is_chance else f"Value and {mean}",
        f". The panels show the value and the {mean} of each strategy, against {x}.",
    )


def trade_off(canvas: Canvas) -> Caption:
    experiment, name = canvas.experiment, canvas.experiment.leader
    worth, mean = canvas.names.parameter("point_value"), f"mean final {experiment.score}"
    selection.note_unsettled(canvas, rows := rows_of(canvas.summary, name))
    rest = [parameter for parameter in experiment.varying if parameter != "point_value"]
    facets = selection.facets(canvas, rows, rest, most=4)
    columns = 1 if canvas.is_narrow or len(facets) == 1 else 2
    height, look = min(3.2, 0.6 * canvas.width / columns), canvas.looks([name])[name]
    panels = canvas.panels([t for t, _ in facets], columns, height, share="", x=mean, y="P(win)")
    canvas.key(f"{canvas.names(name)}, labelled by {worth}", **look)
    for axes, (_, part) in zip(panels, facets, strict=True):
        # Where points are worth nothing, best play does not aim at any mean.
        for chance in part["p_win"][part["point_value"] == 0]:
            level = axes.axhline(chance, color=marks.GREY, linewidth=0.8, linestyle="--")
            canvas.legend[f"P(win) at {worth} 0"] = level
        # Several values can lead to the same play, and so share a point.
        points = part[part["point_value"] != 0].round({"mean_score": 9, "p_win": 12})
        spans = points.groupby(["mean_score", "p_win"])["point_value"].agg(["min", "max"])
        spans = spans.sort_values("min").reset_index()
        axes.plot(spans["mean_score"], spans["p_win"], **look)
        axes.margins(0.1)
        _label_points(axes, spans)
        if len(spans) < len(points):
            canvas.notes.append("Games in which best play is the same share a point.")
    return Caption(
        "From playing to win to playing to score",
        f". This is the chance of winning against the {mean} under optimal play, as {worth} grows. "
        "A point is the best that can be done when a point of score adds that much to the worth of "
        "the result.",
    )


def _label_points(axes: Any, spans: DataFrame) -> None:
    """The ends, and then each point that is well away from those with a label."""
    points = spans[["mean_score", "p_win"]].to_numpy()
    shares, labelled = points / np.ptp(points, axis=0).clip(1e-300), list[int]()
    ends = {len(points) - 1: ((-5, 0), "right", "center"), 0: ((0, -5), "center", "top")}
    for n in sorted(range(len(points)), key=lambda n: n not in ends):
        if n in ends or (abs(shares[labelled] - shares[n]) > (0.3, 0.08)).any(axis=1).all():
            text = " to ".join(map(marks.number, np.unique(spans[["min", "max"]].iloc[n])))
            shift, ha, va = ends.get(n, ((-4, -3), "right", "top"))
            axes.annotate(text, points[n], shift, textcoords="offset points", ha=ha, va=va)
            labelled.append(n)


def boldness(canvas: Canvas, policies: Policies) -> Caption:
    experiment, (first, *rest) = canvas.experiment, canvas.experiment.varying
    looks = _shaded(canvas, canvas.summary, first)
    games = rows_of(canvas.summary, experiment.leader)
    facets = selection.facets(canvas, games, rest, min(9, canvas.most_panels))
    y = f"highest {experiment.score} that calls for bold play"
    panels = canvas.gallery([title for title, _ in facets], "turn", y)
    wanted = {name: sorted({games[name].iloc[0] for _, games in facets}) for name in rest}
    rows = policies(wanted | {first: list(looks), "strategy": ["optimal"]})
    size = 1 if rows["turn"].nunique() * 0.05 > canvas.panel_width else 2.6
    for axes, (_, games) in zip(panels, facets, strict=True):
        edges = [_edge(experiment, g, rows) for _, g in games.iterrows() if g[first] in looks]
        if edges:
            points, style = pd.concat(edges).dropna(), {"units": "run", "markersize": size}
            _draw(canvas, axes, points, "turn", "score", "hue", looks, markevery=1, **style)
    if not any(axes.lines for axes in panels):
        canvas.notes.append("On each turn, play is never bold, or is bold at the top.")
    panels[0].set_xlim(0.5, rows["turn"].max() + 0.5)
    canvas.whole_ticks(panels[0].xaxis)
    canvas.whole_ticks(panels[0].yaxis)
    in_some = f", for some value of the {experiment.state_name}" if experiment.has_state else ""
    canvas.notes.append(f"Bold: every best move {_BOLD[experiment.moves]}{in_some}.")
    return Caption(
        "Where play turns from cautious to bold",
        f". On each turn, this is the highest {experiment.score} at which optimal play has to be "
        f"bold, by {canvas.names.axis(0)}. Every best move must be bold, so ties play no part. A "
        "turn has no point if play is never bold then, or is still bold at the top of its reach.",
    )


def _edge(experiment: Description, game: Any, positions: DataFrame) -> DataFrame:
    """The highest bold score on each turn, if one lies above it. A gap begins a new `run`."""
    rows = positions[np.all([positions[name] == game[name] for name in experiment.varying], axis=0)]
    middle = rows["first_best"].min()  # The move above which play is bold, as `_BOLD` says.
    if experiment.moves == "coins":
        middle = float(game["min_coins"] + game["max_coins"]) / 2
    elif experiment.moves == "named":
        middle = (len(json.loads(game["moves"])) - 1) / 2
    top = rows.groupby("turn")["score"].max()
    bold = rows[rows["first_best"] > middle].groupby("turn")["score"].max()
    edge = bold.reindex(top.index).where(lambda score: score < top).reset_index()
    return edge.assign(hue=game[experiment.varying[0]], run=edge["score"].isna().cumsum())


def _draw(
    canvas: Canvas, axes: Any, rows: DataFrame, x: str, y: str, by: str, looks: Looks, **style: Any
) -> None:
    """Draw a line for each value of `by`, with markers on as many points as stand apart."""
    every = max(1, round(rows[x].nunique() * 0.06 / canvas.panel_width))
    style = {"markevery": 1 if every == 1 else 2 * every + 1, "markersize": 4.2} | style
    style["markeredgecolor"] = "auto"  # Seaborn's is white.
    if x == "p_heads":  # max_score goes from the fewest coins to the most at once.
        style["units"] = (rows["strategy"] == "max_score") & (rows[x] > 0.5)
    if len(rows):
        sns.lineplot(
            rows, x=x, y=y, ax=axes, estimator=None, **semantics(by, looks), **style,
            dashes=each(looks, "dashes"), size=by, sizes=each(looks, "linewidth"),
            size_order=list(looks),
        )  # fmt: skip


def _strategy_lines(canvas: Canvas, axes: Any, table: DataFrame, x: str, y: str) -> None:
    looks = canvas.looks(table["strategy"])
    widths = np.linspace(min(3.4, 0.3 + 0.9 * len(looks)), 0.9, len(looks))
    for (name, look), width in zip(looks.items(), widths, strict=True):
        look["linewidth"] = width  # Each is thinner than the last, which then shows under an equal.
        canvas.key(canvas.names(name), **look)
    _draw(canvas, axes, table, x, y, "strategy", looks)


def _scale(canvas: Canvas, axes: Any, values: Any) -> None:
    """Whole ticks for whole values, and a log scale for values that crowd towards 0."""
    if isinstance(values.dtype, pd.CategoricalDtype):
        return
    values = np.unique(values)
    positive = values[values > 0]
    if values[0] >= 0 and len(positive) > 3 and np.median(positive) < 0.06 * positive[-1]:
        if values[0] == 0:
            axes.set_xscale("symlog", linthresh=10 ** np.floor(np.log10(positive[0])))
        else:
            axes.set_xscale("log")
        axes.minorticks_off()
        axes.xaxis.set_major_formatter(lambda x, _: marks.number(x))
    elif (values % 1 == 0).all():
        canvas.whole_ticks(axes.xaxis)


def _shaded(canvas: Canvas, table: DataFrame, parameter: str) -> Looks:
    """Looks for some of a parameter's values: darker as it grows, and thinner, to hide none."""
    every = levels(table[parameter])
    shown, looks = evenly(every, _MOST_LINES), {}
    canvas.legend_title = canvas.names.parameter(parameter)
    if len(shown) < len(every):
        canvas.legend_title += f" ({len(shown)} of {len(every):,} values)"
    colours, widths = sns.color_palette("viridis_r", len(shown)), np.linspace(1.7, 0.8, len(shown))
    for value, colour, width in zip(shown, colours, widths, strict=True):
        looks[value] = {"color": colour, "marker": "o", "dashes": "", "linewidth": width}
        canvas.key(canvas.word(value), **looks[value])
    return looks


def _heatmaps(
    canvas: Canvas, facets: list[tuple[str, DataFrame]], column: str, label: str, **colours: Any
) -> list[tuple[Any, Any]]:
    """Draw `column` over the first two parameters. Returns each panel with its cells."""
    x, y, *_ = canvas.experiment.varying
    panels = canvas.gallery(
        [title for title, _ in facets], canvas.names.axis(0), canvas.names.axis(1)
    )
    across, up = (levels(pd.concat([rows[p] for _, rows in facets])) for p in (x, y))
    most, drawn = 10 if len(facets) == 1 else 5, []
    ticks = {"xticklabels": -(-len(across) // most), "yticklabels": -(-len(up) // most)}
    for axes, (_, rows) in zip(panels, facets, strict=True):
        cells = rows.pivot(index=y, columns=x, values=column).reindex(index=up, columns=across)
        cells = cells.rename(index=canvas.word, columns=canvas.word)
        image = canvas.heatmap(axes, cells, **ticks, **colours)
        drawn.append((axes, cells.to_numpy(float)))
    canvas.colour_bar(image, label)
    return drawn


def _leading(canvas: Canvas) -> str:
    experiment = canvas.experiment
    return "under optimal play" if experiment.optimal else f"of {canvas.names(experiment.leader)}"


def frontier(canvas: Canvas) -> Caption:
    experiment, x, y = canvas.experiment, canvas.names.axis(0), canvas.names.axis(1)
    rows = selection.untied(canvas, rows_of(canvas.summary, experiment.leader))
    facets = selection.facets(canvas, rows, experiment.varying[2:])
    shown = np.concatenate([part["value"] for _, part in facets])
    low, high = np.nanmin(shown), np.nanmax(shown)
    scale = {"cmap": marks.LEVELS, "vmin": low, "vmax": high}
    if experiment.is_chance and low < 0.5 and high > ABOVE_HALF and not canvas.is_grey:
        scale |= {"cmap": "RdYlBu", "center": 0.5}
    for axes, values in _heatmaps(canvas, facets, "value", "value", **scale):
        if experiment.is_chance:
            _draw_edge(canvas, axes, np.where(np.isnan(values), np.nan, values > ABOVE_HALF))
    return Caption.of(
        f"The value {_leading(canvas)}",
        f", by {x} and {y}. Each cell is one game.",
        _EDGE in canvas.legend and "A line parts the games worth more than 1/2 from the rest.",
    )


def _draw_edge(canvas: Canvas, axes: Any, above: Any) -> None:
    upright, level = (np.argwhere(np.abs(np.diff(above, axis=a)) == 1)[:, ::-1] for a in (1, 0))
    gap = (np.nan, np.nan)
    edges = np.concatenate(
        [upright[:, None] + [(1, 0), (1, 1), gap], level[:, None] + [(0, 1), (1, 1), gap]]
    )
    if len(edges):
        width = float(np.clip(30 * canvas.panel_width / max(above.shape), 0.4, 1.2))
        canvas.outlined(axes, _EDGE, *edges.reshape(-1, 2).T, linewidth=width)


def by_name(canvas: Canvas) -> Caption:
    experiment = canvas.experiment
    heading = " and ".join(map(canvas.names.heading, experiment.named_by))
    numbers = canvas.summary.groupby(experiment.named_by, sort=False, observed=True).ngroup()
    shown = evenly(range(experiment.rows), _MOST_NAMES)
    if len(shown) < experiment.rows:
        canvas.notes.append(f"{len(shown)} of the {experiment.rows:,} rows are shown.")
    table = canvas.summary.assign(**{"row number": numbers})[numbers.isin(shown)]
    firsts = table.drop_duplicates("row number").to_dict("records")
    labels = [canvas.wrapped(canvas.names.row(game), 0.36 * canvas.width) for game in firsts]
    table = selection.with_worst(canvas, table)
    for name, look in (looks := canvas.looks(table["strategy"])).items():
        canvas.key(canvas.names(name), **look | {"dashes": "", "linewidth": 0, "markersize": 4.5})
    pitch = max(0.5 * len(looks), *(1.3 * label.count("\n") + 1.8 for label in labels))
    height, columns = min(_PAGE, (len(shown) + 0.5) * pitch * canvas.em), canvas.most_panels // 5
    most = columns * max(1, int(_PAGE // (height + 4 * canvas.em)))
    facets = selection.facets(canvas, table, experiment.crossed, most, by_name=False)
    panels = canvas.panels([title for title, _ in facets], columns, height, x="value")
    for axes, (_, part) in zip(panels, facets, strict=True):
        sns.pointplot(
            part, x="value", y="row number", order=shown, orient="y", ax=axes,
            hue="strategy", hue_order=list(looks), palette=marks.each(looks, "color"),
            markers=[look["marker"] for look in looks.values()], linewidth=0, markersize=4.5,
            dodge=_DODGE * (1 - 1 / len(looks)), errorbar=None, legend=False,
        )  # fmt: skip
        axes.set(ylabel="", ylim=(len(shown) - 0.5, -0.5), axisbelow=True)
        axes.set_yticks(range(len(shown)), labels)
        axes.grid(axis="y", color=marks.PALE, linewidth=0.6)
    return Caption(f"The value of each strategy, by {heading}", ". Each mark is one game.")


def agreement(canvas: Canvas) -> Caption:
    experiment, rows = canvas.experiment, canvas.summary
    games = f"{experiment.games:,} simulated games"
    if experiment.has_payoff:  # Its worths have no known spread, so the test itself is shown.
        x, y, labels = "value", rows["fit_p_value"], ("exact value", "p-value of the sample")
        dot = f"the p-value of how {games} ended, against the exact chances"
    else:
        x, y, labels = (
            "p_win",
            rows["sim_p_win"] - rows["p_win"],
            ("exact P(win)", "simulated − exact"),
        )
        dot = f"the P(win) in {games} less the exact one"
    (axes,) = canvas.gallery([""], *labels)
    looks = canvas.looks(experiment.in_order)
    dots = {"s": np.clip(3600 / len(rows), 2, 16), "linewidth": 0, "rasterized": len(rows) > 5000}
    sns.scatterplot(rows, x=x, y=y, ax=axes, **semantics("strategy", looks), **dots)
    for name, look in looks.items():
        canvas.key(canvas.names(name), **look | {"dashes": "", "linewidth": 0})
    band: tuple[Any, ...] = axes.get_xlim(), 0.05, 1
    if not experiment.has_payoff:
        exact = np.linspace(max(0, band[0][0]), min(1, band[0][1]), 200)
        error = 1.96 * np.sqrt(exact * (1 - exact) / experiment.games)
        band = exact, -error, error
    inside = axes.fill_between(*band, color=marks.PALE, linewidth=0, zorder=0)
    canvas.legend["about 95% expected inside"] = inside
    return Caption(
        "Simulated against exact",
        f". A dot is {dot}, for one game and strategy. Chance alone leaves about 19 in 20 inside "
        "the band.",
    )
