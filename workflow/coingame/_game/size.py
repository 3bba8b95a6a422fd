"""About how large a game is, found without solving it, so that one too large is refused early."""

import random
from collections.abc import Callable, Collection, Iterator, Mapping
from dataclasses import replace
from functools import lru_cache
from typing import NamedTuple

import numpy as np

from coingame._game.game import Game, first_state, move_set_of, opponent_has_moves
from coingame._game.model import Model
from coingame._game.moves import Array, Coins, MoveSet, Transitions, common_denominator
from coingame._game.parameters import as_json
from coingame._game.states import Position, State, place
from coingame._reading import limits
from coingame._reading.errors import InputError

_SHORTEST_BITS = 1000  # Arithmetic on shorter integers is no quicker.
_MOST_CLUSTERS = 20
_OUTCOMES_TRIED = 300_000
_ASKS_TRIED = 3000
_TURNS_SCOUTED = 20
_WALKS = 4000  # With a million positions to end in, it is 3,000 to 1 that two end alike.
_POINTS = 14
_MARGIN = 1.2  # For the luck of those points.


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


def possible_positions(turns: int, move_set: MoveSet) -> int:
    return turns + (move_set.up - move_set.down) * turns * (turns - 1) // 2


def plain_exact_work(turns: int, move_set: MoveSet, width: int = 2**62) -> float:
    """In the units of `limits.EXACT_WORK`, if at most `width` scores a turn are worked out."""
    bits = max(_SHORTEST_BITS, turns * move_set.scale.bit_length())
    row = width + 2 * (move_set.up - move_set.down)
    positions = min(possible_positions(turns + 1, move_set), turns * row)
    return positions * move_set.work_per_position * bits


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
    gains = changes if opponent_has_moves(game) else np.array(_gains_of(game))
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
    gains = _gains_of(game)
    layer: set[Position] = {(game.head_start, first_state(game))}
    known: dict[tuple[int, int, State], Transitions] = {}
    tried, size, growth = 0, Size(0, 0, 0, 0), 0
    for turn in range(1, game.turns + 1):
        if tried > _OUTCOMES_TRIED or len(known) + len(layer) > _ASKS_TRIED:
            scout(game, turn)
            for _ in range(turn, game.turns + 1):
                factor = 1 + growth / max(1, size.positions)
                size = Size(*(part * factor for part in size))
                yield size
            return
        before, moves, outcomes = len(known), 0, 0
        following: set[Position] = set()
        for score, state in sorted(layer, key=repr):
            key = turn * model.moves_see_turn, score * model.moves_see_score, state
            if key not in known:
                known[key] = model.moves(turn, score, state)
            moves, outcomes = moves + len(known[key].labels), outcomes + len(known[key].changes)
            following.update((score + c, x) for c, x in _outcomes_of(known[key], state))
        size, tried = Size(len(layer), moves, outcomes, len(known) - before), tried + outcomes
        layer = {(score - gain, state) for score, state in following for gain in gains}
        growth = max(0, len(layer) - int(size.positions))
        yield size


def scout(game: Game, turn: int) -> None:
    """Raises an InputError if the positions beyond `turn` are all but sure to be too many."""
    model = Model(game)
    found = _branches_out(model, min(game.turns, turn + _TURNS_SCOUTED)) or _spreads_out(model)
    if found:
        where = f"moves ({as_json(game.moves)}): at {found}"
        raise InputError(f"{where}: the game is {limits.LISTED_POSITIONS.error()}")


def _branches_out(model: Model, last: int) -> str | None:
    """If thousands of random walks all end in different positions, there must be millions."""
    game, dice, gains = model.game, random.Random(0), _gains_of(model.game)

    @lru_cache(maxsize=2 * _WALKS)
    def outcomes(now: int, score: int, state: State) -> list[Position]:
        return _outcomes_of(model.moves(now, score, state), state)

    def walk(pick: Callable[[list[Position]], Position]) -> Position:
        score, state = game.head_start, first_state(game)
        for now in range(1, last):
            if not (possible := outcomes(now, score, state)):
                break
            change, state = pick(possible)
            score += change - dice.choice(gains)
        return score, state

    # Stakes that grow without bound pass the limit on moves along the highest scores.
    walk(lambda possible: max(possible, key=lambda outcome: outcome[0]))
    ends = set()
    for count in range(1, _WALKS + 1):
        score, state = walk(dice.choice)
        ends.add((score * model.moves_see_score, state))
        if len(ends) < count:
            return None
    return place(last, score, state)


def _spreads_out(model: Model) -> str | None:
    """A function of the turn is asked afresh on every turn, which adds up in a long game.

    Lay the positions on a line, by their score or else by a state that is a number. Follow the
    lowest, the highest, and those nearest to some random points between. Random points miss n
    positions by at least range / 4n on average, so the misses give a lower bound on n.
    """
    if not model.moves_see_turn:
        return None

    def on_line(score: int, state: State) -> int:
        if model.moves_see_score:
            return score
        return state if isinstance(state, int) and abs(state) < 2**53 else 0

    game, gains, asks = model.game, _gains_of(model.game), 0.0
    shares = np.append([0, 1], np.random.default_rng(0).random(_POINTS))
    followed = {(game.head_start, first_state(game))}
    for turn in range(1, game.turns):
        reached = {
            on_line(score + change - gain, after): (score + change - gain, after)
            for score, state in sorted(followed, key=repr)
            for change, after in _outcomes_of(model.moves(turn, score, state), state)
            for gain in gains
        }
        if not reached:
            break
        points = list(reached)
        line = np.array(points, float)
        misses = abs(line - line.min() - np.ptp(line) * shares[:, None])
        followed = {reached[points[nearest]] for nearest in misses.argmin(axis=1)}
        asks += np.ptp(line) / max(1, 4 * misses[2:].min(axis=1).mean())
        if asks > _MARGIN * limits.LISTED_POSITIONS.most:
            return place(turn + 1, *reached[points[0]])
    return None


def _outcomes_of(moves: Transitions, state: State) -> list[Position]:
    pairs = zip(moves.changes, moves.states, strict=True)
    return [(change, state if after is None else after) for change, after in pairs]


def _gains_of(game: Game) -> list[int]:
    return list(game.opponent) if isinstance(game.opponent, Mapping) else [0]
