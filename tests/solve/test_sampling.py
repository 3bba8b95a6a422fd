"""Simulation, and the statistics that compare it with the exact results."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats

import oracle
from coingame import Game, evaluate, simulate
from coingame._run.jobs.tables import disagreements, interval
from coingame._solve.fit import fit_p_value
from support import CHESS


def fit(sample, chances):
    counts = dict(zip(sample.scores, sample.counts, strict=True))
    scores = sorted({*counts, *chances})
    return fit_p_value(*(np.array([float(d.get(s, 0)) for s in scores]) for d in (chances, counts)))


@given(oracle.any_games, st.sampled_from(oracle.STRATEGIES))
def test_samples_fit_the_oracle(game, name):
    sample = simulate(game, name, games=40_001, seed=1)
    assert sample.counts.sum() == 40_001
    assert fit(sample, oracle.final_scores(game, oracle.strategy(game, name))) > 1e-6


@pytest.mark.parametrize("cap", [16, 17, 32, 33, 64, 65, 300])
@pytest.mark.parametrize("p_heads", [0.5, 0.01])
def test_every_width_of_coin_flip_is_binomial(cap, p_heads):
    sample = simulate(Game(turns=3, max_coins=cap, p_heads=p_heads), "all_in", games=300_000)
    heads = np.arange(3 * cap + 1)
    chances = stats.binom.pmf(heads, 3 * cap, p_heads)
    assert fit(sample, dict(zip(2 * heads - 3 * cap, chances, strict=True))) > 1e-6


@pytest.mark.parametrize(
    ("game", "total"),
    [
        (Game(), 6436720),
        (Game(max_coins=20), 11021672),
        (Game(max_coins=40), 17693128),
        (Game(p_heads=0.55), 4864604),
        (Game(opponent_rate=0, moves=CHESS), 655502),
    ],
)
def test_a_seed_gives_the_same_sample_everywhere(game, total):
    sample = simulate(game, "optimal", games=100_000, seed=2017)
    assert sample.scores**2 @ sample.counts == total


def test_seeds_games_and_strategies_have_streams_of_their_own():
    # These all play alike, so only their streams can set them apart.
    samples = [
        simulate(Game(p_heads=0.6, draw_value=draw), name, seed=seed).counts.tobytes()
        for draw in (0, 1)
        for name in ("all_in", "max_score")
        for seed in (1, 2)
    ]
    assert len(set(samples)) == 8


def test_a_parameter_at_its_default_changes_no_sample():
    before = simulate(Game(), "all_in").counts
    same = Game(target=5, point_value=0, parameters={})
    assert np.array_equal(simulate(same, "all_in").counts, before)
    assert not np.array_equal(simulate(Game(parameters={"k": 1}), "all_in").counts, before)


@pytest.mark.parametrize("wins", [0, 1, 50_000, 99_999, 100_000])
def test_the_interval_is_clopper_pearsons(wins):
    expected = stats.binomtest(wins, 100_000).proportion_ci(method="exact")
    assert interval(np.array(wins), np.array(100_000)) == pytest.approx(tuple(expected), rel=1e-6)


@pytest.mark.parametrize(
    ("game", "games"), [(Game(), 10**5), (Game(), 30), (Game(turns=1000, max_coins=100), 10**4)]
)
def test_the_fit_test_keeps_its_level(game, games):
    chances = evaluate(game, "all_in").probabilities
    samples = np.random.default_rng(1).multinomial(games, chances / chances.sum(), size=4000)
    p_values = np.array([fit_p_value(chances, counts) for counts in samples])
    assert 0.025 < (p_values < 0.05).mean() < 0.08
    assert not disagreements(p_values).any()


def test_the_fit_test_catches_wrong_samples():
    fair = evaluate(Game(), "all_in")
    chances = dict(zip(fair.scores, fair.probabilities, strict=True))
    assert fit(simulate(Game(p_heads=0.503), "all_in"), chances) < 1e-12
    assert fit_p_value(np.array([1.0, 0.0]), np.array([99, 1])) == 0
    assert fit_p_value(np.array([1 - 1e-9, 1e-9]), np.array([99_990, 10])) < 1e-12


def test_the_error_rate_is_shared_by_all_rows():
    assert disagreements(np.array([9e-7])).all()
    assert list(disagreements(np.array([9e-7, 1e-7, np.nan]))) == [False, True, True]
