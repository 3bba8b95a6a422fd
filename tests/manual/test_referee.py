"""Mixed strategies, optimal_for, opponents' functions and paths, from the config to the archive."""

import html
import runpy
import shutil

import pandas as pd
import pytest

from coingame import Game, load, simulate
from support import ROOT, coingame, configured, edit, table

ARCHIVE = "results/archive.crate.zip"
SMALL = """\
games: 200
figures: {dpi: 30}
experiments:
  g:
    turns: [2, 3]
    max_coins: 2
    head_start: -1
    opponent: "own.py:rival"
    strategies:
      - {name: mixed, python: "own.py:mixed"}
      - {name: misled, optimal_for: {opponent: "other.py:bold"}}
      - {name: unwary, optimal_for: {opponent: null}}
    policies: true
    paths: 30
"""
OWN = "rival = lambda game, turn, score: 1\nmixed = lambda game, turn, score: {0: 0.25, 2: 0.75}\n"


@pytest.fixture(scope="module")
def example(tmp_path_factory):
    folder = tmp_path_factory.mktemp("referee")
    shutil.copytree(ROOT / "examples/referee", folder, dirs_exist_ok=True)
    coingame("run", "--config", "figures={dpi: 30}", cwd=folder)
    return folder


@pytest.fixture(scope="module")
def small(tmp_path_factory):
    folder = configured(tmp_path_factory.mktemp("small"), SMALL)
    (folder / "own.py").write_text(OWN)
    (folder / "other.py").write_text("bold = lambda game, turn, score: 2\n")
    coingame("run", "archive", cwd=folder)
    return folder


@pytest.mark.parametrize(
    ("experiment", "row", "column", "known"),
    [
        ("randomising", "strategy == 'hedging'", "value", "0.4982732967"),
        ("wrong_bias", "strategy == 'as if fair' and p_heads == 0.45", "value", "0.2203717197"),
        ("wrong_bias", "strategy == 'as if fair' and p_heads == 0.55", "value", "0.8063837046"),
        ("reacting", "strategy == 'optimal'", "value", "0.5076293794"),
        ("exploited", "strategy == 'all_in'", "worst_value", "0.4040606079"),
    ],
)
def test_the_docs_give_what_the_example_computes(example, experiment, row, column, known):
    assert f"{table(example, experiment).query(row)[column].item():.10f}" == known
    assert known in (ROOT / "docs/published.md").read_text()


def test_the_coins_flipped_and_the_first_move(example):
    tables = load(example).tables
    assert round(tables["first_move"].value.max(), 10) == 0.5055970736
    assert (
        round(tables["coins_flipped"].set_index("strategy")["exact mean"]["optimal"], 4) == 64.5075
    )
    listing = (example / "results/coins_flipped.md").read_text()
    assert listing in (ROOT / "docs/your-question.md").read_text()


def test_the_workflow_keeps_the_paths_that_python_does(example):
    hedge = runpy.run_path(str(example / "players.py"))["hedge"]
    hedge.__name__ = "hedging"
    paths = load(example)["randomising"].paths
    for name, strategy in ("optimal", "optimal"), ("hedging", hedge):
        expected = simulate(Game(), strategy, games=1, seed=2017, paths=2000).paths
        pd.testing.assert_frame_equal(
            paths[paths.strategy == name].reset_index(drop=True), expected
        )


def test_the_report_and_the_listings_give_both_values_and_describe_both_sides(example):
    report = " ".join(html.unescape((example / "results/report.html").read_text()).split())
    for said in "Flip 10 coins when behind", "with equal chance", "does not exploit":
        assert said in report
    for text in (
        report,
        *(
            (example / "results/exploited" / name).read_text()
            for name in ("summary.md", "summary.tex", "summary.csv", "numbers.tex")
        ),
    ):
        assert "0.4143" in text and ("0.4041" in text or "0.40406" in text)
    assert table(example, "reacting").worst_value.isna().all()


def test_an_archive_holds_every_function_and_runs_again_to_the_same_paths(small):
    pd.testing.assert_frame_equal(load(small / ARCHIVE)["g"].paths, table(small, "g", "paths"))
    coingame("verify", small / ARCHIVE, "--rerun", "--trust-python")


def test_an_edit_to_a_mix_or_to_the_other_games_opponent_is_redone_and_shown(small, tmp_path):
    shutil.copytree(small, folder := tmp_path / "edited")
    edit(folder / "own.py", "0.25, 2: 0.75", "0.5, 2: 0.5")
    edit(folder / "other.py", ": 2", ": 0")
    coingame("run", "check", "--config", "games=0", cwd=folder)
    before, after = table(small, "g"), table(folder, "g")
    assert list(before.game_id) == list(after.game_id)
    assert set(after.strategy[before.value != after.value]) == {"mixed", "misled"}
    said = coingame("diff", small / ARCHIVE, folder, "--all", status=1).stdout
    assert "move 2 → 0" in said and "next_score" in said


def test_a_games_paths_depend_on_neither_the_grid_nor_the_sample(small, tmp_path):
    shutil.copytree(small, folder := tmp_path / "edited")
    coingame(
        "run", "check", "--config", "games=0", "--config", "experiments={g: {turns: 3}}", cwd=folder
    )
    expected = table(small, "g", "paths").query("turns == 3").reset_index(drop=True)
    pd.testing.assert_frame_equal(table(folder, "g", "paths"), expected)
