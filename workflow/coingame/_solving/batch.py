"""Many games and strategies at once, with every figure of the summary."""

from collections.abc import Mapping, Sequence
from decimal import Decimal
from typing import Any, NamedTuple

from coingame._game.game import Game, game_id, is_plain
from coingame._game.strategies import TIE_RULES
from coingame._solving.distribution import outcomes_of
from coingame._solving.endings import Outcomes, means_by_result
from coingame._solving.engines import on_demand, solve_all
from coingame._solving.general.solver import WiderSolution
from coingame._solving.policy import Policy
from coingame._solving.solution import Solution
from coingame._solving.tabulate import Strategy, policy_in

_FIGURES = ("value", "p_win", "p_draw", "p_loss", "mean_score", "sd_score", "regret")


class Play(NamedTuple):
    policy: Policy
    outcomes: Outcomes
    figures: dict[str, Any]


class Played(NamedTuple):
    solution: Solution
    game_id: str
    plays: dict[str, Play]


def play_all(
    games: Sequence[Game], strategies: Mapping[str, Strategy | None], exact: bool = False
) -> list[Played]:
    """In the order of `games`. A built-in strategy is given as its name and None."""
    rules = [name for name in TIE_RULES if name in strategies] or ["optimal"]
    plain = [game for game in games if is_plain(game)]
    shared = {name: iter(solve_all(plain, TIE_RULES[name], exact)) for name in rules}
    played = []
    for game in games:
        solutions: dict[str, Solution] = {rules[0]: on_demand(game, TIE_RULES[rules[0]], exact)}
        if is_plain(game):
            solutions = {name: next(shared[name]) for name in rules}
        solution = solutions[rules[0]]
        plays = {
            name: _play(solution, policy_in(solutions.get(name, solution), own or name, name))
            for name, own in strategies.items()
        }
        played.append(Played(solution, id_of(solution), plays))
    return played


def id_of(solution: Solution) -> str:
    answers = solution._tree.answers if isinstance(solution, WiderSolution) else ""
    return game_id(solution._game, answers)


def _play(solution: Solution, policy: Policy) -> Play:
    outcomes = outcomes_of(policy, solution._exact)
    outcomes._best = solution._worth()
    won, lost = means_by_result(outcomes)
    figures: dict[str, Any] = {name: float(getattr(outcomes, name)) for name in _FIGURES}
    figures |= {
        "mean_score_win": float(won),
        "mean_score_loss": float(lost),
        "ties_settled": bool(policy._settled),
        "value_exact": fraction_text(outcomes.value) if solution._exact else None,
    }
    return Play(policy, outcomes, figures)


def fraction_text(number: Any) -> str:
    """Through Decimal, since `str` refuses an integer of more than 4,300 digits."""
    top, bottom = (str(Decimal(part)) for part in number.as_integer_ratio())
    return top if bottom == "1" else f"{top}/{bottom}"
