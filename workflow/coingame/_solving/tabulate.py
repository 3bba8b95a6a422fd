"""Write a strategy out as a policy, by asking it about each position, and give it its opponent."""

from collections.abc import Callable, Iterable, Sequence
from functools import partial

from coingame._game.answers import mix_of
from coingame._game.game import move_set_of
from coingame._game.moves import Mix, Move
from coingame._game.states import Position
from coingame._reading.errors import InputError
from coingame._solving import bellman
from coingame._solving.doubts import avoids_doubt
from coingame._solving.policy import Profile, TabularPolicy, decision_rule
from coingame._solving.protocol import MDP, Solver, Stage, turn_of
from coingame._solving.values import game_value

# From a turn, some positions and the moves that each allows: the strategy's answer for each.
Chooser = Callable[[int, list[Position], list[Sequence[Move]]], Iterable[object]]
# From the opponent's policy: the strategy's own, in the positions that the two can reach.
PolicyAgainst = Callable[[TabularPolicy | None], TabularPolicy]


def against_opponent(solver: Solver, name: str, policy_against: PolicyAgainst) -> Profile:
    """An optimal opponent keeps to its own best play, which may have false ties."""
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


def tabulate(mdp: MDP, choose: Chooser, opponent: TabularPolicy | None) -> TabularPolicy:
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
