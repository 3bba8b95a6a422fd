"""Best play in given positions: each move's value, the move chosen, and the opponent's reply."""

from collections.abc import Callable, Iterator, Sequence
from functools import cache, partial
from itertools import pairwise
from typing import Any, NamedTuple

import numpy as np

from coingame._game.game import has_replies, is_plain, last_turn, move_set_of
from coingame._game.moves import Move, Place, Position, State, in_order
from coingame._game.size import Size, plain_size
from coingame._solve.protocol import MDP, Outcome, Solved, Solver, Stage, player_stages
from coingame._solve.values import move_values, value_at

_DRAWABLE = 1e-18  # A browser's 53 random bits never draw anything less likely.


class MoveValue(NamedTuple):
    move: Move
    value: float
    loss: float  # Against the best move. It is 0 for the best moves, and for no others.


class Advice(NamedTuple):
    """A position's value, and each move's. With no moves the game is over, and pays `value`."""

    score: int
    state: State
    value: float
    chosen: int | None  # The index in `moves` that the tie rule picks.
    moves: list[MoveValue]
    is_theirs: bool = False  # Whether it is the opponent's move.
    outcomes: Sequence[list[Outcome]] = ()  # Of each move. Only `whole_game` gives these.


class Reply(NamedTuple):
    """What the opponent does in one position."""

    move: Move | None  # None unless they play to win, as any other may mix several.
    outcomes: list[Outcome]  # Each change is to the player's score.


def valued_moves(found: Solved) -> Iterator[list[MoveValue]]:
    """For each position, its moves with their values and losses."""
    values, losses = (part.tolist() for part in move_values(found))
    spans = pairwise(found.stage.first_move.tolist())
    for labels, (begin, end) in zip(_labels(found), spans, strict=True):
        yield list(map(MoveValue, labels, values[begin:end], losses[begin:end]))


def chosen_moves(found: Solved) -> list[Move | None]:
    """For each position, the move that best play makes, or None where the game is over."""
    moves = found.solver.policy.pure_moves.on(found.step)
    pairs = zip(_labels(found), moves.at(found.stage.ids).tolist(), strict=True)
    return [labels[index] if labels else None for labels, index in pairs]


def _labels(found: Solved) -> Iterator[Sequence[Move]]:
    return map(found.solver.mdp.labels.__getitem__, found.stage.move_lists.tolist())


def advice_on(solver: Solver, turn: int | None, positions: Sequence[Position]) -> Iterator[Advice]:
    if not positions:
        return
    found = solver.find(turn, positions)
    parts = positions, valued_moves(found), chosen_moves(found), found.stage.theirs.tolist()
    for here, moves, move, is_theirs in zip(*parts, strict=True):
        if move is None:
            yield Advice(*here, float(value_at(solver.find(turn, [here])).value), None, [])
        else:
            chosen = [valued.move for valued in moves].index(move)
            yield Advice(*here, moves[chosen].value, chosen, moves, is_theirs)


def positions_of(stage: Stage, key: Callable[[Position], Any] = in_order) -> list[Position]:
    """The player's positions that some play can reach, in order. A plain game's have no gaps."""
    return sorted(stage.only(stage.ids[~stage.theirs]).in_play().positions(), key=key)


def true_size(mdp: MDP) -> Size:
    """The player's positions and moves in a solved game, which planning can only estimate."""
    if is_plain(mdp.game):
        return plain_size(last_turn(mdp.game), move_set_of(mdp.game))
    stages = [stage.only(stage.ids[~stage.theirs]) for stage in player_stages(mdp)]
    return Size(sum(len(s.ids) for s in stages), sum(int(s.first_move[-1]) for s in stages), 0)


def whole_game(solver: Solver) -> list[list[Advice]]:
    """Advice on every position, by turn and in order, and then on the final positions."""
    mdp, turns = solver.mdp, []
    outcomes = cache(partial(_drawable, mdp))
    for turn, stage in enumerate(player_stages(mdp), start=1):
        playing = stage.in_play()
        lists = dict(zip(playing.positions(), playing.move_lists.tolist(), strict=True))
        advice = advice_on(solver, turn, positions_of(stage))
        turns.append([a._replace(outcomes=outcomes(lists[a.score, a.state])) for a in advice])
    ids = mdp.final_positions()
    ends = sorted(ids, key=in_order)
    paid = mdp.payoffs.value_function(exact=False).value.at(np.array([ids[end] for end in ends]))
    return [*turns, [Advice(*e, p, None, []) for e, p in zip(ends, paid.tolist(), strict=True)]]


def opponents_replies(solver: Solver) -> dict[Place, Reply]:
    """The opponent's reply, by turn and by the position that the player's move has led to."""
    mdp, found = solver.mdp, dict[Place, Reply]()
    if not has_replies(mdp.game):
        return found
    outcomes = cache(partial(_drawable, mdp))
    for turn, whole in enumerate(mdp.stages[1::2], start=1):
        stage = whole.in_play()
        moves = solver.policy.pure_moves.on(2 * turn - 1).at(stage.ids).tolist()
        for here, listed, move in zip(stage.positions(), stage.move_lists, moves, strict=True):
            label = mdp.labels[listed][move] if mdp.game.opponent == "optimal" else None
            found[turn, *here] = Reply(label, outcomes(listed)[move])
    return found


def _drawable(mdp: MDP, move_list: int) -> list[list[Outcome]]:
    return [[o for o in move if o[2] > _DRAWABLE] for move in mdp.outcomes(move_list)]
