"""Check what a strategy answers, against the moves that its position allows."""

from collections.abc import Sequence
from numbers import Real

import numpy as np

from coingame._game.moves import Move
from coingame._game.states import Position, place
from coingame._reading.errors import InputError, quoted

_MOVES_SHOWN = 12


def move_index(turn: int, here: Position, allowed: Sequence[Move], move: object) -> int:
    if type(move) is int and move in allowed:
        return allowed.index(move)
    if isinstance(move, np.ndarray | np.generic) and move.ndim == 0:
        move = move.item()
    if isinstance(move, str | Real) and not isinstance(move, bool):
        for spelling in move, str(move):
            if spelling in allowed:
                return allowed.index(spelling)
    raise InputError(f"at {place(turn, *here)}: {not_allowed(move, allowed)}")


def not_allowed(move: object, allowed: Sequence[Move]) -> str:
    first = allowed[0]
    if isinstance(first, int) and list(allowed) == list(range(first, first + len(allowed))):
        choice = f"{first} to {allowed[-1]}" + " coins" * isinstance(allowed, range)
    else:
        choice = ", ".join(map(repr, allowed[:_MOVES_SHOWN])) + ", ..." * (
            len(allowed) > _MOVES_SHOWN
        )
    return f"the move {quoted(move)} is not allowed; choose from {choice}"
