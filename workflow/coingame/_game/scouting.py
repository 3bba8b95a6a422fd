"""Look ahead in a game whose moves are a function, to refuse in seconds one that is too large."""

import random
from collections.abc import Callable, Mapping
from functools import lru_cache

import numpy as np

from coingame._game.game import Game, first_state
from coingame._game.model import Model
from coingame._game.moves import Transitions
from coingame._game.parameter_values import as_json
from coingame._game.states import Position, State, place
from coingame._reading import limits
from coingame._reading.errors import InputError

_TURNS_SCOUTED = 20
_WALKS = 4000  # With a million positions to end in, it is 3,000 to 1 that two end alike.
_POINTS = 14
_MARGIN = 1.2  # For the luck of those points.


def scout(game: Game, turn: int) -> None:
    """Raises an InputError if the positions beyond `turn` are all but sure to be too many."""
    model = Model(game)
    found = _branches_out(model, min(game.turns, turn + _TURNS_SCOUTED)) or _spreads_out(model)
    if found:
        where = f"moves ({as_json(game.moves)}): at {found}"
        raise InputError(f"{where}: the game is {limits.LISTED_POSITIONS.error()}")


def _branches_out(model: Model, last: int) -> str | None:
    """If thousands of random walks all end in different positions, there must be millions."""
    game, dice, gains = model.game, random.Random(0), gains_of(model.game)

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

    # Stakes that grow without bound pass the limit on moves along the highest scores.
    walk(lambda possible: max(possible, key=lambda outcome: outcome[0]))
    ends = set()
    for count in range(1, _WALKS + 1):
        score, state = walk(dice.choice)
        ends.add((score * model.moves_see_score, state))
        if len(ends) < count:
            return None
    return place(last, score, state)


def _spreads_out(model: Model) -> str | None:
    """A function of the turn is asked afresh on every turn, which adds up in a long game.

    Lay the positions on a line, by their score or else by a state that is a number. Follow the
    lowest, the highest, and those nearest to some random points between. Random points miss n
    positions by at least range / 4n on average, so the misses give a lower bound on n.
    """
    if not model.moves_see_turn:
        return None

    def on_line(score: int, state: State) -> int:
        if model.moves_see_score:
            return score
        return state if isinstance(state, int) and abs(state) < 2**53 else 0

    game, gains, asks = model.game, gains_of(model.game), 0.0
    shares = np.append([0, 1], np.random.default_rng(0).random(_POINTS))
    followed = {(game.head_start, first_state(game))}
    for turn in range(1, game.turns):
        reached = {
            on_line(score + change - gain, after): (score + change - gain, after)
            for score, state in sorted(followed, key=repr)
            for change, after in outcomes_of(model.moves(turn, score, state), state)
            for gain in gains
        }
        if not reached:
            break
        points = list(reached)
        line = np.array(points, float)
        misses = abs(line - line.min() - np.ptp(line) * shares[:, None])
        followed = {reached[points[nearest]] for nearest in misses.argmin(axis=1)}
        asks += np.ptp(line) / max(1, 4 * misses[2:].min(axis=1).mean())
        if asks > _MARGIN * limits.LISTED_POSITIONS.most:
            return place(turn + 1, *reached[points[0]])
    return None


def outcomes_of(moves: Transitions, state: State) -> list[Position]:
    pairs = zip(moves.changes, moves.states, strict=True)
    return [(change, state if after is None else after) for change, after in pairs]


def gains_of(game: Game) -> list[int]:
    return list(game.opponent) if isinstance(game.opponent, Mapping) else [0]
