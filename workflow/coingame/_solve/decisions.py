"""A policy's decisions: where it goes, what it plays there, and what that gives up, as table rows.

Over all positions, the chance of coming there and playing a move, times its loss, sums to the
policy's regret.
"""

import heapq
from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import compress
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np

from coingame._game.game import field_columns, fields_of, first_state, game_id, is_plain, keys_of
from coingame._game.moves import Array, Move, Place, State, state_text
from coingame._game.parameters import GAME_KEYS
from coingame._game.positions import ordering
from coingame._solve.advice import chosen_moves, positions_of, true_size, valued_moves
from coingame._solve.bellman import policy_values, reach_chances
from coingame._solve.protocol import (
    MDP,
    Solved,
    Solver,
    Stage,
    endless_stage,
    player_stages,
    stages_a_turn,
    turn_of,
)
from coingame._solve.values import UNLIKELY, more_precise, move_values
from coingame._solve.vectors import UNREACHED, DecisionRule, Profile, Vector

if TYPE_CHECKING:
    import pandas as pd

_MAY_BE_NULL = dict.fromkeys(["turn", "score", "move_number"], "int64")
_MAY_BE_NULL |= dict.fromkeys(["state", "move_name"], "string")
_MOST_ROWS = 2 * 10**6
_MOST_PLAIN_POSITIONS, _MOST_PLAIN_MOVES = 10**6, 3 * 10**7
_MOVES_AT_ONCE = 2 * 10**6  # To bound the memory.


class Decisions(NamedTuple):
    """Some positions of one turn, in order, with an entry for each move played in each."""

    turn: int | None
    stage: Stage  # Of just those positions.
    moves: Array  # Their indices.
    chances: Array  # Of playing the move there.
    reach: Array  # The chance of coming to the position or, with no last turn, the mean visits.
    losses: Array  # By move of `stage`: see `move_values`.

    @property
    def regret(self) -> Array:
        losses = self.losses[self.stage.first_move[:-1] + self.moves]
        return np.asarray(self.reach * self.chances * losses)


class Mistake(NamedTuple):
    regret: float
    turn: int | None
    score: int | None
    state: State
    move: Move
    best_moves: tuple[Move, ...]
    reach_probability: float
    move_probability: float


class MoveColumns:
    """Positions, and the moves played in them, as the tables write them."""

    def __init__(self, mdp: MDP) -> None:
        self._mdp, self._begins = mdp, np.cumsum([0, *map(len, mdp.labels)])
        # The label "" is that of an opponent who has no choice.
        labels = [move or 0 for move_list in mdp.labels for move in move_list]
        self.are_numbers = all(isinstance(m, int) and abs(m) < 2**15 for m in set(labels))
        self._labels = np.array(labels, np.int64 if self.are_numbers else object)

    def numbers(self, move_lists: Array, moves: Array) -> Array:
        """The moves' labels if all are small integers, and otherwise their places."""
        found = self._labels[self._begins[move_lists] + moves] if self.are_numbers else moves
        return np.asarray(found, np.int64)

    def of(self, stage: Stage, moves: Array) -> dict[str, Array]:
        lists, (state, name) = stage.move_lists, np.full((2, len(moves)), None)
        game, fields = self._mdp.game, {}
        if not self.are_numbers:
            name[:] = list(map(str, self._labels[self._begins[lists] + moves]))
        if first_state(game) is not None:
            states = [state for _, state in stage.positions()]
            state[:] = list(map({s: state_text(s) for s in set(states)}.get, states))
            fields = {n: np.array(c, object) for n, c in field_columns(game, states).items()}
        move = self.numbers(lists, moves)
        score = stage.scores if self._mdp.has_score else np.full(len(moves), None)
        return {"score": score, "state": state, **fields, "move": move, "move_name": name}


def decisions(
    solver: Solver, profile: Profile, listed: Mapping[int, Array] | None = None
) -> Iterator[Decisions]:
    """A policy's moves and their losses, at the ids `listed` by step, or wherever it goes."""
    mdp = solver.mdp
    stages, is_live = mdp.stages, np.array(list(map(bool, mdp.labels)))
    at_once = max(1, _MOVES_AT_ONCE // max(1, *map(len, mdp.labels)))
    reaches = reach_chances(mdp, profile.policy)
    by_step = zip(stages, profile.policy.rules(), reaches, strict=False)
    for step, (stage, rule, reach) in enumerate(by_step):
        if listed is not None and step not in listed:
            continue
        some = stage.only(reach.nonzero() if listed is None else listed[step])
        ids = _in_order(mdp, stage.only(some.ids[is_live[some.move_lists] & ~some.theirs]))
        ids, moves, chances = _played(rule, ids)
        for part in (slice(begin, begin + at_once) for begin in range(0, len(ids), at_once)):
            some, coming = stage.only(ids[part]), reach.at_or_zero(ids[part])
            _, losses = move_values(Solved(solver, step, some))
            turn = turn_of(mdp.game, step)
            yield Decisions(turn, some, moves[part], chances[part], coming, losses)


def _in_order(mdp: MDP, stage: Stage) -> Array:
    if first_state(mdp.game) is None:
        return stage.ids[stage.scores.argsort()]
    keys = list(map(ordering(mdp.game), stage.positions()))
    return stage.ids[sorted(range(len(keys)), key=keys.__getitem__)]


def _played(rule: DecisionRule, ids: Array) -> tuple[Array, Array, Array]:
    """A position's id, a move and its chance, for each move that `rule` plays at `ids`."""
    moves = np.column_stack([moves.at(ids) for moves, _ in rule])
    chances = np.column_stack([chances.at(ids) for _, chances in rule]).astype(float)
    is_played = (moves != UNREACHED) & (chances > 0)
    return ids[is_played.nonzero()[0]], moves[is_played], chances[is_played]


def costliest_mistakes(solver: Solver, profile: Profile, count: int = 10) -> list[Mistake]:
    worst: list[tuple[Any, ...]] = []
    for some in decisions(solver, profile):
        regret = some.regret
        top = np.argsort(-regret, kind="stable")[:count]
        top = top[regret[top] > 0]
        places = [(some.turn, *here) for here in some.stage.only(some.stage.ids[top]).positions()]
        parts = (part[top].tolist() for part in (regret, some.moves, some.reach, some.chances))
        worst += zip(places, *parts, strict=True)

    def mistake(where: Place, regret: float, move: int, *chances: float) -> Mistake:
        (moves,) = valued_moves(solver.find(where[0], [where[1:]]))
        best = tuple(valued.move for valued in moves if not valued.loss)
        return Mistake(regret, *where, moves[move].move, best, *chances)

    return [mistake(*m) for m in heapq.nlargest(count, worst, key=lambda m: (m[1], *m[0][:2]))]


def listed_decisions(solver: Solver, profile: Profile) -> Iterator[tuple[Decisions, Array]]:
    """The decisions that policies.parquet lists, with the policy's own value from each position."""
    mdp = solver.mdp
    stages, listed = _plain_listing(mdp, profile) if is_plain(mdp.game) else _listing(mdp, profile)
    values = _own_values(mdp, stages, profile, listed)
    for some in decisions(solver, profile, listed):
        yield some, values[some.turn].at(some.stage.ids)


def _listing(mdp: MDP, profile: Profile) -> tuple[Sequence[Stage], dict[int, Array]]:
    """The stages to work values out on, and the ids to list by step: all, or else the likely."""
    stages, least = mdp.stages, 0 if true_size(mdp).positions <= _MOST_ROWS else UNLIKELY
    pairs = enumerate(zip(stages, reach_chances(mdp, profile.policy), strict=False))
    return stages, {step: s.ids[reach.at(s.ids) >= least] for step, (s, reach) in pairs}


def _plain_listing(mdp: MDP, profile: Profile) -> tuple[Sequence[Stage], dict[int, Array]]:
    """A plain game can be far larger, so it may be listed on evenly spaced turns only."""
    stages, size = mdp.stages, true_size(mdp)
    if size.positions <= _MOST_PLAIN_POSITIONS and size.moves <= _MOST_PLAIN_MOVES:
        return stages, {step: stage.ids for step, stage in enumerate(stages)}
    reached, likely = [], []
    for stage, reach in zip(stages, reach_chances(mdp, profile.policy), strict=False):
        first, last = np.flatnonzero(reach.entries >= UNLIKELY)[[0, -1]].tolist()
        reached.append(stage.only(reach.ids))
        likely.append(reach.ids[first : last + 1])
    stride = -(-sum(map(len, likely)) // _MOST_ROWS)
    return reached, {step: np.array(likely[step]) for step in range(0, len(stages), stride)}


def _own_values(
    mdp: MDP, stages: Sequence[Stage], profile: Profile, listed: Mapping[int, Array]
) -> dict[int | None, Vector]:
    """A policy's values by turn. One is the highest payoff only if that is certain, not rounded."""
    if endless := endless_stage(mdp):
        return {None: Vector(0, endless.values(profile.policy.first_rule, mdp.payoffs, float))}
    final, top = mdp.payoffs.value_function(exact=False), float(mdp.payoffs.highest)
    both = (policy_values(stages, profile.policy.rules(), payoff) for payoff in final[:2])
    by_turn = {}
    for step, value, shortfall in zip(reversed(range(len(stages))), *both, strict=True):
        if len(listed.get(step, ())) and step % stages_a_turn(mdp.game) == 0:
            ids = np.arange(listed[step][0], listed[step][-1] + 1)
            values = more_precise(value.at(ids), shortfall.at(ids), mdp.payoffs)
            values[(values == top) & (shortfall.at(ids) > 0)] = np.nextafter(top, -np.inf)
            by_turn[turn_of(mdp.game, step)] = Vector(int(ids[0]), values)
    return by_turn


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
            "reach_probability": some.reach if some.turn else np.full(len(values), np.nan),
            "visits": np.full(len(values), np.nan) if some.turn else some.reach,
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
        for name, column in rows.items():
            columns[name] = pa.array(column, _MAY_BE_NULL[name]) if name in _MAY_BE_NULL else column
        tables.append(pa.table(columns))
    return (pa.concat_tables(tables) if tables else pa.table({})).to_pandas()


def policy_csv_rows(solver: Solver) -> tuple[list[str], Iterator[list[Any]]]:
    """A header, and the best move in every possible position, so an edited copy has no gaps."""
    mdp, game = solver.mdp, solver.mdp.game
    header = ["turn", "score", "state", *fields_of(game), "move"]
    has = [game.turns, mdp.has_score, first_state(game) is not None, *[True] * len(header)]

    def rows() -> Iterator[list[Any]]:
        for turn, stage in enumerate(player_stages(mdp), start=1):
            if not (positions := positions_of(stage, ordering(game))):
                continue
            moves = chosen_moves(solver.find(game.turns and turn, positions))
            fields = field_columns(game, [state for _, state in positions]).values()
            for (score, state), *parts, move in zip(positions, *fields, moves, strict=True):
                cell = state if isinstance(state, int) else state_text(state)
                if move is not None:
                    yield list(compress([turn, score, cell, *parts, move], has))

    return list(compress(header, has)), rows()
