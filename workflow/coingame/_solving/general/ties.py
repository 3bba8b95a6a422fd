"""Choose among a wider game's best moves, and find where floats may have made a false tie.

Beside the floats, values are carried modulo a prime. Moves that truly tie have the same residue,
and two that do not have it once in a million.
"""

from collections.abc import Iterator
from fractions import Fraction
from typing import NamedTuple

import numpy as np

from coingame._game.moves import Array
from coingame._solving.arithmetic import Arithmetic
from coingame._solving.bellman import backward, expected, keep_highest
from coingame._solving.general.graph import Stage, Tree

_PRIME = 2**20 - 3  # Small enough for a float to hold each sum of products exactly.


class Choice(NamedTuple):
    stage: Stage
    best: Array  # By option: whether it has the best value,
    finalists: Array  # and whether the tie rule likes it too.
    chosen: Array  # By position.


def choices(tree: Tree, numbers: Arithmetic, ties: str) -> Iterator[Choice]:
    """From the last stage to the first. The opponent takes the first of their best moves."""
    wins = numbers.wins if ties == "win" else []
    for stage, _, _, best in backward(tree, numbers):
        finalists = stage.only(stage.first_of(best)) if stage.is_reply else best.copy()
        wins = [keep_highest(numbers, stage, finalists, row) for row in wins]
        pick = stage.last_of if ties == "most" else stage.first_of
        yield Choice(stage, best, finalists, pick(finalists))


def checked_choices(tree: Tree, floats: Arithmetic, ties: str) -> Iterator[tuple[Array, Array]]:
    """The same choices, each with the positions in which exact arithmetic might differ."""
    weights, ones = _residues(tree.chances)[tree.menus.chance], np.ones(len(floats.weights))
    rows = [_residues(tree.payoffs)[tree.payoff_at], floats.wins[0]][: 1 + (ties == "win")]
    tainted = np.zeros(len(tree.payoff_at), bool)  # A doubt lies ahead, so a residue may be wrong.
    for stage, best, finalists, chosen in choices(tree, floats, ties):
        suspect = np.zeros(len(chosen), bool)
        if tainted.any():
            ahead = expected(tree.menus, ones, stage, best, tainted.astype(float))
            suspect = np.maximum.reduceat(ahead, stage.firsts_among(best)) > 0
        for index, rivals in enumerate([best, finalists][: len(rows)]):
            residues = expected(tree.menus, weights, stage, rivals, rows[index]).astype(np.int64)
            residues, firsts = residues % _PRIME, stage.firsts_among(rivals)
            rows[index] = np.maximum.reduceat(residues, firsts).astype(float)
            suspect |= np.minimum.reduceat(residues, firsts) != rows[index]
        tainted = suspect
        yield chosen, suspect & (stage.first_of(best) != stage.last_of(best))


def _residues(numbers: list[Fraction]) -> Array:
    inverses = {d: pow(d, _PRIME - 2, _PRIME) for d in {number.denominator for number in numbers}}
    return np.array([n.numerator * inverses[n.denominator] % _PRIME for n in numbers], float)
