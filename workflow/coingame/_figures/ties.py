"""Find what is only a tie rule's doing, so that no figure shows it as a finding."""

from pandas import DataFrame

from coingame._analysis import headlines
from coingame._figures.sheet import Sheet


def findings(sheet: Sheet, summary: DataFrame) -> DataFrame:
    """Less the rows that max_score's tie rule decided, with a note if there are any."""
    is_greedy, name = summary["strategy"] == "max_score", sheet.names("max_score")
    shown, notes = headlines.findings(is_greedy, summary["decided_by_tie"], name)
    sheet.notes += notes
    return summary[shown]


def note_unsettled(sheet: Sheet, summary: DataFrame) -> None:
    if not summary["ties_settled"].all():
        sheet.notes.append("Rounding may have decided a tie here; exact: true settles it.")
