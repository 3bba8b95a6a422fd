"""Find a table with a row for each game in a file's sheets, by the headings that it may have."""

import math
import re
from collections.abc import Callable, Sequence
from typing import Any

from coingame._reading.errors import InputError, quoted
from coingame._reading.names import from_spreadsheet
from coingame._reading.sheets import Aside, Sheet
from coingame._reading.strategy_layout import HEADER_WITHIN_ROWS, MISSING, header_and_body

Records = dict[int, dict[str, Any]]  # Cells by heading, by the number that the user knows a row by.
_INDEX_HEADING = re.compile(r"|index|Unnamed: 0")  # What pandas and R put over their row numbers.
# A comment or a spreadsheet's error, a Markdown fence or rule, or the label of a total.
_NO_GAME = re.compile(r"(?i)#\D.*|```.*|[-=*_]{3,}|((\w+ )?(sub)?total[es]?|sum|summe)\W*(\(.*)?")
_AVERAGE = re.compile(r"(?i)(average|avg|mean|median|overall)\W*")  # A fair name, unless last.
_LETTER = re.compile(r"[^\W\d_eE]")  # Other than an exponent's.


def records_in(sheets: Sequence[Sheet], is_known: Callable[[str], object]) -> Records:
    """A title may stand above the header. Each row below it is plainly a game, or is refused."""

    def rank(row: list[str]) -> float:
        """The first whole header wins, so that a wider table below cannot make a title of it."""
        count = sum(bool(is_known(cell)) for cell in row)
        return math.inf if count == sum(map(bool, row)) > 1 else count

    known = {
        (number, index): rank(row)
        for number, sheet in enumerate(sheets)
        for index, row in enumerate(sheet[:HEADER_WITHIN_ROWS])
    }
    if not any(known.values()):
        first = max((next(filter(any, sheet), []) for sheet in sheets), key=len, default=[])
        raise InputError(
            f"no heading is a parameter or under named_by, and it begins {quoted(' '.join(first))};"
            " start it with a line like turns,max_coins"
        )
    number, index = max(known, key=known.__getitem__)
    header, body = header_and_body(sheet := sheets[number], index, bool)
    columns: dict[str, int] = {}
    for place, heading in enumerate(header):
        is_index = _INDEX_HEADING.fullmatch(heading) and not is_known(heading)
        idle = r"\d*" if heading or not columns else ""  # Elsewhere, digits may be spilt decimals.
        if is_index and all(re.fullmatch(idle, row[place]) for row in body.values()):
            continue
        if not heading:
            raise InputError(f"column {place + 1} has no heading; give it one, or remove it")
        if columns.setdefault(heading, place) != place:
            raise InputError(f"two columns are headed {quoted(heading)}; keep one")
    records = {n: {h: row[place] for h, place in columns.items()} for n, row in body.items()}
    _check_games(records, sheet)
    return {n: {h: from_spreadsheet(c) for h, c in cells.items()} for n, cells in records.items()}


def _check_games(records: Records, sheet: Sheet) -> None:
    """A lone cell is a game only in a column of numbers: among names it may head a section."""
    pairs = {pair for cells in records.values() for pair in cells.items() if pair[1] not in MISSING}
    worded = {heading for heading, cell in pairs if _LETTER.search(cell)}
    odd = {cell for heading, cell in pairs if cell == heading or _NO_GAME.fullmatch(cell)}
    odd |= set(filter(_AVERAGE.fullmatch, records[max(records)].values() if records else ()))
    for number, cells in records.items():
        filled = [heading for heading, cell in cells.items() if cell]
        if isinstance(sheet[number - 1], Aside):
            doubt = "it is hidden, or sums up other rows; unhide it or type its values"
        elif mark := next(filter(odd.__contains__, cells.values()), None):
            doubt = f"{quoted(mark)} looks like a heading, a total or an error; change that"
        elif len(cells) > len(filled) == 1 and filled[0] in worded:
            doubt = "it may be a heading or a footnote; fill in another cell (NA gives the default)"
        else:
            continue
        raise InputError(f"row {number}: {doubt} if this is a game, or else remove the row")


def has_header(sheet: Sheet, is_known: Callable[[str], object]) -> bool:
    return any(is_known(cell) for row in sheet[:HEADER_WITHIN_ROWS] for cell in row)
