"""About how large a game is, found without solving it."""

from collections.abc import Collection, Iterator, Mapping
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from coingame._game.chances import common_denominator
from coingame._game.game import (
    Game,
    first_state,
    move_set_of,
    opponent_has_moves,
    possible_positions,
)
from coingame._game.model import Model
from coingame._game.moves import Array, Coins, MoveSet, Transitions
from coingame._game.scouting import gains_of, outcomes_of, scout
from coingame._game.states import Position, State
from coingame._reading import limits

_SHORTEST_BITS = 1000  # Arithmetic on shorter integers is no quicker.
_MOST_CLUSTERS = 20
_OUTCOMES_TRIED = 300_000
_ASKS_TRIED = 3000


class Size(NamedTuple):
    positions: float
    moves: float  # Summed over the positions,
    outcomes: float  # and over their moves.
    asks: float  # Calls of the moves function, or the opponent's.


def size_of(game: Game, exact: bool = False) -> Size:
    """As the general engine sees the game. Raises an InputError if it is surely past a limit."""
    if callable(game.moves):
        return Size(*map(sum, zip(*_tried_turns(game), strict=True)))
    return _by_formula(game, exact)


def plain_exact_work(turns: int, move_set: MoveSet, width: int = 2**62) -> float:
    """In the units of `limits.EXACT_WORK`, if at most `width` scores a turn are worked out."""
    bits = max(_SHORTEST_BITS, turns * move_set.scale.bit_length())
    row = width + 2 * (move_set.up - move_set.down)
    return (
        min(possible_positions(turns + 1, move_set), turns * row)
        * move_set.work_per_position
        * bits
    )


def general_exact_work(outcomes: float, stages: int, denominators: Collection[int]) -> float:
    """In the same units, from the denominators of the chances. Fractions are slow."""
    common = common_denominator(denominators)
    are_fractions = common == 1 and max(denominators) > 1
    longest = max(denominators) if are_fractions else common
    bits = max(_SHORTEST_BITS, stages * longest.bit_length())
    return outcomes * bits * (50 if are_fractions else 3)


def _by_formula(game: Game, exact: bool) -> Size:
    """The size is from the most positions that there may be, and a refusal from the fewest."""
    move_set, budget = move_set_of(game), game.coin_budget
    if isinstance(move_set, Coins):
        move_set = move_set if budget is None else replace(move_set, most=min(move_set.up, budget))
        limits.LISTED_COINS.check(move_set.most)
    moves = len(move_set.labels)
    changes = np.concatenate([move_set.changes(move) for move in range(moves)])
    gains = changes if opponent_has_moves(game) else np.array(gains_of(game))
    outcomes = len(changes) + (len(gains) if game.opponent else 0)
    fewest, most = _positions_by_turn(game, np.unique(changes), np.unique(gains))
    asks = 0.0
    if callable(game.opponent):  # It may keep to one move, or to none.
        fewest, outcomes = _fewest_sums(np.unique(changes), np.arange(game.turns)), len(changes)
        asks = float(most.sum())

    sure = fewest if budget is None else fewest / 10  # A budget that runs low allows fewer moves.
    limits.POSITIONS.check(fewest.sum())
    limits.MOVES_IN_A_TURN.check(sure[-1] * moves)
    limits.WORK.check(sure.sum() * outcomes)
    if exact:
        stages, denominators = game.turns * (2 if game.opponent else 1), _denominators(move_set)
        if isinstance(game.opponent, Mapping):
            denominators |= {chance.denominator for chance in game.opponent.values()}
        limits.EXACT_WORK.check(general_exact_work(sure.sum() * outcomes, stages, denominators))
    positions = float(most.sum())
    return Size(positions, positions * moves, positions * outcomes, asks)


def _positions_by_turn(game: Game, changes: Array, gains: Array) -> tuple[Array, Array]:
    """The fewest and the most that there may be. `changes` and `gains` ascend."""
    played = np.arange(game.turns, dtype=float)
    if game.coin_budget is None:
        net = np.unique(np.subtract.outer(changes, gains))
        return _fewest_sums(net, played), _most_sums(net, played)
    spent = np.minimum(game.coin_budget, played * abs(changes).max())
    scores = 1 + spent / 2 * (game.p_heads not in (0, 1))  # The mean over what is left to spend.
    most = np.minimum(scores * _most_sums(gains, played), 2 * scores + played * np.ptp(gains))
    return (spent + 1) * (scores + played * (len(gains) - 1)), (spent + 1) * most


def _fewest_sums(terms: Array, counts: Array) -> Array:
    """At least how many different sums there are of 0, 1, 2... `terms`, with repeats.

    Take the two extremes and one term between, as 0, p and q with no common factor. Every way to
    share a count among those gives its own sum, until q of the p's can be swapped for p q's.
    """
    q = np.ptp(terms) // np.gcd(terms - terms[0], np.ptp(terms)).clip(1).min()
    ways, repeated = ((n + 1) * (n + 2) / 2 for n in (counts, (counts - q).clip(-1)))
    return np.asarray(np.maximum(1 + counts * (len(terms) - 1), ways - repeated))


def _most_sums(terms: Array, counts: Array) -> Array:
    """At most how many different sums there are of 0, 1, 2... `terms`, with repeats.

    Cut the terms into clusters at their widest gaps. A sum lies in a short range, once it is known
    how many of its terms each cluster gives. That holds for any number of cuts, so take the best.
    """
    gaps = np.diff(terms)
    step, widest = np.gcd.reduce(gaps) or 1, np.argsort(-gaps) + 1
    ways, bounds = np.ones(len(counts)), []
    for cuts in range(min(len(terms), _MOST_CLUSTERS)):
        width = max(map(np.ptp, np.split(terms, np.sort(widest[:cuts]))))
        bounds.append(ways * (1 + counts * (width // step)))
        ways = ways.cumsum()  # To share out the terms among one more cluster.
    return np.asarray(np.min(bounds, axis=0))


def _denominators(move_set: MoveSet) -> set[int]:
    if isinstance(move_set, Coins):
        return {move_set.scale}
    return {chance.denominator for move in move_set.outcomes for _, chance in move}


def _tried_turns(game: Game) -> Iterator[Size]:
    """Play out the first turns, and suppose that the rest go on growing as the last did."""
    model = Model(game)
    gains = gains_of(game)
    layer: set[Position] = {(game.head_start, first_state(game))}
    known: dict[tuple[int, int, State], Transitions] = {}
    tried, size, growth, is_scouted = 0, Size(0, 0, 0, 0), 0, False
    for turn in range(1, game.turns + 1):
        if tried > _OUTCOMES_TRIED or len(known) + len(layer) > _ASKS_TRIED:
            if not is_scouted:
                is_scouted = True
                scout(game, turn)
            factor = 1 + growth / max(1, size.positions)
            size = Size(*(part * factor for part in size))
            yield size
            continue
        before, moves, outcomes = len(known), 0, 0
        following: set[Position] = set()
        for score, state in sorted(layer, key=repr):
            key = turn * model.moves_see_turn, score * model.moves_see_score, state
            if key not in known:
                known[key] = model.moves(turn, score, state)
            moves, outcomes = moves + len(known[key].labels), outcomes + len(known[key].changes)
            following.update((score + c, x) for c, x in outcomes_of(known[key], state))
        size, tried = Size(len(layer), moves, outcomes, len(known) - before), tried + outcomes
        layer = {(score - gain, state) for score, state in following for gain in gains}
        growth = max(0, len(layer) - int(size.positions))
        yield size
