"""`load`, `diff` and the checksums of `verify`, on what the first release stored."""

import os
import re
import shutil
import sys
import unicodedata
import zipfile

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from archives import members_of, repacked
from coingame import InputError, load
from coingame._cli.comparing import diff, verify
from coingame._results import compare
from coingame._results.folder import Folder
from support import ROOT, call, edit

CRATE = ROOT / "tests/data/format-1.crate.zip"
SUMMARY = "results/tiny/summary.parquet"
LITTER = {".DS_Store": b"x", "results/._tiny": b"x", "figures/tiny/Thumbs.db": b"x"}
pytestmark = pytest.mark.filterwarnings("error::UserWarning")


@pytest.fixture
def folder(tmp_path):
    shutil.unpack_archive(ROOT / "tests/data/format-1-folder.zip", tmp_path / "a")
    return tmp_path / "a"


@pytest.fixture
def copy(folder):
    return shutil.copytree(folder, folder.with_name("b"))


@pytest.fixture
def unpacked(tmp_path):
    shutil.unpack_archive(CRATE, tmp_path / "downloads/un packed")
    return tmp_path / "downloads/un packed"


def rewrite(path, change):
    table = pq.read_table(path)
    pq.write_table(pa.Table.from_pandas(change(table.to_pandas()), table.schema), path)


def test_a_folder_gives_its_tables_as_pandas_reads_them(folder):
    results = load(folder)
    assert sorted(results) == ["grid", "named", "one"]
    for table in "summary", "distributions", "policies":
        stored = pd.read_parquet(folder / f"results/named/{table}.parquet")
        pd.testing.assert_frame_equal(getattr(results["named"], table)[stored.columns], stored)
    assert results["grid"].summary.game_id.nunique() == 12
    with pytest.raises(InputError, match="policies: true"):
        _ = results["grid"].policies
    with pytest.raises(KeyError, match="did you mean 'grid'"):
        results["gird"]


def test_tables_are_read_on_first_use_wherever_the_notebook_has_gone(folder, monkeypatch):
    (folder / "results/one/policies.parquet").write_text("damaged")
    monkeypatch.chdir(folder)
    one = load()["one"]
    monkeypatch.chdir("/")
    assert one.summary is one.summary
    with pytest.raises(InputError, match=r"policies\.parquet: it is not a readable"):
        _ = one.policies


def test_copies_and_leftovers_are_no_experiments_and_missing_ones_are_named(folder):
    (folder / "results/one").rename(folder / "results/backup")
    with pytest.warns(UserWarning, match="no tables yet for one"):
        assert sorted(load(folder)) == ["grid", "named"]


def test_an_edited_table_is_warned_of_each_time(folder):
    earlier = load(folder)
    rewrite(folder / "results/one/summary.parquet", lambda frame: frame.assign(value=1.0))
    with pytest.warns(UserWarning, match="load the folder again"):
        _ = earlier["one"].summary
    with pytest.warns(UserWarning, match="coingame run") as caught:
        assert [load(folder)["one"].summary.value[0] for _ in range(2)] == [1, 1]
    assert len(caught) == 2


def test_a_table_left_stale_or_with_no_record_is_warned_of(folder):
    Folder(folder).record_stale(["results/one/policies.parquet"])
    one = load(folder)["one"]
    assert len(one.summary) == 3
    with pytest.warns(UserWarning, match="left it stale"):
        _ = one.policies
    shutil.rmtree(folder / "results/_work")
    with pytest.warns(UserWarning, match="no record"):
        assert load(folder)["one"].summary.equals(one.summary)


def test_an_altered_archive_is_warned_of(unpacked):
    rewrite(unpacked / SUMMARY, lambda frame: frame.assign(value=1.0))
    with pytest.warns(UserWarning, match="checksum"):
        _ = load(unpacked)["tiny"].summary


@pytest.mark.parametrize("top", ["", "./", "study/", "./é 1/study/", "study\\"])
def test_an_archive_zipped_again_by_any_tool_is_the_same(top, tmp_path, capsys):
    members = {top + name: data for name, data in (members_of(CRATE) | LITTER).items()}
    if "\\" in top:
        members = {name.replace("/", "\\"): data for name, data in members.items()}
    archive = repacked(members | {"__MACOSX/study/._README.md": b"x"}, tmp_path)
    assert verify(archive, False, False) == 0
    assert "All 142 files match" in capsys.readouterr().out
    assert load(archive)["tiny"].summary.equals(load(CRATE)["tiny"].summary)


def test_names_survive_tools_that_take_accents_apart_or_do_not_declare_utf8(tmp_path):
    members = members_of(repacked(members_of(CRATE) | {"inputs/é.csv": b""}, tmp_path, True))
    apart = unicodedata.normalize("NFD", "é").encode()
    members[f"inputs/{'?' * len(apart)}.csv"] = members.pop("inputs/é.csv")
    archive = repacked(members, tmp_path)
    archive.write_bytes(archive.read_bytes().replace(b"inputs/???", b"inputs/" + apart))
    assert verify(archive, False, False) == 0


def test_an_unpacked_archive_verifies_after_its_readme_is_followed(unpacked, capsys):
    for name in ".venv/bin/pip", "redo/results/x.csv", "workflow/__pycache__/x.pyc", ".DS_Store":
        (unpacked / name).parent.mkdir(parents=True, exist_ok=True)
        (unpacked / name).touch()
    (unpacked / ".venv/bin/python").symlink_to(sys.executable)
    assert verify(unpacked, False, False) == verify(unpacked.parent, False, False) == 0
    capsys.readouterr()
    (unpacked / "notes.txt").touch()
    (unpacked / "Snakefile").unlink()
    edit(unpacked / "results/tiny/numbers.tex", "0.", "1.")
    assert verify(unpacked, False, False) == 1
    assert capsys.readouterr().out.splitlines()[1:] == [
        "missing: Snakefile",
        "extra: notes.txt",
        "changed: results/tiny/numbers.tex",
    ]


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("../outside", lambda: b"", "escapes"),
        ("/outside", lambda: b"", "escapes"),
        ("./Snakefile", lambda: b"", "twice"),
        ("zeros", lambda: bytes(3 * 10**8), "unpacked size"),
        ("coingame.json", lambda: b'{"format_version": 2}', "upgrade coingame"),
    ],
)
def test_unsafe_or_newer_archives_are_refused(tmp_path, name, content, message):
    with pytest.raises(InputError, match=message):
        load(repacked(members_of(CRATE) | {name: content()}, tmp_path))


def test_what_is_no_archive_is_refused_with_the_fix(unpacked, tmp_path):
    (tmp_path / "cut.zip").write_bytes(CRATE.read_bytes()[:-5000])
    with zipfile.ZipFile(tmp_path / "download.zip", "w") as download:
        download.write(CRATE, "archive.crate.zip")
    (unpacked / "inputs").symlink_to(tmp_path)
    refusals = {
        tmp_path / "cut.zip": "truncated",
        tmp_path / "download.zip": "give the 'archive.crate.zip' in it",
        tmp_path / "nothing": "no such file",
        unpacked: "'inputs' escapes",
    }
    for path, message in refusals.items():
        for command in load, lambda path: verify(path, False, False):
            with pytest.raises(InputError, match=message):
                command(path)


def test_checking_the_sums_needs_no_fcntl():
    script = f"""
import sys
sys.modules["fcntl"] = None
from coingame._cli.app import main
sys.argv = ["coingame", "verify", {os.fspath(CRATE)!r}]
main()"""
    assert "match their checksums" in call([sys.executable, "-c", script]).stdout


def test_diff_passes_rounding_and_tells_the_config(folder, copy, capsys):
    edit(copy / "results/_work/config.yaml", "dpi: 30", "dpi: 60")
    rewrite(
        copy / "results/grid/summary.parquet",
        lambda f: f.assign(value=f.value * (1 + 1e-11), mean_score=f.mean_score + 1e-16),
    )
    assert diff(folder, copy, whole=True) == 0
    said = capsys.readouterr().out
    assert "The numbers agree" in said
    assert "config.figures.dpi: 30 → 60" in said
    assert f"warning: {copy}/results/grid/summary.parquet" in said


@pytest.mark.parametrize("batch", [7, 1000])
def test_diff_names_dropped_games_and_the_largest_changes(folder, copy, capsys, monkeypatch, batch):
    def change(frame):
        frame["value"] += np.linspace(0.1, 0.2, len(frame)) * (frame.strategy == "max_score")
        return frame.query("not (turns == 2 and max_coins == 20)")

    monkeypatch.setattr(compare, "_BATCH_ROWS", batch)
    rewrite(copy / "results/grid/summary.parquet", change)
    rewrite(copy / "results/one/policies.parquet", lambda frame: pd.concat([frame, frame[:1]]))
    assert diff(folder, copy) == 1
    first, *said = capsys.readouterr().out.partition("Other tables:\n")[2].splitlines()
    assert first == "  grid/summary: 10 rows changed, 6 rows dropped"
    changed, dropped = said[:10:2], said[1:10:2]
    assert all(re.search("turns 2, max_coins 20, .*: dropped; value", line) for line in dropped)
    pairs = (re.search(r"max_score: value (\S+) → (\S+)", line).groups() for line in changed)
    gaps = [float(new) - float(old) for old, new in pairs]
    assert gaps == pytest.approx(np.linspace(0.1, 0.2, 36)[34:21:-3], abs=2e-4)
    assert said[10] == "  one/policies: 1 row added"


def test_other_strategies_in_the_same_game_are_rows_and_not_games(folder, copy, capsys):
    rewrite(copy / "results/one/summary.parquet", lambda f: f.assign(strategy=f.strategy + "2"))
    assert diff(folder, copy) == 1
    said = capsys.readouterr().out
    assert "3 rows dropped" in said and "3 rows added" in said


def test_diff_takes_archives_and_tells_the_versions(unpacked, folder, capsys):
    edit(unpacked / "coingame.json", '"numpy": "', '"numpy": "0.0+')
    assert diff(CRATE, unpacked) == 0
    assert "versions.numpy: 2" in capsys.readouterr().out
    assert diff(CRATE, folder) == 1
    assert "tiny/summary: dropped" in capsys.readouterr().out
