"""The value of a position and of each of its moves, which moves are best, and false ties.

A *false tie* is between moves that floats cannot tell apart, though one of them is better.
It never changes the value, but the tie rule may pick the worse move, and so change how games end.
Each engine finds the positions that are in *doubt* of one, and *settles* them in exact arithmetic
if that is quick. What is left matters only if play is likely to come there.
"""

from collections.abc import Callable
from fractions import Fraction
from functools import cache
from typing import Any, NamedTuple, cast

import numpy as np

from coingame._game.moves import Array
from coingame._solve.bellman import reach_chances
from coingame._solve.jit import TIE
from coingame._solve.protocol import MDP, Solved, Solver, Stage, turn_of
from coingame._solve.vectors import Payoffs, TabularPolicy

PRECISION = 1e-10  # What we promise of a float value, relative to its `magnitude`.
FAINT = 1e-280  # Below this, floats lose their precision.
UNLIKELY = 1e-12  # What happens less often than this moves no figure.
UNSETTLED = (
    "floats cannot tell some moves apart here, and the game is too large to settle that unasked, "
    "so optimal play's moves, chances, mean and spread may differ from exact mode's; its value "
    "does not"
)


class Value(NamedTuple):
    value: float | Fraction
    shortfall: float | Fraction  # The highest payoff less the value.
    magnitude: float | Fraction  # What the value's rounding error is in proportion to.

    def smaller_tail(self) -> float:
        """With the article's payoff, about the smaller of the chances of winning and of losing."""
        return min([1.0, *(float(part) for part in (self.magnitude, self.shortfall) if part)])


def game_value(solver: Solver) -> Value:
    """The value of the game, under best play."""
    return value_at(solver.find(turn_of(solver.mdp.game, 0), [solver.mdp.start]))


def value_at(found: Solved) -> Value:
    """The value of one position, under best play."""
    solver, step, stage, banked = found
    values, payoffs = solver.values(step), solver.mdp.payoffs
    (value,), (shortfall,) = (vector.at(stage.ids).tolist() for vector in values[:2])
    if solver.exact:
        value, shortfall = (Fraction(part, values.denominator) for part in (value, shortfall))
    elif shortfall < abs(value):
        value = float(payoffs.highest) - shortfall
    rounding = 1e-14 * payoffs.cancellation  # What is left where large terms cancel.
    value += banked
    return Value(value, shortfall, abs(float(value)) + rounding / PRECISION)


def move_values(found: Solved) -> tuple[Array, Array]:
    """By move, its value with best play after it, and its loss to its side, against the best.

    A loss is 0 for the best moves, and for no others. Settled ties have exact losses.
    """
    solver, step, stage, _ = found
    following, payoffs, sign = solver.values(step + 1), solver.mdp.payoffs, _signs(stage)
    values, shortfalls = _worths(found), stage.expect(following.shortfall)
    best_value = sign * _for_each_move(stage, np.maximum, sign * values)
    least_shortfall = sign * _for_each_move(stage, np.minimum, sign * shortfalls)
    is_near_top = least_shortfall < abs(best_value) + (0 if solver.exact else payoffs.cancellation)
    losses = sign * np.where(is_near_top, shortfalls - least_shortfall, best_value - values)
    best = best_moves(stage, values, shortfalls.take, payoffs)
    if solver.exact:
        unit = following.denominator * solver.mdp.scale
        values, losses = ((part / unit).astype(float) for part in (values, losses))
    else:
        values = more_precise(values, shortfalls, payoffs)
    losses = np.maximum(losses, np.nextafter(0, 1))
    losses[best] = 0
    tied = stage.ids[np.diff(np.searchsorted(best, stage.first_move)) > 1]
    if len(tied) and (settled := solver.settling(Solved(solver, step, stage.only(tied)))):
        _, exact = move_values(settled)
        redone = np.isin(stage.ids, settled.stage.ids).repeat(np.diff(stage.first_move))
        losses[redone] = np.where((losses[redone] == 0) | (exact == 0), exact, losses[redone])
    return values + float(found.banked), losses


def _worths(found: Solved) -> Array:
    """By move, the mean value that follows it, and whatever it pays at once."""
    following = found.solver.values(found.step + 1).value
    means, stage = found.stage.expect(following), cast(Any, found.stage)
    return means if found.solver.mdp.game.turns else means + stage.gains(means.dtype)


def _signs(stage: Stage) -> Array:
    """By move, 1 if it is the player's, and -1 if it is the opponent's."""
    return np.where(stage.theirs, -1, 1).repeat(np.diff(stage.first_move))


def exact_move_values(found: Solved) -> list[Fraction]:
    """By move, its value as a Fraction, from an exact solver."""
    unit = found.solver.values(found.step + 1).denominator * found.solver.mdp.scale
    return [Fraction(value, unit) + found.banked for value in _worths(found).tolist()]


def more_precise(values: Array, shortfalls: Array, payoffs: Payoffs) -> Array:
    """Float values, taken from their shortfalls where those are the smaller."""
    return np.where(shortfalls < abs(values), float(payoffs.highest) - shortfalls, values)


def best_moves(
    stage: Stage, values: Array, shortfalls_of: Callable[[Array], Array], payoffs: Payoffs
) -> Array:
    """The indices, in arrays by move, of the moves that are best for the side that is to move.

    `shortfalls_of` is given only the moves that tie in value, which are often few.
    """
    side = _signs(stage)
    moves, _ = highest(stage, np.arange(len(values)), side * values, payoffs.cancellation)
    moves, _ = highest(stage, moves, -side[moves] * shortfalls_of(moves))
    return moves


def highest(stage: Stage, moves: Array, merits: Array, slack: float = 0) -> tuple[Array, Array]:
    """Of `moves`, those that tie for their position's highest merit, and that merit by position.

    Floats tie if they are within TIE times the merit plus `slack`.
    """
    bounds = np.searchsorted(moves, stage.first_move)
    enough = top = np.maximum.reduceat(merits, bounds[:-1])
    if merits.dtype != object:
        enough = top - TIE * abs(top) - TIE * slack
    return moves[merits >= enough.repeat(np.diff(bounds))], top


def _for_each_move(stage: Stage, best: np.ufunc, by_move: Array) -> Array:
    """By move, the best entry of its position."""
    first_move = stage.first_move
    return best.reduceat(by_move, first_move[:-1]).repeat(np.diff(first_move))


def avoids_doubt(
    mdp: MDP,
    policy: TabularPolicy,
    doubtful: Callable[[int, Array], Array],
    value: Callable[[], Value],
) -> bool:
    """Whether play is unlikely to meet a position that `doubtful` marks among a step's ids.

    If wins or defeats are rare, that must be unlikely even in proportion to their chance.
    """
    chance, enough = 0.0, cache(lambda: UNLIKELY * value().smaller_tail())
    for step, reach in zip(range(len(mdp.stages)), reach_chances(mdp, policy), strict=False):
        chance += reach.at(ids := reach.nonzero())[doubtful(step, ids)].sum()
        if chance and chance > enough():
            return False
    return True
