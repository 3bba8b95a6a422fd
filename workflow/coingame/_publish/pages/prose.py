"""The rules of a game, or of a grid of games, in plain words. Both pages say them from here."""

import json
import math
from collections.abc import Callable, Iterable, Iterator, Mapping
from decimal import Decimal
from fractions import Fraction
from typing import Any

from coingame._game.moves import state_text
from coingame._game.parameters import PARAMETERS
from coingame._game.rules import Rules
from coingame._results.markup import counted

_MOST_SPELLED_OUT = 12  # Moves, or one move's outcomes.
_REPLY = "After each of your moves, an opponent sees how it went, and makes one of the same moves"
_LONGEST_LIST = 8


def number(written: int | str | Fraction) -> str:
    """0.45 for 9/20, and a fraction only where no short decimal is exact."""
    value = Fraction(written)
    is_decimal = 10**12 % value.denominator == 0
    text = f"{Decimal(value.numerator) / value.denominator:f}" if is_decimal else str(value)
    return text.replace("-", "−")


def signed(written: int | str) -> str:
    return f"+{written}" if int(written) > 0 else number(written)


def percent(written: int | str | Fraction) -> str:
    hundredths = number(100 * Fraction(written))
    return number(written) if "/" in hundredths else f"{hundredths}%"


def listed(items: Iterable[str], joint: str = "and") -> str:
    *others, last = items
    return f"{', '.join(others)} {joint} {last}" if others else last


def axis(values: dict[str, Any] | list[Any]) -> str:
    """The values of a parameter that varies, as the resolved config writes them."""
    if isinstance(values, dict):
        step = "" if Fraction(values["step"]) == 1 else f" in steps of {number(values['step'])}"
        return f"{number(values['from'])} to {number(values['to'])}{step}"
    if len(values) > _LONGEST_LIST:
        return f"{len(values)} values from {number(values[0])} to {number(values[-1])}"
    return listed(map(number, values))


class Prose:
    """`labels` renames moves and parameters, and `docstrings` are by function's reference."""

    def __init__(self, rules: Rules, labels: Mapping[str, str], docstrings: Mapping[str, str]):
        self._rules, self._spec, self._fixed = rules, rules.parameters, rules.fixed
        self._labels, self._docstrings = labels, docstrings
        turns, rate = rules.fixed("turns"), rules.fixed("opponent_rate")
        steady = rate and (turns and turns * rate)  # Like them, the target is None if it varies.
        self._target = rules.fixed("target") if "target" in self._spec else steady
        self._can_draw = self._target is None or self._target.denominator == 1

    def paragraphs(self) -> list[str]:
        play = [*self._moves(), *self._opponent(), *self._own_numbers()]
        result = [*self._ending(), *self._value()]
        return [" ".join(filter(None, sentences)) for sentences in (play, result)]

    def meaning(self) -> str:
        """Of “value”."""
        if not self._rules.is_chance:
            return "the average worth of the ending"
        if not self._can_draw or self._fixed("draw_value") == 0:
            return "the chance of winning"
        share = self._say("draw_value", "a set share") + " of"
        share = {"0.5 of": "half a win", "1 of": "a win"}.get(share, f"{share} a win")
        return f"the chance of winning, with a draw counted as {share}"

    def as_if(self, changes: Mapping[str, Any]) -> str:
        """A strategy that is best in the game with these changes."""

        def said(name: str, value: Any) -> str:
            row = PARAMETERS.get(name)
            if row and value is None:
                return f"{'no' if row.default is None else 'the usual'} {row.label}"
            if row and row.kind == "other":
                value = value if isinstance(value, str) else json.dumps(value, ensure_ascii=False)
                return f"{row.label} {value}"
            return f"{self._labels.get(name, row.label if row else name)} {number(value)}"

        flat = {**changes, **changes.get("parameters", {})}
        differences = listed(said(*pair) for pair in flat.items() if pair[0] != "parameters")
        optimal = self._labels.get("optimal", "optimal")
        return f"Plays as {optimal} would, ties and all, in the same game with {differences}."

    def _say(self, name: str, if_varying: str, words: Callable[[Fraction], str] = number) -> str:
        value = self._fixed(name)
        return if_varying if value is None else words(value)

    def _moves(self) -> Iterator[str]:
        moves = self._spec.get("moves")
        turns = self._say("turns", "a set number of turns", lambda count: counted(count, "turn"))
        start = self._say("head_start", "a head start", lambda score: f"a score of {number(score)}")
        yield f"You start with {start} and have {'up to ' * isinstance(moves, str)}{turns}."
        if moves is None:
            yield from self._coins()
        elif isinstance(moves, str):
            yield (
                f"Each turn you choose a move, and chance decides what it does. The function "
                f"{moves} says which moves are open and their chances; if none is, the game ends."
            )
            yield self._docstrings[moves]
        elif len(moves) > _MOST_SPELLED_OUT:
            yield f"Each turn you choose a move: {listed(map(self._move, moves), 'or')}."
            yield "The report’s config gives their outcomes."
        else:
            yield "Each turn you choose a move."
            for name, outcomes in moves.items():
                yield f"{self._move(name)} scores {_chances(outcomes, signed)}."
        if "start_state" in self._spec:
            state = state_text(self._spec["start_state"])
            yield f"The game also has a state, which starts as {state}."

    def _move(self, name: str) -> str:
        return f"“{self._labels.get(name, name)}”"

    def _coins(self) -> Iterator[str]:
        fewest, most = self._say("min_coins", "a minimum"), self._say("max_coins", "a cap")
        yield f"Each turn you choose how many coins to flip, from {fewest} to {most}."
        if "coin_budget" in self._spec:
            budget = self._say("coin_budget", "a budget of coins", lambda n: counted(n, "coin"))
            yield f"You have only {budget} for the whole game."
        if self._fixed("p_heads") == Fraction(1, 2):
            yield "The coins are fair."
        else:
            chance = self._say("p_heads", "a set share", percent)
            yield f"A coin lands heads {chance} of the time."
        yield "Each head adds 1 to your score, and each tail takes 1 away."

    def _opponent(self) -> Iterator[str]:
        opponent = self._spec.get("opponent")
        if opponent == "optimal":
            yield f"{_REPLY}: the one that is worst for you if you play your best from then on."
            first = "fewest coins" if self._rules.moves == "coins" else "first listed"
            yield f"Of several such moves, they take the {first}."
        elif isinstance(opponent, str):
            yield f"{_REPLY}, as the function {opponent} says. It is told their own lead."
            yield self._docstrings[opponent]
        elif opponent:
            yield f"After each of your moves, an opponent gains {_chances(opponent, number)}."
        if opponent:
            yield "What they gain is taken off your score, so your score is your lead."

    def _own_numbers(self) -> Iterator[str]:
        own = [(name, value) for name, value in self._spec.items() if name not in PARAMETERS]
        fixed = {self._labels.get(name, name): v for name, v in own if isinstance(v, int | str)}
        if fixed:
            yield f"Here {listed(f'{name} is {number(value)}' for name, value in fixed.items())}."

    def _ending(self) -> Iterator[str]:
        if "target" not in self._spec and self._fixed("opponent_rate") != 0:
            rate = self._say("opponent_rate", "a steady amount")
            rival = "A second rival" if "opponent" in self._spec else "Your opponent"
            yield f"{rival} gains {rate} a turn, and their final score is the target to beat."
        if self._rules.has_payoff:
            if self._rules.has_target and self._target is not None:
                yield f"The target is {number(self._target)}."
            yield f"The function {self._spec['payoff']} says what each ending is worth."
            yield self._docstrings[self._spec["payoff"]]
        elif (target := self._target) is None:
            yield "You win if you end above the target, draw on it, and lose below it."
        else:
            draw = f", draw on {number(target)}," if self._can_draw else ""
            yield (
                f"You win if you end on {number(math.floor(target) + 1)} or more{draw} "
                f"and lose on {number(math.ceil(target) - 1)} or less."
            )

    def _value(self) -> Iterator[str]:
        if not self._rules.has_payoff and not self._rules.is_chance:
            draw = f", a draw {self._say('draw_value', 'a set share')}" * self._can_draw
            yield f"A win is worth 1{draw} and a loss 0."
        if self._fixed("point_value") != 0:
            each = self._say("point_value", "a set amount")
            yield f"Each point of your final score adds {each} to the worth."
        yield f"“Value” means {self.meaning()}."


def _chances(outcomes: Mapping[Any, Any], words: Callable[[Any], str]) -> str:
    changes = sorted(outcomes, key=int, reverse=True)
    if len(changes) == 1:
        return f"{words(changes[0])} for sure"
    if len(changes) > _MOST_SPELLED_OUT:
        return f"from {words(changes[-1])} to {words(changes[0])} (see the report’s config)"
    return listed((f"{words(c)} (chance {percent(outcomes[c])})" for c in changes), "or")
