import matplotlib.pyplot as plt
import pandas as pd


def values(results):
    names = ["article", "budget", "rival", "catching_up"]
    best = [results[name].summary.value.max() for name in names]
    return pd.DataFrame({"game": names, "value": best})


def by_length(results):
    figure, axes = plt.subplots()
    for turns, rows in results["lengths"].summary.query("max_coins == 10").groupby("turns"):
        axes.plot(rows.target, rows.value, lw=0.6, label=f"{turns} turns")
    axes.set(xlabel="target", ylabel="value")
    axes.legend()
    return figure


def quoted(results):
    cautious = results["cautious"].summary.query("strategy == 'cautious'")
    return {"least_regret": cautious.regret.min()}
