"""Play one game with the best policy of another."""

from collections.abc import Mapping, Sequence
from functools import lru_cache
from typing import Any

import numpy as np

from coingame._game.answers import in_words
from coingame._game.changes import changed
from coingame._game.game import first_state, is_plain
from coingame._game.moves import Array, Move
from coingame._game.states import Position, place
from coingame._reading import limits
from coingame._reading.errors import InputError, quoted
from coingame._solving.advice import chosen_moves
from coingame._solving.doubts import avoids_doubt
from coingame._solving.endings import evaluate
from coingame._solving.engines import best_play_name, solver_for, variant
from coingame._solving.policy import Profile, TabularPolicy
from coingame._solving.protocol import Solver, Stage, turn_of
from coingame._solving.tabulate import against_opponent, tabulate

_LENDERS_KEPT = 4


class OptimalFor:
    """The strategy that is best in a game with these `changes`."""

    reference = "optimal_for"  # For messages.

    def __init__(self, changes: Mapping[str, Any]) -> None:
        self._changes = changes
        self._solver_for = lru_cache(_LENDERS_KEPT)(solver_for)  # Games of a grid often share one.

    def lender(self, solver: Solver) -> Solver:
        return self._solver_for(changed(solver.mdp.game, self._changes), exact=solver.exact)


def borrow(solver: Solver, lender: Solver) -> Profile:
    """The lender's best policy, written out for the game of `solver`.

    The lender leaves alone the false ties that its own play avoids. Play in this game may meet
    them, and then the lender is solved again exactly, if that is quick.
    """
    game, made_for = solver.mdp.game, lender.mdp.game
    if made_for.turns != game.turns:
        raise InputError(f"it is for {made_for.turns} turns, and not {game.turns}; keep the turns")
    if first_state(made_for) is not None and first_state(game) is None:
        raise InputError("the policy needs its state, which this game lacks; give both a state")
    profile = _translated(solver, lender)
    if _avoids_doubt(solver, lender, profile):
        return profile
    if lender.mdp.exact_work > limits.SETTLING_WORK:
        return profile._replace(settled=False)
    return _translated(solver, variant(lender, lender.ties, exact=True))


def _translated(solver: Solver, lender: Solver) -> Profile:
    def choose(turn: int, positions: list[Position], allowed: list[Sequence[Move]]) -> list[Any]:
        moves = chosen_moves(lender.find(turn, _as_seen_by(lender, positions)))
        for here, move, ours in zip(positions, moves, allowed, strict=True):
            if move is None:
                raise InputError(
                    f"at {place(turn, *here)} its own game is over, so it has no move; "
                    "give the policy's game a move wherever this one has any"
                )
            if move not in ours and str(move) not in ours:
                raise InputError(
                    f"at {place(turn, *here)}: the move {quoted(move)} is not allowed in this "
                    f"game, which has {in_words(ours)}; give the policy's game only those moves"
                )
        return moves

    def policy_against(opponent: TabularPolicy | None) -> TabularPolicy:
        if _are_laid_out_alike(solver, lender):
            return lender.policy
        return tabulate(solver.mdp, choose, opponent)

    return against_opponent(solver, best_play_name(lender), policy_against)


def _avoids_doubt(solver: Solver, lender: Solver, profile: Profile) -> bool:
    mdp, are_alike = solver.mdp, _are_laid_out_alike(solver, lender)

    def doubtful(step: int, stage: Stage) -> Array:
        if are_alike:
            return lender.doubtful(step, stage.ids)
        lists = stage.move_lists.tolist()
        asked = np.array([bool(mdp.labels[i]) and not stage.is_reply for i in lists], bool)
        if asked.any():
            positions = _as_seen_by(lender, stage.only(stage.ids[asked]).positions())
            found = lender.find(turn_of(mdp.game, step), positions)
            asked[asked] = found.solver.doubtful(found.step, found.stage.ids)
        return asked

    return avoids_doubt(mdp, profile, doubtful, lambda: evaluate(mdp, profile).value())


def _are_laid_out_alike(one: Solver, other: Solver) -> bool:
    """Then a position has the same id in both games, and a move the same index."""
    if not is_plain(one.mdp.game) or not is_plain(other.mdp.game):
        return False
    return list(one.mdp.labels[0]) == list(other.mdp.labels[0])


def _as_seen_by(lender: Solver, positions: list[Position]) -> list[Position]:
    """A policy for a game with no state ignores the state."""
    made_for = lender.mdp.game
    if first_state(made_for) is None:
        return [(score, None) for score, _ in positions]
    for _, state in positions if made_for.coin_budget is not None else []:
        if not isinstance(state, int) or state < 0:
            raise InputError(
                f"the state {quoted(state)} is not a count of coins; use a policy with no budget"
            )
    return positions
