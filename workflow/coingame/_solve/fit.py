"""Test whether simulated games fit the exact results."""

from collections import deque

import numpy as np
import scipy  # Its `special` loads on first use.

from coingame._game.moves import Array
from coingame._solve.bellman import reach_chances
from coingame._solve.endings import Endings, side_by_side
from coingame._solve.general.graph import GameGraph
from coingame._solve.protocol import MDP, endless_stage
from coingame._solve.simulation import Sample
from coingame._solve.vectors import TabularPolicy, Vector

_SPARSE = 10  # Bins that expect fewer games than this are pooled.


def fit_of(mdp: MDP, policy: TabularPolicy, exact: Endings, sample: Sample) -> float:
    """The p-value of how a sample's games ended.

    Where functions are the rules, the score may say nothing, so the final positions are tested.
    With no last turn there may be only one of those, so the lengths are too, by Bonferroni's rule.
    """
    if not (isinstance(mdp, GameGraph) and mdp.digest):
        return fit_p_value(*side_by_side(exact, sample.endings)[1:])
    (reach,) = deque(reach_chances(mdp, policy), maxlen=1)
    ids = np.union1d(reach.nonzero(), sample.ends.nonzero())
    # Rare endings are pooled with others of their worth, in an order that storage does not affect.
    states = mdp.table.state_hashes[mdp.stages[-1].following.nodes[ids]]
    worths = np.array(mdp.payoffs.amounts, float)[mdp.payoffs.which.at(ids)]
    ids = ids[np.lexsort([states, mdp.final_scores(ids), worths])]
    by_position = fit_p_value(reach.at_or_zero(ids), sample.ends.at_or_zero(ids))
    if not (endless := endless_stage(mdp)):
        return by_position
    chances = endless.lengths(policy.first_rule)
    lasting = Vector(0, np.array(sample.lasting)).at_or_zero(np.arange(len(chances)))
    return min(1.0, 2 * by_position, 2 * fit_p_value(chances, -np.diff(lasting, append=0)))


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
