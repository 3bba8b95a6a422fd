"""What is true of a game, or of all the games of a grid. Figures, pages and commands ask here."""

from dataclasses import dataclass
from fractions import Fraction
from typing import Any, Literal


@dataclass(frozen=True)
class Rules:
    """`parameters` has those in use, as `spelled` gives them, and None for a number that varies."""

    parameters: dict[str, Any]

    def fixed(self, name: str) -> Fraction | None:
        """A number's one value: None if it varies, and 0 if it is not in use."""
        value = self.parameters.get(name, 0)
        return None if value is None else Fraction(value)

    @property
    def target(self) -> Fraction | None:
        """The score to beat, or None if it varies."""
        turns, rate = self.fixed("turns"), self.fixed("opponent_rate")
        return (
            self.fixed("target") if "target" in self.parameters else rate and turns and turns * rate
        )

    @property
    def can_draw(self) -> bool:
        return self.target is None or self.target.denominator == 1

    @property
    def moves(self) -> Literal["coins", "named", "function"]:
        if "moves" not in self.parameters:
            return "coins"
        return "named" if isinstance(self.parameters["moves"], dict) else "function"

    @property
    def opponent(self) -> str | None:
        """Which kind: "random", "optimal" or "function", or None if nobody replies to a move."""
        return kind_of_opponent(self.parameters.get("opponent"))

    @property
    def has_payoff(self) -> bool:
        """A payoff may reward any ending, so nothing is then called a win."""
        return "payoff" in self.parameters

    @property
    def has_target(self) -> bool:
        return "target" in self.parameters or "opponent_rate" in self.parameters

    @property
    def has_steady_opponent(self) -> bool:
        """Whether the target is the final score of one who gains the same each turn."""
        return not self.opponent and "target" not in self.parameters

    @property
    def has_budget(self) -> bool:
        return "coin_budget" in self.parameters

    @property
    def has_state(self) -> bool:
        return self.has_budget or "start_state" in self.parameters

    @property
    def is_chance(self) -> bool:
        """Whether a value is the chance of winning, draws aside."""
        return not self.has_payoff and self.fixed("point_value") == 0

    @property
    def score(self) -> str:
        """What to call it."""
        return "lead" if self.opponent else "score"

    @property
    def state_name(self) -> str:
        return "coins left" if self.has_budget else "state"


def kind_of_opponent(opponent: Any) -> str | None:
    if isinstance(opponent, dict):
        return "random"
    return opponent if opponent in (None, "optimal") else "function"
