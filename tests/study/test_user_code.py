"""Users' Python is imported as Python would import it."""

import json
import random

import numpy as np
import pytest

from coingame._study.user_code import watch_state
from support import SNAKEMAKE, call, coingame, configured, edit, outputs, table

TARGET = "results/g/summary.parquet"
PLAYS = "def f(game, turn, score):\n    return COINS\n"


def written(folder, files):
    for name, text in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(text)
    return folder


def study(folder, *references, more=""):
    """With sure heads and one turn, a strategy's mean score is the coins that it flips."""
    own = [{"name": f"s{n}", "python": reference} for n, reference in enumerate(references)]
    settings = {"turns": 1, "p_heads": 1, "strategies": own}
    return configured(folder, f"games: 0\nexperiments: {json.dumps({'g': settings})}\n{more}")


def coins_flipped(folder, *words, **how):
    coingame("run", TARGET, *words, cwd=folder, **how)
    return table(folder, "g").sort_values("strategy").mean_score.tolist()


@pytest.mark.parametrize(("home", "file"), [(".", "study/rules.py"), ("study", "rules.py")])
@pytest.mark.parametrize("knobs", [".knobs", "study.knobs", "knobs"])
def test_a_file_in_a_package_imports_the_rest_of_it(tmp_path, home, file, knobs):
    files = {"__init__.py": "", "knobs.py": "COINS = 3"}
    written(tmp_path / "study", files | {"rules.py": f"from {knobs} import COINS\n{PLAYS}"})
    folder = study(tmp_path / home, f"{file}:f")
    assert coins_flipped(folder) == [3]
    edit(tmp_path / "study/knobs.py", "3", "4")
    assert coins_flipped(folder) == [4]


def test_an_archive_holds_a_package_that_the_config_is_in(tmp_path):
    rules = f"from study.knobs import COINS\n{PLAYS}"
    files = {"__init__.py": "", "knobs.py": "COINS = 3", "rules.py": rules}
    folder = study(written(tmp_path / "study", files), "rules.py:f", more="figures: {dpi: 30}")
    coingame("run", "archive", cwd=folder)
    (folder / "knobs.py").unlink()
    coingame("verify", "results/archive.crate.zip", "--rerun", "--trust-python", cwd=folder)


def test_files_of_one_name_are_kept_apart_even_when_imported_late(tmp_path):
    late = "def f(game, turn, score):\n    import knobs\n    return knobs.COINS\n"
    for coins, folder in enumerate("ab", start=1):
        written(tmp_path / folder, {"rules.py": late, "knobs.py": f"COINS = {coins}"})
    written(tmp_path, {"b/other.py": "from rules import f"})
    assert coins_flipped(study(tmp_path, "a/rules.py:f", "b/rules.py:f", "b/other.py:f")) == [
        1,
        2,
        2,
    ]


@pytest.mark.parametrize("name", ["random.py", "numba.py", "my rules.v2.py", "code/rules.py"])
def test_a_file_may_have_any_name(tmp_path, name):
    rules = "import code, numba, random\nCOINS = len([code.interact, numba.njit, random.gauss])\n"
    written(tmp_path, {name: rules + PLAYS, "code/__init__.py": ""})
    assert coins_flipped(study(tmp_path, f"{name}:f")) == [3]


def test_spawned_workers_can_import_the_file(tmp_path):
    rules = """\
import multiprocessing
from knobs import STEP

def doubled(number):
    return STEP * number

def f(game, turn, score, known=[]):
    if not known:
        with multiprocessing.get_context("spawn").Pool(1) as pool:
            known += pool.map_async(doubled, [3]).get(timeout=100)
    return known[0]
"""
    written(tmp_path, {"rules.py": rules, "knobs.py": "STEP = 2", "random.py": "1 / 0"})
    folder = study(tmp_path, "rules.py:f", more="files: [random.py]")
    assert coins_flipped(folder, env={"A_PROCESS_OF_ITS_OWN": "1"}) == [6]


@pytest.mark.parametrize("cache", ["", "cache"])
def test_numbas_cache_hides_no_edit_to_another_file(tmp_path, cache):
    jitted = "@numba.njit(cache=True)\ndef coins():\n    return knobs.STEP\n"
    rules = f"import knobs, numba\n{jitted}COINS = coins()\n{PLAYS}"
    how = {"env": {"NUMBA_CACHE_DIR": cache and str(tmp_path / cache)}}
    written(study(tmp_path, "rules.py:f"), {"rules.py": rules})
    for coins in 3, 4:
        written(tmp_path, {"knobs.py": f"STEP = {coins}"})
        assert coins_flipped(tmp_path, **how) == [coins]
    words = "evaluate", "rules.py:f", "--turns", 1, "--p-heads", 1, "--json"
    for coins in 5, 6:
        written(tmp_path, {"knobs.py": f"STEP = {coins}"})
        assert json.loads(coingame(*words, cwd=tmp_path, **how).stdout)["mean_score"] == coins


def test_the_order_of_a_set_and_unseeded_draws_are_the_same_in_every_job_and_command(tmp_path):
    rules = """\
import random, numpy, seaborn

def moves():
    return {name: {ord(name) - 97: 1} for name in set("abcdefghijklmnopqrstuvwxyz")}

def drawn(results):
    return dict(a=random.random(), b=numpy.random.rand(), c=numpy.random.default_rng().random())

def banded(results):
    return seaborn.lineplot(x=[1, 2] * 20, y=numpy.sqrt(range(40)), n_boot=20)
"""
    config = """\
games: 100
figures: {dpi: 30}
experiments: {g: {turns: 1, moves: "rules.py:moves", strategies: [all_in]}}
outputs: {drawn: {numbers: "rules.py:drawn"}, banded: {figure: "rules.py:banded"}}
"""
    ours, plain = (written(configured(tmp_path / n, config), {"rules.py": rules}) for n in "ab")
    targets = "results/drawn.tex", "figures/banded.png"
    coingame("run", *targets, cwd=ours, env={"PYTHONHASHSEED": "1"})
    call([*SNAKEMAKE, *targets, "--cores", 1], plain, env={"PYTHONHASHSEED": "2"})
    assert outputs(ours) == outputs(plain)
    words = "evaluate", "all_in", "--turns", 1, "--moves", "rules.py:moves", "--json"
    said = coingame(*words, cwd=ours, env={"PYTHONHASHSEED": "3"}).stdout
    assert json.loads(said)["mean_score"] == table(ours, "g").mean_score[0]


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("from .knobs import COINS", "(rules.py, line 1); put an empty __init__.py"),
        ("import nowhere", "'nowhere' (rules.py, line 1); install it"),
        ("COINS = (", "never closed (rules.py, line 1); correct that line"),
        ("import typer", "your typer has the name of a library that is in use; rename"),
    ],
)
def test_a_file_that_cannot_be_imported_is_told_the_fix(tmp_path, line, message):
    written(tmp_path, {"rules.py": line, "knobs.py": "", "typer.py": ""})
    assert message in coingame("evaluate", "rules.py:f", cwd=tmp_path, status=2).stderr


@pytest.mark.parametrize(
    "reading",
    [
        "COINS = int(open('{0}/knobs.py').read()[-1])",
        "import sys\nsys.path.append('{0}')\nfrom knobs import COINS",
    ],
    ids=["open", "import"],
)
def test_a_file_from_elsewhere_is_watched_and_every_run_says_that_it_is_not_archived(
    tmp_path, reading
):
    knobs = written(tmp_path / "elsewhere", {"knobs.py": "COINS = 3"}) / "knobs.py"
    rules = f"import pandas\n{reading.format(knobs.parent)}\n{PLAYS}"
    folder = study(written(tmp_path / "study", {"rules.py": rules}), "rules.py:f")
    assert coins_flipped(folder) == [3]
    again = coingame("run", TARGET, cwd=folder)
    assert "Nothing to be done" in again.stdout and "not archived" in again.stderr
    assert again.stderr.endswith(f"config's folder:\n  {knobs}\n")
    knobs.write_text("COINS =  4")
    assert coins_flipped(folder) == [4]


def test_a_file_that_only_another_experiment_lists_is_watched(tmp_path):
    rules = f"COINS = int(open('plan.csv').read()[-1])\n{PLAYS}"
    written(
        study(tmp_path, "rules.py:f"), {"rules.py": rules, "plan.csv": "turn,score,move\n1,0,3"}
    )
    other = "other: {turns: 1, strategies: [{name: t, table: plan.csv}]}, "
    edit(tmp_path / "config.yaml", "experiments: {", "experiments: {" + other)
    assert coins_flipped(tmp_path) == [3]
    edit(tmp_path / "plan.csv", "3", "4")
    assert "plan.csv has changed" in coingame("run", TARGET, "--", "-n", cwd=tmp_path).stdout
    assert coins_flipped(tmp_path) == [4]
    again = coingame("run", TARGET, cwd=tmp_path)
    assert "Nothing to be done" in again.stdout and "not archived" not in again.stderr


def test_a_function_saves_a_file_where_plain_python_would(tmp_path):
    saving = "def t(results):\n    results['g'].summary.to_csv('appendix.csv')\n    return {}\n"
    written(tmp_path, {"rules.py": f"COINS = 3\n{PLAYS}", "paper.py": saving, "appendix.csv": ""})
    study(tmp_path, "rules.py:f", more="outputs: {t: {numbers: 'paper.py:t'}}")
    coingame("run", "results/t.tex", cwd=tmp_path)
    assert "mean_score" in (tmp_path / "appendix.csv").read_text()
    again = coingame("run", "results/t.tex", cwd=tmp_path)
    assert "Nothing to be done" in again.stdout and "not archived" not in again.stderr


def test_a_listed_folder_brings_the_folders_that_it_links_to(tmp_path):
    written(tmp_path, {"store/coins": "3", "study/data/unused": ""})
    rules = f"COINS = int(open('data/more/coins').read())\n{PLAYS}"
    folder = study(
        written(tmp_path / "study", {"rules.py": rules}), "rules.py:f", more="files: data"
    )
    (folder / "data/more").symlink_to(tmp_path / "store")
    (tmp_path / "store/circle").symlink_to(folder / "data")
    assert coins_flipped(folder) == [3]
    edit(tmp_path / "store/coins", "3", "4")
    assert coins_flipped(folder) == [4]


def test_a_game_of_functions_can_be_sent_to_workers(tmp_path):
    rules = """\
import multiprocessing

def moves():
    return {n: {n: 1} for n in range(4)}

def best(game):
    return max(game.moves())

def f(game, turn, score, known=[]):
    if not known:
        with multiprocessing.get_context("spawn").Pool(1) as pool:
            known += pool.map_async(best, [game]).get(timeout=100)
    return known[0]
"""
    words = "evaluate", "rules.py:f", "--moves", "rules.py:moves", "--turns", 1, "--json"
    how = {"cwd": written(tmp_path, {"rules.py": rules}), "env": {"A_PROCESS_OF_ITS_OWN": "1"}}
    assert json.loads(coingame(*words, **how).stdout)["mean_score"] == 3


def test_a_users_seed_outlasts_the_next_file_and_workers_draw_apart(tmp_path):
    first = """\
import functools, multiprocessing, numpy
numpy.random.seed(42)

def draw(_):
    return numpy.random.default_rng().random()

@functools.cache
def moves():
    with multiprocessing.get_context("fork").Pool(1, maxtasksperchild=1) as pool:
        assert len(set(pool.map(draw, range(3), chunksize=1))) == 3
    return {"only": {int(numpy.random.randint(1000)): 1}}
"""
    written(tmp_path, {"a.py": first, "b.py": f"COINS = 'only'\n{PLAYS}"})
    words = "evaluate", "b.py:f", "--moves", "a.py:moves", "--turns", 1, "--json"
    said = coingame(*words, cwd=tmp_path).stdout
    assert json.loads(said)["mean_score"] == np.random.RandomState(42).randint(1000)


def test_a_file_that_one_job_saves_and_another_reads_redoes_nothing(tmp_path):
    saving = f"COINS = open('odds.txt', 'w').write('3')\n{PLAYS}"
    reading = "def n(results):\n    return {'odds': int(open('odds.txt').read())}\n"
    written(tmp_path, {"rules.py": saving, "paper.py": reading})
    study(tmp_path, "rules.py:f", more="outputs: {n: {numbers: 'paper.py:n'}}")
    coingame("run", "results/n.tex", cwd=tmp_path)
    assert "Nothing to be done" in coingame("run", "results/n.tex", cwd=tmp_path).stdout


def test_data_is_found_beside_a_package(tmp_path):
    rules = f"from . import knobs\nCOINS = len(open(__file__[:-8] + 'data').read())\n{PLAYS}"
    files = {"__init__.py": "", "knobs.py": "", "rules.py": rules, "data": "123"}
    folder = study(written(tmp_path / "study", files), "rules.py:f", more="files: data")
    assert coins_flipped(folder) == [3]


def test_a_note_on_an_output_names_its_function(tmp_path):
    paper = "import pandas, warnings\ndef t(results):\n    warnings.warn('few games')\n"
    paper += "    return pandas.DataFrame({'a': [1]})\n"
    written(tmp_path, {"rules.py": f"COINS = 3\n{PLAYS}", "paper.py": paper})
    study(tmp_path, "rules.py:f", more="outputs: {t: {table: 'paper.py:t'}}")
    said = coingame("run", "results/t.parquet", cwd=tmp_path).stderr
    assert "paper.py:t: few games" in said


def test_a_comment_in_a_file_outside_the_folder_redoes_nothing_and_keeps_the_key(tmp_path):
    rules = written(tmp_path, {"common/rules.py": "moves = lambda: {'go': {1: 1}}\n"})
    config = "games: 0\nexperiments: {g: {turns: 1, moves: '../common/rules.py:moves'}}"
    coingame("run", TARGET, cwd=(folder := configured(tmp_path / "study", config)))
    edit(rules / "common/rules.py", "\n", "  # Why.\n")
    assert "Nothing to be done" in coingame("run", TARGET, cwd=folder).stdout
    assert table(folder, "g").moves[0].endswith("/rules.py:moves")


@pytest.mark.parametrize("make", [random.Random, np.random.RandomState, np.random.default_rng])
def test_a_draw_is_noticed_wherever_its_generator_is_kept(make):
    hidden = [{"generator": make(1)}]
    drew = watch_state()
    assert not drew()
    hidden[0]["generator"].random()
    assert drew()
