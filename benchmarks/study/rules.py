import math


def flips(coins, heads):
    """The chance of each change of score."""
    return {
        2 * n - coins: math.comb(coins, n) * heads**n * (1 - heads) ** (coins - n)
        for n in range(coins + 1)
    }


def cautious(game, turn, score, spare):
    """Flip a few more coins than a win still needs."""
    needed = math.floor(game.target) + 1 - score
    return min(game.max_coins, needed + spare) if needed > 0 else 0


def tiring(state, fatigue):
    """Each coin flipped makes heads a little less likely."""
    heads = 0.55 * math.exp(-fatigue * state)
    return {
        coins: {(change, state + coins): chance for change, chance in flips(coins, heads).items()}
        for coins in range(11)
    }


def catching_up(score):
    """The coins favour whoever is behind."""
    return {coins: flips(coins, 0.5 - 0.05 * math.tanh(score / 10)) for coins in range(11)}


def tolls(turn, toll):
    """On every fifth turn it costs points to flip at all."""
    cost = toll * (turn % 5 == 0)
    paid = {n: {change - cost: p for change, p in flips(n, 0.5).items()} for n in range(1, 11)}
    return {0: {0: 1}} | paid


def by_team(score, heads):
    """A team's coins, which favour it a little less the further it is ahead."""
    return {coins: flips(coins, heads - 0.02 * math.tanh(score / 10)) for coins in range(11)}
