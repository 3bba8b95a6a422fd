"""A game's chances and payoffs as the numbers that `bellman` works in: floats, or exact."""

from fractions import Fraction
from math import lcm
from typing import Any, NamedTuple

import numpy as np

from coingame._game.game import Game, target_of
from coingame._game.moves import Array
from coingame._reading import limits
from coingame._solving.general.graph import Menus, Stage, Tree
from coingame._solving.jit import Function, Kernel
from coingame._solving.plain.kernels import TIE

_LONGEST_SCALE = 2**4096


class Arithmetic(NamedTuple):
    """Exact numbers are numerators: each stage multiplies their denominator by `scale`."""

    menus: Menus
    weights: Array  # By outcome.
    payoffs: list[Array]  # By final position: the payoff, and that less the highest payoff.
    wins: list[Array]  # Likewise: 1 for a win or else 0, and that less 1.
    tie: float
    cancelling: float  # What payoffs of both signs can add to the size of a sum's terms.
    scale: int = 1
    payoff_scale: int = 1


def arithmetic(game: Game, tree: Tree, exact: bool) -> Arithmetic:
    top, bottom = max(tree.payoffs), min(tree.payoffs)
    payoffs = tree.payoffs, [payoff - top for payoff in tree.payoffs]
    won = (
        (tree.final_scores() > target_of(game).floor).astype(int).astype(object if exact else float)
    )
    if exact:
        limits.EXACT_WORK.check(exact_work(tree))
        scale, unit = _scale(tree.chances), _scale(tree.payoffs)
        chances, rows = _numerators(tree.chances, scale), [_numerators(p, unit) for p in payoffs]
        precision: tuple[Any, ...] = 0, 0, scale, unit
    else:
        chances, rows = np.array(tree.chances, float), [np.array(p, float) for p in payoffs]
        precision = TIE, 2 * max(0.0, -float(bottom))
    rows = [row[tree.payoff_at] for row in rows]
    return Arithmetic(tree.menus, chances[tree.menus.chance], rows, [won, won - 1], *precision)


def exact_work(tree: Tree) -> float:
    """In the units of `limits.EXACT_WORK`."""
    scale = _scale(tree.chances)
    digits = max(c.denominator.bit_length() for c in tree.chances) if scale == 1 else 0
    bits = max(1000, len(tree.stages) * max(scale.bit_length(), digits))
    return sum(stage.terms for stage in tree.stages) * bits * (50 if digits > 1 else 3)


def _scale(numbers: list[Fraction]) -> int:
    """A common denominator, or 1 if they are so unlike that Fractions are the quicker."""
    scale = 1
    for denominator in {number.denominator for number in numbers}:
        if (scale := lcm(scale, denominator)) > _LONGEST_SCALE:
            return 1
    return scale


def _numerators(numbers: list[Fraction], scale: int) -> Array:
    scaled = (number * scale for number in numbers)
    return np.array([int(n) if n.denominator == 1 else n for n in scaled], object)


def run(
    kernel: Kernel, loop: Function, menus: Menus, weights: Array, stage: Stage, options: Array,
    *rest: Any,
) -> None:  # fmt: skip
    """Compiled for floats. Python runs the same loop on exact numbers, and reads views faster."""
    indices = stage.menus, stage.layer.offsets - stage.lowest, options
    if weights.dtype == object:
        views: list[Any] = [part.data for part in menus]
        loop(Menus(*views), weights, *(part.data for part in indices), *rest)
    else:
        kernel.suited_to(stage.terms)(menus, weights, *indices, *rest)
