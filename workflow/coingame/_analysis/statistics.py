"""How well a sample agrees with the exact distribution."""

import numpy as np
import scipy  # Its `special` loads on first use, which spares whoever needs only the error rate.

from coingame._game.moves import Array

FAMILY_ERROR_RATE = 1e-6
_SPARSE = 10  # Bins that expect fewer games than this are pooled.


def interval(successes: Array, trials: Array) -> tuple[Array, Array]:
    """Clopper–Pearson: it covers at least 95% of the time, however near 0 or 1 the chance is."""
    failures = trials - successes
    low = np.where(successes == 0, 0.0, scipy.special.betaincinv(successes, failures + 1, 0.025))
    high = np.where(failures == 0, 1.0, scipy.special.betaincinv(successes + 1, failures, 0.975))
    return low, high


def fit_p_value(probabilities: Array, counts: Array) -> float:
    """The G-test with Williams's correction. Pearson's test cries wolf far out in the tail."""
    if counts[probabilities == 0].any():
        return 0.0
    games = counts.sum()
    expected, observed = _pooled(probabilities * (games / probabilities.sum()), counts)
    freedom = len(expected) - 1
    if freedom == 0:
        return 1.0
    g = 2 * scipy.special.kl_div(observed, expected).sum()
    excess = ((1 / np.maximum(expected, _SPARSE / 2)).sum() - 1 / games) / (6 * freedom)
    return float(scipy.special.chdtrc(freedom, max(g, 0) / (1 + max(excess, 0))))


def _pooled(expected: Array, counts: Array) -> tuple[Array, Array]:
    """Neighbouring sparse bins join into bins of about 20. What is left over stays as one more."""
    dense = expected >= _SPARSE
    sparse = ~dense & (expected > 0)
    pools = (expected[sparse].cumsum() // (2 * _SPARSE)).astype(np.int64)
    return (
        np.append(expected[dense], np.bincount(pools, expected[sparse])),
        np.append(counts[dense], np.bincount(pools, counts[sparse])),
    )


def disagreements(p_values: Array) -> Array:
    """Which tests fail, by Bonferroni's rule."""
    return ~(p_values >= FAMILY_ERROR_RATE / max(1, len(p_values)))
