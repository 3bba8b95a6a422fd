"""A strategy table, long or wide, as a rule."""

import re
from collections.abc import Iterator
from functools import lru_cache
from itertools import pairwise
from typing import NamedTuple

from coingame._core.errors import InputError, located, quoted
from coingame._core.game import Game, steps_of
from coingame._core.names import folded, label
from coingame._core.numerals import rational, whole
from coingame._core.steps import Coins, Move, Steps
from coingame._core.strategies import Rule, not_allowed
from coingame._tables.markup import from_spreadsheet
from coingame._tables.strategy_cells import Sheet, readings

_HEADER_WITHIN_ROWS = 100
_TURN_HEADING = re.compile(r"(?:turn|move|coins|t|x|v)?[ _.]?(-?\d+(?:[.,]0+)?)", re.IGNORECASE)
_MISSING = ("", "NA", "NaN", "nan")
_ROLES = {"turn": "turn", "score": "score", "move": "move", "coins": "move", "move_name": "name"}


class Entry(NamedTuple):
    row: int
    turn: str
    score: str
    move: str


class StrategyTable:
    def __init__(self, data: bytes, default: str | None) -> None:
        found = [entries for sheet in readings(data) if (entries := _entries(sheet))]
        if not found:
            raise InputError(
                "no table of moves was found; give the columns turn, score and move, "
                "or put scores down the side and turns across the top"
            )
        if len(found) > 1 and data.startswith(b"PK"):
            raise InputError("more than one sheet holds a table of moves; keep one in the file")
        self._entries = found[0]
        self._default = default
        self._rules: dict[tuple[Move, ...], Rule] = {}

    def last_turn(self) -> int:
        return max(
            (_integer(e.turn, "turn") for e in self._entries if e.move not in _MISSING), default=0
        )

    def rule_for(self, game: Game) -> Rule:
        steps = steps_of(game)
        allowed = tuple(steps.labels)
        if allowed not in self._rules:
            self._rules = {allowed: self._rule(steps)}
        return self._rules[allowed]

    def _rule(self, steps: Steps) -> Rule:
        with located("default"):
            default = None if self._default is None else _move(self._default, steps)
        moves = _moves(self._entries, steps)

        def rule(_game: Game, turn: int, score: int) -> Move:
            move = moves.get((turn, score), default)
            if move is None:
                raise InputError(
                    "the strategy can reach this state, but the table has no move for it; "
                    "add one, or give a default"
                )
            return move

        return rule


def _moves(entries: list[Entry], steps: Steps) -> dict[tuple[int, int], Move]:
    moves: dict[tuple[int, int], Move] = {}
    rows: dict[tuple[int, int], int] = {}
    for entry in entries:
        if entry.move in _MISSING and entry.move not in steps.labels:
            continue
        with located(f"row {entry.row}"):
            turn, score = state = _integer(entry.turn, "turn"), _integer(entry.score, "score")
            if turn < 1:
                raise InputError(f"there is a turn {turn}, but turns count from 1; renumber them")
            move = _move(entry.move, steps)
            if moves.setdefault(state, move) != move:
                raise InputError(
                    f"turn {turn}, score {score} has the move {move!r} here, but {moves[state]!r} "
                    f"in row {rows[state]}; keep one"
                )
            rows.setdefault(state, entry.row)
    if not moves:
        raise InputError("the table holds no moves; fill some in")
    return moves


@lru_cache(maxsize=2**16)
def _integer(cell: str, what: str) -> int:
    with located(what):
        rational(cell)  # In a table, 1,000 is as ambiguous as 1.000.
        return whole(cell)


def _move(cell: str, steps: Steps) -> Move:
    if isinstance(steps, Coins):
        if (coins := _integer(cell, "move")) not in steps.labels:
            raise InputError(not_allowed(coins, steps))
        return coins
    spelling = label(from_spreadsheet(cell)).casefold()
    for name in steps.labels:
        if name.casefold() == spelling:
            return name
    raise InputError(not_allowed(cell, steps))


def _entries(sheet: Sheet) -> list[Entry]:
    top = sheet[:_HEADER_WITHIN_ROWS]
    for index, row in enumerate(top):
        roles = {_ROLES.get(folded(cell)) for cell in row}
        if {"turn", "score"} <= roles and roles & {"move", "name"}:
            return list(_long(*_header_and_body(sheet, index)))
    for index, row in enumerate(top):
        below = next((cells for cells in sheet[index + 1 : index + 9] if _has_digits(cells)), [])
        if _heads_wide_table(row, below):
            return list(_wide(*_header_and_body(sheet, index)))
    return []


def _header_and_body(sheet: Sheet, index: int) -> tuple[list[str], dict[int, list[str]]]:
    header = sheet[index]
    body = {n: row for n, row in enumerate(sheet, start=1) if n > index + 1 and any(row)}
    if _has_row_names(header, list(body.values())):
        header = ["", *header]
    for number, row in body.items():
        if any(row[len(header) :]):
            raise InputError(
                f"row {number}: it has more cells than the header; "
                "remove them, give them a heading, or quote numbers that hold a comma"
            )
        row += [""] * (len(header) - len(row))
    return header, body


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
    named = "name" in columns and any(row[columns["name"]] not in _MISSING for row in body.values())
    move = columns["name" if named or "move" not in columns else "move"]
    for number, row in body.items():
        yield Entry(number, row[columns["turn"]], row[columns["score"]], row[move])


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
    if side_is_turns or any(turn.startswith("-") for turn in turns.values()):
        raise InputError(
            "this looks transposed; head the first column `score`, with turns across the top"
        )
    for index, cell in enumerate(header):
        if index > scores and index not in turns and _has_digits([cell]):
            raise InputError(f"the heading {quoted(cell)} may be a turn; write only its number")
    for number, row in body.items():
        for column, turn in turns.items():
            yield Entry(number, turn, row[scores], row[column])
