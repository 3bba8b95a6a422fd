"""Releases up to 0.2.0 read tables and rows in Windows-1252, and in UTF-16 with no mark."""

import pytest

from archives import members_of, repacked
from coingame import load
from support import ROOT, coingame

STORED = {"rows": "format-1-rows.crate.zip", "table": "format-1.crate.zip"}


def recoded(kind, encoding, folder):
    members = members_of(ROOT / "tests/data" / STORED[kind])
    (name,) = (name for name in members if name.endswith(("/teams.csv", "/mine.csv")))
    members[name] = f"Saison d’été\n{members[name].decode()}".encode(encoding)
    if kind == "rows":  # A function that opens the file itself must find the bytes that it had.
        check = (
            f"    assert open('teams.csv', 'rb').read() == {members[name]!r}\n    return {{\"two"
        )
        members["inputs/rules.py"] = members["inputs/rules.py"].replace(
            b'    return {"two', check.encode()
        )
    return repacked(members, folder, new_sums=True)


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("encoding", ["cp1252", "utf-16-le"])
def test_their_archives_open(tmp_path, encoding):
    teams = load(recoded("rows", encoding, tmp_path))["teams"]
    assert list(teams.summary.team.unique()) == ["Tromsø", "St. Olaf & Co"]
    assert teams.figure("by_name").axes
    assert load(recoded("table", encoding, tmp_path))["tiny"].figure("policy").axes


@pytest.mark.parametrize(("kind", "encoding"), [("rows", "cp1252"), ("table", "utf-16-le")])
def test_their_archives_rerun(tmp_path, kind, encoding):
    archive = recoded(kind, encoding, tmp_path)
    assert "The rerun matches" in coingame("verify", archive, "--rerun", "--trust-python").stdout
