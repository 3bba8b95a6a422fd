"""A chart: the best move in chosen positions, whether or not the start leads to them."""

from typing import Any

from coingame._game.game import Game, field_columns
from coingame._game.moves import state_text
from coingame._game.positions import Axes, charted_positions
from coingame._solve.advice import Advice, advice_on
from coingame._solve.decisions import MoveColumns
from coingame._solve.engines import solver_for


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
