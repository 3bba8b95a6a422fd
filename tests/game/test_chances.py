"""The quick ways to a game's exact chances give what the plain way does."""

import math
import random
from fractions import Fraction

import numpy as np
import pytest

import oracle
from coingame import Game, InputError, solve
from coingame._game.chances import Binomial, checked_chances, exact_ratios, summing_to_one


def test_floats_stand_for_the_same_fractions_in_bulk_as_one_by_one():
    dice, moves = random.Random(1), []
    for _ in range(3000):
        below = int(10 ** dice.uniform(0.4, 6.3))
        near = dice.randrange(1, below) / below + dice.uniform(-3e-15, 3e-15)
        far, tiny = dice.random(), math.exp(-dice.uniform(0, 740))
        moves += [(near, 1 - near), (far * near, 1 - far * near), (1 - tiny, tiny)]
        moves.append((near, far * (1 - near), (1 - far) * (1 - near)))
    expected = [chance for move in moves for chance in summing_to_one(move)]
    assert 1000 < sum(chance.denominator < 10**7 for chance in expected) < len(expected) / 2
    ratios = exact_ratios([checked_chances(move) for move in moves])
    assert [Fraction(*ratio) for ratio in ratios] == expected


@pytest.mark.parametrize("p_heads", ["0", "1", "1/2", "11/20"])
@pytest.mark.parametrize("coins", [0, 1, 7])
def test_binomials(coins, p_heads):
    expected = [p for _, p in sorted(oracle.flips(coins, Fraction(p_heads)).items()) if p]
    binomial = Binomial(coins, Fraction(p_heads))
    assert [Fraction(*ratio) for ratio in binomial.ratios()] == expected
    assert len(binomial) == len(expected)


@pytest.mark.parametrize("given", [lambda moves: moves, lambda moves: lambda: moves])
def test_rounding_in_floats_is_forgiven_and_no_more(given):
    def value(*chances):
        moves = {"a": dict(zip((-1, 2, 0), chances, strict=True))}
        return solve(Game(turns=1, moves=given(moves))).value

    assert value(0.8, 0.2, 1 - 0.8 - 0.2) == 0.2
    weights = np.float32([1, 2, 9])
    for single in weights / weights.sum(), (weights / weights.sum()).tolist():
        assert value(*single) == pytest.approx(1 / 6, rel=1e-6)
    for wrong in (0.8, 0.2 + 1e-9, -1e-9), (0.8, 0.2, 2e-6), np.float32([0.8, 0.2, 1e-5]):
        with pytest.raises(InputError, match=r"not from 0 to 1|not exactly 1"):
            value(*wrong)
    with pytest.warns(UserWarning, match="scaled"):
        assert value("0.11111111", "0.33333333", "0.55555555") == pytest.approx(1 / 3, rel=1e-15)
