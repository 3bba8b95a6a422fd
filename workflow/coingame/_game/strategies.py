"""The built-in strategies. Each docstring, with its gaps filled, describes one in the report."""

import math
from collections.abc import Callable, Sequence
from fractions import Fraction
from typing import NamedTuple

from coingame._game.game import Game
from coingame._game.rules import Rules
from coingame._reading.errors import InputError, quoted, suggestion
from coingame._reading.names import folded

Pick = Callable[[int, Callable[[int], Fraction]], int]  # From the count of moves, and their means.


class BestPlay(NamedTuple):
    ties: str


class Threshold(NamedTuple):
    """One pick up to a score, which may be given for each turn, and another above it."""

    up_to: Pick
    above: Pick
    score: int | Sequence[int] = 0


BuiltIn = Callable[[Game], BestPlay | Threshold]
STRATEGIES: dict[str, BuiltIn] = {}


def _register(strategy: BuiltIn) -> BuiltIn:
    STRATEGIES[strategy.__name__] = strategy
    return strategy


def _first(_count: int, _mean: Callable[[int], Fraction]) -> int:
    return 0


def _last(count: int, _mean: Callable[[int], Fraction]) -> int:
    return count - 1


def _highest_mean(count: int, mean: Callable[[int], Fraction]) -> int:
    return max(range(count), key=mean)


@_register
def optimal(_game: Game) -> BestPlay:
    """Plays a move of highest value: of those, {likeliest}{first}."""
    return BestPlay("win")


@_register
def optimal_fewest(_game: Game) -> BestPlay:
    """Plays a move of highest value: of those, {first}."""
    return BestPlay("fewest")


@_register
def optimal_most(_game: Game) -> BestPlay:
    """Plays a move of highest value: of those, {last}."""
    return BestPlay("most")


@_register
def all_in(_game: Game) -> Threshold:
    """Always {plays} {last} allowed."""
    return Threshold(_last, _last)


@_register
def stop_at_target(game: Game) -> Threshold:
    """When above the target, {plays} {first} allowed, and otherwise {last}."""
    return Threshold(_last, _first, math.floor(game.target))


@_register
def stop_when_ahead(game: Game) -> Threshold:
    """When ahead of the opponent so far, {plays} {first} allowed, and otherwise {last}."""
    so_far = [math.floor(game.opponent_rate * played) for played in range(game.turns)]
    return Threshold(_last, _first, so_far)


@_register
def max_score(_game: Game) -> Threshold:
    """Plays a move that adds most to the score on average: of those, {first}."""
    return Threshold(_highest_mean, _highest_mean)


_PLANS = {name: strategy(Game()) for name, strategy in STRATEGIES.items()}
TIE_RULES = {name: plan.ties for name, plan in _PLANS.items() if isinstance(plan, BestPlay)}


def built_in(name: str) -> str:
    if folded(name) not in STRATEGIES:
        raise InputError(f"unknown strategy {quoted(name)}; {suggestion(folded(name), STRATEGIES)}")
    return folded(name)


def check_playable(name: str, game: Game) -> None:
    """Refuse a built-in strategy that goes by a target, in a game with none."""
    needs_target = name == "stop_at_target" or (name == "stop_when_ahead" and not game.opponent)
    if needs_target and not game.has_target:
        raise InputError(f"{name} needs a target beside the payoff; add target or opponent_rate")


def in_a_sentence(name: str, rules: Rules) -> str:
    """What a built-in strategy does, in the words that suit these rules."""
    aim = "end above the target" if rules.has_payoff else "win"
    words = {"likeliest": f"the likeliest to {aim}, and then " if rules.has_target else ""}
    if rules.moves == "coins":
        words |= {"plays": "flips", "first": "the fewest coins", "last": "the most coins"}
    else:
        words |= {"plays": "plays", "first": "the first move", "last": "the last move"}
    return str(STRATEGIES[name].__doc__).format(**words)
