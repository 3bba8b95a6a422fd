"""Strategy tables, as spreadsheets and R save them."""

import io
import re
import zipfile

import openpyxl
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from coingame import Game, InputError, evaluate
from coingame._solve.strategy_table import StrategyTable
from support import CHESS, coingame, configured

GAME = Game(turns=2, max_coins=2, opponent_rate=0)
LONG = "turn,score,move\n1,0,1\n2,-1,2\n2,1,0\n"
WIDE = "score,1,2\n1,,0\n0,1,\n-1,,2\n"
FRAME = pd.read_csv(io.StringIO(LONG))
PIVOT = FRAME.pivot(index="score", columns="turn", values="move")


def chances(content, game=GAME, default=None):
    table = StrategyTable(content.encode() if isinstance(content, str) else content, default)
    outcomes = evaluate(game, table)
    return dict(zip(outcomes.scores, outcomes.probabilities, strict=True))


def workbook(*sheets, merge=None):
    book, saved = openpyxl.Workbook(), io.BytesIO()
    for rows in sheets:
        sheet = book.create_sheet()
        for row in rows:
            sheet.append(row)
    if merge:
        sheet.merge_cells(merge)
    book.save(saved)
    return saved.getvalue()


def zipped(name, content):
    saved = io.BytesIO()
    with zipfile.ZipFile(saved, "w", zipfile.ZIP_DEFLATED) as file:
        file.writestr(name, content)
    return saved.getvalue()


ROWS = [["turn", "score", "move"], *FRAME.to_numpy().tolist()]
SAME = {
    "long": LONG,
    "wide": WIDE,
    "tabs": LONG.replace(",", "\t"),
    "semicolons and decimal commas": "sep=;\nturn;score;coins\n1;0;1,0\n2;-1;2,0\n2,0;1;0\n",
    "decimal points": "turn, score, move\n1.0, 0.0, 1.0\n2, −1, 2\n2, +1, 0\n",
    "BOM and CRLF": LONG.replace("\n", "\r\n").encode("utf-8-sig"),
    "CR": LONG.replace("\n", "\r"),
    "Excel's Unicode text": LONG.replace(",", "\t").encode("utf-16"),
    "a title": f"Stratégie,,\n,,\n{LONG},,\n\n",
    "other columns": 'Move,note,SCORE,Turn\n1,"a, b",0,1\n2,,-1,2\n0,x,1,2\n0,again,1,2\n',
    "a footnote": f"```\n{LONG}Source: me\n```\n",
    "notes on some rows": 'turn,score,move,note\n1,0,1\n2,-1,2,"all in,\nas ever"\n2,1,0\n',
    "a title like a header": f"Scores from turn 1\n{LONG}",
    "write.csv": '"","turn","score","move"\n"1",1,0,1\n"2",2,-1,2\n"3",2,1,0\n',
    "write.table": '"turn" "score" "move"\n"1" 1 0 1\n"2" 2 -1 2\n"3" 2 1 0\n',
    "write.csv2, wide": '"";"X1";"X2"\n"1";NA;0\n"0";1;NA\n"-1";NA;2\n',
    "write.table, wide": '"1"\t"2"\n"1"\tNA\t0\n"0"\t1\tNA\n"-1"\tNA\t2\n',
    "wide with a title": "Plan,2017\n\nscore \\ turn,Turn 2,Turn 1,note\n1,0,,a\n0,,1\n-1,2,\n",
    "R's reshape": '"","score","move.1","move.2"\n"1",0,1,NA\n"2",-1,NA,2\n"3",1,NA,0\n',
    "wide with trailing commas": "score,1,2\n1,,0,\n0,1,,\n-1,,2,\n",
    "wide with two header rows": "turn,1,2\nscore,,\n−1,,2\n0,1,\n+1,,0\n",
    "wide from pandas": PIVOT.to_csv(),
    "parquet": FRAME.to_parquet(),
    "parquet, wide": PIVOT.rename(columns=str).to_parquet(),
    "xlsx": workbook([["notes"]], [["My plan"], [], *ROWS]),
    "xlsx, with formulas beside it": workbook([[*ROWS[0], "x"], *([*r, "=1"] for r in ROWS[1:])]),
    "xlsx, merged": workbook([*ROWS[:3], [None, 1, 0]], merge="A3:A4"),
    "xlsx, wide": workbook(
        [[], [None, None, 1, 2], [None, 1, None, 0], [None, 0, 1], [None, -1, None, 2]]
    ),
}
REFUSED = {
    "turn 2, score 1: .* no move": LONG.replace("2,1,0\n", ""),
    "row 5: turn 2, score 1 has the move 2 here, but 0 in row 4": LONG + "2,1,2\n",
    "row 3: the move 3 is not allowed; choose from 0 to 2": LONG.replace("-1,2", "-1,3"),
    "row 2: .* turns count from 1": "turn,score,move\n0,0,1\n1,1,0\n",
    "turns count from 1": WIDE.replace("score,1,2", "score,0,1"),
    "row 2: move: '1.5' is not a whole": LONG.replace("0,1\n", "0,1.5\n"),
    "row 2: score: .* ambiguous": "turn;score;move\n1;1,000;1\n",
    "row 3: it has more cells": LONG.replace("-1,2", "-1,2,5"),
    "two columns give the move": "turn,score,move,coins\n1,0,1,2\n",
    "'2nd' may be a turn": WIDE.replace("1,2", "1,2nd", 1),
    "looks transposed": "turn,6,7\n1,1,1\n2,2,2\n",
    "row 2: it has fewer cells": "score  1  2\n1         0\n0      1  2\n-1        2\n",
    "row 2: it has more cells": "score,1,2\n1,,0,a\n0,1,,b\n-1,,2,c\n",
    "transposed": "turn,-1,0,1\n1,,1,\n2,2,,0\n",
    "no table of moves": "1,0,1\n2,-1,2\n2,1,0\n",
    "no table": "",
    "more than one sheet": workbook(ROWS, ROWS),
    "row 4: .* no saved result": workbook([*ROWS[:3], [2, 1, "=1-1"]]),
    "save it as UTF-8": f"Stratégie\n{LONG}".encode("cp1252"),
    "not UTF-8": LONG.encode("utf-16-le"),
    "row 1: .* no saved result": workbook([["score", 1, "=B1+1"], [0, 1, 1]]),
    "row 2: .* no saved result": workbook([[*ROWS[0], "state"], [1, 0, 1, "=A1"]]),
    "row 2: .* quote": 'turn,score,move,note\n1,0,1,"safe\n2,-1,2,\n2,1,0,\n',
    "row 3: .* quote": 'turn,score,move,note\n1,0,1,safe\n2,-1,2,"\n2,1,0,"\n',
    "row 3: it has fewer cells": LONG.replace("2,-1,2", "2,2"),
    "row 4: it has fewer cells": WIDE.replace("-1,,2", "-1,2"),
    "row 5: it has fewer cells": LONG + "2;0;1\n",
    "'' may be a turn": WIDE.replace("score,1,2", "score,,2"),
    "damaged": workbook(ROWS)[:900],
    "OpenDocument": zipped("mimetype", "application/vnd.oasis.opendocument.spreadsheet"),
    "Git LFS's pointer": "version https://git-lfs.github.com/spec/v1\noid sha256:0\nsize 9\n",
    "old or password-protected": b"\xd0\xcf\x11\xe0",
}


@pytest.mark.parametrize("form", SAME)
def test_each_form_gives_the_clean_result(form):
    assert chances(SAME[form]) == {-3: 0.125, -1: 0.25, 1: 0.625}


@pytest.mark.parametrize("message", REFUSED)
def test_each_fault_is_named(message):
    with pytest.raises(InputError, match=message):
        chances(REFUSED[message])


def test_a_default_fills_gaps_and_names_ignore_case():
    game = Game(turns=2, moves=CHESS)
    found = chances("turn,score,move\n1,0,Timid\n", game, default="bold")
    assert found == pytest.approx({-2: 0.055, -1: 0.495, 0: 0.045, 1: 0.405})


def played(state, cell, others=()):
    """Whether the row for `cell` is used in `state`, and any note."""
    steps = {"stay": {0: 1}, "go": {1: 1}} | {f"{s}": {(0, s): 1} for s in others}
    game = Game(turns=2, moves=lambda: steps, start_state=state)
    table = StrategyTable(f"turn;score;state;move\n1;0;{cell};go\n".encode(), "stay")
    return evaluate(game, table).mean_score == 1, table.warning()


@pytest.mark.parametrize(
    ("state", "cell"),
    [
        *(("cold", cell) for cell in ("Cold", "'cold'", "NA", "")),
        *(((1, 0), cell) for cell in ("1,0", "1 0", "[1, 0]", "(1.0, 0.0)", "TRUE, FALSE")),
        (True, "TRUE"),
        (("é", -1), "E\u0301, −1"),
        ("NA", "NA"),
        ("3", "3"),
    ],
)
def test_a_state_is_matched_as_people_spell_it(state, cell):
    assert played(state, cell) == (True, None)


@pytest.mark.parametrize(
    ("state", "cell", "others"),
    [("cold", "colder", []), ("EU", "NA", ["NA"]), ("a", "A", ["A"]), ("ab", "AB", ["Ab"])],
)
def test_a_row_for_no_position_is_not_used_and_is_named(state, cell, others):
    is_used, note = played(state, cell, others)
    assert not is_used and f"row 2 (turn 1, score 0, state {cell!r})" in note


def test_commands_name_the_file_and_the_row(tmp_path):
    own = "{name: t, table: t.csv, default: 1}"
    configured(tmp_path, f"games: 0\nexperiments: {{g: {{turns: [1, 2], strategies: [{own}]}}}}")
    run, evaluating = ["run", "results/g/summary.parquet"], ["evaluate", "t.csv", "--default", 1]
    for content, status, said in [
        (LONG + "2,100,0\n", 0, "t.csv has rows that match no position, .* row 5 "),
        (LONG + "two,0,0\n", 2, "t.csv.*row 5: turn: 'two' is not a number"),
        (REFUSED["Git LFS's pointer"], 2, r"t.csv\): this is only"),
    ]:
        (tmp_path / "t.csv").write_text(content)
        for words in run, evaluating:
            assert re.search(said, coingame(*words, cwd=tmp_path, status=status).stderr)


def test_a_workbook_that_unpacks_past_the_limit_is_refused():
    with pytest.raises(InputError, match="past the limit"):
        chances(zipped("xl/workbook.xml", b" " * (10**8 + 1)))


@settings(max_examples=250)
@given(
    st.sampled_from([LONG, WIDE]),
    st.integers(0, 40),
    st.text('0123,;"\n -.x', max_size=4),
    st.integers(0, 6),
)
def test_any_mangling_gives_a_distribution_or_an_input_error(table, at, new, cut):
    try:
        assert sum(chances(table[:at] + new + table[at + cut :]).values()) == 1
    except InputError as error:
        assert "; " in str(error)
