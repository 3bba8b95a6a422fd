"""The processes that run users' code: their environment, and how they end.

Every job imports this first. It must not load NumPy, which is slow to load and reads ENVIRONMENT.
"""

import atexit
import os
import select
import shutil
import signal
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

_THREADS = "OMP_NUM GOTO_NUM OPENBLAS_NUM MKL_NUM NUMEXPR_NUM VECLIB_MAXIMUM"
# The order of a set, and how a sum is shared among threads, can both reach a user's numbers.
# A notebook passes on a plotting backend of its own, which cannot be loaded.
ENVIRONMENT = {f"{library}_THREADS": "1" for library in _THREADS.split()}
ENVIRONMENT |= {"PYTHONHASHSEED": "0", "MPLBACKEND": "agg"}

ENTRY = Path(__file__).resolve().parents[1] / "_run/jobs/__main__.py"
signals_received: list[int] = []  # Snakemake swallows a KeyboardInterrupt, and does not say so.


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
    """Words for the end of a process that left none, from its exit status or minus its signal."""
    if status in (-signal.SIGKILL, -signal.SIGTERM):
        return "it was stopped from outside, perhaps for lack of memory or time"
    how = signal.strsignal(-status) if status < 0 else f"exit status {status}"
    return f"its process died ({how}); look for an exit or a crash in your code or its libraries"


def scratch() -> Path:
    folder = tempfile.mkdtemp(prefix="coingame-")
    atexit.register(shutil.rmtree, folder, ignore_errors=True)
    return Path(folder)


@contextmanager
def interruptible() -> Iterator[None]:
    listen_for_signals()
    with suppress(KeyboardInterrupt):
        yield
    if signals_received:
        sys.exit("Interrupted. Run the same command to resume.")


def listen_for_signals() -> None:
    """Make signals stop the run. Call it again once Snakemake, which sets its own, has started."""
    is_under_nohup = signal.getsignal(signal.SIGHUP) == signal.SIG_IGN
    for number in [signal.SIGINT, signal.SIGTERM] + ([] if is_under_nohup else [signal.SIGHUP]):
        signal.signal(number, _interrupt)


def _interrupt(number: int, _frame: object) -> None:
    import psutil

    signals_received.append(number)
    for child in psutil.Process().children():
        with suppress(psutil.NoSuchProcess):
            child.terminate()
    raise KeyboardInterrupt
