from fractions import Fraction

from coingame import Game

CAP = 250


def bets(score: int) -> dict[int, dict[int, float]]:
    """Your score is your dollars. Bet any whole number of them: you gain that much with chance
    60%, up to a cap of $250, and otherwise lose it. The game ends at $0 or at the cap."""
    if score in (0, CAP):
        return {}
    risky = {bet: {min(bet, CAP - score): 0.6, -bet: 0.4} for bet in range(1, score + 1)}
    return {0: {0: 1}} | risky


def wealth(score: int) -> int:
    """An ending is worth the dollars that you have."""
    return score


def fixed_share(game: Game, turn: int, score: int, share: Fraction) -> int:
    """Bets that share of its dollars: at least one, and no more than would reach the cap."""
    return max(1, min(round(share * score), CAP - score))
