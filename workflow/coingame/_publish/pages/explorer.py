"""The explorer: one game's rules, and the solver's answer for every position."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from fractions import Fraction
from itertools import count
from typing import Any

from coingame._game.moves import Move, State, in_order
from coingame._publish.pages.rendering import render
from coingame._results.markup import plainly
from coingame._solve.advice import Advice, opponents_replies, true_size, whole_game
from coingame._solve.protocol import Solver
from coingame._study.description import Description

EXPLORER_CELLS = 300_000  # Positions × moves: a page of about 4 MB.


def explorer_page(
    solver: Solver, rules: Description, labels: Mapping[str, str], docstrings: Mapping[str, str]
) -> str:
    size = true_size(solver.mdp).moves
    return render(
        "explorer.html",
        title=f"{rules.name}: play the game",
        rules=rules,
        labels=labels,
        docstrings=docstrings,
        has_coins=rules.moves == "coins",
        size=size,
        limit=EXPLORER_CELLS,
        data=_data(solver, rules, labels) if size <= EXPLORER_CELLS else None,
    )


def _data(solver: Solver, rules: Description, labels: Mapping[str, str]) -> dict[str, Any]:
    """What explorer.js reads. States, moves and lists of moves are referred to by number."""
    game, turns = solver.mdp.game, whole_game(solver)
    found = {advice.state for on_turn in turns for advice in on_turn}
    states = {s: i for i, s in enumerate(sorted(found, key=lambda state: in_order((0, state))))}
    # These number things in the order met, so that the page holds each only once.
    moves, move_lists = (defaultdict[Any, int](count().__next__) for _ in range(2))
    list_of: dict[int, int] = {}  # Positions with the same moves share one list of their outcomes.

    def move(label: Move | None, outcomes: Sequence[tuple[int, State, Any]]) -> int:
        if rules.moves == "coins" and label is not None:  # The page flips the coins itself.
            return moves[("label", label), ("state", states[outcomes[0][1]])]
        draws = tuple((change, states[state], _short(p)) for change, state, p in outcomes)
        return moves[("label", labels.get(str(label), label)), ("outcomes", draws)]

    def position(advice: Advice) -> list[Any]:
        if (move_list := list_of.get(id(advice.outcomes))) is None:
            numbers = tuple(map(move, [m.move for m in advice.moves], advice.outcomes))
            move_list = list_of[id(advice.outcomes)] = move_lists[numbers]
        best = [i for i, valued in enumerate(advice.moves) if valued.loss == 0]
        best.sort(key=lambda index: index != advice.chosen)
        values = [_short(valued.value) for valued in advice.moves]
        return [advice.score, states[advice.state], _short(advice.value), move_list, values, best]

    positions = [[position(advice) for advice in on_turn] for on_turn in turns]
    answers = {}
    for (turn, score, state), reply in opponents_replies(solver).items():
        gains = [(-change, state, chance) for change, _, chance in reply.outcomes]
        answers[f"{turn} {score} {states[state]}"] = move(reply.move, gains)
    values = [advice.value for on_turn in turns for advice in on_turn]
    return {
        "pHeads": None if game.p_heads is None else float(game.p_heads),
        "target": None if rules.has_payoff else float(game.target),
        "isChance": rules.is_chance,
        "range": [_short(min(values)), _short(max(values))],
        "stateName": rules.state_name if len(states) > 1 else None,
        "states": list(map(plainly, states)),
        "moves": list(map(dict, moves)),
        "moveLists": list(move_lists),
        "replies": answers,
        "turns": positions,
    }


def _short(value: float | Fraction) -> float:
    return float(f"{float(value):.12g}")
