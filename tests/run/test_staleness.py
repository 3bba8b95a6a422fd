"""Nothing stale passes for a result, nothing of the user's is lost, and no work is done twice."""

import compileall
import json
import os
import random
import re
import shutil

import pytest

from archives import members_of
from coingame import __version__
from small_study import CURVES, NUMBERS, SUMMARY, Study
from support import coingame, configured, edit, outputs, table

ARCHIVE, REPORT = "results/archive.crate.zip", "results/report.html"
CODE = "checkout/workflow/coingame"
WORK = {"solve", "simulate"}
# Many tests run only one way, to save time. Those of stale or lost results run both ways.
both_ways = pytest.mark.parametrize("study", ["coingame", "snakemake"], indirect=True)


@pytest.fixture(scope="module")
def finished(tmp_path_factory):
    study = Study.new(tmp_path_factory.mktemp("finished"))
    study.run("archive")
    return study


@pytest.fixture
def study(finished, tmp_path, request):
    return finished.copied(tmp_path / "{my} study", getattr(request, "param", "coingame"))


def values(study, strategy):
    return list(table(study.folder, "g").query("strategy == @strategy").value)


@both_ways
def test_new_dates_a_new_place_and_a_respelling_redo_nothing(study):
    edit(study.config, "games: 500", "games: 5e2  # enough")
    dates = random.Random(1)
    for path in sorted(study.folder.rglob("*")):
        os.utime(path, (0, dates.randrange(2**31)))
    assert not study.run("archive")


@both_ways
def test_an_edit_that_keeps_the_date_and_size_of_the_code_gives_new_numbers(study):
    compileall.compile_dir(study.package / "_game", quiet=1)
    study.edit_code("_solve/profiles.py", "return moves[-1] if", "return moves[+0] if")
    study.run(SUMMARY)
    assert values(study, "all_in") == [0, 0]


@both_ways
def test_old_results_copied_back_are_set_aside(study, finished):
    old = (study / NUMBERS).read_text()
    edit(study / "helper.py", "coins = 1", "coins = 0")
    assert study.run(NUMBERS)["solve"]
    new = (study / NUMBERS).read_text()
    shutil.copytree(finished / "results/g", study / "results/g", dirs_exist_ok=True)
    assert not WORK & study.run(NUMBERS).keys()
    assert (study / NUMBERS).read_text() == new != old
    assert values(study, "mine") == [0, 0]
    assert (study / "results/g/numbers.edited-1.tex").read_text() == old
    assert (study / "results/g/summary.edited-1.parquet").exists()


@both_ways
def test_edited_and_foreign_files_are_set_aside_whatever_their_type_or_date(study):
    edited = (study / CURVES).read_text() + "<!-- mine -->"
    (study / CURVES).write_text(edited)
    os.utime(study / CURVES, (0, 0))
    (study / "figures/g/curves.png").write_text("mine")
    (study / "figures/g/gain.png").mkdir()
    edit(study.config, "[svg]", "[png, svg]")
    assert study.run(CURVES).keys() == {"draw"}
    assert (study / "figures/g/curves.edited-1.svg").read_text() == edited
    assert (study / "figures/g/curves.edited-1.png").read_text() == "mine"
    assert (study / "figures/g/gain.edited-1.png").is_dir()
    assert "figures/g/curves.edited-1.svg" in study.said


@both_ways
def test_an_edited_file_stays_the_users_while_no_config_wants_it(study):
    (study / CURVES).write_text("mine")
    (study / "results/g/notes.txt").write_text("mine")
    edit(study.config, "[svg]", "[png]")
    study.run()
    assert outputs(study.folder, "*.svg") == {CURVES: b"mine"}
    edit(study.config, "[png]", "[svg]")
    edit(study.config, "seed: 1", "seed: 2")
    ran = study.run(CURVES)
    assert ran["simulate"] and not ran["solve"]
    assert (study / "figures/g/curves.edited-1.svg").read_text() == "mine"
    assert (study / "results/g/notes.txt").exists()


@both_ways
def test_a_missing_or_edited_result_is_remade_for_the_archive_though_all_is_dated_2030(study):
    before = outputs(study.folder)
    (study / NUMBERS).write_text("0.9999")
    (study / "results/g/distributions.parquet").unlink()
    for path in study.folder.rglob("*"):
        os.utime(path, (1893456000, 1893456000))
    assert study.run("archive").keys() >= {"summarise", "archive"}
    assert outputs(study.folder) == before | {"results/g/numbers.edited-1.tex": b"0.9999"}


@both_ways
def test_what_a_partial_run_leaves_stale_is_named(study):
    edit(study.config, "max_coins: 3", "max_coins: 2")
    study.run("check")
    stale = study.said.partition("These are stale")[2]
    assert CURVES in stale and ARCHIVE in stale and NUMBERS not in stale and SUMMARY not in stale
    assert "Tables are in" not in study.said


@both_ways
def test_nothing_is_made_from_a_simulation_that_disagrees(study):
    study.edit_code("_solve/dice.py", "return start - below,", "return start - below + 2,")
    for target, jobs in (SUMMARY, {"solve", "simulate", "summarise"}), (NUMBERS, {"summarise"}):
        assert study.run(target, status=1).keys() == jobs
        assert "simulated and exact results disagree" in study.said
    assert not (study / SUMMARY).exists()


@both_ways
def test_looking_changes_nothing(study):
    (study / NUMBERS).write_text("mine")
    edit(study.config, "seed: 1", "seed: 2")
    before = study.snapshot()
    for option, words in (
        ("--dry-run", "simulate"),
        ("--lint", "good condition"),
        ("--dag", "solve"),
    ):
        study.run(options=[option])
        assert words in study.said
    assert study.snapshot() == before


@both_ways
def test_work_outlives_another_config_and_a_new_name_until_clean(study):
    first = study.config.read_text()
    study.config.write_text("experiments: {g: {turns: [1, 2], strategies: all_in, games: 0}}")
    study.run()
    study.config.write_text(first.replace("  g:", "  renamed:"))
    assert study.run("results/renamed/summary.parquet").keys() == {"summarise"}
    stored = set((study / "results/_work/store").iterdir())
    study.run("clean")
    assert (len(stored), len(set((study / "results/_work/store").iterdir()))) == (5, 3)
    assert not study.run("results/renamed/summary.parquet")


@pytest.mark.parametrize(
    ("source", "redone", "kept"),
    [
        ("_publish/figures/coingame.mplstyle", "draw_g", {"solve", "simulate"}),
        ("_publish/figures/grids.py", "draw_g", {"solve", "simulate"}),
        ("_solve/dice.py", "simulate", set()),
        ("_reading/sheets.py", "solve", set()),
    ],
)
def test_a_job_depends_on_the_rooms_that_it_uses(study, source, redone, kept):
    study.edit_code(source)
    study.run(options=["--dry-run"])
    assert f"rule {redone}:" in study.said
    assert not [rule for rule in kept if f"rule {rule}:" in study.said]


def test_a_function_out_of_reach_redoes_nothing_and_a_docstring_only_the_report(study):
    rule = study / "rule.py"
    rule.write_text("from helper import coins\ndef f(*_):\n    return coins\n")
    assert study.run()["solve"]
    rule.write_text(f"# A comment.\n{rule.read_text()}def unused():\n    return 2\n")
    assert not study.run() and ARCHIVE in study.said.partition("These are stale")[2]
    edit(rule, "(*_):\n", '(*_):\n    "Flips one coin."\n')
    assert study.run().keys() == {"report", "tidy"}
    assert "Flips one coin." in (study / "results/report.html").read_text()


def test_a_function_that_only_python_under_files_calls_counts(study):
    (study / "lib").mkdir()
    (study / "lib/plan.py").write_text("import helper\nchoose = lambda: helper.stake()\n")
    (study / "helper.py").write_text("def stake():\n    return 1\n")
    (study / "rule.py").write_text(
        "import sys, helper\nsys.path.append('lib')\nimport plan\nf = lambda *_: plan.choose()"
    )
    edit(study.config, "seed: 1", "seed: 1\nfiles: [lib]")
    study.run(SUMMARY)
    edit(study / "helper.py", "1", "3")
    study.run(SUMMARY)
    values = table(study.folder, "g").set_index("strategy").value
    assert list(values["mine"]) == list(values["all_in"])


def test_own_outputs_follow_the_order_of_the_experiments(tmp_path):
    own = "games: 0\noutputs: {first: {numbers: 'own.py:f'}}\nexperiments:\n"
    lines = ["  a: {turns: 2}\n", "  b: {turns: 7}\n"]
    (tmp_path / "own.py").write_text("f = lambda r: {'turns': r[next(iter(r))].summary.turns[0]}")
    for order, turns in (lines, 2), (lines[::-1], 7):
        coingame("run", "results/first.tex", cwd=configured(tmp_path, own + "".join(order)))
        assert f"{{{turns}}}" in (tmp_path / "results/first.tex").read_text()


def test_once_a_game_is_solved_its_self_contained_python_is_not_run(study):
    calls = study / "calls"
    (study / "rule.py").write_text(
        f"print('imported', file=open({str(calls)!r}, 'a'), flush=True)\n"
        "def moves(score, p):\n    return {'go': {1: p, -1: 1 - p}}\n"
        "def f(game, turn, score):\n    return 'go'\n"
    )
    edit(study.config, "max_coins: 3", "moves: 'rule.py:moves'\n    parameters: {p: [0.4, 0.5]}")
    edit(study.config, "    turns:", "    policies: true\n    turns:")
    study.run()
    calls.unlink()
    edit(study.config, "seed: 1", "seed: 2")
    coingame("plan", cwd=study.folder, env={"PYTHONPATH": str(study.package.parent)})
    assert study.run("archive").keys() >= {"simulate", "summarise", "draw", "report", "archive"}
    assert not calls.exists()


@pytest.mark.parametrize(
    ("file", "old", "new", "reason"),
    [
        ("config.yaml", "seed: 1", "seed: 2", f"draw_g is stale: {SUMMARY} is stale"),
        ("config.yaml", "dpi: 30", "dpi: 40", "draw_g is stale: its settings"),
        (NUMBERS, "0.", "1.", f"summarise_g is stale: {NUMBERS} is missing, or was edited"),
        ("rule.py", "\n", "  # Why.\n", "pack_archive is stale: its settings"),
    ],
)
def test_a_dry_run_says_why_a_job_is_stale(study, file, old, new, reason):
    edit(study / file, old, new)
    study.run("archive", options=["--dry-run"])
    assert reason in study.said and "solve is stale" not in study.said


def test_a_printed_command_names_the_file_with_its_arguments(study):
    study.run(SUMMARY, options=["--dry-run", "--forceall", "--printshellcmds"])
    (arguments,) = re.findall(r":simulate --arguments (\S+)", study.said)
    assert json.loads((study / arguments).read_text())["params"]["games"] == 500
    assert "Forced execution" in study.said


def test_a_new_version_redoes_everything(study):
    study.edit_code("__init__.py", '__version__ = "', '__version__ = "9')
    assert study.run("archive").keys() >= {"solve", "simulate", "summarise", "draw", "report"}
    assert "coingame 9" in (study / REPORT).read_text()
    versions = json.loads(members_of(study / ARCHIVE)["coingame.json"])["versions"]
    assert versions["coingame"] == f"9{__version__}"


def test_another_experiment_redoes_nothing_of_this_one_and_leaves_nothing_behind(study):
    first, before = study.config.read_text(), outputs(study.folder).keys()
    study.config.write_text(f"{first}  b: {{turns: [1, 2], strategies: all_in, games: 0}}\n")
    ran = study.run()
    assert ran["solve"] == ran["summarise"] == ran["draw"] == 1
    study.config.write_text(first)
    assert study.run().keys() == {"report", "tidy"}
    assert outputs(study.folder).keys() == before


def test_a_partial_run_quotes_no_stale_numbers(study):
    edit(study.config, "[3, 4]", "[2, 4]")
    assert study.run(options=["--until", "solve"]).keys() == {"solve"}
    assert "value" not in study.said


def test_what_would_lose_the_users_work_is_refused(study):
    before = outputs(study.folder)
    edit(study.config, 'python: "rule.py:f"', "table: results/g/summary.md, default: 1")
    (study / "results/g/summary.md").write_text("turn,score,move\n1,0,1\n")
    study.run(status=2)
    assert "copy it beside the config" in study.said
    study.config.unlink()
    study.run(status=2)
    assert "would replace its results for g" in study.said
    assert outputs(study.folder).keys() == before.keys()
