"""Pick the solver for a game: the fast path if it is plain, and `bellman` if not."""

from collections.abc import Iterable
from fractions import Fraction

from coingame._game.game import Game, is_plain, move_set_of, target_of
from coingame._game.moves import MoveSet
from coingame._game.strategies import TIE_RULES
from coingame._reading.errors import InputError, quoted, suggestion
from coingame._solving.general.solver import WiderSolution
from coingame._solving.plain.solver import Pass, PlainSolution
from coingame._solving.solution import Solution


def solve(game: Game, ties: str = "win", exact: bool = False) -> Solution:
    """Find best play: V(turn, position) = max over moves of E[V(turn + 1, next position)].

    Among moves of equal value, `ties="win"` takes the one most likely to win outright and then the
    first; "fewest" takes the first and "most" the last. With `exact`, values are Fractions.
    """
    if ties not in TIE_RULES.values():
        fix = suggestion(str(ties), TIE_RULES.values())
        raise InputError(f"unknown tie rule {quoted(ties)}; {fix}")
    solution = on_demand(game, ties, exact)
    solution._worth()
    return solution


def on_demand(game: Game, ties: str = "win", exact: bool = False) -> Solution:
    """A solution that is not worked out until something asks for it."""
    return (PlainSolution if is_plain(game) else WiderSolution)(game, ties, exact)


def with_ties(solution: Solution, ties: str) -> Solution:
    if ties == solution._ties:
        return solution
    if isinstance(solution, WiderSolution):
        return WiderSolution(solution._game, ties, solution._exact, solution._tree)
    return PlainSolution(solution._game, ties, solution._exact)


def solve_all(games: Iterable[Game], ties: str, exact: bool = False) -> list[PlainSolution]:
    """Solve plain games, in order, with one pass for all that have the same moves and payoff."""
    games = list(games)
    families: dict[tuple[MoveSet, Fraction], list[int]] = {}
    for index, game in enumerate(games):
        families.setdefault((move_set_of(game), target_of(game).worth_on_floor), []).append(index)
    solutions: dict[int, PlainSolution] = {}
    for (move_set, worth_on_floor), family in families.items():
        shared = Pass(
            move_set, worth_on_floor, ties, max(games[index].turns for index in family), exact
        )
        solutions |= {index: PlainSolution(games[index], ties, exact, shared) for index in family}
        # One exact pass then settles the ties of them all.
        shared.rows_settling(max(solutions[index]._turns_in_doubt or 0 for index in family))
    return [solutions[index] for index in range(len(games))]


def game_of(solution: Solution) -> Game:
    return solution._game
