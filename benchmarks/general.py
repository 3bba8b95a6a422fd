"""CPU time of general games against three peers. Each side builds its model inside its time."""

import math
import subprocess
import sys
import tempfile
import warnings
from collections.abc import Callable, Hashable, Iterator
from fractions import Fraction
from functools import cache, partial
from operator import mul
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from quantecon.markov import DiscreteDP, backward_induction
from scipy import sparse

from coingame import Game
from kernels import PEER_COLUMNS, Row, against_peer

WIN, CAP = Fraction(3, 5), 250
TURNS, COINS, BUDGET = 30, 10, 150
BIASES = 0.45, 0.5, 0.55


class Problem(NamedTuple):
    """A game for us, and the same for the peers: `moves` gives lists of (position, chance)."""

    name: str
    game: Game
    start: Hashable
    moves: Callable[[Any], list[list[tuple[Any, float]]]]
    payoff: Callable[[Any], float]
    prism: str = ""


def bets_in_fractions(score: int) -> dict[int, dict[int, Fraction]]:
    stakes = range(1, score + 1) if score < CAP else ()
    return {0: {0: Fraction(1)}} | {b: {min(b, CAP - score): WIN, -b: 1 - WIN} for b in stakes}


def bets_in_floats(score: int) -> dict[int, dict[int, float]]:
    stakes = range(1, score + 1) if score < CAP else ()
    return {0: {0: 1.0}} | {b: {min(b, CAP - score): 0.6, -b: 0.4} for b in stakes}


def walk(turn: int, score: int) -> dict[str, dict[int, float]]:
    return {"small": {1: 0.5, -1: 0.5}, "large": {2: 0.45, -2: 0.55}}


def _program(turns: int, variables: str, commands: list[str], worth: str, reset: str) -> str:
    """A last step wins with the chance `worth`."""
    end = f"(t'=t+1) & {reset}"
    return "\n".join(
        [
            f"mdp module game t : [0..{turns + 1}] init 0; won : bool init false; {variables}",
            *(f"[] t<{turns} & {command};" for command in commands),
            f"[] t={turns} -> {worth} : {end} & (won'=true) + 1-{worth} : {end};",
            f"[] t>{turns} -> true; endmodule",
        ]
    )


def haghani_dewey(bets: Callable[[int], Any] = bets_in_floats) -> Problem:
    stake = "s>={0} & ({0}=0 | s<{1}) -> 0.6 : (s'=min(s+{0},{1})) & {2} + 0.4 : (s'=s-{0}) & {2}"
    commands = [stake.format(bet, CAP, "(t'=t+1)") for bet in range(CAP)]
    return Problem(
        f"Haghani and Dewey's coin, {bets.__name__.replace('_', ' ')}",
        Game(turns=300, head_start=25, moves=bets, payoff=lambda score: Fraction(score, CAP)),
        25,
        lambda s: [[(s + c, float(p)) for c, p in move.items()] for move in bets(s).values()],
        lambda score: score / CAP,
        _program(300, f"s : [0..{CAP}] init 25;", commands, f"(s/{CAP})", "(s'=0)"),
    )


def budget() -> Problem:
    flips = [[(2 * h - n, math.comb(n, h) / 2**n) for h in range(n + 1)] for n in range(COINS + 1)]
    decided = f"(2*s>{TURNS} | 2*(s+min(b,({TURNS}-t)*{COINS}))<{TURNS})"
    commands = [
        f"!{decided} & b>={n} -> "
        + " + ".join(f"{p} : (s'=s+({c})) & (b'=b-{n}) & (t'=t+1)" for c, p in flip)
        for n, flip in enumerate(flips)
    ]
    commands.append(f"{decided} -> (t'={TURNS}) & (b'=0)")
    variables = f"s : [{-BUDGET}..{BUDGET}] init 0; b : [0..{BUDGET}] init {BUDGET};"
    worth = f"(2*s>{TURNS} ? 1 : (2*s={TURNS} ? 0.5 : 0))"

    def moves(position: tuple[int, int]) -> list[list[tuple[Any, float]]]:
        score, left = position
        return [[((score + c, left - n), p) for c, p in f] for n, f in enumerate(flips[: left + 1])]

    return Problem(
        f"{TURNS} turns, a budget of {BUDGET}",
        Game(turns=TURNS, coin_budget=BUDGET),
        (0, BUDGET),
        moves,
        lambda position: (1 + np.sign(2 * position[0] - TURNS)) / 2,
        _program(TURNS, variables, commands, worth, "(s'=0) & (b'=0)"),
    )


def learning(score: int, state: int) -> dict[int, dict[tuple[int, int], float]]:
    """The coin has one of three biases. The state is the number of flips so far."""
    heads = (state + score) // 2
    odds = [p**heads * (1 - p) ** (state - heads) for p in BIASES]
    beliefs = [part / sum(odds) for part in odds]
    return {
        n: {
            (2 * h - n, state + n): sum(map(mul, beliefs, _likelihoods(n, h))) for h in range(n + 1)
        }
        for n in range(COINS + 1)
    }


@cache
def _likelihoods(coins: int, heads: int) -> list[float]:
    return [math.comb(coins, heads) * p**heads * (1 - p) ** (coins - heads) for p in BIASES]


def unknown_bias() -> Problem:
    def moves(position: tuple[int, int]) -> list[list[tuple[Any, float]]]:
        listed = learning(*position).values()
        return [[((position[0] + c, state), p) for (c, state), p in m.items()] for m in listed]

    game = Game(moves=learning, start_state=0)
    return Problem("an unknown bias", game, (0, 0), moves, lambda at: (1 + np.sign(at[0] - 5)) / 2)


def recursion(problem: Problem) -> float:
    """In floats, with each position's moves cached, and with no tie rule."""
    moves = cache(problem.moves)

    @cache
    def value(left: int, position: Any) -> float:
        if not left:
            return float(problem.payoff(position))
        return max(sum(p * value(left - 1, after) for after, p in move) for move in moves(position))

    return value(problem.game.turns, problem.start)


def quantecon(problem: Problem) -> float:
    positions, numbers = [problem.start], {problem.start: 0}
    states, actions, columns, chances, ends = [], [], [], [], [0]
    for state, position in enumerate(positions):  # The list grows as positions are found.
        for action, move in enumerate(problem.moves(position)):
            for after, chance in move:
                if numbers.setdefault(after, len(positions)) == len(positions):
                    positions.append(after)
                columns.append(numbers[after])
                chances.append(chance)
            states.append(state)
            actions.append(action)
            ends.append(len(columns))
    transitions = sparse.csr_matrix((chances, columns, ends), shape=(len(states), len(positions)))
    model = DiscreteDP(np.zeros(len(states)), transitions, 1.0, states, actions)
    payoffs = np.array([problem.payoff(position) for position in positions])
    return float(backward_induction(model, problem.game.turns, payoffs)[0][0, 0])


def storm(problem: Problem) -> float:
    import stormpy

    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "game.prism").write_text(problem.prism)
        program = stormpy.parse_prism_program(str(Path(folder, "game.prism")))
    properties = stormpy.parse_properties("Pmax=? [F won]", program)
    model = stormpy.build_model(program, properties)
    return float(stormpy.model_checking(model, properties[0]).get_value(model.initial_states[0]))


def against_peers() -> Iterator[Row]:
    yield PEER_COLUMNS
    sys.setrecursionlimit(10_000)
    warnings.filterwarnings("ignore", "floats cannot tell")
    peers = {"memoised recursion": recursion, "QuantEcon": quantecon, "Storm": storm}
    for problem in haghani_dewey(), haghani_dewey(bets_in_fractions), budget():
        for name, peer in peers.items():
            yield against_peer(problem.name, problem.game, name, partial(peer, problem))
    problem = unknown_bias()
    yield against_peer(
        problem.name, problem.game, "memoised recursion", partial(recursion, problem)
    )


_LARGE = """
import resource, time, warnings
from coingame import *
warnings.simplefilter("ignore")
def walk(turn, score):
    return {{"small": {{1: 0.5, -1: 0.5}}, "large": {{2: 0.45, -2: 0.55}}}}
solution = solve(game := Game({}))
evaluate(game, solution.policy), simulate(game, solution.policy)
peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss
seconds = time.process_time()
print(sum(len(s.ids) for s in solution._solver.mdp.stages if not s.theirs.any()), seconds, peak)
"""


def a_million_positions() -> Iterator[Row]:
    """Solved, checked for false ties, evaluated and simulated, in a new process."""
    yield "game", "positions", "CPU time", "peak memory"
    for game in (
        "turns=100, coin_budget=150",
        "turns=310, opponent={0: 0.5, 1: 0.5}",
        "turns=710, target=0, moves=walk",
    ):
        # A shell between us, since a direct child would start with this process's peak.
        command = ["sh", "-c", '"$0" -c "$1"; exit', sys.executable, _LARGE.format(game)]
        positions, seconds, peak = map(float, subprocess.check_output(command).split())
        assert positions >= 10**6 and peak < 2e6
        yield f"`{game}`", f"{positions:,.0f}", f"{seconds:.1f} s", f"{peak / 1e3:,.0f} MB"
