"""The commands, their options and their exit statuses."""

import atexit
import gc
import sys
from pathlib import Path
from typing import Annotated, Any

import typer
from typer import Argument, Option

from coingame import __version__
from coingame._cli.options import with_game_options
from coingame._game.strategies import STRATEGIES
from coingame._reading.errors import InputError
from coingame._run.interrupts import interruptible

app = typer.Typer(
    add_completion=False,
    no_args_is_help=True,
    pretty_exceptions_enable=False,
    context_settings={"help_option_names": ["-h", "--help"]},
)

Configs = Annotated[
    list[str] | None,
    Option(
        "--config",
        metavar="FILE|KEY=VALUE",
        help="The config: by default the folder's config.yaml, or else the built-in one. "
        "Repeat it to override a key, like --config games=1000.",
    ),
]
Json = Annotated[bool, Option("--json", help="Print JSON.")]
Exact = Annotated[bool, Option("--exact", help="Use exact fractions, not floats.")]


def _print_version(wanted: bool) -> None:
    if wanted:
        print(f"coingame {__version__}")
        raise typer.Exit


@app.callback()
def coingame(
    _version: Annotated[
        bool, Option("--version", callback=_print_version, help="Print the version.")
    ] = False,
) -> None:
    """Solve, simulate and draw the Chalkdust coin game, and its relatives.

    Start with `coingame run`, which reproduces the article.

    Exit status: 0 done, 1 a run or a verification failed, 2 bad input.
    """


@app.command()
@interruptible()
def run(
    targets: Annotated[
        list[str] | None,
        Argument(
            metavar="TARGET",
            help="all (the default), figures, check, report, archive, an output's path, "
            "or clean, which frees stored work that the config does not need.",
        ),
    ] = None,
    config: Configs = None,
    directory: Annotated[
        Path, Option(metavar="DIR", help="Where results/ and figures/ go.")
    ] = Path(),
    cores: Annotated[
        str | None, Option(metavar="N", help="Jobs to run at once.", show_default="all")
    ] = None,
    profile: Annotated[
        str | None,
        Option(metavar="slurm|DIR", help="Run on Slurm, or with a Snakemake profile of your own."),
    ] = None,
) -> None:
    """Run the workflow. Only what is stale is redone.

    Anything after -- goes to Snakemake, like `coingame run -- --dry-run`.
    """
    from coingame._cli import running

    raise typer.Exit(running.run(targets or [], config or [], directory, cores, profile))


@app.command()
def init(
    directory: Annotated[Path, Argument(metavar="DIR", help="The folder to write it in.")] = Path(),
) -> None:
    """Write a commented config.yaml to edit. Never overwrites one."""
    from coingame._cli import running

    running.init(directory)


@app.command()
@interruptible()
def plan(config: Configs = None, json: Json = False) -> None:
    """Check a config, and print its experiments, games, jobs and estimated cost."""
    from coingame._cli import running

    running.plan(config or [], json)


@app.command()
@with_game_options
def solve(game: Any, exact: Exact = False, json: Json = False) -> None:
    """Print one game's value and its optimal policy."""
    from coingame._cli import playing

    playing.solve(game, exact, json)


@app.command()
@with_game_options
def advise(
    game: Any,
    turn: Annotated[str, Option(metavar="NUMBER", help="The turn about to be played, from 1.")],
    score: Annotated[str, Option(metavar="NUMBER", help="Your score now.")],
    state: Annotated[
        str | None,
        Option(
            metavar="TEXT", help="The state now, like the coins left.", show_default="the first"
        ),
    ] = None,
) -> None:
    """Print the value of each move from one position."""
    from coingame._cli import playing

    playing.advise(game, turn, score, state)


@app.command()
@with_game_options
def evaluate(
    game: Any,
    strategy: Annotated[
        str | None,
        Argument(help=f"A table file, file.py:function, or one of {', '.join(STRATEGIES)}."),
    ] = None,
    optimal_for: Annotated[
        str | None,
        Option(
            metavar="TEXT",
            help="In place of a strategy, best play with these parameters, like '{p_heads: 1/2}'.",
        ),
    ] = None,
    default: Annotated[
        str | None, Option(metavar="MOVE", help="The move wherever a table has none.")
    ] = None,
    json: Json = False,
) -> None:
    """Print a strategy's value, chance of winning, regret and costliest mistakes."""
    from coingame._cli import playing

    playing.evaluate(game, strategy, optimal_for, default, json)


@app.command()
def verify(
    archive: Annotated[Path, Argument(help="An archive.crate.zip, or its unpacked folder.")],
    rerun: Annotated[
        bool,
        Option("--rerun", help="Also redo its results with the installed code, and compare."),
    ] = False,
    trust_python: Annotated[
        bool, Option("--trust-python", help="Let --rerun run the archive's own Python.")
    ] = False,
) -> None:
    """Check an archive's files against its checksums."""
    from coingame._cli import comparing

    raise typer.Exit(comparing.verify(archive, rerun, trust_python))


@app.command()
def diff(
    a: Annotated[Path, Argument(help="A working folder or an archive.")],
    b: Annotated[Path, Argument(help="Another.")],
) -> None:
    """Tell what changed between two runs. The exit status is 1 if their numbers differ."""
    from coingame._cli import comparing

    raise typer.Exit(comparing.diff(a, b))


def main() -> None:
    gc.set_threshold(10**6)  # Collecting during imports takes a fifth of a short command.
    atexit.register(gc.freeze)
    sys.set_int_max_str_digits(0)  # Exact values can have more digits than Python would print.
    for stream in sys.stdout, sys.stderr:
        stream.reconfigure(errors="replace")  # type: ignore[union-attr]
    try:
        app(prog_name="coingame")
    except InputError as error:
        print(f"error: {error}", file=sys.stderr)
        sys.exit(2)
    except OSError as error:
        sys.exit(f"error: {error}")
