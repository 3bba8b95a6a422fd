"""The process in which planning calls the user's code, which may hang, print or die."""

import os
import subprocess
import sys
import warnings
import weakref
from collections.abc import Callable
from contextlib import suppress
from multiprocessing.connection import Connection, Pipe
from typing import Any, TypeVar

from coingame._reading.errors import InputError
from coingame._study.processes import end_with, how_it_died, start
from coingame._study.user_code import Home, enter

Result = TypeVar("Result")


class Worker:
    """A process in which planning calls the user's code, started when first needed, at `home`."""

    def __init__(self, home: Callable[[], Home]) -> None:
        self._home = home
        self._process: subprocess.Popen[bytes] | None = None

    def call(self, about: str, function: Callable[..., Result], *arguments: Any) -> Result:
        """`function(*arguments)`, or ChildProcessError, naming `about`, if the process dies."""
        if self._process is None:
            self._start()
        self._link.send((function, arguments))
        try:
            result, problem = self._link.recv()
        except (EOFError, ConnectionError):
            raise ChildProcessError(f"{about}: {how_it_died(self.stop())}") from None
        if problem:
            raise InputError(problem)
        return result  # type: ignore[no-any-return]

    def stop(self) -> int:
        """Returns its exit status."""
        process, self._process = self._process, None
        if process is None:
            return 0
        self._end()
        return process.returncode

    def _start(self) -> None:
        home = self._home()
        self._link, theirs = Pipe()
        with theirs:
            self._process = start("worker", stdout=theirs.fileno())
        self._end = weakref.finalize(self, self._process.communicate)  # At exit, if not before.
        self._link.send(home)


def serve() -> None:
    end_with(sys.stdin.fileno())
    link = Connection(os.dup(1))
    os.dup2(2, 1)  # A user's function may print,
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)  # or wait for input.
    sys.stdout = sys.stderr
    sys.set_int_max_str_digits(0)
    warnings.filterwarnings("ignore", module="coingame")  # The job that solves the game will say.
    enter(link.recv())
    with suppress(EOFError, ConnectionError):  # The run has ended.
        while True:
            function, arguments = link.recv()
            try:
                link.send((function(*arguments), None))
            except InputError as error:
                link.send((None, str(error)))
