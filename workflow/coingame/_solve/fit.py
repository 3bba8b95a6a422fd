"""Test whether simulated games fit the exact results."""

import numpy as np
import scipy  # Its `special` loads on first use.

from coingame._game.moves import Array

_SPARSE = 10  # Bins that expect fewer games than this are pooled.


def fit_p_value(probabilities: Array, counts: Array) -> float:
    """The G-test with Williams's correction. Pearson's gives false alarms far out in the tail."""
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
