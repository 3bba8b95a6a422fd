"""Turn any kind of strategy into a Profile: a name, a function, a table or an OptimalFor."""

from collections.abc import Callable, Mapping
from fractions import Fraction
from functools import cache, partial
from typing import Any

import numpy as np

from coingame._game.functions import Asker
from coingame._game.moves import Move
from coingame._game.parameter_values import Function, as_json
from coingame._game.strategies import STRATEGIES, BestPlay, Threshold, built_in, check_playable
from coingame._reading.errors import InputError, quoted
from coingame._solving.bellman import reach_chances
from coingame._solving.borrow import OptimalFor, borrow
from coingame._solving.engines import best_play, variant
from coingame._solving.policy import MOVE, Profile, TabularPolicy
from coingame._solving.protocol import MDP, Solver, player_stages
from coingame._solving.strategy_table import StrategyTable
from coingame._solving.tabulate import against_opponent, tabulate
from coingame._solving.vectors import Vector

Strategy = str | Callable[..., Move | Mapping[Any, Any]] | StrategyTable | OptimalFor


def profile_of(solver: Solver, strategy: Strategy, name: str | None = None) -> Profile:
    """`name` is what a config calls a strategy of the user's own."""
    mdp, game = solver.mdp, solver.mdp.game
    if isinstance(strategy, str):
        check_playable(built_in(strategy), game)
        play = STRATEGIES[built_in(strategy)](game)
        if isinstance(play, BestPlay):
            return best_play(variant(solver, play.ties, solver.exact))
        everywhere = _by_threshold(mdp, play)
        return against_opponent(solver, built_in(strategy), lambda _: everywhere)
    if not callable(strategy) and not isinstance(strategy, StrategyTable | OptimalFor):
        raise InputError(
            f"{quoted(strategy)} is not a strategy; give a name, a Policy or f(game, turn, score)"
        )
    own_name = getattr(strategy, "__name__", type(strategy).__name__)
    reference = getattr(strategy, "reference", None) or as_json(strategy)
    try:
        if isinstance(strategy, OptimalFor):
            return borrow(solver, strategy.lender(solver))._replace(name=name or own_name)
        return against_opponent(solver, name or own_name, partial(_users_policy, mdp, strategy))
    except InputError as error:
        if name is None:
            raise InputError(f"strategy {reference}: {error}") from error.__cause__
        source = f"strategy {name!r} ({reference})"
        raise InputError(f"{source}: {error} [in {game}]") from error.__cause__


def _users_policy(
    mdp: MDP, strategy: Function | StrategyTable, opponent: TabularPolicy | None
) -> TabularPolicy:
    if isinstance(strategy, StrategyTable):
        lookup = strategy.lookup_for(mdp)
        return tabulate(mdp, lambda turn, *asked: map(partial(lookup, turn), *asked), opponent)
    asker = Asker(strategy, "strategy", mdp.game)
    policy = tabulate(mdp, lambda turn, asked, _: (asker.ask(turn, *p) for p in asked), opponent)
    asker.check_repeatable()
    return policy


def _by_threshold(mdp: MDP, play: Threshold) -> TabularPolicy:
    """The built-in strategies need no position asked about singly."""

    def picks(move_list: int) -> list[int]:
        count, mean = len(mdp.labels[move_list]), cache(partial(mdp.mean_change, move_list))
        return [pick(count, mean) if count else 0 for pick in (play.up_to, play.above)]

    picked, by_turn = np.array(list(map(picks, range(len(mdp.labels)))), MOVE), []
    thresholds = np.broadcast_to(play.score, mdp.game.turns).tolist()
    for whole, threshold in zip(player_stages(mdp), thresholds, strict=True):
        stage = whole.around(threshold)
        moves = picked[stage.move_lists, (stage.scores > threshold).view(np.int8)]
        by_turn.append(Vector(stage.ids[0], moves))
    return TabularPolicy.of_moves(by_turn)


def meets_equal_means(mdp: MDP, profile: Profile) -> bool:
    """Whether play comes to a position in which several moves add most to the mean score."""

    @cache
    def has_tie(move_list: int) -> bool:
        means = [mdp.mean_change(move_list, move) for move in range(len(mdp.labels[move_list]))]
        return means.count(max(means, default=Fraction(0))) > 1

    stages = zip(mdp.stages, reach_chances(mdp.stages, profile.rules()), strict=False)
    reached = (stage.only(reach.nonzero()) for stage, reach in stages if not stage.is_reply)
    met = (move_list for stage in reached for move_list in np.unique(stage.move_lists).tolist())
    return any(map(has_tie, range(len(mdp.labels)))) and any(map(has_tie, met))
