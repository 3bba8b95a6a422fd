"""What games look like: some simulated ones, from the first turn to the last."""

from typing import Any

import pandas as pd
import seaborn as sns
from pandas import DataFrame

from coingame._figures import marks, selection
from coingame._figures.frames import PATHS_DRAWN
from coingame._figures.sheet import Caption, Sheet, sentences

_FAN = 0.7  # Lines are spread over this much of a point, or those that meet would look like one.
_LINE: dict[str, Any] = {"linewidth": 0.6, "marker": "o", "markersize": 2.2, "markeredgewidth": 0}


def paths(sheet: Sheet, paths: DataFrame) -> Caption:
    experiment, looks = sheet.experiment, sheet.looks(sheet.experiment.in_order)
    selection.note_unsettled(sheet, sheet.summary)
    chances = selection.findings(sheet, sheet.summary).set_index("strategy")["p_win"]
    count = min(experiment.paths, PATHS_DRAWN)
    height = 0 if len(looks) == 1 or sheet.is_narrow else 0.3 * sheet.width
    panels = sheet.gallery([""] * len(looks), "turns played", experiment.score, height)
    for axes, (name, look) in zip(panels, looks.items(), strict=True):
        points = _points(marks.rows_of(paths, name), count)
        colours: dict[str, Any] = {"color": look["color"]}
        tally = ""
        if not experiment.payoff:
            points["ending"] = marks.endings(points["final"], sheet.game)
            ends = points.groupby("path")["ending"].first()
            tally = f"\n{sum(ends == 'won')} of {count} won\nP(win) {marks.rounded(chances[name])}"
            colours = {"hue": "ending", "hue_order": list(marks.ENDINGS), "palette": marks.ENDINGS}
            for ending in (ending for ending in reversed(marks.ENDINGS) if ending in {*ends}):
                sheet.key(ending, color=marks.ENDINGS[ending], **_LINE)
        sns.lineplot(
            points, x="played", y="score", units="path", estimator=None, markevery=[-1],
            legend=False, ax=axes, **colours, **_LINE,
        )  # fmt: skip
        axes.set_title(sheet.names(name) + tally)
    for axes in [] if experiment.payoff else panels:
        _draw_opponent(sheet, axes)
    sheet.whole_ticks(panels[0].xaxis)
    sheet.whole_ticks(panels[0].yaxis)
    games = f"{count} simulated games" if count > 1 else "simulated game"
    return Caption(
        "Whole games, turn by turn",
        sentences(
            f"The {experiment.score} after each turn, in the first {games} of each strategy.",
            count > 1 and "Lines are shifted a little, so that games with the same score all show.",
            not experiment.payoff and "P(win) is exact, and not the share of these games.",
        ),
        f"A line for each game's {experiment.score} against the turns played"
        + ("." if experiment.payoff else ", with losses and wins in different shades."),
    )


def _points(moves: DataFrame, count: int) -> DataFrame:
    """Each game's score at the start and after each move, with its final score."""
    after = moves.assign(score=moves["next_score"])
    points = pd.concat([moves.drop_duplicates("path"), after], ignore_index=True)
    games = points.groupby("path")["score"]
    return points.assign(
        played=games.cumcount(),
        final=games.transform("last"),
        score=points["score"] + _FAN * ((points["path"] - 0.5) / count - 0.5),
    )


def _draw_opponent(sheet: Sheet, axes: Any) -> None:
    """A steady opponent's score. In other games that have a target, the line is level."""
    experiment, goal = sheet.experiment, marks.target(sheet.game)
    is_steady = not experiment.opponent and "target" not in experiment.sizes
    label = "the opponent, who ends on" if is_steady else "target"
    (sheet.legend[f"{label} {marks.number(goal)}"],) = axes.plot(
        [0, sheet.game["turns"]], [0 if is_steady else float(goal), float(goal)],
        "--", color=marks.INK, linewidth=1.1, label="opponent",
    )  # fmt: skip
