"""The quick ways to a game's exact chances give what the plain way does."""

import math
import random
from fractions import Fraction

import pytest

import oracle
from coingame._game.chances import Binomial, checked_chances, exact_ratios, summing_to_one
from coingame._reading.numerals import computed


def test_floats_stand_for_the_same_fractions_in_bulk_as_one_by_one():
    dice, moves = random.Random(1), []
    for _ in range(3000):
        below = int(10 ** dice.uniform(0.4, 6.3))
        near = dice.randrange(1, below) / below + dice.uniform(-3e-15, 3e-15)
        far, tiny = dice.random(), math.exp(-dice.uniform(0, 740))
        moves += [(near, 1 - near), (far * near, 1 - far * near), (1 - tiny, tiny)]
        moves.append((near, far * (1 - near), (1 - far) * (1 - near)))
    expected = [chance for move in moves for chance in summing_to_one(map(computed, move))]
    assert 1000 < sum(chance.denominator < 10**7 for chance in expected) < len(expected) / 2
    ratios = exact_ratios([checked_chances(move)[1] for move in moves])
    assert [Fraction(*ratio) for ratio in ratios] == expected


@pytest.mark.parametrize("p_heads", ["0", "1", "1/2", "11/20"])
@pytest.mark.parametrize("coins", [0, 1, 7])
def test_binomials(coins, p_heads):
    expected = [p for _, p in sorted(oracle.flips(coins, Fraction(p_heads)).items()) if p]
    binomial = Binomial(coins, Fraction(p_heads))
    assert [Fraction(*ratio) for ratio in binomial.ratios()] == expected
    assert len(binomial) == len(expected)
