"""Solve, evaluate and simulate the Chalkdust coin game and its relatives."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from coingame._game.game import Game as Game
    from coingame._publish.loading import Results as Results
    from coingame._publish.loading import load as load
    from coingame._reading.errors import InputError as InputError
    from coingame._solve.api import Outcomes as Outcomes
    from coingame._solve.api import Policy as Policy
    from coingame._solve.api import Solution as Solution
    from coingame._solve.api import evaluate as evaluate
    from coingame._solve.api import simulate as simulate
    from coingame._solve.api import solve as solve

__version__ = "0.3.0"

# Each name is imported on first use, so that solving a game never waits for pandas.
_HOMES = {
    "coingame._game.game": ["Game"],
    "coingame._publish.loading": ["Results", "load"],
    "coingame._reading.errors": ["InputError"],
    "coingame._solve.api": ["Outcomes", "Policy", "Solution", "evaluate", "simulate", "solve"],
}
__all__ = [name for names in _HOMES.values() for name in names]


def __getattr__(name: str) -> Any:
    for home, names in _HOMES.items():
        if name in names:
            return getattr(import_module(home), name)
    raise AttributeError(f"module 'coingame' has no attribute {name!r}")


def __dir__() -> list[str]:
    return [*__all__, "__version__"]
