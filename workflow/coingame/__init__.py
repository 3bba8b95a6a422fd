"""Solve, evaluate and simulate the Chalkdust coin game and its relatives."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from coingame._game.game import Game
    from coingame._publish.loading import load
    from coingame._publish.results import Results
    from coingame._reading.errors import InputError
    from coingame._solve.outcomes import Outcomes, evaluate, simulate
    from coingame._solve.solution import Policy, Solution, solve
    from coingame._version import __version__ as __version__

__all__ = [
    "Game",
    "InputError",
    "Outcomes",
    "Policy",
    "Results",
    "Solution",
    "evaluate",
    "load",
    "simulate",
    "solve",
]

# Each name is imported on first use, so that a job loads, and depends on, only the code it needs.
_HOMES = {
    "Game": "coingame._game.game",
    "InputError": "coingame._reading.errors",
    "Outcomes": "coingame._solve.outcomes",
    "Policy": "coingame._solve.solution",
    "Results": "coingame._publish.results",
    "Solution": "coingame._solve.solution",
    "__version__": "coingame._version",
    "evaluate": "coingame._solve.outcomes",
    "load": "coingame._publish.loading",
    "simulate": "coingame._solve.outcomes",
    "solve": "coingame._solve.solution",
}


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module 'coingame' has no attribute {name!r}")
    return getattr(import_module(_HOMES[name]), name)


def __dir__() -> list[str]:
    return [*__all__, "__version__"]
