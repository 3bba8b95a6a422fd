"""Run local jobs as forks of one process, since imports take half of a small job's time.

A job's command is the same either way. If COINGAME_SERVER is set, it hands the job to the server.
"""

import atexit
import gc
import importlib
import os
import socket
import subprocess
import sys
from contextlib import suppress
from functools import cache
from itertools import count
from multiprocessing.connection import Connection, wait
from pathlib import Path
from typing import NoReturn

from coingame._disk.jobs import JobSpec
from coingame._disk.scratch import scratch
from coingame._jobs import runner

# What a job's module leaves until it is needed.
_IMPORTED_LATE = {
    "summarise": ["pandas", "scipy.special"],
    "draw": ["pandas", "matplotlib.backends.backend_pdf"],
    "outputs": ["pandas"],
}
_SOLVES = count()  # One small solve needs no Numba.


@cache
def start() -> None:
    """The server is a new Python, free of the user's code. It ends when its input is closed."""
    address = str(scratch() / "socket")
    server = subprocess.Popen(
        [sys.executable, "-P", Path(__file__).with_name("__main__.py"), "--serve", address],
        env=os.environ | {"PYTHONHASHSEED": "0"},  # As a job's command sets it.
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        stderr=subprocess.DEVNULL,
    )
    atexit.register(server.communicate)
    if server.stdout and server.stdout.readline():
        os.environ["COINGAME_SERVER"] = address


def serve(address: str) -> None:
    listener, lifeline = socket.create_server(address, family=socket.AF_UNIX), sys.stdin.fileno()
    clients: dict[int, Connection] = {}  # By the process id of the job that each waits for.
    print("ready", flush=True)
    while lifeline not in (ready := wait([listener, lifeline], timeout=0.02)):
        if ready:
            client = Connection(listener.accept()[0].detach())
            function, arguments, environment = client.recv()
            with suppress(Exception):  # The job meets the same fault, and reports it.
                _import_for(JobSpec.read(arguments))
            if (job := os.fork()) == 0:
                listener.close()
                for link in client, *clients.values():
                    link.close()
                _become_job(arguments.with_suffix(""), environment)
                _leave(runner.run(function, arguments), function)
            clients[job] = client
        while clients and (ended := os.waitpid(-1, os.WNOHANG))[0]:
            with clients.pop(ended[0]) as client, suppress(BrokenPipeError):
                client.send(os.waitstatus_to_exitcode(ended[1]))


def _import_for(spec: JobSpec) -> None:
    runner.check_code(spec)
    module = spec.function.partition(":")[0]
    for name in f"coingame._jobs.{module}", *_IMPORTED_LATE.get(module, []):
        importlib.import_module(name)
    if module == "simulate" or (module == "solve" and next(_SOLVES)):
        _start_numba()
    gc.freeze()  # Or the collector would make each fork copy all this memory.


@cache
def _start_numba() -> None:
    """It takes half a second to set itself up, which it does on compiling anything."""
    import numba

    numba.njit(lambda: 0)()


def _leave(status: int, function: str) -> NoReturn:
    """Python's own exit takes a tenth of a second, but the user's code may count on it."""
    if function.partition(":")[0] in ("simulate", "summarise", "draw"):
        sys.stdout.flush()
        os._exit(status)
    sys.exit(status)


def _become_job(log: Path, environment: dict[str, str]) -> None:
    """Give this fork what a new process would have."""
    os.environ.update(environment)
    with Path(os.devnull).open() as nothing, log.open("a") as output:
        for number, file in enumerate([nothing, output, output]):
            os.dup2(file.fileno(), number)
