"""Find what is only a tie rule's doing, so that no figure shows it as a finding."""

from __future__ import annotations

import json
from fractions import Fraction
from typing import TYPE_CHECKING, Any

from coingame._figures.registry import Frame

if TYPE_CHECKING:
    from coingame._figures.sheet import Sheet


def findings(sheet: Sheet, summary: Frame) -> Frame:
    """Where several moves have the best mean, max_score's results come from its tie rule.

    Those rows are dropped if it has others. Either way, a note says so.
    """
    is_greedy, name = summary["strategy"] == "max_score", sheet.names("max_score")
    doubtful = is_greedy & _means_may_tie(sheet, summary)
    if not doubtful.any():
        return summary
    if doubtful[is_greedy].all():
        sheet.notes.append(f"Where moves tie for the best mean, {name} just takes the first.")
        return summary
    sheet.notes.append(f"With fair coins {name} is left out, as all moves score alike.")
    return summary[~doubtful]


def _means_may_tie(sheet: Sheet, summary: Frame) -> Any:
    if sheet.experiment.moves == "coins":
        return summary["p_heads"] == 0.5
    if sheet.experiment.moves == "function":
        return True
    moves = json.loads(sheet.game["moves"]).values()
    means = [sum(int(change) * Fraction(p) for change, p in move.items()) for move in moves]
    return means.count(max(means)) > 1


def note_unsettled(sheet: Sheet, summary: Frame) -> None:
    if not summary["ties_settled"].all():
        sheet.notes.append("Rounding may have decided a tie here; exact: true settles it.")
