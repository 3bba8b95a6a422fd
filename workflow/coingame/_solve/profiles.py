"""Write any kind of strategy out as a Profile: a name, a function, a table or an OptimalFor."""

import math
from collections.abc import Callable, Iterable, Mapping, Sequence
from fractions import Fraction
from functools import cache, lru_cache, partial
from typing import Any

import numpy as np

from coingame._game.asking import Asker
from coingame._game.functions import in_words, mix_of
from coingame._game.game import first_state, is_plain, move_set_of
from coingame._game.moves import Array, Mix, Move, Position, place
from coingame._game.parameters import Function, as_json
from coingame._game.strategies import (
    RULES_OF_THUMB,
    TIE_RULES,
    Pick,
    RuleOfThumb,
    built_in,
    changed,
    check_playable,
)
from coingame._reading import limits
from coingame._reading.errors import InputError, quoted
from coingame._solve import bellman
from coingame._solve.advice import chosen_moves
from coingame._solve.bellman import reach_chances
from coingame._solve.endings import evaluate
from coingame._solve.engines import best_play, best_play_name, solver_for, variant
from coingame._solve.protocol import MDP, Solver, Stage, player_stages, turn_of
from coingame._solve.strategy_table import StrategyTable
from coingame._solve.values import avoids_doubt, game_value
from coingame._solve.vectors import MOVE, Profile, TabularPolicy, Vector, decision_rule

# From a turn, some positions and the moves that each allows: the strategy's answer for each.
Chooser = Callable[[int, list[Position], list[Sequence[Move]]], Iterable[object]]
# From the opponent's policy: the strategy's own, in the positions that the two can reach.
PolicyAgainst = Callable[[TabularPolicy | None], TabularPolicy]
_SOURCES_KEPT = 4


class OptimalFor:
    """The strategy that is best in a game with these `changes`."""

    reference = "optimal_for"  # For messages.

    def __init__(self, changes: Mapping[str, Any]) -> None:
        self._changes = changes
        self._solver_for = lru_cache(_SOURCES_KEPT)(solver_for)  # Games of a grid often share one.

    def source(self, solver: Solver) -> Solver:
        return self._solver_for(changed(solver.mdp.game, self._changes), exact=solver.exact)


Strategy = str | Callable[..., Move | Mapping[Any, Any]] | StrategyTable | OptimalFor


def profile_of(solver: Solver, strategy: Strategy, name: str | None = None) -> Profile:
    """Write a strategy out for the solver's game. `name` is what a config calls the user's own."""
    mdp, game = solver.mdp, solver.mdp.game
    if isinstance(strategy, str):
        check_playable(name := built_in(strategy), game)
        if name in TIE_RULES:
            return best_play(variant(solver, TIE_RULES[name], solver.exact))
        everywhere = _by_threshold(mdp, RULES_OF_THUMB[name])
        return _against_opponent(solver, name, lambda _: everywhere)
    if not callable(strategy) and not isinstance(strategy, StrategyTable | OptimalFor):
        raise InputError(
            f"{quoted(strategy)} is not a strategy; give a name, a Policy or f(game, turn, score)"
        )
    own_name = getattr(strategy, "__name__", type(strategy).__name__)
    reference = getattr(strategy, "reference", None) or as_json(strategy)
    try:
        if isinstance(strategy, OptimalFor):
            return transfer(solver, strategy.source(solver))._replace(name=name or own_name)
        return _against_opponent(solver, name or own_name, partial(_users_policy, mdp, strategy))
    except InputError as error:
        if name is None:
            raise InputError(f"strategy {reference}: {error}") from error.__cause__
        called = f"strategy {name!r} ({reference})"
        raise InputError(f"{called}: {error} [in {game}]") from error.__cause__


def _users_policy(
    mdp: MDP, strategy: Function | StrategyTable, opponent: TabularPolicy | None
) -> TabularPolicy:
    if isinstance(strategy, StrategyTable):
        lookup = strategy.lookup_for(mdp)
        return _tabulate(mdp, lambda turn, *asked: map(partial(lookup, turn), *asked), opponent)
    asker = Asker(strategy, "strategy", mdp.game)
    policy = _tabulate(mdp, lambda turn, asked, _: (asker.ask(turn, *p) for p in asked), opponent)
    asker.check_repeatable()
    return policy


def _by_threshold(mdp: MDP, play: RuleOfThumb) -> TabularPolicy:
    """The policy of a rule of thumb, which needs no position asked about singly."""

    @cache
    def pick(move_list: int, which: Pick) -> int:
        moves = range(len(mdp.labels[move_list]) or 1)  # Where the game is over, it stands still.
        if which == "highest mean" and len(moves) > 1:
            return max(moves, key=partial(mdp.mean_change, move_list))
        return moves[-1] if which == "last" else 0

    picks = [(pick(n, play.up_to), pick(n, play.above)) for n in range(len(mdp.labels))]
    picked, by_turn = np.array(picks, MOVE), []
    for played, whole in enumerate(player_stages(mdp)):
        stage = whole.around(threshold := math.floor(play.threshold(mdp.game, played)))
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


def _against_opponent(solver: Solver, name: str, policy_against: PolicyAgainst) -> Profile:
    """A policy with the opponent's. An optimal one keeps to its own, which may have false ties."""
    profile = Profile(name, policy_against(solver.opponent), solver.opponent)
    if solver.mdp.game.opponent != "optimal":
        return profile
    every_move = TabularPolicy.uniform(len(move_set_of(solver.mdp.game).labels))
    try:
        profile = profile._replace(complete=policy_against(every_move))
    except InputError as error:  # A strategy need have no move where this opponent never leads it.
        note = f"there is no worst value, as another opponent could lead to this: {error}"
        profile = profile._replace(why_incomplete=note)
    settled = avoids_doubt(
        solver.mdp,
        profile,
        lambda step, stage: solver.doubtful(step, stage.ids) & stage.is_reply,
        partial(game_value, solver),
    )
    return profile._replace(settled=settled)


def _tabulate(mdp: MDP, choose: Chooser, opponent: TabularPolicy | None) -> TabularPolicy:
    """Ask once about each position that the strategy's own play can reach, however unlikely."""
    stages, replies, by_turn = mdp.stages, opponent.rules() if opponent else iter(()), []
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


def transfer(solver: Solver, source: Solver) -> Profile:
    """The best policy of the `source`, which solves another game, written out for `solver`'s.

    The source leaves alone the false ties that its own play avoids. Play in this game may meet
    them, and then the source is solved again exactly, if that is quick.
    """
    game, made_for = solver.mdp.game, source.mdp.game
    if made_for.turns != game.turns:
        raise InputError(f"it is for {made_for.turns} turns, and not {game.turns}; keep the turns")
    if first_state(made_for) is not None and first_state(game) is None:
        raise InputError("the policy needs its state, which this game lacks; give both a state")
    profile = _translated(solver, source)
    if _avoids_doubt(solver, source, profile):
        return profile
    if source.mdp.exact_work > limits.SETTLING_WORK:
        return profile._replace(settled=False)
    return _translated(solver, variant(source, source.ties, exact=True))


def _translated(solver: Solver, source: Solver) -> Profile:
    def choose(turn: int, positions: list[Position], allowed: list[Sequence[Move]]) -> list[Any]:
        moves = chosen_moves(source.find(turn, _as_seen_by(source, positions)))
        for here, move, ours in zip(positions, moves, allowed, strict=True):
            if move is None:
                raise InputError(
                    f"at {place(turn, *here)} its own game is over, so it has no move; "
                    "give the policy's game a move wherever this one has any"
                )
            if move not in ours and str(move) not in ours:
                raise InputError(
                    f"at {place(turn, *here)}: the move {quoted(move)} is not allowed in this "
                    f"game, which has {in_words(ours)}; give the policy's game only those moves"
                )
        return moves

    def policy_against(opponent: TabularPolicy | None) -> TabularPolicy:
        if _are_laid_out_alike(solver, source):
            return source.policy
        return _tabulate(solver.mdp, choose, opponent)

    return _against_opponent(solver, best_play_name(source), policy_against)


def _avoids_doubt(solver: Solver, source: Solver, profile: Profile) -> bool:
    mdp, are_alike = solver.mdp, _are_laid_out_alike(solver, source)

    def doubtful(step: int, stage: Stage) -> Array:
        if are_alike:
            return source.doubtful(step, stage.ids)
        lists = stage.move_lists.tolist()
        asked = np.array([bool(mdp.labels[i]) and not stage.is_reply for i in lists], bool)
        if asked.any():
            positions = _as_seen_by(source, stage.only(stage.ids[asked]).positions())
            found = source.find(turn_of(mdp.game, step), positions)
            asked[asked] = found.solver.doubtful(found.step, found.stage.ids)
        return asked

    return avoids_doubt(mdp, profile, doubtful, lambda: evaluate(mdp, profile).value())


def _are_laid_out_alike(one: Solver, other: Solver) -> bool:
    """Whether a position has the same id in both games, and a move the same index."""
    if not is_plain(one.mdp.game) or not is_plain(other.mdp.game):
        return False
    return list(one.mdp.labels[0]) == list(other.mdp.labels[0])


def _as_seen_by(source: Solver, positions: list[Position]) -> list[Position]:
    """The positions as the `source`'s game has them: without the state, if it has none."""
    made_for = source.mdp.game
    if first_state(made_for) is None:
        return [(score, None) for score, _ in positions]
    for _, state in positions if made_for.coin_budget is not None else []:
        if not isinstance(state, int) or state < 0:
            raise InputError(
                f"the state {quoted(state)} is not a count of coins; use a policy with no budget"
            )
    return positions
