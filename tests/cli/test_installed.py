"""The wheel, in an environment of its own that borrows only the dependencies from this one."""

import os
import shutil
import sys
import tomllib
import zipfile
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import openpyxl
import pytest

from support import COINGAME, ROOT, SNAKEMAKE, call, configured, copy_checkout, install_wheel, table


@pytest.fixture(scope="module")
def scripts(tmp_path_factory):
    return install_wheel(tmp_path_factory.mktemp("installed"))


def test_many_jobs_can_start_at_once_from_a_read_only_install(scripts, tmp_path):
    # Root ignores permissions, but nobody can make a folder where a file has its name.
    blocked = next(scripts.parent.glob("lib/*/site-packages/coingame/_solve")) / "__pycache__"
    blocked.touch()
    code = "from coingame import *; print(simulate(Game(), 'all_in', seed=1).value)"

    def sample(home):
        environment = {"HOME": str(home), "XDG_CACHE_HOME": str(home), "NUMBA_CACHE_DIR": ""}
        return call([scripts / "python", "-c", code], env=environment).stdout

    with ThreadPoolExecutor(4) as pool:
        samples = list(pool.map(sample, [tmp_path, tmp_path, tmp_path, blocked]))
    cached = {path: path.stat().st_mtime_ns for path in tmp_path.rglob("*.nbc")}
    assert {sample(tmp_path)} == set(samples)
    assert cached and cached == {path: path.stat().st_mtime_ns for path in tmp_path.rglob("*.nbc")}
    blocked.unlink()


def source_files():
    """Listed here, and not by the code that packs them, so that one left out is noticed."""
    folders = "workflow", "envs", "profiles"
    within = (path for folder in folders for path in (ROOT / folder).rglob("*") if path.is_file())
    named = (ROOT / name for name in ("LICENSE", "Snakefile", "pyproject.toml", "reproduce"))
    return [*named, *(path for path in within if "__pycache__" not in path.parts)]


def test_it_reproduces_and_archives_in_awkward_surroundings(scripts, tmp_path):
    folder = tmp_path / "my paper"
    folder.mkdir()
    (folder / "random.py").write_text("raise SystemExit('the working folder was imported from')")
    awkward = {
        "HOME": str(folder / "random.py"),  # Nothing can be written under a file.
        "XDG_CACHE_HOME": "",
        "MPLBACKEND": "module://matplotlib_inline.backend_inline",  # As under Jupyter's `!`.
        "NUMBA_CACHE_DIR": os.environ.get("NUMBA_CACHE_DIR", str(Path.home() / ".cache/coingame")),
    }
    said = call([scripts / "coingame", "run", "archive"], folder, env=awkward).stdout
    assert "0.5055970736" in said
    sweep = table(folder, "sweep")
    assert len(sweep) >= 2000 and set(sweep.games) == {100_000}
    assert (folder / "figures/bias/win_or_score.png").exists()
    with zipfile.ZipFile(folder / "results/archive.crate.zip") as archive:
        for path in source_files():
            assert archive.read(path.relative_to(ROOT).as_posix()) == path.read_bytes()


STUDY = """\
games: 1000
figures: {dpi: 40, formats: [png, svg, pdf]}
experiments:
  one: {turns: 4, max_coins: 3, policies: true}
  general: {turns: [3, 4], max_coins: 2, coin_budget: 5, strategies: [optimal]}
  grid:
    turns: [3, 60]
    max_coins: [2, 10]
    strategies: [optimal, {name: sheet, table: sheet.xlsx, default: 1}]
"""


@pytest.mark.fresh
def test_the_lowest_versions_allowed_make_an_archive(tmp_path):
    needed = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]["dependencies"]
    lowest = [need.split(",")[0].replace(">=", "==") for need in needed]
    uv, scripts = [sys.executable, "-m", "uv"], tmp_path / "env/bin"
    call([*uv, "venv", "--python", sys.executable, scripts.parent])
    call([*uv, "pip", "install", "--python", scripts / "python", ROOT, *lowest])
    folder = configured(tmp_path / "study", STUDY)
    book = openpyxl.Workbook()
    for row in ["turn", "score", "move"], [1, 0, 2]:
        book.active.append(row)
    book.save(folder / "sheet.xlsx")
    for command in (
        ["--help"],
        ["solve"],
        ["run", "archive"],
        ["verify", "results/archive.crate.zip"],
    ):
        call([scripts / "coingame", *command], folder, env={"PYTHONPATH": ""})


@pytest.mark.fresh
@pytest.mark.skipif(not shutil.which("conda"), reason="needs conda")
def test_jobs_run_in_the_conda_environment(tmp_path):
    environments, record = tmp_path / "environments", tmp_path / "prefixes"
    options = ["--software-deployment-method", "conda", "--conda-prefix", environments]
    target = "results/g/summary.parquet"
    config = "experiments: {g: {turns: 2, strategies: [{name: f, python: 'rule.py:f'}]}}"
    rule = f"import sys\nprint(sys.prefix, file=open({str(record)!r}, 'w'), flush=True)\n"
    for name, launcher in {
        "ours": [*COINGAME, "run", target, "--"],
        "plain": [*SNAKEMAKE, target, "--cores", 1],
    }.items():
        folder = configured(tmp_path / name, config)
        (folder / "rule.py").write_text(f"{rule}f = lambda game, turn, score: 1")
        call([*launcher, *options], folder)
        assert Path(record.read_text().strip()).parent == environments  # The solve job wrote last.
        assert table(folder, "g").games.tolist() == [100_000]


def test_where_the_lock_cannot_be_installed_reproduce_says_what_to_do(tmp_path):
    checkout = copy_checkout(tmp_path / "checkout")
    no_wheels = {"UV_OFFLINE": "1", "UV_NO_CACHE": "1", "PIP_NO_INDEX": "1", "PIP_FIND_LINKS": ""}
    said = call([checkout / "reproduce"], tmp_path, status=2, env=no_wheels).stderr
    assert "glibc 2.28" in said and "conda create" in said
    assert not list(checkout.glob(".venv/installed-*"))
