"""How a game is played: whose move it is, the moves allowed, where they lead, and the payoff.

The general engine asks these. The plain engine has the article's rules built in.
"""

from collections.abc import Iterator, Mapping, Sequence
from fractions import Fraction
from functools import cached_property
from itertools import compress

from coingame._game.functions import GameFunction, MovesFunction, mix_of, read_mover, read_payoff
from coingame._game.game import Game, first_state, move_set_of
from coingame._game.moves import Mix, Move, Place, Position, Transitions
from coingame._reading.errors import InputError, located


class Model:
    """The rules of one game.

    Without `has_score`, no rule reads the score, which is then None in every position. Unless they
    `see_turn` or `see_score`, the moves are the same in positions that differ only in that.
    """

    def __init__(self, game: Game) -> None:
        self.game = game
        self.function = MovesFunction(game) if callable(game.moves) else None
        self._mover, self._payoff, self.opponent = (
            GameFunction(game, role) if callable(getattr(game, role)) else None
            for role in ("mover", "payoff", "opponent")
        )
        listing = [function for function in (self.function, self._mover) if function]
        seen = {name for function in listing for name in function.names}
        paid_on = self._payoff.names if self._payoff else ["score"]
        self.has_score = game.turns is not None or "score" in {*seen, *paid_on}
        seen |= {"turn", "score"} if self._mover and self.opponent else set()
        self.see_turn, self.see_score = "turn" in seen, "score" in seen
        if game.turns is None:  # Nothing is shared, and it is quicker to ask again than to recall.
            self.see_turn, self.see_score = False, self.has_score
            return
        state = set() if first_state(game) is None else {"state"}
        for function in listing:
            function.varying = seen & {"turn", "score"} | state
        if self._payoff:
            self._payoff.varying = {"turn", "score"} | state

    def moves(self, places: Sequence[Place]) -> Iterator[Transitions]:
        """The moves in these places, in order, for one or more at a time."""
        if not self.function:
            yield from (self._affordable(state) for *_, state in places)
            return
        done = 0
        for moves in self.function.transitions(places):
            some, done = places[done : done + len(moves.labels)], done + len(moves.labels)
            if self._mover:
                sides = iter(self._mover.read(read_mover, list(compress(some, moves.labels))))
                moves = moves._replace(sides=[next(sides) if live else 0 for live in moves.labels])
            if not (self._mover and self.opponent):
                yield moves
                continue
            for where, one in zip(some, moves.each(), strict=True):
                yield one.mixed(*self.answers([where], one.labels[0])) if one.sides[0] else one

    def _affordable(self, left: object) -> Transitions:
        moves = self._fixed_moves
        if self.game.coin_budget is None:
            return moves
        assert isinstance(left, int)
        labels, chances = moves.labels[0][: left + 1], moves.chances[: left + 1]
        states = [left - coins for coins, each in enumerate(chances) for _ in range(len(each))]
        return Transitions([labels], [0], chances, moves.changes[: len(states)], states)

    @cached_property
    def replies(self) -> Transitions:
        """The moves of an opponent who has no `mover`. What they gain comes off the score."""
        gains = self.game.opponent
        if not isinstance(gains, Mapping):
            moves = self._fixed_moves
            return moves._replace(sides=[1], changes=[-gain for gain in moves.changes])
        changes = [-gain for gain in gains]
        return Transitions([("",)], [1], [tuple(gains.values())], changes, [None] * len(gains))

    def answers(self, places: Sequence[Place], allowed: Sequence[Move]) -> list[Mix]:
        """What the opponent's function plays. With no `mover`, it is told its own lead."""
        assert self.opponent
        told = places if self._mover else [(turn, -score, state) for turn, score, state in places]
        try:
            pairs = zip(told, self.opponent.asker.answers(told), strict=True)
            return [mix_of(where, allowed, answer) for where, answer in pairs]
        except InputError as error:
            note = "" if self._mover else f" [that score is its own lead, in {self.game}]"
            raise InputError(f"{self.opponent.name}: {error}{note}") from error.__cause__

    def payoffs(self, endings: Sequence[Position]) -> tuple[list[Fraction], list[int]]:
        """The amounts that these endings pay, and for each an index into those.

        A score that is None counts as the head start, as its points have been paid on the way.
        """
        game, scores = self.game, [score for score, _ in endings]
        if self._payoff:
            worths = self._payoff.read(read_payoff, [(0, *ending) for ending in endings])
        else:
            steps = {s: game.draw_value if s == game.target else s > game.target for s in {*scores}}
            worths = list(map(steps.__getitem__, scores))
        amounts, indices, which = list[Fraction](), dict[tuple[int, int], int](), []
        for worth, score in zip(worths, scores, strict=True):
            points = (game.head_start if score is None else score) if game.point_value else 0
            which.append(indices.setdefault((id(worth), points), len(amounts)))
            if len(indices) > len(amounts):
                amounts.append(worth + game.point_value * points)
        return amounts, which

    def check_repeatable(self) -> None:
        for function in filter(None, [self.function, self._mover, self._payoff, self.opponent]):
            with located(function.name):
                function.asker.check_repeatable()

    @cached_property
    def _fixed_moves(self) -> Transitions:
        move_set, budget = move_set_of(self.game), self.game.coin_budget
        labels = tuple(move_set.labels[: None if budget is None else budget + 1])
        changes = [change for move in range(len(labels)) for change in move_set.changes(move)]
        chances = [move_set.chances(move) for move in range(len(labels))]
        return Transitions([labels], [0], chances, changes, [None] * len(changes))
