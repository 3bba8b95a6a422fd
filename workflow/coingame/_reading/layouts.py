"""Find the table in a file's sheets: a strategy, long or wide, or a row for each game."""

import math
import re
from collections.abc import Callable, Iterator, Sequence
from itertools import pairwise
from typing import Any, NamedTuple

from coingame._reading.errors import InputError, quoted
from coingame._reading.scalars import folded, from_spreadsheet
from coingame._reading.sheets import NO_RESULT, OPEN_QUOTE, Aside, Sheet

HEADER_WITHIN_ROWS = 100
_TURN_HEADING = re.compile(r"(?:turn|move|coins|t|x|v)?[ _.]?(-?\d+(?:[.,]0+)?)", re.IGNORECASE)
MISSING = ("", "NA", "NaN", "nan")
_ROLES = {
    "turn": "turn",
    "score": "score",
    "move": "move",
    "coins": "move",
    "move_name": "name",
    "state": "state",
}
_PLACE = "turn", "score", "state"
Records = dict[int, dict[str, Any]]  # Cells by heading, by the number that the user knows a row by.
_INDEX_HEADING = re.compile(r"|index|Unnamed: 0")  # What pandas and R put over their row numbers.
# A comment or a spreadsheet's error, a Markdown fence or rule, or the label of a total.
_NO_GAME = re.compile(
    r"(?i)#\D.*|```.*|[-=*_]{3,}|((\w+ )?(sub)?total[es]?|sum|summe|gesamt\w*)\W*(\(.*)?"
)
# Fair names, but not in the rows that close a table. There a spread may follow an average.
_AVERAGE = re.compile(r"(?i)(\w+ )?(average|avg|mean|median|overall)\W*|totals? (of|for) .*")
_SPREAD = re.compile(r"(?i)(m(ax|in)(imum)?|range|count|s\.?d|std\W*(dev)?)\W*")
# These mark a total only in a row whose numbers sum up others.
_SUMMING_UP = re.compile(
    r"(?i).*(total|mittel|schnitt|\b(all|sum|average|avg|mean|overall|moyenne|m[eé]dia)\b).*"
)
_DECIMAL = re.compile(r"-?[0-9]+([.,][0-9]+)?%?")
_MOST_TOTALS = 20  # To look for. The first is enough to refuse a file.
_NUMERAL = re.compile(r"[-+−]?[\d.,/%]*\d%?")
_LETTER = re.compile(r"[^\W\d_eE]")  # Other than an exponent's.


class Entry(NamedTuple):
    row: int
    turn: str
    score: str
    move: str
    state: str
    header: Sequence[str] = ()  # Of a long table, which may have a column for each field,
    cells: Sequence[str] = ()  # and this row of it.


def entries_in(sheet: Sheet) -> list[Entry]:
    top = sheet[:HEADER_WITHIN_ROWS]
    for index, row in enumerate(top):
        roles = {_ROLES.get(folded(cell)) for cell in row}
        if {"turn", "score"} <= roles and roles & {"move", "name"}:
            return list(_long(*header_and_body(sheet, index, _is_read)))
    for index, row in enumerate(top):
        below = next((cells for cells in sheet[index + 1 : index + 9] if _has_digits(cells)), [])
        if _heads_wide_table(row, below):
            return list(_wide(*header_and_body(sheet, index, _is_read)))
    return []


def entries_with_no_turn(sheet: Sheet) -> list[Entry]:
    for index, row in enumerate(sheet[:HEADER_WITHIN_ROWS]):
        if {"move", "move_name"} & set(map(folded, row)) and sum(map(bool, row)) > 1:
            return list(_long(*header_and_body(sheet, index, _is_read)))
    return []


def header_and_body(
    sheet: Sheet, index: int, is_read: Callable[[str], object], needs_all: bool = False
) -> tuple[list[str], dict[int, list[str]]]:
    """The body's rows go by their numbers from 1, and each has a cell under every heading.

    Any cell may be the one that a short row lacks, so each must reach all that `is_read`, or all.
    """
    header = sheet[index]
    body = {n: row for n, row in enumerate(sheet, start=1) if n > index + 1 and any(row)}
    if _has_row_names(header, list(body.values())):
        header = ["", *header]
    read = [place for place, cell in enumerate(header) if is_read(cell) or cell == NO_RESULT]
    last = max(place for place, cell in enumerate(header) if cell) if needs_all else read[-1]
    for number, row in ({index + 1: header} | body).items():
        if row == [OPEN_QUOTE]:
            fault = "a quote that is not closed where its cell ends; close it, or remove it"
        elif any(row[len(header) :]):
            fault = "more cells than the header; remove them, head them, or quote any with a comma"
        elif len(row) <= last and not _is_remark(row):
            fault = "fewer cells than the header; write NA for each that is left out"
        elif any(row[place] == NO_RESULT for place in read if place < len(row)):
            fault = f"{NO_RESULT}; recalculate the file in a spreadsheet, and save it"
        else:
            continue
        raise InputError(f"row {number}: it has {fault}")
    return header, {n: row + [""] * (len(header) - len(row)) for n, row in body.items()}


def _is_remark(row: list[str]) -> bool:
    return sum(map(bool, row)) < 2 and not re.match(r"[-+−]?[.,]?\d", "".join(row))


def _is_read(heading: str) -> bool:
    return folded(heading) in _ROLES or bool(_TURN_HEADING.fullmatch(heading))


def _has_row_names(header: list[str], rows: list[list[str]]) -> bool:
    """R writes them with no heading: a matrix's scores, or a data frame's 1, 2, 3."""
    if any(len(row) != len(header) + 1 for row in rows):
        return False
    is_numbered = all(row[0] == str(number) for number, row in enumerate(rows, start=1))
    return 0 in _turn_columns(header) or (is_numbered and any(row[-1] for row in rows))


def _long(header: list[str], body: dict[int, list[str]]) -> Iterator[Entry]:
    columns: dict[str, int] = {}
    for index, cell in enumerate(header):
        if (role := _ROLES.get(folded(cell))) and columns.setdefault(role, index) != index:
            raise InputError(f"two columns give the {role}, one of them {quoted(cell)}; keep one")
    # policies.parquet numbers the moves in one column, and names them in another.
    named = "name" in columns and any(row[columns["name"]] not in MISSING for row in body.values())
    move = columns["name" if named or "move" not in columns else "move"]
    for number, row in body.items():
        turn, score, state = (row[columns[n]] if n in columns else "" for n in _PLACE)
        yield Entry(number, turn, score, row[move], state, header, row)


def _turn_columns(row: list[str]) -> dict[int, str]:
    matches = (_TURN_HEADING.fullmatch(cell) for cell in row)
    return {index: match[1] for index, match in enumerate(matches) if match}


def _heads_wide_table(row: list[str], below: list[str]) -> bool:
    """Turns in order after a corner cell, above a row with a score. A title or data is neither."""
    columns = _turn_columns(row)
    if not columns or not _has_digits(below[: min(columns) + 1]):
        return False
    corner = row[: min(columns)]
    if any(folded(cell).startswith(("score", "turn")) for cell in corner):
        return True
    return _count_up(columns) and (bool(corner) or len(below) == len(row) + 1)


def _has_digits(cells: list[str]) -> bool:
    return any(re.search(r"\d", cell) for cell in cells)


def _count_up(columns: dict[int, str]) -> bool:
    turns = sorted(float(turn.replace(",", ".")) for turn in columns.values())
    return turns[0] in (0, 1) and all(b - a == 1 for a, b in pairwise(turns))


def _wide(header: list[str], body: dict[int, list[str]]) -> Iterator[Entry]:
    turns = _turn_columns(header)
    named = [index for index, cell in enumerate(header) if folded(cell) in ("score", "scores")]
    scores = named[0] if named else min(turns) - 1
    corner = header[scores].casefold()
    side_is_turns = corner.startswith("turn") and ("score" in corner or not _count_up(turns))
    if scores < 0 or side_is_turns or any(turn.startswith("-") for turn in turns.values()):
        raise InputError(
            "this looks transposed; head the first column `score`, with turns across the top"
        )
    for index, cell in enumerate(header):
        is_lost = cell in MISSING and any(row[index].isdigit() for row in body.values())
        if index > scores and index not in turns and (is_lost or _has_digits([cell])):
            raise InputError(f"the heading {quoted(cell)} may be a turn; write only its number")
    states = [index for index, cell in enumerate(header) if folded(cell) == "state"]
    for number, row in body.items():
        for column, turn in turns.items():
            yield Entry(number, turn, row[scores], row[column], row[states[0]] if states else "")


def records_in(
    sheets: Sequence[Sheet], is_known: Callable[[str], object], is_name: Callable[[str], bool]
) -> Records:
    """The rows under the best header in any sheet. Each is plainly a game, or is refused."""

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
            " start it with a line like turns,max_coins, or name its headings under `columns`"
        )
    number, index = max(known, key=known.__getitem__)
    header, body = header_and_body(sheet := sheets[number], index, is_known, needs_all=True)
    columns: dict[str, int] = {}
    for place, heading in enumerate(header):
        cells = [row[place] for row in body.values()]
        are_digits = all(re.fullmatch(r"\d*%?", cell) for cell in cells)
        if not heading and are_digits and columns and any(cells):  # They may be spilt decimals.
            raise InputError(f"column {place + 1} has no heading; give it one, or remove it")
        if heading in columns and is_known(heading):
            raise InputError(f"two columns are headed {quoted(heading)}; keep one")
        if is_known(heading) or not (are_digits and _INDEX_HEADING.fullmatch(heading)):
            columns[heading if heading not in ("", *columns) else f"column {place + 1}"] = place
    for n, row in enumerate(sheet[:index], start=1):  # Sorting a sheet can move its header down.
        if sum(map(bool, row)) >= len(columns) and any(map(_NUMERAL.fullmatch, row)):
            raise InputError(f"row {n}: it may be a game; move it below the header, or remove it")
    records = {n: {h: row[place] for h, place in columns.items()} for n, row in body.items()}
    _check_games(records, sheet, set(filter(is_known, columns)), set(filter(is_name, columns)))
    return {n: {h: from_spreadsheet(c) for h, c in cells.items()} for n, cells in records.items()}


def _check_games(records: Records, sheet: Sheet, read: set[str], names: set[str]) -> None:
    """A lone cell is a game only in a column of numbers: among names it may head a section."""
    pairs = {pair for cells in records.values() for pair in cells.items() if pair[1] not in MISSING}
    worded = names | {heading for heading, cell in pairs if _LETTER.search(cell)}
    # Of the columns that are not read, only the first with words can say what a row is.
    telling = read | {*[h for h in next(iter(records.values()), {}) if h in worded][:1]}
    labels = {n: {h: cells[h] for h in telling} for n, cells in records.items()}
    odd = {cell for heading, cell in pairs if cell == heading or _NO_GAME.fullmatch(cell)}
    for cells in reversed(labels.values()):
        odd |= set(filter(_AVERAGE.fullmatch, cells.values()))
        if not any(map(_SPREAD.fullmatch, cells.values())):
            break
    totals = set(_totals(records, worded))
    for number, cells in records.items():
        filled = [heading for heading, cell in cells.items() if cell]
        if isinstance(sheet[number - 1], Aside):
            doubt = "it is hidden, or sums up other rows; unhide it or type its values"
        elif mark := min(odd.intersection(labels[number].values()), default=None):
            doubt = f"{quoted(mark)} looks like a heading, a total or an error; change that"
        elif number in totals:
            doubt = "it has the total or the mean of the others; put it just after the first game"
        elif read.isdisjoint(filled) or (len(cells) > len(filled) == 1 and filled[0] in worded):
            doubt = "it may be a heading or a footnote; fill in another cell (NA gives the default)"
        else:
            continue
        raise InputError(f"row {number}: {doubt} if this is a game, or else remove the row")


def _totals(records: Records, worded: set[str]) -> Iterator[int]:
    """The rows that sum up others in several columns: any that is named so, or else the last."""
    rows = [{h: cell for h, cell in cells.items() if h not in worded} for cells in records.values()]
    named = ([cells[heading] for heading in worded] for cells in records.values())
    hinted = [i for i, names in enumerate(named) if any(map(_SUMMING_UP.fullmatch, names))]
    for index in hinted[:_MOST_TOTALS]:
        if _columns_summed_up(rows[index], rows[:index] or rows[1:], or_mean=True) > 1:
            yield list(records)[index]
    # Any game may be near the mean, so with no name to go by, only sums count.
    if len(rows) > 4 and _columns_summed_up(rows[-1], rows[:-1], or_mean=False) > 1:
        yield max(records)


def _columns_summed_up(row: dict[str, str], others: list[dict[str, str]], or_mean: bool) -> int:
    """How many of the columns that vary hold the others' sum, or mean, to the digit printed."""
    count = 0
    for heading, cell in row.items():
        cells = [other[heading] for other in others if other[heading] not in MISSING]
        if len(set(cells)) > 1 and all(map(_DECIMAL.fullmatch, [cell, *cells])):
            value, *column = (float(c.rstrip("%").replace(",", ".")) for c in (cell, *cells))
            digit = 10.0 ** -min(len(re.sub(r"^-?\d+[.,]?|%", "", cell)), 12)
            figures = [sum(column), sum(column) / len(column)][: 1 + or_mean]
            count += any(value and abs(value - f) <= 0.501 * digit for f in figures)
    return count


def has_header(sheet: Sheet, is_known: Callable[[str], object]) -> bool:
    return any(is_known(cell) for row in sheet[:HEADER_WITHIN_ROWS] for cell in row)


def is_blank(cell: object) -> bool:
    return cell is None or (isinstance(cell, str | float) and str(cell).strip() in MISSING)
