"""examples/curling and examples/pig, run whole, against plain value iteration."""

import re
import runpy
import shutil
from collections import defaultdict

import pandas as pd
import pytest

from coingame import load
from coingame._results.markup import read_macros
from support import ROOT, coingame, edit, outputs, table

ARCHIVE = "results/archive.crate.zip"
CURLING = runpy.run_path(str(ROOT / "examples/curling/curling.py"))


def iterated(moves, is_theirs, paid, starts):
    """Each position's value and its moves' values. `moves` leads to whole positions."""
    listed, waiting, value = {}, list(starts), defaultdict(float)
    while waiting:
        if (here := waiting.pop()) not in listed:
            listed[here] = moves(*here)
            waiting += (there for outcomes in listed[here].values() for there in outcomes)
    change = 1
    while change > 1e-14:
        change, worths = 0, {}
        for here, options in listed.items():
            worths[here] = {
                m: sum(p * value[o] for o, p in by.items()) for m, by in options.items()
            }
            side = min if is_theirs(*here) else max
            new = side(worths[here].values()) if options else paid(*here)
            change, value[here] = max(change, abs(new - value[here])), new
    return value, worths


def curling(two, steal, starts):
    def moves(lead, *state):
        options = CURLING["moves"](lead, *state, two, steal).items()
        return {m: {(lead + c, *s): float(p) for (c, s), p in by.items()} for m, by in options}

    return iterated(moves, lambda *p: CURLING["mover"](*p[2:]), lambda lead, *_: lead > 0, starts)


def copied(name, tmp_path_factory):
    folder = shutil.copytree(ROOT / "examples" / name, tmp_path_factory.mktemp(name) / "study")
    edit(folder / "config.yaml", "figures:", "figures:\n  dpi: 30")
    return folder


@pytest.fixture(scope="module")
def match(tmp_path_factory):
    coingame("run", "archive", cwd=(folder := copied("curling", tmp_path_factory)))
    return folder


@pytest.fixture(scope="module")
def pig(tmp_path_factory):
    """To 30, which is far quicker. test_endless.py has the game to 100."""
    folder = copied("pig", tmp_path_factory)
    edit(folder / "pig.py", "GOAL = 100", "GOAL = 30")
    edit(folder / "config.yaml", "    chart:", "    paths: 50\n    chart:")
    edit(folder / "config.yaml", "[0, 30, 60]", "[0, 25]")
    coingame("run", cwd=folder)
    return folder


def test_each_team_has_its_value_with_and_without_the_hammer(match):
    rows = table(match, "teams").query("strategy == 'optimal'")
    assert list(rows.start_hammer) == ["them", "us"] * 3 and rows.turns.isna().all()
    for row in rows.itertuples():
        start = 0, 4, row.start_hammer, "empty"
        assert row.value == pytest.approx(curling(row.two, row.steal, [start])[0][start], abs=1e-11)


def test_the_coachs_chart(match):
    charts = load(match / ARCHIVE)["coach"].chart
    assert len(charts) == 3 * 6 * 7 * 2 and not charts.by_opponent.any()
    assert set(charts.game_id) == set(table(match, "coach").game_id)
    for (two, steal), rows in charts.groupby(["two", "steal"]):
        places = list(rows[["score", "left", "hammer", "house"]].itertuples(index=False, name=None))
        value, worths = curling(two, steal, places)
        assert list(rows.value) == pytest.approx([value[place] for place in places], abs=1e-11)
        played = map(dict.get, map(worths.get, places), rows.move_name)
        assert list(played) == pytest.approx(list(rows.value), abs=1e-11)
    assert len(load(match / ARCHIVE)["coach"].figure("chart").axes) == 6


def test_the_guide_says_what_the_run_finds(match):
    rows = table(match, "even").set_index("strategy")
    figures = *rows.value[["optimal", "by the book"]], rows.worst_value["by the book"]
    said = re.findall(r"\d\d\.\d\d%", (ROOT / "docs/two-sides.md").read_text())
    assert said == [f"{figure:.2%}" for figure in figures]
    level = table(match, "coach", "chart").query("score == 0 and left == 2 and house == 'clean'")
    assert set(level.move_name) == {"blank"}


@pytest.mark.parametrize(("study", "name"), [("match", "even"), ("pig", "pig")])
def test_regret_and_length_split_over_visits(study, name, request):
    results = load(request.getfixturevalue(study))[name]
    summary, policies = results.summary.set_index("strategy"), results.policies
    assert summary.regret.max() > 1e-3 and policies.visits.max() > 1 - 1e-12
    assert policies[["turn", "reach_probability"]].isna().all(axis=None)
    regrets = policies.groupby("strategy").regret.sum()
    assert regrets.to_dict() == pytest.approx(summary.regret.to_dict(), abs=1e-12)
    assert list(summary.sim_mean_turns) == pytest.approx(list(summary.mean_turns), rel=0.01)


def test_pigs_chart_and_paths(pig):
    rules = runpy.run_path(str(pig / "pig.py"))

    def moves(*state):
        return {m: {s: p for (_, s), p in by.items()} for m, by in rules["moves"](*state).items()}

    rows = table(pig, "pig", "chart")
    states = list(rows[["who", "bank", "rival", "pot"]].itertuples(index=False, name=None))
    value, _ = iterated(moves, lambda who, *_: who, lambda who, *_: 1 - who, states)
    assert list(rows.value) == pytest.approx([value[state] for state in states], abs=1e-11)
    assert list(rows.move.isna()) == list(rows.bank + rows.pot >= 30)
    paths = table(pig, "pig", "paths")
    assert list(paths.by_opponent) == list(paths.who == 1)
    assert list(paths.move_number) == list(paths.groupby(["strategy", "path"]).cumcount() + 1)


def test_nothing_speaks_of_a_last_turn_a_target_or_coins(pig):
    made = outputs(pig)
    assert {name for name in made if name.startswith("figures/")} == {
        "figures/pig/chart.png",
        "figures/pig/strategies.png",
    }
    page = re.sub(r"(?s)<(style|pre).*?</\1>|<[^>]+>", "", made["results/report.html"].decode())
    words = " ".join(page.split())
    for sentence in "There is no last turn.", "Whoever has the die moves", "has no explorer":
        assert sentence in words
    assert not re.search(r"(?i)\bcoins?\b|target|P\(win\)|final score|\bdraw", words)
    macros = read_macros(made["results/pig/numbers.tex"].decode())
    assert "PigOptimalMeanTurns" in macros
    assert not [name for name in macros if re.search("PigTurns|Target|Coins|Win|Rate|Sd", name)]


def test_policy_csv_is_a_strategy(pig, tmp_path):
    rows = pd.read_csv(pig / "results/pig/policy.csv").drop(columns="state")
    rows.assign(move=rows.move.where(rows.pot < 20, "hold").where(rows.pot >= 20, "roll")).to_csv(
        tmp_path / "twenty.csv"
    )
    game = ["--turns=unlimited", "--start-state={who: 0, bank: 0, rival: 0, pot: 0}"]
    game += ["--moves=pig.py:moves", "--mover=pig.py:mover", "--payoff=pig.py:won"]
    said = coingame("evaluate", tmp_path / "twenty.csv", *game, cwd=pig).stdout
    assert f"{table(pig, 'pig').value[0]:.10g}" in said


def test_a_revision_redoes_only_the_chart_and_diff_and_verify_follow(match, tmp_path):
    folder = shutil.copytree(match, tmp_path / "study")
    coingame("verify", folder / ARCHIVE, "--rerun", "--trust-python")
    before = {file: file.stat().st_mtime_ns for file in folder.glob("results/_work/store/*")}
    edit(folder / "config.yaml", "to: 6}", "to: 7}")
    coingame("run", "check", cwd=folder)
    assert all(file.stat().st_mtime_ns == date for file, date in before.items())
    said = coingame("diff", folder / ARCHIVE, folder, status=1).stdout
    assert "coach/chart: 42 rows added" in said and "summary" not in said
