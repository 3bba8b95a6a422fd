"""The options that give a config or a game, read by the same rules as a config's keys."""

import functools
import inspect
import re
import sys
from collections.abc import Callable, Mapping
from contextlib import redirect_stdout
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

from typer import Option

from coingame._game.game import Game
from coingame._game.parameters import PARAMETERS, Parameter, read_own
from coingame._game.strategies import read_changes
from coingame._reading.errors import InputError, located, suggestion
from coingame._reading.yaml_tree import parse
from coingame._results.project import default_config
from coingame._study.processes import scratch
from coingame._study.user_code import Home, enter, load_function

if TYPE_CHECKING:
    from coingame._study.config import Config


def _own_keys(tree: object) -> object:
    """They are read later, once it is known which of them name a row."""
    return tree if isinstance(tree, Mapping) else read_own(tree)


# The user's own numbers are given like a parameter, though each is a key column of its own.
_OWN = Parameter(
    "parameters", None, _own_keys, "other", "",
    "Your own numbers, like '{p: 0.4}', or an experiment's row, like '{team: Owls}'.",
)  # fmt: skip
CHANGES = Parameter("optimal_for", None, lambda tree: read_changes(tree, load_own), "other", "", "")
_OPTIONS = [*PARAMETERS.values(), _OWN]
Specs = dict[str, dict[str, Any]]  # An experiment's own strategies, by name.
_Experiment = Annotated[
    str | None,
    Option(metavar="NAME", help="Start from its game. Other options choose, or replace values."),
]
Configs = Annotated[
    list[str] | None,
    Option(
        "--config",
        metavar="FILE|KEY=VALUE",
        help="The config: by default the folder's config.yaml, or else the built-in one. "
        "Repeat it to override a key, like --config games=1000.",
    ),
]


def config_from(configs: list[str], directory: Path) -> tuple["Config", Path]:
    """The config that the options give, and its file."""
    from coingame._study.config import load  # Pydantic is slow to load.

    overrides = [c for c in configs if re.match(r"[\w-]+=", c) and not Path(c[:200]).is_file()]
    files = [Path(config) for config in configs if config not in overrides]
    if len(files) > 1:
        raise InputError(f"configs are not merged; give only one of {', '.join(map(str, files))}")
    file = files[0] if files else default_config(directory)
    return load(file, overrides), file


def with_game_options(command: Callable[..., None]) -> Callable[..., None]:
    """Give a command options in place of its first two arguments: a Game, and its `Specs`."""

    @functools.wraps(command, assigned=["__name__", "__doc__"])
    def with_game(experiment: _Experiment = None, config: Configs = None, **options: Any) -> None:
        if config and not experiment:
            raise InputError("--config is for --experiment; name one, or remove it")
        enter(Home(Path(), scratch(), {}))
        typed = {row.name: options.pop(row.name) for row in _OPTIONS}
        if experiment:
            command(*_from_experiment(experiment, config or [], typed), **options)
        else:
            command(Game(**_read_options(typed)), {}, **options)

    own = list(inspect.signature(command).parameters.values())[2:]
    *shared, _ = inspect.signature(with_game, follow_wrapped=False).parameters.values()
    arguments = [*own, *shared, *map(_option, _OPTIONS)]
    with_game.__signature__ = inspect.Signature(arguments)  # type: ignore[attr-defined]
    with_game.__annotations__ = {argument.name: argument.annotation for argument in arguments}
    return with_game


def _from_experiment(name: str, configs: list[str], typed: dict[str, Any]) -> tuple[Game, Specs]:
    from coingame._study.lookup import nearest_game
    from coingame._study.rows import game_table

    config, file = config_from(configs, Path())
    if name not in config.experiments:
        raise InputError(
            f"{file} has no experiment {name!r}; {suggestion(name, config.experiments)}"
        )
    if config.user_files:
        enter(config.freeze(scratch()))
    settings, keys = config.experiments[name], _read_options(typed)
    table = game_table(settings)
    for option in "parameters", "start_state":  # Each part of these is a key of its own.
        keys |= keys.pop(option) if isinstance(keys.get(option), Mapping) else {}
    try:
        _, game = nearest_game(table, keys, load_own)
    except InputError as error:
        how = "A key with no option of its own goes under --parameters, like '{team: Owls}'."
        raise InputError(f"--experiment {name}: {error}\n{how}") from None
    return game, {own.name: own.spec() for own in settings.own_strategies}


def _option(row: Parameter) -> inspect.Parameter:
    hint = " A function is file.py:function." if row.takes_function else ""
    option = Option(
        help=row.meaning.replace("`", "") + hint,
        show_default=row.default is not None and str(row.default),
        metavar="TEXT" if row.kind == "other" else "NUMBER",
        rich_help_panel="The game",
    )
    kind = Annotated[str | None, option]
    return inspect.Parameter(
        row.name, inspect.Parameter.KEYWORD_ONLY, default=None, annotation=kind
    )


def _read_options(options: dict[str, str | None]) -> dict[str, Any]:
    """Every problem is reported at once."""
    given, problems = {}, []
    for row in _OPTIONS:
        if (text := options.get(row.name)) is not None:
            try:
                given[row.name] = read_option(f"--{row.name.replace('_', '-')}", text, row)
            except InputError as error:
                problems.append(str(error))
    if problems:
        raise InputError("\n".join(problems))
    return given


def read_option(flag: str, text: str, row: Parameter) -> Any:
    """An option's value, read by the same rules as a config's."""
    if row.takes_function and not text.lstrip().startswith("{") and ".py" in text:
        with located(flag):
            return load_own(text)
    written: Any = text
    if row.kind == "other":
        written, problems = parse(text, flag)
        if problems:
            raise InputError("\n".join(problems))
    with located(flag):
        return row.read(written)


def load_own(reference: str) -> Callable[..., Any]:
    with redirect_stdout(sys.stderr):  # A user's file may print.
        return load_function(reference)
