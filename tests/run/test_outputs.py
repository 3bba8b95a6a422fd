"""The user's own figures, tables and numbers, and the files that their functions use."""

import zipfile

import pandas as pd
import pytest

from small_study import Study
from support import configured, copy_checkout, edit, outputs, table

CONFIG = """\
games: 0
figures: {dpi: 30, formats: [png, pdf], style: journal.mplstyle}
experiments:
  g: {turns: [3, 4], max_coins: 3, strategies: optimal, distributions: false}
outputs:
  short: {table: "code/paper.py:short"}
  long: {table: "code/paper.py:long"}
  picture: {figure: "code/drawing.py:picture"}
  quoted: {numbers: "code/paper.py:quoted"}
files: [data]
"""
FILES = {
    "journal.mplstyle": "lines.linewidth: 3\n",
    "data/scale.txt": "100",
    "code/tools/scaling.py": "def scale():\n    return int(open('data/scale.txt').read())\n",
    "code/paper.py": """\
import pandas as pd
from tools.scaling import scale

def short(results):
    return results["g"].summary[["turns", "value"]]

def long(results):
    return pd.DataFrame({"n": range(3 * scale())})

def quoted(results):
    return {"best": scale() * results["g"].summary.value.max()}
""",
    "code/drawing.py": "picture = lambda results: results['g'].summary.plot('turns', 'value')\n",
}


@pytest.fixture(scope="module")
def finished(tmp_path_factory):
    study = Study(configured(tmp_path_factory.mktemp("paper"), CONFIG))
    copy_checkout(study.checkout)
    for name, text in FILES.items():
        (study / name).parent.mkdir(parents=True, exist_ok=True)
        (study / name).write_text(text)
    study.run("archive")
    return study


@pytest.fixture
def study(finished, tmp_path):
    return finished.copied(tmp_path / "study", "coingame")


def test_each_kind_is_written_and_archived_with_all_that_it_uses(finished):
    own = {name for name in outputs(finished.folder) if name.count("/") == 1}
    assert own == {
        *(f"results/short.{kind}" for kind in ("parquet", "csv", "md", "tex")),
        *(f"results/long.{kind}" for kind in ("parquet", "csv", "md", "tex")),
        *("results/quoted.tex", "figures/picture.png"),
        *("figures/picture.pdf", "results/report.html", "results/archive.crate.zip"),
    }
    assert "too long to list" in (finished / "results/long.csv").read_text()
    values = table(finished.folder, "g").value
    assert pd.read_parquet(finished / "results/short.parquet").value.equals(values)
    assert f"{{{100 * values.max():.4f}}}" in (finished / "results/quoted.tex").read_text()
    with zipfile.ZipFile(finished / "results/archive.crate.zip") as archive:
        wanted = own - {"results/archive.crate.zip"} | {f"inputs/{name}" for name in FILES}
        assert wanted <= set(archive.namelist())


def test_a_second_run_does_nothing(study):
    assert not study.run() and "stale" not in study.said


def test_a_second_archive_makes_own_outputs_afresh_and_is_the_same(study):
    before = (study / "results/archive.crate.zip").read_bytes()
    ran = study.run("archive")
    assert ran["own_output"] == 4 and not ran.keys() & {"solve", "draw"}
    assert (study / "results/archive.crate.zip").read_bytes() == before


def test_a_listed_file_is_watched_and_a_table_that_becomes_short_is_listed(study):
    (study / "data/scale.txt").write_text("1")
    assert "solve" not in study.run()
    assert (study / "results/long.csv").read_text() == "n\n0\n1\n2\n"
    assert (
        f"{{{table(study.folder, 'g').value.max():.4f}}}"
        in (study / "results/quoted.tex").read_text()
    )


@pytest.mark.parametrize(
    ("name", "change", "redone"),
    [
        ("code/tools/scaling.py", ("int(", "1 + int("), {"own_numbers", "own_table"}),
        ("journal.mplstyle", ("3", "4"), {"own_figure", "draw_g"}),
    ],
)
def test_a_neighbour_and_the_style_sheet_are_watched(study, name, change, redone):
    edit(study / name, *change)
    study.run(options=["--dry-run"])
    rules = "solve", "draw_g", "own_figure", "own_numbers", "own_table"
    assert {rule for rule in rules if f" {rule}:" in study.said} == redone


def test_a_failure_shows_the_users_own_file_and_line(study):
    edit(study.config, "files: [data]\n", "")
    (study / "data/scale.txt").unlink()
    study.run("results/quoted.tex", status=2)
    assert "(scaling.py, line 2)" in study.said and "check the path" in study.said
    assert not (study / "results/quoted.tex").exists()
