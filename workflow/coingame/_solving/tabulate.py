"""Turn any kind of strategy into a Policy."""

from collections.abc import Callable
from numbers import Real

import numpy as np

from coingame._game.functions import Asker
from coingame._game.game import Game, first_state, is_plain, move_set_of
from coingame._game.moves import Move
from coingame._game.parameter_values import as_json
from coingame._game.states import Position, place
from coingame._game.strategies import STRATEGIES, BestPlay, built_in
from coingame._reading.errors import InputError, located, quoted
from coingame._solving.engines import on_demand, with_ties
from coingame._solving.general.solver import WiderPolicy, WiderSolution
from coingame._solving.policy import PlainPolicy, Policy
from coingame._solving.solution import Solution
from coingame._solving.strategy_table import StrategyTable, not_allowed
from coingame._solving.tabulating import Chooser, Menu, by_threshold, tabulate

Strategy = str | Policy | Callable[..., Move] | StrategyTable


def solution_and_policy(
    game: Game, strategy: Strategy, exact: bool = False
) -> tuple[Solution, Policy]:
    """The solution is worked out only if it is needed."""
    if isinstance(strategy, WiderPolicy) and strategy._game == game:
        solution: Solution = strategy._solution
        if solution._exact != exact:
            solution = WiderSolution(game, solution._ties, exact, strategy._tree)
        return solution, strategy
    solution = on_demand(game, exact=exact)
    return solution, policy_in(solution, strategy)


def policy_for(game: Game, strategy: Strategy, name: str | None = None) -> Policy:
    return policy_in(on_demand(game), strategy, name)


def policy_in(solution: Solution, strategy: Strategy, name: str | None = None) -> Policy:
    """`name` is what a config calls a strategy of the user's own."""
    game = solution._game
    if isinstance(strategy, Policy):
        return _borrowed(solution, strategy)
    if isinstance(strategy, str):
        plan = STRATEGIES[built_in(strategy)](game)
        if isinstance(plan, BestPlay):
            return with_ties(solution, plan.ties)._policy
        return by_threshold(solution, built_in(strategy), plan)
    if not callable(strategy) and not isinstance(strategy, StrategyTable):
        raise InputError(
            f"{quoted(strategy)} is not a strategy; give a name, a Policy or f(game, turn, score)"
        )
    own_name = getattr(strategy, "__name__", type(strategy).__name__)
    reference = getattr(strategy, "reference", None) or as_json(strategy)
    try:
        if isinstance(strategy, StrategyTable):
            return tabulate(solution, name or own_name, _checked(strategy.rule_for(game)))
        asker = Asker(strategy, "strategy", game)
        policy = tabulate(solution, name or own_name, _checked(lambda t, p, _: asker.ask(t, *p)))
        asker.check_repeatable()
        return policy
    except InputError as error:
        if name is None:
            raise InputError(f"strategy {reference}: {error}") from error.__cause__
        source = f"strategy {name!r} ({reference})"
        raise InputError(f"{source}: {error} [in {game}]") from error.__cause__


def _borrowed(solution: Solution, policy: Policy) -> Policy:
    """A policy from one game, tried in another."""
    game, made_for = solution._game, policy._game
    if isinstance(policy, PlainPolicy) and is_plain(game):
        fits = list(move_set_of(made_for).labels) == list(move_set_of(game).labels)
    else:
        fits = first_state(made_for) is None or first_state(game) is not None
    if made_for.turns != game.turns or not fits:
        raise InputError(
            f"this policy is for {made_for}, whose turns or moves differ; solve this game"
        )
    if isinstance(policy, PlainPolicy) and is_plain(game):
        return PlainPolicy(game, policy._name, policy._rows, policy._choices, policy._settled)

    def choose(turn: int, positions: list[Position], menus: list[Menu]) -> list[int]:
        is_blind = first_state(made_for) is None
        moves = policy._moves(turn, [(s, None) for s, _ in positions] if is_blind else positions)
        return [_index(turn, *part) for part in zip(positions, menus, moves, strict=True)]

    with located(f"the policy for {made_for}"):
        return tabulate(solution, policy._name, choose)


def _checked(rule: Callable[[int, Position, Menu], object]) -> Chooser:
    def choose(turn: int, positions: list[Position], menus: list[Menu]) -> list[int]:
        pairs = zip(positions, menus, strict=True)
        return [_index(turn, here, menu, rule(turn, here, menu)) for here, menu in pairs]

    return choose


def _index(turn: int, here: Position, menu: Menu, move: object) -> int:
    if type(move) is int and move in menu:
        return menu.index(move)
    if isinstance(move, np.ndarray | np.generic) and move.ndim == 0:
        move = move.item()
    if isinstance(move, str | Real) and not isinstance(move, bool):
        for spelling in move, str(move):
            if spelling in menu:
                return menu.index(spelling)
    raise InputError(f"at {place(turn, *here)}: {not_allowed(move, menu)}")
