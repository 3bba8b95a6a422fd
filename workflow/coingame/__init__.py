"""Solve, evaluate and simulate the Chalkdust coin game and its relatives."""

from coingame._core.distribution import evaluate
from coingame._core.errors import InputError
from coingame._core.game import Game
from coingame._core.outcomes import Outcomes
from coingame._core.policy import Policy
from coingame._core.sampling import simulate
from coingame._core.solver import Solution, solve

__version__ = "0.1.0"
__all__ = ["Game", "InputError", "Outcomes", "Policy", "Solution", "evaluate", "simulate", "solve"]
