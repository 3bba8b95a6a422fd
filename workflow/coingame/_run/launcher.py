"""Run Snakemake in this process, follow it by its structured log records, and say why it fails."""

import io
import logging
import os
import shutil
import signal
import sys
from contextlib import redirect_stderr, suppress
from pathlib import Path
from typing import Any, NamedTuple

from rich.console import Console
from rich.progress import BarColumn, MofNCompleteColumn, Progress, TimeElapsedColumn
from snakemake.cli import args_to_api, parse_args
from snakemake_interface_logger_plugins.common import LogEvent

from coingame._reading.errors import InputError
from coingame._results.folder import LOGS, Folder
from coingame._results.project import ROOT
from coingame._run import interrupts, startup
from coingame._run.job_files import JobStatus
from coingame._run.jobs import fork_server
from coingame._run.plan import Plan
from coingame._run.session import Session
from coingame._study.processes import ensure_cache, how_it_died

_LOG = Path(LOGS, "snakemake.log")
_NEARLY_FULL_BYTES = 10**6
_CAUSES_SHOWN = 3
_OPTIONS = (
    f"--snakefile={ROOT / 'Snakefile'}",
    f"--workflow-profile={ROOT / 'profiles/default'}",
    "--nocolor",
)


class Failure(NamedTuple):
    rule: str
    logs: list[Path]  # The job's own, and then the executor's.
    message: str | None  # The executor's.


class ProgressHandler(logging.Handler):
    """A bar on a terminal. Elsewhere, a line at each tenth of the way. Warnings become notes."""

    def __init__(self) -> None:
        super().__init__()
        self.started: set[str] = set()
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
                self.started.add(record.rule_name)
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


def launch(plan: Plan, arguments: list[str]) -> tuple[int, set[str]]:
    """The exit status, and the rules that ran."""
    ensure_cache()
    parser, options = _parsed(arguments)
    session = Session(plan, Folder(Path()))

    def before_job(function: str) -> None:
        interrupts.listen()
        if _can_fork(options):
            fork_server.start(function)

    session.before_job, progress = before_job, ProgressHandler()
    startup.launched.append(session)
    logging.getLogger("snakemake").addHandler(progress)
    if "conda" in str(options.software_deployment_method).lower() or options.use_conda:
        progress.say("Jobs run in a conda environment. Building it takes a few minutes, once.")
    with progress.bar, redirect_stderr(_Transcript(session)) as transcript:
        succeeded = args_to_api(options, parser)
    if interrupts.received:
        raise KeyboardInterrupt
    if not session.has_begun and not progress.errors:  # A dry run, a lint or the like.
        print(transcript.getvalue(), end="", file=sys.stderr)
        return int(not succeeded), set()
    if not succeeded:
        return _explain(progress), set()
    if not progress.started and not options.delete_all_output:
        print("Nothing to be done: the results are up to date.")
    return 0, progress.started


def _parsed(arguments: list[str]) -> Any:
    with redirect_stderr(io.StringIO()) as usage:
        try:
            return parse_args([*_OPTIONS, *arguments])
        except SystemExit as error:
            if not error.code:
                raise
            cause = usage.getvalue().rpartition("error: ")[2].strip()
            raise InputError(f"after --: {cause}; `snakemake --help` lists what it takes") from None


def _can_fork(options: Any) -> bool:
    """Jobs run here, with this Python. On macOS, system libraries do not survive a fork."""
    elsewhere = options.use_conda, options.use_apptainer, options.software_deployment_method
    return sys.platform == "linux" and options.executor in (None, "local") and not any(elsewhere)


class _Transcript(io.StringIO):
    """Snakemake's own words. They go to the log too, once a real run has begun."""

    def __init__(self, session: Session) -> None:
        super().__init__()
        self._session = session
        self._log: io.FileIO | None = None

    def write(self, text: str) -> int:
        written = super().write(text)
        with suppress(OSError):  # A full disk is reported by the job that meets it.
            if self._session.has_begun and self._log is None:
                _LOG.parent.mkdir(exist_ok=True)
                self._log, text = io.FileIO(_LOG, "w"), self.getvalue()
            if self._log:
                self._log.write(text.encode(errors="replace"))
        return written


def _explain(progress: ProgressHandler) -> int:
    """Print why the run failed, and return the exit status."""
    causes = {cause[0]: cause for cause in map(_cause, progress.failures.values())}
    for words, rule, log, _ in list(causes.values())[:_CAUSES_SHOWN]:
        print(f"error: the job {rule} failed: {words}\n  log: {log.resolve()}", file=sys.stderr)
    if not causes:
        kind, message = progress.errors[0] if progress.errors else ("", "it was told to")
        if kind == "MissingRuleException":
            raise InputError("this config makes no such target; docs/outputs.md lists them")
        print(f"error: Snakemake stopped: {message[-1000:]}", file=sys.stderr)
    if shutil.disk_usage(".").free < _NEARLY_FULL_BYTES:
        print("The disk is full (no space left). Free some, then run again.", file=sys.stderr)
    return 2 if any(is_bad_input for *_, is_bad_input in causes.values()) else 1


def _cause(failure: Failure) -> tuple[str, str, Path, bool]:
    """In the job's own words. If it left none, a cluster's executor may have."""
    if failure.logs and (status := JobStatus.read(failure.logs[0])).failure:
        return status.failure, failure.rule, failure.logs[0], status.is_bad_input
    if failure.message:
        log = next(filter(Path.exists, failure.logs[1:]), _LOG)
        return failure.message[:600], failure.rule, log, False
    return how_it_died(-signal.SIGKILL), failure.rule, next(iter(failure.logs), _LOG), False
