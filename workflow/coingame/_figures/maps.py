"""One game by turn and score: the policy, the value and the mistakes."""

from collections.abc import Callable
from typing import Any

import numpy as np
from pandas import DataFrame

from coingame._figures import marks, selection
from coingame._figures.board import Board, layers, visible, with_landmarks
from coingame._figures.experiment import ExperimentInfo, Names
from coingame._figures.sheet import Caption, Sheet, sentences

Policies = Callable[..., DataFrame]
_CORNER = np.array([(0.43, 0.41), (0.43, 0.1), (0.28, 0.41)])
_FRAME = np.array([(-0.43, -0.41), (0.43, -0.41), (0.43, 0.41), (-0.43, 0.41)])
_CORNER_KEY = {"marker": [(1, 1), (1, -1), (-1, 1)], "ms": 5, "color": marks.INK, "linewidth": 0}
_HATCHED: Any = {"fill": False, "linewidth": 0}
_OUTLINED: Any = {"fill": False, "linewidth": 0.5, "edgecolor": marks.INK}
_TIE = "another move is as good"
_MOST_SWATCHES = 12
_NEAR_UNDERFLOW = 1e-280  # Below this, floats misjudge which move is best.
_WHICH_STATES = "The figure says which states it shows."


def _policy_words(experiment: ExperimentInfo, names: Names) -> Caption:
    move = "number of coins to flip" if experiment.moves == "coins" else "move"
    return Caption(
        f"The best {move}",
        sentences(
            f"The best {move} at each turn and {experiment.score}.",
            "Where several moves are equally good, the cell is marked, and shows the one that",
            f"{names('optimal')} takes. Where play goes can depend on that choice.",
            experiment.state and _WHICH_STATES,
        ),
        f"A map with the turn across and the {experiment.score} upwards, "
        f"shaded by the best {move}.",
    )


def policy(sheet: Sheet, policies: Policies) -> Caption:
    rows = policies({"strategy": ["optimal"]})
    by_name = sheet.experiment.moves == "function" and rows["move_name"].notna().any()
    if by_name:  # Such a move's number is its place among those allowed there, so it varies.
        order = rows.groupby("move_name", observed=True)["move"].min().sort_values(kind="stable")
        rows["move"] = order.index.get_indexer(rows["move_name"])
    parts = layers(sheet, rows)
    is_lost = (rows["value"] == 0) & sheet.experiment.is_bounded
    words = _move_words(sheet, rows[~is_lost])
    low, high = with_landmarks(sheet, *visible(rows, "reach_probability", "turn"))
    if not by_name:
        live = rows[rows["value"] > _NEAR_UNDERFLOW] if sheet.experiment.is_bounded else rows
        low, high = _cropped(sheet, live, words, low, high) if len(live) else (low, high)
    board = Board(sheet, rows, list(parts), low, high)
    colours, short = _move_key(sheet, board, words)
    for axes, part in zip(board.panels, parts.values(), strict=True):
        moves = board.cells(part, "move")
        board.blank(axes, moves, part)
        lost = (board.cells(part, "value") == 0) & sheet.experiment.is_bounded
        moves[lost] = np.nan
        image = board.paint(axes, moves, **colours)
        board.mark(axes, lost, "cannot win", hatch="xxx", edgecolor=marks.GREY, **_HATCHED)
        tied = (board.cells(part, "best_count") > 1) & ~lost
        if short:
            texts = np.vectorize(lambda move: short.get(move, ""), otypes=[str])(moves)
            board.write(axes, texts, image.to_rgba(moves))
            reached = (board.cells(part, "reach_probability") > 0) & ~lost
            board.mark(axes, reached, "reached by these moves", _FRAME, **_OUTLINED)
            board.mark(axes, tied, _TIE, _CORNER, facecolor=marks.INK, linewidth=0)
            if tied.any():
                (sheet.legend[_TIE],) = axes.plot([], [], **_CORNER_KEY)
        else:
            board.mark(axes, tied, _TIE, hatch="////", edgecolor=marks.INK, **_HATCHED)
            _likely_play(sheet, axes, part if len(parts) > 1 else rows)
        board.finish(axes)
    if not _has_swatches(sheet, words):
        bar = sheet.colour_bar(
            image, "coins to flip" if sheet.experiment.moves == "coins" else "move"
        )
        sheet.whole_ticks(bar.long_axis)
        if not _are_numbers(words):
            ticks = marks.evenly(sorted(words), _MOST_SWATCHES)
            bar.set_ticks(ticks, labels=[words[move] for move in ticks])
    return _policy_words(sheet.experiment, sheet.names)


def _move_words(sheet: Sheet, rows: DataFrame) -> dict[int, str]:
    pairs = rows[["move", "move_name"]].drop_duplicates().sort_values("move")
    return {
        int(move): sheet.names(name) if isinstance(name, str) else marks.number(int(move))
        for move, name in pairs.itertuples(index=False)
    }


def _are_numbers(words: dict[int, str]) -> bool:
    return all(word == marks.number(move) for move, word in words.items())


def _has_swatches(sheet: Sheet, words: dict[int, str]) -> bool:
    is_named = sheet.experiment.moves == "named" or not _are_numbers(words)
    return not words or (is_named and len(words) <= _MOST_SWATCHES)


def _move_key(
    sheet: Sheet, board: Board, words: dict[int, str]
) -> tuple[dict[str, Any], dict[int, str]]:
    """The moves' colours, and what to write for each in a cell if there is room."""
    first, last = min(words, default=0), max(words, default=0)
    shades = sheet.shades(marks.MOVES, min(last - first + 1, 256))
    short = words
    if not _are_numbers(words) and not all(map(board.fits, words.values())):
        initials = {move: word[0] for move, word in words.items()}
        is_clear = len(set(initials.values())) == len(words) and _has_swatches(sheet, words)
        short = initials if is_clear and not any(map(str.isdigit, initials.values())) else {}
    short = short if all(map(board.fits, short.values())) else {}
    if _has_swatches(sheet, words):
        for move, word in words.items():
            label = word if short.get(move, word) == word else f"{short[move]}: {word}"
            sheet.swatch(label, facecolor=shades((move - first + 0.5) / (last - first + 1)))
    if sheet.experiment.moves == "function" and len(words) > 30:  # Such as bets, mostly small.
        return {"cmap": sheet.shades(marks.MOVES), "norm": sheet.root_scale(first, last)}, short
    return {"cmap": shades, "vmin": first - 0.5, "vmax": last + 0.5}, short


def _cropped(
    sheet: Sheet, live: DataFrame, words: dict[int, str], low: int, high: int
) -> list[int]:
    """Leaves out the scores at either end where one move is always among the best, and says so."""
    margin, start = max(3, (high - low) // 12), int(sheet.game["head_start"])
    ends, kept = [low, high], with_landmarks(sheet, start, start)
    for end, (sign, side) in enumerate([(-1, "Below"), (1, "Above")]):
        outward = sign * live["score"]
        for column in "first_best", "last_best":
            move = live[column].iloc[outward.argmax()]
            others = outward[live[column] != move]
            cut = max(others.max(), sign * kept[end]) + margin
            if len(others) and move in words and sign * ends[1 - end] < cut < sign * ends[end]:
                ends[end] = sign * int(cut)
                what = "flipping " * (sheet.experiment.moves == "coins") + words[move]
                sheet.notes.append(f"{side} {marks.number(ends[end])}, no move beats {what}.")
                break
    return ends


def _likely_play(sheet: Sheet, axes: Any, rows: DataFrame) -> None:
    chances = rows.groupby(["turn", "score"])["reach_probability"].sum()
    by_turn = chances.groupby("turn")
    share = by_turn.cumsum() / by_turn.transform("sum")
    label = "middle 90% of the games in play"
    for level in 0.05, 0.95:
        edge = share[share >= level].reset_index().groupby("turn")["score"].first()
        axes.plot(edge, color="white", linewidth=2)
        (sheet.legend[label],) = axes.plot(edge, ":", color=marks.INK, label=label)


def _value_words(experiment: ExperimentInfo, names: Names) -> Caption:
    return Caption(
        "The value under optimal play",
        sentences(
            f"What the game is worth under optimal play, from each turn and {experiment.score}.",
            experiment.state and _WHICH_STATES,
        ),
        f"A map with the turn across and the {experiment.score} upwards, "
        "darker for a higher value.",
    )


def value(sheet: Sheet, policies: Policies) -> Caption:
    rows = policies({"strategy": ["optimal"]})
    parts, is_bounded = layers(sheet, rows), sheet.experiment.is_bounded
    low, high = visible(rows, "reach_probability", "turn")
    if is_bounded:  # Leave out the scores at which the game is all but lost on every turn.
        alive = rows["score"][rows["value"] >= 0.1 * rows["value"][rows["turn"] == 1].min()]
        low = max(low, min(int(alive.min()) - 1, high))
    board = Board(sheet, rows, list(parts), *with_landmarks(sheet, low, high))
    grids = [board.cells(part, "value") for part in parts.values()]
    least, most = (0, 1) if is_bounded else (np.nanmin(grids), np.nanmax(grids))
    spell = np.vectorize(_as_chance if is_bounded else _as_amount, otypes=[str])
    texts = spell(grids) if board.fits("0") else None
    for index, (axes, part) in enumerate(zip(board.panels, parts.values(), strict=True)):
        values = grids[index]
        board.blank(axes, values, part)
        image = board.paint(axes, values, cmap=sheet.shades(marks.VALUES), vmin=least, vmax=most)
        if texts is not None and board.fits(max(texts.flat, key=len)):
            board.write(axes, texts[index], image.to_rgba(values))
        board.finish(axes)
    sheet.colour_bar(image, "value")
    return _value_words(sheet.experiment, sheet.names)


def _as_chance(value: float) -> str:
    """0 and 1 are kept for games that are decided."""
    if value in (0, 1):
        return f"{value:.0f}"
    return "<.01" if value < 0.005 else ">.99" if value >= 0.995 else _as_amount(value)


def _as_amount(value: float) -> str:
    decimals = 2 if abs(value) < 10 else 1 if abs(value) < 100 else 0
    return "" if np.isnan(value) else f"{value:z.{decimals}f}".replace("-", "−")


def _mistakes_words(experiment: ExperimentInfo, names: Names) -> Caption:
    return Caption(
        "Where each strategy gives up value",
        sentences(
            f"A cell is the chance that the strategy reaches that turn and {experiment.score},",
            "times the value that its move there gives up against the best, on average.",
            experiment.state and "It is summed over states.",
            "Over the whole game, these add up to the strategy's regret.",
        ),
        f"A map of turn and {experiment.score} for each of "
        f"{', '.join(map(names, experiment.rivals))}, darker where more value is given up.",
    )


def mistakes(sheet: Sheet, policies: Policies) -> Caption:
    names = sheet.experiment.rivals
    regrets = selection.findings(sheet, sheet.summary).set_index("strategy")["regret"]
    rows = policies({"strategy": names}).groupby(["strategy", "turn", "score"], observed=True)
    rows = rows[["regret", "reach_probability"]].sum().reset_index()
    top = rows["regret"].max()
    span = (
        visible(rows, "regret", "strategy") if top else visible(rows, "reach_probability", "turn")
    )
    titles = [f"{sheet.names(name)}\nregret {marks.rounded(regrets[name], 3)}" for name in names]
    board = Board(sheet, rows, titles, *with_landmarks(sheet, *span))
    scale = sheet.root_scale(0, top or 1)
    for axes, name in zip(board.panels, names, strict=True):
        board.use_turns_of(own := marks.rows_of(rows, name))
        cells = board.cells(own, "regret")
        cells[cells <= 0] = np.nan
        image = board.paint(axes, cells, cmap=sheet.shades(marks.AMOUNTS), norm=scale)
        board.finish(axes)
    sheet.swatch("nothing given up", facecolor="white", edgecolor=marks.GREY)
    bar = sheet.colour_bar(image, "chance of reaching × value given up")
    ticks = [float(f"{scale.inverse(place):.1g}") for place in (0, 0.3, 0.6, 0.85)]
    bar.set_ticks(ticks, labels=list(map(marks.number, ticks)))
    shown = rows[rows["score"].between(*board.scores[[0, -1]])]
    share = shown.groupby("strategy", observed=True)["regret"].sum() / regrets[regrets > 1e-12]
    if share.min() < 0.99:
        sheet.notes.append(f"The rows shown hold {int(100 * share.min())}% or more of each regret.")
    return _mistakes_words(sheet.experiment, sheet.names)
