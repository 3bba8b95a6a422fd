from collections.abc import Iterator
from fractions import Fraction


def shots(two: Fraction, three: Fraction) -> dict[str, dict[int, Fraction]]:
    """Each possession is a shot for two points or for three, at the team's made-up rates."""
    return {"two": {2: two, 0: 1 - two}, "three": {3: three, 0: 1 - three}}


def doubling() -> Iterator[dict[str, int]]:
    """Ever longer games, with as many coins as turns."""
    for power in range(1, 7):
        yield {"turns": 2**power, "max_coins": 2**power}
