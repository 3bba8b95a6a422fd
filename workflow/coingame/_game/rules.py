"""The `Rules` that figures, pages and commands speak of."""

from dataclasses import dataclass
from fractions import Fraction
from typing import Any

from coingame._game.parameters import UNLIMITED


@dataclass
class Rules:
    """How to speak of one game or many. `parameters` are `spelled`, or None if they vary."""

    parameters: dict[str, Any]

    def __post_init__(self) -> None:
        given, moves = self.parameters, self.parameters.get("moves")
        self.moves = "coins" if moves is None else "named" if type(moves) is dict else "function"
        self.has_mover, self.has_last_turn = "mover" in given, given.get("turns") != UNLIMITED
        self.opponent = kind_of_opponent(
            given.get("opponent", "optimal" if self.has_mover else None)
        )
        self.score = "lead" if self.opponent and not self.has_mover else "score"  # What to call it.

        self.has_budget = "coin_budget" in given
        self.has_state = self.has_budget or "start_state" in given
        start = given.get("start_state")
        self.fields = start if isinstance(start, dict) else {}  # The start of each, if fixed.
        self.state_name = "coins left" if self.has_budget else "state"
        self.state_name = next(iter(self.fields)) if len(self.fields) == 1 else self.state_name

        self.has_payoff = "payoff" in given  # It may reward any ending, so none is called a win.
        self.is_chance = not self.has_payoff and self.fixed("point_value") == 0  # Of the value.

        self.has_target = "target" in given or "opponent_rate" in given
        turns, rate = self.fixed("turns"), self.fixed("opponent_rate")
        steady = rate and turns and turns * rate  # Like them, it is None if it varies.
        self.target = self.fixed("target") if "target" in given else steady
        self.can_draw = self.target is None or self.target.denominator == 1
        # Whether the target is the final score of one who gains the same each turn.
        self.has_steady_opponent = not self.opponent and "target" not in given

    def fixed(self, name: str) -> Fraction | None:
        """A number's one value: None if it varies or has no limit, and 0 if it is not in use."""
        value = self.parameters.get(name, 0)
        return None if value in (None, UNLIMITED) else Fraction(value)


def kind_of_opponent(opponent: Any) -> str | None:
    """One of "random", "optimal" and "function", or None if nobody replies to a move."""
    if isinstance(opponent, dict):
        return "random"
    return opponent if opponent in (None, "optimal") else "function"
