"""What releases stored works with today's code. Never regenerate these fixtures.

format-1-functions.crate.zip was made by commit dd4ee4c, and the other two by 896d553.
"""

import shutil

import pandas as pd
import pytest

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
