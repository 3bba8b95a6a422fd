"""The public `solve`, `Solution` and `Policy`, which check their arguments and wrap a Solver."""

import warnings
from fractions import Fraction
from typing import TYPE_CHECKING

from coingame._game.game import Game, position
from coingame._game.moves import Move
from coingame._game.states import State
from coingame._game.strategies import TIE_RULES
from coingame._reading.errors import InputError, quoted, suggestion
from coingame._solve.advice import chosen_moves, valued_moves
from coingame._solve.engines import best_play, solver_for
from coingame._solve.positions import keyed_frame, policy_rows
from coingame._solve.protocol import Found, Solver
from coingame._solve.values import UNSETTLED, exact_move_values, game_value, value_at

if TYPE_CHECKING:
    import pandas as pd


def solve(game: Game, ties: str = "win", exact: bool = False) -> "Solution":
    """Find best play: V(turn, position) = max over moves of E[V(turn + 1, next position)].

    Among moves of equal value, `ties="win"` takes the one most likely to win outright and then the
    first; "fewest" takes the first and "most" the last. With `exact`, values are Fractions.
    """
    if ties not in TIE_RULES.values():
        fix = suggestion(str(ties), TIE_RULES.values())
        raise InputError(f"unknown tie rule {quoted(ties)}; {fix}")
    return Solution(solver_for(game, ties, exact))


class Solution:
    """Best play in one game, from `solve`. A `turn`, `score` and `state` are those before the move.

    The state is by default the one that the game starts in.
    """

    def __init__(self, solver: Solver) -> None:
        self._solver = solver
        self._value = game_value(solver).value
        self._policy: Policy | None = None

    @property
    def policy(self) -> "Policy":
        """One best move in every position, chosen by the tie rule."""
        self._policy = self._policy or Policy(self._solver)
        warn_unless(self._solver.settled)
        return self._policy

    @property
    def value(self) -> float | Fraction:
        """The expected worth of the game under best play."""
        return self._value

    def value_at(self, turn: int, score: int, state: State = None) -> float | Fraction:
        return value_at(_find(self._solver, turn, score, state)).value

    def move_values(
        self, turn: int, score: int, state: State = None
    ) -> dict[Move, float | Fraction]:
        """The value of each move allowed there, with best play after it."""
        found = _find(self._solver, turn, score, state)
        (moves,) = valued_moves(found)
        values = exact_move_values(found) if self._solver.exact else [m.value for m in moves]
        return dict(zip((m.move for m in moves), values, strict=False))

    def best_moves(self, turn: int, score: int, state: State = None) -> tuple[Move, ...]:
        """Every move of highest value, whatever the tie rule."""
        (moves,) = valued_moves(_find(self._solver, turn, score, state))
        return tuple(valued.move for valued in moves if not valued.loss)

    def to_frame(self) -> "pd.DataFrame":
        """The rows that policies.parquet has for this game and tie rule."""
        warn_unless(self._solver.settled)
        profile = best_play(self._solver)
        return keyed_frame(self._solver.mdp, profile.name, policy_rows(self._solver, profile))

    def __repr__(self) -> str:
        return f"<Solution of {self._solver.mdp.game}: value {float(self.value):.10g}>"


class Policy:
    """The move to make in each position. Get one from `solve(game).policy`."""

    def __init__(self, solver: Solver) -> None:
        self._solver = solver
        self._name = best_play(solver).name  # This also settles its ties.

    def move(self, turn: int, score: int, state: State = None) -> Move:
        """The number of coins to flip or, in a game with `moves`, the move's name."""
        (move,) = chosen_moves(_find(self._solver, turn, score, state))
        if move is None:
            raise InputError("no move is allowed there, as the game is over; ask for its value")
        return move

    def __repr__(self) -> str:
        return f"<Policy {self._name} for {self._solver.mdp.game}>"


def solver_of(policy: Policy) -> Solver:
    return policy._solver


def warn_unless(settled: bool) -> None:
    """Call it straight from a public function, so that the warning points at the user's line."""
    if not settled:
        warnings.warn(UNSETTLED, stacklevel=3)


def _find(solver: Solver, turn: object, score: object, state: object) -> Found:
    number, here = position(solver.mdp.game, turn, score, state)
    return solver.find(number, [here])
