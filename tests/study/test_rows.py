"""Lists of games: how they are read, refused and sharded."""

import itertools
import json
import runpy
from fractions import Fraction

import pandas as pd
import pytest

from coingame import Game, InputError
from coingame._run.plan import Plan
from coingame._study.config import load
from support import configured

RULES = """\
import itertools
import pandas as pd

calls = itertools.count(1)
ROWS = [{"team": "Å & B", "turns": 3, "p_heads": 0.55}, {"team": "007", "turns": 2}]

def yielded():
    yield from ROWS

def framed():
    return pd.DataFrame(ROWS).set_index("team")

def reused():
    row = {}
    for row["turns"] in 2, 3:
        yield row

def fickle():
    return [{"turns": next(calls)}]

def cash(score):
    return score

def shots(skill):
    return {"shoot": {1: skill, 0: 1 - skill}}

def by_team(team):
    return {"go": {len(team): 1}}

def react(game, turn, score):
    return 1
"""
CSV = "team,turns,p_heads\nÅ & B,3,0.55\n007,2,\n"
TEAMS = {"team": ["Å & B", "007"]}
GAMES = [Game(turns=3, p_heads=Fraction(11, 20)), Game(turns=2)]


@pytest.fixture
def planned(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "rules.py").write_text(RULES, "utf-8")

    def plan(text=None, **experiment):
        if text is not None:
            (tmp_path / "rows.csv").write_text(text, "utf-8")
        experiment = {"rows": "rows.csv"} | experiment
        config = {"experiments": {"e": {k: v for k, v in experiment.items() if v is not None}}}
        configured(tmp_path, json.dumps(config))
        return Plan(load(tmp_path / "config.yaml"), tmp_path).experiments["e"]

    return plan


@pytest.mark.parametrize(
    "text",
    [
        CSV,
        "\ufeffMade-up teams\r\n\r\nTeam; Turns ;P heads\r\nÅ & B;3;0,55\r\n007;2;NA\r\n;;\r\n",
        ",team,turns,p_heads\n0,Å & B,3.0,55%\n1,007,2.0,\n",
        "p_heads\tteam\tturns\n11/20\tÅ & B\t3\n\t007\t2\n",
    ],
)
def test_a_file_as_people_save_it(planned, text):
    plan = planned(text, named_by="team")
    assert plan.table.names == TEAMS and list(plan.grid.games()) == GAMES


@pytest.mark.parametrize("rows", ["t.xlsx", "t.parquet", "rules.py:yielded", "rules.py:framed", 0])
def test_each_source_gives_the_same_games(planned, rows):
    listed = [{"team": "Å & B", "turns": 3, "p_heads": 0.55}, {"team": "007", "turns": 2}]
    pd.DataFrame(listed).to_excel("t.xlsx", index=False)
    pd.DataFrame(listed).to_parquet("t.parquet")
    plan = planned(rows=rows or listed, named_by=["team"])
    assert plan.table.names == TEAMS and list(plan.grid.games()) == GAMES


def test_each_row_is_played_at_each_value_of_the_other_axes(planned):
    games = planned("turns\n3\n2\n3\n", max_coins=[4, 5]).grid.games()
    assert [(game.turns, game.max_coins) for game in games] == [(3, 4), (3, 5), (2, 4), (2, 5)]


def test_rows_are_repeats_only_if_all_their_games_are(planned):
    assert [game.turns for game in planned(rows="rules.py:reused").grid.games()] == [2, 3]
    plan = planned(rows=[{"target": 4}, {}, {"opponent_rate": 0.5}], turns=[2, 4, 8])
    assert [game.target for game in plan.grid.games()] == [4, 4, 4, 1, 2, 4]
    assert any("leaves out 1" in note for note in plan.notes())
    assert plan.info.rules_differ
    assert "target" not in plan.info.sizes


def test_dates_and_short_floats_are_read_as_they_show(planned):
    frame = pd.DataFrame({"day": pd.to_datetime(["2020-01-02"]), "p_heads": 0.3})
    frame.astype({"p_heads": "float32"}).to_parquet("t.parquet")
    table = planned(rows="t.parquet", named_by="day").table
    assert table.names == {"day": ["2020-01-02"]} and table.games == [Game(p_heads="3/10")]


def test_no_curve_joins_rows_whose_function_takes_their_name(planned):
    plan = planned("team,turns\na,2\nbb,3\n", named_by="team", moves="rules.py:by_team", games=0)
    assert list(plan.figures) == ["by_name"]


def test_a_function_gets_the_columns_that_it_names(planned):
    (game,) = planned("skill\n0.25\n", moves="rules.py:shots").grid.games()
    assert game.parameters == {"skill": Fraction(1, 4)}
    (game,) = planned("team\nOslo\n", moves="rules.py:by_team", named_by="team").grid.games()
    assert game.parameters == {"team": "Oslo"}


@pytest.mark.parametrize(
    ("text", "settings", "message"),
    [
        ("turns,max_coin\n3,4\n", {}, "column 'max_coin'.*named_by.*did you mean 'max_coins'"),
        ("turns\n3\n", {"turns": 4}, "column 'turns': the experiment sets this too"),
        ("turns,p_heads\n3,0.5\n4,high\n", {}, "row 3, column p_heads"),
        ("min_coins,max_coins\n1,2\n3,2\n", {}, r"row 3: min_coins \(3\) is above"),
        ("turns,skill\n3,\n", {"moves": "rules.py:shots"}, "row 2, column skill: it is empty"),
        ("turns,turns\n3,4\n", {}, "two columns are headed"),
        ("turns\n", {}, "there are none"),
        ("a,b\n1,2\n", {}, "no heading is a parameter"),
        ("turns\n3\n", {"named_by": "team"}, "named_by has 'team', but there is no such column"),
        ("team,turns\n,3\n", {"named_by": "team"}, "row 2, column team: it is empty"),
        ("team,turns\na,3\na,4\n", {"named_by": "team"}, "rows 2 and 3 are different games"),
        ("turns,opponent\n3,gone.py:f\n", {}, "row 2, column opponent.*names no function"),
        (None, {"rows": [{"turns": [1, 2]}]}, "row 1, column turns: a row is one game"),
        (None, {"rows": "rules.py:fickle"}, "other rows when asked again"),
        (None, {"rows": None, "named_by": "team"}, "add rows"),
        (None, {"rows": None, "parameters": {"team": ["Oslo", "Bergen"]}}, "named_by"),
        (None, {"rows": None, "opponent": ["optimal", {"0": 1}]}, "give a row to each"),
        (None, {"rows": None, "max_coins": "2 * turns"}, "tie one parameter to another"),
        (None, {"rows": "rules.py:shots"}, "takes no arguments"),
        ("team,turns\nA,3\n\nSource: me\n", {"named_by": "team"}, "row 4.*footnote"),
        ("skill\n1.5\n", {"moves": "rules.py:shots"}, "skill=1.5"),
        (None, {"rows": None, "seed": [1, 2]}, "seed: expected one number"),
        (None, {"rows": None, "draw": ["polcy"]}, "did you mean 'policy'"),
    ],
)
def test_a_fault_is_named_with_its_place_and_fix(planned, text, settings, message):
    with pytest.raises(InputError, match=message):
        planned(text, **settings)


def test_python_that_only_a_cell_names_is_known_to_the_config(planned, tmp_path):
    planned("turns,opponent\n3,rules.py:react\n")
    assert "rules.py:react" in [
        file.reference for file in load(tmp_path / "config.yaml").user_files
    ]


def sweep(*more):
    games = [*itertools.product(range(1, 31), range(1, 21), range(10)), *more]
    return "turns,max_coins,target\n" + "".join("{},{},{}\n".format(*game) for game in games)


def test_a_new_row_changes_one_shard_and_their_order_none(planned):
    before, after = planned(sweep()).shards, planned(sweep((7, 3, 11))).shards
    assert len(before) > 3 and len(before.keys() - after.keys()) == 1
    header, *lines = sweep().splitlines(keepends=True)
    assert planned("".join([header, *reversed(lines)])).shards.keys() == before.keys()


def test_rows_that_share_a_costly_pass_share_a_shard(planned):
    rows = [{"max_coins": cap, "target": n} for cap in range(90, 98) for n in range(4)]
    shards = planned(rows=rows, turns=1000, games=0).shards.values()
    caps = [cap for shard in shards for cap in shard.work.grid.values("max_coins")]
    assert len(shards) > 1 and sorted(caps) == list(range(90, 98))


@pytest.mark.parametrize(
    ("text", "named_by", "drawn"),
    [
        ("turns,max_coins\n2,2\n4,4\n8,8\n", None, {"curves", "gain"}),
        ("n,turns,max_coins\na,2,2\nb,4,4\nc,8,8\n", "n", {"by_name", "curves", "gain"}),
        ("n,turns,max_coins\na,2,5\nb,4,9\nc,8,1\n", "n", {"by_name"}),
    ],
)
def test_only_rows_that_vary_along_a_number_get_curves(planned, text, named_by, drawn):
    assert set(planned(text, named_by=named_by, games=0).figures) == drawn


@pytest.mark.parametrize("source", ["r.py:rows", "r.py:dicts", "rows.parquet"])
def test_a_float32_is_read_as_it_prints(tmp_path, source):
    (tmp_path / "r.py").write_text("""\
import numpy as np, pandas as pd
rate = pd.Series([0.7, None], dtype="float32")
TYPES = dict(p_heads="float32[pyarrow]", draw_value="Float32", point_value="category")
columns = {name: rate.astype(kind) for name, kind in TYPES.items()}
rows = lambda: pd.DataFrame(columns).assign(opponent_rate=rate, turns=10)
dicts = lambda: [dict.fromkeys([*TYPES, "opponent_rate"], np.float32(0.7)), {}]
""")
    runpy.run_path(tmp_path / "r.py")["rows"]().to_parquet(tmp_path / "rows.parquet")
    configured(tmp_path, f"experiments: {{a: {{rows: '{source}'}}}}")
    games = Plan(load(tmp_path / "config.yaml"), tmp_path).experiments["a"].table.games
    names = "p_heads", "draw_value", "point_value", "opponent_rate"
    assert games == [Game(**dict.fromkeys(names, "0.7")), Game()]
