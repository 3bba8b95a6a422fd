"""Follow a run through Snakemake's structured log records. Their text is never matched."""

import logging
import os
import signal
import sys
from collections import Counter
from pathlib import Path
from typing import Any, NamedTuple

from rich.console import Console
from rich.progress import BarColumn, MofNCompleteColumn, Progress, TimeElapsedColumn
from snakemake_interface_logger_plugins.common import LogEvent


class Failure(NamedTuple):
    rule: str
    logs: list[Path]  # The job's own, and then the executor's.
    message: str | None  # The executor's.


class ProgressHandler(logging.Handler):
    """A bar on a terminal. Elsewhere, a line at each tenth of the way. Warnings become notes."""

    def __init__(self) -> None:
        super().__init__()
        self.started: Counter[str] = Counter()
        self.failures: dict[int, Failure] = {}
        self.errors: list[tuple[str, str]] = []  # The exception's name, and its message.
        self._console = Console(file=sys.stderr)
        columns = "Jobs", BarColumn(), MofNCompleteColumn(), TimeElapsedColumn()
        self.bar = Progress(
            *columns,
            console=self._console,
            transient=True,
            redirect_stdout=False,
            redirect_stderr=False,
            disable=not self._console.is_terminal,
        )
        self._task, self._tenths = self.bar.add_task("", total=None), 0

    def emit(self, record: Any) -> None:
        match getattr(record, "event", None):
            case LogEvent.RUN_INFO:
                self.bar.update(self._task, total=record.stats["total"])
            case LogEvent.JOB_INFO:
                self.started[record.rule_name] += 1
            case LogEvent.JOB_FINISHED:
                self.failures.pop(record.job_id, None)  # A later attempt succeeded.
            case LogEvent.PROGRESS:
                self._advance(record.done, record.total)
            case LogEvent.JOB_ERROR:
                logs = list(map(Path, record.log))
                self.failures[record.jobid] = Failure(record.rule_name, logs, record.rule_msg)
            case LogEvent.ERROR:
                self.errors.append((record.exception, record.getMessage()))
            case _ if record.levelno == logging.WARNING:
                self.say(record.getMessage())
            case _ if record.levelno > logging.WARNING:
                self.errors.append(("", record.getMessage()))

    def say(self, line: str) -> None:
        try:
            self._console.print(line, markup=False, highlight=False, emoji=False, soft_wrap=True)
        except (OSError, SystemExit):  # Nobody is listening. Any thread may be the one to find out.
            os.dup2(os.open(os.devnull, os.O_WRONLY), 2)
            os.kill(os.getpid(), signal.SIGINT)

    def _advance(self, done: int, total: int) -> None:
        self.bar.update(self._task, completed=done, total=total)
        if not self._console.is_terminal and (10 * done // total > self._tenths or done == total):
            self._tenths = 10 * done // total
            self.say(f"{done} of {total} jobs done")
