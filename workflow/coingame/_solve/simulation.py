"""Play games, turn by turn, from the raw bits of a named random stream.

It shares no recursion with the solvers, so it is a check on them. Which bits decide which move's
outcome must never change, as archives are verified count for count.
"""

import hashlib
import json
from collections.abc import Callable, Iterator
from functools import partial
from itertools import count, pairwise, repeat
from typing import Any, NamedTuple

import numpy as np

from coingame._game.game import has_replies, identity
from coingame._game.moves import Array
from coingame._reading import limits
from coingame._solve.decisions import MoveColumns
from coingame._solve.endings import Endings, endings_from, evaluate, without_scores
from coingame._solve.general import digests, kernels
from coingame._solve.general.graph import PLAYING, GameGraph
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
    following: Array  # the ids of the positions that they led to,
    begins_a_turn: Array  # and whether this was neither a reply nor the standing still of an end.


def simulate(mdp: MDP, profile: Profile, games: int, seed: int) -> Endings:
    stream = _stream_of(mdp, profile, seed)
    if isinstance(mdp, PlainMDP) and len(profile.policy.branches) == 1:
        from coingame._solve.dice import play  # Loads Numba.

        moves, start = profile.policy.pure_moves, mdp.game.head_start
        return endings_from(mdp, Vector(*play(mdp.move_set, *moves, start, games, stream)))
    if mdp.game.turns is None:
        limits.MEAN_TURNS.check(evaluate(mdp, profile).mean_turns)
    walk, ends, turns, change = _Walk(mdp, profile), list[Vector](), 0, 0
    for played in range(0, games, _BATCH):
        ids = np.zeros(min(_BATCH, games - played), int)
        for step in walk.steps(len(ids), lambda playing: _uniform(stream, len(playing))):
            ids[step.games] = step.following
            turns, change = turns + int(step.begins_a_turn.sum()), change + int(step.changes.sum())
        ends = [total([*ends, Vector(int(ids.min()), np.bincount(ids - ids.min()))])]
    endings = endings_from(mdp, ends[0])
    endings.mean_turns = None if mdp.game.turns else turns / games
    return endings if mdp.has_score else without_scores(mdp, endings, change / games)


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
            self._order = np.arange(len(table.edges.node))
            if mdp.digest:  # The order in which a function gives a move's outcomes must not count.
                sizes, states = np.diff(table.edges.first_outcome), digests.of_states(table)
                moves = np.arange(len(sizes)).repeat(sizes)
                self._order = np.lexsort([states[table.edges.node], table.edges.change, moves])
            self._chances = table.float_weights[self._order]
        else:
            self._distributions = list(mdp.move_set.distributions())

    def steps(self, games: int, draw: Draw) -> Iterator[Step]:
        mdp, stages, playing = self._mdp, self._mdp.stages, np.arange(games)
        ids = stages[0].ids[:1].repeat(games)
        steps = zip(stages, map(_in_floats, self._policy.rules()), strict=False)
        for whole, rule in steps if mdp.game.turns else repeat(next(steps)):
            stage = whole.only(ids)
            is_reply = len(rule) > 1 and has_replies(mdp.game) and whole.theirs.all()
            moves = _moves(rule[:1] if is_reply else rule, ids, partial(draw, playing))
            if isinstance(mdp, GameGraph):
                table, rolled = mdp.table, np.empty_like(ids)
                given = *stage.outcome_spans(moves), self._chances, draw(playing)
                kernels.run(_ROLL, len(ids), *given, rolled)
                outcomes, is_over = self._order[rolled], table.is_over[stage.move_lists]
                changes, ids = table.edges.change[outcomes], stage.landing(outcomes)
                begins = (table.phases[stage.layer.nodes] == PLAYING) & ~is_over
            else:
                changes = _score_changes(self._distributions, moves, draw(playing))
                ids, begins = ids + changes, np.ones(len(ids), bool)
            yield Step(playing, stage, moves, changes, ids, begins)
            if mdp.game.turns is None:
                playing, ids = playing[goes_on := ~table.is_over[ids]], ids[goes_on]
                if not len(ids):
                    return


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


def _score_changes(distributions: list[tuple[Array, Array]], moves: Array, draws: Array) -> Array:
    """Each plain game's change of score: the outcome within whose share its draw falls."""
    found = np.empty(len(moves), int)
    for move in np.unique(moves).tolist():
        (changes, chances), playing = distributions[move], np.flatnonzero(moves == move)
        outcomes = chances.cumsum().searchsorted(draws[playing], side="right")
        found[playing] = changes.take(outcomes, mode="clip")
    return found


def _roll(begins: Array, ends: Array, chances: Array, draws: Array, outcomes: Array) -> None:
    """Each game's outcome in a graph, picked by its draw in the same way."""
    for game in range(len(draws)):
        outcome, left = begins[game], draws[game]
        for other in range(begins[game], ends[game]):
            outcome = other if left >= 0 else outcome
            left -= chances[other]
        outcomes[game] = outcome


_ROLL = Kernel(_roll)


def path_rows(mdp: MDP, profile: Profile, paths: int, seed: int) -> Iterator[dict[str, Any]]:
    """The columns of paths.parquet that are not keys, in batches, in order of path and turn."""
    walk, columns = _Walk(mdp, profile), MoveColumns(mdp)
    for done, size, draw in _path_draws(mdp, profile, paths, seed):
        scores, turns, listed = np.full(size, mdp.game.head_start), [], 0
        for number, (games, stage, moves, changes, _, begins) in enumerate(walk.steps(size, draw)):
            limits.PATH_ROWS_IN_MEMORY.check(listed := listed + len(playing := games[begins]))
            turn = {"path": playing, "turn": np.full(len(playing), turn_of(mdp.game, number))}
            turn |= columns.of(stage.only(stage.ids[begins]), moves[begins])
            turns.append(turn | {"score": scores[playing]})
            scores[games] += changes
        order = np.concatenate([turn["path"] for turn in turns]).argsort(kind="stable")
        rows = {name: np.concatenate([turn[name] for turn in turns])[order] for name in turns[0]}
        path, is_last = rows["path"], np.diff(rows["path"], append=size) > 0
        following = np.where(is_last, scores[path], np.roll(rows["score"], -1))
        yield rows | {"path": path + done + 1, "next_score": following}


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
