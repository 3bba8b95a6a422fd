import pandas as pd

from coingame import Results, solve


def coins_flipped(results: Results) -> pd.DataFrame:
    """The coins flipped in a game: their exact mean, and what the kept games show."""
    paths, policies = results["randomising"].paths, results["randomising"].policies
    coins = paths.groupby(["strategy", "path"]).move.sum().groupby("strategy")
    expected = policies.reach_probability * policies.move_probability * policies.move
    exact = expected.groupby(policies.strategy).sum()
    return pd.DataFrame({"exact mean": exact, "mean": coins.mean(), "median": coins.median()})


def first_move(results: Results) -> pd.DataFrame:
    """The value of each first move in the article's game."""
    values = solve(results["randomising"].game()).move_values(turn=1, score=0)
    return pd.DataFrame({"coins": list(values), "value": list(values.values())})
