"""Play games, turn by turn, from the raw bits of a named random stream.

It shares no recursion with the solvers, so it is a check on them. Which bits decide which move's
outcome must never change, as archives are verified count for count.
"""

import hashlib
import json
from collections import deque
from collections.abc import Callable, Iterator
from itertools import pairwise
from typing import Any, NamedTuple

import numpy as np

from coingame._game.game import identity
from coingame._game.moves import Array
from coingame._solve.decisions import MoveColumns
from coingame._solve.endings import Endings, endings_from
from coingame._solve.general import kernels
from coingame._solve.general.graph import GraphStage
from coingame._solve.jit import Kernel
from coingame._solve.plain.mdp import PlainMDP
from coingame._solve.protocol import MDP, Stage, stages_a_turn, turn_of
from coingame._solve.vectors import DecisionRule, Profile, Vector, total

Draw = Callable[[], Array]  # Each call gives every game a new random number from 0 up to 1.
_BATCH = 2**20  # Games played side by side. It decides which bits each gets, so it is fixed.
_ROWS_AT_ONCE = 100_000
_DRAWS_A_STAGE = 2  # One for the move, which only a mixed strategy uses, and one for its outcome.


class Step(NamedTuple):
    """One stage of many games. Each array is by game."""

    stage: Stage
    ids: Array  # Of the positions,
    moves: Array  # the indices of the moves played there,
    following: Array  # and the ids of the positions that those led to.


def simulate(mdp: MDP, profile: Profile, games: int, seed: int) -> Endings:
    stream = _stream_of(mdp, profile, seed)
    if isinstance(mdp, PlainMDP) and len(profile.player.branches) == 1:
        from coingame._solve.dice import play  # Loads Numba.

        moves, start = profile.player.pure_moves, mdp.game.head_start
        return endings_from(mdp, Vector(*play(mdp.move_set, *moves, start, games, stream)))

    def final_counts(size: int) -> Vector:
        steps = _walk(mdp, profile, size, lambda: _uniform(stream, size))
        ids = deque(steps, maxlen=1).pop().following
        return Vector(int(ids.min()), np.bincount(ids - ids.min()))

    counts = final_counts(min(_BATCH, games))
    for played in range(_BATCH, games, _BATCH):
        counts = total([counts, final_counts(min(_BATCH, games - played))])
    return endings_from(mdp, counts)


def _stream_of(mdp: MDP, profile: Profile, seed: int, *purpose: str) -> np.random.SFC64:
    name = json.dumps([seed, identity(mdp.game, mdp.digest), profile.name, *purpose])
    return np.random.SFC64(int.from_bytes(hashlib.sha256(name.encode()).digest(), "big"))


def _uniform(stream: np.random.SFC64, count: int) -> Array:
    return (stream.random_raw(count) >> np.uint64(11)) * 2.0**-53


def _walk(mdp: MDP, profile: Profile, games: int, draw: Draw) -> Iterator[Step]:
    """Play games side by side. A stage draws for the outcome, and first for the move if mixed."""
    stages = mdp.stages
    distributions = list(mdp.move_set.distributions()) if isinstance(mdp, PlainMDP) else []
    ids = stages[0].ids.repeat(games)
    for stage, rule in zip(stages, profile.rules(), strict=False):
        moves = _moves(rule, ids, draw)
        if isinstance(stage, GraphStage):
            following = _follow_edges(stage, ids, moves, draw())
        else:
            following = ids + _score_changes(distributions, moves, draw())
        yield Step(stage, ids, moves, following)
        ids = following


def _moves(rule: DecisionRule, ids: Array, draw: Draw) -> Array:
    """Each game's move: that of the branch within whose share of 0 to 1 its draw falls."""
    moves = rule[0][0].at(ids)
    if len(rule) > 1:
        left = draw()
        for (_, chances), (next_moves, _) in pairwise(rule):
            left = left - Vector(chances.first, chances.entries.astype(float)).at(ids)
            moves = np.where(left >= 0, next_moves.at(ids), moves)
    return moves


def _score_changes(distributions: list[tuple[Array, Array]], moves: Array, draws: Array) -> Array:
    """Each plain game's change of score: the outcome within whose share its draw falls."""
    found = np.empty(len(moves), int)
    for move in np.unique(moves).tolist():
        (changes, chances), playing = distributions[move], np.flatnonzero(moves == move)
        outcomes = chances.cumsum().searchsorted(draws[playing], side="right")
        found[playing] = changes.take(outcomes, mode="clip")
    return found


def _follow_edges(stage: GraphStage, ids: Array, moves: Array, draws: Array) -> Array:
    """The id of each game's next position in a graph, picked by its draw in the same way."""
    table, following = stage.table, np.empty_like(ids)
    first_move = table.edges.first_move[stage.move_lists]
    rules = table.float_weights, first_move, stage.in_cells(np.arange(len(stage.cells)))
    kernels.run(_ROLL, len(ids), *stage.routes(), *rules, ids, moves, draws, following)
    return following


def _roll(
    first_outcome: Array, node: Array, shift: Array, origin_cell: Array, offsets: Array,
    chances: Array, first_move: Array, id_in_cell: Array,
    ids: Array, moves: Array, draws: Array, following: Array,
) -> None:  # fmt: skip
    for game in range(len(ids)):
        move = first_move[ids[game]] + moves[game]
        outcome, left = first_outcome[move], draws[game]
        for other in range(first_outcome[move], first_outcome[move + 1]):
            outcome = other if left >= 0 else outcome
            left -= chances[other]
        following[game] = id_in_cell[
            origin_cell[node[outcome]] + offsets[ids[game]] + shift[outcome]
        ]


_ROLL = Kernel(_roll)


def path_rows(mdp: MDP, profile: Profile, paths: int, seed: int) -> Iterator[dict[str, Any]]:
    """The columns of paths.parquet that are not keys, in batches, in order of path and turn.

    Each path takes the same count of random numbers, in a run of its own. So asking for more paths
    leaves the first ones as they were, and the size of a batch decides nothing.
    """
    stream, columns = _stream_of(mdp, profile, seed, "paths"), MoveColumns(mdp)
    batch, each = max(1, _ROWS_AT_ONCE // mdp.game.turns), _DRAWS_A_STAGE * len(mdp.stages)
    for done in range(0, paths, batch):
        count = min(batch, paths - done)
        draws = _uniform(stream, count * each).reshape(count, each).T.copy()
        turns = list(_turns(mdp, profile, draws, columns))
        rows = {name: np.concatenate([turn[name] for turn in turns]) for name in turns[0]}
        rows["path"] += done + 1
        order = rows["path"].argsort(kind="stable")
        yield {name: column[order] for name, column in rows.items()}


def _turns(
    mdp: MDP, profile: Profile, draws: Array, columns: MoveColumns
) -> Iterator[dict[str, Array]]:
    """Each turn's rows, for the games that are not yet over. `draws` has a column for each game."""
    stages, per_turn = mdp.stages, stages_a_turn(mdp.game)
    has_moves = np.array(list(map(bool, mdp.labels)))
    steps = list(_walk(mdp, profile, draws.shape[1], iter(draws).__next__))
    scores = [step.stage.only(step.ids).scores for step in steps]
    scores.append(mdp.final_scores(steps[-1].following))
    for index in range(0, len(stages), per_turn):
        stage, ids, moves, _ = steps[index]
        playing = np.flatnonzero(has_moves[stage.only(ids).move_lists])
        yield {
            "path": playing,
            "turn": np.full(len(playing), turn_of(mdp.game, index)),
            **columns.of(stage.only(ids[playing]), moves[playing]),
            "next_score": scores[index + per_turn][playing],
        }
