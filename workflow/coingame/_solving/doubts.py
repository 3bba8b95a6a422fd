"""A *false tie* is between moves that floats cannot tell apart, though one of them is better.

It never changes the value, but the tie rule may pick the worse move, and so change how games end.
Each engine finds the positions that are in *doubt* of one, and *settles* them in exact arithmetic
if that is quick. What is left matters only if play is likely to come there.
"""

from collections.abc import Callable

from coingame._game.moves import Array
from coingame._solving.bellman import reach_chances
from coingame._solving.policy import Profile
from coingame._solving.protocol import MDP, Stage
from coingame._solving.values import Value

UNLIKELY = 1e-12  # What happens less often than this moves no figure.
UNSETTLED = (
    "floats cannot tell some moves apart here, and the game is too large to settle that unasked, "
    "so optimal play's moves, chances, mean and spread may differ from exact mode's; its value "
    "does not"
)


def avoids_doubt(
    mdp: MDP, profile: Profile, doubtful: Callable[[int, Stage], Array], value: Callable[[], Value]
) -> bool:
    """Whether play is unlikely to meet a position that `doubtful` marks in a stage, at a step.

    If wins or defeats are rare, that must be unlikely even in proportion to their chance.
    """
    stages, chance = mdp.stages, 0.0
    reaches = reach_chances(stages, profile.rules())
    for step, (stage, reach) in enumerate(zip(stages, reaches, strict=False)):
        reached = stage.only(reach.nonzero())
        chance += reach.at(reached.ids)[doubtful(step, reached)].sum()
    return not chance or chance <= UNLIKELY * value().rarer_end()
