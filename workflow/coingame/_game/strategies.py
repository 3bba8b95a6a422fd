"""The built-in strategies: best play under each tie rule, and some rules of thumb."""

from collections.abc import Callable
from fractions import Fraction
from typing import Literal, NamedTuple

from coingame._game.game import Game
from coingame._game.rules import Rules
from coingame._reading.errors import InputError, quoted, suggestion
from coingame._reading.names import folded

Pick = Literal["first", "last", "highest mean"]  # Among the moves that a position allows.


class RuleOfThumb(NamedTuple):
    """One pick up to a threshold, which is found from the turns played, and another above it."""

    up_to: Pick
    above: Pick
    threshold: Callable[[Game, int], Fraction | int] = lambda game, played: 0


TIE_RULES = {"optimal": "win", "optimal_fewest": "fewest", "optimal_most": "most"}
RULES_OF_THUMB = {
    "all_in": RuleOfThumb("last", "last"),
    "stop_at_target": RuleOfThumb("last", "first", lambda game, played: game.target),
    "stop_when_ahead": RuleOfThumb("last", "first", lambda game, n: game.opponent_rate * n),
    "max_score": RuleOfThumb("highest mean", "highest mean"),
}
# What the report says of each, once `in_a_sentence` has filled the gaps.
STRATEGIES = {
    "optimal": "Plays a move of highest value: of those, {likeliest}{first}.",
    "optimal_fewest": "Plays a move of highest value: of those, {first}.",
    "optimal_most": "Plays a move of highest value: of those, {last}.",
    "all_in": "Always {plays} {last} allowed.",
    "stop_at_target": "When above the target, {plays} {first} allowed, and otherwise {last}.",
    "stop_when_ahead": (
        "When ahead of the opponent so far, {plays} {first} allowed, and otherwise {last}."
    ),
    "max_score": "Plays a move that adds most to the score on average: of those, {first}.",
}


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
    return STRATEGIES[name].format(**words)
