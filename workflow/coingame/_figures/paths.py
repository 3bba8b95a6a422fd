"""What games look like: some simulated ones, from the first turn to the last."""

from typing import Any

import numpy as np
from pandas import DataFrame

from coingame._figures import marks, selection
from coingame._figures.endings import ENDINGS
from coingame._figures.experiment import ExperimentInfo, Names
from coingame._figures.frames import PATHS_DRAWN
from coingame._figures.sheet import Caption, Sheet, sentences

_FAN = 0.7  # Lines are spread over this much of a point, or those that meet would look like one.
_COLOURS = {"won": ENDINGS["won"][1], "drawn": marks.GREY, "lost": ENDINGS["lost"][1]}
_LINE: dict[str, Any] = {"linestyle": "-", "linewidth": 0.6, "marker": "o", "markersize": 2.2}


def _words(experiment: ExperimentInfo, names: Names) -> Caption:
    count = min(experiment.paths, PATHS_DRAWN)
    games = f"{count} simulated games" if count > 1 else "simulated game"
    return Caption(
        "Whole games, turn by turn",
        sentences(
            f"The {experiment.score} after each turn, in the first {games} of each strategy.",
            "Lines are shifted a little, so that games with the same score all show.",
            not experiment.payoff and "P(win) is exact, and not the share of these games.",
        ),
        f"A line for each game's {experiment.score} against the turns played"
        + ("." if experiment.payoff else ", with losses and wins in different shades."),
    )


def paths(sheet: Sheet, paths: DataFrame) -> Caption:
    experiment, goal = sheet.experiment, marks.target(sheet.game)
    selection.note_unsettled(sheet, sheet.summary)
    names, seen = [*experiment.optimal, *experiment.rivals], set()
    height = 0 if len(names) == 1 or sheet.is_narrow else 0.3 * sheet.width
    panels = sheet.gallery([""] * len(names), "turns played", experiment.score, height)
    for axes, name in zip(panels, names, strict=True):
        games, endings = marks.rows_of(paths, name).groupby("path"), []
        for path, rows in games:
            scores = np.append(rows["score"].iloc[0], rows["next_score"])
            end, shift = int(scores[-1]), _FAN * ((path - 0.5) / len(games) - 0.5)
            endings.append(ending := "won" if end > goal else "lost" if end < goal else "drawn")
            look = _LINE | {"color": _COLOURS[ending], "markevery": [-1], "label": f"path {path}"}
            if experiment.payoff:
                look["color"] = sheet.look(name)["color"]
            axes.plot(scores + shift, **look)
        chance = marks.rounded(marks.rows_of(sheet.summary, name)["p_win"].item())
        tally = f"\n{endings.count('won')} of {len(games)} won\nP(win) {chance}"
        axes.set_title(sheet.names(name) + tally * (not experiment.payoff))
        seen.update(endings)
    for ending in (ending for ending in _COLOURS if ending in seen and not experiment.payoff):
        (sheet.legend[ending],) = panels[0].plot([], [], color=_COLOURS[ending], **_LINE)
    for axes in [] if experiment.payoff else panels:
        _draw_opponent(sheet, axes)
    sheet.whole_ticks(panels[0].xaxis)
    sheet.whole_ticks(panels[0].yaxis)
    return _words(sheet.experiment, sheet.names)


def _draw_opponent(sheet: Sheet, axes: Any) -> None:
    """A steady opponent's score. In other games that have a target, the line is level."""
    experiment, goal = sheet.experiment, marks.target(sheet.game)
    is_steady = not experiment.opponent and "target" not in experiment.sizes
    label = "the opponent, who ends on" if is_steady else "target"
    (sheet.legend[f"{label} {marks.number(goal)}"],) = axes.plot(
        [0, sheet.game["turns"]], [0 if is_steady else float(goal), float(goal)],
        "--", color=marks.INK, linewidth=1.1, label="opponent",
    )  # fmt: skip
