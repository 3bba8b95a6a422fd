"""Text tables and macros: what they print, and that LaTeX takes them."""

import csv
import io
import json
import re
import shutil
from fractions import Fraction

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from coingame import InputError
from coingame._publish.macros import experiment_macros, output_macros, possible_macros
from coingame._publish.own_tables import as_table, unmark_arithmetic, with_row_numbers
from coingame._reading.scalars import from_spreadsheet
from coingame._results.listings import summary_texts
from coingame._results.markup import latex_table, read_macros
from coingame._results.tables import TABLES
from coingame._study.description import Description
from support import call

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
