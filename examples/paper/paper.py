"""The paper's strategy, and its own table, figures and numbers.

The report shows each output's docstring beside it.
"""

import math

import matplotlib.pyplot as plt

from coingame import solve


def rule_of_thumb(game, turn, score, boldness):
    """Flip `boldness` coins for each point that a win still needs."""
    needed = max(0, math.floor(game.target) + 1 - score)
    return min(game.max_coins, math.ceil(boldness * needed))


def break_even_target(game):
    """The target below which best play is worth at least 1/2."""
    target = 0
    # What holds half way between two whole targets holds all the way to the higher one.
    while solve(game.replace(target=target + 0.5), exact=True).value >= 0.5:
        target += 1
    return target


def crossings(results):
    """For each length and cap, the target and the rate at which best play falls below 1/2."""
    games = results["rates"].summary[["turns", "max_coins"]]
    targets = [
        break_even_target(results["rates"].game(**keys)) for keys in games.to_dict("records")
    ]
    return games.assign(target=targets, rate=targets / games.turns)


def break_even_table(results):
    """The opponent's rate below which best play is worth at least 1/2, by turns and cap."""
    rates = results.tables["crossings"].pivot(index="turns", columns="max_coins", values="rate")
    return rates.loc[[1, 2, 5, 10, 15, 20]].add_prefix("cap ")


def break_even_figure(results):
    """The break-even rate against the length of the game, for each cap."""
    figure, axes = plt.subplots(figsize=(3.4, 2.1))
    by_cap = results.tables["crossings"].groupby("max_coins")
    for (cap, rows), marker in zip(by_cap, "^so", strict=True):
        axes.plot(rows.turns, rows.rate, marker=marker, markersize=3, label=f"cap {cap}")
    axes.set(xlabel="turns", ylabel="break-even rate", xticks=[1, 5, 10, 15, 20], ylim=(0, None))
    axes.legend(reverse=True)
    return figure


def values(results):
    """The value of each strategy, by boldness."""
    return results["thumb"].summary.pivot(index="boldness", columns="strategy", values="value")


def tuning_figure(results):
    """The value of the rule of thumb at each boldness, beside that of best play."""
    value = values(results)
    figure, axes = plt.subplots(figsize=(3.4, 2.1))
    axes.plot(value.index, value.optimal, linestyle="--", label="best play")
    axes.plot(value.index, value.rule, marker="o", markersize=3, linestyle="", label="the rule")
    axes.set(xlabel="boldness", ylabel="value", xlim=(0, None), ylim=(0, None))
    axes.legend(loc="lower right")
    return figure


def quoted(results):
    """The numbers that the manuscript quotes."""
    found, value = results.tables["crossings"], values(results)
    article = results["article"].summary.set_index("strategy")
    rate = found.set_index(["turns", "max_coins"]).rate
    spreads = found.target / (found.turns * found.max_coins) ** 0.5
    best = value.rule.round(12).idxmax()  # The smallest, if several tie.
    optimal, all_in = article.value["optimal"], article.value["all_in"]
    # A number gets four decimals. Text keeps the digits that it is given.
    return {
        "games": len(found),
        "longest": found.turns.max(),
        "article_rate": f"{rate[article.turns.iloc[0], article.max_coins.iloc[0]]:g}",
        "fewest_spreads": f"{spreads.min():.2f}",
        "most_spreads": f"{spreads.max():.2f}",
        "tried": len(value),
        "boldness": f"{best:g}",
        "tuned_value": value.rule[best],
        "shortfall": optimal - value.rule[best],
        "share": f"{(value.rule[best] - all_in) / (optimal - all_in):.0%}",
        "timid_value": value.rule[1],
        "most_boldness": f"{value.index.max():g}",
        "boldest_value": value.rule.iloc[-1],
    }
