"""Write any kind of strategy out as a policy."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from functools import cache, partial
from typing import Any

import numpy as np

from coingame._game.choices import Mix, mix_of
from coingame._game.functions import Asker
from coingame._game.moves import Move
from coingame._game.parameter_values import Function, as_json
from coingame._game.states import Position
from coingame._game.strategies import STRATEGIES, TIE_RULES, BestPlay, Threshold, built_in
from coingame._reading.errors import InputError, quoted
from coingame._solving import bellman
from coingame._solving.doubts import avoids_doubt
from coingame._solving.engines import variant
from coingame._solving.policy import MOVE, Profile, TabularPolicy, decision_rule
from coingame._solving.protocol import MDP, Solver, Stage, player_stages, turn_of
from coingame._solving.strategy_table import StrategyTable
from coingame._solving.values import game_value
from coingame._solving.vectors import Vector, VectorByTurn

Strategy = str | Callable[..., Move | Mapping[Any, Any]] | StrategyTable
# From a turn, some positions and the moves that each allows: the strategy's answer for each.
Chooser = Callable[[int, list[Position], list[Sequence[Move]]], Iterable[object]]


def profile_of(solver: Solver, strategy: Strategy, name: str | None = None) -> Profile:
    """`name` is what a config calls a strategy of the user's own."""
    game = solver.mdp.game
    if isinstance(strategy, str):
        play = STRATEGIES[built_in(strategy)](game)
        if isinstance(play, BestPlay):
            return best_play(variant(solver, play.ties, solver.exact))
        return against_opponent(solver, built_in(strategy), _by_threshold(solver.mdp, play))
    if not callable(strategy) and not isinstance(strategy, StrategyTable):
        raise InputError(
            f"{quoted(strategy)} is not a strategy; give a name, a Policy or f(game, turn, score)"
        )
    own_name = getattr(strategy, "__name__", type(strategy).__name__)
    reference = getattr(strategy, "reference", None) or as_json(strategy)
    try:
        return against_opponent(solver, name or own_name, _users_policy(solver, strategy))
    except InputError as error:
        if name is None:
            raise InputError(f"strategy {reference}: {error}") from error.__cause__
        source = f"strategy {name!r} ({reference})"
        raise InputError(f"{source}: {error} [in {game}]") from error.__cause__


def best_play(solver: Solver) -> Profile:
    return Profile(best_play_name(solver), solver.policy, solver.opponent, solver.settled)


def best_play_name(solver: Solver) -> str:
    return next(name for name, ties in TIE_RULES.items() if ties == solver.ties)


def against_opponent(solver: Solver, name: str, policy: TabularPolicy) -> Profile:
    """An optimal opponent keeps to its own best play, which may have false ties."""
    profile = Profile(name, policy, solver.opponent)
    if solver.mdp.game.opponent != "optimal":
        return profile
    settled = avoids_doubt(
        solver.mdp,
        profile,
        lambda step, stage: solver.doubtful(step, stage.ids) & stage.is_reply,
        partial(game_value, solver),
    )
    return profile._replace(settled=settled)


def tabulate(solver: Solver, choose: Chooser) -> TabularPolicy:
    """Ask once about each position that the strategy's own play can reach, however unlikely."""
    mdp, by_turn = solver.mdp, []
    stages, replies = mdp.stages, solver.opponent.rules() if solver.opponent else iter(())
    reach = bellman.start(stages, bool)
    for step, stage in enumerate(stages):
        if stage.is_reply:
            rule = next(replies)
        else:
            reached = stage.only(reach.nonzero())
            rule = decision_rule(reached.ids, _ask(mdp, turn_of(mdp.game, step), reached, choose))
            by_turn.append(rule)
        reach = bellman.advance(stage, rule, reach)
    return TabularPolicy.of(by_turn)


def _ask(mdp: MDP, turn: int, stage: Stage, choose: Chooser) -> list[Mix]:
    """What is played in each position. Where the game is over, there is nothing to ask."""
    labels = list(map(mdp.labels.__getitem__, stage.move_lists.tolist()))
    allowed = list(filter(None, labels))
    asked = [here for here, moves in zip(stage.positions(), labels, strict=True) if moves]
    answers = choose(turn, asked, allowed) if asked else []
    mixes = map(partial(mix_of, turn), asked, allowed, answers)
    return [next(mixes) if moves else ((0, 1),) for moves in labels]


def _users_policy(solver: Solver, strategy: Function | StrategyTable) -> TabularPolicy:
    if isinstance(strategy, StrategyTable):
        lookup = strategy.lookup_for(solver.mdp)
        return tabulate(solver, lambda turn, *asked: map(partial(lookup, turn), *asked))
    asker = Asker(strategy, "strategy", solver.mdp.game)
    policy = tabulate(solver, lambda turn, asked, _: (asker.ask(turn, *here) for here in asked))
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
    return TabularPolicy.pure(VectorByTurn.of(by_turn))
