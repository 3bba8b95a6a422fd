"""Best play with no last turn: the best of the ways to play that end the game.

The player starts with moves that force an end, and both sides improve in floats. Moves that floats
cannot tell apart may be played very many times, so here a false tie could move the value. Such ties
are settled exactly if that is quick, and otherwise by solving again for what rounding hid.
"""

from contextlib import suppress
from typing import Any

import numpy as np

from coingame._game.game import target_of
from coingame._game.moves import Array
from coingame._reading import limits
from coingame._reading.errors import InputError
from coingame._solve.general.endless import EndlessStage, Unsolved
from coingame._solve.general.graph import BestPlay, GameGraph
from coingame._solve.general.loops import BARRED, Chain
from coingame._solve.values import best_moves, highest
from coingame._solve.vectors import MOVE, ValueFunction, Vector

_FAR = 10**300  # The shortfall of every value, as points may add to the highest payoff.
_FAINTEST, _MOST_TIES = 1e-24, 1e13  # The least gain that refining sees, and how often it may hide.


def best_play(graph: GameGraph, ties: str, exact: bool) -> BestPlay:
    search = _Search(graph)
    is_solved = search.solve_in_floats() and not exact
    if is_solved and search.has_ties():
        with suppress(limits.PastLimit):  # Long Fractions are slower than `exact_work` supposes.
            search.solve_exactly(limits.SETTLING_WORK / 10)
        is_solved = search.is_exact or search.refine()
    try:
        if not is_solved:
            search.solve_exactly(limits.EXACT_WORK.most)
    except limits.PastLimit:
        if exact:
            raise
        raise InputError("the game ends too rarely for floats, and is large; shrink it") from None
    doubts = search.break_ties(ties) if search.has_ties() else []
    kind = object if exact else float
    values = Vector(0, search.values.astype(kind))
    function = ValueFunction(values, Vector(0, np.full(len(search.values), _FAR, kind)))
    moves = np.flatnonzero(search.chain.share) - search.stage.first_move[:-1]
    return BestPlay([function] * 2, [moves.astype(MOVE)], doubts, search.is_exact and not exact)


class _Search:
    """Both sides' moves so far, as the shares of `chain`, and their `values`."""

    def __init__(self, graph: GameGraph) -> None:
        (stage,) = graph.stages
        assert isinstance(stage, EndlessStage)
        self.graph, self.stage, self.is_exact = graph, stage, False
        self.sign = np.where(stage.theirs, -1, 1)
        every = np.ones(len(stage.owner), bool)
        ends, self._forcing = stage.force_end(0 * every, ~stage.theirs, stage.cells)
        if not ends.all():
            stuck = np.flatnonzero(~ends)
            where = stage.where(stuck[stage.components(every)[stuck].argmin()])
            raise InputError(
                f"{where}: you cannot force the game to end from there; have `moves` give {{}} "
                "where it is over, or give a number of turns"
            )
        self.chain = stage.chain(every.astype(float), every, stage.cells)
        self.chain = self._playing(self._forcing, float)

    def _playing(self, moves: Array, kind: Any) -> Chain:
        shares = np.zeros(len(self.stage.owner), kind)
        shares[moves] = 1
        return self.chain._replace(share=shares, chance=self.stage.table.weights(kind))

    def _optimise(self, chain: Chain, work: float = 0) -> None:
        stage, payoffs, kind = self.stage, self.graph.payoffs, chain.share.dtype
        goal = stage.goal(self.sign, stage.gains(kind), payoffs.cancellation)
        try:
            self.values = stage.iterate(chain, goal, stage.paid(payoffs, kind), work)
        except Unsolved as error:
            if goal.reward.max() <= 0:
                raise
            raise InputError(
                f"{error.args[0]}: points can be gained for ever from there; end the game, or give "
                "a number of turns"
            ) from None
        self.chain, self.is_exact = chain, kind == np.dtype(object)
        worths = stage.expect(Vector(0, self.values)) + goal.reward
        self.tied = chain.share.astype(bool)
        self.tied[best_moves(stage, worths, np.zeros_like, payoffs)] = True

    def has_ties(self) -> bool:
        return bool(self.tied.sum() > len(self.sign))

    def solve_in_floats(self) -> bool:
        try:
            self._optimise(self.chain)
        except Unsolved:
            self.chain = self._playing(self._forcing, float)
            return False
        return True

    def solve_exactly(self, most_work: float) -> None:
        """From the moves found in floats, this mostly takes one elimination."""
        if (spare := most_work / self.graph.exact_work) < 1:
            raise limits.EXACT_WORK.error()
        self._optimise(self._playing(np.flatnonzero(self.chain.share), object), spare)

    def _steps(self) -> tuple[Array, Array]:
        """By move, what it adds to the value on average, and the mean size of its terms."""
        stage, edges = self.stage, self.stage.table.edges
        before = self.values[stage.owner].repeat(np.diff(edges.first_outcome))
        terms = stage.table.float_weights * (self.values[edges.node] - before)
        mean, size = (np.add.reduceat(t, edges.first_outcome[:-1]) for t in (terms, abs(terms)))
        return mean + stage.gains(), size + abs(stage.gains())

    def refine(self) -> bool:
        """Solve the game that pays each move's `_steps`, to find gains that rounding hid.

        False if ties are met so often that even this could miss one that counts.
        """
        stage, paid = self.stage, self.graph.payoffs
        scale, sign = abs(self.values).max(), self.sign.copy()
        if not paid.largest_gain:  # A side that has all but its best payoff can gain nothing.
            best = np.where(sign > 0, float(paid.highest), float(min(paid.amounts)))
            sign[abs(best - self.values) <= 1e-11 * scale] = 0
        sign[np.bincount(stage.owner, self.tied) < 2] = 0
        if not sign.any():
            return True
        gains, sizes = self._steps()
        counting = stage.goal(0 * sign, abs(sign[stage.owner]).astype(float))
        seeking = stage.goal(sign, gains)._replace(noise=1e-14 * sizes + _FAINTEST * scale)
        with suppress(Unsolved):
            if stage.iterate(self.chain, counting, np.zeros(len(sign))).max() <= _MOST_TIES:
                stage.iterate(self.chain, seeking, np.zeros(len(sign)))
                return self.solve_in_floats()
        self.chain = self._playing(self._forcing, float)
        return False

    def break_ties(self, ties: str) -> list[Array]:
        """Play the tie rule's moves, but for any that loop. Returns the doubts."""
        stage, tied, kind, found = self.stage, self.tied, self.values.dtype, self.chain
        moves = np.flatnonzero(self.chain.share)
        if stage.theirs.any():
            ends, replies = self._ending([tied], tied, stage.theirs, False)
            self._refuse_a_stand_off(tied & ~ends[stage.owner])
            moves = np.where(stage.theirs & ends, replies, moves)
        preferred = [tied]
        if ties == "win" and self.graph.game.has_target and stage.table.has_score:
            won = (stage.scores > target_of(self.graph.game).floor).astype(int).astype(kind)
            goal = stage.goal(~stage.theirs, np.zeros(len(tied), kind))._replace(allowed=tied)
            wins = Vector(0, stage.iterate(self._playing(moves, kind), goal, won))
            candidates = np.flatnonzero(tied)
            best, _ = highest(stage, candidates, stage.expect(wins, candidates))
            preferred.insert(0, np.isin(np.arange(len(tied)), best))
        _, own = self._ending(preferred, np.ones_like(tied), ~stage.theirs, ties == "most")
        self.chain = self._playing(np.where(stage.theirs, moves, own), kind)
        return [] if self.is_exact else self._doubts(found)

    def _ending(
        self, sets: list[Array], others: Array, ours: Array, is_last: bool
    ) -> tuple[Array, Array]:
        """`force_end` against `others`, with the first set's usual moves and then each set's."""
        stage, usual = self.stage, np.zeros_like(others)
        listed = np.flatnonzero(sets[0])
        bounds = listed.searchsorted(stage.first_move)
        usual[listed[bounds[1:] - 1 if is_last else bounds[:-1]]] = True
        ranks = np.select([usual, *sets], range(1 + len(sets)), BARRED)
        ranks = np.where(ours[stage.owner], ranks, np.where(others, 0, BARRED))
        # A position that only leads to a loop keeps its usual move, as the loop is broken first.
        return stage.force_end(ranks, ours, stage.components(ranks == 0))

    def _refuse_a_stand_off(self, moves: Array) -> None:
        """Refuse if these tied moves can go on for ever, and the opponent loses by stopping."""
        stage, edges, count = self.stage, self.stage.table.edges, -1
        while count != (count := moves.sum()) and count:
            labels = stage.components(moves)
            stays = labels[edges.node] == labels[stage.owner].repeat(np.diff(edges.first_outcome))
            moves = moves & np.logical_and.reduceat(stays, edges.first_outcome[:-1])
        losing = ~self.tied & stage.theirs[stage.owner]
        if len(stuck := np.intersect1d(stage.owner[moves], stage.owner[losing])):
            raise InputError(
                f"{stage.where(stuck[0])}: neither side gains by ending the game from there; add a "
                "rule that ends such a stand-off, or give a number of turns"
            )

    def _doubts(self, found: Chain) -> list[Array]:
        """Where tied moves are not plainly alike. If the tie rule loses value, keep to `found`."""
        stage, sizes = self.stage, self._steps()[1]
        goal = stage.goal(0 * self.sign, stage.gains())
        values = stage.paid(self.graph.payoffs, float)
        with suppress(Unsolved):
            stage.iterate(self.chain, goal, values)
        sizes = np.where(self.tied & (sizes > 0), sizes, np.nan)
        most, least = (f.reduceat(sizes, stage.first_move[:-1]) for f in (np.fmax, np.fmin))
        doubts = most - least > 1e-9 * most
        if not abs(values - self.values).max() <= 2e-11 * abs(self.values).max():
            doubts, self.chain = doubts | (np.bincount(stage.owner, self.tied) > 1), found
        return [doubts] if doubts.any() else []
