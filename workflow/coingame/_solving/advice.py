"""A solved game laid out for a page or a command: every position, move and reply."""

from collections.abc import Iterator, Sequence
from functools import cache
from typing import NamedTuple

from coingame._game.game import Game, move_set_of, payoffs, possible_positions, possible_scores
from coingame._game.moves import Move
from coingame._game.states import Position, State
from coingame._solving.general.graph import Tree
from coingame._solving.general.solver import WiderSolution, in_order
from coingame._solving.solution import Solution

Outcome = tuple[int, State, float]  # The score change, the next state and the chance.
_DRAWABLE = 1e-18  # A browser's 53 random bits never draw anything less likely.


class Option(NamedTuple):
    move: Move
    value: float
    given_up: float
    outcomes: list[Outcome]


class Spot(NamedTuple):
    """With no options, the game is over and `value` is the payoff."""

    score: int
    state: State
    value: float
    chosen: int | None
    options: list[Option]


class Reply(NamedTuple):
    move: Move | None
    gains: list[tuple[int, float]]


def cells(solution: Solution) -> int:
    """Positions × moves."""
    if isinstance(solution, WiderSolution):
        return sum(int(s.first_option[-1]) for s in solution._tree.stages if not s.is_reply)
    move_set = move_set_of(solution._game)
    return possible_positions(solution._game.turns, move_set) * len(move_set.labels)


def score_bounds(solution: Solution) -> tuple[int, int]:
    """The lowest and the highest score on any turn."""
    if isinstance(solution, WiderSolution):
        tree = solution._tree
        rows = [tree.scores(stage.layer) for stage in tree.stages if not stage.is_reply]
        return min(int(row.min()) for row in rows), max(int(row.max()) for row in rows)
    first, last = (possible_scores(solution._game, turn) for turn in (1, solution._game.turns))
    return min(first[0], last[0]), max(first[-1], last[-1])


def positions_on(solution: Solution, turn: int, scores: range) -> list[Position]:
    """Those of `scores` that play can have on a turn, with each of their states."""
    if isinstance(solution, WiderSolution):
        return [here for here in solution._positions(turn) if here[0] in scores]
    return [(score, None) for score in scores if score in possible_scores(solution._game, turn)]


def spots(solution: Solution, turn: int, positions: Sequence[Position]) -> Iterator[Spot]:
    """Any positions of one turn, without their moves' outcomes."""
    weighed, played = solution._weighed(turn, positions), solution._policy._moves(turn, positions)
    for here, (moves, values, given_up), move in zip(positions, weighed, played, strict=True):
        options = [Option(*option, []) for option in zip(moves, values, given_up, strict=True)]
        if move is None:
            yield Spot(*here, float(solution._value(turn, here)), None, [])
        else:
            yield Spot(*here, values[moves.index(move)], moves.index(move), options)


def board(solution: Solution) -> list[list[Spot]]:
    """Each turn's positions by ascending score, and then the final ones."""
    game, turns = solution._game, []
    tree = solution._tree if isinstance(solution, WiderSolution) else None
    on_menu = cache(lambda menu, score: _outcomes(tree, menu, score) if tree else _move_set(game))
    for turn in range(1, game.turns + 1):
        positions = solution._positions(turn)
        menus = _menus(tree, tree.stage_of(turn)) if tree else dict.fromkeys(positions, (0, 0))
        turns.append(list(spots(solution, turn, positions)) if positions else [])
        for spot in turns[-1]:
            pairs = zip(spot.options, on_menu(*menus[spot.score, spot.state]), strict=False)
            spot.options[:] = [option._replace(outcomes=outcomes) for option, outcomes in pairs]
    if tree:
        paid = map(tree.payoffs.__getitem__, tree.payoff_at.tolist())
        ends = dict(zip(tree.positions(tree.stages[-1].following), paid, strict=True))
    else:
        scores = possible_scores(game, game.turns + 1)
        ends = dict(zip(((s, None) for s in scores), payoffs(game, scores), strict=True))
    return [*turns, [Spot(*end, float(ends[end]), None, []) for end in sorted(ends, key=in_order)]]


def replies(solution: Solution) -> dict[tuple[int, int, State], Reply]:
    """By turn, and the position that the player's move has led to."""
    if not isinstance(solution, WiderSolution) or not solution._game.opponent:
        return {}
    tree, has_choice = solution._tree, solution._game.opponent == "optimal"

    @cache
    def reply(menu: int, score: int, choice: int) -> Reply:
        gains = [(-change, chance) for change, _, chance in _outcomes(tree, menu, score)[choice]]
        return Reply(tree.labels[menu][choice] if has_choice else None, gains)

    found: dict[tuple[int, int, State], Reply] = {}
    for turn in tree.turns():
        stage = tree.stage_of(turn) + 1
        menus, choices = _menus(tree, stage), solution._ruling[0][stage].tolist()
        found |= {(turn, *p): reply(*menus[p], choices[i]) for p, i in tree.in_play(stage).items()}
    return found


def _menus(tree: Tree, number: int) -> dict[Position, tuple[int, int]]:
    """Each position's menu, and the score of its node."""
    stage = tree.stages[number]
    menus, nodes = stage.menus.tolist(), stage.layer.nodes.tolist()
    return {p: (menus[i], tree.nodes[nodes[i]].score) for p, i in tree.in_play(number).items()}


def _outcomes(tree: Tree, menu: int, score: int) -> list[list[Outcome]]:
    return [
        [
            (node.score - score + shift, node.state, float(chance))
            for node, shift, chance in tree.outcomes(move)
            if chance > _DRAWABLE
        ]
        for move in range(*tree.menus.first_move[menu : menu + 2].tolist())
    ]


def _move_set(game: Game) -> list[list[Outcome]]:
    likely = ((c[p > _DRAWABLE], p[p > _DRAWABLE]) for c, p in move_set_of(game).distributions())
    return [
        [(c, None, p) for c, p in zip(cs.tolist(), ps.tolist(), strict=True)] for cs, ps in likely
    ]
