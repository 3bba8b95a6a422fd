"""`solve`, `advise` and `evaluate`: one game, at once, with no workflow."""

import json
import sys
from contextlib import redirect_stdout
from pathlib import Path
from typing import Annotated, Any

from typer import Argument, Option

from coingame._cli.app import Json, print_table
from coingame._cli.options import CHANGES, Specs, load_own, read_option, with_game_options
from coingame._game.game import Game, notes_on, spelled
from coingame._game.moves import place, state_text
from coingame._game.parameters import PARAMETERS
from coingame._game.positions import position
from coingame._game.strategies import STRATEGIES, built_in
from coingame._reading import limits
from coingame._reading.errors import InputError, first_few
from coingame._reading.files import read_bytes
from coingame._reading.scalars import folded
from coingame._results.markup import ON_WORST_VALUES, headings
from coingame._run.jobs.games import strategy_from
from coingame._solve.advice import Advice, advice_on
from coingame._solve.batch import StrategyResult, results_of
from coingame._solve.decisions import Mistake, costliest_mistakes
from coingame._solve.engines import solver_for
from coingame._solve.jit import NEGLIGIBLE
from coingame._solve.profiles import OptimalFor, Strategy
from coingame._solve.protocol import Solver
from coingame._solve.strategy_table import StrategyTable
from coingame._solve.values import UNSETTLED, game_value
from coingame._study.user_code import home

_FIGURES = ("value", "worst_value", "p_win", "p_draw", "p_loss", "mean_score", "mean_turns")


@with_game_options
def solve(
    game: Game,
    _own: Specs,
    exact: Annotated[bool, Option("--exact", help="Use exact fractions, not floats.")] = False,
    as_json: Json = False,
) -> None:
    """Print one game's value, and that of each first move."""
    solver, result = _result_of(game, "optimal", None, exact)
    figures = _figures(game, result) | {"value": float(game_value(solver).value)}
    if as_json:
        fraction = {"value_exact": result.figures["value_exact"]} if exact else {}
        _print_json(game, result, figures | fraction)
        return
    _print_figures(game, figures)
    if exact:
        print(f"exact value {result.figures['value_exact']}")
    print()
    _print_advice(game, game.turns and 1, *advice_on(solver, game.turns and 1, [solver.mdp.start]))
    print("For any other position, use `coingame advise`.")


def _result_of(
    game: Game, name: str, own: Strategy | None, exact: bool
) -> tuple[Solver, StrategyResult]:
    _warn(*notes_on(game))
    with redirect_stdout(sys.stderr):  # A user's function may print.
        ((solver, results),) = results_of([game], {name: own}, exact)
    if isinstance(own, StrategyTable):
        _warn(own.warning())
    _warn(results[name].profile.why_incomplete)
    if not results[name].profile.settled:
        _warn(f"{UNSETTLED}. Try `solve --exact`.")
    return solver, results[name]


def _figures(game: Game, result: StrategyResult) -> dict[str, Any]:
    names = (name for name in _FIGURES if name != "worst_value" or game.opponent == "optimal")
    return {name: result.figures[name] for name in names if name != "mean_turns" or not game.turns}


def _warn(*notes: str | None) -> None:
    for note in filter(None, notes):
        print(f"warning: {note}", file=sys.stderr)


def _print_json(game: Game, result: StrategyResult, figures: dict[str, Any]) -> None:
    settled = {"ties_settled": result.figures["ties_settled"]}
    print(json.dumps({"game": spelled(game), **figures, **settled}, indent=2))


def _print_figures(game: Game, figures: dict[str, float | None]) -> None:
    names = headings(has_payoff=bool(game.payoff))
    lines = {"target": str(game.target)} if game.has_target else {}
    for name, figure in figures.items():
        if figure is not None or name == "worst_value":
            lines[names[name]] = "unknown" if figure is None else f"{figure:.10g}"
    width = max(len("exact value"), *map(len, lines))
    print(game, *(f"{heading:<{width}} {text}" for heading, text in lines.items()), sep="\n")
    if "worst_value" in figures:
        print(ON_WORST_VALUES)


@with_game_options
def advise(
    game: Game,
    _own: Specs,
    turn: Annotated[str | None, Option(metavar="NUMBER", help="The next turn, from 1.")] = None,
    score: Annotated[str | None, Option(metavar="NUMBER", help="Your score now.")] = None,
    state: Annotated[
        str | None,
        Option(
            metavar="TEXT", help="The state now, like the coins left.", show_default="the first"
        ),
    ] = None,
) -> None:
    """Print the value of each move from one position."""
    known = state and read_option("--state", state, PARAMETERS["start_state"])
    number, here = position(game, turn, score, known)
    _warn(*notes_on(game))
    with redirect_stdout(sys.stderr):
        (advice,) = advice_on(solver_for(game), number, [here])
    _print_advice(game, number, advice)


def _print_advice(game: Game, turn: int | None, advice: Advice) -> None:
    in_state = "" if advice.state is None else f", state {state_text(advice.state)}"
    target = f", target {game.target}" if game.has_target else ""
    when = f"Turn {turn} of {game.turns}, score" if turn else "Score"
    print(f"{when} {advice.score}{in_state}{target}.")
    if advice.chosen is None:
        print(f"The game is over, and is worth {advice.value:.10g}.")
        return
    rows = [
        (
            move,
            f"{value:.10g}",
            f"{lost:.4g}" if lost > NEGLIGIBLE else "a trace" if lost else "best",
        )
        for move, value, lost in advice.moves
    ]
    print_table(["move" if game.moves else "coins", "value", "given up"], rows)
    verb = "The values are yours. The opponent plays" if advice.is_theirs else "Play"
    print(f"{verb if game.moves else 'Flip'} {advice.moves[advice.chosen].move}.")


@with_game_options
def evaluate(
    game: Game,
    specs: Specs,
    strategy: Annotated[
        str | None,
        Argument(help=f"A table, file.py:function, an experiment's, or {', '.join(STRATEGIES)}."),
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
    as_json: Json = False,
) -> None:
    """Print a strategy's value, chance of winning, regret and costliest mistakes."""
    if (strategy is None) == (optimal_for is None):
        raise InputError("give either a strategy, like all_in or rules.py:mine, or --optimal-for")
    name, own = _strategy("optimal" if strategy is None else strategy, default, specs)
    if optimal_for is not None:
        changes = read_option("--optimal-for", optimal_for, CHANGES)
        if not any(map(callable, changes.values())):
            for stray in changes.get("parameters", {}).keys() - game.parameters.keys():
                raise InputError(f"--optimal-for: this game has no parameter {stray!r}; correct it")
        name, own = "as if", OptimalFor(changes)
    solver, result = _result_of(game, name, own, exact=False)
    figures = _figures(game, result) | {"regret": result.figures["regret"]}
    mistakes = costliest_mistakes(solver, result.profile) if figures["regret"] else []
    if as_json:
        names = [n if game.turns or n != "reach_probability" else "visits" for n in Mistake._fields]
        listed = [dict(zip(names, each, strict=True)) for each in mistakes]
        _print_json(game, result, figures | {"mistakes": listed})
    else:
        _print_figures(game, figures)
        _print_mistakes(mistakes)


def _print_mistakes(mistakes: list[Mistake]) -> None:
    if not mistakes:
        print("\nIt makes no mistakes.")
        return
    how_often = "chance" if mistakes[0].turn else "count"
    print(f"\nThe costliest mistakes (regret is the {how_often} of each × the value given up):")
    rows = [
        (
            place(m.turn, m.score, m.state),
            m.move,
            ", ".join(first_few(list(map(str, m.best_moves)), 5)),
            m.reach_probability * m.move_probability,
            m.regret,
        )
        for m in mistakes
    ]
    print_table(["at", "plays", "better", how_often, "regret"], rows, left=1)


def _strategy(written: str, default: str | None, specs: Specs) -> tuple[str, Strategy | None]:
    is_name = folded(written) in STRATEGIES or written in specs
    is_name = is_name or not (set(written) & set("./") or Path(written).exists())
    is_python = written.endswith(".py") or ".py:" in written
    if default is not None and (is_name or is_python):
        raise InputError("--default is for tables; remove it")
    if is_name:
        return strategy_from(specs.get(written) or built_in(written, specs))
    if is_python:
        return written.rpartition(":")[2], load_own(written)
    path = Path(written.replace("\\", "/")).expanduser()
    content = read_bytes(home().folder / path, limits.TABLE_BYTES)
    return path.stem, StrategyTable(content, default, path.name)
