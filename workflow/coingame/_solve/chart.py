"""A chart: the best move in chosen positions, whether or not the start leads to them."""

from collections.abc import Mapping, Sequence
from itertools import product
from typing import Any

from coingame._game.game import Game, field_columns, fields_of, position
from coingame._game.moves import Origins, Position, state_text
from coingame._reading.errors import InputError, suggestion
from coingame._solve.advice import Advice, advice_on
from coingame._solve.decisions import MoveColumns
from coingame._solve.engines import solver_for

Axes = Mapping[str, Sequence[Any]]  # Values for the turn, the score, and the state or its fields.


def charted_positions(game: Game, axes: Axes) -> Origins:
    """Every combination, with the rest as at the start. A short game leaves out the later turns."""
    known = ["turn", "score", *(fields_of(game) or ["state"])]
    for name in axes.keys() - {*known, "state"}:
        raise InputError(f"{name!r} is no part of a position; {suggestion(name, known)}")
    if "state" in axes and not fields_of(game).keys().isdisjoint(axes):
        raise InputError("it gives both the state and fields of it; keep one or the other")

    first, *later = axes.get("turn", [game.turns and 1])
    rest = {name: values for name, values in axes.items() if name != "turn"}
    positions: list[Position] = []
    for values in product(*rest.values()):
        given = dict(zip(rest, values, strict=True))
        score, state = given.pop("score", game.head_start), given.pop("state", None)
        positions.append(position(game, first, score, given or state)[1])
    return {turn: positions for turn in [first, *later] if not turn or turn <= (game.turns or 0)}


def chart_columns(game: Game, axes: Axes, exact: bool) -> dict[str, list[Any]]:
    """The columns of chart.parquet that are not keys, from one solve."""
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
