"""The game by its definition, in Fractions. It shares no code with the package."""

import inspect
import random
from collections import Counter
from fractions import Fraction
from functools import cache
from math import comb

from hypothesis import strategies as st

from coingame import Game


def ask(function, game, **position):
    known = {"game": game, **position, **game.parameters}
    return function(**{name: known[name] for name in inspect.signature(function).parameters})


def start(game):
    return game.head_start, game.start_state if game.coin_budget is None else game.coin_budget


@cache
def flips(n, p):
    return {2 * h - n: comb(n, h) * p**h * (1 - p) ** (n - h) for h in range(n + 1)}


def moves(game, turn=1, score=0, state=None):
    """{move: [(change, next state, chance)]}"""
    if callable(game.moves):
        listed = ask(game.moves, game, turn=turn, score=score, state=state)
    elif game.moves:
        listed = game.moves
    elif game.coin_budget is None:
        listed = {n: flips(n, game.p_heads) for n in range(game.min_coins, game.max_coins + 1)}
    else:
        listed = {
            n: {(change, state - n): p for change, p in flips(n, game.p_heads).items()}
            for n in range(min(game.max_coins, state) + 1)
        }
    return {
        move: [(*(o if type(o) is tuple else (o, state)), p) for o, p in outcomes.items() if p]
        for move, outcomes in listed.items()
    }


def mixed(answer):
    """A strategy's answer as {move: chance}."""
    return {m: p for m, p in answer.items() if p} if isinstance(answer, dict) else {answer: 1}


def replies(game, turn=1, score=0):
    """The opponent's choices, each a list of (gain, chance)."""
    if callable(game.opponent):
        answer, options = mixed(game.opponent(game, turn, -score)), moves(game)
        return [[(g, share * p) for m, share in answer.items() for g, _, p in options[m]]]
    if game.opponent == "optimal":
        return [[(gain, p) for gain, _, p in outcomes] for outcomes in moves(game).values()]
    return [list((game.opponent or {0: 1}).items())]


def worth(game, score, state=None):
    target = game.turns * game.opponent_rate
    step = Fraction(score > target) + game.draw_value * (score == target)
    paid = ask(game.payoff, game, score=score, state=state) if game.payoff else step
    return paid + game.point_value * score


def solver(game, ties):
    """best(turn, score, state) gives the value, P(win), the move taken and every move of that
    value. best.reply(turn, score, state) gives the value, P(win) and the opponent's gains."""

    @cache
    def best(turn, score, state=None):
        options = moves(game, turn, score, state) if turn <= game.turns else {}
        if not options:
            won = Fraction(game.has_target and score > game.turns * game.opponent_rate)
            return worth(game, score, state), won, None, ()

        def mean(move, figure):
            return sum(p * reply(turn, score + c, after)[figure] for c, after, p in options[move])

        values = {move: mean(move, 0) for move in options}
        tied = tuple(move for move in options if values[move] == max(values.values()))
        likeliest = max(tied, key=lambda move: mean(move, 1))
        move = {"fewest": tied[0], "most": tied[-1], "win": likeliest}[ties]
        return values[move], mean(move, 1), move, tied

    @cache
    def reply(turn, score, state):
        def mean(gains, figure):
            return sum(p * best(turn + 1, score - gain, state)[figure] for gain, p in gains)

        gains = min(replies(game, turn, score), key=lambda gains: mean(gains, 0))
        return mean(gains, 0), mean(gains, 1), gains

    best.reply = reply
    return best


def strategy(game, name):
    best = solver(game, name.partition("_")[2] or "win") if name.startswith("optimal") else None

    def play(turn, score, state=None):
        if best:
            return best(turn, score, state)[2]
        options = moves(game, turn, score, state)
        first, last = next(iter(options)), list(options)[-1]
        return {
            "all_in": last,
            "stop_at_target": first if score > game.turns * game.opponent_rate else last,
            "stop_when_ahead": first if score > game.opponent_rate * (turn - 1) else last,
            "max_score": max(options, key=lambda move: sum(c * p for c, _, p in options[move])),
        }[name]

    return play


def endings(game, play):
    """The chance of each final score and state."""
    best = solver(game, "win") if game.opponent == "optimal" else None
    chances, ended = {start(game): Fraction(1)}, Counter()
    for turn in range(1, game.turns + 1):
        following = Counter()
        for (score, state), chance in chances.items():
            if not (options := moves(game, turn, score, state)):
                ended[score, state] += chance
                continue
            for move, share in mixed(play(turn, score, state)).items():
                for change, after, p in options[move]:
                    lead = score + change
                    gains = (
                        best.reply(turn, lead, after)[2] if best else replies(game, turn, lead)[0]
                    )
                    for gain, q in gains:
                        following[lead - gain, after] += chance * share * p * q
        chances = following
    return ended + chances


def worst_value(game, play):
    """Against whichever replies do this strategy the most harm."""

    @cache
    def value(turn, score):
        if turn > game.turns:
            return worth(game, score, game.start_state)
        return sum(
            share * p * least(turn, score + change)
            for move, share in mixed(play(turn, score, game.start_state)).items()
            for change, _, p in moves(game)[move]
        )

    @cache
    def least(turn, score):
        return min(sum(p * value(turn + 1, score - g) for g, p in gains) for gains in replies(game))

    return value(1, game.head_start)


def made_up_strategy(seed):
    """Arbitrary answers, some pure and some mixed, but always the same. It serves either side."""

    def play(game, turn, score, state=None):
        dice = random.Random(repr([seed, turn, score, state]))
        options = list(moves(game, turn, score, state))
        played = dice.sample(options, dice.randint(1, min(3, len(options))))
        weights = [1, *(dice.randint(0, 3) for _ in played[1:])]
        mix = {move: Fraction(w, sum(weights)) for move, w in zip(played, weights, strict=True)}
        return mix if len(mix) > 1 else played[0]

    return play


def final_scores(game, play):
    scores = Counter()
    for (score, _), chance in endings(game, play).items():
        scores[score] += chance
    return dict(scores)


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


def made_up_moves(seed, names, has_state):
    """A function of just `names`, whose answers are arbitrary but always the same."""

    def function(**position):
        dice = random.Random(repr([seed, sorted(position.items())]))
        listed = {}
        for move in dice.sample(["a", "b", 2, -1], dice.choice([0, 1, 2, 2, 3, 3, 3])):
            changes = dice.sample(range(-3, 4), dice.randint(1, 3))
            weights = [dice.randint(1, 3), *(dice.randint(0, 3) for _ in changes[1:])]
            states = [dice.choice([None, 0, "x", (1, "y")]) if has_state else None for _ in changes]
            listed[move] = {
                change if state is None else (change, state): Fraction(weight, sum(weights))
                for change, state, weight in zip(changes, states, weights, strict=True)
            }
        return listed

    kind = inspect.Parameter.KEYWORD_ONLY
    function.__signature__ = inspect.Signature([inspect.Parameter(name, kind) for name in names])
    return function


_PAYOFFS = [
    lambda score: score,
    lambda score: int(score == 3),
    lambda score, k: -((score - k) ** 2),
    lambda game, score, state: (score + len(repr(state))) % 3 - game.draw_value,
]


@st.composite
def general_games(draw):
    given = {name: draw(values) for name, values in _COMMON.items()}
    given |= {"turns": draw(st.integers(1, 4)), "parameters": {"k": draw(_CHANCES)}}
    kind = draw(st.sampled_from(["coins", "budget", "named", "function", "function"]))
    if kind == "named":
        given["moves"] = draw(st.dictionaries(st.sampled_from("abcd"), _MOVE, min_size=1))
    elif kind == "function":
        names = sorted(draw(st.sets(st.sampled_from(["turn", "score", "state", "k"]))))
        given["start_state"] = state = draw(st.sampled_from([None, 0, "x"]))
        given["moves"] = made_up_moves(draw(st.integers(0, 999)), names, state is not None)
    else:
        given |= {"max_coins": draw(st.integers(0, 3)), "p_heads": draw(_CHANCES)}
        given["coin_budget"] = draw(st.integers(0, 7)) if kind == "budget" else None
    best = st.just("optimal") | st.integers(0, 99).map(made_up_strategy)
    best = best if kind in ("coins", "named") else st.none()
    return Game(
        **given,
        opponent=draw(st.none() | _MOVE | best),
        payoff=draw(st.none() | st.sampled_from(_PAYOFFS)),
        point_value=draw(st.just(0) | st.fractions(-1, 1, max_denominator=20)),
    )


any_games = games | general_games()
