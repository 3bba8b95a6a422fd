"""examples/paper is run once, and then read, joined, compared, compiled and verified."""

import math
import re
import shutil
from fractions import Fraction

import duckdb
import pandas as pd
import pytest

import oracle
from archives import members_of, repacked
from coingame import Game, load
from coingame._cli.comparing import compare_with_rerun, diff
from coingame._results.markup import read_macros
from support import ROOT, call, coingame, edit

ARCHIVE = "results/archive.crate.zip"
pytestmark = pytest.mark.filterwarnings("error::UserWarning")


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    folder = tmp_path_factory.mktemp("paper")
    for name in "config.yaml", "paper.py", "paper.tex":
        shutil.copy(ROOT / "examples/paper" / name, folder)
    coingame("run", "archive", "--config", "games=0", "--config", "figures={dpi: 30}", cwd=folder)
    return folder


def test_its_archive_is_redone_in_full(folder):
    said = coingame("verify", folder / ARCHIVE, "--rerun", "--trust-python").stdout
    assert re.search(r"The rerun matches 8 tables, \d+ text files, 2 figures", said)


def test_its_break_even_rates_are_the_oracles(folder):
    table = load(folder).tables["break_even"].set_index("turns")
    assert table.equals(load(folder / ARCHIVE).tables["break_even"].set_index("turns"))
    for turns, cap in (1, 10), (2, 5), (2, 10), (5, 2), (5, 5):
        rate = Fraction(table.loc[turns, f"cap {cap}"]).limit_denominator(turns)
        games = (
            Game(turns=turns, max_coins=cap, opponent_rate=rate + nudge / Fraction(1000))
            for nudge in (-1, 1)
        )
        below, above = (oracle.solver(game, "win")(1, 0)[0] for game in games)
        assert below >= Fraction(1, 2) > above


def test_its_tuned_rule_is_worth_what_it_says(folder):
    quoted = read_macros((folder / "results/quoted.tex").read_text())
    chances = {0: Fraction(1)}
    for _ in range(10):
        before, chances = chances, {}
        for score, chance in before.items():
            coins = min(10, math.ceil(Fraction(quoted["QuotedBoldness"]) * max(0, 6 - score)))
            for change, p in oracle.flips(coins, Fraction(1, 2)).items():
                chances[score + change] = chances.get(score + change, 0) + chance * p
    value = sum(chance * oracle.worth(Game(), score) for score, chance in chances.items())
    assert quoted["QuotedTunedValue"] == f"{float(value):.4f}"


@pytest.mark.skipif(not shutil.which("pdflatex"), reason="needs pdflatex")
def test_it_compiles(folder):
    for _ in range(2):
        said = call(["pdflatex", "-halt-on-error", "paper"], folder, errors="replace").stdout
    assert "Output written" in said and "Warning" not in said


def test_the_documented_joins(folder, monkeypatch):
    page = (ROOT / "docs/publishing.md").read_text().partition("### Joins")[2]
    sql, python = re.findall(r"```\w+\n(.*?)```", page, re.DOTALL)[:2]
    monkeypatch.chdir(folder)
    exec(python, made := {})
    joins = duckdb.connect().sql(sql).df(), made["in_pandas"], made["in_polars"].to_pandas()
    for joined in joins:
        won = joined[joined.score > joined.target].groupby(made["keys"])
        assert len(joined) == len(load()["thumb"].distributions) and won.ngroups == 48
        assert list(won.probability.sum()) == pytest.approx(list(won.p_win.first()))


def test_a_game_has_one_id_in_every_experiment_and_release(folder):
    results = load(folder)
    assert set(results["article"].policies.game_id) < set(results["rates"].summary.game_id)
    released = load(ROOT / "tests/data/format-1.crate.zip")["tiny"].summary
    (same,) = results["rates"].summary.merge(released[:1], on="game_id").itertuples()
    assert (same.turns_x, same.max_coins_x, same.target) == (2, 2, 1)


def test_forged_outputs_of_the_users_are_caught(folder, tmp_path, capsys):
    members = members_of(folder / ARCHIVE)
    table = pd.read_parquet(folder / "results/break_even.parquet")
    members["results/break_even.parquet"] = table.replace(0.6, 0.7).to_parquet()
    for name in "results/break_even.tex", "results/quoted.tex":
        members[name] = members[name].replace(b"0.6", b"0.7")
    members["figures/tuning.pdf"] = members["figures/fair_rates.pdf"]

    def caught():
        assert compare_with_rerun(repacked(members, tmp_path, new_sums=True), folder) == 1
        differing, _, listed = capsys.readouterr().out.partition("Not compared")
        return {line.split(":")[0] for line in differing.splitlines()[1:]}, listed

    forged = {"results/break_even.parquet", "results/break_even.tex", "results/quoted.tex"}
    assert caught()[0] == forged | {"figures/tuning.pdf"}
    # Other software draws other bytes, so then that figure can only be listed.
    members["coingame.json"] = members["coingame.json"].replace(b'lib": "', b'lib": "0+')
    differing, listed = caught()
    assert differing == forged
    assert "figures/tuning.pdf" in listed and "figures/fair_rates.pdf" not in listed


def test_diff_covers_the_users_numbers(folder, tmp_path, capsys):
    assert diff(folder, folder / ARCHIVE) == 0
    assert capsys.readouterr().out.startswith("The numbers agree")
    shutil.unpack_archive(folder / ARCHIVE, tmp_path)
    edit(tmp_path / "results/quoted.tex", "Rate}{0.6}", "Rate}{0.5}")
    assert diff(folder, tmp_path) == 1
    assert r"\QuotedArticleRate 0.6 → 0.5" in capsys.readouterr().out
