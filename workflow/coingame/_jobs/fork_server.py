"""Run local jobs as forks of one process, since imports take half of a small job's time.

A job's command is the same either way. If COINGAME_SERVER is set, it hands the job to the server.
"""

import atexit
import gc
import importlib
import multiprocessing
import os
import socket
import subprocess
import sys
from contextlib import suppress
from functools import cache
from multiprocessing.connection import Connection, wait
from pathlib import Path

from coingame._disk.jobs import JobSpec
from coingame._disk.scratch import scratch
from coingame._jobs import runner

# What a job's module leaves until it is needed.
_IMPORTED_LATE = {
    "simulate": ["numba", "scipy.linalg"],
    "summarise": ["pandas", "scipy.special"],
    "draw": ["pandas"],
    "outputs": ["pandas"],
}


@cache
def start() -> None:
    """The server is a new Python, free of the user's code. It ends when its input is closed."""
    address = str(scratch() / "socket")
    server = subprocess.Popen(
        [sys.executable, "-P", Path(__file__).with_name("__main__.py"), "--serve", address],
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        stderr=subprocess.DEVNULL,
    )
    atexit.register(server.communicate)
    if server.stdout and server.stdout.readline():
        os.environ["COINGAME_SERVER"] = address


def serve(address: str) -> None:
    listener = socket.create_server(address, family=socket.AF_UNIX)
    print("ready", flush=True)
    while wait([listener, sys.stdin.fileno()]) == [listener]:
        with Connection(listener.accept()[0].detach()) as client:
            function, arguments, environment = client.recv()
            with suppress(Exception):  # The job meets the same fault, and reports it.
                _import_for(JobSpec.read(arguments))
            job = client, function, arguments, environment
            multiprocessing.get_context("fork").Process(target=_work, args=job).start()
    for orphan in multiprocessing.active_children():
        orphan.kill()


def _import_for(spec: JobSpec) -> None:
    runner.check_code(spec)
    module = spec.function.partition(":")[0]
    for name in f"coingame._jobs.{module}", *_IMPORTED_LATE.get(module, []):
        importlib.import_module(name)
    gc.freeze()  # Or the collector would make each fork copy all this memory.


def _work(client: Connection, function: str, arguments: Path, environment: dict[str, str]) -> None:
    os.environ.update(environment)
    with arguments.with_suffix("").open("ab") as log:
        os.dup2(log.fileno(), sys.stdout.fileno())
        os.dup2(log.fileno(), sys.stderr.fileno())
    status = runner.run(function, arguments)
    sys.stdout.flush()
    client.send(status)
