"""Write any kind of strategy out as a Profile: a name, a function, a table or an OptimalFor."""

import math
from collections.abc import Callable, Iterable, Mapping, Sequence
from fractions import Fraction
from functools import cache, lru_cache, partial
from itertools import compress
from typing import Any

import numpy as np

from coingame._game.asking import Asker
from coingame._game.functions import in_words, mix_of
from coingame._game.game import first_state, is_plain
from coingame._game.moves import Array, Mix, Move, Place, Position, place
from coingame._game.parameters import UNLIMITED, Function, as_json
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
from coingame._reading.errors import InputError, located, quoted
from coingame._solve.advice import chosen_moves
from coingame._solve.bellman import reach_chances
from coingame._solve.endings import evaluate
from coingame._solve.engines import best_play, best_play_name, solver_for, variant
from coingame._solve.protocol import EVERY_MOVE, MDP, Solver, Stage, endless_stage, turn_of
from coingame._solve.strategy_table import StrategyTable
from coingame._solve.values import avoids_doubt, game_value
from coingame._solve.vectors import (
    MOVE,
    DecisionRule,
    Profile,
    TabularPolicy,
    Vector,
    decision_rule,
)

# From some places of one turn, and the moves that each allows: the strategy's answer for each.
Chooser = Callable[[list[Place], list[Sequence[Move]]], Iterable[object]]
# The strategy's policy where it can come to, against best replies or, if told so, against any.
PolicyAgainst = Callable[[bool], TabularPolicy]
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
    game = solver.mdp.game
    if isinstance(strategy, str):
        check_playable(name := built_in(strategy), game)
        if name in TIE_RULES:
            return best_play(variant(solver, TIE_RULES[name], solver.exact))
        with located(f"strategy {name}"):
            everywhere = _by_threshold(solver, RULES_OF_THUMB[name])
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
        return _against_opponent(solver, name or own_name, partial(_users_policy, solver, strategy))
    except InputError as error:
        if name is None:
            raise InputError(f"strategy {reference}: {error}") from error.__cause__
        called = f"strategy {name!r} ({reference})"
        raise InputError(f"{called}: {error} [in {game}]") from error.__cause__


def _users_policy(
    solver: Solver, strategy: Function | StrategyTable, against_any: bool
) -> TabularPolicy:
    if isinstance(strategy, StrategyTable):
        return _tabulate(solver, partial(map, strategy.lookup_for(solver.mdp)), against_any)
    asker = Asker(strategy, "strategy", solver.mdp.game)
    policy = _tabulate(solver, lambda places, _: asker.answers(places), against_any)
    asker.check_repeatable()
    return policy


def _replies(solver: Solver, step: int, ids: Array) -> Array:
    """The opponent's moves. Any but an optimal one has only one."""
    if solver.mdp.game.opponent != "optimal":
        return np.zeros(len(ids), MOVE)
    return solver.policy.pure_moves.on(step).at(ids)


def _by_threshold(solver: Solver, play: RuleOfThumb) -> TabularPolicy:
    """The policy of a rule of thumb, which needs no position asked about singly."""
    mdp = solver.mdp
    if play.up_to != play.above and not mdp.has_score:
        raise InputError("it goes by the score, which no rule reads; name `score` in the payoff")

    @cache
    def pick(move_list: int, which: Pick) -> int:
        moves = range(len(mdp.labels[move_list]) or 1)  # Where the game is over, it stands still.
        if which == "highest mean" and len(moves) > 1:
            return max(moves, key=partial(mdp.mean_change, move_list))
        return moves[-1] if which == "last" else 0

    picks = [(pick(n, play.up_to), pick(n, play.above)) for n in range(len(mdp.labels))]
    picked, by_step = np.array(picks, MOVE), []
    for step, whole in enumerate(mdp.stages):
        played = (turn_of(mdp.game, step) or 1) - 1
        stage = whole.around(threshold := math.floor(play.threshold(mdp.game, played)))
        moves = picked[stage.move_lists, (stage.scores > threshold).view(np.int8)]
        if mdp.game.opponent:
            moves = np.where(stage.theirs, _replies(solver, step, stage.ids), moves)
        by_step.append(Vector(stage.ids[0], moves))
    return TabularPolicy.of_moves(by_step)


def meets_equal_means(mdp: MDP, profile: Profile) -> bool:
    """Whether play comes to a position in which several moves add most to the mean score."""

    @cache
    def has_tie(move_list: int) -> bool:
        means = [mdp.mean_change(move_list, move) for move in range(len(mdp.labels[move_list]))]
        return means.count(max(means, default=Fraction(0))) > 1

    stages = zip(mdp.stages, reach_chances(mdp, profile.policy), strict=False)
    reached = (stage.only(reach.nonzero()) for stage, reach in stages)
    met = (n for stage in reached for n in np.unique(stage.move_lists[~stage.theirs]).tolist())
    return any(map(has_tie, range(len(mdp.labels)))) and any(map(has_tie, met))


def _against_opponent(solver: Solver, name: str, policy_against: PolicyAgainst) -> Profile:
    """A policy with the opponent's. An optimal one keeps to its own, which may have false ties."""
    mdp, stages = solver.mdp, solver.mdp.stages

    def checked(against_any: bool) -> TabularPolicy:
        policy = policy_against(against_any)
        if endless := endless_stage(mdp):
            endless.reached(policy.first_rule, against_any)
        return policy

    def doubtful(step: int, ids: Array) -> Array:
        return np.asarray(solver.doubtful(step, ids) & stages[step].only(ids).theirs)

    profile = Profile(name, checked(False))
    if mdp.game.opponent != "optimal":
        return profile
    try:
        profile = profile._replace(complete=checked(True))
    except InputError as error:  # A strategy need have no move where this opponent never leads it.
        note = f"there is no worst value, as another opponent could lead to this: {error}"
        profile = profile._replace(why_incomplete=note)
    settled = avoids_doubt(mdp, profile.policy, doubtful, partial(game_value, solver))
    return profile._replace(settled=settled)


def _tabulate(solver: Solver, choose: Chooser, against_any: bool) -> TabularPolicy:
    """Ask once about each position that the strategy's own play can reach, however unlikely."""
    mdp, stages, rules = solver.mdp, solver.mdp.stages, list[DecisionRule]()
    ids = stages[0].ids[:1]
    for step, stage in enumerate(stages):
        known: dict[int, Mix] = {}
        while new := [each for each in ids.tolist() if each not in known]:
            some = stage.only(np.array(new))
            known.update(zip(new, mixes := _ask(solver, step, some, choose), strict=True))
            movers, moves = some.ids.repeat(list(map(len, mixes))), [m for x in mixes for m, _ in x]
            played = stage.only(movers)
            ids = played.after(np.where(played.theirs & against_any, EVERY_MOVE, moves))
            if mdp.game.turns:  # Otherwise those positions are in this stage too.
                break
        rules.append(decision_rule(np.array(listed := sorted(known)), [known[n] for n in listed]))
    return TabularPolicy.of(rules)


def _ask(solver: Solver, step: int, stage: Stage, choose: Chooser) -> list[Mix]:
    """What is played in each position. The strategy is asked only where the player has a move."""
    mdp, turn = solver.mdp, turn_of(solver.mdp.game, step)
    labels = list(map(mdp.labels.__getitem__, stage.move_lists.tolist()))
    is_asked = np.fromiter(map(bool, labels), bool) & ~stage.theirs
    places = [(turn, *here) for here in stage.only(stage.ids[is_asked]).positions()]
    allowed = list(compress(labels, is_asked.tolist()))
    mixes = map(mix_of, places, allowed, choose(places, allowed) if places else [])
    pairs = zip(is_asked.tolist(), _replies(solver, step, stage.ids).tolist(), strict=True)
    return [next(mixes) if asked else ((reply, 1),) for asked, reply in pairs]


def transfer(solver: Solver, source: Solver) -> Profile:
    """The best policy of the `source`, which solves another game, written out for `solver`'s.

    The source leaves alone the false ties that its own play avoids. Play in this game may meet
    them, and then the source is solved again exactly, if that is quick.
    """
    game, made_for = solver.mdp.game, source.mdp.game
    if made_for.turns != game.turns:
        theirs, ours = made_for.turns or UNLIMITED, game.turns or UNLIMITED
        raise InputError(f"it is for {theirs} turns, and not {ours}; keep the turns")
    if source.mdp.has_score and not solver.mdp.has_score:
        raise InputError("the policy needs the score, which no rule here reads; name it in one")
    if first_state(made_for) is not None and first_state(game) is None:
        raise InputError("the policy needs its state, which this game lacks; give both a state")
    profile = _translated(solver, source)
    if _avoids_doubt(solver, source, profile):
        return profile
    if source.mdp.exact_work > limits.SETTLING_WORK:
        return profile._replace(settled=False)
    return _translated(solver, variant(source, source.ties, exact=True))


def _translated(solver: Solver, source: Solver) -> Profile:
    def choose(places: list[Place], allowed: list[Sequence[Move]]) -> list[Any]:
        positions = _as_seen_by(source, [where[1:] for where in places])
        moves = chosen_moves(source.find(places[0][0], positions))
        for where, move, ours in zip(places, moves, allowed, strict=True):
            if move is None:
                raise InputError(
                    f"at {place(*where)} its own game is over, so it has no move; "
                    "give the policy's game a move wherever this one has any"
                )
            if move not in ours and str(move) not in ours:
                raise InputError(
                    f"at {place(*where)}: the move {quoted(move)} is not allowed in this "
                    f"game, which has {in_words(ours)}; give the policy's game only those moves"
                )
        return moves

    def policy_against(against_any: bool) -> TabularPolicy:
        if _are_laid_out_alike(solver, source):
            return source.policy
        return _tabulate(solver, choose, against_any)

    return _against_opponent(solver, best_play_name(source), policy_against)


def _avoids_doubt(solver: Solver, source: Solver, profile: Profile) -> bool:
    mdp, stages, are_alike = solver.mdp, solver.mdp.stages, _are_laid_out_alike(solver, source)

    def doubtful(step: int, ids: Array) -> Array:
        if are_alike:
            return source.doubtful(step, ids)
        stage = stages[step].only(ids)
        asked = np.array([bool(mdp.labels[i]) for i in stage.move_lists.tolist()]) & ~stage.theirs
        if asked.any():
            positions = _as_seen_by(source, stage.only(stage.ids[asked]).positions())
            found = source.find(turn_of(mdp.game, step), positions)
            asked[asked] = found.solver.doubtful(found.step, found.stage.ids)
        return np.asarray(asked)

    return avoids_doubt(mdp, profile.policy, doubtful, lambda: evaluate(mdp, profile).value())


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
