"""The same game in general tools, written as their users would. All play fair coins from 0."""

from fractions import Fraction
from math import comb

import numpy as np
from numpy.typing import NDArray
from quantecon.markov import DiscreteDP, backward_induction
from scipy import sparse

Array = NDArray[np.generic]


def worth(scores: NDArray[np.int64], target: Fraction) -> NDArray[np.float64]:
    return (1 + np.sign(scores * target.denominator - target.numerator)) / 2


def quantecon_model(turns: int, cap: int) -> DiscreteDP:
    """The sparse state-action form, with a state for each score within ±turns × cap."""
    states = 2 * turns * cap + 1
    coins = np.repeat(np.arange(cap + 1), np.arange(1, cap + 2))
    heads = np.concatenate([np.arange(count + 1) for count in range(cap + 1)])
    chances = [comb(int(c), int(h)) / 2 ** int(c) for c, h in zip(coins, heads, strict=True)]
    changes = (2 * heads - coins).astype(np.int32)
    columns = (np.arange(states, dtype=np.int32)[:, None] + changes).clip(0, states - 1)
    row_ends = np.tile(np.arange(1, cap + 2), states).cumsum()
    transitions = sparse.csr_matrix(
        (np.tile(chances, states), columns.ravel(), np.append(0, row_ends)),
        shape=(states * (cap + 1), states),
    )
    state, action = np.divmod(np.arange(states * (cap + 1)), cap + 1)
    return DiscreteDP(np.zeros(len(state)), transitions, 1.0, state, action)


def quantecon_solve(model: DiscreteDP, turns: int, rate: Fraction) -> tuple[float, Array]:
    reach = model.num_states // 2
    terminal = worth(np.arange(-reach, reach + 1), turns * rate)
    values, policy = backward_induction(model, turns, terminal)
    return float(values[0, reach]), policy


def numpy_simulate(policy: Array, rate: Fraction, games: int) -> float:
    """The mean worth of `games` games. `policy` is turns × scores, with score 0 in the middle."""
    generator = np.random.default_rng(1)
    scores = np.zeros(games, np.int64)
    for moves in policy:
        coins = moves[scores + len(moves) // 2]
        scores += 2 * generator.binomial(coins, 0.5) - coins
    return float(worth(scores, len(policy) * rate).mean())


def prism_program(turns: int, cap: int) -> str:
    """The game at rate 1/2 in Storm's input language.

    It stops once it is won or cannot be saved, and a last step turns a draw into a coin toss.
    """
    reach = turns * cap
    lines = [
        "mdp",
        f"formula ahead = 2*s>{turns};",
        f"formula hopeless = 2*(s+({turns}-t)*{cap})<{turns};",
        "module game",
        f"t : [0..{turns + 1}] init 0; s : [{-reach}..{reach}] init 0; won : bool init false;",
    ]
    for coins in range(cap + 1):
        branches = (
            f"{comb(coins, h)}/{2**coins} : (s'=s+({2 * h - coins})) & (t'=t+1)"
            for h in range(coins + 1)
        )
        lines.append(f"[] t<{turns} & !ahead & !hopeless -> {' + '.join(branches)};")
    lose = f"(t'={turns + 1}) & (s'=0)"
    win = f"{lose} & (won'=true)"
    lines += [
        f"[] t<={turns} & ahead -> {win};",
        f"[] t={turns} & 2*s={turns} -> 1/2 : {win} + 1/2 : {lose};",
        f"[] t<={turns} & hopeless -> {lose};",
        f"[] t>{turns} -> true;",
        "endmodule",
    ]
    return "\n".join(lines)


def storm_solve(program_path: str) -> Fraction:
    import stormpy

    program = stormpy.parse_prism_program(program_path)
    properties = stormpy.parse_properties("Pmax=? [F won]", program)
    model = stormpy.build_model[stormpy.Rational](program, properties)
    result = stormpy.model_checking(model, properties[0])
    return Fraction(str(result.get_value(model.initial_states[0])))
