from collections.abc import Iterator
from fractions import Fraction


def shots(two: Fraction, three: Fraction) -> dict[str, dict[int, Fraction]]:
    """Each turn you shoot for two points, and score them with chance `two`, or for three, with
    chance `three`. A miss scores nothing. The teams' chances are made up."""
    return {"two": {2: two, 0: 1 - two}, "three": {3: three, 0: 1 - three}}


def doubling() -> Iterator[dict[str, int]]:
    """Ever longer games, with as many coins as turns."""
    for power in range(1, 7):
        yield {"turns": 2**power, "max_coins": 2**power}
