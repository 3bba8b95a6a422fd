"""A policy as the rows of a table."""

from collections.abc import Iterator
from typing import TYPE_CHECKING, Any

import numpy as np

from coingame._game.game import first_state
from coingame._game.keys import keys_of
from coingame._game.parameters import PARAMETERS
from coingame._game.states import state_text
from coingame._solving.batch import id_of
from coingame._solving.general.solver import WiderPolicy, WiderSolution
from coingame._solving.plain.solver import PlainSolution
from coingame._solving.plain.states import plain_states
from coingame._solving.policy import PlainPolicy, Policy
from coingame._solving.positions import States, wider_states
from coingame._solving.solution import Solution

if TYPE_CHECKING:
    import pandas as pd


def states(solution: Solution, policy: Policy, every: bool = False) -> Iterator[States]:
    """In a large game, only the likely positions, unless `every` one that is reached is wanted."""
    if isinstance(solution, PlainSolution) and isinstance(policy, PlainPolicy):
        return plain_states(solution, policy, every)
    assert isinstance(solution, WiderSolution) and isinstance(policy, WiderPolicy)
    return wider_states(solution, policy, every)


def policy_rows(solution: Solution, policy: Policy) -> Iterator[dict[str, Any]]:
    """The columns of policies.parquet that are not keys, some rows at a time."""
    import pyarrow as pa

    has_state = first_state(solution._game) is not None
    for some in states(solution, policy):
        ends = np.append(0, some.best_counts.cumsum()).astype(np.int32)
        texts = {state: state_text(state) for state in some.states or ()}
        yield {
            "turn": np.full(len(some.scores), some.turn),
            "score": some.scores,
            "state": pa.array([texts[s] for s in some.states or ()]) if has_state else None,
            "move": some.moves.astype(np.int64),
            "move_name": None
            if some.names is None
            else pa.array(map(str, some.names), pa.string()),
            "best_moves": pa.ListArray.from_arrays(ends, some.best.astype(np.int16)),
            "value": some.values,
            "reach_probability": some.reach,
            "regret": some.regret,
        }


def frame(solution: Solution, policy: Policy) -> "pd.DataFrame":
    import pyarrow as pa

    keys = keys_of(solution._game) | {"strategy": policy._name, "game_id": id_of(solution)}
    kinds = {"whole": pa.int64(), "rational": pa.float64(), "other": pa.string()}
    for name in [name for name, key in keys.items() if key is None]:
        keys[name] = pa.scalar(
            None, kinds[PARAMETERS[name].kind if name in PARAMETERS else "other"]
        )
    tables = []
    for rows in policy_rows(solution, policy):
        count = len(rows["turn"])
        columns = {name: pa.repeat(key, count) for name, key in keys.items()}
        columns |= {n: pa.nulls(count, pa.string()) if c is None else c for n, c in rows.items()}
        tables.append(pa.table(columns))
    return (pa.concat_tables(tables) if tables else pa.table({})).to_pandas()


def policy_table(solution: Solution) -> tuple[tuple[str, ...], Iterator[tuple[Any, ...]]]:
    """policy.csv: the best move in every possible position, so that an edited copy has no gaps."""
    has_state = first_state(solution._game) is not None

    def rows() -> Iterator[tuple[Any, ...]]:
        for turn in range(1, solution._game.turns + 1):
            positions = solution._positions(turn)
            moves = solution._policy._moves(turn, positions)
            for (score, state), move in zip(positions, moves, strict=True):
                cell = state if isinstance(state, int) else state_text(state)
                if move is not None:
                    yield turn, score, *[cell] * has_state, move

    return ("turn", "score", *["state"] * has_state, "move"), rows()
