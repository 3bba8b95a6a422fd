"""`solve`, `advise` and `evaluate`: one game, at once, with no workflow."""

import json
import sys
from contextlib import redirect_stdout
from pathlib import Path
from typing import Any

import numpy as np

from coingame._cli.options import CHANGES, load, read_option
from coingame._game.game import Game, first_state, notes_on, position, spelled, target_of
from coingame._game.moves import Move, state_text
from coingame._game.parameters import PARAMETERS
from coingame._game.rules import Rules
from coingame._game.strategies import STRATEGIES, built_in, idle_changes
from coingame._reading import limits
from coingame._reading.errors import InputError, located
from coingame._reading.files import read_bytes
from coingame._reading.scalars import folded
from coingame._results.listings import ON_WORST_VALUES
from coingame._results.markup import headings, print_table
from coingame._solve.advice import Advice, advice_on, positions_of
from coingame._solve.batch import StrategyResult, results_of
from coingame._solve.engines import solver_for
from coingame._solve.positions import Mistake, costliest_mistakes
from coingame._solve.profiles import OptimalFor, Strategy
from coingame._solve.protocol import Solver, player_stages
from coingame._solve.strategy_table import StrategyTable
from coingame._solve.values import UNSETTLED, game_value

_TURNS_SHOWN = 15
_SCORES_SHOWN = 25
_MISTAKES_SHOWN = 10
_FIGURES = ("value", "worst_value", "p_win", "p_draw", "p_loss", "mean_score")


def solve(game: Game, exact: bool, as_json: bool) -> None:
    solver, result = _result_of(game, "optimal", None, exact)
    figures = _figures(game, result) | {"value": float(game_value(solver).value)}
    if as_json:
        fraction = {"value_exact": result.figures["value_exact"]} if exact else {}
        _print_json(game, result, figures | fraction)
        return
    _print_figures(game, figures)
    if exact:
        print(f"exact value {result.figures['value_exact']}")
    with redirect_stdout(sys.stderr):
        shown = _shown_advice(game, solver)
    _print_policy(game, shown)


def _result_of(
    game: Game, name: str, own: Strategy | None, exact: bool
) -> tuple[Solver, StrategyResult]:
    _warn(*notes_on(game))
    with redirect_stdout(sys.stderr):  # A user's function may print.
        ((solver, _, results),) = results_of([game], {name: own}, exact)
    if isinstance(own, StrategyTable):
        _warn(*own.notes(game.turns))
    _warn(results[name].profile.why_incomplete)
    if not results[name].profile.settled:
        _warn(f"{UNSETTLED}. Try `solve --exact`.")
    return solver, results[name]


def _figures(game: Game, result: StrategyResult) -> dict[str, Any]:
    names = (name for name in _FIGURES if name != "worst_value" or game.opponent == "optimal")
    return {name: result.figures[name] for name in names}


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


def _shown_advice(game: Game, solver: Solver) -> dict[int, dict[int, Advice]]:
    """By turn and score: some turns, and the scores about the start and the target."""
    turns = np.unique(np.linspace(1, game.turns, _TURNS_SHOWN).round().astype(int)).tolist()
    stages = player_stages(solver.mdp)
    lowest = min(int(stages[turn - 1].scores.min()) for turn in turns)
    highest = max(int(stages[turn - 1].scores.max()) for turn in turns)
    top = game.head_start + _SCORES_SHOWN // 2 if game.payoff else target_of(game).floor + 3
    top = min(highest, max(top, lowest + _SCORES_SHOWN - 1))
    stride = max(1, -(-(top - game.head_start + 5) // _SCORES_SHOWN))
    scores = range(top, lowest - 1, -stride)[:_SCORES_SHOWN]
    shown = {}
    for turn in turns:
        stage = stages[turn - 1]
        positions = positions_of(stage.only(stage.ids[np.isin(stage.scores, scores)]))
        # Of a score's states, the last one given is kept.
        kept = list(dict(positions if game.coin_budget else positions[::-1]).items())
        shown[turn] = {advice.score: advice for advice in advice_on(solver, turn, kept)}
    return shown


def _print_policy(game: Game, shown: dict[int, dict[int, Advice]]) -> None:
    rules = Rules(spelled(game))

    def cell(advice: Advice | None) -> str:
        if advice is None:
            return ""
        if advice.chosen is None or (rules.is_chance and advice.value == 0):
            return ". "
        tied = sum(not valued.loss for valued in advice.moves) > 1
        return f"{advice.moves[advice.chosen].move}{'*' if tied else ' '}"

    scores = sorted({score for column in shown.values() for score in column}, reverse=True)
    lost = "lost or over" if rules.moves == "function" else "lost"
    dot = lost if rules.is_chance else "over"
    print(f"\nThe optimal move, by score and turn (* another is as good, . the game is {dot}):")
    rows = [[str(score), *(cell(turn.get(score)) for turn in shown.values())] for score in scores]
    print_table(["score", *(f"{turn} " for turn in shown)], rows)
    if rules.has_state:
        which = "the most coins left" if rules.has_budget else "the first state in order"
        print(f"Each is for {which}, of those that play can reach there.")
    print("For any other position, use `coingame advise`.")


def advise(game: Game, typed_turn: str, typed_score: str, typed_state: str | None) -> None:
    state = typed_state and read_option("--state", typed_state, PARAMETERS["start_state"])
    turn, here = position(game, typed_turn, typed_score, state)
    _warn(*notes_on(game))
    with redirect_stdout(sys.stderr):
        (advice,) = advice_on(solver_for(game), turn, [here])
    in_state = "" if advice.state is None else f", state {state_text(advice.state)}"
    target = f", target {game.target}" if game.has_target else ""
    print(f"Turn {turn} of {game.turns}, score {advice.score}{in_state}{target}.")
    if advice.chosen is None:
        print(f"The game is over, and is worth {advice.value:.10g}.")
        return
    rows = [
        (move, f"{value:.10g}", f"{lost:.4g}" if lost > 1e-300 else "a trace" if lost else "best")
        for move, value, lost in advice.moves
    ]
    print_table(["move" if game.moves else "coins", "value", "given up"], rows)
    print(f"{'Play' if game.moves else 'Flip'} {advice.moves[advice.chosen].move}.")


def evaluate(
    game: Game, strategy: str | None, optimal_for: str | None, default: str | None, as_json: bool
) -> None:
    if (strategy is None) == (optimal_for is None):
        raise InputError("give either a strategy, like all_in or rules.py:mine, or --optimal-for")
    name, own = _strategy("optimal" if strategy is None else strategy, default)
    if optimal_for is not None:
        changes = read_option("--optimal-for", optimal_for, CHANGES)
        if not any(map(callable, changes.values())):
            for stray in changes.get("parameters", {}).keys() - game.parameters.keys():
                raise InputError(f"--optimal-for: this game has no parameter {stray!r}; correct it")
        _warn(*idle_changes(game, changes))
        name, own = "as if", OptimalFor(changes)
    solver, result = _result_of(game, name, own, exact=False)
    figures = _figures(game, result) | {"regret": result.figures["regret"]}
    mistakes = (
        costliest_mistakes(solver, result.profile, _MISTAKES_SHOWN) if figures["regret"] else []
    )
    if as_json:
        _print_json(
            game, result, figures | {"mistakes": [mistake._asdict() for mistake in mistakes]}
        )
        return
    _print_figures(game, figures)
    if not mistakes:
        print("\nIt makes no mistakes.")
        return
    mixing = " × that of the move" * any(m.move_probability < 1 for m in mistakes)
    meaning = f"regret is the chance of reaching{mixing} × the value given up"
    print(f"\nThe costliest mistakes ({meaning}):")
    states = int(first_state(game) is not None)

    def played(m: Mistake) -> Move:
        return m.move if m.move_probability == 1 else f"{m.move} (chance {m.move_probability:.4g})"

    rows = [
        (
            *(m.turn, m.score, *[state_text(m.state)] * states),
            *(played(m), _listed(m.best_moves), m.reach_probability, m.regret),
        )
        for m in mistakes
    ]
    print_table(["turn", "score", *["state"] * states, "plays", "better", "chance", "regret"], rows)


def _strategy(written: str, default: str | None) -> tuple[str, Strategy | None]:
    is_name = folded(written) in STRATEGIES or not (
        set(written) & set("./") or Path(written).exists()
    )
    is_python = written.endswith(".py") or ".py:" in written
    if default is not None and (is_name or is_python):
        raise InputError("--default is for tables; remove it")
    if is_name:
        return built_in(written), None
    if is_python:
        return written.rpartition(":")[2], load(written)
    path = Path(written.replace("\\", "/")).expanduser()
    content = read_bytes(path, limits.TABLE_BYTES)
    with located(path.name):
        return path.stem, StrategyTable(content, default, path.name)


def _listed(moves: tuple[Move, ...]) -> str:
    return ", ".join(map(str, moves[:5])) + (", ..." if len(moves) > 5 else "")
