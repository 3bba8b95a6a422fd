"""Run Snakemake in this process, follow it by its structured log records, and say why it fails."""

import io
import logging
import os
import shutil
import signal
import sys
import tempfile
from contextlib import redirect_stderr, suppress
from pathlib import Path
from typing import Any

from snakemake.cli import args_to_api, parse_args
from snakemake_interface_logger_plugins.common import LogEvent

from coingame._reading.errors import InputError
from coingame._results.folder import LOGS, Folder, write
from coingame._results.project import ROOT
from coingame._run import startup
from coingame._run.jobs import fork_server
from coingame._run.jobs.runner import JobStatus
from coingame._run.plan import Plan
from coingame._run.session import Session
from coingame._study import processes

_LOG = Path(LOGS, "snakemake.log")
_NEARLY_FULL_BYTES = 10**6
_CAUSES_SHOWN = 3
_OPTIONS = (
    f"--snakefile={ROOT / 'Snakefile'}",
    f"--workflow-profile={ROOT / 'profiles/default'}",
    "--nocolor",
)


class ProgressHandler(logging.Handler):
    """Prints a line at each tenth of the way, and any warning. It keeps the rest for the end."""

    def __init__(self, session: Session) -> None:
        super().__init__()
        self._session = session
        self.started: set[str] = set()
        self.failures: dict[int, Any] = {}  # By job, the record of its last error.
        self.errors: list[tuple[str, str]] = []  # The exception's name, and its message.
        self._stream, self._tenths = sys.stderr, 0

    def emit(self, record: Any) -> None:
        match getattr(record, "event", None):
            case LogEvent.JOB_INFO:
                self.started.add(record.rule_name)
            case LogEvent.JOB_FINISHED:
                self.failures.pop(record.job_id, None)  # A later attempt succeeded.
            case LogEvent.PROGRESS if (tenths := 10 * record.done // record.total) != self._tenths:
                self._tenths = tenths
                self.say(f"{record.done} of {record.total} jobs done")
            case LogEvent.JOB_ERROR:
                self.failures[record.jobid] = record
            case LogEvent.ERROR:
                self.errors.append((record.exception, record.getMessage()))
            case _ if record.levelno == logging.WARNING and self._session.has_begun:
                self.say(record.getMessage())
            case _ if record.levelno > logging.WARNING:
                self.errors.append(("", record.getMessage()))

    def say(self, line: str) -> None:
        try:
            print(line, file=self._stream, flush=True)
        except OSError:  # Nobody is listening. Any thread may be the one to find out.
            os.dup2(os.open(os.devnull, os.O_WRONLY), 2)
            os.kill(os.getpid(), signal.SIGINT)


def launch(plan: Plan, arguments: list[str]) -> tuple[int, set[str]]:
    """The exit status, and the rules that ran."""
    _ensure_cache()
    parser, options = _parsed(arguments)
    if options.executor == "slurm" and not options.dryrun and not shutil.which("sbatch"):
        raise InputError("sbatch is not on PATH; run this on a login node, or add `-- --dry-run`")
    session = Session(plan, Folder(Path()))

    def before_job(function: str) -> None:
        processes.listen_for_signals()
        if _can_fork(options):
            fork_server.start(function)

    session.before_job, progress = before_job, ProgressHandler(session)
    startup.launched.append(session)
    logging.getLogger("snakemake").addHandler(progress)
    if "conda" in str(options.software_deployment_method).lower() or options.use_conda:
        progress.say("Jobs run in a conda environment. Building it takes a few minutes, once.")
    with redirect_stderr(io.StringIO()) as transcript:  # Snakemake's own words.
        succeeded = args_to_api(options, parser)
    if session.has_begun:
        with suppress(OSError):  # A full disk is reported by the job that meets it.
            write(_LOG, transcript.getvalue().encode(errors="replace"))
    if processes.signals_received:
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


def _explain(progress: ProgressHandler) -> int:
    """Print why the run failed, and return the exit status."""
    causes = {cause[0]: cause for cause in map(_cause, progress.failures.values())}
    for words, rule, log, _ in list(causes.values())[:_CAUSES_SHOWN]:
        print(f"error: the job {rule} failed: {words}\n  log: {log.resolve()}", file=sys.stderr)
    if not causes:
        kind, message = progress.errors[0] if progress.errors else ("", "it was told to")
        if kind == "MissingRuleException":
            raise InputError(f"{message.partition(' (')[0]}; docs/outputs.md lists the targets")
        print(f"error: Snakemake stopped: {message[-1000:]}", file=sys.stderr)
    if shutil.disk_usage(".").free < _NEARLY_FULL_BYTES:
        print("The disk is full (no space left). Free some, then run again.", file=sys.stderr)
    return 2 if any(is_bad_input for *_, is_bad_input in causes.values()) else 1


def _cause(record: Any) -> tuple[str, str, Path, bool]:
    """A failure's words, rule and log, and whether the input was bad.

    The words are the job's own. If it left none, a cluster's executor may have, in a second log.
    """
    own, *others = map(Path, record.log or [_LOG])
    if (status := JobStatus.read(own)).failure:
        return status.failure, record.rule_name, own, status.is_bad_input
    if record.rule_msg:
        log = next(filter(Path.exists, others), _LOG)
        return record.rule_msg[:600], record.rule_name, log, False
    return processes.how_it_died(-signal.SIGKILL), record.rule_name, own, False


def _ensure_cache() -> None:
    """Snakemake stops if it cannot write to the user's cache, so then it gets another."""
    try:
        cache = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache", "snakemake")
        cache.mkdir(parents=True, exist_ok=True)
        tempfile.TemporaryFile(dir=cache).close()
    except (OSError, RuntimeError):
        os.environ["XDG_CACHE_HOME"] = str(processes.scratch())
