"""Positions, moves and best play in the user's terms, for the API, commands, pages and tables."""

from collections.abc import Iterator, Sequence
from functools import cache
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from coingame._game.game import first_state, opponent_has_moves
from coingame._game.moves import Array, Move, Position, State, in_order, state_text
from coingame._solve.protocol import MDP, Found, Outcome, Solver, Stage, player_stages, turn_of
from coingame._solve.values import move_values, value_at

_DRAWABLE = 1e-18  # A browser's 53 random bits never draw anything less likely.


class MoveValue(NamedTuple):
    move: Move
    value: float
    loss: float  # Against the best move. It is 0 for the best moves, and for no others.


class Advice(NamedTuple):
    """With no moves, the game is over and `value` is the payoff."""

    score: int
    state: State
    value: float
    chosen: int | None  # The index in `moves` that the tie rule picks.
    moves: list[MoveValue]
    outcomes: Sequence[list[Outcome]] = ()  # Of each move. Only `whole_game` gives these.


class Reply(NamedTuple):
    move: Move | None  # None if the opponent has no choice.
    chance: float  # That they make this move.
    gains: list[tuple[int, float]]


class MoveColumns:
    """Positions, and the moves played in them, as the tables write them."""

    def __init__(self, mdp: MDP) -> None:
        self._mdp, self._begins = mdp, np.cumsum([0, *map(len, mdp.labels)])
        # The label "" is that of an opponent who has no choice.
        labels = [move or 0 for move_list in mdp.labels for move in move_list]
        self._are_numbers = all(isinstance(m, int) and abs(m) < 2**15 for m in set(labels))
        self._labels = np.array(labels, np.int64 if self._are_numbers else object)

    def numbers(self, move_lists: Array, moves: Array) -> Array:
        """The moves' labels if all are small integers, and otherwise their places."""
        found = self._labels[self._begins[move_lists] + moves] if self._are_numbers else moves
        return np.asarray(found, np.int64)

    def of(self, stage: Stage, moves: Array) -> dict[str, Array]:
        lists, (state, name) = stage.move_lists, np.full((2, len(moves)), None)
        if not self._are_numbers:
            name[:] = list(map(str, self._labels[self._begins[lists] + moves]))
        if first_state(self._mdp.game) is not None:
            states = [state for _, state in stage.positions()]
            state[:] = list(map({s: state_text(s) for s in set(states)}.get, states))
        move = self.numbers(lists, moves)
        return {"score": stage.scores, "state": state, "move": move, "move_name": name}


def valued_moves(found: Found) -> Iterator[list[MoveValue]]:
    """Of each position."""
    values, losses = (part.tolist() for part in move_values(found))
    spans = pairwise(found.stage.first_move.tolist())
    for labels, (begin, end) in zip(_labels(found), spans, strict=True):
        yield list(map(MoveValue, labels, values[begin:end], losses[begin:end]))


def chosen_moves(found: Found) -> list[Move | None]:
    """Of each position, and None where the game is over."""
    solver, step, stage = found
    moves = solver.policy.pure_moves.on(turn_of(solver.mdp.game, step) - 1)
    pairs = zip(_labels(found), moves.at(stage.ids).tolist(), strict=True)
    return [labels[index] if labels else None for labels, index in pairs]


def _labels(found: Found) -> Iterator[Sequence[Move]]:
    return map(found.solver.mdp.labels.__getitem__, found.stage.move_lists.tolist())


def advice_on(solver: Solver, turn: int, positions: Sequence[Position]) -> Iterator[Advice]:
    if not positions:
        return
    found = solver.find(turn, positions)
    for here, moves, move in zip(positions, valued_moves(found), chosen_moves(found), strict=True):
        if move is None:
            yield Advice(*here, float(value_at(solver.find(turn, [here])).value), None, [])
        else:
            chosen = [valued.move for valued in moves].index(move)
            yield Advice(*here, moves[chosen].value, chosen, moves)


def positions_of(stage: Stage) -> list[Position]:
    """Those that some play can reach, in order. In a plain game, all between the extremes."""
    return sorted(stage.in_play().positions(), key=in_order)


def move_count(mdp: MDP) -> int:
    """Summed over all the player's positions."""
    return sum(int(stage.first_move[-1]) for stage in player_stages(mdp))


def whole_game(solver: Solver) -> list[list[Advice]]:
    """Each turn's positions in order, and then the final ones."""
    mdp, turns = solver.mdp, []
    outcomes = cache(lambda move_list: _drawable(mdp, move_list))
    for turn, stage in enumerate(player_stages(mdp), start=1):
        playing = stage.in_play()
        lists = dict(zip(playing.positions(), playing.move_lists.tolist(), strict=True))
        advice = advice_on(solver, turn, positions_of(stage))
        turns.append([a._replace(outcomes=outcomes(lists[a.score, a.state])) for a in advice])
    ids = mdp.final_positions()
    ends = sorted(ids, key=in_order)
    paid = mdp.payoffs.value_function(exact=False).value.at(np.array([ids[end] for end in ends]))
    return [*turns, [Advice(*e, p, None, []) for e, p in zip(ends, paid.tolist(), strict=True)]]


def replies(solver: Solver) -> dict[tuple[int, int, State], list[Reply]]:
    """The opponent's, by turn and by the position that the player's move has led to."""
    mdp, found = solver.mdp, dict[tuple[int, int, State], list[Reply]]()
    if solver.opponent is None:
        return found
    players = int(mdp.stages[0].move_lists[0])  # An opponent who has moves has this list.
    outcomes = cache(lambda move_list: _drawable(mdp, move_list))

    @cache
    def made(move_list: int, move: int) -> list[Reply]:
        if not opponent_has_moves(mdp.game):
            return [Reply(None, 1.0, [(-change, p) for change, _, p in outcomes(move_list)[move]])]
        labels, gains = mdp.labels[players], outcomes(players)
        return [
            Reply(labels[index], float(share), [(gain, p) for gain, _, p in gains[index]])
            for index, share in mdp.mix(move_list) or [(move, 1)]
        ]

    for turn, whole in enumerate(mdp.stages[1::2], start=1):
        stage = whole.in_play()
        moves = solver.opponent.pure_moves.on(turn - 1).at(stage.ids)
        listed = map(made, stage.move_lists.tolist(), moves.tolist())
        found |= zip(((turn, *here) for here in stage.positions()), listed, strict=True)
    return found


def _drawable(mdp: MDP, move_list: int) -> list[list[Outcome]]:
    return [[o for o in move if o[2] > _DRAWABLE] for move in mdp.outcomes(move_list)]
