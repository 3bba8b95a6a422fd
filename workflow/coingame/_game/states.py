"""A *state* is whatever the rules remember besides the score. With a score, it is a *position*."""

import json
import re

import numpy as np

from coingame._reading.errors import InputError, quoted

State = int | str | tuple["State", ...] | None
Position = tuple[int, State]
Place = tuple[int, int, State]  # A turn and a position.


def checked_state(state: object) -> State:
    if isinstance(state, tuple):
        return tuple(map(checked_state, state))
    if isinstance(state, int | np.integer | np.bool_):
        return int(state)
    if isinstance(state, str):
        return str(state)
    raise InputError(f"{quoted(state)} is not a state; use an integer, text or a tuple of them")


def read_state(written: object) -> State:
    """A state from a file or a command, where a list is a tuple and 3 comes as text."""
    if isinstance(written, list | tuple):
        return tuple(map(read_state, written))
    if isinstance(written, str) and re.fullmatch(r"0|-?[1-9][0-9]{0,99}", written):
        return int(written)
    return checked_state(written)


def in_order(position: Position) -> tuple[int, int, str]:
    """A key to sort by score and then by state, though not all states can be compared."""
    score, state = position
    return (score, state, "") if isinstance(state, int) else (score, 0, repr(state))


def state_text(state: State) -> str | None:
    return None if state is None else json.dumps(state, ensure_ascii=False)


def place(turn: int, score: int, state: State) -> str:
    """Turn 0 stands for the end of the game."""
    words = f"turn {turn}, score {score}" if turn else f"the final score {score}"
    return words if state is None else f"{words}, state {quoted(state)}"
