"""Best play in a GameGraph: by backward induction, or with no last turn by `strategy_iteration`.

To find false ties, exact values are carried modulo a prime, which is as quick as floats. Moves that
truly tie have the same residue. Other pairs share a residue only about once in a million.
"""

from collections.abc import Sequence
from fractions import Fraction
from functools import cached_property, lru_cache, partial
from itertools import groupby

import numpy as np

from coingame._game.game import target_of
from coingame._game.moves import Array, Position
from coingame._reading import limits
from coingame._solve.general import kernels
from coingame._solve.general.chances import residues
from coingame._solve.general.explore import explore
from coingame._solve.general.graph import PLAYING, BestPlay, GameGraph
from coingame._solve.general.kernels import RESIDUE, VALUE, WIN
from coingame._solve.jit import TIE
from coingame._solve.protocol import Solved, stages_a_turn
from coingame._solve.values import avoids_doubt, game_value
from coingame._solve.vectors import MOVE, TabularPolicy, ValueFunction, Vector

_SIDE_GAMES_KEPT = 8


class GraphSolver:
    """The `Solver` of a GameGraph."""

    def __init__(self, mdp: GameGraph, ties: str, exact: bool) -> None:
        self.mdp, self.ties, self.exact = mdp, ties, exact
        self._side_games: list[GraphSolver] = []
        self._ids: dict[int, dict[Position, int]] = {}  # For the last step asked about.

    def values(self, step: int) -> ValueFunction:
        return self._found.values[step]

    @cached_property
    def _found(self) -> BestPlay:
        if self.exact:
            limits.EXACT_WORK.check(self.mdp.exact_work)
        if self.mdp.game.turns:
            return backward_induction(self.mdp, self.ties, self.exact)
        from coingame._solve.general.strategy_iteration import best_play  # Loads SciPy.

        return best_play(self.mdp, self.ties, self.exact)

    @cached_property
    def _settled(self) -> BestPlay:
        """With a last turn, no false tie moves a value, so this can wait until a move is wanted."""
        found, mdp = self._found, self.mdp
        if found.doubts and mdp.game.turns and mdp.exact_work <= limits.SETTLING_WORK:
            return BestPlay([], _exact_solver(mdp, self.ties)._found.moves, [], was_redone=True)
        return found

    @cached_property
    def policy(self) -> TabularPolicy:
        return TabularPolicy.of_moves([Vector(0, moves) for moves in self._settled.moves])

    @cached_property
    def settled(self) -> bool:
        return not self._settled.doubts or avoids_doubt(
            self.mdp, self.policy, self.doubtful, partial(game_value, self)
        )

    def doubtful(self, step: int, ids: Array) -> Array:
        doubts = self._settled.doubts
        return doubts[step][ids] if doubts else np.zeros(len(ids), bool)

    def settling(self, found: Solved) -> Solved | None:
        was_redone = self._settled.was_redone
        return found._replace(solver=_exact_solver(self.mdp, self.ties)) if was_redone else None

    def find(self, turn: int | None, positions: Sequence[Position]) -> Solved:
        """Positions that no play reaches are solved as the start of a *side game*."""
        game, banked = self.mdp.game, Fraction(0)
        if not self.mdp.table.has_score:
            score = game.head_start if positions[0][0] is None else positions[0][0]
            banked = game.point_value * (score - game.head_start)
            positions = [(None, state) for _, state in positions]
        for solver in self, *self._side_games:
            if found := solver._find_reached(turn, positions):
                return found._replace(banked=banked)
        side = GraphSolver(explore(game, {turn: positions}), self.ties, self.exact)
        self._side_games = [side, *self._side_games[: _SIDE_GAMES_KEPT - 1]]
        return side.find(turn, positions)._replace(banked=banked)

    def _find_reached(self, turn: int | None, positions: Sequence[Position]) -> Solved | None:
        game, stages = self.mdp.game, self.mdp.stages
        turns_left = (game.turns or 1) + 1 - (turn or 1)
        step = len(stages) - turns_left * stages_a_turn(game)
        if step < 0:  # A side game that starts later.
            return None
        if step == 0 and positions == (first := stages[0].only(np.zeros(1))).positions():
            return Solved(self, step, first)
        if step not in self._ids:
            stage = stages[step]
            stage = stage.only(stage.ids[self.mdp.table.phases[stage.layer.nodes] == PLAYING])
            self._ids = {step: dict(zip(stage.positions(), stage.ids.tolist(), strict=True))}
        ids = list(map(self._ids[step].get, positions))
        return None if None in ids else Solved(self, step, stages[step].only(np.array(ids)))


@lru_cache(maxsize=1)  # Exact values are too large to keep, or to store, for every game.
def _exact_solver(graph: GameGraph, ties: str) -> GraphSolver:
    return GraphSolver(graph, ties, exact=True)


def backward_induction(graph: GameGraph, ties: str, exact: bool) -> BestPlay:
    """`bellman.best_values`, with the tie rule and the search for false ties in the same pass."""
    table, final = graph.table, graph.payoffs.value_function(exact)
    kinds, figures = _final_figures(graph, final, ties)
    weights, scale = table.weights(kind := figures.dtype), graph.scale if exact else 1
    modular = weights if exact else table.chances.rounded[1][table.chances.index]
    slack = np.zeros(1 + len(kinds), kind)  # The width of a tie, and what each row adds to it.
    slack[:2] = (0, 0) if exact else (TIE, graph.payoffs.cancellation)
    room = [np.zeros(np.diff(table.edges.first_move).max(), each) for each in (np.uint32, kind)]
    values, moves, doubts, top = [final], [], [], final.value.entries.max()
    for stage, run in groupby(reversed(graph.stages)):  # One stage may serve many turns.
        lists, signs = stage.move_lists, 1 - 2 * stage.theirs.view(np.int8)
        cells = np.empty((len(kinds), stage.cells[-1] + 1), kind)
        sizes, rows = np.diff(stage.first_move).astype(np.int32), np.arange(len(kinds))
        given = *stage.routes(), table.edges.first_move[lists], sizes, signs, weights, modular
        given += kinds, slack, rows * cells.shape[1], cells.ravel(), *room
        for _ in run:
            cells[:, stage.cells], picks = figures, np.empty((len(lists), 3), MOVE)
            figures = np.empty((len(kinds), len(lists)), kind)
            kernels.run(kernels.BEST, stage.outcome_count, *given, figures.ravel(), picks)
            value, top, unit = figures[0].copy(), top * scale, values[-1].denominator * scale
            shortfall = top - value if exact else abs(figures[1])
            values.append(ValueFunction(Vector(0, value), Vector(0, shortfall), unit))
            moves.append(np.where((signs < 0) | (ties != "most"), picks[:, 0], picks[:, 1]))
            if not exact:
                doubts.append(np.isnan(figures[2::3]).any(axis=0) & (picks[:, 2] > 1))
    return BestPlay(values[::-1], moves[::-1], doubts[::-1] if any(map(np.any, doubts)) else [])


def _final_figures(graph: GameGraph, final: ValueFunction, ties: str) -> tuple[Array, Array]:
    """What decides between moves, in order: the kind of each row, and the rows by final position.

    In floats, a figure is followed by its distance below the top, which is precise where the figure
    is not, and by its residue.
    """
    value, rows = final.value.entries, [(VALUE, final.value.entries)]
    if are_floats := value.dtype != object:
        amounts = residues([amount.as_integer_ratio() for amount in graph.payoffs.amounts])
        rows += [(VALUE, -final.shortfall.entries), (RESIDUE, amounts[graph.payoffs.which.entries])]
    if ties == "win" and graph.game.has_target:
        scores = graph.stages[-1].following.scores(graph.table)
        won = (scores > target_of(graph.game).floor).astype(int).astype(value.dtype)
        rows += [(WIN, won), (WIN, won - 1), (RESIDUE, won)] if are_floats else [(WIN, won)]
    kinds, figures = zip(*rows, strict=True)
    return np.array(kinds, np.int8), np.array(figures)
