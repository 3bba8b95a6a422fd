"""One game by position: what each is worth, and where strategies give value up."""

import numpy as np
from matplotlib.colors import PowerNorm

from coingame._figures import marks, selection
from coingame._figures.board import Board, Layers, layers, turns_of, visible, with_landmarks
from coingame._figures.frames import Policies
from coingame._figures.sheet import Caption, Sheet


def value(sheet: Sheet, policies: Policies) -> Caption:
    rows = policies({"strategy": ["optimal"]})
    flat, is_bounded = layers(sheet, rows), sheet.experiment.is_bounded
    low, high = visible(rows, "reach_probability", "turn")
    if is_bounded:  # Leave out the scores at which the game is all but lost on every turn.
        alive = rows["score"][rows["value"] >= 0.1 * rows["value"][rows["turn"] == 1].min()]
        low = max(low, min(int(alive.min()) - 1, high))
    board = Board(sheet, flat, *with_landmarks(sheet, low, high))
    grids = [board.cells(part, "value") for part in flat.parts]
    least, most = (0, 1) if is_bounded else (np.nanmin(grids), np.nanmax(grids))
    spell = np.vectorize(_as_chance if is_bounded else _as_amount, otypes=[str])
    is_written = board.fits("0") and board.fits(max(spell(grids).flat, key=len))
    shades = marks.VALUES if is_written else marks.LEVELS
    for axes, values in zip(board.panels, grids, strict=True):
        board.blank(axes, values)
        texts = spell(values) if is_written else None
        image = board.paint(axes, values, texts, cmap=shades, vmin=least, vmax=most)
        board.finish(axes)
    sheet.colour_bar(image, "value")
    return Caption(
        "The value under optimal play",
        f"What the game is worth under optimal play, by {flat.coordinates(sheet)}.",
        f"{flat.as_a_map(sheet)}, darker for a higher value.",
    )


def _as_chance(value: float) -> str:
    """0 and 1 are kept for games that are decided."""
    if value in (0, 1):
        return f"{value:.0f}"
    return "<.01" if value < 0.005 else ">.99" if value >= 0.995 else _as_amount(value)


def _as_amount(value: float) -> str:
    decimals = 2 if abs(value) < 10 else 1 if abs(value) < 100 else 0
    return "" if np.isnan(value) else f"{value:z.{decimals}f}".replace("-", "−")


def mistakes(sheet: Sheet, policies: Policies) -> Caption:
    experiment, names = sheet.experiment, sheet.experiment.rivals
    regrets = selection.findings(sheet, sheet.summary).set_index("strategy")["regret"]
    rows = policies({"strategy": names}).groupby(["strategy", "turn", "score"], observed=True)
    rows = rows[["regret", "reach_probability"]].sum().reset_index()
    top, rows = rows["regret"].max(), rows.assign(x=rows["turn"])
    parts = [marks.rows_of(rows, name) for name in names]
    span = (
        visible(rows, "regret", "strategy") if top else visible(rows, "reach_probability", "turn")
    )
    titles = [f"{sheet.names(name)}\nregret {marks.rounded(regrets[name], 3)}" for name in names]
    board = Board(sheet, Layers(titles, parts, turns_of(rows)), *with_landmarks(sheet, *span))
    colours = {"cmap": marks.AMOUNTS, "norm": PowerNorm(0.5, 0, top or 1), "vmin": 0, "vmax": top}
    for axes, part in zip(board.panels, parts, strict=True):
        board.columns = turns_of(part)  # Each strategy's table may list other turns.
        image = board.paint(axes, board.cells(part[part["regret"] > 0], "regret"), **colours)
        board.finish(axes)
    sheet.swatch("nothing given up", facecolor="white", edgecolor=marks.GREY)
    bar = sheet.colour_bar(image, "chance of reaching × value given up")
    ticks = [float(f"{image.norm.inverse(place):.1g}") for place in (0, 0.3, 0.6, 0.85)]
    bar.set_ticks(ticks, labels=list(map(marks.number, ticks)))
    if experiment.state:
        sheet.notes.append(f"Each cell is a sum over the {experiment.state_name}.")
    shown = rows[rows["score"].between(*board.scores[[0, -1]])]
    share = shown.groupby("strategy", observed=True)["regret"].sum() / regrets[regrets > 1e-12]
    if share.min() < 0.99:
        sheet.notes.append(f"The rows shown hold {int(100 * share.min())}% or more of each regret.")
    return Caption(
        "Where each strategy gives up value",
        f"A cell is the chance that the strategy reaches that turn and {experiment.score}, times "
        "the value that its move there gives up against the best, on average. Over the whole "
        "game, these add up to the strategy's regret.",
        f"A map of turn and {experiment.score} for each of {', '.join(map(sheet.names, names))}, "
        "darker where more value is given up.",
    )
