"""An experiment as figures, pages and commands speak of it, and the figures that apply to it.

Take rows in which turns and max_coins are both 2, 4 and 8, each played at two values of p_heads.
Turns alone tells the rows apart, so figures run `along` it, and say that max_coins is
`also_differing`. The rows are `crossed` with p_heads.
"""

import json
from collections.abc import Mapping
from dataclasses import dataclass, field
from fractions import Fraction
from numbers import Real
from typing import Any

from coingame._game.parameters import PARAMETERS, RULES, UNLIMITED, Name
from coingame._game.strategies import TIE_RULES
from coingame._study.config import Config
from coingame._study.experiment_settings import name_of
from coingame._study.grid import Axis, known_axes, spelled_axis
from coingame._study.output_settings import FIGURES
from coingame._study.rows import GameTable

WORST = "\nworst value"  # After a strategy's name, in which there can be no line break.
_GENERALITY = [None, "random", "function", "optimal"]  # Of opponents.


@dataclass
class Description:
    """An experiment's rules and shape. Of rules that differ, it has the most general."""

    parameters: dict[str, Any]  # As `spelled`, or None if they vary.
    name: str
    sizes: dict[str, int]  # How many values each number has, less those `also_differing`.
    strategies: list[str]
    palette: list[str]  # Every strategy in the run, so that each keeps its colour.
    axes: list[str] = field(default_factory=list)  # Those that the user wants on figures' axes.
    games: int = 0
    policies: bool = False
    paths: int = 0
    rows: int = 1
    named_by: list[str] = field(default_factory=list)
    along: list[str] = field(default_factory=list)
    also_differing: list[str] = field(default_factory=list)
    own_strategies: dict[str, dict[str, Any]] = field(default_factory=dict)  # As in the config.
    rules_differ: bool = False  # From row to row, in more than their numbers.
    chart: list[str] = field(default_factory=list)  # Its axes, with any of one value last.
    has_scores: bool = True  # Whether final scores have a distribution.

    def __post_init__(self) -> None:
        self._read_rules()
        self.are_rows_apart = self.rows > 1 and not self.along  # Then no line may join two rows.
        swept = [name for name, size in self.sizes.items() if size > 1]
        self.crossed = [name for name in swept if name not in self.along]
        self.is_grid = self.rows > 1 or bool(swept)
        # Those that take a figure's axes, in order.
        by_size = dict.fromkeys([*self.axes, *sorted(swept, key=lambda name: -self.sizes[name])])
        is_drawable = self.named_by or not self.are_rows_apart
        self.varying = [name for name in by_size if name in swept and is_drawable]

        self.is_playable = self.has_last_turn and not self.has_mover  # In the explorer.
        self.optimal = [name for name in TIE_RULES if name in self.strategies]
        self.rivals = [name for name in self.strategies if name not in TIE_RULES]
        self.in_order = [*self.optimal, *self.rivals]
        self.leader = self.in_order[0]  # The one to draw where there is room for no more.

    def _read_rules(self) -> None:
        given, moves = self.parameters, self.parameters.get("moves")
        self.moves = "coins" if moves is None else "named" if type(moves) is dict else "function"
        self.has_mover, self.has_last_turn = "mover" in given, given.get("turns") != UNLIMITED
        self.opponent = _kind_of(given.get("opponent", "optimal" if self.has_mover else None))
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


@dataclass(frozen=True)
class Names:
    """What figures and captions call things: the user's label, if there is one."""

    experiment: Description
    labels: dict[str, str]

    def __call__(self, strategy_or_move: str) -> str:
        """A strategy's or move's label. Strategies that share one keep their names too."""
        if strategy_or_move.endswith(WORST):
            return f"{self(strategy_or_move.removesuffix(WORST))}, worst value"
        label, strategies = self.labels.get(strategy_or_move), self.experiment.strategies
        is_shared = [self.labels.get(name, name) for name in strategies].count(label or "") > 1
        if is_shared and strategy_or_move in strategies:
            return f"{label} ({strategy_or_move})"
        return strategy_or_move if label is None else label

    def parameter(self, name: str) -> str:
        return self.labels.get(name, PARAMETERS[name].label if name in PARAMETERS else name)

    def heading(self, column: str) -> str:
        """The heading of a parameter's column, or of a column of the rows' names."""
        is_name = column in self.experiment.named_by and column not in self.labels
        return column.replace("_", " ") if is_name else self.parameter(column)

    def row(self, game: Any) -> str:
        return ", ".join(self(game[column]) for column in self.experiment.named_by)

    def axis(self, place: int) -> str:
        return self.parameter(self.experiment.varying[place])


def figures_for(experiment: Description) -> dict[str, tuple[str, ...]]:
    """The figures that apply, wanted or not, with their tables. `policies` must hold `optimal`."""
    return {
        name: ("summary", *tables)
        for name, (applies, tables) in FIGURES.items()
        if applies(experiment)
    }


def describe(name: str, config: Config, table: GameTable, has_scores: bool = True) -> Description:
    settings, columns = config.experiments[name], table.columns()
    values, rows = table.values(columns), len(table.games)
    differing = [name for name in columns if len(set(columns[name])) > 1]
    rules = [name for name in differing if not all(isinstance(c, Real) for c in columns[name])]
    starts = {field: table.grid.starts(key) for key, field in table.grid.start_keys.items()}
    parameters = _parameters(values) | ({"moves": "differing"} if "moves" in differing else {})
    if starts:
        parameters["start_state"] = {f: s[0] if len(s) == 1 else None for f, s in starts.items()}
    axes = known_axes(settings.axes, {n: axis for n, axis in values.items() if n not in RULES})
    along = [] if rules else _along(table, {n: columns[n] for n in differing}, axes)
    also_differing = [name for name in differing if name not in along]
    return Description(
        parameters,
        name,
        sizes={n: len(axis) for n, axis in values.items() if n not in (*RULES, *also_differing)},
        strategies=list(map(name_of, settings.played(table.games))),
        palette=sorted({name_of(s) for e in config.experiments.values() for s in e.strategies}),
        axes=[name for name in axes if name not in also_differing],
        games=settings.games or 0,
        policies=bool(settings.policies),
        paths=settings.paths,
        rows=rows or 1,
        named_by=settings.named_by,
        along=along,
        also_differing=also_differing,
        own_strategies={own.name: own.spec() for own in settings.own_strategies},
        rules_differ=bool(rules),
        chart=sorted(settings.chart, key=lambda name: len(settings.chart[name]) == 1),
        has_scores=has_scores,
    )


def _parameters(values: Mapping[str, Axis]) -> dict[str, Any]:
    """The parameters as a Description takes them, from all the values that each has."""
    numbers = {n: spelled_axis(axis) if len(axis) == 1 else None for n, axis in values.items()}
    rules = {name: list(map(json.loads, values[name])) for name in RULES if name in values}
    rules.get("opponent", []).sort(key=lambda one: -_GENERALITY.index(_kind_of(one)))
    numbers |= {"turns": UNLIMITED} if values["turns"][-1] == UNLIMITED else {}
    return numbers | {name: each[0] for name, each in rules.items()}


def _along(table: GameTable, columns: dict[str, list[Any]], axes: list[str]) -> list[str]:
    """A few of these columns that tell the rows apart, so that figures can take them as axes.

    Named rows are seldom a sweep, so they count as one only if all moves with the one number.
    """
    wanted, chosen, count = [name for name in axes if name in columns], list[str](), 1
    for name in [*wanted, *sorted(columns, key=lambda name: -len(set(columns[name])))]:
        if (more := len(set(zip(*map(columns.__getitem__, [*chosen, name]), strict=True)))) > count:
            chosen, count = [*chosen, name], more
    if count < len(table.games) or not chosen:
        return []
    if wanted or not table.names:
        return chosen
    # A function that is given a row's name may change anything with it.
    is_given_name = any(isinstance(cell, Name) for cell in table.grid.rows[0].values())
    in_order = sorted(zip(columns[chosen[0]], *columns.values(), strict=True))
    by_column = zip(*in_order, strict=True)
    are_monotone = (list(c) in (sorted(c), sorted(c, reverse=True)) for c in by_column)
    return chosen if len(chosen) == 1 and not is_given_name and all(are_monotone) else []


def _kind_of(opponent: Any) -> str | None:
    """One of "random", "optimal" and "function", or None if nobody replies to a move."""
    if isinstance(opponent, dict):
        return "random"
    return opponent if opponent in (None, "optimal") else "function"
