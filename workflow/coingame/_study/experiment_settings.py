"""One experiment of a config, and its strategies. Its game's keys come from the parameters."""

from collections.abc import Sequence
from functools import cached_property
from typing import Annotated, Any, Self

from pydantic import AfterValidator, Field, ValidationInfo, create_model, model_validator

from coingame._game.game import Game, spelled
from coingame._game.parameters import COIN_PARAMETERS, PARAMETERS, RULES, start_key
from coingame._game.strategies import STRATEGIES, borrowed, built_in
from coingame._reading import limits
from coingame._reading.errors import InputError, quoted
from coingame._reading.scalars import folded, label
from coingame._study import fields
from coingame._study.grid import Grid, known_axes, placeholder, spelled_states
from coingame._study.output_settings import Drawings
from coingame._study.row_sources import Rows
from coingame._study.user_files import UserFile, functions_among

_GAME_FIELDS: dict[str, Any] = {
    name: (fields.parameter(row), Field(None, description=row.meaning))
    for name, row in PARAMETERS.items()
}
_GameKeys: Any = create_model("GameKeys", __base__=fields.Section, **_GAME_FIELDS)


class OwnStrategy(fields.Section):
    """An item of `strategies` that is your own."""

    name: fields.Label
    """What tables and figures call it."""
    table: fields.File = None
    """A CSV, TSV, xlsx or parquet file, relative to the config."""
    python: fields.Function = None
    """`file.py:function`, relative to the config. It returns a move, or `{move: probability}`."""
    optimal_for: fields.Changes = None
    """Best play with these parameters replaced, by values or by other parameters' names."""
    default: fields.Label | None = None
    """The move wherever the table has none."""

    @model_validator(mode="after")
    def _check(self) -> Self:
        if [self.table, self.python, self.optimal_for].count(None) != 2:
            raise InputError("a strategy has one source; give either table, python or optimal_for")
        if not self.table and self.default is not None:
            raise InputError("default is for tables; remove it, or let a function return that move")
        if folded(self.name) in STRATEGIES:
            raise InputError(f"{self.name!r} is the name of a built-in strategy; choose another")
        return self

    @property
    def functions(self) -> dict[str, UserFile]:
        """Its functions by role: "strategy", or a parameter of the game that it is best in."""
        return functions_among(self.optimal_for or {"strategy": self.python})

    def spec(self, resolved: bool = False) -> dict[str, Any]:
        """Its settings as JSON, for a job or else for a resolved config."""
        return {key: fields.as_data(v, resolved) for key, v in vars(self).items() if v is not None}


def _strategy(written: object, info: ValidationInfo) -> str | OwnStrategy:
    if isinstance(written, dict):
        return OwnStrategy.model_validate(written, context=info.context)
    if isinstance(written, str) and "." in written:
        raise InputError(
            f"{quoted(written)} looks like a file; write {{name: mine, table: mine.csv}} "
            'or {name: mine, python: "rules.py:careful"}'
        )
    return built_in(label(written))


def _distinct(strategies: list[str | OwnStrategy]) -> list[str | OwnStrategy]:
    """The strategies without repeats, sorted by name, as the tables' rows are."""
    named: dict[str, str | OwnStrategy] = {}
    for strategy in strategies:
        if named.setdefault(name_of(strategy).casefold(), strategy) != strategy:
            raise InputError(f"two strategies are named {name_of(strategy)!r}; rename one")
    return sorted(named.values(), key=name_of)


def name_of(strategy: str | OwnStrategy) -> str:
    return strategy if isinstance(strategy, str) else strategy.name


_Strategy = Annotated[str | OwnStrategy, fields.read_by(_strategy, str | OwnStrategy)]
Strategies = Annotated[
    list[_Strategy], fields.one_or_more(str | OwnStrategy), AfterValidator(_distinct)
]


class ExperimentSettings(_GameKeys):  # type: ignore[misc]
    """One game, or every combination of the values and the rows given."""

    rows: Rows = None
    """A list of games, or a CSV, TSV, xlsx or parquet file of them, or a `file.py:function`."""
    named_by: fields.Naming = Field(default=[])
    """The columns of `rows` that say what each is called."""
    columns: fields.Headings = Field(default={})
    """The heading in `rows` to read for each name. Only these and `named_by` are then read."""
    parameters: fields.OwnParameters = Field(default={})
    """Numbers of your own by name, for your functions. Each can be swept."""
    strategies: Strategies = Field(["optimal", "all_in"], validate_default=True)
    """Built-in names, and your own. With `mover` or no last turn, the default is `[optimal]`."""
    games: fields.Games | None = None
    """Replaces the top-level `games` here."""
    seed: fields.Count | None = None
    """Replaces the top-level `seed` here."""
    exact: fields.Switch = False
    """Solve and evaluate in rationals, not floats."""
    claims: fields.Switch = False
    """Check the article's statements. Only for the article's game."""
    distributions: fields.Switch = True
    """Write distributions.parquet."""
    policies: fields.Switch | None = None
    """Write policies.parquet. The default is true for a single game, false for a grid or rows."""
    paths: fields.Count = 0
    """Games of each strategy to keep whole, in paths.parquet."""
    chart: fields.Chart = Field(default={})
    """Positions whose best moves to table and draw: values for `turn`, `score` or any field."""
    draw: Drawings = None
    """Replaces the top-level `draw` here."""
    axes: fields.Texts = Field(default=[])
    """The parameters that take the figures' axes first. Otherwise, those with the most values."""

    @model_validator(mode="after")
    def _check(self) -> Self:
        if self.moves and (both := sorted(self.model_fields_set.intersection(COIN_PARAMETERS))):
            raise InputError(f"moves replaces the coin parameters; remove {' and '.join(both)}")
        grid = self.grid
        limits.GRID_POINTS.check(grid.size)
        for key in () if self.rows else sorted(self.model_fields_set & {"named_by", "columns"}):
            raise InputError(f"{key} is for columns of `rows`; add rows, or remove it")
        if not self.rows:  # Every game is valid if the most extreme ones are.
            grid.corner(placeholder, max_coins=0)
            grid.corner(placeholder, opponent_rate=0, target=0, head_start=0)
        if self.claims and (self.rows or grid.size > 1 or grid.corner(placeholder) != Game()):
            raise InputError(
                "claims are about the article's game only (10 turns, 10 fair coins, rate 1/2); "
                "remove claims, or use that game"
            )
        if not self.rows:
            self.axes = known_axes(self.axes, grid.axes)
        if self.policies is None:
            self.policies = grid.size == 1 and not self.rows
        return self

    @cached_property
    def grid(self) -> Grid:
        """Its grid, less any rows. With rows it has no defaults, as those depend on the row."""
        given = {name: value for name in PARAMETERS if (value := getattr(self, name)) is not None}
        named = self.start_state if isinstance(self.start_state, dict) else {}
        given |= {"start_state": {name: axis[0] for name, axis in named.items()}} if named else {}
        own = {start_key(name): axis for name, axis in named.items() if len(axis) > 1}
        own |= self.parameters
        fixed = {n: fields.as_data(v) for n, v in given.items() if n in RULES}
        swept = {name: axis for name, axis in given.items() if name not in fixed}
        for name in self.parameters.keys() & map(start_key, named):
            raise InputError(f"parameters: {name!r} is a field's start; give it in start_state")
        if self.rows:
            return Grid(swept | own, fixed)
        # The game says which other parameters are in use, and their defaults.
        game, shortest = (Grid(swept, fixed).corner(placeholder, turns=end) for end in (-1, 0))
        if not game.turns and shortest.has_target and shortest.target != game.target:
            raise InputError("only some of these turns have a default target of 0; give `target`")
        defaults = {name: (getattr(game, name),) for name in spelled(game) if name not in RULES}
        in_use = {name: axis for name in PARAMETERS if (axis := (defaults | swept).get(name))}
        # A target takes the place of the rate, which follows from it.
        names = ["target" if name == "opponent_rate" and self.target else name for name in in_use]
        axes = {name: in_use[name] for name in names}
        return Grid(axes | own, fixed)

    @property
    def own_strategies(self) -> list[OwnStrategy]:
        return [strategy for strategy in self.strategies if isinstance(strategy, OwnStrategy)]

    @property
    def functions(self) -> dict[str, UserFile]:
        """The game's functions, by the parameter that each is."""
        return functions_among(vars(self))

    @property
    def all_functions(self) -> list[UserFile]:
        """The game's and the strategies'."""
        theirs = [file for own in self.own_strategies for file in own.functions.values()]
        return [*self.functions.values(), *theirs]

    @property
    def estimates(self) -> set[str]:
        """The parameters whose values an `optimal_for` plans with."""
        each = (borrowed(own.optimal_for or {}) for own in self.own_strategies)
        return {name for names in each for name in names.values()}

    @property
    def strategy_files(self) -> list[UserFile]:
        each = ([own.table] if own.table else own.functions.values() for own in self.own_strategies)
        return [file for files in each for file in files]

    @property
    def user_files(self) -> list[UserFile]:
        of_rows = self.rows.user_files if self.rows else []
        return [*self.functions.values(), *self.strategy_files, *of_rows]

    def played(self, rows: Sequence[Game] = ()) -> list[str | OwnStrategy]:
        """Its strategies, given any `rows`. By default, none that might never end a game."""
        games = rows or [self.grid.corner(placeholder)]
        is_default = "strategies" not in self.model_fields_set
        is_one_sided = all(game.turns and not game.mover for game in games)
        return ["optimal"] if is_default and not is_one_sided else self.strategies

    def chart_spec(self) -> dict[str, Any]:
        return {name: spelled_states(axis) for name, axis in self.chart.items()}

    def wants(self, drawing: str) -> bool:
        return self.draw is None or drawing in self.draw

    def resolved(self) -> dict[str, Any]:
        axes = self.grid.spec()["axes"]
        own = {name: axes.pop(name) for name in self.parameters}
        fixed = self.grid.fixed | fields.as_data(self.functions, resolved=True)
        if starts := {f: axes.pop(key) for key, f in self.grid.start_keys.items() if key in axes}:
            fixed["start_state"] = fixed["start_state"] | starts
        played = self.strategies if self.rows else self.played()
        strategies = [s if isinstance(s, str) else s.spec(resolved=True) for s in played]
        is_known = not self.rows or "strategies" in self.model_fields_set  # Or the rows decide.
        settings = ("games", "seed", "claims", "distributions", "policies")
        optional = {"parameters": own, "exact": self.exact, "paths": self.paths, "axes": self.axes}
        optional |= {"chart": self.chart_spec(), "columns": self.columns}
        optional |= {"named_by": self.named_by, "rows": self.rows and self.rows.resolved()}
        return {
            **axes,
            **fixed,
            **({"strategies": strategies} if is_known else {}),
            **{key: getattr(self, key) for key in settings},
            **{key: value for key, value in optional.items() if value},
            **({} if self.draw is None else {"draw": self.draw}),
        }
