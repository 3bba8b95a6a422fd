"""Which rows of a summary a figure shows, and in which panels. It notes what it leaves out."""

from collections.abc import Sequence
from typing import Any

from pandas import DataFrame

from coingame._analysis import spreads
from coingame._figures import marks
from coingame._figures.frames import BY_TIE
from coingame._figures.sheet import Sheet
from coingame._tables.schemas import ON_WORST_VALUES


def findings(sheet: Sheet, summary: DataFrame) -> DataFrame:
    """Less the rows that max_score's tie rule decided, with a note if there are any."""
    is_greedy, name = summary["strategy"] == "max_score", sheet.names("max_score")
    shown, notes = spreads.findings(is_greedy, summary[BY_TIE], name)
    sheet.notes += notes
    return summary[shown]


def note_unsettled(sheet: Sheet, summary: DataFrame) -> None:
    if not summary["ties_settled"].all():
        sheet.notes.append("Rounding may have decided a tie here; exact: true settles it.")


def facets(
    sheet: Sheet, table: DataFrame, by: Sequence[str], most: int = 0, by_name: bool = True
) -> list[tuple[str, DataFrame]]:
    """The table's parts with their titles: an even selection, if they would not fit a page.

    Rows that only their names tell apart get parts of their own.
    """
    names = sheet.experiment.named_by if by_name and sheet.experiment.are_rows_apart else []
    if not by and not names:
        return [("", table)]
    numbers = table.groupby([*names, *by], observed=True).ngroup()
    total = int(numbers.max()) + 1
    parts = [table[numbers == n] for n in marks.evenly(range(total), most or sheet.most_panels)]
    if len(parts) < total:
        which = [*[sheet.names.row_heading] * bool(names), *map(sheet.names.parameter, by)]
        which_ones = f"{total:,} settings of {' and '.join(which)}"
        sheet.notes.append(f"{len(parts)} of the {which_ones} are shown.")

    def title(game: Any) -> str:
        return "\n".join([*[sheet.names.row(game)] * bool(names), *sheet.settings(game, by)])

    return [(title(part.iloc[0]), part) for part in parts]


def at_worst(sheet: Sheet, rows: DataFrame) -> DataFrame:
    """The rows of strategies that can be exploited, with their value and regret if they are.

    If there are any, the figure gets a note on what that means.
    """
    if not sheet.experiment.has_worst_values:
        return rows[:0]
    rows = rows[rows["strategy"].isin(sheet.experiment.rivals)]
    if len(rows):
        sheet.notes.append(ON_WORST_VALUES)
    best, worst = rows["value"] + rows["regret"], rows["worst_value"]
    return rows.assign(value=worst, regret=best - worst) if worst.notna().any() else rows[:0]


def value_facets(
    sheet: Sheet, table: DataFrame, by: Sequence[str], most: int = 0
) -> list[tuple[str, DataFrame]]:
    """As `facets`, but each is followed by one of its worst values, if it has any."""
    if at_worst(sheet, table).empty:
        return facets(sheet, table, by, most)
    return [
        facet
        for title, part in facets(sheet, table, by, max(1, (most or sheet.most_panels) // 2))
        for facet in [
            (title, part),
            (f"{title}\nat its worst value".strip(), at_worst(sheet, part)),
        ]
    ]
