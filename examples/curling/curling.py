from fractions import Fraction

AVERAGE = Fraction("0.30"), Fraction("0.12")  # The opponent's `two` and `steal`.
OTHER = {"us": "them", "them": "us"}

State = tuple[int, str, str]
Moves = dict[str, dict[tuple[int, State], Fraction]]


def plans(house: str, two: Fraction, steal: Fraction) -> dict[str, dict[int, Fraction]]:
    """What each plan scores for the side with the hammer. A crowded house raises the stakes."""
    crowding = 2 if house == "crowded" else 1
    two, steal, forced = two * (1 + crowding) / 2, steal * crowding, Fraction(crowding, 5)
    return {
        "blank": {0: 1 - forced - steal / 2, 1: forced, -1: steal / 2},
        "attack": {2: two, 1: 1 - two - steal, -1: steal},
    }


def moves(score: int, left: int, hammer: str, house: str, two: Fraction, steal: Fraction) -> Moves:
    """Your score is your lead. In each end, the side without the hammer, the last stone, keeps the
    house clean or crowds it with guards. The other side then plays to blank the end, or attacks.
    Whoever scores gives up the hammer. With no ends left, a tie goes on to extra ends."""
    if left == 0 and score != 0:
        return {}
    if house == "empty":
        return {
            "clean": {(0, (left, hammer, "clean")): Fraction(1)},
            "guards": {(0, (left, hammer, "crowded")): Fraction(1)},
        }

    def outcome(points: int) -> tuple[int, State]:
        change = points if hammer == "us" else -points
        return change, (max(left - 1, 0), OTHER[hammer] if points > 0 else hammer, "empty")

    choices = plans(house, two, steal) if hammer == "us" else plans(house, *AVERAGE)
    return {
        plan: {outcome(points): chance for points, chance in chances.items()}
        for plan, chances in choices.items()
    }


def mover(hammer: str, house: str) -> int:
    """The side without the hammer opens each end, and the side with it answers."""
    side = OTHER[hammer] if house == "empty" else hammer
    return 0 if side == "us" else 1


def by_the_book(score: int, house: str) -> str:
    """Plays safe when ahead, and otherwise takes risks."""
    safe, risky = ("clean", "guards") if house == "empty" else ("blank", "attack")
    return safe if score > 0 else risky
