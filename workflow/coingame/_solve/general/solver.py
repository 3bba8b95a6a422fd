"""Best play in any game, by `bellman.best_values` on its graph, and then the tie rule.

To find false ties, exact values are carried modulo a prime, which is as quick as floats. Moves that
truly tie have the same residue. Other pairs share a residue only about once in a million.
"""

from collections.abc import Iterator, Sequence
from functools import cached_property, lru_cache, partial
from typing import NamedTuple

import numpy as np
from numpy.typing import DTypeLike

from coingame._game.game import target_of
from coingame._game.moves import Array, Position, Ratio
from coingame._reading import limits
from coingame._solve.bellman import best_values
from coingame._solve.general.explore import explore
from coingame._solve.general.graph import GameGraph, GraphStage
from coingame._solve.protocol import Solved, stages_a_turn
from coingame._solve.values import avoids_doubt, best_moves, game_value, highest
from coingame._solve.vectors import MOVE, Profile, TabularPolicy, ValueFunction, Vector

_SIDE_GAMES_KEPT = 8
PRIME = 2**20 - 3  # A float holds the sum of `limits.OUTCOMES` products of residues exactly.


class GraphSolver:
    """The `Solver` of a GameGraph."""

    def __init__(self, mdp: GameGraph, ties: str, exact: bool) -> None:
        self.mdp, self.ties, self.exact = mdp, ties, exact
        self._side_games: list[GraphSolver] = []
        self._ids: dict[int, dict[Position, int]] = {}  # For the last step asked about.

    def values(self, step: int) -> ValueFunction:
        return self._values[step]

    @cached_property
    def _values(self) -> list[ValueFunction]:
        stages, final = self.mdp.stages, self.mdp.payoffs.value_function(self.exact)
        found = [final]
        if self.exact:
            limits.EXACT_WORK.check(self.mdp.exact_work)
            top, denominator = final.value.entries.max(), final.denominator
            for value in best_values(stages, final.value):
                top, denominator = top * self.mdp.scale, denominator * self.mdp.scale
                found.append(ValueFunction(value, Vector(0, top - value.entries), denominator))
        else:  # To make the shortfall least is to make its negative highest.
            negated = best_values(stages, Vector(0, -final.shortfall.entries))
            for value, other in zip(best_values(stages, final.value), negated, strict=True):
                found.append(ValueFunction(value, Vector(0, abs(other.entries))))
        return found[::-1]

    @cached_property
    def _choices(self) -> tuple[Sequence[Array], Sequence[Array] | None, bool]:
        """By step: the moves, and the doubtful positions if settling them would take too long.
        Then whether the game was redone exactly."""
        if self.exact:
            made = [choice.chosen for choice in choices(self.mdp, self._values, self.ties)]
            return made[::-1], None, False
        chosen, doubts = zip(*checked_choices(self.mdp, self._values, self.ties), strict=True)
        if not any(doubt.any() for doubt in doubts):
            return chosen[::-1], None, False
        if self.mdp.exact_work > limits.SETTLING_WORK:
            return chosen[::-1], doubts[::-1], False
        return _exact_solver(self.mdp, self.ties)._choices[0], None, True

    @cached_property
    def policy(self) -> TabularPolicy:
        return _policy(self._choices[0][:: stages_a_turn(self.mdp.game)])

    @cached_property
    def opponent(self) -> TabularPolicy | None:
        if self.mdp.game.opponent == "optimal":
            return _policy(self._choices[0][1::2])
        # Any other reply is one move.
        return _policy([np.zeros(1, MOVE)]) if self.mdp.game.opponent else None

    @cached_property
    def settled(self) -> bool:
        return self._choices[1] is None or avoids_doubt(
            self.mdp,
            Profile("", self.policy, self.opponent),
            lambda step, stage: self.doubtful(step, stage.ids),
            partial(game_value, self),
        )

    def doubtful(self, step: int, ids: Array) -> Array:
        doubts = self._choices[1]
        return np.zeros(len(ids), bool) if doubts is None else doubts[step][ids]

    def settling(self, found: Solved) -> Solved | None:
        return Solved(_exact_solver(self.mdp, self.ties), *found[1:]) if self._choices[2] else None

    def find(self, turn: int, positions: Sequence[Position]) -> Solved:
        """Positions that no play reaches are solved as the start of a *side game*."""
        for solver in self, *self._side_games:
            if found := solver._find_reached(turn, positions):
                return found
        side = GraphSolver(explore(self.mdp.game, turn, positions), self.ties, self.exact)
        self._side_games = [side, *self._side_games[: _SIDE_GAMES_KEPT - 1]]
        return side.find(turn, positions)

    def _find_reached(self, turn: int, positions: Sequence[Position]) -> Solved | None:
        game, stages = self.mdp.game, self.mdp.stages
        step = len(stages) - (game.turns + 1 - turn) * stages_a_turn(game)
        if step < 0:  # A side game that starts later.
            return None
        if step not in self._ids:
            stage = stages[step].in_play()
            self._ids = {step: dict(zip(stage.positions(), stage.ids.tolist(), strict=True))}
        ids = list(map(self._ids[step].get, positions))
        return None if None in ids else Solved(self, step, stages[step].only(np.array(ids)))


@lru_cache(maxsize=1)  # Exact values are too large to keep, or to store, for every game.
def _exact_solver(graph: GameGraph, ties: str) -> GraphSolver:
    return GraphSolver(graph, ties, exact=True)


def _policy(by_turn: Sequence[Array]) -> TabularPolicy:
    return TabularPolicy.of_moves([Vector(0, moves) for moves in by_turn])


class Choice(NamedTuple):
    stage: GraphStage
    best: Array  # The indices, in arrays by move, of the moves of best value,
    preferred: Array  # and of those among them that are the likeliest to win, if that is the rule.
    chosen: Array  # By position, the index of the move played.


def choices(graph: GameGraph, values: Sequence[ValueFunction], ties: str) -> Iterator[Choice]:
    """Best play's moves, from the last stage to the first. The opponent takes their first best."""
    wins = _wins(graph, ties, values[0].value.entries.dtype)  # The chance of a win, by position.
    if wins and wins[0].dtype != object:
        wins.append(wins[0] - 1)  # This keeps its precision when a win is all but sure.
    for stage, following in zip(graph.stages[::-1], values[:0:-1], strict=True):
        move_values, first_move = stage.expect(following.value), stage.first_move
        shortfalls_of = partial(stage.expect, following.shortfall)
        best = best_moves(stage, move_values, shortfalls_of, graph.payoffs)
        preferred = best[np.searchsorted(best, first_move[:-1])] if stage.is_reply else best
        for index, win in enumerate(wins):
            merits = stage.expect(Vector(0, win), preferred)
            preferred, wins[index] = highest(stage, preferred, merits)
        bounds = np.searchsorted(preferred, first_move)
        chosen = preferred[bounds[1:] - 1 if ties == "most" else bounds[:-1]] - first_move[:-1]
        yield Choice(stage, best, preferred, chosen.astype(MOVE))


def checked_choices(
    graph: GameGraph, values: Sequence[ValueFunction], ties: str
) -> Iterator[tuple[Array, Array]]:
    """The moves chosen in floats, and the positions in which exact arithmetic might differ."""
    weights = _residues(graph.table.ratios)[graph.table.edges.chance]
    ones, (_, which) = np.ones(len(weights)), graph.payoffs.which
    payoffs = _residues([amount.as_integer_ratio() for amount in graph.payoffs.amounts])[which]
    carried = [payoffs, *_wins(graph, ties, float)]  # Residues of the value, and of P(win).
    is_in_doubt = np.zeros(len(which), bool)  # A false tie lies here or ahead.
    for stage, best, preferred, chosen in choices(graph, values, ties):
        first_move = stage.first_move
        bounds = np.searchsorted(best, first_move)
        if is_in_doubt.any():
            ahead = stage.expect(Vector(0, is_in_doubt.astype(float)), best, ones)
            is_in_doubt = np.maximum.reduceat(ahead, bounds[:-1]) > 0
        else:
            is_in_doubt = np.zeros(len(chosen), bool)
        for index, tied in enumerate([best, preferred][: len(carried)]):
            sums = stage.expect(Vector(0, carried[index]), tied, weights)
            residues, firsts = sums.astype(np.int64) % PRIME, np.searchsorted(tied, first_move[:-1])
            carried[index] = np.maximum.reduceat(residues, firsts).astype(float)
            is_in_doubt |= np.minimum.reduceat(residues, firsts) != carried[index]
        yield chosen, is_in_doubt & (np.diff(bounds) > 1)


def _wins(graph: GameGraph, ties: str, kind: DTypeLike) -> list[Array]:
    """By final position, 1 for a win or else 0. The list is empty unless wins break ties."""
    if ties != "win" or not graph.game.has_target:
        return []
    won = graph.stages[-1].following.scores(graph.table) > target_of(graph.game).floor
    return [won.astype(int).astype(kind)]


def _residues(ratios: Sequence[Ratio]) -> Array:
    inverses = {d: pow(d, PRIME - 2, PRIME) for d in {denominator for _, denominator in ratios}}
    return np.array([n % PRIME * inverses[d] % PRIME for n, d in ratios], float)
