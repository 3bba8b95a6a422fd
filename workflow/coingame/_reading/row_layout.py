"""Find a table with a row for each game in a file's sheets, by the headings that it may have."""

import re
from collections.abc import Callable, Sequence
from typing import Any

from coingame._reading.errors import InputError, quoted
from coingame._reading.names import from_spreadsheet
from coingame._reading.sheets import Sheet
from coingame._reading.strategy_layout import HEADER_WITHIN_ROWS, header_and_body

Records = dict[int, dict[str, Any]]  # Cells by heading, by the number that the user knows a row by.
_INDEX_HEADING = re.compile(r"|index|Unnamed: 0")  # What pandas and R put over their row numbers.


def records_in(sheets: Sequence[Sheet], is_known: Callable[[str], object]) -> Records:
    """The header is the first row with the most known headings, so a title may stand above it."""
    known = {
        (number, index): sum(bool(is_known(cell)) for cell in row)
        for number, sheet in enumerate(sheets)
        for index, row in enumerate(sheet[:HEADER_WITHIN_ROWS])
    }
    if not any(known.values()):
        first = next((row for sheet in sheets for row in sheet if any(row)), [])
        raise InputError(
            f"no heading is a parameter or under named_by, and it begins {quoted(' '.join(first))};"
            " start it with a line like turns,max_coins"
        )
    number, index = max(known, key=known.__getitem__)
    header, body = header_and_body([list(row) for row in sheets[number]], index)
    columns: dict[str, int] = {}
    for place, heading in enumerate(header):
        is_index = _INDEX_HEADING.fullmatch(heading) and not is_known(heading)
        if is_index and all(re.fullmatch(r"\d*", row[place]) for row in body.values()):
            continue
        if not heading:
            raise InputError(f"column {place + 1} has no heading; give it one, or remove it")
        if columns.setdefault(heading, place) != place:
            raise InputError(f"two columns are headed {quoted(heading)}; keep one")
    text, *rest = body[max(body)] if body else [""]
    if rest and not any(rest) and any(map(str.isalpha, text)):
        raise InputError(
            f"row {max(body)}: the last row has only {quoted(text)}; "
            "remove it if it is a footnote, or fill in another cell if it is a game"
        )
    return {
        number: {heading: from_spreadsheet(row[place]) for heading, place in columns.items()}
        for number, row in body.items()
    }


def has_header(sheet: Sheet, is_known: Callable[[str], object]) -> bool:
    return any(is_known(cell) for row in sheet[:HEADER_WITHIN_ROWS] for cell in row)
