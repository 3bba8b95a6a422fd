from coingame import Game


def hedge(game: Game, turn: int, score: int) -> int | dict[int, float]:
    """Stop above the target. Within two points of a win, flip 4 or 10 coins, with equal chance.
    Otherwise flip 10."""
    if score > game.target:
        return 0
    return {4: 0.5, 10: 0.5} if score + 2 > game.target else 10


def react(game: Game, turn: int, score: int) -> int:
    """Flip 10 coins when behind, and otherwise 2."""
    return 10 if score < 0 else 2
