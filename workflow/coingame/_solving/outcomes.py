"""`evaluate` and `simulate`, for any game and any kind of strategy."""

from coingame._game.game import Game
from coingame._reading import limits
from coingame._reading.errors import located
from coingame._reading.numerals import Numeral, whole
from coingame._solving.distribution import outcomes_of
from coingame._solving.endings import Outcomes
from coingame._solving.simulation import sample
from coingame._solving.solution import warned
from coingame._solving.tabulate import Strategy, solution_and_policy


def evaluate(game: Game, strategy: Strategy, exact: bool = False) -> Outcomes:
    """Carry the distribution of the score forward through every turn. Nothing is sampled.

    `strategy` is a built-in name, a Policy, or a function `f(game, turn, score) -> move`, which
    may also name `state` and the game's `parameters`. With `exact`, the results are Fractions.
    """
    solution, policy = solution_and_policy(game, strategy, exact)
    outcomes = outcomes_of(warned(policy), exact)
    outcomes._best = solution._worth
    return outcomes


def simulate(
    game: Game, strategy: Strategy, games: Numeral = 100_000, seed: Numeral = 0
) -> Outcomes:
    """Play `games` games under `strategy`, which is given as for `evaluate`.

    The sample depends only on the arguments. Each seed, game and strategy name has its own stream.
    """
    with located("games"):
        total = whole(games, least=1)
        limits.SIMULATED_GAMES.check(total)
    with located("seed"):
        entropy = whole(seed, least=0)
    solution, policy = solution_and_policy(game, strategy)
    outcomes = sample(warned(policy), total, entropy)
    outcomes._best = solution._worth
    return outcomes
