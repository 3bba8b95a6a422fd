"""A result follows all that the user's functions read, and nothing else around them."""

import json
import shutil
import sqlite3
import sysconfig
from contextlib import closing

import pandas as pd
import pytest

from archives import members_of
from coingame import load
from one_chance import (
    ARCHIVE,
    MACROS,
    OWN,
    SUMMARY,
    giving,
    is_up_to_date,
    solved,
    study,
    values,
)
from support import SNAKEMAKE, call, coingame, edit, outputs


@pytest.mark.parametrize(
    ("file", "found"),
    [
        ("p.txt", "[f for f in [Path('p.txt')] if f.exists()]"),
        ("a/b/p.txt", "list(Path().rglob('p.txt'))"),
        ("p.txt", "list(Path(__file__).parent.glob('*.txt'))"),
        ("../p.txt", "list(Path('..').glob('*.txt'))"),
    ],
)
def test_a_run_sees_the_files_that_plain_python_does(tmp_path, file, found):
    rules = "from pathlib import Path\n" + giving(f"[*map(Path.read_text, {found}), 0.5][0]")
    folder = study(tmp_path / "study", rules)
    assert values(folder) == [0.5]
    (folder / file).parent.mkdir(parents=True, exist_ok=True)
    (folder / file).write_text("0.75")
    assert values(folder) == [0.75] == [solved(folder)]
    assert "p.txt, without which" in coingame("run", "archive", cwd=folder, status=2).stderr


def in_parquet(folder, p):
    (folder / "set").mkdir(exist_ok=True)
    pd.DataFrame({"p": [p]}).to_parquet(folder / "set/p.parquet")


def in_sqlite(folder, p):
    with closing(sqlite3.connect(folder / "p.db")) as database, database:
        database.executescript(f"drop table if exists t; create table t as select {p} as p")


def in_a_name(folder, p):
    (folder / f"{p}.chance").touch()


def in_text(folder, p):
    (folder / "deep").mkdir(exist_ok=True)
    (folder / "p.txt").write_text(str(p))


def in_the_environment(_, p):
    return {"CHANCE": str(p)}


# How it is stored, the module that reads it, and how. DATA is a folder's absolute path.
HEARD = {
    "pandas": (in_parquet, "pandas", "pandas.read_parquet('DATA/set/p.parquet').p[0]"),
    "a dataset": (in_parquet, "pandas", "pandas.read_parquet('DATA/set').p[0]"),
    "polars": (in_parquet, "polars", "polars.read_parquet('DATA/set/p.parquet')['p'][0]"),
    "sqlite": (
        in_sqlite,
        "sqlite3",
        "next(sqlite3.connect('DATA/p.db').execute('select p from t'))[0]",
    ),
    "a pattern": (in_parquet, "polars", "polars.read_parquet('DATA/set/*.parquet')['p'][0]"),
    "a glob": (in_a_name, "glob", "max(glob.glob('*.chance', root_dir='DATA'))[:-7]"),
    "a program": (in_text, "subprocess", "subprocess.check_output(['cat', 'DATA/p.txt'])"),
    "a variable": (in_the_environment, "os", "os.environ['CHANCE']"),
    "above a link": (in_text, "math", "open('link/../p.txt').read()"),
    "a cache folder": (in_text, "numpy", "numpy.loadtxt('DATA/p.txt')"),
}
UNHEARD = {
    "duckdb": (in_parquet, "duckdb", "duckdb.sql(\"from 'DATA/set/p.parquet'\").df().p[0]"),
    "a shell": (in_text, "os", "os.popen('cat DATA/p.t*').read()"),
    "a made name": (in_the_environment, "os", "os.getenv('chance'.upper())"),
}


def reading(tmp_path, store, module, expression):
    """The study, and a function that sets the chance and gives the options to run it with."""
    (data := tmp_path / "data").mkdir()
    folder = study(tmp_path / "s", giving(expression.replace("DATA", str(data)), module), more=OWN)
    (folder / "link").symlink_to(data / "deep")
    caches = {"MPLCONFIGDIR": str(data), "XDG_CACHE_HOME": str(data)} if module == "numpy" else {}
    return folder, lambda p: {"env": (store(data, p) or {}) | caches}


@pytest.mark.parametrize("way", HEARD.values(), ids=HEARD)
def test_a_game_and_an_output_follow_what_they_read(tmp_path, way):
    folder, with_chance = reading(tmp_path, *way)
    for p in 0.25, 0.75:
        assert values(folder, MACROS, **(how := with_chance(p))) == [p]
        assert f"{{{p}00}}" in (folder / MACROS).read_text()
    assert is_up_to_date(folder, MACROS, **how)


@pytest.mark.parametrize(
    ("name", "look"),
    [
        ("p.parquet", "len(pandas.read_parquet('p.parquet'))"),
        ("p.parquet", "os.access('p.parquet', os.F_OK)"),
        ("folder", "os.path.isdir('folder')"),
    ],
)
def test_an_output_follows_whether_what_it_looked_for_exists(tmp_path, name, look):
    rules = f"""\
import contextlib, os, pandas
def numbers(results):
    with contextlib.suppress(FileNotFoundError):
        return {{"found": int({look})}}
    return {{"found": 0}}
"""
    study(tmp_path, rules, "turns: 1", OWN)
    path, spare = tmp_path / name, tmp_path / "spare"
    pd.DataFrame({"p": [1]}).to_parquet(spare) if path.suffix else spare.mkdir()
    for found, (old, new) in (0, (spare, spare)), (1, (spare, path)), (0, (path, spare)):
        old.rename(new)
        coingame("run", MACROS, cwd=tmp_path)
        assert f"{{{found}}}" in (tmp_path / MACROS).read_text()
    assert is_up_to_date(tmp_path, MACROS)


def test_an_output_follows_a_listed_folder_that_a_library_walks_unheard(tmp_path):
    rules = "import pandas\ndef numbers(_): return {'p': pandas.read_parquet('seasons').p[0]}"
    study(tmp_path, rules, "turns: 1", f"{OWN}\nfiles: [seasons]")
    (season := tmp_path / "seasons/2020").mkdir(parents=True)
    for p in 0.25, 0.75:
        pd.DataFrame({"p": [p]}).to_parquet(season / "part.parquet")
        coingame("run", MACROS, cwd=tmp_path)
        assert f"{{{p}00}}" in (tmp_path / MACROS).read_text()


@pytest.mark.parametrize("way", UNHEARD.values(), ids=UNHEARD)
def test_a_game_and_an_archive_follow_a_read_that_cannot_be_heard(tmp_path, way):
    folder, with_chance = reading(tmp_path, *way)
    assert values(folder, **(how := with_chance(0.25))) == [0.25]
    assert is_up_to_date(folder, **how)
    how = with_chance(0.75)
    said = coingame("run", SUMMARY, "--", "--dry-run", cwd=folder, **how).stdout
    assert "rules.py:moves gives other answers" in said
    assert values(folder, **how) == [0.75]
    study(folder, (folder / "rules.py").read_text(), "turns: 1", OWN)
    coingame("run", cwd=folder, **how)
    coingame("run", "archive", cwd=folder, **with_chance(0.5))
    assert b"{0.5000}" in members_of(folder / ARCHIVE)[MACROS]


def test_every_kind_of_function_is_asked_again(tmp_path):
    rules = """\
import os
knob = lambda name: int(os.getenv(name.upper()))
payoff = lambda score: score + knob("payoff")
belief = lambda score: score * knob("belief")
rival = lambda game, turn, score: knob("rival")
mine = lambda game, turn, score: knob("mine")
"""
    own = "{name: a, python: 'rules.py:mine'}, {name: b, optimal_for: {payoff: 'rules.py:belief'}}"
    rest = f"payoff: 'rules.py:payoff', opponent: 'rules.py:rival', strategies: [{own}]"
    study(tmp_path, rules, f"turns: 1, max_coins: 2, p_heads: 1, {rest}")
    knobs = dict.fromkeys(["PAYOFF", "BELIEF", "RIVAL", "MINE"], "1")
    coingame("run", SUMMARY, cwd=tmp_path, env=knobs)
    for name in knobs:
        done = coingame("run", SUMMARY, "--", "-n", cwd=tmp_path, env=knobs | {name: "0"})
        assert f"rules.py:{name.lower()} gives other answers" in done.stdout


def test_a_compiled_module_is_watched(tmp_path):
    source = """\
#include <Python.h>
static struct PyModuleDef about = {PyModuleDef_HEAD_INIT, "fast"};
PyMODINIT_FUNC PyInit_fast(void) {
    PyObject *module = PyModule_Create(&about);
    PyModule_AddIntConstant(module, "percent", PERCENT);
    return module;
}
"""
    study(tmp_path, giving("fast.percent / 100", "fast"), "turns: 1", OWN)
    (tmp_path / "fast.c").write_text(source)
    for percent in 25, 75:
        options = f"-DPERCENT={percent}", f"-I{sysconfig.get_path('include')}", "-o", "fast.so"
        call(["cc", "-shared", "-fPIC", "fast.c", *options], tmp_path)
        coingame("run", MACROS, cwd=tmp_path)
        assert f"{{0.{percent}00}}" in (tmp_path / MACROS).read_text()


def install(folder, name, version, code="", requires=""):
    (about := folder / f"{name}-0.dist-info").mkdir(parents=True, exist_ok=True)
    (about / "METADATA").write_text(f"Name: {name}\nVersion: {version}\n{requires}")
    (about / "top_level.txt").write_text(name)
    (folder / f"{name}.py").write_text(code)


def test_an_upgrade_redoes_what_imports_it_and_the_archive_names_what_made_each_result(tmp_path):
    site = tmp_path / "site-packages"
    how = {"env": {"PYTHONPATH": str(site)}}
    folder = study(tmp_path / "study", giving("odds.P", "odds"), "turns: 1", OWN)
    install(site, "odds", "1", "from base import P", "Requires-Dist: base>=1")
    install(site, "base", "1", "P = 0.25")
    coingame("run", cwd=folder, **how)
    install(site, "base", "2", "P = 0.750")
    coingame("run", cwd=folder, **how)
    assert "{0.7500}" in (folder / MACROS).read_text()
    coingame("run", "archive", cwd=folder, **how)
    manifest = json.loads(members_of(folder / ARCHIVE)["coingame.json"])
    assert (manifest["versions"]["base"], manifest["versions"]["odds"]) == ("1 and 2", "1")
    old, new = manifest["made_with"]["base"].values()
    assert SUMMARY in old and SUMMARY not in new and MACROS in new


def test_a_file_that_a_function_of_rows_reads_is_named_as_not_archived(tmp_path):
    (turns := tmp_path / "turns.txt").write_text("2")
    rules = f"rows = lambda: [{{'turns': open('{turns}').read()}}]"
    folder = study(tmp_path / "study", rules, "rows: 'rules.py:rows'")
    assert coingame("run", SUMMARY, cwd=folder).stderr.endswith(f"folder:\n  {turns}\n")


def test_an_edit_during_a_run_reaches_no_code_and_stops_it_if_it_is_to_data(tmp_path):
    editing = "import os\nif 'COINGAME_FOLDER' in os.environ:\n    open('{}', 'w').write('0.75')\n"
    study(tmp_path, editing.format("rules.py") + giving("0.25"), more=OWN)
    assert values(tmp_path, MACROS) == [0.25] and "{0.2500}" in (tmp_path / MACROS).read_text()
    study(tmp_path, editing.format("p.txt") + giving("open('p.txt').read()"), more="files: p.txt")
    (tmp_path / "p.txt").write_text("0.25")
    said = coingame("run", SUMMARY, cwd=tmp_path, status=1).stderr
    assert "p.txt was changed during the run" in said


def test_reading_a_result_by_its_path_is_refused(tmp_path):
    study(tmp_path, giving("len(open('results/g/summary.csv').read())"), "turns: 1", OWN)
    assert "may yet remake" in coingame("run", MACROS, cwd=tmp_path, status=2).stderr


def test_an_output_is_the_same_in_a_whole_run_alone_and_under_plain_snakemake(tmp_path):
    rules = """\
import matplotlib, numpy as np
def numbers(results):
    x = np.random.default_rng(0).random(10**6)
    return {"rocket": int("rocket" in matplotlib.colormaps), "sum": repr(float(x @ x))}
"""
    made = []
    for name, command in ("whole", ["run"]), ("alone", ["run", MACROS]), ("plain", None):
        folder = study(tmp_path / name, rules, "turns: 1, draw: [scores]", OWN)
        how = {"cwd": folder, "env": {"OPENBLAS_NUM_THREADS": "2"}}
        if name == "whole":  # With one core, and this priority, the figure is drawn first.
            command += ["--cores", 1, "--", "--prioritize", "figures/g/scores.png"]
        coingame(*command, **how) if command else call([*SNAKEMAKE, MACROS, "--cores", 2], **how)
        made.append(outputs(folder, "n.tex"))
    assert made[0] == made[1] == made[2] and b"Rocket}{0}" in made[0][MACROS]


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize(
    ("file", "old", "new", "words"),
    [
        ("config.yaml", "turns: 1", "turns: 2", "its config"),
        ("config.yaml", "turns: 1", "turns: [", "its config"),
        ("rules.py", "1 - chance()", "1.0 - chance()", "its config, or a file"),
        ("p.txt", "25", "75", "p.txt has changed"),
    ],
)
def test_loading_a_folder_warns_of_an_edit_since_the_run(tmp_path, file, old, new, words):
    edit(study(tmp_path, giving("open('p.txt').read()")) / "config.yaml", "{g: ", "{h: {}, g: ")
    (tmp_path / "p.txt").write_text("0.25")
    coingame("run", "check", "--config", "seed=3", cwd=tmp_path)
    edit(tmp_path / "config.yaml", "games: 0", "games: 0.0  # None.")
    edit(tmp_path / "rules.py", "import os", "import os  # Why.")
    assert load(tmp_path)["g"].summary.value[0] == 0.25
    edit(tmp_path / file, old, new)
    with pytest.warns(UserWarning, match=words):
        assert load(tmp_path)["g"].summary.value[0] == 0.25
    assert new == "turns: [" or len(load(tmp_path)["h"].summary) == 2


@pytest.mark.parametrize("path", ["parent", "parent.parent"])
def test_a_copy_of_a_project_follows_its_own_data(tmp_path, path):
    rules = giving(f"(pathlib.Path(__file__).resolve().{path} / 'p.txt').read_text()", "pathlib")
    study(tmp_path / "a/study", f"{rules}# Run it with ~/bin/coingame.", "turns: 1", OWN)
    file = "p.txt" if "parent.parent" in path else "study/p.txt"
    (tmp_path / "a" / file).write_text("0.75")
    coingame("run", MACROS, cwd=tmp_path / "a/study")
    folder = shutil.copytree(tmp_path / "a", tmp_path / "b") / "study"
    assert is_up_to_date(folder, MACROS)
    (tmp_path / "b" / file).write_text("0.25")
    coingame("run", MACROS, cwd=folder)
    assert "{0.2500}" in (folder / MACROS).read_text()


def test_moving_a_project_that_resolves_its_own_path_redoes_nothing(tmp_path):
    read = "(pathlib.Path(__file__).resolve().parent / 'p').read_text()"
    folder = study(tmp_path / "here/study", giving(read, "pathlib"))
    (folder / "p").write_text("0.25")
    assert values(folder) == [0.25]
    assert is_up_to_date(folder.parent.rename(tmp_path / "there") / "study")


def test_a_file_that_is_read_and_then_written_back_is_watched(tmp_path):
    study(tmp_path, "P = open('p').read()\nopen('p', 'w').write(P)\n" + giving("P", "csv"))
    for p in 0.75, 0.25:
        (tmp_path / "p").write_text(str(p))
        assert values(tmp_path) == [p]
    assert is_up_to_date(tmp_path)


def test_a_file_that_is_only_saved_is_not_taken_for_a_read(tmp_path):
    rules = """\
import sqlite3, tempfile
def numbers(results):
    (summary := results["g"].summary[["value"]]).to_parquet("s.parquet")
    summary.to_sql("s", sqlite3.connect("s.db"), if_exists="append")
    with tempfile.TemporaryDirectory() as folder:
        summary.to_parquet(f"{folder}/s")
        return {"size": len(open(f"{folder}/s", "rb").read())}
"""
    study(tmp_path, rules, "turns: 1", OWN)
    coingame("run", MACROS, cwd=tmp_path)
    assert "not archived" not in coingame("run", "archive", cwd=tmp_path).stderr
    assert is_up_to_date(tmp_path, MACROS)


def test_loading_a_folder_warns_of_an_edit_to_what_its_rows_were_made_from(tmp_path):
    study(tmp_path, "rows = lambda: [{'turns': open('t').read()}]", "rows: 'rules.py:rows'")
    (tmp_path / "t").write_text("1")
    coingame("run", SUMMARY, cwd=tmp_path)
    (tmp_path / "t").write_text("2")
    with pytest.warns(UserWarning, match="has changed"):
        assert set(load(tmp_path)["g"].summary.turns) == {1}


def test_a_folder_that_is_only_named_is_not_read(tmp_path):
    (tmp_path / "home").mkdir()
    (tmp_path / "home/diary.csv").write_text("private")
    folder = study(tmp_path / "study", giving("len(os.path.expanduser('~'))"), "turns: 1", OWN)
    said = coingame("run", MACROS, cwd=folder, env={"HOME": str(tmp_path / "home")}).stderr
    assert "diary" not in said and "not archived" not in said
