"""A process's environment, and what must end with it: its children and its scratch folders."""

import atexit
import os
import select
import shutil
import signal
import subprocess
import sys
import tempfile
from pathlib import Path
from typing import Any

_THREADS = "OMP_NUM GOTO_NUM OPENBLAS_NUM MKL_NUM NUMEXPR_NUM VECLIB_MAXIMUM"
# The order of a set, and how a sum is shared among threads, can both reach a user's numbers.
# A notebook passes on a plotting backend of its own, which cannot be loaded.
ENVIRONMENT = {f"{library}_THREADS": "1" for library in _THREADS.split()}
ENVIRONMENT |= {"PYTHONHASHSEED": "0", "MPLBACKEND": "agg"}

ENTRY = Path(__file__).resolve().parents[1] / "_run/jobs/__main__.py"


def start(*words: str, **streams: Any) -> subprocess.Popen[bytes]:
    """A new Python, free of the user's code. Its input is its lifeline: close that to end it."""
    command = [sys.executable, "-P", str(ENTRY), *words]
    return subprocess.Popen(command, env=os.environ | ENVIRONMENT, stdin=subprocess.PIPE, **streams)


def end_with(*lifelines: int) -> None:
    """Once this process ends, or one of these pipes is closed, kill it and all that it started.

    Another process keeps watch, since a thread would get no turn while compiled code runs.
    """
    os.setpgid(0, 0)
    leader = os.getpid()
    if os.fork() == 0:
        try:
            while os.getppid() == leader and not select.select(lifelines, [], [], 0.05)[0]:
                pass
        finally:
            os.killpg(leader, signal.SIGKILL)


def how_it_died(status: int) -> str:
    """Of a process that left no word. `status` is its exit status, or minus a signal's number."""
    if status in (-signal.SIGKILL, -signal.SIGTERM):
        return "it was stopped from outside, perhaps for lack of memory or time"
    how = signal.strsignal(-status) if status < 0 else f"exit status {status}"
    return f"its process died ({how}); look for an exit or a crash in your code or its libraries"


def scratch() -> Path:
    folder = tempfile.mkdtemp(prefix="coingame-")
    atexit.register(shutil.rmtree, folder, ignore_errors=True)
    return Path(folder)


def ensure_cache() -> None:
    """Snakemake stops if it cannot write to the user's cache, so then it gets another."""
    try:
        cache = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache", "snakemake")
        cache.mkdir(parents=True, exist_ok=True)
        tempfile.TemporaryFile(dir=cache).close()
    except (OSError, RuntimeError):
        os.environ["XDG_CACHE_HOME"] = str(scratch())
