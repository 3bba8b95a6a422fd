"""A line of a file becomes a game only if it is plainly one."""

import io
import json

import openpyxl
import pytest
import xlsxwriter
from openpyxl.styles import Font

from archives import members_of, repacked
from coingame import InputError
from coingame._study.config import load
from coingame._study.rows import game_table
from support import configured

HEADER, OWLS, FOXES = ["team", "turns", "max_coins"], ["Owls", 2, 5], ["Foxes", 4, 7]
GAMES = [("Owls", 2, 5), ("Foxes", 4, 7)]


@pytest.fixture
def games(tmp_path):
    def games(content, named_by="team"):
        (tmp_path / "rows").write_bytes(content.encode() if isinstance(content, str) else content)
        experiment = {"rows": "rows"} | ({"named_by": named_by} if named_by else {})
        configured(tmp_path, json.dumps({"experiments": {"e": experiment}}))
        table = game_table(load(tmp_path / "config.yaml").experiments["e"])
        names = table.names.get(named_by, [""] * len(table.games))
        return [(name, g.turns, g.max_coins) for name, g in zip(names, table.games, strict=True)]

    return games


def csv(between="", after=""):
    return f"team,turns,max_coins\nOwls,2,5\n{between}\nFoxes,4,7\n{after}\n"


def by_openpyxl(*rows, edit=lambda sheet: None):
    book, saved = openpyxl.Workbook(), io.BytesIO()
    for row in rows:
        book.active.append(row)
    edit(book.active)
    book.save(saved)
    return saved.getvalue()


def by_xlsxwriter(edit, calculation="auto"):
    saved = io.BytesIO()
    with xlsxwriter.Workbook(saved) as book:
        book.set_calc_mode(calculation)
        sheet = book.add_worksheet()
        for index, row in enumerate([HEADER, OWLS, FOXES]):
            sheet.write_row(index, 0, row)
        edit(sheet)
    return saved.getvalue()


@pytest.fixture
def by_excel(tmp_path):
    """Excel saves each formula's result, and does not ask for it to be worked out again."""

    def by_excel(edit):
        parts = members_of(io.BytesIO(by_xlsxwriter(edit)))
        parts["xl/workbook.xml"] = parts["xl/workbook.xml"].replace(b' fullCalcOnLoad="1"', b"")
        return repacked(parts, tmp_path).read_bytes()

    return by_excel


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_unicode_is_read(games, encoding):
    assert games("team,turns,max_coins\nСпартак,2,5\n".encode(encoding)) == [("Спартак", 2, 5)]


@pytest.mark.parametrize("encoding", ["cp1251", "koi8-r", "shift-jis", "utf-16-le", "utf-32"])
def test_other_encodings_are_refused(games, encoding):
    with pytest.raises(InputError, match="save it as UTF-8"):
        games("team,turns\nСпартак,2\n".encode(encoding))


@pytest.mark.parametrize(
    "rest",
    [
        "",
        "\n5,Owls\n6,Bears\n",
        '\n5,"Owls"\n6,"Bears"\n',
        '\n5,Owls"\n6,Bears\n',
        pytest.param("\n5,Owls" * 30_000, id="past the longest cell"),
    ],
)
def test_an_unclosed_quote_is_refused_at_its_row(games, rest):
    with pytest.raises(InputError, match="row 3: it has a quote"):
        games(f'turns,team\n3,Hens\n4,"Foxes{rest}')


@pytest.mark.parametrize(
    ("cell", "name"),
    [
        ('"Owls, the"  ', "Owls, the"),
        ('"Barn\nOwls"', "Barn Owls"),
        ('"""Big"" Owls"', '"Big" Owls'),
        ('The "Owls"', 'The "Owls"'),
        *((name, name) for name in ["Average", "Total Football", "Zero sum", "#1 seed"]),
    ],
)
def test_a_name_is_kept(games, cell, name):
    assert games(csv().replace("Owls", cell)) == [(name, 2, 5), GAMES[1]]


@pytest.mark.parametrize(
    "text",
    [
        csv().replace("max_coins", "max_coins,,"),
        csv().replace(",", "  "),
        '"Best" teams\n' + csv(),
        "Games by team and turns and max_coins and target\n" + csv(),
        "team,turns,Limits\n" + csv(),
    ],
)
def test_what_is_plain_is_read(games, text):
    assert games(text) == GAMES


def test_a_game_that_was_sorted_above_the_header_is_not_taken_for_a_title(games):
    with pytest.raises(InputError, match="row 1: it may be a game"):
        games("Hens,3,6\n" + csv())
    assert games("Season,2024\n" + csv()) == GAMES


@pytest.mark.parametrize("line", ["Hens,6,12", "Hens,3,6", "All Blacks,5,5", "Hens,3,6\nEmus,3,6"])
def test_a_game_that_sums_up_the_others_by_chance_is_played(games, line):
    assert games(csv(after=line))[2][0] == line.split(",")[0]


@pytest.mark.parametrize(
    "text",
    [
        "team,turns\nLa Liga,38\nSerie A,38\nAll stars,38\n",
        "team,turns,p_heads\nOwls,10,1/2\nFoxes,12,3/5\nAll Blacks,11,2/3\n",
        "team,p_heads\nFrance,0.55\nIreland,0.62\nAll Blacks,0.6\nItaly,0.3\n",
        "team,turns\npoor,5\nfair,10\nabove average,15\nexpert,20\n",
        "team,turns,p_heads\nA,10,0.52\nB,12,0.47\nC,9,0.55\nD,14,0.44\nE,11,0.5\n",
        "team,turns,coin_budget\na,10,50\nb,20,100\nc,30,150\nd,60,300\n",
        "team,turns,p_heads\na,2,0.4\nb,4,0.4\nc,2,0.6\nd,4,0.6\ncentre,3,0.5\n",
        csv().replace("Foxes", "All teams,6,12\nFoxes"),
    ],
)
def test_a_designed_sweep_is_no_total(games, text):
    assert len(games(text)) == len(text.split()) - text.count(" ") - 1


def test_a_total_with_no_name_is_refused(games):
    with pytest.raises(InputError, match="row 6: it has the total"):
        games("turns,max_coins\n10,5\n12,7\n8,4\n14,8\n44,24\n", None)


def test_blank_cells_take_their_defaults(games):
    assert games(csv("Hens,NA,"))[1] == ("Hens", 10, 10)
    assert games("turns,max_coins\n3,\n,4\nNA,5\n", None) == [("", 3, 10), ("", 10, 4), ("", 10, 5)]
    assert games("team\nOwls\nFoxes\n") == [("Owls", 10, 10), ("Foxes", 10, 10)]


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ("Hens,5", "fewer cells"),
        ("2nd division", "fewer cells"),
        *((line, "heading") for line in ["North division", "North,,", "2024,,", ",North,"]),
        *((line, "looks like") for line in ["```", "---,,", "# Hens,3,3", "#N/A,3,3"]),
        *((f"{label},6,12", "total") for label in ["Total", "TOTAL:", "North total", "Sum (2)"]),
        ("team,turns,max_coins", "heading"),
    ],
)
def test_a_line_that_may_be_no_game_is_refused(games, line, cause):
    for number, text in (3, csv(between=line)), (5, csv(after=line)):
        with pytest.raises(InputError, match=f"row {number}: .*{cause}"):
            games(text)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (csv(after="Average,3,6"), "row 5: 'Average'"),
        (csv(after="League average,3,6\nMax,4,6\nMin,2,5"), "row 5: 'League average'"),
        (csv(after="Total of all teams,6,1"), "row 5: 'Total of all teams'"),
        (csv(after="Gesamtergebnis,6,12"), "row 5: .* a total"),
        (csv(after="All teams,3,6"), "row 5: it has the total"),
        (csv(after="North average,3,6\nHens,9,9"), "row 5: it has the total"),
        (csv("Hens,3,3\nEmus,1,1", after="合計,10,16"), "row 6: it has the total"),
        (csv("Hens,3,3\nEmus,1,1", after="Durchschnitt,2.5,16"), "row 6: it has the total"),
        (csv("Hens,4,3", after="Moyenne,3.33,5"), "row 5: it has the total"),
        (csv().replace("Owls", "All teams,6,12\nOwls"), "row 2: it has the total"),
        ("team,turns,max_coins\n1,2,5\n2024,,\n2,4,7\n", "row 3: .* heading"),
        ("turns,team\n2,Owls\n,North\n4,Foxes\n", "row 3: .* heading"),
        *((f"team\nOwls\n{line}\nFoxes\n", "row 3") for line in ["```", "team", "Total"]),
        ("team,turns\nHens,3\n\n" + csv(), "row 4: it has more cells"),
        ("team,p_heads,\nOwls,0,55\n", "column 3 has no heading"),
    ],
)
def test_other_doubtful_layouts_are_refused(games, text, message):
    with pytest.raises(InputError, match=message):
        games(text)


@pytest.mark.parametrize("place", ["A3", "B3"])
def test_a_formula_is_read_only_if_it_has_been_worked_out(games, by_excel, place):
    def edit(sheet):
        sheet.write_formula(place, "=B2*2")

    for content in [
        by_xlsxwriter(edit),
        by_xlsxwriter(edit, "manual"),
        by_openpyxl(HEADER, OWLS, FOXES, edit=lambda sheet: sheet.__setitem__(place, "=B2*2")),
    ]:
        with pytest.raises(InputError, match="row 3: it has a formula with no saved result"):
            games(content)
    result = {"A3": "Foxes", "B3": 4}[place]
    assert games(by_excel(lambda sheet: sheet.write_formula(place, "=Z1", None, result))) == GAMES


def test_a_workbook_is_read_as_it_shows(games):
    def clutter(sheet):
        copy = sheet.parent.copy_worksheet(sheet)
        copy.sheet_state, copy["B3"] = "hidden", 9
        sheet.parent.move_sheet(copy, -1)
        sheet["L1048576"].font = Font(bold=True)

    assert games(by_openpyxl(["=TODAY()"], HEADER, OWLS, FOXES, edit=clutter)) == GAMES


def test_a_row_that_a_workbook_sets_apart_is_refused(games, by_excel):
    def table(sheet):
        columns = [{"header": heading} for heading in HEADER]
        sheet.add_table("A1:C4", {"columns": columns, "total_row": True})
        sheet.write_row("A4", ["Ergebnis", 6, 12])

    def average(sheet):
        sheet.write("A4", "League")
        sheet.write_formula("B4", "=ROUND(AVERAGE(B2:B3),0)", None, 3)

    def hidden(sheet):
        sheet.write_row("A4", ["Hens", 3, 3])
        sheet.set_row(3, options={"hidden": True})

    for edit in table, average, hidden:
        with pytest.raises(InputError, match="row 4: it is hidden, or sums up other rows"):
            games(by_excel(edit))
