"""Text tables and macros: what they print, that LaTeX takes them, and how they are compared."""

import csv
import io
import json
import re
import shutil
from fractions import Fraction
from types import SimpleNamespace

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from coingame import InputError
from coingame._publish.macros import experiment_macros, output_macros, possible_macros
from coingame._publish.own_tables import as_table, unmark_arithmetic, with_row_numbers
from coingame._reading.scalars import from_spreadsheet
from coingame._results.compare import Comparison
from coingame._results.listings import summary_texts, table_texts
from coingame._results.markup import latex, latex_table, read_macros
from coingame._results.tables import TABLES
from coingame._study.description import Description
from support import ROOT, call

FIGURES = {"value": 0.25, "p_win": 0.25, "p_draw": 0.0, "mean_score": -1.5, "regret": 2e-5}
pytestmark = pytest.mark.filterwarnings("error::UserWarning")


@pytest.fixture
def summary(tmp_path):
    def written(**columns):
        given = {"turns": 3, "strategy": ["optimal"], **FIGURES, "sim_p_win": None} | columns
        absent = {name: None for name, _, _ in TABLES["summary"] if name not in given}
        table = pa.Table.from_pandas(
            pd.DataFrame(given | absent | {"ties_settled": True} | columns)
        )
        path = tmp_path / f"{len(list(tmp_path.iterdir()))}.parquet"
        pq.write_table(
            table.replace_schema_metadata({"coingame.parameters": json.dumps(["k"])}), path
        )
        return path

    return written


@pytest.fixture
def as_texts(tmp_path):
    def listed(frame):
        pq.write_table(as_table(frame), tmp_path / "own.parquet")
        return table_texts(tmp_path / "own.parquet")

    return listed


def compared(old, new, name, behind=()):
    """The differences between two versions of a file. `behind` has the floats that it prints."""
    table = pd.DataFrame({"value": behind}, dtype=float).assign(game_id="").to_parquet()
    files = [{"results/g/summary.parquet": table, name: data} for data in (old, new)]
    runs = (SimpleNamespace(files=each, read=each.get, section=lambda _: {}) for each in files)
    return Comparison(*runs, is_strict=True).differences([name], [name]).get(name, [])


def revised(before, after):
    """What `diff` finds between two versions of an author's table."""
    runs = []
    for frame in before, after:
        pq.write_table(as_table(frame), file := io.BytesIO())
        files = {"results/own.parquet": file.getvalue()}
        runs.append(SimpleNamespace(files=files, read=files.get, section=lambda _: {}))
    return Comparison(*runs).differences(files, files).get("results/own.parquet", [])


@pytest.mark.parametrize("order", [["rank", "team", "value"], ["value", "team", "rank"]])
def test_an_authors_rows_match_by_their_names_wherever_those_stand(order):
    before = pd.DataFrame({"rank": [1, 2], "team": ["Owls", "Bats"], "value": [0.6, 0.5]})
    after = pd.DataFrame({"rank": [1, 2], "team": ["Cats", "Owls"], "value": [0.7, 0.6]})
    assert revised(*(with_row_numbers(frame[order]) for frame in (before, after))) == [
        "1 row changed, 1 row dropped, 1 row added",
        "Owls: rank 1 → 2",
        "Bats: dropped; value 0.5",
        "Cats: added; value 0.7",
    ]


def test_a_number_in_a_heading_or_a_caption_is_a_printed_number():
    def frame(heading="At 0.5"):
        return pd.DataFrame({heading: [1.5]}, index=["Owls"])

    assert revised(frame(), frame("At 0.6")) == ["columns dropped (At 0.5), columns added (At 0.6)"]
    assert not revised(frame("Even"), frame("Level"))
    first, mended, moved = (frame().style.set_caption(c) for c in ["Teh 4", "The 4", "The 5"])
    assert not revised(first, mended)
    assert revised(mended, moved) == ["caption 'The 4' → 'The 5'"]


def test_parameters_are_decimals_in_print_and_no_dates_in_a_spreadsheet(summary):
    texts = summary_texts(
        summary(
            strategy="optimal",
            p_heads=[0.425, 0.5],
            p_heads_exact=["17/40", "1/2"],
            coin_budget=[5, 6],
            k=[-1 / 3, 0.5],
            k_exact=["-1/3", "1/2"],
        )
    )
    assert r"0.425 & 5 & \ensuremath{-1/3} & optimal & 0.2500" in texts["tex"]
    assert texts["md"].startswith("| p heads | coin budget | k | strategy |")
    assert "| 0.5 | 6 | 1/2 | optimal |" in texts["md"]
    assert [row["k_exact"] for row in csv.DictReader(io.StringIO(texts["csv"]))] == [
        "'-1/3",
        "'1/2",
    ]


@pytest.mark.parametrize(
    ("rates", "targets", "heading"),
    [("0 1 0 1", "0 1 0 2", "opponent rate"), ("1 2 1/2 1", "1 2 1 2", "target")],
)
def test_of_rate_and_target_the_one_that_was_swept_is_listed(summary, rates, targets, heading):
    exact = {"opponent_rate_exact": rates.split(), "target_exact": targets.split()}
    path = summary(turns=[1, 1, 2, 2], strategy="optimal", opponent_rate=0, target=0, **exact)
    assert summary_texts(path)["md"].startswith(f"| turns | {heading} | strategy |")


def test_macros_cover_every_parameter(summary):
    path = summary(point_value=1e-5, point_value_exact="1/100000", k=1 / 3, k_exact="1/3")
    macros = read_macros(experiment_macros("G", path))
    assert (macros["GPointValue"], macros["GPointValueDecimal"]) == ("1/100000", "0.00001")
    assert (macros["GK"], macros["GOptimalRegret"]) == ("1/3", "2.00e-05")
    assert "GKDecimal" not in macros


def test_unsettled_ties_are_marked(summary):
    for settled in True, False:
        path = summary(strategy=["all_in", "optimal"], ties_settled=[True, settled])
        warned = re.findall(r"false tie.* of (\w+)", experiment_macros("G", path))
        assert warned == ([] if settled else ["GOptimal"])
        assert summary_texts(path)["md"].endswith(" | no |\n") != settled


def test_only_macros_that_would_collide_are_renamed(summary):
    strategies = {"A": ["b_x", "y"], "AB": ["x", "y"]}
    paths = {prefix: summary(strategy=names) for prefix, names in strategies.items()}
    shared = set.intersection(
        *(
            possible_macros(p, Description({}, p, {"turns": 1}, names, []), {})
            for p, names in strategies.items()
        )
    )
    a, b = (read_macros(experiment_macros(prefix, paths[prefix], shared)) for prefix in paths)
    assert not a.keys() & b.keys() and len(a) == len(b) == 11
    assert "AYValue" in a and "ABYValue" in b and "ABXValue" not in a | b

    def own(name, numbers):
        return read_macros(output_macros(name, numbers, ["a", "a_c"], {"a": paths["A"]}))

    with pytest.warns(UserWarning, match=r"\\A(YValue|CRate)X") as caught:
        mine = own("a", {"y_value": 1, "c_rate": 2, "cost": 3})
    assert len(caught) == 2 and len(mine) == 3 and "ACost" in mine
    assert not mine.keys() & (a | own("a_c", {"rate": 4})).keys()


def test_numbers_of_every_kind_become_macros():
    numbers = {
        "count": (np.int64(12), "12"),
        "float": (np.float32(-0.5), "-0.5000"),
        "third": (Fraction(1, 3), "1/3"),
        "decimal": (Fraction(17, 40), "0.425"),
        "long": (Fraction(2**99 + 1, 2**100), "0.5000"),
        "grouped": (f"{12500:,}", "12,500"),
        "huge": (1e30, "1.00e+30"),
        "chosen": ("51%", r"51\%"),
    }
    text = output_macros("q", {key: number for key, (number, _) in numbers.items()}, ["q"], {})
    assert read_macros(text) == {f"Q{key.title()}": shown for key, (_, shown) in numbers.items()}
    for bad in float("nan"), None, "best", [1]:
        with pytest.raises(InputError, match="'rate': "):
            output_macros("q", {"rate": bad}, ["q"], {})


def test_a_frame_of_any_shape_keeps_its_labels(as_texts):
    frame = pd.DataFrame({"turns": [1, 1, 2], "cap": [5, 6, 5], "rate": [Fraction(1, 4), 0.5, 1]})
    pivot = frame.pivot(index="turns", columns="cap", values="rate")
    assert as_table(pivot).to_pydict() == {"turns": [1, 2], "5": [0.25, 1], "6": [0.5, None]}
    assert as_texts(pivot)["csv"] == "turns,5,6\n1,0.25,0.5\n2,1.0,\n"
    for index in ["turns"], ["turns", "cap"]:
        assert as_table(frame.set_index(index, drop=False)) == as_table(frame)
    assert as_table(frame.set_index(["turns", frame.cap])) == as_table(frame)
    counts = as_table(frame.groupby("turns").agg({"turns": "count"}))
    assert counts.to_pydict() == {"turns (index)": [1, 2], "turns": [2, 1]}
    with pytest.raises(InputError, match="two columns named 'turns'; rename"):
        as_table(frame[["turns", "turns"]])
    binned = frame.groupby(pd.cut(frame.turns, [0, 2]), observed=True).agg({"cap": ["min", "max"]})
    assert as_table(binned).to_pylist() == [{"turns": "(0, 2]", "cap min": 5, "cap max": 6}]
    assert as_texts(frame[:0])["md"].startswith("| turns | cap | rate |")
    assert as_texts(pd.DataFrame({"=a": [1, "b\nc|"]}))["md"].endswith("| b c\\| |\n")
    with pytest.raises(InputError, match="return a pandas DataFrame"):
        as_table(None)


def test_bins_are_kept_beside_the_column_that_they_are_of():
    frame = pd.DataFrame({"value": [0.25, 0.5, 0.75], "regret": [1, 2, 4]})
    means = frame.groupby(pd.cut(frame.value, [0, 0.5, 1]), observed=True)[["value", "regret"]]
    assert as_table(means.mean()).to_pydict() == {
        "value (index)": ["(0.0, 0.5]", "(0.5, 1.0]"],
        "value": [0.375, 0.75],
        "regret": [1.5, 4],
    }


@pytest.mark.parametrize(
    ("expression", "labels"),
    [
        ("ours[ours.v > 1]", None),
        ("ours.sort_values('v').tail(2)", None),
        ("ours.loc[ours.groupby('k').v.idxmax()]", None),
        ("ours.groupby('k').tail(1).v", None),
        ("pd.concat([ours[1:2], ours[2:]])", None),
        ("ours.merge(ours, on='k').sort_values('v_y')", None),
        ("pd.concat([theirs, theirs])", None),
        ("theirs[theirs.v > 1]", [0, 2]),
        ("pd.DataFrame({'v': [1, 2, 3]}, index=[10, 20, 30])", [10, 20, 30]),
        ("pd.Series({2: 0.7, 0: 0.1, 1: 0.2})", [2, 0, 1]),
        ("ours.set_axis(range(1, 4))", [1, 2, 3]),
        ("ours.set_axis(ours.index + 1)", [1, 2, 3]),
        ("ours[1:].set_axis(10 * ours.index[1:])", [10, 20]),
        ("ours.groupby(ours.k.to_numpy() - 5).v.sum()", [0, 1]),
        ("pd.Series({0: 0.1, 1: 0.2, 2: 0.7})", [0, 1, 2]),
        ("pd.DataFrame(theirs.to_dict())", None),
        ("theirs.sort_values('k')", None),
        ("ours.set_index('v').rename_axis(None)", [3, 1, 2]),
        ("ours.groupby('k').sum().rename_axis(None)", [5, 6]),
    ],
)
def test_labels_are_kept_and_row_numbers_are_not(expression, labels):
    theirs = pa.table({"k": [5, 5, 6], "v": [3, 1, 2]}).to_pandas()
    unmark_arithmetic()
    frame = eval(expression, {"pd": pd, "ours": with_row_numbers(theirs), "theirs": theirs})
    assert as_table(frame).to_pydict().get("index") == labels


def test_marked_row_numbers_act_as_plain_ones():
    plain = pd.DataFrame({"k": [5, 5, 6], "v": [3, 1, 2]})
    for use in (
        lambda f: f.reset_index(),
        lambda f: f[f.v > 1].reset_index().merge(plain.reset_index(), on="index"),
        lambda f: pd.concat([f, plain], axis=1, keys=["a", "b"]),
        lambda f: f.join(plain[1:].add_prefix("other_")),
        lambda f: f.loc[0].to_frame(f.v.idxmin()),
        lambda f: f.stack().unstack(0),
    ):
        marked = use(with_row_numbers(plain))
        assert marked.to_csv() == use(plain).to_csv() and as_table(marked) == as_table(use(plain))


@pytest.mark.parametrize("cell", ["=1+1", " =1+1", "\t=1+1", "\r\n@a", "' =1"])
def test_a_formula_stays_text_behind_any_space(as_texts, cell):
    _, (written,) = csv.reader(io.StringIO(as_texts(pd.DataFrame({"a": [cell]}))["csv"]))
    assert written == f"'{cell}" and from_spreadsheet(written) == cell


def test_a_name_that_pdflatex_lacks_gets_a_note():
    with pytest.warns(UserWarning, match="慎重.*xelatex"):
        latex_table(["strategy"], [["慎重"]])


@pytest.mark.skipif(not shutil.which("pdflatex"), reason="needs pdflatex")
def test_pdflatex_takes_every_name_that_gets_no_note(summary, as_texts, tmp_path):
    names = ["ε-greedy ≥ Ω", "Études Łódź straße", r"[50%] & $x_1^2 \ #{}~", "*"]
    path = summary(strategy=names, ties_settled=False)
    own = as_texts(pd.DataFrame({"odd": [np.inf, -np.inf, np.nan, -1e-300]}))["tex"]
    head = r"\documentclass{article}\usepackage{booktabs}" + experiment_macros("G", path)
    body = r"\GGreedyMeanScore" + summary_texts(path)["tex"] + own
    (tmp_path / "paper.tex").write_text(rf"{head}\begin{{document}}{body}\end{{document}}", "utf-8")
    said = call(["pdflatex", "-halt-on-error", "paper.tex"], tmp_path, errors="replace").stdout
    assert "Package coingame Warning: A false tie" in said


def test_released_text_agrees_with_todays_and_no_edited_digit_does(tmp_path):
    shutil.unpack_archive(ROOT / "tests/data/format-1-folder.zip", tmp_path)
    for experiment in "one", "grid", "named":
        folder = tmp_path / "results" / experiment
        path, prefix = folder / "summary.parquet", experiment.title()
        missing = [
            name for name, _, _ in TABLES["summary"] if name not in pq.read_schema(path).names
        ]
        rows = pq.read_table(path)
        for column in missing:
            rows = rows.append_column(
                column, pa.repeat(column == "ties_settled" or None, len(rows))
            )
        pq.write_table(rows, path)
        today = {f"summary.{suffix}": text for suffix, text in summary_texts(path).items()}
        for name, text in (today | {"numbers.tex": experiment_macros(prefix, path)}).items():
            old, place = (folder / name).read_bytes(), f"results/{experiment}/{name}"
            assert not compared(old, text.encode(), place)
            edited = re.sub(
                rb"(0\.\d{3})([0-8])", lambda m: m[1] + b"%d" % (int(m[2]) + 1), old, count=1
            )
            (line,) = compared(edited, text.encode(), place)
            assert " → " in line


@pytest.mark.parametrize(
    ("old", "unrounded", "said"),
    [
        (r"\newcommand{\A}{0.4252}", [0.42525], None),
        (r"\newcommand{\A}{0.4252}", [0.42527], "0.4252 → 0.4253"),
        (r"\newcommand{\B}{0.4253}", [], r"\B is dropped"),
        (r"\newcommand{\A}{0.4253}\def\A{1}", [], "→ 0.4253"),
        ("\\newcommand{\\A}{0.4253}\n\\renewcommand{\\A}{1}", [], "is dropped"),
        ("\\newcommand{\\A}{1}\n\\newcommand{\\A}{0.4253}", [], "1 → 0.4253"),
    ],
)
def test_only_a_tie_in_rounding_excuses_a_digit(old, unrounded, said):
    new = rb"\newcommand{\A}{0.4253}"
    found = compared(old.encode(), new, "results/g/numbers.tex", unrounded)
    assert said in found[0] if said else not found


@pytest.mark.parametrize(
    ("old", "new"), [(9.9e-13, 1e-30), (1e-17, 0.0), (123456789.1234, 123456789.1235)]
)
def test_own_numbers_that_are_printed_differently_are_never_called_the_same(old, new):
    macros = (output_macros("q", {"a": x}, ["q"], {}).encode() for x in (old, new))
    assert len(compared(*macros, "results/q.tex")) == 1
    for name in "results/q.parquet", "results/g/policies.parquet":
        tables = (pd.DataFrame({"value": [x]}).to_parquet() for x in (old, new))
        assert (f"value {old} → " in " ".join(compared(*tables, name))) == (old < 1)


def test_a_huge_number_as_it_was_released_is_only_rounded():
    old, new = (rf"\newcommand{{\A}}{{{text}}}".encode() for text in (f"{1e30:.4f}", latex(1e30)))
    assert not compared(old, new, "results/q.tex")


def test_an_index_that_is_kept_now_is_no_difference_but_any_other_column_is(as_texts):
    def differences(old, new):
        files = {
            kind: [as_texts(frame)[kind].encode() for frame in (old, new)]
            for kind in ("csv", "md", "tex")
        }
        found = [compared(*files[kind], f"results/t.{kind}") for kind in files]
        tables = (as_table(frame).to_pandas().to_parquet() for frame in (old, new))
        found.append(compared(*tables, "results/t.parquet"))
        return [bool(list(lines)) for lines in found]

    old = pd.DataFrame({"v": [1, 2]})
    for new in old.set_axis([10, 20]), old.set_axis(pd.Index(["a", "b"], name="v")):
        assert not any(differences(old, new))
        assert all(differences(new, old)) and all(differences(old + 1, new))
        assert all(differences(new.set_axis(new.index[::-1]), new))
    assert all(differences(old, old.assign(price_index=3)))


def test_better_escaping_is_no_difference_but_a_digit_is():
    old = rb"""win & win & draw \\
$x$ <0.001 & \color{navy} 45\% [1] \\"""
    new = rb"""win & win \& draw \\
\$x\$ \textless{}0.001 & \color[rgb]{0.000, 0.000, 0.502} 45\% {[}1{]} \\"""
    assert not compared(old, new, "results/t.tex")
    for number in b"0.001", b"45":
        assert compared(old.replace(number, b"7"), new, "results/t.tex")
