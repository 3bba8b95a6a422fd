"""What releases stored works with today's code. Never regenerate these fixtures.

format-1-rows* were made by commit 3ce1647, format-1-functions.crate.zip by dd4ee4c, and the other
two by 896d553.
"""

import io
import re
import shutil

import pandas as pd
import pyarrow.compute as pc
import pyarrow.parquet as pq
import pytest

from archives import members_of, repacked
from coingame import load
from support import ROOT, coingame, outputs

DATA = ROOT / "tests/data"


@pytest.fixture(scope="module")
def folders(tmp_path_factory):
    """The folder as it was released, and after a run of today's code."""
    old, new = tmp_path_factory.mktemp("released"), tmp_path_factory.mktemp("today")
    for folder in old, new:
        shutil.unpack_archive(DATA / "format-1-folder.zip", folder)
    coingame("run", cwd=new)
    return old, new


def test_its_outputs_are_recognised_as_ours(folders):
    old, new = map(outputs, folders)
    assert len(old) > 30 and old.keys() <= new.keys()
    assert not list(folders[1].rglob("*.edited-*"))


def test_its_tables_keep_their_columns_values_and_samples(folders):
    names = outputs(folders[0], "*.parquet")
    assert len(names) == 8
    for name in names:
        old, new = (pd.read_parquet(folder / name) for folder in folders)
        pd.testing.assert_frame_equal(new[old.columns], old, rtol=1e-12, atol=0, obj=name)
        counts = old.columns.intersection(["count", "sim_wins", "sim_draws"])
        assert new[counts].equals(old[counts])


def test_its_macros_keep_their_names_and_numbers(folders):
    old, new = (outputs(folder, "numbers.tex") for folder in folders)
    assert len(old) == 3
    for name, macros in old.items():
        assert set(macros.splitlines()[1:]) <= set(new[name].splitlines())


def test_its_archive_verifies_and_reruns():
    said = coingame("verify", DATA / "format-1.crate.zip", "--rerun").stdout
    assert "The rerun matches 3 tables" in said


def test_an_archive_with_functions_and_own_outputs_reruns():
    archive = DATA / "format-1-functions.crate.zip"
    said = coingame("verify", archive, "--rerun", "--trust-python").stdout
    assert "The rerun matches 7 tables, 13 text files" in said


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("stored", ["format-1-rows.crate.zip", "format-1-rows-folder.zip"])
def test_rows_a_mix_paths_and_a_styler_open(stored, tmp_path):
    shutil.unpack_archive(DATA / stored, tmp_path)
    results = load(tmp_path)
    assert list(results["teams"].summary.team.unique()) == ["Tromsø", "St. Olaf & Co"]
    assert set(results["mixed"].policies.move_probability) == {0.5, 1}
    assert len(results["mixed"].paths) == 2 * 5 * 3
    assert results.tables["styled"]["$V^*$"].max() == pytest.approx(0.7296, abs=1e-4)
    assert results["mixed"].figure("paths").axes and results["teams"].figure("by_name").axes


def test_an_archive_with_those_reruns():
    archive = DATA / "format-1-rows.crate.zip"
    said = coingame("verify", archive, "--rerun", "--trust-python").stdout
    assert "The rerun matches 14 tables" in said
    assert re.search("Not compared: the samples.* in prize, prizes, teams", said)


@pytest.mark.parametrize(("experiment", "column"), [("teams", "value"), ("mixed", "sim_draws")])
def test_a_rerun_still_checks_exact_figures_and_plain_samples(tmp_path, experiment, column):
    members = members_of(DATA / "format-1-rows.crate.zip")
    table = pq.read_table(io.BytesIO(members[name := f"results/{experiment}/summary.parquet"]))
    forged = table.set_column(table.column_names.index(column), column, pc.add(table[column], 1))
    pq.write_table(forged, file := io.BytesIO())
    archive = repacked(members | {name: file.getvalue()}, tmp_path, new_sums=True)
    said = coingame("verify", archive, "--rerun", "--trust-python", status=1).stdout
    assert re.search(f"{name}: .*: {column} [0-9.]+ → ", said)


def test_a_folder_with_those_runs_again_to_the_same_values_and_plain_samples(tmp_path):
    shutil.unpack_archive(DATA / "format-1-rows-folder.zip", tmp_path)
    kept = {
        ("teams", "summary"): ["value", "p_win"],
        ("prize", "summary"): ["value"],
        ("mixed", "summary"): ["game_id", "value", "sim_value"],
        ("mixed", "paths"): ["move", "next_score"],
    }

    def read():
        return [getattr(load(tmp_path)[name], table)[c] for (name, table), c in kept.items()]

    before = read()
    coingame("run", cwd=tmp_path)
    assert not list(tmp_path.rglob("*.edited-*"))
    for old, new in zip(before, read(), strict=True):
        pd.testing.assert_frame_equal(new, old, rtol=1e-12, atol=0)
