"""How a game is played: the moves allowed in a position, where they lead, and the payoff.

The general engine asks these. The plain engine has the article's rules built in.
"""

from collections import defaultdict
from collections.abc import Mapping
from fractions import Fraction
from functools import cached_property
from typing import Any

from coingame._game.functions import GameFunction, MovesFunction, OpponentFunction, read_payoff
from coingame._game.game import Game, move_set_of
from coingame._game.moves import Mix, State, Transitions, exact_ratios
from coingame._reading.errors import located


class Model:
    def __init__(self, game: Game) -> None:
        self.game = game
        self._moves = MovesFunction(game) if callable(game.moves) else None
        self._payoff = GameFunction(game, "payoff", read_payoff) if game.payoff else None
        self.opponent = OpponentFunction(game) if callable(game.opponent) else None
        # What the rules look at. Positions that differ in nothing else can share their answer.
        self.moves_see_turn = self._moves is not None and "turn" in self._moves.names
        self.moves_see_score = self._moves is not None and "score" in self._moves.names
        self.payoff_sees_state = self._payoff is not None and "state" in self._payoff.names

    def moves(self, turn: int, score: int, state: State) -> Transitions:
        """The moves allowed in a position, and their outcomes. With none, the game is over."""
        if self._moves:
            return self._moves(turn, score, state)
        if self.game.coin_budget is None:
            return self._fixed_moves
        assert isinstance(state, int)
        moves = self._fixed_moves
        affordable = min(state + 1, len(moves.labels))
        labels, chances = moves.labels[:affordable], moves.chances[:affordable]
        left = [state - coins for coins in range(affordable) for _ in range(len(chances[coins]))]
        return Transitions(labels, chances, moves.changes[: len(left)], left)

    def replies(self, mix: Mix | None = None) -> Transitions:
        """The opponent's moves. What they gain comes off the score.

        One who plays a given `mix` has no choice left, and so has one move, as with given gains.
        """
        gains = self._gains_of(mix) if mix else self.game.opponent
        if isinstance(gains, Mapping):
            moves = Transitions(("",), [tuple(gains.values())], list(gains), [None] * len(gains))
        else:
            moves = self._fixed_moves
        return moves._replace(changes=[-gain for gain in moves.changes])

    def payoff(self, score: int, state: State) -> Fraction:
        game = self.game
        if self._payoff:
            worth = self._payoff(0, score, state)
        else:
            worth = game.draw_value if score == game.target else Fraction(score > game.target)
        return worth + game.point_value * score

    def check_repeatable(self) -> None:
        functions: list[Any] = [self._moves, self._payoff, self.opponent]
        for function in filter(None, functions):
            with located(function.name):
                function.asker.check_repeatable()

    @cached_property
    def _fixed_moves(self) -> Transitions:
        move_set, budget = move_set_of(self.game), self.game.coin_budget
        labels = tuple(move_set.labels[: None if budget is None else budget + 1])
        changes = [change for move in range(len(labels)) for change in move_set.changes(move)]
        chances = [move_set.chances(move) for move in range(len(labels))]
        return Transitions(labels, chances, changes, [None] * len(changes))

    def _gains_of(self, mix: Mix) -> dict[int, Fraction]:
        move_set, gains = move_set_of(self.game), defaultdict[int, Fraction](Fraction)
        for move, share in mix:
            ratios = exact_ratios([move_set.chances(move)])
            for gain, ratio in zip(move_set.changes(move), ratios, strict=True):
                gains[gain] += share * Fraction(*ratio)
        return gains
