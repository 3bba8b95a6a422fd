"""Which changes to a table or a text file count as a difference."""

import io
import re
import shutil
from types import SimpleNamespace

import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from coingame._publish.macros import experiment_macros, output_macros
from coingame._publish.own_tables import as_table, with_row_numbers
from coingame._results.compare import Comparison
from coingame._results.listings import summary_texts
from coingame._results.markup import latex
from coingame._results.tables import TABLES
from support import ROOT

pytestmark = pytest.mark.filterwarnings("error::UserWarning")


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
