"""Small experiments of every kind, with their tables and their figures."""

import dataclasses
from contextlib import chdir
from functools import cache

from coingame._publish.figures.drawing import draw, drawn
from coingame._publish.figures.style import Settings
from coingame._run.jobs.games import simulate, solve
from coingame._run.jobs.tables import summarise
from coingame._run.plan import Plan
from coingame._study.config import load
from coingame._study.description import figures_for
from coingame._study.grid import ROW
from support import configured, table

CONFIG = """\
games: 500
experiments:
  article: {strategies: [optimal, optimal_fewest, all_in, stop_when_ahead], paths: 50}
  sweep:
    turns: [3, 4]
    max_coins: [2, 3, 5]
    opponent_rate: {from: 0, to: 1, step: 0.25}
    policies: true
  bias:
    p_heads: [0.4, 0.45, 0.5, 0.6, 0.7]
    strategies: [optimal, optimal_most, max_score]
  points: {p_heads: 0.6, point_value: [0, 0.00001, 0.001, 0.01], strategies: optimal, games: 0}
  chess:
    turns: 60
    opponent: {0: 9/10, -1: 1/10}
    moves: &chess {timid: {0: 0.9, -1: 0.1}, bold: {1: 0.45, -1: 0.55}}
    games: 0
  budget: {coin_budget: 30, strategies: optimal, games: 0}
  budgets: {turns: 4, max_coins: 4, coin_budget: [8, 12], policies: true, games: 0}
  moods: {turns: 9, moves: "games.py:moods", start_state: a, games: 0}
  gaps: {turns: 16, moves: "games.py:stages", start_state: home, games: 0}
  spent: {coin_budget: 12, turns: 4, point_value: 0.01, opponent: {0: 1/2, 1: 1/2}, games: 0}
  worths:
    rows: [{turns: 2, point_value: 0}, {turns: 3, point_value: 1}, {turns: 3, point_value: 2}]
    games: 0
  clock: {turns: 8, moves: "games.py:clock", start_state: 0, strategies: optimal, games: 0}
  unpriced: {turns: 3, p_heads: [0.5, 0.6], point_value: [0, 0.1], strategies: optimal, games: 0}
  scoring: {turns: 1, p_heads: [0.5, 0.6], payoff: "games.py:wealth", games: 0}
  worths_too: {rows: [{turns: 2, max_coins: 3}, {turns: 3, max_coins: 2}], games: 0}
  crowded:
    turns: {from: 1, to: 11}
    max_coins: [1, 2]
    head_start: [0, 1]
    axes: [max_coins, head_start]
    strategies: optimal
    games: 0
  timid: {turns: [1, 2], max_coins: 0, policies: true, games: 0}
  crowd:
    turns: 1
    named_by: n
    rows: [CROWD]
    strategies: optimal
    games: 0
  lone: {turns: 2, max_coins: 300, strategies: optimal, paths: 1, games: 0}
  wander: {turns: 50, moves: "games.py:throws", start_state: fresh, strategies: optimal, games: 0}
  match: {turns: 2, opponent_rate: 0, draw_value: 0.45, moves: *chess, games: 0}
  fair: {turns: 3, max_coins: 2, strategies: [optimal, max_score], games: 0}
  steep: {turns: [9, 10], max_coins: [4, 5, 6], strategies: optimal, games: 0}
  priced: {turns: 3, p_heads: [0.4, 0.6], point_value: 1, strategies: [optimal, optimal_most]}
  bets:
    turns: 4
    head_start: 3
    moves: "games.py:bets"
    payoff: "games.py:wealth"
    parameters: {p: 0.6}
    paths: 3
  rival:
    turns: 4
    max_coins: 4
    opponent: optimal
    strategies: [optimal, all_in, {name: hedge, python: "games.py:hedge"}]
    paths: 9
  rivals: {turns: 3, max_coins: [2, 3, 4], opponent: optimal, games: 0}
  rival_grid: {turns: [2, 3, 4], max_coins: [3, 4], opponent: optimal, games: 0}
  teams:
    named_by: team
    rows:
      - {team: "St. Olaf & $x$", turns: 3, max_coins: 4}
      - {team: A name that is too long for one line, turns: 5, max_coins: 2}
      - {team: rival, turns: 2, opponent: optimal}
  charted:
    turns: 4
    max_coins: 4
    games: 0
    chart: {turn: [1, 2, 4], score: {from: -9, to: 4}}
  duel:
    turns: 5
    moves: "games.py:duel"
    mover: "games.py:server"
    start_state: {serve: them, sets: 0}
    strategies: [optimal, all_in]
    paths: 5
    chart: {sets: 1, turn: {from: 1, to: 5}, score: {from: -2, to: 2}, serve: [us, them]}
  ruin:
    turns: unlimited
    moves: "games.py:ruin"
    head_start: 3
    target: 7.5
    paths: 5
    chart: {score: {from: 0, to: 8}}
  horizons: {turns: [2, 10, unlimited], moves: "games.py:ruin", head_start: [3, 5], target: 7.5}
  duels:
    turns: 3
    moves: "games.py:duel"
    mover: "games.py:server"
    payoff: "games.py:wealth"
    start_state: {serve: [us, them], sets: 0}
  lattice:
    turns: 1
    moves: "games.py:lattice"
    payoff: "games.py:wealth"
    start_state: {x: 1, y: 2}
    strategies: optimal
    games: 0
    chart: {y: {from: 0, to: 7}, score: [0, 4]}
  stakes: {turns: 60, head_start: 5, moves: "games.py:capped", payoff: "games.py:dollars", games: 0}
  duellist: {opponent: optimal, strategies: optimal, games: 0}
  league: &league
    turns: 2
    head_start: {from: -2, to: 2}
    named_by: team
    rows: [{team: a, max_coins: 1}, {team: b, max_coins: 2}, {team: c}, {team: d, max_coins: 4}]
    strategies: [optimal, optimal_most, all_in, stop_at_target, stop_when_ahead]
    games: 0
  wide_league: {<<: *league, head_start: {from: -2, to: 15}}
  five: {turns: 5, moves: "games.py:five", payoff: "games.py:dollars", games: 0}
  shared: {turns: 2, p_heads: 0.6, point_value: [1, 2, 3], strategies: optimal, games: 0}
  hopeless: {turns: 1, max_coins: 0, games: 0}
  over: {turns: [1, 2], moves: "games.py:throws", start_state: done, policies: true, games: 0}
  throws: {turns: 4, moves: "games.py:throws", start_state: fresh, strategies: optimal, games: 0}
""".replace("CROWD", ", ".join(f"{{n: n{n}, head_start: {n}}}" for n in range(33)))
GAMES = """\
def bets(score, p):
    return {0: {0: 1}} | {bet: {bet: p, -bet: 1 - p} for bet in range(1, score + 1)}

def throws(state):
    after = "tired" if state == "fresh" else "fresh"
    moves = {"hard": {(2, after): 0.5, (-1, after): 0.5}} if state == "fresh" else {}
    return {} if state == "done" else moves | {"soft": {(1, after): 0.5, (0, after): 0.5}}

def moods(state):
    after = chr(ord(state) + 1)
    return {"stay": {(0, state): 1}, "go": {(3, after): 0.5, (-1, after): 0.5}}

def stages(turn):
    after = ["home", "away"][turn // 4 % 2] if turn % 2 else f"between {turn}"
    rare = after if turn % 2 else f"{after}, fast"
    return {"walk": {(0, after): 0.5, (1, after): 0.5}, "run": {(-1, after): 0.5, (2, rare): 0.5}}

def clock(state):
    return {"stay": {(0, state + 1): 1}, "go": {(3, state + 1): 0.5, (-1, state + 1): 0.5}}

def duel(serve, sets):
    sign, other = (1, "them") if serve == "us" else (-1, "us")
    kept, lost = (serve, sets), (other, sets)
    return {
        "cautious": {(sign, kept): 0.5, (0, lost): 0.5},
        "adventurous": {(2 * sign, kept): 0.4, (-sign, lost): 0.6},
    }

def lattice(x, y):
    return {"power hit": {(y % 2, (x, y)): 1}, "panenka hit": {(1 - y % 2, (x, y)): 1}}

def server(serve):
    return int(serve == "them")

def ruin(score):
    return {bet: {bet: 0.4, -bet: 0.6} for bet in range(1, min(score, 8 - score) + 1)}

def hedge(game, turn, score):
    return {1: 0.25, 4: 0.75} if score < 1 else 0

def capped(score):
    stakes = range(min(score, 30 - score) + 1)
    return {bet: {bet: 0.6, -bet: 0.4} if bet else {0: 1} for bet in stakes if 0 < score < 30}

def dollars(score):
    return score

def five(turn):
    return {name: {int(name == "abcde"[turn - 1]): 1} for name in "abcde"}

def wealth(score):
    return min(score, 12)
"""
TABLES = ("summary", "distributions", "policies", "paths", "chart")


def write_tables(plan, paths):
    """The workflow's jobs, in this process, which saves starting Python for each."""
    folder, specs = paths["summary"].parent, [shard.spec for shard in plan.shards.values()]
    folder.mkdir(parents=True)
    solutions, exact, samples = (
        [folder / f"{number}.{kind}" for number in range(len(specs))]
        for kind in ("solved", "exact.npz", "sample.npz")
    )
    for number, spec in enumerate(specs):
        solve(solutions[number], exact[number], spec)
        if plan.info.games:
            simulate(solutions[number], samples[number], spec, plan.info.games, seed=1)
    charts = [folder / f"{name}.chart" for name in plan.chart_shards]
    for file, shard in zip(charts, plan.chart_shards.values(), strict=True):
        solve(file, file.with_suffix(".npz"), shard.spec)
    summarise(
        charts=charts,
        **{name: path for name, path in paths.items() if getattr(plan.settings, name, True)},
        solutions=solutions,
        rows=samples if plan.info.games else exact,
        numbers=folder / "numbers.tex",
        name=plan.name,
        strategies=plan.info.strategies,
        grid=plan.grid.spec(),
        shards=[
            (s.spec["grid"], list(s.work.grid.axes.get(ROW, []))) for s in plan.shards.values()
        ],
        names=plan.table.names,
        macros=("", []),
        kept={"paths": plan.settings.paths, "seed": 1},
    )


class Run:
    """One run's tables, and its figures as they are drawn for one column of a journal."""

    def __init__(self, folder):
        self.folder = configured(folder, CONFIG)
        (folder / "games.py").write_text(GAMES)
        plans = Plan(load(folder / "config.yaml"), folder).experiments
        self.infos = {name: plan.info for name, plan in plans.items()}
        with chdir(folder):
            for name, plan in plans.items():
                write_tables(plan, self.paths(name))
        (folder / "serif.mplstyle").write_text("font.family: serif")
        self.narrow = Settings(width=3.4, style=str(folder / "serif.mplstyle"), greyscale=True)
        self._drawn = cache(lambda name: list(self.each(name, self.narrow)))

    def figures(self, experiment):
        return {name: figure for name, figure, _ in self._drawn(experiment)}

    def captions(self, experiment):
        return {name: caption for name, _, caption in self._drawn(experiment)}

    def paths(self, experiment):
        return {t: self.folder / "results" / experiment / f"{t}.parquet" for t in TABLES}

    def each(self, experiment, settings, only=None, **changes):
        info = dataclasses.replace(self.infos[experiment], **changes)
        return drawn(info, settings, self.paths(experiment), only or figures_for(info))

    def one(self, experiment, name, settings=None, **changes):
        [(_, figure, _)] = self.each(experiment, settings or Settings(), [name], **changes)
        return figure

    def save(self, experiment, files, **settings):
        info, tables = dataclasses.asdict(self.infos[experiment]), self.paths(experiment).values()
        draw(tables=tables, pngs=files, experiment=info, grid={}, figures=settings, docstrings={})

    def rows(self, experiment, name="summary", strategy="optimal"):
        rows = table(self.folder, experiment, name)
        return rows[rows["strategy"] == strategy]

    def by_cell(self, experiment, column, strategy="optimal"):
        return self.rows(experiment, "policies", strategy).set_index(["turn", "score"])[column]
