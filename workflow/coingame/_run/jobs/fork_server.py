"""Run local jobs as forks of one process, since imports take half of a small job's time.

A job's command is the same either way. If its environment names a server, it hands the job over.
"""

import atexit
import gc
import importlib
import os
import re
import socket
import sys
from collections import Counter
from contextlib import suppress
from functools import cache
from multiprocessing.connection import Connection, wait
from pathlib import Path
from subprocess import DEVNULL, PIPE
from typing import NoReturn

from coingame._results.folder import Folder
from coingame._run.jobs.runner import JobSpec, check_code, run
from coingame._study import processes
from coingame._study.processes import scratch
from coingame._study.user_code import split_reference

# The user's code must find the same libraries loaded whatever ran before it, as importing seaborn,
# say, adds to Matplotlib's colour maps. So the jobs that run it do not share a server with others.
_OWN_SERVERS = "_run.jobs.games", "_run.jobs.outputs"
# What a job's module imports only once it is needed.
_LATE = {
    "simulate": ["scipy.special"],
    "summarise": ["pandas", "scipy.special"],
    "draw": ["matplotlib.backends.backend_pdf"],
}
_JOBS: Counter[str] = Counter()  # So far, by function.
# Slow to load, and alike whoever loads them first. So they are loaded for any file that names them.
_SLOW = {"matplotlib.pyplot": rb"\bpyplot\b", "scipy.stats": rb"\bscipy(\.| import )stats\b"}


def start(function: str) -> None:
    """See that there is a server for this `module:function`."""
    module, name = function.split(":")
    if address := _server(module if module in _OWN_SERVERS else "the rest"):
        os.environ[f"COINGAME_SERVER_{name}"] = address


@cache
def _server(_name: str) -> str | None:
    address = str(scratch() / "socket")
    server = processes.start("server", "--arguments", address, stdout=PIPE, stderr=DEVNULL)
    atexit.register(server.communicate)
    return address if server.stdout and server.stdout.readline() else None


def serve(address: str) -> None:
    listener, lifeline = socket.create_server(address, family=socket.AF_UNIX), sys.stdin.fileno()
    clients: dict[int, Connection] = {}  # By the process id of the job that each waits for.
    print("ready", flush=True)
    while lifeline not in (ready := wait([listener, lifeline], timeout=0.02)):
        if ready:
            client = Connection(listener.accept()[0].detach())
            function, arguments, environment = client.recv()
            with suppress(Exception):  # The job meets the same fault, and reports it.
                _import_for(JobSpec.read(arguments), Folder.of_log(arguments.as_posix()))
            if (job := os.fork()) == 0:
                listener.close()
                processes.end_with(lifeline, client.fileno())
                for link in client, *clients.values():
                    link.close()
                _become_job(arguments.with_suffix(""), environment)
                _leave(run(function, arguments), function)
            clients[job] = client
        while clients and (ended := os.waitpid(-1, os.WNOHANG))[0]:
            with clients.pop(ended[0]) as client, suppress(BrokenPipeError):
                client.send(os.waitstatus_to_exitcode(ended[1]))


def _import_for(spec: JobSpec, folder: Folder) -> None:
    check_code(spec)
    module, job = spec.function.split(":")
    for name in f"coingame.{module}", *_LATE.get(job, []):
        importlib.import_module(name)
    _JOBS[job] += 1
    if job == "simulate" or (job in ("solve", "summarise") and _JOBS[job] > 1):
        _start_numba()  # One small game needs none.
    if job == "own_output":
        source = (folder.home().copies / split_reference(spec.params["function"])[0]).read_bytes()
        for name in (name for name, named in _SLOW.items() if re.search(named, source)):
            importlib.import_module(name)
    gc.freeze()  # Or the collector would make each fork copy all this memory.


@cache
def _start_numba() -> None:
    """Spend here the half second that Numba takes to set itself up on first compiling."""
    import numba

    numba.njit(lambda: 0)()


def _leave(status: int, function: str) -> NoReturn:
    """End a job. Python's own exit takes a tenth of a second, but the user's code may need it."""
    if function.endswith((":simulate", ":summarise", ":draw")):
        sys.stdout.flush()
        os._exit(status)
    sys.exit(status)


def _become_job(log: Path, environment: dict[str, str]) -> None:
    """Give this fork what a new process would have."""
    os.environ.update(environment)
    with Path(os.devnull).open() as nothing, log.open("a") as output:
        for number, file in enumerate([nothing, output, output]):
            os.dup2(file.fileno(), number)
