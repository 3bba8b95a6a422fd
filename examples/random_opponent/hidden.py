from fractions import Fraction
from math import comb

from coingame import Game


def against_hidden_tosses(game: Game, score: int) -> Fraction:
    """The opponent gains 0 or 1 a turn, with equal chance, and shows the total only at the end.
    An ending is worth your chance of being above that total, with a draw counted as half."""
    chances = [Fraction(comb(game.turns, total), 2**game.turns) for total in range(game.turns + 1)]
    return sum(
        (
            chance * ((score > total) + game.draw_value * (score == total))
            for total, chance in enumerate(chances)
        ),
        Fraction(0),
    )
