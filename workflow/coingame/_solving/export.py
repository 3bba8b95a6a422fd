"""A policy in the columns of policies.parquet and policy.csv."""

from collections.abc import Iterator
from typing import TYPE_CHECKING, Any

import numpy as np

from coingame._game.game import first_state, game_id
from coingame._game.keys import keys_of
from coingame._game.moves import Array
from coingame._game.parameters import PARAMETERS
from coingame._game.states import state_text
from coingame._solving.advice import chosen_moves, positions_of
from coingame._solving.policy import Profile
from coingame._solving.positions import listed_decisions
from coingame._solving.protocol import MDP, Solver, player_stages
from coingame._tables.schemas import LATER_COLUMNS

if TYPE_CHECKING:
    import pandas as pd


def policy_rows(solver: Solver, profile: Profile) -> Iterator[dict[str, Any]]:
    """The columns of policies.parquet that are not keys, some rows at a time."""
    import pyarrow as pa

    mdp = solver.mdp
    numbers, list_begins = _move_numbers(mdp)
    for some, values in listed_decisions(solver, profile):
        stage, state, name = some.stage, None, None
        best = np.flatnonzero(some.losses == 0)
        ends = np.searchsorted(best, stage.first_move)
        row = np.arange(len(values)).repeat(np.diff(ends))
        moves, best = some.moves, best - stage.first_move[row]
        if numbers is None:
            pairs = zip(stage.move_lists.tolist(), moves.tolist(), strict=True)
            name = pa.array([str(mdp.labels[i][move]) for i, move in pairs], pa.string())
        else:
            begins = list_begins[stage.move_lists]
            moves, best = numbers[begins + moves], numbers[begins[row] + best]
        if first_state(mdp.game) is not None:
            states = [state for _, state in stage.positions()]
            state = pa.array(map({s: state_text(s) for s in set(states)}.get, states), pa.string())
        yield {
            "turn": np.full(len(values), some.turn),
            "score": stage.scores,
            "state": state,
            "move": moves.astype(np.int64),
            "move_name": name,
            "move_probability": some.chances,
            "best_moves": pa.ListArray.from_arrays(ends.astype(np.int32), best.astype(np.int16)),
            "value": values,
            "reach_probability": some.reach,
            "regret": some.regret,
        }


def _move_numbers(mdp: MDP) -> tuple[Array | None, Array]:
    """All the labels end to end, or None unless they are small integers, and each list's start."""
    # The label "" is that of an opponent who has no choice.
    labels = [move or 0 for move_list in mdp.labels for move in move_list]
    begins = np.cumsum([0, *map(len, mdp.labels)])
    are_small = all(isinstance(move, int) and abs(move) < 2**15 for move in set(labels))
    return np.array(labels, np.int16) if are_small else None, begins


def policy_frame(solver: Solver, profile: Profile) -> "pd.DataFrame":
    import pyarrow as pa

    game = solver.mdp.game
    keys = keys_of(game) | {"strategy": profile.name, "game_id": game_id(game, solver.mdp.digest)}
    kinds = {"whole": pa.int64(), "rational": pa.float64(), "other": pa.string()}
    for name in [name for name, key in keys.items() if key is None]:
        keys[name] = pa.scalar(
            None, kinds[PARAMETERS[name].kind if name in PARAMETERS else "other"]
        )
    tables = []
    for rows in policy_rows(solver, profile):
        count = len(rows["turn"])
        columns = {name: pa.repeat(key, count) for name, key in keys.items()}
        for name, column in rows.items():
            if name not in LATER_COLUMNS or name not in keys:
                columns[name] = pa.nulls(count, pa.string()) if column is None else column
        tables.append(pa.table(columns))
    return (pa.concat_tables(tables) if tables else pa.table({})).to_pandas()


def policy_csv_rows(solver: Solver) -> tuple[tuple[str, ...], Iterator[tuple[Any, ...]]]:
    """A header, and the best move in every possible position, so an edited copy has no gaps."""
    has_state = first_state(solver.mdp.game) is not None

    def rows() -> Iterator[tuple[Any, ...]]:
        for turn, stage in enumerate(player_stages(solver.mdp), start=1):
            positions = positions_of(stage)
            moves = chosen_moves(solver.find(turn, positions))
            for (score, state), move in zip(positions, moves, strict=True):
                cell = state if isinstance(state, int) else state_text(state)
                if move is not None:
                    yield turn, score, *[cell] * has_state, move

    return ("turn", "score", *["state"] * has_state, "move"), rows()
