from coingame import Game


def last_minute(game: Game, turn: int, score: int) -> str:
    """Pulls the goalie when behind in the last six turns, which are the last minute."""
    return "pull" if score < 0 and game.turns - turn < 6 else "keep"
