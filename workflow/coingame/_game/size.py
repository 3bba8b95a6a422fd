"""About how large a game is, found without solving it."""

from collections.abc import Collection, Iterator, Mapping
from typing import NamedTuple

from coingame._game.chances import common_denominator
from coingame._game.game import Game, first_state, move_set_of, possible_positions
from coingame._game.model import Model
from coingame._game.moves import Coins, MoveSet, Transitions
from coingame._game.scouting import gains_of, outcomes_of, scout
from coingame._game.states import Position, State
from coingame._reading import limits

_SHORTEST_BITS = 1000  # Arithmetic on shorter integers is no quicker.
_TERMS_TRIED = 300_000
_ASKS_TRIED = 3000


class Size(NamedTuple):
    positions: float
    moves: float  # Summed over the positions.
    terms: float  # Of the sums in one backward pass.
    asks: float  # Calls of the moves function.


def size_of(game: Game) -> Size:
    """As the general solver sees the game. Raises an InputError if it is surely past a limit."""
    if callable(game.moves):
        return Size(*map(sum, zip(*_tried_turns(game), strict=True)))
    size = _by_formula(game)
    # The formula counts scores that parity or gaps between changes rule out.
    limits.WORK.check(size.terms / 10)
    return size


def plain_exact_work(turns: int, move_set: MoveSet, width: int = 2**62) -> float:
    """In the units of `limits.EXACT_WORK`, if at most `width` scores a turn are worked out."""
    bits = max(_SHORTEST_BITS, turns * move_set.scale.bit_length())
    row = width + 2 * (move_set.up - move_set.down)
    return min(possible_positions(turns + 1, move_set), turns * row) * move_set.terms * bits


def general_exact_work(outcomes: float, stages: int, denominators: Collection[int]) -> float:
    """In the same units, from the denominators of the chances. Fractions are slow."""
    common = common_denominator(denominators)
    are_fractions = common == 1 and max(denominators) > 1
    longest = max(denominators) if are_fractions else common
    bits = max(_SHORTEST_BITS, stages * longest.bit_length())
    return outcomes * bits * (50 if are_fractions else 3)


def _by_formula(game: Game) -> Size:
    move_set = move_set_of(game)
    moves, span, budget = len(move_set.labels), move_set.up - move_set.down, game.coin_budget
    terms = move_set.terms
    if isinstance(move_set, Coins):
        moves = moves if budget is None else min(moves, budget + 1)
        limits.LISTED_COINS.check(move_set.fewest + moves - 1)
        terms = moves * (2 * move_set.fewest + moves + 1) // 2
    if isinstance(game.opponent, Mapping):
        reply, terms = max(game.opponent) - min(game.opponent), terms + len(game.opponent)
    else:
        reply, terms = (span, 2 * terms) if game.opponent else (0, terms)
    positions = 0.0
    for played in range(game.turns):
        if budget is None:
            positions += 1 + played * (span + reply)
        else:
            spent = min(budget, played * move_set.up)
            positions += (spent + 1) * (1 + (spent + played * reply if reply else spent / 2))
    return Size(positions, positions * moves, positions * terms, 0)


def _tried_turns(game: Game) -> Iterator[Size]:
    """Play out the first turns, and suppose that the rest go on growing as the last did."""
    model = Model(game)
    gains = gains_of(game)
    layer: set[Position] = {(game.head_start, first_state(game))}
    known: dict[tuple[int, int, State], Transitions] = {}
    tried, size, growth, is_scouted = 0, Size(0, 0, 0, 0), 0, False
    for turn in range(1, game.turns + 1):
        if tried > _TERMS_TRIED or len(known) + len(layer) > _ASKS_TRIED:
            if not is_scouted:
                is_scouted = True
                scout(game, turn)
            factor = 1 + growth / max(1, size.positions)
            size = Size(*(part * factor for part in size))
            yield size
            continue
        before, moves, terms = len(known), 0, 0
        following: set[Position] = set()
        for score, state in sorted(layer, key=repr):
            key = turn * model.moves_by_turn, score * model.moves_by_score, state
            if key not in known:
                known[key] = model.moves(turn, score, state)
            moves, terms = moves + len(known[key].labels), terms + len(known[key].changes)
            following.update((score + c, x) for c, x in outcomes_of(known[key], state))
        size, tried = Size(len(layer), moves, terms, len(known) - before), tried + terms
        layer = {(score - gain, state) for score, state in following for gain in gains}
        growth = max(0, len(layer) - int(size.positions))
        yield size
