"""Released ids and samples, but for those of pure play in plain games. None may ever change."""

import hashlib
import math
from fractions import Fraction

import pytest

from coingame import Game, simulate, solve


def streaks(state):
    run, _ = state
    return {
        "pass": {0: 1},
        "bet": {(1 + run, (run + 1, "hot")): Fraction(2, 5), (-1, (0, "cold")): Fraction(3, 5)},
    }


def ends_hot(game, score, state):
    return (score > game.target) + Fraction(state[1] == "hot", 4)


def fading(turn, score):
    """Floats with no short fraction, and others that are one but for rounding."""
    p = 1 / (1 + math.exp(score / 3 - turn / 7))
    return {0: {0: 1.0}, 1: {1: p, -1: 1 - p}, 2: {2: 0.1 + 0.2, -1: 1 - (0.1 + 0.2)}}


def learning(score, state):
    heads = (state + score) // 2
    weights = {p: p**heads * (1 - p) ** (state - heads) for p in (0.45, 0.5, 0.6)}
    p = sum(p * weight for p, weight in weights.items()) / sum(weights.values())
    return {"wait": {0: 1}, "flip": {(1, state + 1): p, (-1, state + 1): 1 - p}}


def bets(score, p):
    return {bet: {bet: p, -bet: 1 - p} if bet else {0: 1} for bet in range(score + 1)}


def two_when_behind(game, turn, score):
    return 2 * (score <= game.target)


GAMES = {
    "budget": Game(coin_budget=30),
    "random opponent": Game(opponent={0: 0.5, 1: 0.5}),
    "optimal opponent": Game(turns=6, max_coins=5, opponent="optimal"),
    "point value": Game(p_heads=0.6, point_value="1/100"),
    "state": Game(turns=6, moves=streaks, payoff=ends_hot, start_state=(0, "cold")),
    "float chances": Game(turns=8, moves=fading),
    "state and float chances": Game(turns=9, target=1, moves=learning, start_state=0),
    "parameter": Game(turns=4, head_start=2, target=5, moves=bets, parameters={"p": 0.4}),
}


def fingerprint(game, strategy):
    """More games than one batch holds, so that the order of batches counts too."""
    sample = simulate(game, strategy, games=100_000, seed=2017)
    counts = [sample.scores.tolist(), sample.counts.tolist()]
    return hashlib.sha256(str(counts).encode()).hexdigest()[:12]


@pytest.mark.parametrize(
    ("name", "game_id", "optimal", "all_in"),
    [
        ("budget", "f8324fcdc6e69ac5", "71f7a4d976e2", "a9efd54afbc4"),
        ("random opponent", "4778a578f3eec88a", "ad46813b8964", "c942b171ba2a"),
        ("optimal opponent", "3c24829777b1678d", "e536bc83deec", "0caa43925b42"),
        ("point value", "d01161a1016c8041", "2caf619e0974", "a352c407a2d7"),
        ("state", "acc7a3578b771795", "f8e551b4107a", "8225c25046f7"),
        ("float chances", "40bce8567bce0cc9", "4d84ce28e4cf", "2f5972e90cce"),
        ("state and float chances", "410383445a71d9ed", "9820a4bfa529", "78f82cca4dba"),
        ("parameter", "3ec9fb8e46750eb9", "a164d98bde19", "d2460fbbde1f"),
    ],
)
def test_ids_and_samples(name, game_id, optimal, all_in):
    game = GAMES[name]
    assert solve(game).to_frame().game_id[0] == game_id
    assert [fingerprint(game, "optimal"), fingerprint(game, "all_in")] == [optimal, all_in]


def test_the_sample_of_a_strategy_function():
    assert fingerprint(GAMES["random opponent"], two_when_behind) == "8387b6812295"


def hedge(game, turn, score):
    return {4: 0.25, 10: 0.75} if score <= game.target else 0


@pytest.mark.parametrize(
    ("game", "game_id", "sample", "paths"),
    [
        (Game(), "4f53cda18c2baa0c", "99c1323a7327", "3d54099e8ee1"),
        (Game(opponent=hedge), "f144a1258a2b713d", "b011500b96ac", "82132d1fbd64"),
    ],
    ids=["plain", "against itself"],
)
def test_the_samples_and_paths_of_a_mixed_strategy(game, game_id, sample, paths):
    kept = simulate(game, hedge, games=1, seed=2017, paths=500).paths
    played = hashlib.sha256(str([list(kept.move), list(kept.next_score)]).encode())
    assert (kept.game_id[0], fingerprint(game, hedge), played.hexdigest()[:12]) == (
        game_id,
        sample,
        paths,
    )


def test_a_game_has_one_id_and_sample_however_its_function_is_written():
    def respelled(turn, score, state):
        moves = streaks(state).items() if state[0] < 3 else []
        return {m: {o: float(p) for o, p in reversed(each.items())} for m, each in moves}

    def shared(state):
        return streaks(state) if state[0] < 3 else {}

    games = [Game(turns=6, moves=moves, start_state=(0, "cold")) for moves in (shared, respelled)]
    assert len({(solve(g).to_frame().game_id[0], fingerprint(g, "optimal")) for g in games}) == 1


def bold(score):
    stake = min(score, 10 - score)
    return {1: {1: 0.4, -1: 0.6}, stake: {stake: 0.4, -stake: 0.6}} if stake else {}


def test_the_id_and_sample_of_a_game_with_no_last_turn():
    game = Game(turns="unlimited", moves=bold, head_start=3, target=9)
    assert (solve(game).to_frame().game_id[0], fingerprint(game, "optimal")) == (
        "e302662dcb9efcc2",
        "2dae7715cca7",
    )
