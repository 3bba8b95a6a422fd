"""The statements of Bolton's article, each decided in exact arithmetic.

The checks take any game, which is how the tests make each of them fail.
"""

from collections.abc import Callable, Iterator
from fractions import Fraction
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from coingame._game.game import Game, last_turn, move_set_of, possible_scores
from coingame._game.moves import Move
from coingame._game.strategies import TIE_RULES
from coingame._results.markup import markdown_table
from coingame._results.tables import TABLES, schema, write_table
from coingame._solve.api import Solution
from coingame._solve.batch import results_of
from coingame._solve.decisions import decisions
from coingame._solve.endings import Endings

_PREFACE = """\
# The article's claims

From Alex Bolton, "Winning the Chalkdust coin game", Chalkdust, 3 August 2017. Each is decided in
exact arithmetic. `depends_on_ties` means that it holds for some optimal strategies and not others.

"""
HALF = Fraction(1, 2)
Finding = tuple[str, list[bool]]  # What was computed, and whether it holds under each rule.


class Claim(NamedTuple):
    claim: str
    stated: str
    computed: str
    verdict: str


class _Evidence:
    """All_in, and best play under each tie rule, played exactly."""

    def __init__(self, game: Game) -> None:
        strategies = dict.fromkeys(["all_in", *TIE_RULES])
        ((self.solver, self.strategies),) = results_of([game], strategies, exact=True)
        self.game, self.solution = game, Solution(self.solver)
        self.endings = {name: self.strategies[name].endings for name in TIE_RULES}
        turns = range(1, last_turn(game) + 1)
        self.positions = [(turn, score) for turn in turns for score in possible_scores(game, turn)]

    def by_rule(self, measure: Callable[[Endings], Any]) -> tuple[str, list[Any]]:
        figures = {name: measure(endings) for name, endings in self.endings.items()}
        text = ", ".join(f"{float(figure):.6f} ({name})" for name, figure in figures.items())
        return text, list(figures.values())


def _optimal_value(evidence: _Evidence) -> Finding:
    value = evidence.solution.value
    return f"The value is {float(value):.10f}.", [round(value, 2) == Fraction("0.51")]


def _all_in_value(evidence: _Evidence) -> Finding:
    value = evidence.strategies["all_in"].endings.value().value
    return f"The value is {float(value):.10f}.", [round(value, 2) == Fraction("0.31")]


def _better_than_fair(evidence: _Evidence) -> Finding:
    value = evidence.solution.value
    text, chances = evidence.by_rule(lambda endings: endings.chance(endings.won))
    return f"The value is {float(value):.6f}. P(win) is {text}.", [p > HALF for p in chances]


def _zero_mean(evidence: _Evidence) -> Finding:
    # Every move is open in every position, so the extremes repeat the extreme move.
    game, move_set = evidence.game, move_set_of(evidence.game)
    moves = range(len(move_set.labels))
    means = [game.head_start + last_turn(game) * move_set.mean(move) for move in moves]
    text = f"Over all strategies, the mean runs from {min(means)} to {max(means)}."
    return text, [not any(means)]


def _stop_when_safe(evidence: _Evidence) -> Finding:
    best = [evidence.solution.best_moves(t, s) for t, s in evidence.positions if s >= 6]
    optimal, alone = sum(0 in moves for moves in best), sum(moves == (0,) for moves in best)
    text = (
        f"Flipping none is optimal in {optimal} of the {len(best)} states at 6 or more, "
        f"and is the only optimal move in {alone}."
    )
    return text, [optimal == len(best) > 0]


def _gamble_when_behind(evidence: _Evidence) -> Finding:
    solution, rate = evidence.solution, evidence.game.opponent_rate or 0
    behind = [
        (t, s) for t, s in evidence.positions if s < rate * (t - 1) and solution.value_at(t, s)
    ]
    moves: set[Move] = {move for place in behind for move in solution.best_moves(*place)}
    text = (
        f"In the {len(behind)} states behind the opponent with a chance left, "
        f"the optimal coin counts are {', '.join(map(str, sorted(moves))) or 'none'}."
    )
    heaviest = move_set_of(evidence.game).labels[-2:]
    return text, [bool(moves) and moves <= set(heaviest)]


def _even_scores(evidence: _Evidence) -> Finding:
    def uses_only_even_counts(name: str) -> bool:
        reached = decisions(evidence.solver, evidence.strategies[name].profile)
        counts = np.array(move_set_of(evidence.game).labels)
        return not any((counts[some.moves] % 2).any() for some in reached)

    text, odd = evidence.by_rule(lambda e: e.probabilities[e.scores % 2 == 1].sum())
    holds = [p == 0 and uses_only_even_counts(name) for name, p in zip(TIE_RULES, odd, strict=True)]
    return f"P(odd final score) is {text}.", holds


def _narrow_win_heavy_loss(evidence: _Evidence) -> Finding:
    target = evidence.game.target
    means = [(e.mean_score(e.won), e.mean_score(e.lost)) for e in evidence.endings.values()]
    text = (
        f"Against a target of {target}, optimal's mean score is {float(means[0][0]):.3f} given a "
        f"win and {float(means[0][1]):.3f} given a loss."
    )
    return text, [2 * (won - target) < target - lost for won, lost in means]


_CLAIMS = {
    _optimal_value: "Best play is worth 0.51.",
    _all_in_value: "Flipping all 100 coins is worth 0.31.",
    _better_than_fair: "The chance of winning is above 1/2.",
    _zero_mean: "The expected score is 0, however one plays.",
    _stop_when_safe: "At 6 or more, flip none.",
    _gamble_when_behind: "When behind the opponent, gamble heavily.",
    _even_scores: "Optimal paths use even counts, so final scores are even.",
    _narrow_win_heavy_loss: "One tends to win narrowly or lose badly.",
}


def check_claims(game: Game) -> Iterator[Claim]:
    evidence = _Evidence(game)
    for check, stated in _CLAIMS.items():
        computed, results = check(evidence)
        verdict = "holds" if all(results) else "depends_on_ties" if any(results) else "fails"
        yield Claim(check.__name__.removeprefix("_"), stated, computed, verdict)


def write_claims(table: Path, page: Path) -> None:
    claims = list(check_claims(Game()))
    columns = dict(zip(Claim._fields, zip(*claims, strict=True), strict=True))
    write_table(table, schema(TABLES["claims"]), [columns])
    page.write_bytes((_PREFACE + markdown_table(Claim._fields, claims)).encode())
