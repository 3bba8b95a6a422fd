"""The distribution of final scores under a policy, with nothing sampled."""

from collections import deque
from fractions import Fraction

from coingame._solving import bellman
from coingame._solving.arithmetic import arithmetic
from coingame._solving.endings import Outcomes, occurring, paid
from coingame._solving.general.solver import WiderPolicy
from coingame._solving.plain.exact import final_distribution
from coingame._solving.plain.floats import forward
from coingame._solving.plain.kernels import NEGLIGIBLE
from coingame._solving.policy import PlainPolicy, Policy


def outcomes_of(policy: Policy, exact: bool) -> Outcomes:
    game = policy._game
    if isinstance(policy, PlainPolicy):
        if exact:
            return occurring(game, *final_distribution(game, policy))
        return occurring(game, *deque(forward(game, policy), maxlen=1).pop())
    assert isinstance(policy, WiderPolicy)
    tree, solution = policy._tree, policy._solution
    numbers = solution._numbers if exact == solution._exact else arithmetic(game, tree, exact)
    reach = deque(bellman.forward(tree, numbers, policy._choices), maxlen=1).pop()
    if exact:
        reach = reach * Fraction(1, numbers.scale ** len(tree.stages))
    else:
        reach[reach < NEGLIGIBLE] = 0
    return paid(game, tree, reach)
