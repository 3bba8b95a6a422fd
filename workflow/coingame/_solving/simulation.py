"""Play games, turn by turn, from the raw bits of a named random stream.

It shares no recursion with the solvers, so it is a check on them. Which bits decide which move's
outcome must never change, as archives are verified count for count.
"""

import hashlib
import json

import numpy as np

from coingame._game.game import identity, move_set_of
from coingame._game.moves import Array
from coingame._solving.endings import Endings, endings_from
from coingame._solving.general.graph import GameGraph
from coingame._solving.jit import Kernel
from coingame._solving.policy import Profile
from coingame._solving.protocol import MDP
from coingame._solving.vectors import Vector

_BATCH = 2**20  # Games played side by side. It decides which bits each gets, so it is fixed.


def simulate(mdp: MDP, profile: Profile, games: int, seed: int) -> Endings:
    name = json.dumps([seed, identity(mdp.game, mdp.digest), profile.name])
    stream = np.random.SFC64(int.from_bytes(hashlib.sha256(name.encode()).digest(), "big"))
    if isinstance(mdp, GameGraph):
        return endings_from(mdp, Vector(0, _play(mdp, profile, games, stream)))
    from coingame._solving.dice import play  # Loads Numba.

    moves, start = profile.player.pure_moves, mdp.game.head_start
    return endings_from(mdp, Vector(*play(move_set_of(mdp.game), *moves, start, games, stream)))


def sample_figures(sample: Endings) -> dict[str, float]:
    return {
        "games": int(sample.weights.sum()),
        "sim_wins": int(sample.weights[sample.won].sum()),
        "sim_draws": int(sample.weights[sample.drawn].sum()),
        "sim_value": float(sample.value().value),
        "sim_p_win": float(sample.chance(sample.won)),
        "sim_mean_score": float(sample.mean_score()),
    }


def _play(graph: GameGraph, profile: Profile, games: int, stream: np.random.SFC64) -> Array:
    """How many games end in each final position."""
    edges, chances = graph.table.edges, graph.table.float_weights
    counts = np.zeros(len(graph.payoffs.which.entries), np.int64)
    roll = _ROLL.suited_to(games * len(graph.stages))
    for played in range(0, games, _BATCH):
        positions = np.zeros(min(_BATCH, games - played), np.uint32)
        for stage, ((moves, _),) in zip(graph.stages, profile.rules(), strict=False):
            id_in_cell = stage.in_cells(np.arange(len(stage.cells), dtype=np.uint32))
            chosen = edges.first_move[stage.move_lists] + moves.at(stage.ids).astype(np.uint32)
            draws = (stream.random_raw(len(positions)) >> np.uint64(11)) * 2.0**-53
            roll(*stage.routes(), chances, chosen, id_in_cell, draws, positions)
        counts += np.bincount(positions, minlength=len(counts))
    return counts


def _roll(
    first_outcome: Array, node: Array, shift: Array, zero_cell: Array, offsets: Array,
    chances: Array, chosen: Array, id_in_cell: Array, draws: Array, positions: Array,
) -> None:  # fmt: skip
    """Each game takes the outcome within whose share of 0 to 1 its draw falls."""
    for game in range(len(positions)):
        move = chosen[positions[game]]
        outcome, left = first_outcome[move], draws[game]
        for other in range(first_outcome[move], first_outcome[move + 1]):
            outcome = other if left >= 0 else outcome
            left -= chances[other]
        cell = zero_cell[node[outcome]] + offsets[positions[game]] + shift[outcome]
        positions[game] = id_in_cell[cell]


_ROLL = Kernel(_roll)
