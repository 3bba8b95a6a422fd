GOAL = 100

State = tuple[int, int, int, int]


def moves(who: int, bank: int, rival: int, pot: int) -> dict[str, dict[tuple[int, State], float]]:
    """Roll a die, or hold. A 2 to 6 goes into the pot, and a 1 empties it and passes the die.
    Holding banks the pot, and passes the die. The first to 100 wins. `bank` is the mover's, and
    `rival` is the other side's."""
    if bank + pot >= GOAL:
        return {}
    roll = {(0, (who, bank, rival, pot + face)): 1 / 6 for face in range(2, 7)}
    return {
        "roll": roll | {(0, (1 - who, rival, bank, 0)): 1 / 6},
        "hold": {(0, (1 - who, rival, bank + pot, 0)): 1},
    }


def mover(who: int) -> int:
    """Whoever has the die moves: you if `who` is 0."""
    return who


def won(who: int) -> int:
    """It is 1 if you got there first, and otherwise 0."""
    return 1 - who


def hold_at_20(pot: int) -> str:
    """Holds once the pot has 20."""
    return "hold" if pot >= 20 else "roll"
