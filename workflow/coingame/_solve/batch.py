"""What a shard's job works out: the summary's figures for many games, or a game's chart."""

from collections.abc import Mapping, Sequence
from decimal import Decimal
from typing import Any, NamedTuple

import numpy as np

from coingame._game.game import Game, field_columns, game_id, keys_of
from coingame._game.moves import state_text
from coingame._game.positions import Axes, charted_positions
from coingame._game.strategies import TIE_RULES
from coingame._solve.advice import Advice, advice_on
from coingame._solve.decisions import MoveColumns
from coingame._solve.endings import Endings, evaluate, worst_value
from coingame._solve.engines import solver_for, solvers_for
from coingame._solve.profiles import Strategy, meets_equal_means, profile_of
from coingame._solve.protocol import MDP, Solver
from coingame._solve.values import Value, game_value
from coingame._solve.vectors import Profile


class StrategyResult(NamedTuple):
    profile: Profile
    endings: Endings
    figures: dict[str, Any]  # Its row of the summary, less what simulation adds.


class GameResult(NamedTuple):
    solver: Solver
    strategies: dict[str, StrategyResult]


def results_of(
    games: Sequence[Game], strategies: Mapping[str, Strategy | None], exact: bool = False
) -> list[GameResult]:
    """Solve each game, and evaluate each strategy in it. A built-in one is its name and None."""
    optimal = [name for name in TIE_RULES if name in strategies] or ["optimal"]
    results = []
    for solvers in solvers_for(games, [TIE_RULES[name] for name in optimal], exact):
        by_name, solver, found = dict(zip(optimal, solvers, strict=True)), solvers[0], {}
        best, game = game_value(solver), solver.mdp.game
        keys = keys_of(game) | {"game_id": game_id(game, solver.mdp.digest)}
        for name, own in strategies.items():
            profile = profile_of(by_name.get(name, solver), own or name, name)
            endings = evaluate(solver.mdp, profile, exact)
            figures = keys | {"strategy": name}
            figures |= _figures(solver.mdp, profile, endings, best, exact)
            is_greedy = name == "max_score" and own is None
            figures["decided_by_tie"] = is_greedy and meets_equal_means(solver.mdp, profile)
            found[name] = StrategyResult(profile, endings, figures)
        results.append(GameResult(solver, found))
    return results


def _figures(
    mdp: MDP, profile: Profile, endings: Endings, best: Value, exact: bool
) -> dict[str, Any]:
    value = endings.value().value
    numbers = {
        "value": value,
        "worst_value": worst_value(mdp, profile, endings.value(), exact),
        "p_win": endings.chance(endings.won),
        "p_draw": endings.chance(endings.drawn),
        "p_loss": endings.chance(endings.lost),
        "mean_score": endings.mean_score(),
        "sd_score": endings.sd_score(),
        "regret": endings.regret(best),
        "mean_score_win": endings.mean_score(endings.won),
        "mean_score_loss": endings.mean_score(endings.lost),
        "mean_turns": endings.mean_turns,
    }
    return {name: None if n is None else float(n) for name, n in numbers.items()} | {
        "ties_settled": bool(profile.settled),
        "value_exact": _fraction_text(value) if exact else None,
    }


def _fraction_text(number: Any) -> str:
    """A fraction as text, through Decimal, since `str` refuses more than 4,300 digits."""
    top, bottom = (str(Decimal(part)) for part in number.as_integer_ratio())
    return top if bottom == "1" else f"{top}/{bottom}"


def sample_figures(sample: Endings, games: int) -> dict[str, float | None]:
    """The summary's columns from a sample. Wins and draws are NaN if there is no target."""
    parts = sample.won, sample.drawn
    wins, draws = (int(sample.weights[part].sum()) if sample.target else np.nan for part in parts)
    return {
        "games": games,
        "sim_wins": wins,
        "sim_draws": draws,
        "sim_value": float(sample.value().value),
        "sim_p_win": wins / games,
        "sim_mean_score": float(sample.mean_score()),
        "sim_mean_turns": sample.mean_turns,
    }


def chart_columns(game: Game, axes: Axes, exact: bool) -> dict[str, list[Any]]:
    """The columns of chart.parquet that are not keys, from one solve of all its positions."""
    origins = charted_positions(game, axes)
    solver = solver_for(game, exact=exact, origins=origins)
    turns = [turn for turn, positions in origins.items() for _ in positions]
    found = [a for turn, positions in origins.items() for a in advice_on(solver, turn, positions)]
    are_numbers, states = MoveColumns(solver.mdp).are_numbers, [advice.state for advice in found]

    def number(advice: Advice, index: int | None) -> Any:
        return advice.moves[index].move if are_numbers and index is not None else index

    def name(advice: Advice) -> str | None:
        is_named = not are_numbers and advice.chosen is not None
        return str(advice.moves[advice.chosen or 0].move) if is_named else None

    return {
        "turn": turns,
        "score": [advice.score if solver.mdp.has_score else None for advice in found],
        "state": list(map(state_text, states)),
        **{field: list(parts) for field, parts in field_columns(game, states).items()},
        "move": [number(advice, advice.chosen) for advice in found],
        "move_name": list(map(name, found)),
        "best_moves": [[number(a, i) for i, m in enumerate(a.moves) if not m.loss] for a in found],
        "value": [advice.value for advice in found],
        "by_opponent": [advice.is_theirs for advice in found],
    }
