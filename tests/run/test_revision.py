"""A paper about twenty made-up teams, through a revision to its archive."""

import json
import random
import shutil
import sys
from pathlib import Path

import pandas as pd
import pytest
import yaml

from archives import members_of, repacked
from coingame import InputError, load, solve
from coingame._results.markup import read_macros
from coingame._study import config
from small_study import Study
from support import coingame, configured, copy_checkout, edit, table

ARCHIVE = "results/archive.crate.zip"
CONFIG = """\
games: 0
draw: []
files: [teams.csv, notes.txt, bonus.txt]
archive:
  description: What one shot is *worth*.
  authors: [A. Skip]
  include: [paper.tex, scans]
experiments:
  league: &league
    {turns: 1, target: 0.5, rows: teams.csv, named_by: team, moves: "rules.py:moves",
     strategies: [optimal, {name: guess, optimal_for: {parameters: {hit: hit_hat}}}]}
  longer: {<<: *league, turns: [2, 3]}
  alone: {turns: 1, target: 0.5, moves: "rules.py:moves", parameters: {hit: 0.5}}
  coins: {turns: [2, 3], target: 1}
outputs:
  quoted: {numbers: "paper.py:quoted", needs: [even]}
  even: {table: "paper.py:even", needs: ranking}
  ranking: {table: "paper.py:ranking"}
"""
FILES = {
    "teams.csv": "team,city,hit,hit_hat\n"
    + "".join(f"Team {n},City {n},0.{n + 20},0.{60 - n}\n" for n in range(20)),
    "notes.txt": "Teh rates are made up.",
    "bonus.txt": "0",
    "paper.tex": r"Team 7 wins \LeagueTeamSevenOptimalValue, and the best \QuotedBest."
    r"\input{results/ranking} \LeagueTeamOneNineOptimalValue % \LongerOptimalMaxValue",
    "scans/page.txt": "A page.",
    "safety.py": "SAFE = 0.3\n",
    "rules.py": """\
import numpy
from safety import SAFE

def moves(hit):
    hit += int(numpy.loadtxt("bon" + "us.txt")) / 100
    return {"shoot": {1: hit, 0: 1 - hit}, "lay up": {1: SAFE, 0: 1 - SAFE}}
""",
    "paper.py": """\
import pandas as pd
from coingame import solve

def ranking(results):
    best = results["league"].summary.query("strategy == 'optimal'").set_index("team")
    return best.sort_values(["value", "hit"], ascending=False)[["value", "hit"]]

def even(results):
    team = results.tables["ranking"].team[0]
    game = results["league"].game(team=team)
    turns = next(n for n in range(1, 9) if solve(game.replace(turns=n)).value > 0.5)
    return pd.DataFrame({"team": [team], "turns": [turns], "value": [solve(game).value]})

def quoted(results):
    return {"best": results.tables["even"].value[0], "turns": results.tables["even"].turns[0]}
""",
}


@pytest.fixture(scope="module")
def finished(tmp_path_factory):
    study = Study(configured(tmp_path_factory.mktemp("league"), CONFIG))
    copy_checkout(study.checkout)
    for name, text in FILES.items():
        (study / name).parent.mkdir(exist_ok=True)
        (study / name).write_text(text)
    study.run("archive")
    return study


@pytest.fixture
def study(finished, tmp_path):
    return finished.copied(tmp_path / "study", "coingame")


def games_solved(study):
    """In the last run."""
    logs = (study / "results/_work/logs/solve").glob("*.status")
    grids = [json.loads(log.with_suffix(".json").read_text())["params"]["shard"] for log in logs]
    return sum(shard["grid"]["rows"]["count"] for shard in grids)


def test_a_strategy_plans_with_the_estimate_and_plays_under_the_truth(finished):
    rows = table(finished.folder, "league").query("strategy == 'guess'")
    assert list(rows.value) == pytest.approx([n / 100 for n in range(20, 40)])
    assert list(rows.regret) == pytest.approx([max(0, 0.3 - n / 100) for n in range(20, 40)])


def test_outputs_build_on_each_other_and_on_the_studys_games(study):
    def quoted():
        return read_macros((study / "results/quoted.tex").read_text())

    assert quoted() == {"QuotedBest": "0.3900", "QuotedTurns": "2"}
    edit(study / "paper.py", "ascending=False", "ascending=True")
    with pytest.warns(UserWarning, match="has changed"):
        assert load(study.folder).tables["even"].team[0] == "Team 19"
    study.run("results/ranking.parquet")
    assert study.run()["own_output"] == 2 and quoted()["QuotedBest"] == "0.3000"


def test_an_output_follows_a_rule_that_no_table_shows(study):
    edit(study / "rules.py", "moves(hit):", "moves(hit, game):")
    edit(study / "rules.py", "    return", "    hit *= 1 if game.turns < 4 else 0\n    return")
    study.run("check")
    assert study.run()["own_output"] == 3


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ('ranking"}', 'ranking", needs: even}', "needs even, which is a circle|needs ranking, wh"),
        ("needs: ranking", "needs: even", "even needs even, which is a circle"),
        ("needs: ranking", "needs: rankings", "did you mean 'ranking'"),
        ("needs: ranking", "needs: quoted", "'quoted' is no table of yours"),
        ("[paper.tex, scans]", "../paper.tex", "outside the config's folder"),
        ("[paper.tex, scans]", ".", "would hold the archive"),
    ],
)
def test_needs_and_included_files_are_checked(study, old, new, message):
    edit(study.config, old, new)
    with pytest.raises(InputError, match=message):
        config.load(study.config)


@pytest.mark.filterwarnings("error")
def test_a_notebook_takes_a_game_by_its_keys_and_is_left_as_it_was(finished, monkeypatch):
    monkeypatch.syspath_prepend(finished.folder)
    monkeypatch.delitem(sys.modules, "safety", raising=False)
    monkeypatch.setattr(sys, "dont_write_bytecode", True)
    (mine := __import__("safety")).SAFE = 1
    before = Path.cwd(), random.getstate(), sys.path[:], sys.meta_path[:]
    longer = load(finished.folder)["longer"]
    game = longer.game(team="Team 15", turns=2)
    assert solve(game).value == pytest.approx(1 - 0.65**2)
    assert solve(game.replace(hit=0.1, turns=1)).value == pytest.approx(0.3)
    assert longer.game(hit=0.35, turns=2.0, coin_budget=float("nan")) == game
    assert before == (Path.cwd(), random.getstate(), sys.path, sys.meta_path)
    assert sys.modules.pop("safety") is mine and "rules" not in sys.modules
    for keys, message in [
        ({"team": "Team 15"}, "choose one by turns"),
        ({"team": "Team 15", "turns": 5}, "no game with team='Team 15', turns=5"),
        ({"team": "Team 15", "turns": 2, "hit": 0.2}, "no game with"),
        ({"teams": "Team 15"}, "did you mean 'team'"),
    ]:
        with pytest.raises(InputError, match=message):
            longer.game(**keys)


@pytest.mark.filterwarnings("ignore:.*has changed since the run")
def test_an_archive_gives_only_games_that_need_none_of_its_code(finished, tmp_path):
    members = members_of(finished / ARCHIVE)
    members["inputs/rules.py"] += f"open({str(tmp_path / 'ran')!r}, 'w')\n".encode()
    shutil.unpack_archive(archive := repacked(members, tmp_path, new_sums=True), tmp_path / "a")
    shutil.copytree(finished / "results/_work", tmp_path / "a/results/_work")
    assert load(archive)["coins"].game(turns=2).target == 1
    for path, name in (archive, "alone"), (archive, "league"), (tmp_path / "a", "alone"):
        with pytest.raises(InputError, match="never run"):
            load(path)[name].game()
    assert not (tmp_path / "ran").exists()


def test_the_archive_is_in_the_authors_words_with_their_files(finished):
    members = members_of(finished / ARCHIVE)
    citation = yaml.safe_load(members["CITATION.cff"])
    crate = {e["@id"]: e for e in json.loads(members["ro-crate-metadata.json"])["@graph"]}
    assert citation["abstract"] == crate["./"]["description"] == "What one shot is *worth*."
    assert citation["authors"] == [{"name": "A. Skip"}]
    assert "Chalkdust" not in citation["title"] + members["config.yaml"].decode()
    assert r"is \*worth\*." in (readme := members["README.md"].decode())
    assert readme.index("made with") < readme.index("Chalkdust")
    for name in "paper.tex", "scans/page.txt":
        assert members[f"inputs/{name}"].decode() == FILES[name]
    coingame("verify", finished / ARCHIVE, "--rerun", "--trust-python")


@pytest.mark.filterwarnings("error")
def test_an_included_file_makes_only_the_archive_stale(study):
    (study / "paper.tex").unlink()
    assert len(load(study.folder).tables["even"]) == 1
    assert not study.run()
    study.run("archive", status=2)
    assert "there is no paper.tex" in study.said
    (study / "paper.tex").write_text("Revised.")
    study.run("archive")
    assert members_of(study / ARCHIVE)["inputs/paper.tex"] == b"Revised."


def test_an_edit_that_no_game_reads_solves_nothing(study):
    edit(study / "notes.txt", "Teh", "The")
    edit(study / "teams.csv", "City 3", "Town 3")
    assert not study.run().keys() & {"solve", "summarise"}


def test_an_edit_to_a_listed_file_that_a_game_reads_is_redone(study):
    (study / "bonus.txt").write_text("10")
    study.run("results/alone/summary.parquet")
    assert table(study.folder, "alone").value.max() == pytest.approx(0.6)


def test_a_new_team_solves_a_few_games_and_diff_says_what_moved(finished, study):
    edit(study / "teams.csv", "Team 0,", "Newcomers,Nowhere,0.7,0.5\nTeam 0,")
    ran = study.run()
    assert ran["summarise"] == 2 and 2 <= games_solved(study) <= 6

    edit(study / "teams.csv", "0.27,", "0.37,")
    study.run()
    lines = coingame("diff", finished / ARCHIVE, study.folder, status=1).stdout.splitlines()
    assert lines[:6] == [
        "What changed:",
        "  teams.csv: 2 lines added, 1 removed",
        "Printed numbers:",
        r"  \QuotedBest 0.3900 → 0.7000",
        r"  \LeagueTeamSevenOptimalValue 0.3000 → 0.3700",
        r"  \QuotedTurns 2 → 1",
    ]
    at = lines.index("  ranking: 1 row changed, 1 row added")
    assert lines[at + 1 : at + 3] == [
        "    Team 7: value 0.3 → 0.37; hit 0.27 → 0.37",
        "    Newcomers: added; value 0.7",
    ]
    assert len(lines) <= 40 and max(map(len, lines)) <= 100

    small = {"env": {"COLUMNS": "40", "LINES": "16"}, "status": 1}
    few = coingame("diff", finished.folder, study.folder, **small).stdout.splitlines()
    assert few[:4] == lines[:4] and len(few) <= 16 and max(map(len, few)) <= 40
    assert r"  \LeagueTeamSevenOptimalValue 0.3000 →…" in few
    every = coingame("diff", finished.folder, study.folder, "--all", **small).stdout
    assert f"--all prints {len(every.splitlines()) - len(few) + 1} more lines" in few[-1]


def test_new_names_alone_are_no_difference(finished, study):
    edit(study / "teams.csv", "Team 19", "Champions")
    edit(study / "paper.py", '{"best"', '{"highest"')
    edit(study / "paper.py", '"turns": [turns]', '"shots": [turns]')
    edit(study / "paper.py", ".turns[0]", ".shots[0]")
    edit(study / "paper.py", "def quoted", "def said")
    edit(study.config, "py:quoted", "py:said")
    for old, new in ("longer:", "later:"), ("name: guess", "name: hunch"), ("quoted: {", "said: {"):
        edit(study.config, old, new)
    study.run()
    said = coingame("diff", finished / ARCHIVE, study.folder).stdout
    assert "renamed Team 19 → Champions" in said and "The numbers agree" in said
    assert "renamed turns → shots" in said and r"\QuotedBest → \SaidHighest" in said
    assert r"\LeagueTeamOneNineOptimalValue is cited, but is no longer defined" in said
    assert pd.read_parquet(study / "results/ranking.parquet").team[0] == "Champions"


def test_a_table_that_is_only_printed_otherwise_has_moved(finished, study):
    edit(study / "paper.py", '[["value", "hit"]]', '[["value", "hit"]].style.format("{:.1f}")')
    said = " ".join(coingame("diff", finished / ARCHIVE, study.folder).stdout.split())
    assert "may be out of date" in said and "`coingame run` makes it again" in said
    study.run()
    said = coingame("diff", finished / ARCHIVE, study.folder, status=1).stdout
    assert "Printed numbers:\n  ranking: 20 rows changed" in said and "value 0.3900 → 0.4;" in said


def test_a_pdf_that_was_compiled_before_the_last_edit_gets_a_note(study):
    edit(study.config, "paper.tex, scans", "paper.tex, paper.pdf")
    for is_old in False, True:
        (study / ("paper.tex" if is_old else "paper.pdf")).write_text("Newer.")
        study.run("archive")
        assert ("paper.pdf is older than paper.tex" in study.said) == is_old


def test_drawing_the_figures_quotes_no_table_that_it_left_stale(study):
    edit(study.config, "{hit: 0.5}", "{hit: 0.6}")
    edit(study.config, "target: 1}", "target: 1, draw: curves}")
    study.run("figures")
    assert "0.5000" not in study.said and "results/alone/summary.parquet" in study.said
