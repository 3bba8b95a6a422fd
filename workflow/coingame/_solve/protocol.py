"""What an engine offers: a game laid out as an `MDP` of `Stage`s, and a `Solver` of it.

There are two engines. `general/` takes any game, and `plain/` is far quicker on the article's
kind. The modules beside this one are written against these classes, and so serve both.
"""

from collections.abc import Sequence
from fractions import Fraction
from typing import TYPE_CHECKING, NamedTuple, Protocol, cast

from coingame._game.game import Game, has_replies
from coingame._game.moves import Array, Move, Position, State
from coingame._solve.vectors import Payoffs, TabularPolicy, ValueFunction, Vector

if TYPE_CHECKING:
    from coingame._solve.general.endless import EndlessStage

Outcome = tuple[int, State, float]  # Of a move: the score change, the next state and the chance.
EVERY_MOVE = -1  # In place of a move's index.


class Stage(Protocol):
    """The positions of one turn, or of the replies that end it.

    An array "by move" has an entry for every move of the first position, then for every move of
    the second, and so on. A position in which the game is over has one move, to stand still.

    `expect` and `push` compute in the type that they are given: floats, or for exact results
    numerators, whose common denominator they multiply by `MDP.scale`. Those are Python integers,
    or Fractions if a common denominator would be too long.
    """

    @property
    def theirs(self) -> Array:
        """By position, whether it is the opponent who moves."""

    @property
    def ids(self) -> Array:
        """Each position's index in a Vector. In a plain game that is its score."""

    @property
    def scores(self) -> Array: ...

    @property
    def move_lists(self) -> Array:
        """By position, which of the MDP's lists of moves it allows."""

    @property
    def first_move(self) -> Array:
        """Where each position begins in an array by move, and then where the last one ends."""

    def positions(self) -> list[Position]: ...

    def only(self, ids: Array | range) -> "Stage":
        """The same stage, with these positions alone."""

    def in_play(self) -> "Stage":
        """The same stage, without the positions of games that ended on an earlier turn."""

    def around(self, score: int) -> "Stage":
        """The positions to tabulate, for play that has one move up to `score` and another above.

        In a plain game two scores are enough, since a Vector repeats its ends.
        """

    def expect(self, following: Vector, wanted: Array | None = None) -> Array:
        """By move, Σ chance × `following`[position after the outcome].

        `wanted` picks out some entries of that, in ascending order, and saves finding the rest.
        """

    def push(self, reach: Vector, moves: Vector) -> Vector:
        """The chance of each following position, from that of each here and its move's index."""

    def after(self, moves: Array) -> Array:
        """The ids of the positions that can follow, ascending, from each position's move."""


class MDP(Protocol):
    """A game as a Markov decision process, in which some decisions may be the opponent's."""

    game: Game
    start: Position
    payoffs: Payoffs

    @property
    def has_score(self) -> bool:
        """False if no rule reads the score, so that it is None in every position."""

    @property
    def digest(self) -> str:
        """Of all that the game's functions answered, or "" if it has none."""

    @property
    def stages(self) -> Sequence[Stage]:
        """One for each turn, or two if an opponent replies. A *step* is an index into these."""

    @property
    def labels(self) -> Sequence[Sequence[Move]]:
        """The labels on each list of moves. A list is empty where the game is over."""

    @property
    def scale(self) -> int:
        """A common denominator of the chances."""

    @property
    def exact_work(self) -> float:
        """The cost of one exact pass, in the units of `limits.EXACT_WORK`."""

    def outcomes(self, move_list: int) -> list[list[Outcome]]:
        """The outcomes of each move on a list."""

    def mean_change(self, move_list: int, move: int) -> Fraction: ...

    def final_positions(self) -> dict[Position, int]:
        """The positions after the last turn, with their ids."""

    def final_scores(self, ids: Array) -> Array: ...


class Solver(Protocol):
    """Best play in an MDP. Nothing is worked out until it is asked for."""

    ties: str
    exact: bool

    @property
    def mdp(self) -> MDP: ...

    def values(self, step: int) -> ValueFunction:
        """Best play's values before that stage, or after the last if `step` is their count."""

    @property
    def policy(self) -> TabularPolicy:
        """Each side's best move, as the tie rule picks it."""

    @property
    def settled(self) -> bool:
        """Whether best play is all but sure to meet no position that is `doubtful`."""

    def doubtful(self, step: int, ids: Array) -> Array:
        """Whether each position's move came from a tie in floats that may be false."""

    def settling(self, found: "Solved") -> "Solved | None":
        """Those of the positions whose ties were settled, with an exact solver, or else None."""

    def find(self, turn: int | None, positions: Sequence[Position]) -> "Solved":
        """Find any positions, even those that no play reaches."""


class Solved(NamedTuple):
    """Some positions of one turn, and the solver that knows their values."""

    solver: Solver  # Another one, if the positions had to be solved as a game of their own.
    step: int
    stage: Stage  # With just those positions, in their order.
    banked: Fraction = Fraction(0)  # What a score that is no part of a position adds to its values.


def stages_a_turn(game: Game) -> int:
    return 2 if has_replies(game) and game.turns else 1


def turn_of(game: Game, step: int) -> int | None:
    return game.turns and step // stages_a_turn(game) + 1


def player_stages(mdp: MDP) -> Sequence[Stage]:
    """The stage that begins each turn."""
    return mdp.stages[:: stages_a_turn(mdp.game)]


def endless_stage(mdp: MDP) -> "EndlessStage | None":
    return None if mdp.game.turns else cast("EndlessStage", mdp.stages[0])
