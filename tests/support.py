"""Running the product as a user does."""

import os
import shutil
import subprocess
import sys
import sysconfig
import time
from pathlib import Path

import pandas as pd
import psutil

from warm import warm_python

ROOT = Path(__file__).parents[1]
COINGAME = [sys.executable, "-P", "-m", "coingame"]
SNAKEMAKE = [sys.executable, "-P", "-m", "snakemake", "--snakefile", str(ROOT / "Snakefile")]
CHESS = {"timid": {0: 0.9, -1: 0.1}, "bold": {1: 0.45, -1: 0.55}}


def call(command, cwd=None, status=0, env=None, **options):
    is_usual = not options and {"PYTHONPATH", "SOURCE_DATE_EPOCH"} >= set(env or {})
    if is_usual and command[:3] == COINGAME[:3]:
        command = [warm_python(), *command[1:]]
    done = subprocess.run(
        list(map(str, command)),
        cwd=cwd,
        env=os.environ | (env or {}),
        capture_output=True,
        text=True,
        timeout=1200,
        **options,
    )
    assert done.returncode == status, done.stdout + done.stderr
    return done


def coingame(*arguments, **options):
    done = call([*COINGAME, *arguments], **options)
    assert "Traceback" not in done.stderr
    return done


def configured(folder, text):
    folder.mkdir(parents=True, exist_ok=True)
    (folder / "config.yaml").write_text(text, encoding="utf-8")
    return folder


def edit(path, old, new):
    text = path.read_text()
    assert old in text
    path.write_text(text.replace(old, new))


def table(folder, experiment, name="summary"):
    return pd.read_parquet(folder / "results" / experiment / f"{name}.parquet")


def tables_of(experiment):
    return [f"results/{experiment}/{name}.parquet" for name in ("summary", "distributions")]


def outputs(folder, pattern="*"):
    """The bytes of every file that the user gets, by path."""
    files = [*folder.glob(f"results/**/{pattern}"), *folder.glob(f"figures/**/{pattern}")]
    return {
        file.relative_to(folder).as_posix(): file.read_bytes()
        for file in files
        if file.is_file() and {"_work", ".gitattributes"}.isdisjoint(file.relative_to(folder).parts)
    }


def copy_checkout(folder):
    folder.mkdir()
    for name in "workflow", "profiles", "envs":
        shutil.copytree(ROOT / name, folder / name, ignore=shutil.ignore_patterns("*.tmp*"))
    for name in [
        "Snakefile",
        "config.yaml",
        "pyproject.toml",
        "reproduce",
        "README.md",
        "LICENSE",
        "CITATION.cff",
    ]:
        shutil.copy2(ROOT / name, folder)
    return folder


def wait_for(condition, seconds=300):
    deadline = time.monotonic() + seconds
    while not (result := condition()):
        assert time.monotonic() < deadline, "waited in vain"
        time.sleep(0.02)
    return result


def is_running(pid):
    """One that has ended may be left for a container's first process to reap."""
    try:
        return psutil.Process(pid).status() != psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return False


def install_wheel(folder):
    """Build the wheel, install it in a new environment, and return that one's bin folder."""
    call(
        [sys.executable, "-m", "hatchling", "build", "--target", "wheel", "--directory", folder],
        ROOT,
    )
    scripts = folder / "env/bin"
    call([sys.executable, "-m", "venv", scripts.parent])
    call(
        [
            scripts / "pip",
            "install",
            "--no-index",
            "--no-deps",
            "--no-compile",
            *folder.glob("*.whl"),
        ]
    )
    borrowed = next(scripts.parent.glob("lib/*/site-packages")) / "dependencies.pth"
    borrowed.write_text(sysconfig.get_path("purelib"))
    return scripts
