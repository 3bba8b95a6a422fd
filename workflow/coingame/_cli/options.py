"""The options that give a config or a game, read by the same rules as a config's keys."""

import functools
import inspect
import sys
from collections.abc import Callable
from contextlib import redirect_stdout
from pathlib import Path
from typing import Annotated, Any

from typer import Option

from coingame._game.game import Game
from coingame._game.parameters import PARAMETERS, Parameter
from coingame._game.strategies import read_changes
from coingame._reading.errors import InputError, located
from coingame._reading.yaml_tree import parse
from coingame._study.processes import scratch
from coingame._study.user_code import Home, enter, load_function

# The user's own numbers are given like a parameter, though each is a key column of its own.
_OWN = Parameter(
    "parameters", None, lambda tree: tree, "other", "",
    "Your own numbers, for your functions, like '{p: 0.4}'.",
)  # fmt: skip
CHANGES = Parameter("optimal_for", None, lambda tree: read_changes(tree, load_own), "other", "", "")
_OPTIONS = [*PARAMETERS.values(), _OWN]
Configs = Annotated[
    list[str] | None,
    Option(
        "--config",
        metavar="FILE|KEY=VALUE",
        help="The config: by default the folder's config.yaml, or else the built-in one. "
        "Repeat it to override a key, like --config games=1000.",
    ),
]


def with_game_options(command: Callable[..., None]) -> Callable[..., None]:
    """Turn a command whose first argument is a Game into one with an option for each parameter."""

    @functools.wraps(command)
    def with_game(**options: Any) -> None:
        command(_game_from({row.name: options.pop(row.name) for row in _OPTIONS}), **options)

    arguments = [*list(inspect.signature(command).parameters.values())[1:], *map(_option, _OPTIONS)]
    with_game.__signature__ = inspect.Signature(arguments)  # type: ignore[attr-defined]
    with_game.__annotations__ = {argument.name: argument.annotation for argument in arguments}
    return with_game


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


def _game_from(options: dict[str, str | None]) -> Game:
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
    return Game(**given)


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
    enter(Home(Path(), scratch(), {}))
    with redirect_stdout(sys.stderr):  # A user's file may print.
        return load_function(reference)
