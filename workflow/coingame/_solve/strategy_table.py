"""A strategy table, in which to look up moves."""

import ast
import json
import re
import unicodedata
from collections.abc import Callable, Collection, Sequence
from contextlib import suppress
from functools import cache, lru_cache, partial

from coingame._game.functions import not_allowed
from coingame._game.game import fields_of, first_state, move_set_of
from coingame._game.moves import Move, Place, Position, State, checked_state, place, state_text
from coingame._reading.errors import InputError, located
from coingame._reading.layouts import MISSING, Entry, entries_in, entries_with_no_turn
from coingame._reading.scalars import folded, from_spreadsheet, label, rational, whole
from coingame._reading.sheets import readings
from coingame._solve.protocol import MDP, player_stages

Lookup = Callable[[Place, Sequence[Move]], Move]
Rows = dict[Place, int]  # The row that gives the move for each.


class StrategyTable:
    """A user's table of moves. A row with no state serves every state without its own row."""

    def __init__(self, data: bytes, default: str | None, reference: str = "table") -> None:
        self.reference = reference
        self._entries = cache(partial(_entries, data))
        self._default = default
        self._readings: dict[object, tuple[Lookup, Rows]] = {}
        self._matched: set[int] = set()
        self._strays: dict[int, Place] = {}

    def warning(self) -> str | None:
        """Names the first row that matched no position in the games played, if there is one."""
        if not (strays := self._strays.keys() - self._matched):
            return None
        return (
            f"{self.reference} has rows that match no position, and are ignored; the first is "
            f"row {min(strays)} ({place(*self._strays[min(strays)])}). Correct them or remove "
            "them; policy.csv shows how positions are written"
        )

    def lookup_for(self, mdp: MDP) -> Lookup:
        game = mdp.game
        fixed = None if callable(game.moves) else move_set_of(game).labels
        met = (state for stage in player_stages(mdp) for _, state in stage.positions())
        states = None if first_state(game) is None else frozenset(met)
        kind = fixed, states, bool(game.turns), mdp.has_score, *fields_of(game)
        if kind not in self._readings:
            self._readings = {kind: self._read(mdp, fixed, states)}
        lookup, rows = self._readings[kind]
        # A mistyped row leaves a gap, which is an error unless a default or a blank state fills it.
        if self._default is not None or (states and any(state is None for *_, state in rows)):
            self._match(rows, mdp)
        return lookup

    def _match(self, rows: Rows, mdp: MDP) -> None:
        stages = player_stages(mdp)

        @cache
        def positions(turn: int) -> set[Position]:
            listed = stages[turn - 1].positions()
            return {*listed, *((score, None) for score, _ in listed)}

        for where, row in rows.items():
            if row not in self._matched and (turn := where[0] or 1) <= len(stages):
                self._strays.setdefault(row, where)
                if where[1:] in positions(turn):
                    self._matched.add(row)

    def _read(
        self, mdp: MDP, fixed: Sequence[Move] | None, states: Collection[State] | None
    ) -> tuple[Lookup, Rows]:
        """Read it for one game. A move not among those `fixed` is refused, even if unreached."""
        default: Move | None = self._default
        if fixed and self._default is not None:
            with located("default"):
                default = _move(self._default, fixed)
        entries = self._entries(bool(mdp.game.turns))
        moves, rows = _moves(entries, fixed, partial(_place, mdp, _state_reader(states)))

        def lookup(where: Place, allowed: Sequence[Move]) -> Move:
            move = moves.get(where, moves.get((*where[:2], None), default))
            if move is None:
                raise InputError(
                    f"at {place(*where)}: the strategy can reach this position, but the table "
                    "has no move for it; add one, or give a default"
                )
            if fixed:
                return move
            with located(f"at {place(*where)}"):
                return _move(str(move), allowed)

        return lookup, rows


def _entries(data: bytes, has_turns: bool) -> list[Entry]:
    tables = filter(None, map(entries_in if has_turns else entries_with_no_turn, readings(data)))
    if not (entries := next(tables, None)):
        fix = "turn, score and move, or put scores down the side and turns across the top"
        fix = fix if has_turns else "that policy.csv has"
        raise InputError(f"no table of moves was found; give the columns {fix}")
    if data.startswith(b"PK") and next(tables, None):
        raise InputError("more than one sheet holds a table of moves; keep one in the file")
    return entries


def _moves(
    entries: list[Entry], fixed: Sequence[Move] | None, place_of: Callable[[Entry], Place]
) -> tuple[dict[Place, Move], Rows]:
    moves: dict[Place, Move] = {}
    rows: Rows = {}
    for entry in entries:
        if entry.move in MISSING and entry.move not in (fixed or ()):
            continue
        with located(f"row {entry.row}"):
            where = place_of(entry)
            move = _move(entry.move, fixed) if fixed else entry.move
            if moves.setdefault(where, move) != move:
                raise InputError(
                    f"{place(*where)} has the move {move!r} here, but {moves[where]!r} "
                    f"in row {rows[where]}; keep one, or mix them in a Python function"
                )
            rows.setdefault(where, entry.row)
    if not moves:
        raise InputError("the table holds no moves; fill some in")
    return moves, rows


def _place(mdp: MDP, read_state: Callable[[str], State], entry: Entry) -> Place:
    """A row's position. Its state may be in one cell, or in a column for each field."""
    turn = _coordinate(entry.turn, "turn", bool(mdp.game.turns))
    if turn is not None and turn < 1:
        raise InputError(f"there is a turn {turn}, but turns count from 1; renumber them")
    state, fields = entry.state, fields_of(mdp.game)
    cells = dict(zip(map(folded, entry.header), entry.cells, strict=True)) if fields else {}
    parts = [cell for name in fields if (cell := cells.get(folded(name), "")) not in MISSING]
    if parts and state in MISSING:
        state = ", ".join(parts)
    if parts and (len(parts) < len(fields) or _words(", ".join(parts)) != _words(state)):
        raise InputError(f"give all of {', '.join(fields)} or none, and no state that differs")
    return turn, _coordinate(entry.score, "score", mdp.has_score), read_state(state)


def _coordinate(cell: str, what: str, is_needed: bool) -> int | None:
    """A turn or a score. With no last turn, positions have no turn, and perhaps no score."""
    if (cell not in MISSING) != is_needed:
        fix = "give it, in a column of that name" if is_needed else "remove that column"
        raise InputError(f"this game's positions have {'a' if is_needed else 'no'} {what}; {fix}")
    return _integer(cell, what) if is_needed else None


@lru_cache(maxsize=2**16)
def _integer(cell: str, what: str) -> int:
    with located(what):
        rational(cell)  # In a table, 1,000 is as ambiguous as 1.000.
        return whole(cell)


def _state_reader(states: Collection[State] | None) -> Callable[[str], State]:
    """Reads a cell as one of the game's `states`: the very one, or else the one spelled like it."""
    if states is None:
        return lambda _: None
    alike: dict[tuple[str, ...], list[State]] = {}
    for state in states:
        alike.setdefault(_words(str(state_text(state))), []).append(state)

    @cache
    def read(cell: str) -> State:
        exact = _state(cell)
        if exact is not None and exact in states:
            return exact
        if cell and cell in states:  # Text that looks like something else, as "3" and "NA" do.
            return cell
        found = [] if exact is None else alike.get(_words(cell), [])
        return found[0] if len(found) == 1 else exact

    return read


def _words(text: str) -> tuple[str, ...]:
    """A state's words, without case, brackets or quotes, and with TRUE and 1.0 as 1."""
    plain = unicodedata.normalize("NFKC", text).casefold().replace("−", "-")
    words = re.findall(r"""[^\s,;()\[\]'"‘’“”]+""", plain)
    return tuple({"true": "1", "false": "0"}.get(word, word.removesuffix(".0")) for word in words)


def _state(cell: str) -> State:
    """The state in a cell, which may be JSON, a tuple as Python writes it, or bare text."""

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
