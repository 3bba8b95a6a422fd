"""Look ahead in a game whose moves are a function, to refuse in seconds one that is too large."""

import random
from collections.abc import Callable, Mapping
from functools import lru_cache

from coingame._game.game import Game, first_state
from coingame._game.model import Model
from coingame._game.moves import Transitions
from coingame._game.parameter_values import as_json
from coingame._game.states import Position, State, place
from coingame._reading import limits
from coingame._reading.errors import InputError

_TURNS_SCOUTED = 20
_WALKS = 4000  # With a million positions to end in, it is 3,000 to 1 that two end alike.


def scout(game: Game, turn: int) -> None:
    """Look well beyond `turn`, to refuse in seconds a moves function that runs away.

    One walk takes the highest score each turn, which finds stakes that grow without bound. Then,
    if thousands of random walks all end in different positions, there must be millions.
    """
    model, dice = Model(game), random.Random(0)
    last, gains = min(game.turns, turn + _TURNS_SCOUTED), gains_of(game)

    @lru_cache(maxsize=2 * _WALKS)
    def outcomes(now: int, score: int, state: State) -> list[Position]:
        return outcomes_of(model.moves(now, score, state), state)

    def walk(pick: Callable[[list[Position]], Position]) -> Position:
        score, state = game.head_start, first_state(game)
        for now in range(1, last):
            if not (possible := outcomes(now, score, state)):
                break
            change, state = pick(possible)
            score += change - dice.choice(gains)
        return score, state

    walk(lambda possible: max(possible, key=lambda outcome: outcome[0]))
    ends = set()
    for count in range(1, _WALKS + 1):
        score, state = walk(dice.choice)
        ends.add((score * model.moves_by_score, state))
        if len(ends) < count:
            return
    where = f"moves ({as_json(game.moves)}): at {place(last, score, state)}"
    raise InputError(f"{where}: the game is {limits.LISTED_POSITIONS.error()}")


def outcomes_of(moves: Transitions, state: State) -> list[Position]:
    pairs = zip(moves.changes, moves.states, strict=True)
    return [(change, state if after is None else after) for change, after in pairs]


def gains_of(game: Game) -> list[int]:
    return list(game.opponent) if isinstance(game.opponent, Mapping) else [0]
