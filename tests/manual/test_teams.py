"""examples/teams, run whole: named rows in every output, and what a reader can do with them."""

import re
import shutil
from fractions import Fraction
from functools import cache

import pytest

from archives import members_of
from coingame import load
from coingame._results.markup import read_macros
from support import ROOT, coingame, configured, edit, outputs, table

ARCHIVE = "results/archive.crate.zip"


@pytest.fixture(scope="module")
def finished(tmp_path_factory):
    folder = shutil.copytree(ROOT / "examples/teams", tmp_path_factory.mktemp("teams") / "study")
    edit(folder / "config.yaml", "experiments:", "games: 500\nfigures: {dpi: 30}\nexperiments:")
    coingame("run", "archive", cwd=folder)
    return folder


@pytest.fixture
def folder(finished, tmp_path):
    return shutil.copytree(finished, tmp_path / "study")


def by_definition(turns, lead, two, three):
    replies = {0: Fraction("0.55"), 2: Fraction("0.3"), 3: Fraction("0.15")}

    @cache
    def value(left, lead):
        if not left:
            return (lead > 0) + Fraction(lead == 0, 2)
        return max(
            sum(
                q * (p * value(left - 1, lead + points - r) + (1 - p) * value(left - 1, lead - r))
                for r, q in replies.items()
            )
            for points, p in ((2, Fraction(two[:-1]) / 100), (3, Fraction(three[:-1]) / 100))
        )

    return float(value(int(turns), int(lead)))


def values_in(folder):
    rows = (line.split(",") for line in (folder / "teams.csv").read_text().splitlines()[2:])
    return {name: by_definition(*cells) for name, _, *cells, _ in rows}


def best(folder, experiment, name):
    return table(folder, experiment).query("strategy == 'optimal'").set_index(name).value.to_dict()


def test_each_name_has_its_own_games_value_in_every_table(finished):
    expected = values_in(finished)
    assert list(best(finished, "teams", "team")) == list(expected)
    assert best(finished, "teams", "team") == pytest.approx(expected, rel=1e-12)
    scores = table(finished, "teams", "distributions").query("strategy == 'optimal'")
    worth = scores.probability * ((scores.score > 0) + (scores.score == 0) / 2)
    assert worth.groupby(scores.team).sum().to_dict() == pytest.approx(expected, rel=1e-12)
    published = {"article": 0.5055970736, "scarce coins": 0.3928476482, "a rival": 0.4823651437}
    assert best(finished, "variants", "variant") == pytest.approx(published)


def test_names_reach_the_listings_macros_and_report(finished):
    shown = f"{values_in(finished)['Dunmore & Lea']:.4f}"
    texts = {name: data.decode(errors="replace") for name, data in outputs(finished).items()}
    assert f"Dunmore \\& Lea & optimal & {shown}" in texts["results/teams/summary.tex"]
    macros = read_macros(texts["results/teams/numbers.tex"])
    assert macros["TeamsDunmoreLeaOptimalValue"] == shown
    assert macros["TeamsDunmoreLeaTurns"] == "8" and "TeamsTurns" not in macros
    assert "Dunmore &amp; Lea" in texts["results/report.html"]


def test_only_the_figures_asked_for_are_drawn(finished):
    drawn = {name.removeprefix("figures/") for name in outputs(finished) if "figures/" in name}
    assert drawn == {"teams/by_name.png", "variants/by_name.png", "square/curves.png"}


def test_the_archive_has_the_rows_and_reruns(finished):
    assert "inputs/teams.csv" in members_of(finished / ARCHIVE)
    coingame("verify", finished / ARCHIVE, "--rerun", "--trust-python")


def test_edited_rows_are_redone_and_diff_follows_them_by_name(finished, folder):
    before = set(folder.glob("results/_work/store/*.solutions"))
    edit(folder / "teams.csv", "Eastgate,South,15,0", "Fenwick,,3,1,50%,30%,30%\nEastgate,,15,1")
    edit(folder / "teams.csv", "Castle Hill", "Castleton")
    coingame("run", "check", cwd=folder)
    assert best(folder, "teams", "team") == pytest.approx(expected := values_in(folder))
    assert len(set(folder.glob("results/_work/store/*.solutions")) - before) <= 2
    said = coingame("diff", finished, folder, status=1).stdout
    assert f"Fenwick, optimal: added; value {expected['Fenwick']:.4g}" in said
    assert re.search("Eastgate, optimal: value .*; head_start 0 → 1", said)
    assert "renamed Castle Hill → Castleton" in said and "dropped" not in said


def test_diff_passes_a_rename_and_shows_values_after_an_edit(finished, folder):
    edit(folder / "config.yaml", "  teams:", "  clubs:")
    coingame("run", "check", cwd=folder)
    said = coingame("diff", finished, folder).stdout
    assert "renamed teams → clubs" in said and "config" not in said

    edit(folder / "basketball.py", "{3: three", "{4: three")
    edit(
        folder / "config.yaml",
        "    p_heads:",
        "    strategies: [optimal, all_in, stop_at_target]\n    p_heads:",
    )
    coingame("run", "check", cwd=folder)
    said = coingame("diff", finished, folder, status=1, env={"COLUMNS": "80"}).stdout
    was, now = best(finished, "teams", "team"), best(folder, "clubs", "team")
    assert "basketball.py: 1 line added, 1 removed" in said
    assert any(f"{team}, optimal: value {was[team]:.4g} → {now[team]:.4g}" in said for team in was)
    added = table(folder, "square").query("strategy == 'stop_at_target'").value.iloc[0]
    assert f"stop_at_target: added; value {added:.4g}" in said


def test_a_reader_extends_the_archive_and_only_their_own_edit_is_set_aside(finished, tmp_path):
    shutil.unpack_archive(finished / ARCHIVE, tmp_path)
    assert "## Extend it" in (tmp_path / "README.md").read_text()
    edit(tmp_path / "config.yaml", "experiments:", "experiments:\n  mine: {turns: 2}")
    edit(tmp_path / "results/teams/summary.md", "Eastgate", "My note")
    coingame("run", cwd=tmp_path)
    assert [path.name for path in tmp_path.rglob("*.edited-*")] == ["summary.edited-1.md"]
    assert sorted(load(tmp_path)) == ["mine", "square", "teams", "variants"]
    assert table(tmp_path, "teams").equals(table(finished, "teams"))


@pytest.mark.parametrize("turns", ["4", "[3, 4]"])
def test_diff_goes_by_a_rows_name_before_its_game(tmp_path, turns):
    for side, (low, high) in ("a", (0.4, 0.5)), ("b", (0.5, 0.6)):
        rows = f"[{{coin: low, p_heads: {low}}}, {{coin: high, p_heads: {high}}}]"
        config = f"e: {{rows: {rows}, named_by: coin, turns: {turns}, strategies: optimal}}"
        more = ", new: {turns: 1}" * (side == "b")
        folder = configured(tmp_path / side, f"games: 0\nexperiments: {{{config}{more}}}")
        coingame("run", "check", cwd=folder)
    said = coingame("diff", "a", "b", cwd=tmp_path, status=1).stdout
    for was, now in zip(*(table(tmp_path / side, "e").value for side in "ab"), strict=True):
        assert f"value {was:.4g} → {now:.4g}" in said
    assert "renamed" not in said and "dropped" not in said and "new/summary: added" in said
