"""Simulated games kept whole, as the rows of paths.parquet.

Each path takes the same count of random numbers, in a run of its own. So asking for more paths
leaves the first ones as they were, and the size of a batch decides nothing.
"""

from collections.abc import Iterator
from typing import Any

import numpy as np

from coingame._game.moves import Array
from coingame._solving.advice import MoveColumns
from coingame._solving.policy import Profile
from coingame._solving.protocol import MDP, stages_a_turn, turn_of
from coingame._solving.simulation import stream_of, uniform, walk

_ROWS_AT_ONCE = 100_000
_DRAWS_A_STAGE = 2  # One for the move, which only a mixed strategy uses, and one for its outcome.


def path_rows(mdp: MDP, profile: Profile, paths: int, seed: int) -> Iterator[dict[str, Any]]:
    """The columns that are not keys, for some paths at a time, in order of path and turn."""
    stream, columns = stream_of(mdp, profile, seed, "paths"), MoveColumns(mdp)
    batch, each = max(1, _ROWS_AT_ONCE // mdp.game.turns), _DRAWS_A_STAGE * len(mdp.stages)
    for done in range(0, paths, batch):
        count = min(batch, paths - done)
        draws = uniform(stream, count * each).reshape(count, each).T.copy()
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
    steps = list(walk(mdp, profile, draws.shape[1], iter(draws).__next__))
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
