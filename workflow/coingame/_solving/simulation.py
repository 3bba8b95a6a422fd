"""Play games, turn by turn, from the raw bits of a named random stream."""

import hashlib
import json

import numpy as np

from coingame._game.game import identity, move_set_of
from coingame._game.moves import Array
from coingame._solving.endings import Outcomes, occurring, paid
from coingame._solving.general.graph import Menus, Tree
from coingame._solving.jit import Kernel
from coingame._solving.policy import PlainPolicy, Policy, TreePolicy

_BATCH = 2**20  # Games played side by side. It decides which bits each gets, so it is fixed.


def sample(policy: Policy, games: int, seed: int) -> Outcomes:
    game = policy._game
    if isinstance(policy, PlainPolicy):
        from coingame._solving.dice import play  # Loads Numba.

        stream = _stream(seed, identity(game), policy._name)
        rows, choices = policy._rows, policy._choices
        return occurring(
            game, *play(move_set_of(game), rows, choices, game.head_start, games, stream)
        )
    assert isinstance(policy, TreePolicy)
    tree = policy._tree
    stream = _stream(seed, identity(game, tree.answers), policy._name)
    counts = _play(tree, policy._choices, games, stream)
    return paid(game, tree, counts)


def sample_figures(outcomes: Outcomes) -> dict[str, float]:
    counts = outcomes._weights
    return {
        "games": int(counts.sum()),
        "sim_wins": int(counts[outcomes._wins].sum()),
        "sim_draws": int(counts[outcomes._draws].sum()),
        "sim_value": float(outcomes.value),
        "sim_p_win": float(outcomes.p_win),
        "sim_mean_score": float(outcomes.mean_score),
    }


def _stream(seed: int, game: str, strategy: str) -> np.random.SFC64:
    name = json.dumps([seed, game, strategy])
    return np.random.SFC64(int.from_bytes(hashlib.sha256(name.encode()).digest(), "big"))


def _play(tree: Tree, choices: list[Array], games: int, stream: np.random.SFC64) -> Array:
    """How many games end in each final position."""
    chances = np.array(tree.chances, float)[tree.menus.chance]
    counts = np.zeros(len(tree.payoff_at), np.int64)
    roll = _ROLL.suited_to(games * len(tree.stages))
    for played in range(0, games, _BATCH):
        positions = np.zeros(min(_BATCH, games - played), np.uint32)
        for stage, chosen in zip(tree.stages, choices, strict=True):
            following = np.empty(stage.table, np.uint32)
            following[stage.cells] = np.arange(len(stage.following.nodes))
            moves = tree.menus.first_move[stage.menus] + chosen.astype(np.uint32)
            draws = (stream.random_raw(len(positions)) >> np.uint64(11)) * 2.0**-53
            columns = stage.layer.offsets - stage.lowest
            roll(tree.menus, chances, moves, columns, following, draws, positions)
        counts += np.bincount(positions, minlength=len(counts))
    return counts


def _roll(
    menus: Menus, chances: Array, move_at: Array, column_at: Array,
    following: Array, draws: Array, positions: Array,
) -> None:  # fmt: skip
    """Each game takes the outcome within whose share of 0 to 1 its draw falls."""
    _, first_outcome, _, node, shift = menus
    for game in range(len(positions)):
        move = move_at[positions[game]]
        outcome, left = first_outcome[move], draws[game]
        for other in range(first_outcome[move], first_outcome[move + 1]):
            outcome = other if left >= 0 else outcome
            left -= chances[other]
        positions[game] = following[node[outcome], column_at[positions[game]] + shift[outcome]]


_ROLL = Kernel(_roll)
