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
from coingame import Game, evaluate, simulate, solve

Row = tuple[str, ...]
HALF = Fraction(1, 2)
GAMES = 10**6


def timed(work: Callable[[], Any], patience: float = 2.0) -> tuple[float, Any]:
    """The least CPU time over repeats, which leaves out warm-up, and the result."""
    times: list[float] = []
    while sum(times) < patience or (len(times) < 3 and times[0] < 10):
        start = time.process_time()
        result = work()
        times.append(time.process_time() - start)
    return min(times), result


def row(work: str, seconds: float, other: str, other_seconds: float) -> Row:
    ratio = other_seconds / seconds
    shown = f"{ratio:,.0f}×" if ratio >= 20 else f"{ratio:.2g}×"
    return work, f"{seconds * 1e3:,.1f} ms", other, f"{other_seconds * 1e3:,.1f} ms", shown


def against_peers() -> Iterator[Row]:
    yield "work", "CPU time", "peer", "peer's time", "speed-up"
    peers.quantecon_solve(peers.quantecon_model(2, 2), 2, HALF)
    for turns, cap in (100, 50), (1000, 10), (200, 100):
        ours, solution = timed(partial(solve, Game(turns=turns, max_coins=cap)))
        model = peers.quantecon_model(turns, cap)
        theirs, (value, _) = timed(partial(peers.quantecon_solve, model, turns, HALF))
        assert math.isclose(solution.value, value, rel_tol=1e-10)
        yield row(f"solve, {turns:,} × {cap}", ours, "QuantEcon", theirs)

    ours, solution = timed(partial(solve, Game(turns=30, max_coins=20), exact=True))
    with tempfile.TemporaryDirectory() as folder:
        program = Path(folder, "game.prism")
        program.write_text(peers.prism_program(30, 20))
        theirs, value = timed(partial(peers.storm_solve, str(program)))
    assert solution.value == value
    yield row("exact solve, 30 × 20", ours, "Storm", theirs)

    ours, sample = timed(partial(simulate, Game(), solve(Game()).policy, GAMES))
    _, policy = peers.quantecon_solve(peers.quantecon_model(10, 10), 10, HALF)
    theirs, value = timed(partial(peers.numpy_simulate, policy, HALF, GAMES))
    assert abs(sample.value - value) < 5 / math.sqrt(2 * GAMES)
    yield row("simulate 10^6 article games", ours, "NumPy's binomial", theirs)


def against_ourselves() -> Iterator[Row]:
    yield "baseline", "CPU time", "compared with", "its time", "ratio"
    fair = simulation_time(Game())
    stream = np.random.SFC64(1)
    for bits in 16, 64:
        batches = range(GAMES * 10 * bits // 64 // 8192)
        drawn, _ = timed(lambda batches=batches: sum(len(stream.random_raw(8192)) for _ in batches))
        yield row(f"{bits} raw bits a game-turn", drawn, "10^6 article games", fair)
    moves = {"timid": {0: 0.9, -1: 0.1}, "bold": {1: 0.45, -1: 0.55}}
    for name, game in ("p_heads 0.55", Game(p_heads=0.55)), ("named moves", Game(moves=moves)):
        yield row("10^6 article games", fair, name, simulation_time(game))
    for turns, cap in (100, 50), (1000, 10), (200, 100):
        game = Game(turns=turns, max_coins=cap)
        solving, solution = timed(partial(solve, game))
        evaluating, outcomes = timed(partial(evaluate, game, solution.policy))
        assert math.isclose(solution.value, outcomes.value, rel_tol=1e-10)
        yield row(f"solve, {turns:,} × {cap}", solving, "evaluate", evaluating)


def at_ten_times_the_size() -> Iterator[Row]:
    yield "work", "CPU time", "at ten times", "its time", "growth"
    for turns, cap, more_turns, more_cap in (1000, 10, 10_000, 10), (1000, 10, 1000, 100):
        small, _ = timed(partial(solve, Game(turns=turns, max_coins=cap)))
        large, _ = timed(partial(solve, Game(turns=more_turns, max_coins=more_cap)))
        yield row(f"solve, {turns:,} × {cap}", small, f"{more_turns:,} × {more_cap}", large)
    large = simulation_time(Game(), 10 * GAMES)
    yield row("simulate 10^6 article games", simulation_time(Game()), "10^7 games", large)


def simulation_time(game: Game, games: int = GAMES) -> float:
    return timed(partial(simulate, game, solve(game).policy, games))[0]
