"""The one stage of a game with no last turn, which leads back to itself."""

from dataclasses import dataclass, field
from fractions import Fraction
from functools import cached_property
from typing import Any, Self

import numpy as np
from scipy import sparse
from scipy.sparse import csgraph, linalg

from coingame._game.game import Game
from coingame._game.moves import Array, place
from coingame._reading import limits
from coingame._reading.errors import InputError
from coingame._solve.general import loops
from coingame._solve.general.graph import PLAYING, GraphStage, Layer, TransitionTable
from coingame._solve.general.loops import BARRED, DONE, TOO_DENSE, Chain, Goal
from coingame._solve.jit import TIE, Kernel
from coingame._solve.vectors import UNREACHED, DecisionRule, Payoffs, Vector

_SPARSE_STEPS = 3 * 10**7  # If eliminating a component takes more, BiCGSTAB is tried.
_LONGEST, _LENGTH_STEPS = 2000, 3 * 10**8  # The most moves that `lengths` follows, and its work.


class Unsolved(InputError):
    """A policy's equations have no solution, or none that floats can find."""

    def __str__(self) -> str:
        return f"{self.args[0]}: the game ends too rarely for floats; use exact mode"


@dataclass(eq=False)
class EndlessStage(GraphStage):
    """A position's id is also its node, its list of moves and its cell. Play starts at id 0.

    It computes in the `kind` float, or object for Fractions. Play that may never end is refused.
    With `against_any`, the opponent is not held to the rule.
    """

    game: Game = field(kw_only=True)

    @classmethod
    def of(cls, table: TransitionTable, game: Game) -> Self:
        ids = np.arange(len(table.nodes))
        layer = Layer(ids.astype(np.uint32), np.zeros(len(ids), np.int64))
        return cls(table, layer, layer.nodes, layer, ids, len(table.edges.node), game=game)

    def in_cells(self, by_following_position: Array) -> Array:
        return by_following_position

    def routes(self) -> tuple[Array, ...]:
        edges = self.table.edges
        return edges.first_outcome, edges.node, self.table.shift, self.cells, self.layer.offsets

    def after(self, moves: Array) -> Array:
        return np.unique(self.table.edges.node[_ranges(*self.outcome_spans(moves))])

    def mean_changes(self, kind: Any) -> Array:
        """By move."""
        edges, firsts = self.table.edges, self.table.edges.first_move
        moves = _ranges(firsts[self.ids], firsts[self.ids + 1])
        begins, ends = edges.first_outcome[moves], edges.first_outcome[moves + 1]
        outcomes, sizes = _ranges(begins, ends), (ends - begins).astype(int)
        terms = self.table.weights(kind)[outcomes] * edges.change[outcomes].astype(kind)
        return np.add.reduceat(terms, sizes.cumsum() - sizes)

    def gains(self, kind: Any = float) -> Array:
        """By move, what its points pay at once, if they are no part of a position."""
        if self.table.has_score or not self.game.point_value:
            return np.zeros(self.first_move[-1], kind)
        return np.asarray(self.mean_changes(kind) * np.array(self.game.point_value, kind))

    def where(self, position: Any) -> str:
        return f"at {place(None, *self.only(np.array([position])).positions()[0])}"

    # Which positions lead where.

    @cached_property
    def owner(self) -> Array:
        """By move, its position."""
        return np.arange(len(self.cells), dtype=np.int32).repeat(np.diff(self.first_move))

    def matrix(self, entries: Array) -> Any:
        """Moves by positions, with these entries for the outcomes."""
        _, first_outcome, node, _ = self.table.edges
        parts = entries, node.view(np.int32), first_outcome.view(np.int32)
        return sparse.csr_array(parts, (len(self.owner), len(self.cells)))

    def links(self, shares: Array) -> Any:
        """Positions by positions: each step's chance or, given booleans, whether it can occur."""
        parts = shares, np.arange(len(shares), dtype=np.int32), self.first_move.astype(np.int32)
        whether = shares.dtype == bool
        chances = np.ones(self.outcome_count, bool) if whether else self.table.float_weights
        return sparse.csr_array(parts, (len(self.cells), len(shares))) @ self.matrix(chances)

    def components(self, moves: Array) -> Array:
        """By position, its strongly connected component. These moves lead to no higher one."""
        links = self.links(moves)
        labels = csgraph.connected_components(links, connection="strong")[1]
        assert (labels[links.indices] <= labels.repeat(np.diff(links.indptr))).all()
        return np.asarray(labels, int)

    def force_end(self, ranks: Array, ours: Array, urgency: Array) -> tuple[Array, Array]:
        """By position: whether one side can force an end, and its move, as an index in `ranks`."""
        into = self.matrix(np.ones(self.outcome_count, bool)).tocsc()
        blocking = np.bincount(self.owner[ranks != BARRED], minlength=len(ours)) * ~ours
        found = self.table.is_over.copy(), self.first_move[:-1].copy()
        given = into.indptr, into.indices, self.owner, ranks.astype(np.int8), urgency, blocking
        loops.FORCE_END.suited_to(5 * self.outcome_count)(*given, *found)
        return found

    # Policies.

    def shares(self, rule: DecisionRule, kind: Any) -> Array:
        shares = np.zeros(len(self.owner), kind)
        for moves, chances in rule:
            ids = np.flatnonzero(moves.at(self.cells) != UNREACHED)
            shares[self.first_move[ids] + moves.at(ids)] += chances.at(ids).astype(kind)
        return shares

    def reached(self, rule: DecisionRule, against_any: bool = False) -> Array:
        """The ids that play can come to."""
        is_free = self.theirs & against_any
        played = (self.shares(rule, float) > 0) | is_free[self.owner]
        reached = csgraph.breadth_first_order(self.links(played), 0, return_predecessors=False)
        ends, _ = self.force_end(np.where(played, 0, BARRED), ~is_free, self.cells)
        if len(stuck := reached[~ends[reached]]):
            raise InputError(f"{self.where(stuck[0])}: it may never end the game; play a way out")
        return np.asarray(reached)

    def chain(self, shares: Array, moves: Array, solved_for: Array) -> Chain:
        """`moves` are those that may be played, in the positions whose ids are `solved_for`."""
        ids = np.sort(solved_for[~self.table.is_over[solved_for]])[::-1]
        labels = self.components(moves)[ids]
        order, places = ids[labels.argsort(kind="stable")].astype(int), np.full(len(self.cells), -1)
        places[order] = np.arange(len(order))
        bounds = np.append(0, np.unique(labels, return_counts=True)[1].cumsum())
        weights = self.table.weights(shares.dtype)
        return Chain(*self.table.edges[:3], weights, shares, order, places, bounds)

    def goal(self, sign: Array, reward: Array, cancellation: float = 0) -> Goal:
        """To gain most, where every move is allowed."""
        tolerance = 0 if reward.dtype == object else TIE
        noise = np.full(len(reward), tolerance and tolerance * cancellation, reward.dtype)
        return Goal(sign.astype(np.int8), np.ones(len(reward), bool), reward, noise, tolerance)

    def paid(self, payoffs: Payoffs, kind: Any) -> Array:
        return np.array(payoffs.amounts, kind)[payoffs.which.entries]

    def values(
        self, rule: DecisionRule, payoffs: Payoffs, kind: Any, against_any: bool = False
    ) -> Array:
        """The rule's value, by position. If it does not end from all, NaN where it never comes."""
        shares, is_free = self.shares(rule, kind), self.theirs & against_any
        moves = shares.astype(bool) | is_free[self.owner]
        ends, _ = self.force_end(np.where(moves, 0, BARRED), ~is_free, self.cells)
        ids = self.cells if ends.all() and not against_any else self.reached(rule, against_any)
        goal = self.goal(-1 * is_free, self.gains(kind), payoffs.cancellation)
        values = self.iterate(self.chain(shares, moves, ids), goal, self.paid(payoffs, kind))
        return np.where(np.isin(self.cells, ids), values, np.nan)

    def iterate(self, chain: Chain, goal: Goal, values: Array, work: float = 0) -> Array:
        """Improve the chain's shares until no side gains, and fill in its positions' `values`."""
        return self._solve(loops.ITERATE, chain, 0, work, values, goal)

    def visits(self, rule: DecisionRule, kind: Any) -> Vector:
        """How often play comes to each position, on average."""
        shares = self.shares(rule, kind)
        visits = np.array([Fraction(0)], kind).repeat(len(self.cells))
        chain = self.chain(shares, shares.astype(bool), self.reached(rule))
        visits[0] += 1
        return Vector(0, self._solve(loops.VISIT, chain, len(chain.bounds) - 2, 0, visits))

    def lengths(self, rule: DecisionRule) -> Array:
        """The chance of ending with each of the first moves, and then that of lasting longer."""
        ids = self.reached(rule)
        onward = self.links(self.shares(rule, float))[ids][:, ids].T
        reach, chances, is_over = (ids == 0).astype(float), list[float](), self.table.is_over[ids]
        while len(chances) < min(_LONGEST, _LENGTH_STEPS / onward.nnz) and reach.sum() > 1e-9:
            reach = onward @ reach
            chances.append(reach[is_over].sum())
            reach[is_over] = 0
        return np.array([*chances, reach.sum()])

    def means(self, rule: DecisionRule, visits: Array) -> tuple[Any, Any]:
        """The mean number of turns, and the mean change of score."""
        kind, takes_a_turn = visits.dtype, ~self.table.is_over & (self.table.phases == PLAYING)
        changes = (visits[self.owner] * self.shares(rule, kind) * self.mean_changes(kind)).sum()
        return visits[takes_a_turn].sum(), changes

    def _solve(
        self, kernel: Kernel, chain: Chain, component: int, work: float, found: Array, *goal: Goal
    ) -> Array:
        """Run the kernel, and step in where it stops. Exact arithmetic may do that much `work`."""
        if exact := found.dtype == object:
            loop, usual = kernel.loop, int((work or 10**8) * self.outcome_count)
        else:
            largest = np.diff(chain.bounds).max(initial=0)
            loop, usual = kernel.suited_to(self.outcome_count * (20 + largest)), _SPARSE_STEPS
        budget, is_solved = usual, False
        for _ in range(10_000):
            component, status = loop(chain, component, is_solved, budget, *goal, found)
            if status == DONE and (exact or np.isfinite(found).all()):
                return found
            if status != TOO_DENSE:
                break
            if exact:
                raise limits.EXACT_WORK.error()
            is_solved = self._solve_by_krylov(chain, component, found, *goal)
            budget = usual if is_solved else 2**62
        raise Unsolved(self.where(max(status, 0)))

    def _solve_by_krylov(self, chain: Chain, component: int, found: Array, *goal: Goal) -> bool:
        """Solve one component's equations by BiCGSTAB, if that converges to the last digits."""
        members = chain.order[chain.bounds[component] : chain.bounds[component + 1]]
        rows, outside = self.links(chain.share)[members].astype(np.longdouble), found.copy()
        matrix, outside[members] = sparse.diags_array(rows.sum(axis=1)) - rows[:, members], 0
        if goal:
            known = rows @ outside + np.bincount(self.owner, chain.share * goal[0].reward)[members]
        else:
            matrix, known = matrix.T, found[members]
        solution, floats = np.zeros(len(members), np.longdouble), matrix.astype(float)
        for _ in range(6):
            residual = (known - matrix @ solution).astype(float)
            size = abs(residual).max() or 1
            step, has_failed = linalg.bicgstab(floats, residual / size, rtol=1e-7, maxiter=5000)
            solution += size * step
            if not has_failed and size * abs(step).max() <= 1e-14 * abs(solution).max():
                found[members] = solution
                for each in goal:  # Its error is not in proportion to each value.
                    each.noise[:] = each.noise.clip(1e-15 * float(abs(solution).max()))
                return True
        return False


def _ranges(begins: Array, ends: Array) -> Array:
    """The integers of each range, end to end."""
    sizes = (ends - begins).astype(int)
    return np.asarray(np.arange(sizes.sum()) + (ends - sizes.cumsum()).repeat(sizes))
