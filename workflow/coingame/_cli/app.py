"""What the commands share: the module that has each, their printing, and their exit statuses."""

import atexit
import gc
import sys
import warnings
from collections.abc import Sequence
from importlib import import_module
from typing import Annotated

import typer
from typer import Option

from coingame import __version__
from coingame._reading.errors import InputError
from coingame._results.markup import Cell, shown

Json = Annotated[bool, Option("--json", help="Print JSON.")]
_HOMES = {
    "running": ["run", "init", "plan"],
    "playing": ["solve", "advise", "evaluate"],
    "comparing": ["verify", "diff"],
}


def print_table(header: Sequence[Cell], rows: Sequence[Sequence[Cell]], left: int = 0) -> None:
    """Print columns, of which the first `left` are aligned left, and the rest right."""
    lines = [[shown(cell) for cell in row] for row in [header, *rows]]
    widths = [max(map(len, column)) for column in zip(*lines, strict=True)]
    formats = [f"{'<' if place < left else '>'}{width}" for place, width in enumerate(widths)]
    for line in lines:
        print(f"  {'  '.join(map(format, line, formats))}".rstrip())


def _print_version(wanted: bool) -> None:
    if wanted:
        print(f"coingame {__version__}")
        raise typer.Exit


def coingame(
    _version: Annotated[
        bool, Option("--version", callback=_print_version, help="Print the version.")
    ] = False,
) -> None:
    """Solve, simulate and draw the Chalkdust coin game, and its relatives.

    Start with `coingame run`, which reproduces the article.

    Exit status: 0 done, 1 a run or a verification failed, 2 bad input.
    """


def application(command: str = "") -> typer.Typer:
    """The Typer app. Given a command's name it has only that one, which loads sooner."""
    app = typer.Typer(
        add_completion=False,
        no_args_is_help=True,
        pretty_exceptions_enable=False,
        context_settings={"help_option_names": ["-h", "--help"]},
    )
    app.callback(result_callback=lambda status, **_: sys.exit(status))(coingame)
    commands = [(home, name) for home, names in _HOMES.items() for name in names]
    for home, name in [pair for pair in commands if pair[1] == command] or commands:
        app.command()(getattr(import_module(f"coingame._cli.{home}"), name))
    return app


def main() -> None:
    gc.set_threshold(10**6)  # Collecting during imports takes a fifth of a short command.
    atexit.register(gc.freeze)
    sys.set_int_max_str_digits(0)  # Exact values can have more digits than Python would print.
    for stream in sys.stdout, sys.stderr:
        stream.reconfigure(errors="replace")  # type: ignore[union-attr]
    warnings.formatwarning = lambda message, *_, **__: f"warning: {message}\n"
    try:
        application(*sys.argv[1:2])(prog_name="coingame")
    except InputError as error:
        print(f"error: {error}", file=sys.stderr)
        sys.exit(2)
    except OSError as error:
        sys.exit(f"error: {error}")
