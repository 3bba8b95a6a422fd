"""What the config says about an experiment and its figures. Planning needs no more.

Archives store the fields of Settings and ExperimentInfo, so each stays, and new ones have defaults.
"""

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any, Literal

from coingame._game.parameters import PARAMETERS
from coingame._game.strategies import TIE_RULES


@dataclass(frozen=True)
class Settings:
    dpi: int = 200
    width: float | None = None  # In inches. Without it, a user's figure keeps its own size.
    style: str | None = None  # The path of a style sheet.
    greyscale: bool = False
    titles: bool = True
    labels: dict[str, str] = field(default_factory=dict)


@dataclass(frozen=True)
class ExperimentInfo:
    name: str
    sizes: dict[str, int]  # How many values each numeric parameter in use has, the user's too.
    strategies: list[str]
    palette: list[str]  # Every strategy in the run, so that each keeps its colour.
    axes: list[str] = field(default_factory=list)
    games: int = 0
    policies: bool = False
    paths: int = 0
    moves: Literal["coins", "named", "function"] = "coins"
    payoff: bool = False
    opponent: Literal["random", "optimal", "function"] | None = None
    point_value: bool = False
    state: bool = False
    rows: int = 1
    named_by: list[str] = field(default_factory=list)
    along: list[str] = field(default_factory=list)  # Those of `sizes` that tell the rows apart.
    also_differing: list[str] = field(default_factory=list)  # From row to row, but not in `sizes`.

    @property
    def varying(self) -> list[str]:
        """In the order in which they take a figure's axes."""
        if self.are_rows_apart and not self.named_by:
            return []
        by_size = sorted(self.sizes, key=lambda name: -self.sizes[name])
        return [name for name in dict.fromkeys([*self.axes, *by_size]) if self.sizes[name] > 1]

    @property
    def crossed(self) -> list[str]:
        """The parameters at each of whose values every row is played."""
        return [name for name, size in self.sizes.items() if size > 1 and name not in self.along]

    @property
    def is_grid(self) -> bool:
        return self.rows > 1 or bool(self.varying)

    @property
    def are_rows_apart(self) -> bool:
        """Whether no line may join one row to another."""
        return self.rows > 1 and not self.along

    @property
    def is_bounded(self) -> bool:
        """Whether a value is a chance of winning, draws aside."""
        return not (self.payoff or self.point_value)

    @property
    def has_worst_values(self) -> bool:
        return self.opponent == "optimal"

    @property
    def optimal(self) -> list[str]:
        return [name for name in TIE_RULES if name in self.strategies]

    @property
    def rivals(self) -> list[str]:
        return [name for name in self.strategies if name not in TIE_RULES]

    @property
    def in_order(self) -> list[str]:
        return [*self.optimal, *self.rivals]

    @property
    def leader(self) -> str:
        """The strategy to draw where there is room for only one."""
        return self.in_order[0]

    @property
    def score(self) -> str:
        return "lead" if self.opponent else "score"

    @property
    def checked(self) -> tuple[str, str]:
        """The column in which simulation is compared with the exact result, and its words."""
        return ("mean_score", f"mean {self.score}") if self.payoff else ("p_win", "P(win)")

    @property
    def has_steady_opponent(self) -> bool:
        """Whether the target is the final score of one who gains the same each turn."""
        return not self.opponent and "target" not in self.sizes

    @property
    def has_budget(self) -> bool:
        return "coin_budget" in {*self.sizes, *self.also_differing}

    @property
    def state_name(self) -> str:
        return "coins left" if self.has_budget else "state"


@dataclass(frozen=True)
class Names:
    """What figures and captions call things: the user's label, if there is one."""

    experiment: ExperimentInfo
    labels: dict[str, str]

    def __call__(self, strategy_or_move: str) -> str:
        """Strategies that have one label keep their names too, or a legend would merge them."""
        label, strategies = self.labels.get(strategy_or_move), self.experiment.strategies
        is_shared = [self.labels.get(name, name) for name in strategies].count(label or "") > 1
        if is_shared and strategy_or_move in strategies:
            return f"{label} ({strategy_or_move})"
        return strategy_or_move if label is None else label

    def parameter(self, name: str) -> str:
        if name not in (*self.experiment.sizes, *self.experiment.also_differing):
            raise KeyError(f"{name} is not a parameter of {self.experiment.name}")
        return self.labels.get(name, PARAMETERS[name].label if name in PARAMETERS else name)

    def row(self, game: Any) -> str:
        return ", ".join(self(game[column]) for column in self.experiment.named_by)

    @property
    def row_heading(self) -> str:
        columns = self.experiment.named_by
        return " and ".join(self.labels.get(name, name.replace("_", " ")) for name in columns)

    def axis(self, place: int) -> str:
        return self.parameter(self.experiment.varying[place])


# In reading order: when each applies, and the tables that it takes besides the summary.
# Each name is that of a file, and of the function that draws it.
FIGURES: dict[str, tuple[Callable[[ExperimentInfo], object], list[str]]] = {
    "policy": (lambda e: not e.is_grid, ["policies"]),
    "histogram": (lambda e: not e.is_grid and e.optimal, ["distributions", "policies"]),
    "value": (lambda e: not e.is_grid, ["policies"]),
    "strategies": (lambda e: not e.is_grid, []),
    "mistakes": (lambda e: not e.is_grid and e.rivals, ["policies"]),
    "scores": (lambda e: not e.is_grid, ["distributions"]),
    "paths": (lambda e: not e.is_grid and e.paths, ["paths"]),
    "by_name": (lambda e: e.is_grid and e.named_by, []),
    "frontier": (lambda e: len(e.varying) > 1, []),
    "trade_off": (lambda e: "point_value" in e.varying and e.optimal and not e.payoff, []),
    "curves": (lambda e: e.varying, []),
    "gain": (lambda e: e.varying and e.rivals, []),
    "win_or_score": (lambda e: "p_heads" in e.varying, []),
    "boldness": (lambda e: e.varying and e.policies and not e.are_rows_apart, ["policies"]),
    "agreement": (lambda e: e.is_grid and e.games, []),
}


def figures_for(experiment: ExperimentInfo) -> dict[str, tuple[str, ...]]:
    """Those that apply, wanted or not, with their tables. `policies` must hold optimal play."""
    return {
        name: ("summary", *tables)
        for name, (applies, tables) in FIGURES.items()
        if applies(experiment)
    }
