"""The game by its definition, in Fractions. It shares no code with the package."""

from collections import Counter
from fractions import Fraction
from functools import cache
from math import comb

from hypothesis import strategies as st

from coingame import Game


def moves(game):
    if game.moves:
        return game.moves
    p = game.p_heads
    return {
        n: {
            2 * heads - n: comb(n, heads) * p**heads * (1 - p) ** (n - heads)
            for heads in range(n + 1)
        }
        for n in range(game.min_coins, game.max_coins + 1)
    }


def worth(game, score):
    target = game.turns * game.opponent_rate
    return Fraction(score > target) + game.draw_value * (score == target)


def solver(game, ties):
    """best(turn, score) gives the value, P(win), the move taken and every move of that value."""
    options = moves(game)

    @cache
    def best(turn, score):
        if turn > game.turns:
            return worth(game, score), Fraction(score > game.turns * game.opponent_rate), None, ()

        def mean(move, figure):
            return sum(
                p * best(turn + 1, score + step)[figure] for step, p in options[move].items()
            )

        values = {move: mean(move, 0) for move in options}
        tied = tuple(move for move in options if values[move] == max(values.values()))
        move = {"fewest": tied[0], "most": tied[-1], "win": max(tied, key=lambda m: mean(m, 1))}[
            ties
        ]
        return values[move], mean(move, 1), move, tied

    return best


def strategy(game, name):
    options = moves(game)
    first, last = next(iter(options)), list(options)[-1]
    if name.startswith("optimal"):
        best = solver(game, name.partition("_")[2] or "win")
        return lambda turn, score: best(turn, score)[2]
    highest_mean = max(options, key=lambda move: sum(s * p for s, p in options[move].items()))
    return {
        "all_in": lambda turn, score: last,
        "stop_at_target": lambda turn, score: (
            first if score > game.turns * game.opponent_rate else last
        ),
        "stop_when_ahead": lambda turn, score: (
            first if score > game.opponent_rate * (turn - 1) else last
        ),
        "max_score": lambda turn, score: highest_mean,
    }[name]


def final_scores(game, play):
    options, chances = moves(game), {game.head_start: Fraction(1)}
    for turn in range(1, game.turns + 1):
        following = Counter()
        for score, chance in chances.items():
            for step, p in options[play(turn, score)].items():
                following[score + step] += chance * p
        chances = +following
    return dict(chances)


STRATEGIES = [
    "optimal",
    "optimal_fewest",
    "optimal_most",
    "all_in",
    "stop_at_target",
    "stop_when_ahead",
    "max_score",
]
_CHANCES = st.just(Fraction(1, 2)) | st.fractions(0, 1, max_denominator=10)
_COMMON = {
    "turns": st.integers(1, 6),
    "opponent_rate": st.fractions(-2, 2, max_denominator=3),
    "head_start": st.integers(-4, 4),
    "draw_value": _CHANCES,
}
_MOVE = st.dictionaries(st.integers(-3, 3), st.integers(1, 4), min_size=1, max_size=3).map(
    lambda weights: {step: Fraction(w, sum(weights.values())) for step, w in weights.items()}
)
coin_games = st.builds(
    lambda fewest, more, **rest: Game(min_coins=fewest, max_coins=fewest + more, **rest),
    fewest=st.integers(0, 2),
    more=st.integers(0, 4),
    p_heads=_CHANCES,
    **_COMMON,
)
games = coin_games | st.builds(
    lambda **parameters: Game(**parameters),
    moves=st.dictionaries(st.sampled_from("abcd"), _MOVE, min_size=1),
    **_COMMON,
)
