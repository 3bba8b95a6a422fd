"""An experiment's `strategies`: built-in names, and the user's own."""

from typing import Annotated, Any, Self

from pydantic import (
    AfterValidator,
    BeforeValidator,
    PlainValidator,
    ValidationInfo,
    WithJsonSchema,
    model_validator,
)

from coingame._config import fields
from coingame._config.user_files import UserFile, functions_among
from coingame._game.strategies import STRATEGIES, built_in
from coingame._reading.errors import InputError, quoted
from coingame._reading.names import folded, label


class OwnStrategy(fields.Section):
    """An item of `strategies` that is your own."""

    name: fields.Label
    """What tables and figures call it."""
    table: fields.File = None
    """A CSV, TSV, xlsx or parquet file, relative to the config."""
    python: fields.Function = None
    """`file.py:function`, relative to the config. It returns a move, or `{move: probability}`."""
    optimal_for: fields.Changes = None
    """Best play of this game with these parameters replaced. Give this, `table` or `python`."""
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
        """By what each serves as: the strategy, or a parameter of the game that it is best in."""
        return functions_among(self.optimal_for or {"strategy": self.python})

    @property
    def files(self) -> list[UserFile]:
        return [self.table] if self.table else list(self.functions.values())

    def spec(self, resolved: bool = False) -> dict[str, Any]:
        """As JSON, for a job or else for a resolved config."""

        def plain(value: Any) -> Any:
            if isinstance(value, UserFile):
                return value.resolved if resolved else value.reference
            if isinstance(value, dict):
                return {key: plain(part) for key, part in value.items()}
            return fields.plain(value)

        return {key: plain(value) for key, value in vars(self).items() if value is not None}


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
    """Sorted by name, as the tables' rows are."""
    named: dict[str, str | OwnStrategy] = {}
    for strategy in strategies:
        if named.setdefault(name_of(strategy).casefold(), strategy) != strategy:
            raise InputError(f"two strategies are named {name_of(strategy)!r}; rename one")
    return sorted(named.values(), key=name_of)


def name_of(strategy: str | OwnStrategy) -> str:
    return strategy if isinstance(strategy, str) else strategy.name


_STRATEGY_SCHEMA = {"anyOf": [{"enum": list(STRATEGIES)}, OwnStrategy.model_json_schema()]}
Strategies = Annotated[
    list[Annotated[str | OwnStrategy, PlainValidator(_strategy)]],
    BeforeValidator(fields.listed),
    AfterValidator(_distinct),
    WithJsonSchema(fields.one_or_list(_STRATEGY_SCHEMA)),
]
