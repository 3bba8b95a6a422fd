import math

from coingame import Game


def careful(game: Game, turn: int, score: int) -> int:
    """Flip only as many coins as it would take to pass the target."""
    needed = math.floor(game.target) + 1 - score
    return max(0, min(needed, game.max_coins or 0))
