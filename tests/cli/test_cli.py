"""The commands that need no workflow."""

import json
import re
import shutil
from fractions import Fraction

import pytest
from typer.testing import CliRunner

from coingame import InputError
from coingame._cli.app import application
from support import CHESS, ROOT, coingame, configured

GAMES = """
def bets(score, p):
    print("asked")
    return {bet: {bet: p, -bet: 1 - p} if bet else {0: 1} for bet in range(score + 1)}
def fixed(game, turn, score, share):
    return int(share * score)
def streak(state):
    return {"go": {(1, (state[0] + 1, "on")): 0.5, -1: 0.5}} if state[0] < 2 else {}
def longest(state):
    return state[0]
def careful(game, turn, score):
    return {}[turn]
"""


@pytest.fixture(autouse=True)
def in_a_folder_of_its_own(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def said(*arguments):
    """In this process, which saves starting Python."""
    done = CliRunner().invoke(application(), list(map(str, arguments)), catch_exceptions=False)
    assert done.exit_code == 0, done.output
    return done


def printed(*arguments):
    return json.loads(said(*arguments, "--json").stdout)


def test_solve():
    found = printed("solve", "--exact", "--turns", "010", "--opponent-rate", "½")
    assert Fraction(found["value_exact"]) == Fraction(320460216915372921996491290575, 2**99)
    assert found["value"] == pytest.approx(0.5055970736)
    rows = [line.split() for line in said("solve").stdout.splitlines()]
    assert ["value", "0.5055970736"] in rows
    assert ["10", "0.5055970736", "best"] in rows and ["Flip", "10."] in rows


def test_solve_with_named_moves():
    game = ["--turns=2", "--opponent-rate=0", "--draw-value=45%", "--moves", json.dumps(CHESS)]
    assert printed("solve", *game)["value"] == pytest.approx(0.536625)


def test_advise():
    rows = [line.split() for line in said("advise", "--turn", 10, "--score", 4).stdout.splitlines()]
    assert [row[0] for row in rows if row[-1] == "best"] == ["9", "10"]
    assert ["1", "0.25", "0.127"] in rows
    assert rows[-1] == ["Flip", "10."]


def test_evaluate_a_name_a_function_and_a_table(tmp_path):
    (tmp_path / "r.py").write_text("def f(game, turn, score):\n    print(1)\n    return 10\n")
    (tmp_path / "t.csv").write_text("turn,score,move\n1,0,10\n")
    for strategy in ["All-In"], ["r.py:f"], ["t.csv", "--default", "10"]:
        found = printed("evaluate", *strategy)
        assert (found["value"], found["regret"]) == pytest.approx((0.3086497068, 0.1969473668))
    worst = found["mistakes"][0]
    assert (worst["turn"], worst["score"], worst["move"], worst["best_moves"]) == (10, 6, 10, [0])
    assert "costliest mistakes" in said("evaluate", "all_in").stdout


def test_general_games_from_options(tmp_path):
    (tmp_path / "g.py").write_text(GAMES)
    assert printed("solve", "--opponent", "{0: 1/2, 1: 1/2}")["mean_score"] == pytest.approx(-5)
    bets = ["--turns=4", "--head-start=2", "--target=11/2", "--moves=g.py:bets", "--parameters"]
    assert printed("solve", "--exact", *bets, "{p: 0.4}")["value_exact"] == "124/625"
    found = printed("evaluate", "g.py:fixed", *bets, "{p: 0.4, share: 1/2}")
    assert (found["value"], found["regret"]) == pytest.approx((0.4**4, 0.1984 - 0.4**4))
    streak = ["--turns=3", "--moves=g.py:streak", "--payoff=g.py:longest", "--start-state=[0, on]"]
    assert ["value", "1.375"] in [
        line.split() for line in said("solve", *streak).stdout.splitlines()
    ]
    over = said("advise", *streak, "--turn=2", "--score=7", "--state=[2, on]")
    assert "The game is over, and is worth 2." in over.stdout
    last = said("advise", "--coin-budget=50", "--turn=10", "--score=4", "--state=2")
    assert last.stdout.splitlines()[-2:] == ["      2   0.25      best", "Flip 2."]


def test_either_side_may_follow_a_strategy(tmp_path):
    (tmp_path / "r.py").write_text("react = lambda game, turn, score: 10 if score < 0 else 2")
    found = printed("evaluate", "r.py:react", "--opponent=r.py:react")
    assert (found["value"], found["regret"]) == pytest.approx((0.4860559993, 0.0215733801))
    found = printed("evaluate", "--optimal-for={p_heads: 1/2}", "--p-heads=0.45")
    assert found["value"] == pytest.approx(0.2203717197)
    unwary = printed("evaluate", "--optimal-for={coin_budget: null}", "--coin-budget=100")
    assert unwary["value"] == pytest.approx(0.5055970736)
    shown = " ".join(said("evaluate", "all_in", "--opponent=optimal").stdout.split())
    assert "value 0.414309831 worst value 0.4040606079" in shown and "does not exploit" in shown


def test_doubtful_results_come_with_a_warning(tmp_path):
    assert "may differ from exact" in said("solve", "--turns=400", "--p-heads=0.1").stderr
    (tmp_path / "r.py").write_text("f = lambda game, turn, score: scor if score > 6 else 0")
    done = said("evaluate", "r.py:f", "--opponent=optimal", "--turns=2")
    assert "worst value unknown" in done.stdout and "raised NameError" in done.stderr
    assert "just misses 3" in said("solve", "--turns=9", "--opponent-rate=0.3333").stderr


def test_init_writes_the_default_and_never_overwrites(tmp_path):
    coingame("init", tmp_path / "new")
    assert (tmp_path / "new/config.yaml").read_bytes() == (ROOT / "config.yaml").read_bytes()
    configured(tmp_path, "mine")
    assert "exists already" in coingame("init", cwd=tmp_path, status=2).stderr
    assert (tmp_path / "config.yaml").read_text() == "mine"


def test_plan_prints_the_default_and_writes_nothing(tmp_path):
    found = printed("plan", "--config", "games=1e3")
    assert (found["games"], found["simulated_games"]) == (1232, 2_478_000)
    assert "CPU time" in said("plan").stdout
    assert not list(tmp_path.iterdir())


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("solve --turns 10:20 --p-heads 2", "to: 20}\n--p-heads: '2' is not from 0 to 1"),
        ("solve --moves {a:", "--moves, line"),
        ("solve --opponent best", "--opponent: 'best' is not an opponent"),
        ("solve --moves r.py:bets", "moves (r.py:bets): it has an argument 'p'"),
        ("advise --turn 11 --score 0", "turns count from 1 to 10"),
        ("evaluate optimal --optimal-for {}", "give either a strategy"),
        ("evaluate optimall", "did you mean 'optimal'"),
        ("evaluate none.csv", "none.csv: cannot be read"),
        ("evaluate r.py", "names no function"),
        ("evaluate r.py:carefull", "did you mean 'careful'"),
        ("evaluate r.py:careful", "(r.py:careful): at turn 1, score 0 it raised KeyError"),
        ("plan --config none.yaml", "none.yaml: cannot be read"),
        ("run -- --config games=100.000", "--config games: games: '100.000' is ambiguous"),
        ("run figurs --config experiments={a:\t{strategies:\tall_in}}", "did you mean 'figures'"),
        ("verify none.zip", "no such file"),
    ],
)
def test_bad_input_is_named_before_anything_is_written(arguments, message, tmp_path):
    (tmp_path / "r.py").write_text(GAMES)
    configured(tmp_path, "experiments: {a: {strategies: {name: mine, python: 'r.py:careful'}}}")
    if arguments.startswith("run"):
        assert message in coingame(*arguments.split(" "), status=2).stderr
    else:
        with pytest.raises(InputError, match=re.escape(message)):
            said(*arguments.split(" "))
    assert not (tmp_path / "results").exists()


def test_a_fault_in_a_strategy_stops_a_run_with_its_position_and_line(tmp_path):
    (tmp_path / "r.py").write_text(GAMES)
    configured(tmp_path, "experiments: {a: {strategies: {name: mine, python: 'r.py:careful'}}}")
    told = coingame("run", cwd=tmp_path, status=2).stderr
    assert "at turn 1, score 0 it raised KeyError: 1 (r.py, line 12)" in told
    assert not (tmp_path / "results/a/summary.parquet").exists()


def test_a_notebooks_backend_does_not_stop_a_file_that_imports_matplotlib(tmp_path):
    (tmp_path / "r.py").write_text("import matplotlib\nf = lambda game, turn, score: 10\n")
    inline = {"MPLBACKEND": "module://matplotlib_inline.backend_inline"}
    assert "0.3086497068" in coingame("evaluate", "r.py:f", cwd=tmp_path, env=inline).stdout


DUEL = """
def moves(state):
    if state in ("won", "lost"):
        return {}
    if state == "ours":
        return {"wait": {0: 1}, "fire": {(0, "won"): 0.25, (0, "theirs"): 0.75}}
    return {"miss": {(0, "ours"): 1}, "fire": {(0, "lost"): 0.5, (0, "ours"): 0.5}}
mover = lambda state: int(state == "theirs")
won = lambda state: state == "won"
wait = lambda *_: "wait"
"""


def test_the_commands_play_two_sides_with_no_last_turn(tmp_path):
    (tmp_path / "d.py").write_text(DUEL)
    game = ["--turns=unlimited", "--moves=d.py:moves", "--mover=d.py:mover", "--payoff=d.py:won"]

    def said(*command, **how):
        return coingame(*command, *game, "--start-state=ours", cwd=tmp_path, **how)

    assert {"exact value 2/5", "Play fire."} <= {*said("solve", "--exact").stdout.splitlines()}
    assert "The opponent plays fire." in said("advise", "--state=theirs").stdout
    figures = json.loads(said("evaluate", "all_in", "--json").stdout)
    assert [figures[name] for name in ("value", "mean_turns")] == pytest.approx([0.4, 2.8])
    assert "state 'ours': it may never end" in said("evaluate", "d.py:wait", status=2).stderr


STUDY = """
experiments:
  grid:
    turns: [4, 10]
    p_heads: [0.45, 0.5]
    strategies: {name: as if, optimal_for: {p_heads: 1/2}}
  bets:
    turns: 4
    target: 5.5
    moves: g.py:bets
    named_by: who
    rows: [{who: poor, p: 0.4, head_start: 2}, {who: rich, p: 0.4, head_start: 6}]
"""


def test_a_command_starts_from_an_experiment(tmp_path):
    (configured(tmp_path, STUDY) / "g.py").write_text(GAMES)

    def value(*words):
        return json.loads(coingame(*words, "--json", cwd=tmp_path).stdout)["value"]

    grid, bets = "--experiment=grid", "--experiment=bets"
    assert value("solve", grid, "--turns=10", "--p-heads=50%") == pytest.approx(0.5055970736)
    wrong = value("evaluate", "as if", grid, "--turns=10", "--p-heads=0.55")
    assert wrong == pytest.approx(0.8063837046)
    assert value("solve", bets, "--parameters={who: poor}") == pytest.approx(0.1984)
    assert value("solve", bets, "--head-start=6") == 1
    # The target stays, so two bets must both be won.
    assert value("solve", bets, "--parameters={who: poor, p: 0.5}", "--turns=2") == 0.25
    words = "advise", bets, "--parameters={who: poor}", "--turn=4", "--score=3"
    assert "Play 3." in coingame(*words, "--config", tmp_path / "config.yaml", cwd="/").stdout


@pytest.mark.parametrize(
    ("options", "message"),
    [
        (["--experiment=gird"], "did you mean 'grid'"),
        (["--experiment=grid", "--turns=4"], "several such games; choose one by p_heads"),
        (["--experiment=bets", "--turns=3"], "choose one by who"),
        (["--experiment=bets", "--parameters={who: por}"], "did you mean 'poor'"),
        (["--config=config.yaml"], "is for --experiment"),
    ],
)
def test_an_experiment_must_come_to_one_game(tmp_path, options, message):
    (configured(tmp_path, STUDY) / "g.py").write_text(GAMES)
    assert message in coingame("solve", *options, cwd=tmp_path, status=2).stderr


@pytest.mark.parametrize(
    ("chance", "message"),
    [
        ("optimize.brentq(abs, 1, 2)", "different signs inside scipy (r.py, line 4); check what"),
        ("stats.norm.cdf(p)", "so write it like float(p)"),
        ("sqlite3.connect('rates.db').execute('select p from t')", "SQLite makes an empty"),
        ("coingame.Game(turns=0)", "(r.py, line 4): turns: 0 is too small; use 1 or more"),
    ],
)
def test_an_error_from_a_library_names_its_cause(tmp_path, chance, message):
    imports = "import coingame, sqlite3\nfrom scipy import optimize, stats\n"
    (tmp_path / "r.py").write_text(f"{imports}def moves(p):\n    return {{0: {{0: {chance}}}}}")
    words = "solve", "--moves=r.py:moves", "--parameters={p: 0.4}"
    told = coingame(*words, cwd=tmp_path, status=2).stderr
    assert message in told and "correct that line" not in told


def test_a_dry_run_shows_each_jobs_requests_where_there_is_no_slurm(tmp_path):
    (programs := tmp_path / "bin").mkdir()
    (programs / "which").symlink_to(shutil.which("which"))
    how = {"cwd": configured(tmp_path, "experiments: {a: {}}"), "env": {"PATH": str(programs)}}
    assert "sbatch is not on PATH" in coingame("run", "--profile=slurm", status=2, **how).stderr
    done = coingame("run", "--profile=slurm", "--", "--dry-run", **how)
    assert len(re.findall(r"runtime=\d+, mem_mb=\d+", done.stdout + done.stderr)) == 4
