"""The real workflow on a small config, and the tables that it writes."""

import json
import re
import runpy
import subprocess
import sys

import numpy as np
import pandas as pd
import pyarrow.parquet as pq
import pytest

from coingame import Game, evaluate, simulate, solve
from support import COINGAME, SNAKEMAKE, call, coingame, configured, edit, outputs, table, tables_of

CONFIG = """\
seed: 7
games: 2000
figures: {dpi: 50}
experiments:
  article: {strategies: [optimal_fewest, optimal, all_in], claims: true}
  grid:
    turns: [3, 2]
    max_coins: [2, 10]
    opponent_rate: [-1/3, 0.5]
    min_coins: [0, 1]
    p_heads: [0.5, 0.6]
    head_start: [0, -1]
    draw_value: [0, 1/2]
    policies: true
  bare: {turns: 1, strategies: all_in, games: 0, distributions: false, policies: false}
  general:
    turns: 3
    target: [1, 3/2]
    point_value: [0, 1/100]
    opponent: {0: 1/2, 1: 1/2}
    start_state: [0, fresh]
    moves: "games.py:streaks"
    payoff: "games.py:worth"
    parameters: {p: [0.4, 0.6], stake: 2}
    strategies: [optimal, {name: mine, python: "games.py:mine"}]
    policies: true
    exact: true
"""
GAMES = """\
def streaks(state, p):
    won, lost = (state[0] + 1, "hot"), (0, "cold")
    return {"pass": {0: 1}, "bet": {(1 + state[0], won): p, (-1, lost): 1 - p}}

def worth(game, score, state):
    return (score > game.target) + (state[1] == "hot")

def mine(game, turn, score, state, stake):
    with open(CALLS, "a") as calls:
        print(*(frame.filename for frame in traceback.extract_stack()), file=calls)
    return "bet" if state[0] < stake else "pass"
"""
OWN = """\
import sys

def f(results):
    print(sys.argv)
    print("and to stderr", file=sys.stderr)
    return {"one": 1}
"""
KEYS = ["turns", "max_coins", "opponent_rate", "min_coins", "p_heads", "head_start", "draw_value"]


@pytest.fixture(scope="module")
def run(tmp_path_factory):
    folder = configured(tmp_path_factory.mktemp("with space"), CONFIG)
    (folder / "games.py").write_text(
        f"import traceback\nCALLS = {str(folder / 'calls')!r}\n{GAMES}"
    )
    return folder, coingame("run", cwd=folder)


def game_of(row):
    return Game(**{key: row.get(f"{key}_exact", row[key]) for key in KEYS})


def test_it_shows_progress_then_headlines_and_runs_the_planned_jobs(run):
    folder, done = run
    jobs = json.loads(coingame("plan", "--json", cwd=folder).stdout)["jobs"]
    assert f"{jobs} of {jobs} jobs done" in done.stderr
    for words in "0.5055970736", "depends_on_ties", "results/report.html", "figures/":
        assert words in done.stdout


def test_jobs_are_forks_of_a_server_and_write_what_separate_processes_do(tmp_path):
    config = "games: 99\nfigures: {dpi: 30}\nexperiments: {a: {turns: 2}, b: {turns: [2, 3]}}\n"
    forked, plain = (configured(tmp_path / name, config) for name in ("forked", "plain"))
    for folder, command in (forked, [*COINGAME, "run"]), (plain, [*SNAKEMAKE, "--cores", 2]):
        edit(folder / "config.yaml", "games:", "outputs: {mine: {numbers: 'own.py:f'}}\ngames:")
        (folder / "own.py").write_text(OWN)
        call(command, folder)
        log = (folder / "results/_work/logs/outputs/mine.log").read_text()
        assert ("'server'" in log) == (folder == forked and sys.platform == "linux")
        assert "and to stderr" in log
    assert outputs(forked) == outputs(plain)


def test_a_forked_job_starts_and_ends_as_a_process_of_its_own_would(tmp_path):
    own = "outputs: {x: {numbers: 'own.py:f'}, y: {numbers: 'own.py:f'}}"
    configured(tmp_path, f"games: 0\nexperiments: {{a: {{turns: 2}}}}\n{own}")
    (tmp_path / "own.py").write_text(
        f"import numpy\nNEVER_CLOSED = open({str(tmp_path / 'draws')!r}, 'a')\n"
        "f = lambda _: print(numpy.random.rand(), file=NEVER_CLOSED) or {'one': 1}"
    )
    subprocess.run([*COINGAME, "run", "results/x.tex", "results/y.tex"], cwd=tmp_path, check=True)
    first, second = (tmp_path / "draws").read_text().split()
    assert first == second


def test_the_target_check_says_that_simulation_agrees(run):
    assert "Simulation agrees" in coingame("run", "check", cwd=run[0]).stdout


def test_two_experiments_never_define_the_same_macro(tmp_path):
    """Both would call their value \\GStopAllInValue."""
    config = """\
games: 0
experiments:
  g: {turns: 2, strategies: [{name: stop all in, python: "r.py:f"}]}
  g_stop: {turns: 3, strategies: [all_in]}
"""
    (configured(tmp_path, config) / "r.py").write_text("f = lambda *_: 1")
    coingame("run", "check", cwd=tmp_path)
    texts = [file.read_text() for file in tmp_path.glob("results/*/numbers.tex")]
    first, second = (set(re.findall(r"command\W+(\w+)", text)) for text in texts)
    assert not first & second and "GStopAllInValue" not in first | second
    assert sum(name.startswith("GStopAllInValue") for name in first | second) == 2


def test_the_files(run):
    names = set(outputs(run[0]))
    bare = {name.split("/")[-1] for name in names if "/bare/" in name}
    assert bare >= {"policy.png", "value.png", "scores.png", "strategies.png", "mistakes.png"}
    assert not bare & {"distributions.parquet", "policies.parquet"}
    assert {"figures/grid/frontier.png", "results/article/claims.md"} <= names
    for name in outputs(run[0], "*.parquet"):
        assert pq.read_schema(run[0] / name).metadata[b"coingame.format_version"] == b"1"


def test_every_row_is_what_the_python_api_gives(run):
    summary, distributions = (table(run[0], "grid", name) for name in ("summary", "distributions"))
    assert len(summary) == 2 * 2**7
    groups = distributions.groupby([*KEYS, "strategy"])
    for (_, row), (_, rows) in zip(summary.iterrows(), groups, strict=True):
        game = game_of(row)
        exact, sample = (
            evaluate(game, row.strategy, exact=True),
            simulate(game, row.strategy, 2000, 7),
        )
        for name in "value", "p_win", "p_draw", "p_loss", "mean_score":
            assert row[name] == pytest.approx(float(getattr(exact, name)), rel=1e-12)
        assert row.regret == pytest.approx(float(solve(game, exact=True).value - exact.value))
        variance = (exact.scores - exact.mean_score) ** 2 @ exact.probabilities
        assert row.sd_score**2 == pytest.approx(float(variance))
        assert (row.sim_value, row.sim_mean_score) == (sample.value, sample.mean_score)
        assert (row.sim_wins / 2000, row.sim_draws / 2000) == (sample.p_win, sample.p_draw)
        assert row.sim_p_win_low <= row.sim_p_win <= row.sim_p_win_high
        assert list(rows.score) == list(exact.scores)
        assert np.allclose(rows.probability, exact.probabilities.astype(float), rtol=1e-12, atol=0)
        assert list(rows["count"][rows["count"] > 0]) == list(sample.counts)


@pytest.mark.parametrize(
    ("name", "within"),
    [("summary", []), ("distributions", ["score"]), ("policies", ["turn", "score"])],
)
def test_tables_are_sorted_with_one_row_a_key(run, name, within):
    index = table(run[0], "grid", name).set_index([*KEYS, "strategy", *within]).index
    assert index.is_monotonic_increasing and index.is_unique


def test_only_the_solve_job_asks_a_strategy(run):
    callers = set(re.findall(r"coingame/_run/jobs/(\w+)\.py", (run[0] / "calls").read_text()))
    assert callers - {"__main__", "fork_server", "runner"} == {"games"}


def test_a_general_games_rows_are_what_the_python_api_gives(run, tmp_path):
    own = runpy.run_path(run[0] / "games.py")
    own["mine"].__globals__["CALLS"] = tmp_path / "calls"
    summary, policies = (table(run[0], "general", name) for name in ("summary", "policies"))
    assert len(summary) == 16 and summary.game_id.nunique() == 8 and summary.ties_settled.all()
    for row in summary.itertuples():
        game = Game(
            turns=3,
            target=row.target_exact,
            point_value=row.point_value_exact,
            opponent=json.loads(row.opponent),
            start_state=json.loads(row.start_state),
            moves=own["streaks"],
            payoff=own["worth"],
            parameters={"p": row.p_exact, "stake": row.stake},
        )
        strategy = own.get(row.strategy, row.strategy)
        assert row.value_exact == str(evaluate(game, strategy, exact=True).value)
        assert row.sim_mean_score == simulate(game, strategy, 2000, 7).mean_score
        if row.strategy == "optimal":
            listed = policies.query("game_id == @row.game_id and strategy == 'optimal'")
            frame = solve(game, exact=True).to_frame()
            assert list(frame.columns) == list(listed.columns)
            shown = ["game_id", "turn", "score", "state", "move_name", "value"]
            assert frame[shown].equals(listed[shown].reset_index(drop=True))


def test_a_game_has_one_id_in_every_table_and_experiment(run):
    ids = {name: set(table(run[0], "grid", name).game_id) for name in ("distributions", "policies")}
    assert ids["distributions"] == ids["policies"] == set(table(run[0], "grid").game_id)
    assert len(ids["policies"]) == 2**7
    assert table(run[0], "article").game_id[0] == solve(Game()).to_frame().game_id[0]


def test_the_articles_tables(run):
    optimal = table(run[0], "article").set_index("strategy").loc["optimal"]
    assert (round(optimal.mean_score_win, 3), round(optimal.mean_score_loss, 3)) == (6.483, -6.63)
    states = table(run[0], "article", "policies").set_index(["strategy", "turn", "score"])
    assert list(states.loc["optimal", 10, 4].best_moves) == [9, 10]
    assert [states.loc[name, 10, 4].move for name in ("optimal", "optimal_fewest")] == [10, 9]
    assert states.loc["all_in"].regret.sum() == pytest.approx(0.5055970736 - 0.3086497068)
    assert len(table(run[0], "article", "claims")) == 8


def test_without_simulation_its_columns_are_null(run):
    row = table(run[0], "bare").iloc[0]
    assert row.games == 0 and row["sim_wins":].isna().all()


def test_policy_csv_reads_back_before_and_after_an_edit(run, tmp_path):
    def value(path):
        return json.loads(coingame("evaluate", path, "--json").stdout)["value"]

    written = run[0] / "results/article/policy.csv"
    assert value(written) == pytest.approx(0.5055970736)
    pd.read_csv(written).assign(move=10).to_excel(tmp_path / "edited.xlsx")
    assert value(tmp_path / "edited.xlsx") == pytest.approx(0.3086497068)


def test_a_target_that_the_config_does_not_make_is_bad_input(run):
    said = coingame("run", "results/grid/claims.md", cwd=run[0], status=2).stderr
    assert "results/grid/claims.md; docs/outputs.md lists" in said


def test_a_bad_config_leaves_results_untouched(run, tmp_path):
    before = outputs(run[0])
    bad = configured(tmp_path, "experiments: {a: {turns: 10:20}}") / "config.yaml"
    message = coingame("run", "--config", bad, cwd=run[0], status=2).stderr
    assert len(message.splitlines()) == 1
    assert message in call([*SNAKEMAKE, "-c1", "--configfile", bad], run[0], status=2).stderr
    assert outputs(run[0]) == before


def test_a_row_does_not_depend_on_the_grid_around_it(run, tmp_path):
    """Also that plain Snakemake reads through our loader, and inherits no experiment."""
    other = "experiments: {other: {turns: [010, 3], max_coins: {from: 1, to: 80}}}"
    configured(tmp_path, "experiments: {unused: {}}")
    (tmp_path / "other.yaml").write_text(other)
    overrides = ["--configfile", "other.yaml", "--config", "seed=07", "games=2e3"]
    call([*SNAKEMAKE, *tables_of("other"), "--cores", 1, *overrides], tmp_path)
    assert {path.name for path in tmp_path.glob("results/[!.]*")} == {"other", "_work"}
    for name in "summary", "distributions":
        ours = table(tmp_path, "other", name).query("turns == max_coins == 10")
        theirs = table(run[0], "article", name).query("strategy != 'optimal_fewest'")
        assert len(ours) and ours.reset_index(drop=True).equals(theirs.reset_index(drop=True))


def test_a_games_own_size_decides_its_explorer_and_its_policy_file(tmp_path):
    """Planning takes the first for larger than it is."""
    games = "fits: {coin_budget: 60, turns: 20}, huge: {turns: 400, policies: false}"
    configured(tmp_path, f"games: 0\ndraw: explorer\nexperiments: {{{games}}}")
    coingame("run", "figures", "check", cwd=tmp_path)
    for name, fits in ("fits", True), ("huge", False):
        assert ("<script" in (tmp_path / f"figures/{name}/explorer.html").read_text()) == fits
        assert ("too long" in (tmp_path / f"results/{name}/policy.csv").read_text()) != fits
