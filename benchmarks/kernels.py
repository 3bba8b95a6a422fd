"""CPU time of solve, evaluate and simulate, as ratios to general tools and to each other."""

import math
import tempfile
import time
from collections.abc import Callable, Iterator
from fractions import Fraction
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np

import peers
from coingame import Game, Policy, evaluate, simulate, solve

Row = tuple[str, ...]
Work = Callable[[], Any]
HALF = Fraction(1, 2)
GAMES = 10**6
SIZES = (100, 50), (1000, 10), (200, 100)
PEER_COLUMNS = "work", "CPU time", "peer", "peer's time", "speed-up", "value alone", "its speed-up"


def timed(work: Work) -> tuple[float, Any]:
    """The least CPU time over half a second of repeats, and the result."""
    times: list[float] = []
    while sum(times) < 0.5:
        start = time.process_time()
        result = work()
        times.append(time.process_time() - start)
    return min(times), result


def race(*sides: Work) -> list[tuple[float, Any]]:
    """Rounds in turn, so that neither warm-up nor a busy spell falls on one side."""
    rounds = [[timed(work) for work in sides]]
    while len(rounds) < 4 and sum(timings[-1][0] for timings in rounds) < 20:
        rounds.append([timed(work) for work in sides])
    return [min(side, key=lambda timing: timing[0]) for side in zip(*rounds, strict=True)]


def milliseconds(seconds: float) -> str:
    return f"{seconds * 1e3:,.1f} ms"


def ratio(seconds: float, other_seconds: float) -> str:
    times = other_seconds / seconds
    return f"{times:,.0f}×" if times >= 10 else f"{times:.2g}×"


def row(work: str, seconds: float, other: str, other_seconds: float) -> Row:
    both = milliseconds(seconds), other, milliseconds(other_seconds)
    return work, *both, ratio(seconds, other_seconds)


def solving(turns: int, cap: int) -> Work:
    return partial(solve, Game(turns=turns, max_coins=cap))


def policy_of(game: Game, exact: bool = False) -> Policy:
    return solve(game, exact=exact).policy


def against_peer(name: str, game: Game, peer_name: str, peer: Work, exact: bool = False) -> Row:
    """`peer` returns the game's value."""
    ours = partial(policy_of, game, exact), partial(solve, game, exact=exact)
    (whole, _), (alone, solution), (theirs, value) = race(*ours, peer)
    assert solution.value == value if exact else math.isclose(solution.value, value, rel_tol=1e-10)
    return *row(name, whole, peer_name, theirs), milliseconds(alone), ratio(alone, theirs)


def simulating(game: Game, games: int = GAMES) -> Work:
    return partial(simulate, game, solve(game).policy, games)


def compared(name: str, work: Work, other_name: str, other: Work) -> Row:
    (seconds, _), (other_seconds, _) = race(work, other)
    return row(name, seconds, other_name, other_seconds)


def against_peers() -> Iterator[Row]:
    yield PEER_COLUMNS
    peers.quantecon_solve(peers.quantecon_model(2, 2), 2, HALF)
    for turns, cap in SIZES:
        peer = partial(peers.quantecon_solve, peers.quantecon_model(turns, cap), turns, HALF)
        game, name = Game(turns=turns, max_coins=cap), f"{turns:,} × {cap}"
        yield against_peer(name, game, "QuantEcon", lambda peer=peer: peer()[0])

    with tempfile.TemporaryDirectory() as folder:
        program = Path(folder, "game.prism")
        program.write_text(peers.prism_program(30, 20))
        peer, game = partial(peers.storm_solve, str(program)), Game(turns=30, max_coins=20)
        yield against_peer("30 × 20, exact", game, "Storm", peer, exact=True)

    _, policy = peers.quantecon_solve(peers.quantecon_model(10, 10), 10, HALF)
    peer = partial(peers.numpy_simulate, policy, HALF, GAMES)
    (ours, sample), (theirs, value) = race(simulating(Game()), peer)
    assert abs(sample.value - value) < 5 / math.sqrt(2 * GAMES)
    yield *row("simulate 10^6 article games", ours, "NumPy's binomial", theirs), "", ""


def raw_bits(per_game_turn: int) -> None:
    stream = np.random.SFC64(1)
    for _ in range(GAMES * 10 * per_game_turn // 64 // 8192):
        stream.random_raw(8192)


def against_ourselves() -> Iterator[Row]:
    yield "baseline", "CPU time", "compared with", "its time", "ratio"
    fair = "10^6 article games", simulating(Game())
    for bits in 16, 64:
        yield compared(f"{bits} raw bits a game-turn", partial(raw_bits, bits), *fair)
    moves = {"timid": {0: 0.9, -1: 0.1}, "bold": {1: 0.45, -1: 0.55}}
    for name, game in ("p_heads 0.55", Game(p_heads=0.55)), ("named moves", Game(moves=moves)):
        yield compared(*fair, name, simulating(game))
    for turns, cap in SIZES:
        game = Game(turns=turns, max_coins=cap)
        evaluating = partial(evaluate, game, solve(game).policy)
        baseline = f"solve, {turns:,} × {cap}", solving(turns, cap)
        yield compared(*baseline, "evaluate", evaluating)
        yield compared(*baseline, "with the policy", partial(policy_of, game))


def at_ten_times_the_size() -> Iterator[Row]:
    yield "work", "CPU time", "at ten times", "its time", "growth"
    for turns, cap in (10_000, 10), (1000, 100):
        yield compared(
            "solve, 1,000 × 10", solving(1000, 10), f"{turns:,} × {cap}", solving(turns, cap)
        )
    few, many = simulating(Game()), simulating(Game(), 10 * GAMES)
    yield compared("simulate 10^6 article games", few, "10^7 games", many)
