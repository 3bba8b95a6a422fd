"""Check what a strategy answers, for either side: a move, or `{move: probability}`."""

from collections.abc import Mapping, Sequence
from decimal import Decimal
from fractions import Fraction
from functools import lru_cache
from numbers import Real
from typing import Any

import numpy as np

from coingame._game.chances import summing_to_one
from coingame._game.moves import Move
from coingame._game.states import Position, place
from coingame._reading.errors import InputError, quoted

# The index of each move played in one position, ascending, with its chance, which is above 0.
Mix = tuple[tuple[int, Fraction | int], ...]
_MOVES_SHOWN = 12


def mix_of(turn: int, here: Position, allowed: Sequence[Move], answer: object) -> Mix:
    if type(answer) is int and answer in allowed:
        return ((allowed.index(answer), 1),)
    try:  # `located` would spell out the place even when nothing is wrong.
        if isinstance(answer, Mapping):
            return _mix(answer, allowed)
        return ((_index(answer, allowed), 1),)
    except InputError as error:
        returned = f"it returned {quoted(answer)}: " * isinstance(answer, Mapping)
        raise InputError(f"at {place(turn, *here)}: {returned}{error}") from None


def _mix(answer: Mapping[Any, Any], allowed: Sequence[Move]) -> Mix:
    """A move with no chance is never played, so it need not be allowed."""
    if not answer or not all(isinstance(c, Real | Decimal | str) for c in answer.values()):
        raise InputError("expected {move: probability}; write it like {4: 0.5, 10: 0.5}")
    by_index: dict[int, Fraction] = {}
    for move, chance in zip(answer, _chances(*answer.values()), strict=True):
        if chance:
            index = _index(move, allowed)
            by_index[index] = by_index[index] + chance if index in by_index else chance
    return tuple(sorted(by_index.items()))


@lru_cache(maxsize=1024, typed=True)
def _chances(*given: object) -> list[Fraction]:
    return summing_to_one(given)


def _index(move: object, allowed: Sequence[Move]) -> int:
    if isinstance(move, np.ndarray | np.generic) and move.ndim == 0:
        move = move.item()
    if not isinstance(move, str | Real) or isinstance(move, bool):
        raise InputError(f"{not_allowed(move, allowed)}, or return {{move: probability}}")
    for spelling in move, str(move):
        if spelling in allowed:
            return allowed.index(spelling)
    raise InputError(not_allowed(move, allowed))


def not_allowed(move: object, allowed: Sequence[Move]) -> str:
    return f"the move {quoted(move)} is not allowed; choose from {in_words(allowed)}"


def in_words(moves: Sequence[Move]) -> str:
    first = moves[0]
    if isinstance(first, int) and list(moves) == list(range(first, first + len(moves))):
        return f"{first} to {moves[-1]}" + " coins" * isinstance(moves, range)
    return ", ".join(map(repr, moves[:_MOVES_SHOWN])) + ", ..." * (len(moves) > _MOVES_SHOWN)
