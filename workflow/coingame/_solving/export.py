"""Positions and moves in the columns of our tables, and a policy as policy.csv."""

from collections.abc import Iterable, Iterator
from typing import TYPE_CHECKING, Any

import numpy as np

from coingame._game.game import first_state, game_id
from coingame._game.keys import keys_of
from coingame._game.states import state_text
from coingame._solving.advice import MoveColumns, chosen_moves, positions_of
from coingame._solving.policy import Profile
from coingame._solving.positions import listed_decisions
from coingame._solving.protocol import MDP, Solver, player_stages
from coingame._tables.schemas import GAME_KEYS, LATER_COLUMNS

if TYPE_CHECKING:
    import pandas as pd


def policy_rows(solver: Solver, profile: Profile) -> Iterator[dict[str, Any]]:
    """The columns of policies.parquet that are not keys, some rows at a time."""
    import pyarrow as pa

    columns = MoveColumns(solver.mdp)
    for some, values in listed_decisions(solver, profile):
        stage, best = some.stage, np.flatnonzero(some.losses == 0)
        ends = np.searchsorted(best, stage.first_move)
        row = np.arange(len(values)).repeat(np.diff(ends))
        best = columns.numbers(stage.move_lists[row], best - stage.first_move[row])
        yield {
            "turn": np.full(len(values), some.turn),
            **columns.of(stage, some.moves),
            "move_probability": some.chances,
            "best_moves": pa.ListArray.from_arrays(ends.astype(np.int32), best.astype(np.int16)),
            "value": values,
            "reach_probability": some.reach,
            "regret": some.regret,
        }


def keyed_frame(mdp: MDP, strategy: str, pieces: Iterable[dict[str, Any]]) -> "pd.DataFrame":
    """The rows of one game and strategy, with the keys that a table gives them."""
    import pyarrow as pa

    keys = keys_of(mdp.game) | {"strategy": strategy, "game_id": game_id(mdp.game, mdp.digest)}
    keys |= {name: pa.scalar(None, kind) for name, kind, _ in GAME_KEYS if keys[name] is None}
    tables = []
    for rows in pieces:
        columns = {name: pa.repeat(key, len(rows["turn"])) for name, key in keys.items()}
        for name in (name for name in rows if name not in LATER_COLUMNS or name not in keys):
            is_text = name in ("state", "move_name")
            columns[name] = pa.array(rows[name], pa.string()) if is_text else rows[name]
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
