"""A strategy table, in which to look up moves."""

import ast
import json
from collections.abc import Callable, Sequence
from contextlib import suppress
from functools import lru_cache

from coingame._game.game import Game, first_state, move_set_of
from coingame._game.moves import Move
from coingame._game.states import Place, Position, State, checked_state, place
from coingame._reading.errors import InputError, located, quoted
from coingame._reading.names import from_spreadsheet, label
from coingame._reading.numerals import rational, whole
from coingame._reading.strategy_cells import readings
from coingame._reading.strategy_layout import MISSING, Entry, entries_in

Lookup = Callable[[int, Position, Sequence[Move]], Move]
_MOVES_SHOWN = 12


class StrategyTable:
    """A row with no state serves every state that has no row of its own."""

    def __init__(self, data: bytes, default: str | None, reference: str = "table") -> None:
        found = [entries for sheet in readings(data) if (entries := entries_in(sheet))]
        if not found:
            raise InputError(
                "no table of moves was found; give the columns turn, score and move, "
                "or put scores down the side and turns across the top"
            )
        if len(found) > 1 and data.startswith(b"PK"):
            raise InputError("more than one sheet holds a table of moves; keep one in the file")
        self.reference = reference
        self._entries = found[0]
        self._default = default
        self._lookups: dict[object, Lookup] = {}

    def note(self, game: Game) -> str | None:
        turns = (_integer(e.turn, "turn") for e in self._entries if e.move not in MISSING)
        if (last := max(turns, default=0)) <= game.turns:
            return None
        return (
            f"{self.reference} has moves up to turn {last}, but the game ends on turn "
            f"{game.turns}; was it made for another game?"
        )

    def lookup_for(self, game: Game) -> Lookup:
        fixed = None if callable(game.moves) else move_set_of(game).labels
        kind = fixed, first_state(game) is not None
        if kind not in self._lookups:
            self._lookups = {kind: self._lookup(*kind)}
        return self._lookups[kind]

    def _lookup(self, fixed: Sequence[Move] | None, has_state: bool) -> Lookup:
        """Where the moves are `fixed`, a wrong one is refused even if no play reaches it."""
        default: Move | None = self._default
        if fixed and self._default is not None:
            with located("default"):
                default = _move(self._default, fixed)
        moves = _moves(self._entries, fixed, has_state)

        def lookup(turn: int, here: Position, allowed: Sequence[Move]) -> Move:
            move = moves.get((turn, *here), moves.get((turn, here[0], None), default))
            if move is None:
                raise InputError(
                    f"at {place(turn, *here)}: the strategy can reach this position, but the table "
                    "has no move for it; add one, or give a default"
                )
            if fixed:
                return move
            with located(f"at {place(turn, *here)}"):
                return _move(str(move), allowed)

        return lookup


def _moves(
    entries: list[Entry], fixed: Sequence[Move] | None, has_state: bool
) -> dict[Place, Move]:
    moves: dict[Place, Move] = {}
    rows: dict[Place, int] = {}
    for entry in entries:
        if entry.move in MISSING and entry.move not in (fixed or ()):
            continue
        with located(f"row {entry.row}"):
            turn, score = _integer(entry.turn, "turn"), _integer(entry.score, "score")
            where = turn, score, _state(entry.state) if has_state else None
            if turn < 1:
                raise InputError(f"there is a turn {turn}, but turns count from 1; renumber them")
            move = _move(entry.move, fixed) if fixed else entry.move
            if moves.setdefault(where, move) != move:
                raise InputError(
                    f"{place(*where)} has the move {move!r} here, but {moves[where]!r} "
                    f"in row {rows[where]}; keep one"
                )
            rows.setdefault(where, entry.row)
    if not moves:
        raise InputError("the table holds no moves; fill some in")
    return moves


@lru_cache(maxsize=2**16)
def _integer(cell: str, what: str) -> int:
    with located(what):
        rational(cell)  # In a table, 1,000 is as ambiguous as 1.000.
        return whole(cell)


@lru_cache(maxsize=2**16)
def _state(cell: str) -> State:
    """As JSON, as Python writes a tuple, or as bare text."""

    def nested(value: object) -> object:
        return tuple(map(nested, value)) if isinstance(value, list | tuple) else value

    if cell in MISSING:
        return None
    cell = from_spreadsheet(cell)
    with suppress(InputError):
        return _integer(cell, "state")
    for read in json.loads, ast.literal_eval:
        with suppress(ValueError, SyntaxError, TypeError, RecursionError, MemoryError):
            return checked_state(nested(read(cell)))
    return cell


def _move(cell: str, allowed: Sequence[Move]) -> Move:
    if isinstance(allowed, range):
        if (coins := _integer(cell, "move")) not in allowed:
            raise InputError(not_allowed(coins, allowed))
        return coins
    if cell in allowed:
        return cell
    with suppress(InputError):
        if (number := _integer(from_spreadsheet(cell), "move")) in allowed:
            return number
    for spelling in label(from_spreadsheet(cell)), label(cell):
        for name in allowed:
            if str(name).casefold() == spelling.casefold():
                return name
    raise InputError(not_allowed(cell, allowed))


def not_allowed(move: object, allowed: Sequence[Move]) -> str:
    first = allowed[0]
    if isinstance(first, int) and list(allowed) == list(range(first, first + len(allowed))):
        choice = f"{first} to {allowed[-1]}" + " coins" * isinstance(allowed, range)
    else:
        choice = ", ".join(map(repr, allowed[:_MOVES_SHOWN])) + ", ..." * (
            len(allowed) > _MOVES_SHOWN
        )
    return f"the move {quoted(move)} is not allowed; choose from {choice}"
