"""The public `solve`, `evaluate` and `simulate`, and the classes that they return."""

import warnings
from fractions import Fraction
from functools import cached_property
from typing import TYPE_CHECKING

from coingame._game.game import Game
from coingame._game.moves import Move, State
from coingame._game.positions import position
from coingame._game.strategies import TIE_RULES
from coingame._reading import limits
from coingame._reading.errors import InputError, located, quoted, suggestion
from coingame._reading.scalars import Numeral, whole
from coingame._solve import endings, simulation
from coingame._solve.advice import chosen_moves, valued_moves
from coingame._solve.decisions import keyed_frame, policy_rows
from coingame._solve.endings import Endings
from coingame._solve.engines import best_play, solver_for, variant
from coingame._solve.profiles import Strategy, profile_of, transfer
from coingame._solve.protocol import Solved, Solver
from coingame._solve.simulation import path_rows
from coingame._solve.values import UNSETTLED, exact_move_values, game_value, value_at
from coingame._solve.vectors import Profile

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

    The state is by default the one that the game starts in. With no last turn, leave out `turn`.
    Values are always the player's, but in the opponent's positions the moves are theirs.
    """

    def __init__(self, solver: Solver) -> None:
        self._solver = solver
        self.value = game_value(solver).value  # The expected worth under best play.

    @property
    def policy(self) -> "Policy":
        """One best move in every position, chosen by the tie rule."""
        _warn_unless(self._solver.settled)
        return Policy(self._solver)

    def value_at(
        self, turn: int | None = None, score: int | None = None, state: State = None
    ) -> float | Fraction:
        return value_at(_find(self._solver, turn, score, state)).value

    def move_values(
        self, turn: int | None = None, score: int | None = None, state: State = None
    ) -> dict[Move, float | Fraction]:
        """The value of each move allowed there, with best play after it."""
        found = _find(self._solver, turn, score, state)
        (moves,) = valued_moves(found)
        values = exact_move_values(found) if self._solver.exact else [m.value for m in moves]
        return dict(zip((m.move for m in moves), values, strict=False))

    def best_moves(
        self, turn: int | None = None, score: int | None = None, state: State = None
    ) -> tuple[Move, ...]:
        """Every move of highest value, whatever the tie rule."""
        (moves,) = valued_moves(_find(self._solver, turn, score, state))
        return tuple(valued.move for valued in moves if not valued.loss)

    def to_frame(self) -> "pd.DataFrame":
        """The rows that policies.parquet has for this game and tie rule."""
        _warn_unless(self._solver.settled)
        profile = best_play(self._solver)
        return keyed_frame(self._solver.mdp, profile.name, policy_rows(self._solver, profile))

    def __repr__(self) -> str:
        return f"<Solution of {self._solver.mdp.game}: value {float(self.value):.10g}>"


class Policy:
    """The move to make in each position. Get one from `solve(game).policy`."""

    def __init__(self, solver: Solver) -> None:
        self._solver = solver
        self._name = best_play(solver).name  # This also settles its ties.

    def move(self, turn: int | None = None, score: int | None = None, state: State = None) -> Move:
        """The number of coins to flip or, in a game with `moves`, the move's name."""
        (move,) = chosen_moves(_find(self._solver, turn, score, state))
        if move is None:
            raise InputError("no move is allowed there, as the game is over; ask for its value")
        return move

    def __repr__(self) -> str:
        return f"<Policy {self._name} for {self._solver.mdp.game}>"


def _warn_unless(settled: bool) -> None:
    """Call it straight from a public function, so that the warning points at the user's line."""
    if not settled:
        warnings.warn(UNSETTLED, stacklevel=3)


def _find(solver: Solver, turn: object, score: object, state: object) -> Solved:
    number, here = position(solver.mdp.game, turn, score, state)
    return solver.find(number, [here])


def evaluate(game: Game, strategy: Strategy | Policy, exact: bool = False) -> "Outcomes":
    """Carry the distribution of the score forward through every turn. Nothing is sampled.

    `strategy` is a built-in name, a Policy, or a function `f(game, turn, score)` that returns a
    move or `{move: probability}`. The function may also name `state` and the game's `parameters`.
    With `exact`, the results are Fractions.
    """
    solver, profile = _solver_and_profile(game, strategy, exact)
    _warn_unless(profile.settled)
    return Outcomes(endings.evaluate(solver.mdp, profile, exact), solver, profile)


def simulate(
    game: Game,
    strategy: Strategy | Policy,
    games: Numeral = 100_000,
    seed: Numeral = 0,
    paths: Numeral = 0,
) -> "Outcomes":
    """Play `games` games under `strategy`, which is given as for `evaluate`.

    The sample depends only on the arguments. Each seed, game and strategy name has its own stream.
    Another `paths` games, from a stream of their own, are kept whole in the result's `paths`.
    """
    with located("games"):
        total = whole(games, least=1)
        limits.SIMULATED_GAMES.check(total)
    with located("seed"):
        entropy = whole(seed, least=0)
    solver, profile = _solver_and_profile(game, strategy, exact=False)
    with located("paths"):
        kept = whole(paths, least=0)
        limits.PATH_ROWS_IN_MEMORY.check(kept * (game.turns or 1))
    _warn_unless(profile.settled)
    mdp = solver.mdp
    outcomes = Outcomes(simulation.simulate(mdp, profile, total, entropy).endings, solver, profile)
    if kept:
        outcomes.paths = keyed_frame(mdp, profile.name, path_rows(mdp, profile, kept, entropy))
    return outcomes


def _solver_and_profile(
    game: Game, strategy: Strategy | Policy, exact: bool
) -> tuple[Solver, Profile]:
    if not isinstance(strategy, Policy):
        solver = solver_for(game, exact=exact)
        return solver, profile_of(solver, strategy)
    if (source := strategy._solver).mdp.game == game:
        return variant(source, source.ties, exact), best_play(source)
    solver = solver_for(game, exact=exact)
    with located(f"the policy for {source.mdp.game}"):
        return solver, transfer(solver, source)


class Outcomes:
    """How games end: `scores` ascending, each with its entry in `probabilities`.

    From `simulate`, `counts` holds the games that ended on each score, and the probabilities are
    their shares. From `evaluate`, `counts` is None, and every figure but `sd_score` is a Fraction
    if exact. `paths` has the rows of paths.parquet if `simulate` was asked for any, or is None.
    `p_win`, `p_draw` and `p_loss` are of ending above, on and below the target, or None with none.
    `value` is the expected worth: with the article's payoff, P(win) + draw_value × P(draw).
    With no last turn, `mean_turns` is the game's length. If no rule then reads the score, it has a
    mean, but `scores`, `probabilities`, `counts` and `sd_score` are None.
    """

    def __init__(self, endings: Endings, solver: Solver, profile: Profile) -> None:
        has_scores = solver.mdp.has_score
        self.scores = endings.scores if has_scores else None
        self.counts = endings.weights if has_scores and endings.is_sample else None
        self.probabilities = endings.probabilities if has_scores else None
        self.mean_turns: float | Fraction | None = endings.mean_turns
        self.paths: pd.DataFrame | None = None
        self.value = endings.value().value
        self.mean_score: float | Fraction = endings.mean_score()
        parts = endings.won, endings.drawn, endings.lost
        self.p_win, self.p_draw, self.p_loss = map(endings.chance, parts)
        self._endings, self._solver, self._profile = endings, solver, profile

    @cached_property
    def worst_value(self) -> float | Fraction | None:
        """The value against an opponent who knows the strategy. It is computed, never sampled.

        None unless the opponent is "optimal", and the strategy has a move wherever any could lead.
        """
        if self._profile.complete is None:
            return None
        mdp, profile, exact = self._solver.mdp, self._profile, self._solver.exact
        return endings.worst_value(mdp, profile, endings.evaluate(mdp, profile).value(), exact)

    @property
    def sd_score(self) -> float | None:
        """The standard deviation of the final score."""
        return self._endings.sd_score()

    @property
    def regret(self) -> float | Fraction:
        """The value of best play less this one's. A lucky sample's is negative."""
        return self._endings.regret(game_value(self._solver))

    def __repr__(self) -> str:
        names = ("value", "worst_value", "p_win", "p_draw", "p_loss", "mean_score", "mean_turns")
        figures = ((name, getattr(self, name)) for name in names)
        return f"<Outcomes {' '.join(f'{n}={float(x):.6g}' for n, x in figures if x is not None)}>"
