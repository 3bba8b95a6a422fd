"""A table of games as it was published, with columns that the study does not use."""

import json
from fractions import Fraction

import pytest

from coingame import InputError
from coingame._run.plan import Plan
from coingame._study.config import load
from support import configured

RULES = """\
def moves(score, win):
    return {"go": {1: win, -1: 1 - win}}"""
TABLE = """\
Made-up standings
Rk,Team,Games,Seed,Score,Playoffs,,Form,Form,"Win, %",win,Notes
1,Owls,30,2,71,yes,@,W,L,55%,0.6,#N/A
2,Foxes,30,1,64,no,,Form,W,45%,0.4,Average
"""


@pytest.fixture
def planned(tmp_path):
    (tmp_path / "r.py").write_text(RULES)

    def plan(text=TABLE, **settings):
        (tmp_path / "t.csv").write_text(text)
        experiment = {"rows": "t.csv", "named_by": "team", "moves": "r.py:moves"} | settings
        configured(tmp_path, json.dumps({"experiments": {"e": experiment}}))
        return Plan(load(tmp_path / "config.yaml"), tmp_path).experiments["e"]

    return plan


def wins(plan):
    return [float(game.parameters["win"]) for game in plan.table.games]


def test_unused_columns_are_left_out_with_one_note(planned):
    plan = planned()
    assert plan.table.names == {"team": ["Owls", "Foxes"]} and wins(plan) == [0.6, 0.4]
    (note,) = plan.notes()
    assert "Rk; Games; Seed; Score; Playoffs; column 7; Form; column 9; Win, %; Notes." in note


def test_columns_chooses_and_renames_and_reads_nothing_else(planned):
    text = TABLE.replace("Notes", "turns")
    plan = planned(text, columns={"win": "win, %", "turns": "Games"})
    assert wins(plan) == [0.55, 0.45] and plan.table.games[0].turns == 30
    assert not list(plan.notes())
    renamed = planned(text, named_by="club", columns={"club": "Team", "win": "Win, %"})
    assert renamed.table.names == {"club": ["Owls", "Foxes"]}
    assert renamed.table.games[0].turns == 10


def test_a_heading_is_no_slip_for_a_parameter_that_the_experiment_sets(planned):
    assert wins(planned("team,win,Targets\nOwls,0.6,80\n", target=2)) == [0.6]


def test_a_column_may_serve_only_as_an_estimate(planned):
    guess = {"name": "guess", "optimal_for": {"parameters": {"win": "win_hat"}}}
    plan = planned("team,win,win_hat\nOwls,0.6,0.3\n", strategies=[guess])
    assert plan.table.games[0].parameters["win_hat"] == Fraction(3, 10)
    with pytest.raises(InputError, match=r"'guess'.*'win_hat' is no number, parameter or column"):
        planned("team,win\nOwls,0.6\n", strategies=[guess])


@pytest.mark.parametrize(
    ("text", "settings", "message"),
    [
        ("team,win,head_strat\na,0.5,1\n", {}, "'head_strat'.*did you mean 'head_start'"),
        ("team,wins\na,0.5\n", {}, "'wins'.*did you mean 'win'"),
        ("team,win,payof\na,0.5,r.py:moves\n", {}, "did you mean 'payoff'"),
        ("team,win,\na,0,55\n", {}, "column 3 has no heading"),
        ("rank,team,win\n1,a,0.5\n2024,,\n", {}, "row 3: it may be a heading"),
        ("team,win,notes\na,7\n", {}, "row 2: it has fewer cells"),
        ("rank,team,win\n1,a,0.5\nTotal,b,0.4\n", {}, "row 3: 'Total' looks like"),
        (TABLE, {"columns": {"win": "Win %"}}, "no such column; did you mean 'Win, %'"),
        (TABLE, {"columns": {"wine": "Win, %"}}, "names it; did you mean 'win'"),
        (TABLE, {"columns": {"win": "Form"}}, "two columns are headed 'Form'"),
        (TABLE, {"columns": {"win": "Rk", "turns": "rk"}}, "the same heading"),
    ],
)
def test_a_slip_is_still_refused(planned, text, settings, message):
    with pytest.raises(InputError, match=message):
        planned(text, **settings)


@pytest.mark.parametrize("turns", [3, "unlimited"])
def test_the_plan_names_the_row_whose_chances_do_not_sum_to_one(planned, tmp_path, turns):
    (tmp_path / "s.py").write_text(
        "def sets(score, won, lost):\n"
        "    return {'go': {1: won, -1: lost}} if abs(score) < 3 else {}\n"
    )
    rows = [f"t{n},0.{n},0.{100 - n}\n" for n in range(30, 70)]
    rows[17] = "Hares,0.47,0.52999\n"
    with pytest.raises(InputError, match=r"row 19 \(Hares\).*lost=0.52999.* sum to 0.99999,"):
        planned("team,won,lost\n" + "".join(rows), moves="s.py:sets", turns=turns)


def test_planning_many_games_asks_little_more_than_planning_a_few(planned, tmp_path):
    (tmp_path / "c.py").write_text(
        "def moves(turn, score, win):\n"
        f"    open({str(tmp_path / 'calls')!r}, 'a').write('.')\n"
        "    return {n: {n: win, -n: 1 - win} for n in range(1, 9)}\n"
    )

    def calls(count):
        (tmp_path / "calls").write_text("")
        rows = "".join(f"t{n},{n + 1}/1000\n" for n in range(count))
        planned(f"team,win\n{rows}", moves="c.py:moves", turns=40)
        return len((tmp_path / "calls").read_text())

    assert 486 < calls(486) < 3 * calls(3)
