"""`solve`, `advise` and `evaluate`: one game, at once, with no workflow."""

import itertools
import json
import sys
from contextlib import redirect_stdout
from pathlib import Path
from typing import Any

import numpy as np

from coingame._cli.display import print_table
from coingame._cli.options import load, read_option
from coingame._game.game import Game, first_state, position, spelled, target_of
from coingame._game.moves import Move
from coingame._game.notes import notes_on
from coingame._game.parameters import PARAMETERS
from coingame._game.states import state_text
from coingame._game.strategies import STRATEGIES, built_in
from coingame._reading import limits
from coingame._reading.errors import InputError, located
from coingame._reading.files import read_bytes
from coingame._reading.names import folded
from coingame._solving import engines as solver
from coingame._solving.advice import Spot, positions_on, score_bounds, spots
from coingame._solving.batch import Play, play_all
from coingame._solving.regret import costliest_mistakes
from coingame._solving.solution import UNSETTLED, Solution
from coingame._solving.strategy_table import StrategyTable
from coingame._solving.tabulate import Strategy

_TURNS_SHOWN = 15
_SCORES_SHOWN = 25
_MISTAKES_SHOWN = 10
_FIGURES = {
    "value": "value",
    "p_win": "P(win)",
    "p_draw": "P(draw)",
    "p_loss": "P(loss)",
    "mean_score": "mean score",
}


def solve(game: Game, exact: bool, as_json: bool) -> None:
    solution, play = _played(game, "optimal", None, exact)
    figures = {name: play.figures[name] for name in _FIGURES} | {"value": float(solution.value)}
    if as_json:
        fraction = {"value_exact": play.figures["value_exact"]} if exact else {}
        _print_json(game, play, figures | fraction)
        return
    _print_figures(game, figures)
    if exact:
        print(f"exact value {play.figures['value_exact']}")
    with redirect_stdout(sys.stderr):
        shown = _shown_spots(game, solution)
    _print_policy(game, shown)


def _played(game: Game, name: str, own: Strategy | None, exact: bool) -> tuple[Solution, Play]:
    _warn(*notes_on(game))
    with redirect_stdout(sys.stderr):  # A user's function may print.
        (played,) = play_all([game], {name: own}, exact)
    if not played.plays[name].figures["ties_settled"]:
        _warn(f"{UNSETTLED}. Try `solve --exact`.")
    return played.solution, played.plays[name]


def _warn(*notes: str | None) -> None:
    for note in filter(None, notes):
        print(f"warning: {note}", file=sys.stderr)


def _print_json(game: Game, play: Play, figures: dict[str, Any]) -> None:
    settled = {"ties_settled": play.figures["ties_settled"]}
    print(json.dumps({"game": spelled(game), **figures, **settled}, indent=2))


def _print_figures(game: Game, figures: dict[str, float]) -> None:
    print(f"{game}\ntarget      {game.target}")
    for name, figure in figures.items():
        print(f"{_FIGURES.get(name, name):<11} {figure:.10g}")


def _shown_spots(game: Game, solution: Solution) -> dict[int, dict[int, Spot]]:
    """By turn and score: some turns, and the scores about the start and the target."""
    turns = np.unique(np.linspace(1, game.turns, _TURNS_SHOWN).round().astype(int)).tolist()
    lowest, highest = score_bounds(solution)
    top = game.head_start + _SCORES_SHOWN // 2 if game.payoff else target_of(game).floor + 3
    top = min(highest, max(top, lowest + _SCORES_SHOWN - 1))
    stride = max(1, -(-(top - game.head_start + 5) // _SCORES_SHOWN))
    scores = range(top, lowest - 1, -stride)[:_SCORES_SHOWN]
    shown = {}
    for turn in turns:
        positions = positions_on(solution, turn, scores)
        # Of a score's states, the last one given is kept.
        kept = list(dict(positions if game.coin_budget else positions[::-1]).items())
        shown[turn] = {spot.score: spot for spot in spots(solution, turn, kept)} if kept else {}
    return shown


def _print_policy(game: Game, shown: dict[int, dict[int, Spot]]) -> None:
    can_be_lost = game.payoff is None and not game.point_value

    def cell(spot: Spot | None) -> str:
        if spot is None:
            return ""
        if spot.chosen is None or (can_be_lost and spot.value == 0):
            return ". "
        tied = sum(not option.given_up for option in spot.options) > 1
        return f"{spot.options[spot.chosen].move}{'*' if tied else ' '}"

    scores = sorted({score for column in shown.values() for score in column}, reverse=True)
    dot = "lost" + " or over" * callable(game.moves) if can_be_lost else "over"
    print(f"\nThe optimal move, by score and turn (* another is as good, . the game is {dot}):")
    rows = [[str(score), *(cell(turn.get(score)) for turn in shown.values())] for score in scores]
    print_table(["score", *(f"{turn} " for turn in shown)], rows)
    if first_state(game) is not None:
        which = "the first state in order" if game.coin_budget is None else "the most coins left"
        print(f"Each is for {which}, of those that play can reach there.")
    print("For any other position, use `coingame advise`.")


def advise(game: Game, typed_turn: str, typed_score: str, typed_state: str | None) -> None:
    state = typed_state and read_option("--state", typed_state, PARAMETERS["start_state"])
    turn, here = position(game, typed_turn, typed_score, state)
    _warn(*notes_on(game))
    with redirect_stdout(sys.stderr):
        (spot,) = spots(solver.solve(game), turn, [here])
    in_state = "" if spot.state is None else f", state {state_text(spot.state)}"
    print(f"Turn {turn} of {game.turns}, score {spot.score}{in_state}, target {game.target}.")
    if spot.chosen is None:
        print(f"The game is over, and is worth {spot.value:.10g}.")
        return
    rows = [
        (move, f"{value:.10g}", f"{lost:.4g}" if lost else "best")
        for move, value, lost, _ in spot.options
    ]
    print_table(["move" if game.moves else "coins", "value", "given up"], rows)
    print(f"{'Play' if game.moves else 'Flip'} {spot.options[spot.chosen].move}.")


def evaluate(game: Game, strategy: str, default: str | None, as_json: bool) -> None:
    solution, play = _played(game, *_strategy(game, strategy, default), exact=False)
    figures = {name: play.figures[name] for name in (*_FIGURES, "regret")}
    mistakes = (
        costliest_mistakes(solution, play.policy, _MISTAKES_SHOWN) if figures["regret"] else []
    )
    if as_json:
        _print_json(game, play, figures | {"mistakes": [mistake._asdict() for mistake in mistakes]})
        return
    _print_figures(game, figures)
    if not mistakes:
        print("\nIt makes no mistakes.")
        return
    print("\nThe costliest mistakes (regret is the chance of reaching × the value given up):")
    states = int(first_state(game) is not None)
    rows = [
        (
            *(m.turn, m.score, *[state_text(m.state)] * states),
            *(m.move, _listed(m.best_moves), m.reach_probability, m.regret),
        )
        for m in mistakes
    ]
    print_table(["turn", "score", *["state"] * states, "plays", "better", "chance", "regret"], rows)


def _strategy(game: Game, written: str, default: str | None) -> tuple[str, Strategy | None]:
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
        table = StrategyTable(content, default, path.name)
        _warn(table.note(game))
    return path.stem, table


def _listed(moves: tuple[Move, ...]) -> str:
    return ", ".join(map(str, itertools.islice(moves, 5))) + (", ..." if len(moves) > 5 else "")
