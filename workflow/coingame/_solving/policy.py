"""A strategy as a table: the move in every position."""

from abc import ABC, abstractmethod
from collections.abc import Sequence

import numpy as np

from coingame._game.game import Game, move_set_of, position
from coingame._game.moves import Array, Move
from coingame._game.states import Position, State
from coingame._reading.errors import InputError
from coingame._solving.general.graph import Tree


class Policy(ABC):
    """The move to make in each position. Get one from `solve(game).policy`."""

    def __init__(self, game: Game, name: str, settled: bool) -> None:
        self._game = game
        self._name = name
        self._settled = settled  # False if a false tie may have moved a figure of its play.

    def move(self, turn: int, score: int, state: State = None) -> Move:
        """The number of coins to flip or, in a game with `moves`, the move's name."""
        turn, here = position(self._game, turn, score, state)
        (move,) = self._moves(turn, [here])
        if move is None:
            raise InputError("no move is allowed there, as the game is over; ask for its value")
        return move

    @abstractmethod
    def _moves(self, turn: int, positions: Sequence[Position]) -> Sequence[Move | None]: ...

    def __repr__(self) -> str:
        return f"<Policy {self._name} for {self._game}>"


class PlainPolicy(Policy):
    def __init__(
        self, game: Game, name: str, rows: Array, choices: Array, settled: bool = True
    ) -> None:
        # rows[turn - 1] is (first score, begin, end): choices[begin:end] holds the moves from that
        # score upward. Scores beyond either end take the move at that end.
        super().__init__(game, name, settled)
        self._rows = rows
        self._choices = choices

    def _moves(self, turn: int, positions: Sequence[Position]) -> list[Move]:
        first, choices = self._row(turn)
        labels, last = move_set_of(self._game).labels, len(choices) - 1
        return [labels[choices[min(max(score - first, 0), last)]] for score, _ in positions]

    def _row(self, turn: int) -> tuple[int, Array]:
        first, begin, end = self._rows[turn - 1].tolist()
        return first, self._choices[begin:end]

    def _choices_at(self, turn: int, scores: range) -> Array:
        first, choices = self._row(turn)
        return choices.take(np.arange(scores.start - first, scores.stop - first), mode="clip")


class TreePolicy(Policy):
    """A wider game's. It is enough for simulation, which therefore needs no solver."""

    _tree: Tree
    _choices: list[Array]  # By stage, so the opponent's too.


def packed(firsts: Sequence[int], choices: Sequence[Array]) -> tuple[Array, Array]:
    """Ragged rows as the `rows` and `choices` of a PlainPolicy."""
    lengths = np.array([len(row) for row in choices])
    ends = lengths.cumsum()
    return np.column_stack([firsts, ends - lengths, ends]), np.concatenate(choices, dtype=np.int16)
