"""How large a game is, found without solving it. Costs, shards and early refusals go by this."""

from collections.abc import Collection, Iterator
from operator import itemgetter
from typing import NamedTuple

from coingame._game.chances import common_denominator
from coingame._game.game import Game, first_state, has_replies, last_turn
from coingame._game.model import Model
from coingame._game.moves import (
    MoveSet,
    Place,
    Position,
    Transitions,
    in_order,
    undecided_positions,
)
from coingame._reading import limits

_TRIED_OUTCOMES = 500_000  # That takes a tenth of a second or so.
_ASK, _ASKED_OUTCOME = 100, 10  # In outcomes, the time to call a function, and to have it give one.
_TURNS_FOLLOWED = 20
_SHORTEST_BITS = 1000  # Arithmetic on shorter integers is no quicker.


class Size(NamedTuple):
    """How much there is of a game. Each count is summed over the turns."""

    positions: float
    moves: float
    terms: float  # That one backward pass adds up.
    asks: float = 0  # Calls of the moves function, or of the opponent's.
    hides_score: bool = False  # Whether it is no part of a position.


def plain_size(turns: int, move_set: MoveSet) -> Size:
    """A plain game's size. It has every score between the extremes, but few take any work."""
    positions = turns + (move_set.up - move_set.down) * turns * (turns - 1) // 2
    terms = (undecided_positions(turns, move_set) + 10 * turns) * (move_set.work_per_position + 5)
    return Size(positions, positions * len(move_set.labels), terms)


def general_size(game: Game, share: float = 1) -> Size:
    """Play out the first turns, and suppose that the rest go on growing as the last did.

    It makes that `share` of the usual effort, and refuses a game that is surely past a limit.
    """
    turns = list(_first_turns(game, share * _TRIED_OUTCOMES))
    last, left = turns[-1], (game.turns or len(turns)) - len(turns)
    if not callable(game.moves) and not callable(game.opponent) and game.coin_budget is None:
        # No later turn is smaller.
        limits.POSITIONS.check(sum(turn.positions for turn in turns) + left * last.positions)
        limits.TERMS.check(sum(turn.terms for turn in turns) + left * last.terms)
    growth = max(0, 1 - turns[-2:][0].positions / last.positions) if last.positions else 0
    rest = [part * left * (1 + growth * (left + 1) / 2) for part in last]
    return Size._make(map(sum, zip(*turns, rest, strict=True)))


def _first_turns(game: Game, effort: float) -> Iterator[Size]:
    """The size of each, until the next would pass that `effort`."""
    model, tried = Model(game), 0
    losses = set(model.replies.changes) if has_replies(game) else {0}
    layer: set[Position] = {(game.head_start, first_state(game))}
    known: dict[Place, tuple[Transitions, set[Position]]] = {}  # With its different outcomes.
    for turn in range(1, (game.turns or _TURNS_FOLLOWED) + 1):
        asked, before, moves, terms, reached = len(known), tried, 0, 0, set[Position]()
        for score, state in sorted(layer, key=in_order):
            key = turn * model.see_turn, score * model.see_score, state
            if key not in known:
                (listed,) = model.moves([(game.turns and turn, score, state)])
                states = (state if after is None else after for after in listed.states)
                known[key] = listed, set(zip(listed.changes, states, strict=True))
                tried += _ASK + _ASKED_OUTCOME * len(listed.changes) if model.function else 0
            listed, outcomes = known[key]
            moves, terms = moves + len(listed.labels[0]), terms + len(listed.changes)
            reached.update((score + c, after) for c, after in outcomes if listed.labels[0])
        asks = len(known) - asked + (len(reached) if model.opponent else 0)
        yield Size(len(layer), moves, terms, asks)
        tried += terms + len(reached) * len(losses)
        each = (tried - before) / max(1, len(layer))
        layer = {(score + loss, state) for score, state in reached for loss in losses}
        is_enough = turn > 1 or effort < _TRIED_OUTCOMES  # Growth shows only in a second turn.
        if is_enough and tried + each * len(layer) > effort:
            return


def follow_highest_score(game: Game) -> None:
    """Stakes that grow without bound pass the limit on moves soonest there, so refuse them now."""
    model, score, state = Model(game), game.head_start, first_state(game)
    reply = max(model.replies.changes) if has_replies(game) else 0
    for turn in range(1, min(last_turn(game), _TURNS_FOLLOWED) + 1):
        if not (moves := next(model.moves([(turn, score, state)]))).labels[0]:
            return
        change, after = max(zip(moves.changes, moves.states, strict=True), key=itemgetter(0))
        score, state = score + change + reply, state if after is None else after


def plain_exact_work(turns: int, move_set: MoveSet, width: int = 2**62) -> float:
    """The cost of an exact pass over up to `width` scores a turn, as `limits.EXACT_WORK` counts."""
    bits = max(_SHORTEST_BITS, turns * move_set.scale.bit_length())
    row = width + 2 * (move_set.up - move_set.down)
    positions = min(plain_size(turns + 1, move_set).positions, turns * row)
    return positions * move_set.work_per_position * bits


def general_exact_work(
    outcomes: float, stages: int, denominators: Collection[int], has_loops: bool = False
) -> float:
    """The cost of an exact pass over a graph whose chances have these denominators."""
    common = common_denominator(denominators)
    are_fractions = common == 1 and max(denominators) > 1
    longest = max(denominators) if are_fractions else common
    bits = max(_SHORTEST_BITS, stages * longest.bit_length())
    return outcomes * bits * (50 if are_fractions or has_loops else 3)
