"""Best play in a game, from the engine in `plain/` if the game is plain, and `general/` if not."""

from collections.abc import Sequence

from coingame._game.game import Game, is_plain
from coingame._game.moves import Origins
from coingame._game.strategies import TIE_RULES
from coingame._solve.general.explore import explore
from coingame._solve.general.graph import GameGraph
from coingame._solve.general.solver import GraphSolver
from coingame._solve.plain.mdp import PlainMDP
from coingame._solve.plain.solver import PlainSolver, sharing_passes
from coingame._solve.protocol import Solver
from coingame._solve.vectors import Profile


def solver_for(
    game: Game, ties: str = "win", exact: bool = False, origins: Origins | None = None
) -> Solver:
    """Given `origins`, it solves for those positions, and not for what the start leads to."""
    if is_plain(game):
        return PlainSolver(PlainMDP(game), ties, exact)
    return GraphSolver(explore(game, origins), ties, exact)


def solvers_for(games: Sequence[Game], ties: Sequence[str], exact: bool) -> list[list[Solver]]:
    """For each game, a solver with each tie rule. Plain games share what work they can."""
    plain = [PlainMDP(game) for game in games if is_plain(game)]
    shared = zip(*(sharing_passes(plain, rule, exact) for rule in ties), strict=True)

    def general(game: Game) -> list[Solver]:
        graph = explore(game)
        return [GraphSolver(graph, rule, exact) for rule in ties]

    return [list(next(shared)) if is_plain(game) else general(game) for game in games]


def variant(solver: Solver, ties: str, exact: bool) -> Solver:
    """A solver of the same game, which does not ask the game's functions again."""
    if (ties, exact) == (solver.ties, solver.exact):
        return solver
    if isinstance(solver.mdp, GameGraph):
        return GraphSolver(solver.mdp, ties, exact)
    return solver_for(solver.mdp.game, ties, exact)


def best_play(solver: Solver) -> Profile:
    complete = solver.policy if solver.mdp.game.opponent == "optimal" else None
    return Profile(best_play_name(solver), solver.policy, solver.settled, complete)


def best_play_name(solver: Solver) -> str:
    return next(name for name, ties in TIE_RULES.items() if ties == solver.ties)
