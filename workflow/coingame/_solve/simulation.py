"""Play games, turn by turn, from the raw bits of a named random stream.

It shares no recursion with the solvers, so it is a check on them. Which bits decide which move's
outcome must never change, as archives are verified count for count.
"""

import hashlib
import json
from collections import Counter
from collections.abc import Callable, Iterator
from functools import partial
from itertools import count, pairwise
from typing import Any, NamedTuple

import numpy as np

from coingame._game.game import has_replies, identity
from coingame._game.moves import Array
from coingame._reading import limits
from coingame._solve.decisions import MoveColumns
from coingame._solve.endings import Endings, endings_from, evaluate, without_scores
from coingame._solve.general import kernels
from coingame._solve.general.graph import PLAYING, GameGraph, GraphStage
from coingame._solve.jit import Kernel
from coingame._solve.plain.mdp import PlainMDP
from coingame._solve.protocol import MDP, Stage, turn_of
from coingame._solve.vectors import DecisionRule, Profile, Vector, total

Draw = Callable[[Array], Array]  # Gives each of these games a new random number from 0 up to 1.
_BATCH = 2**20  # Games played side by side. It decides which bits each gets, so it is fixed.
_ROWS_AT_ONCE = 100_000
_DRAWS_A_STAGE = 2  # One for the move, which only a mixed strategy uses, and one for its outcome.


class Step(NamedTuple):
    """One move in each of many games. Each array is by game."""

    games: Array  # Their numbers.
    stage: Stage  # With each one's position.
    moves: Array  # The indices of the moves played there,
    changes: Array  # what they added to the score,
    following: Array  # and the ids of the positions that they led to.

    @property
    def begins_a_turn(self) -> Array:
        """Whether the move was neither a reply nor the standing still of a game that is over."""
        if not isinstance(stage := self.stage, GraphStage):
            return np.ones(len(self.games), bool)
        is_playing = stage.table.phases[stage.layer.nodes] == PLAYING
        return np.asarray(is_playing & ~stage.table.is_over[stage.move_lists])


class Sample(NamedTuple):
    endings: Endings
    ends: Vector  # By final position, how many games ended there.
    lasting: list[int]  # With no last turn, how many games made a first move, a second, and so on.


def simulate(mdp: MDP, profile: Profile, games: int, seed: int) -> Sample:
    stream = _stream_of(mdp, profile, seed)
    if isinstance(mdp, PlainMDP) and len(profile.policy.branches) == 1:
        from coingame._solve.dice import play  # Loads Numba.

        moves, start = profile.policy.pure_moves, mdp.game.head_start
        counts = Vector(*play(mdp.move_set, *moves, start, games, stream))
        return Sample(endings_from(mdp, counts), counts, [])
    if mdp.game.turns is None:
        limits.MEAN_TURNS.check(evaluate(mdp, profile).mean_turns)
    walk, ends, lasting, turns, change = _Walk(mdp, profile), list[Vector](), Counter[int](), 0, 0
    for played in range(0, games, _BATCH):
        ids = np.zeros(min(_BATCH, games - played), int)
        steps = walk.steps(len(ids), lambda playing: _uniform(stream, len(playing)))
        for number, step in enumerate(steps):
            if mdp.game.turns:
                ids = step.following
                continue
            ids[step.games] = step.following
            lasting[number] += len(step.games)
            turns, change = turns + int(step.begins_a_turn.sum()), change + int(step.changes.sum())
        ends = [total([*ends, Vector(int(ids.min()), np.bincount(ids - ids.min()))])]
    endings = endings_from(mdp, ends[0])
    endings.mean_turns = None if mdp.game.turns else turns / games
    endings = endings if mdp.has_score else without_scores(mdp, endings, change / games)
    return Sample(endings, ends[0], list(lasting.values()))


def _stream_of(mdp: MDP, profile: Profile, seed: int, *purpose: str) -> np.random.SFC64:
    name = json.dumps([seed, identity(mdp.game, mdp.digest), profile.name, *purpose])
    return np.random.SFC64(int.from_bytes(hashlib.sha256(name.encode()).digest(), "big"))


def _uniform(stream: np.random.SFC64, count: int) -> Array:
    return (stream.random_raw(count) >> np.uint64(11)) * 2.0**-53


class _Walk:
    """Plays games side by side. A step draws for the outcome, and first for the move if mixed."""

    def __init__(self, mdp: Any, profile: Profile) -> None:
        self._mdp, self._policy = mdp, profile.policy
        if isinstance(mdp, GameGraph):
            table = mdp.table
            as_listed = np.arange(len(table.edges.node), dtype=np.uint32)
            self._order = table.outcome_order if mdp.digest else as_listed
            self._chances = table.float_weights[self._order]
        else:
            self._distributions = list(mdp.move_set.distributions())

    def steps(self, games: int, draw: Draw) -> Iterator[Step]:
        mdp, stages, playing = self._mdp, self._mdp.stages, np.arange(games)
        ids = stages[0].ids[:1].repeat(games)
        for stage, rule in zip(stages, map(_in_floats, self._policy.rules()), strict=False):
            follow = self._follower(stage)
            is_reply = len(rule) > 1 and has_replies(mdp.game) and stage.theirs.all()
            while len(playing):
                moves = _moves(rule[:1] if is_reply else rule, ids, partial(draw, playing))
                changes, following = follow(ids, moves, draw(playing))
                yield Step(playing, stage.only(ids), moves, changes, ids := following)
                if mdp.game.turns:  # Otherwise the one stage follows itself.
                    break
                playing, ids = playing[goes_on := ~mdp.table.is_over[ids]], ids[goes_on]

    def _follower(self, stage: Any) -> Callable[[Array, Array, Array], tuple[Array, Array]]:
        """From games' positions, moves and draws, it gives their changes and next positions."""
        if not isinstance(stage, GraphStage):
            return partial(_follow_scores, self._distributions)
        edges, id_in_cell = stage.table.edges, stage.in_cells(np.arange(len(stage.cells)))
        rules = edges.first_move[stage.move_lists], self._order, self._chances, edges.change

        def follow(*given: Array) -> tuple[Array, Array]:
            found = np.empty_like(given[0]), np.empty_like(given[0])
            kernels.run(_ROLL, len(given[0]), *stage.routes(), *rules, id_in_cell, *given, *found)
            return found

        return follow


def _in_floats(rule: DecisionRule) -> DecisionRule:
    return [(moves, Vector(first, chances.astype(float))) for moves, (first, chances) in rule]


def _moves(rule: DecisionRule, ids: Array, draw: Callable[[], Array]) -> Array:
    """Each game's move: that of the branch within whose share of 0 to 1 its draw falls."""
    moves = rule[0][0].at(ids)
    if len(rule) > 1:
        left = draw()
        for (_, chances), (next_moves, _) in pairwise(rule):
            left = left - chances.at(ids)
            moves = np.where(left >= 0, next_moves.at(ids), moves)
    return moves


def _follow_scores(distributions: Any, ids: Array, moves: Array, draws: Array) -> Any:
    """Each plain game's change and next score, by the outcome within whose share its draw falls."""
    found = np.empty(len(moves), int)
    for move in np.unique(moves).tolist():
        (changes, chances), playing = distributions[move], np.flatnonzero(moves == move)
        outcomes = chances.cumsum().searchsorted(draws[playing], side="right")
        found[playing] = changes.take(outcomes, mode="clip")
    return found, ids + found


def _roll(
    first_outcome: Array, node: Array, shift: Array, origin_cell: Array, offsets: Array,
    first_move: Array, order: Array, chances: Array, change: Array, id_in_cell: Array,
    ids: Array, moves: Array, draws: Array, changes: Array, following: Array,
) -> None:  # fmt: skip
    """The same in a graph, whose `chances` are those of its outcomes in that `order`."""
    for game in range(len(ids)):
        move = first_move[ids[game]] + moves[game]
        picked, left = first_outcome[move], draws[game]
        for other in range(first_outcome[move], first_outcome[move + 1]):
            picked = other if left >= 0 else picked
            left -= chances[other]
        o = order[picked]
        changes[game] = change[o]
        following[game] = id_in_cell[origin_cell[node[o]] + offsets[ids[game]] + shift[o]]


_ROLL = Kernel(_roll)


def path_rows(mdp: MDP, profile: Profile, paths: int, seed: int) -> Iterator[dict[str, Any]]:
    """The columns of paths.parquet that are not keys, in batches, in order of path and turn."""
    walk, columns = _Walk(mdp, profile), MoveColumns(mdp)
    for done, size, draw in _path_draws(mdp, profile, paths, seed):
        scores, turns, listed = np.full(size, mdp.game.head_start), [], 0
        for number, step in enumerate(walk.steps(size, draw)):
            (games, stage, moves, changes, _), begins = step, step.begins_a_turn
            limits.PATH_ROWS_IN_MEMORY.check(listed := listed + len(playing := games[begins]))
            turn = {"path": playing, "turn": np.full(len(playing), turn_of(mdp.game, number))}
            turn |= columns.of(stage := stage.only(stage.ids[begins]), moves[begins])
            turns.append(turn | {"score": scores[playing], "by_opponent": stage.theirs})
            scores[games] += changes
        order = np.concatenate([turn["path"] for turn in turns]).argsort(kind="stable")
        rows = {name: np.concatenate([turn[name] for turn in turns])[order] for name in turns[0]}
        path, is_last = rows["path"], np.diff(rows["path"], append=size) > 0
        following = np.where(is_last, scores[path], np.roll(rows["score"], -1))
        counted = np.arange(1, len(path) + 1) - path.searchsorted(path)
        added = {"move_number": np.full(len(path), None) if mdp.game.turns else counted}
        added["by_opponent"] = rows.pop("by_opponent")
        yield rows | {"path": path + done + 1, "next_score": following} | added


def _path_draws(
    mdp: MDP, profile: Profile, paths: int, seed: int
) -> Iterator[tuple[int, int, Draw]]:
    """For each batch: the paths before it, its size, and its draws.

    Asking for more paths leaves the first ones as they were. With a last turn, each path has a run
    of the stream. With none, each draw has a stream, in which each path has one number.
    """
    if mdp.game.turns is None:
        streams = (_stream_of(mdp, profile, seed, "paths", str(draw)) for draw in count())
        yield 0, paths, lambda games: _uniform(next(streams), paths)[games]
        return
    stream, each = _stream_of(mdp, profile, seed, "paths"), _DRAWS_A_STAGE * len(mdp.stages)
    for done in range(0, paths, batch := max(1, _ROWS_AT_ONCE // mdp.game.turns)):
        size = min(batch, paths - done)
        draws = _uniform(stream, size * each).reshape(size, each).T.copy()
        yield done, size, partial(next, iter(draws))
