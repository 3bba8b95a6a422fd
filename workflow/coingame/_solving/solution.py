"""Best play in one game, whichever solver found it."""

import warnings
from abc import ABC, abstractmethod
from collections.abc import Sequence
from fractions import Fraction
from typing import TYPE_CHECKING, NamedTuple

from coingame._game.game import Game, position
from coingame._game.moves import Move
from coingame._game.states import Position, State
from coingame._game.strategies import TIE_RULES
from coingame._solving.endings import Worth
from coingame._solving.policy import Policy

if TYPE_CHECKING:
    import pandas as pd

UNSETTLED = (
    "floats cannot tell some moves apart here, and the game is too large to settle that unasked, "
    "so optimal play's moves, chances, mean and spread may differ from exact mode's; its value "
    "does not"
)


class Weighed(NamedTuple):
    """The moves allowed in a position, each one's value, and what it gives up against the best."""

    moves: Sequence[Move]
    values: list[float]
    given_up: list[float]  # Exactly 0 for a best move.


class Solution(ABC):
    """Best play in one game, from `solve`. A `turn`, `score` and `state` are those before the move.

    The state is by default the one that the game starts in.
    """

    def __init__(self, game: Game, ties: str, exact: bool) -> None:
        self._game = game
        self._ties = ties
        self._exact = exact
        self._name = next(name for name, rule in TIE_RULES.items() if rule == ties)

    @property
    def policy(self) -> Policy:
        """One best move in every position, chosen by the tie rule."""
        return warned(self._policy)

    @property
    def value(self) -> float | Fraction:
        """The expected worth of the game under best play."""
        return self._worth().value

    def value_at(self, turn: int, score: int, state: State = None) -> float | Fraction:
        return self._value(*position(self._game, turn, score, state))

    def best_moves(self, turn: int, score: int, state: State = None) -> tuple[Move, ...]:
        """Every move of highest value, whatever the tie rule."""
        turn, here = position(self._game, turn, score, state)
        ((moves, _, given_up),) = self._weighed(turn, [here])
        return tuple(move for move, lost in zip(moves, given_up, strict=True) if not lost)

    def to_frame(self) -> "pd.DataFrame":
        """The rows that policies.parquet has for this game and tie rule."""
        from coingame._solving.export import frame

        return frame(self, self.policy)

    @property
    @abstractmethod
    def _policy(self) -> Policy: ...

    @abstractmethod
    def _worth(self) -> Worth: ...

    @abstractmethod
    def _value(self, turn: int, here: Position) -> float | Fraction: ...

    @abstractmethod
    def _positions(self, turn: int) -> list[Position]:
        """Those that some play can reach. In a plain game, every score between the extremes."""

    @abstractmethod
    def _weighed(self, turn: int, positions: Sequence[Position]) -> list[Weighed]: ...

    def __repr__(self) -> str:
        return f"<Solution of {self._game}: value {float(self.value):.10g}>"


def warned(policy: Policy) -> Policy:
    if not policy._settled:
        warnings.warn(UNSETTLED, stacklevel=3)
    return policy
