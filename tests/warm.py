"""A Python whose libraries are already imported. Importing them is most of a small run's time.

`warm_python()` gives a program that takes Python's arguments. Each call is a fork of one server,
and imports coingame afresh. Tests of start-up, signals or the environment use real processes.
"""

import atexit
import functools
import gc
import importlib
import marshal
import os
import runpy
import shlex
import signal
import socket
import subprocess
import sys
import tempfile
import traceback
from pathlib import Path

LIBRARIES = """
    jinja2 matplotlib.pyplot matplotlib.backends.backend_pdf matplotlib.backends.backend_svg numba
    pandas pyarrow.compute pyarrow.parquet pydantic.main rich.progress rocrate.rocrate scipy.special
    snakemake.cli typer
"""
# A `#!` line cannot hold a path with a space, so the shell starts Python on this same file.
CLIENT = """#!/bin/sh
'''exec' {python} -IS "$0" "$@"
'''
import marshal, os, sys, _socket
link = _socket.socket(_socket.AF_UNIX)
link.connect({address!r})
files = b"".join(number.to_bytes(4, sys.byteorder) for number in range(3))
link.sendmsg([b"."], [(_socket.SOL_SOCKET, _socket.SCM_RIGHTS, files)])
link.sendall(marshal.dumps([sys.argv, os.getcwd(), dict(os.environ)]))
link.shutdown(_socket.SHUT_WR)
sys.exit((link.recv(1) or [137])[0])
"""


@functools.cache
def warm_python():
    folder = tempfile.TemporaryDirectory()  # Short, as a socket's path must be.
    program, address = Path(folder.name, "python"), f"{folder.name}/socket"
    program.write_text(CLIENT.format(python=shlex.quote(sys.executable), address=address))
    program.chmod(0o700)
    server = subprocess.Popen(
        [sys.executable, "-P", __file__, address],
        env=os.environ | {"OPENBLAS_NUM_THREADS": "1", "MPLBACKEND": "agg", "PYTHONHASHSEED": "0"},
        stdout=subprocess.PIPE,
    )
    assert server.stdout.readline() == b"ready\n"
    atexit.register(lambda: (server.kill(), server.wait(), folder.cleanup()))
    return program


def serve(address):
    for library in LIBRARIES.split():
        importlib.import_module(library)
    sys.modules["numba"].njit(lambda: 0)()  # Numba loads most of itself on first use.
    sys.modules["snakemake.cli"].get_argument_parser()  # And Snakemake its plugins.
    gc.freeze()
    listener = socket.create_server(address, family=socket.AF_UNIX)
    signal.signal(signal.SIGCHLD, signal.SIG_IGN)
    print("ready", flush=True)
    while True:
        link, _ = listener.accept()
        if os.fork() == 0:
            signal.signal(signal.SIGCHLD, signal.SIG_DFL)
            me, status = os.getpid(), become_python(link)
            if os.getpid() == me:  # The forks of coingame's own server end here too.
                link.sendall(bytes([status]))
            os._exit(status)
        link.close()


def become_python(link):
    for number, descriptor in enumerate(socket.recv_fds(link, 1, 3)[1]):
        os.dup2(descriptor, number)
        os.close(descriptor)
    sys.stdout = sys.__stdout__ = os.fdopen(1, "w", closefd=False)
    sys.stderr = sys.__stderr__ = os.fdopen(2, "w", buffering=1, closefd=False)
    (sys.executable, *words), folder, environment = marshal.loads(link.makefile("rb").read())
    os.chdir(folder)
    os.environ.clear()
    os.environ.update(environment, PYTHONHASHSEED="0")
    sys.path[:0] = filter(None, environment.get("PYTHONPATH", "").split(os.pathsep))
    assert words.pop(0) == "-P"
    status = 0
    try:
        if words[0] == "-m":
            sys.argv = words[1:]
            runpy.run_module(words[1], run_name="__main__", alter_sys=True)
        else:
            sys.argv = words
            runpy.run_path(words[0], run_name="__main__")
    except SystemExit as end:
        status = end.code or 0
    except BaseException:
        status = traceback.format_exc()
    if not isinstance(status, int):
        print(status, file=sys.stderr)
    atexit._run_exitfuncs()
    sys.stdout.flush()
    sys.stderr.flush()
    return status if isinstance(status, int) else 1


if __name__ == "__main__":
    serve(sys.argv[1])
