"""Snakemake's Slurm executor, made to explain its waits and to leave no job behind."""

import asyncio
import os
import re
import shlex
import signal
import subprocess
import sys
import threading
import time
from collections.abc import AsyncIterator
from contextlib import suppress
from pathlib import Path
from types import SimpleNamespace
from typing import Any

import psutil
import snakemake_executor_plugin_slurm as plugin
import snakemake_executor_plugin_slurm_jobstep as jobstep
from snakemake_interface_common.exceptions import WorkflowError
from snakemake_interface_executor_plugins.registry import ExecutorPluginRegistry

from coingame._run.jobs.runner import JobStatus

_ENDINGS = signal.SIGINT, signal.SIGTERM, signal.SIGHUP
_CLUSTER_RESOURCES = "cluster", "clusters", "slurm_cluster"
_SUBMIT_LIMIT = re.compile(r"sbatch: error: (\w*Submit\w*)")
_TIMEOUT = 30  # Seconds, for an answer to a query or a cancellation.
_SUBMISSION_TIMEOUT = 60
# The states that a job leaves by itself, or when the person who stopped it says so.
_ALIVE = re.compile(
    "PENDING|CONFIGURING|POWER_UP_NODE|RUNNING|RESIZING|SIGNALING|STAGE_OUT|COMPLETING"
    "|REQUEUED|REQUEUE_FED|EXPEDITING|SUSPENDED|STOPPED"
)
# Reasons for pending: Slurm has given up on the job, or it asks for what it can never have.
# InvalidAccount is not here, since some versions give it to any job that has just been submitted.
# Nor is PartitionNodeLimit, which a job also gets while the partition's nodes are drained.
_ABANDONED = re.compile(r"(?i).*requeued.held.*|JobHoldMaxRequeue|DependencyNeverSatisfied")
_IMPOSSIBLE = re.compile(
    r"Partition(Config|TimeLimit)|BadConstraints|InvalidQOS|\w+NotAllowed"
    r"|(Assoc|QOS)(Max\w+Per(Job|Node)\w*|Min\w+)|MaxMemPerLimit"
)
_FIXES = {
    "JobHeld": " It needs `scontrol release`.",
    "PartitionNodeLimit": " The partition's nodes are drained, or too few; `sinfo` shows which.",
}
_VERBIAGE = re.compile(r"\s*(Detailed failure reason unavailable|sbatch call:).*", re.DOTALL)
_ERROR_LINE = re.compile(r"(\w+Error: |slurmstepd.*error: |died with|\S+: not found).*")


def install() -> None:
    """Make `--executor slurm` mean the executor below. Call it before any job is scheduled."""
    ExecutorPluginRegistry().get_plugin("slurm").executor = _Executor
    # On a node, this starts Python once more, and does not quote its path either.
    jobstep.Executor.get_python_executable = lambda _: shlex.quote(sys.executable)


class _Executor(plugin.Executor):  # type: ignore[misc]
    def __init__(self, workflow: Any, logger: Any) -> None:
        for name in [name for name in os.environ if name.startswith(("SQUEUE_", "SCANCEL_"))]:
            del os.environ[name]  # The user's own filters would hide this run's jobs.
        os.environ["SQUEUE_ALL"] = "1"  # And so would a hidden partition.
        self._ending = threading.Event()
        self._interval = workflow.executor_settings.init_seconds_before_status_checks
        self._on_ctrl_c = signal.getsignal(signal.SIGINT)
        self._said: set[str] = set()
        self._refused: dict[Any, str] = {}
        self._ended: set[str] = set()
        self._doubted: set[str] = set()
        self._named_clusters: set[str] = set()
        plugin.query_job_status = self._states
        plugin.subprocess = SimpleNamespace(**vars(subprocess) | {"Popen": _Submission})
        super().__init__(workflow, logger)

    def get_python_executable(self) -> str:
        return shlex.quote(super().get_python_executable())

    def run_jobs(self, jobs: list[Any]) -> None:
        # By itself, Snakemake dies of SIGHUP, and meets SIGTERM by waiting for the whole queue.
        _on_ending(self._interrupt)
        named = (job.resources.get(key) for job in jobs for key in _CLUSTER_RESOURCES)
        self._named_clusters.update(filter(None, named))
        if self.array_jobs:  # It would wait for ever to fill an array that --jobs has no room for.
            self._say("Jobs are submitted singly, and not as arrays.")
        self.array_jobs: set[str] = set()
        super().run_jobs(jobs)

    def _interrupt(self, number: int, frame: Any) -> None:
        _on_ending(signal.SIG_IGN)  # A closing terminal sends its signal twice.
        if callable(self._on_ctrl_c):
            self._on_ctrl_c(number, frame)
        raise KeyboardInterrupt

    def run_job(self, job: Any) -> None:
        """Submit it as soon as the limit on submitted jobs allows, without using up an attempt."""
        was_idle = False
        while not self._ending.is_set():
            super().run_job(job)
            if not (refusal := self._refused.pop(job, None)):
                return
            if was_idle and self._is_idle(job):
                job.attempt = job.restart_times + 1
                fix = "No job is queued whose end would lift that limit, so set slurm_account."
                self._fail(job, f"{refusal} {fix}")
                return
            if not (was_idle := self._is_idle(job)):
                limit = _SUBMIT_LIMIT.findall(refusal)[0]
                self._say(f"Slurm takes no more of your jobs ({limit}); the rest wait their turn.")
                self._ending.wait(self._interval)

    def _is_idle(self, job: Any) -> bool:
        """Whether it is sure that no job of the user's, or of this job's account, is queued."""
        account = job.resources.get("slurm_account")
        owners = [f"--user={os.getuid()}", *([f"--account={account}"] if account else [])]
        answers = (_run("squeue", "--noheader", *at, own) for at in self._places for own in owners)
        return not any(done.returncode or re.search(r"(?m)^ *\d", done.stdout) for done in answers)

    def report_job_success(self, submitted: Any) -> None:
        self._ended.add(submitted.external_jobid)
        super().report_job_success(submitted)

    def report_job_error(self, submitted: Any, msg: str = "", **details: Any) -> None:
        job, number = submitted.job, submitted.external_jobid
        cause = _VERBIAGE.sub("", msg)
        if number is None and _SUBMIT_LIMIT.search(cause):
            self._refused[job] = cause.strip()
            return
        if number is not None:
            self._ended.add(number)
            status = JobStatus.read(Path(job.log[0])) if job.log else JobStatus([])
            cause = status.failure or f"{cause} {_first_error(submitted.aux['slurm_logfile'])}"
            if status.is_bad_input:
                job.attempt = job.restart_times + 1  # More memory will not mend it.
        if job.attempt <= job.restart_times:
            self._say(f"A {job.name} job failed, and is tried again: {cause}")
        self._fail(job, cause, **details)

    def _fail(self, job: Any, cause: str, **details: Any) -> None:
        job.log_error(cause.strip(), **details)
        self.workflow.scheduler.error_callback(job)

    async def check_active_jobs(self, active: list[Any]) -> AsyncIterator[Any]:
        """The plugin forgets every job if its query fails, and waits for ever on one unlisted."""
        answered = [submitted async for submitted in super().check_active_jobs(active)]
        waiting = [submitted for submitted in active if submitted.external_jobid not in self._ended]
        queue = self._queue() if waiting else None
        if waiting and (queue is None or not answered):
            self._say("Slurm does not answer the query of job states; asking until it does.")
        for submitted in waiting:
            if queue is not None:
                self._judge(submitted, *queue.get(submitted.external_jobid, ()))
            if submitted.external_jobid not in self._ended:
                yield submitted

    async def _states(self, command: str, _logger: Any) -> tuple[Any, Any]:
        """For the plugin, whose own query takes `CANCELLED by 1000` for a job that runs on."""
        start = time.monotonic()
        if self._ending.is_set() or (done := _run(*shlex.split(command))).returncode:
            return None, None
        return dict(re.findall(r"(\S+)\|(\w+)", done.stdout)), time.monotonic() - start

    def _queue(self) -> dict[str, tuple[str, str]] | None:
        """Each job's state and the reason for it, or None if `squeue` cannot tell."""
        options = "--noheader", "--states=all", "--format=%i|%T|%r"
        answers = [] if self._ending.is_set() else self._on_each_cluster("squeue", *options)
        if not answers or any(done.returncode for done in answers):
            return None
        rows = (row for done in answers for row in re.findall(r"(\S+)\|(\w+)\|(.*)", done.stdout))
        return {number: (state, reason) for number, state, reason in rows}

    def _judge(self, submitted: Any, state: str = "", reason: str = "") -> None:
        """A job that the plugin takes to be under way. One that Slurm forgot has no state."""
        number, job = submitted.external_jobid, submitted.job
        is_impossible = state == "PENDING" and _IMPOSSIBLE.fullmatch(reason)
        if _ALIVE.fullmatch(state) and not (is_impossible or _ABANDONED.fullmatch(reason)):
            self._doubted.discard(number)
            self._explain(state, reason)
        elif number not in self._doubted:  # It may be on its way to another state.
            self._doubted.add(number)
        elif is_impossible:
            job.attempt = job.restart_times + 1  # The next attempt would ask for more.
            self._give_up(
                submitted,
                f"Slurm can never start job {number}, for the reason {reason}; choose another "
                "slurm_partition or slurm_account, or ask for less with --set-resources.",
            )
        elif state in ("", "COMPLETED") and all(Path(output).exists() for output in job.output):
            self.report_job_success(submitted)
        else:
            fate = f"is left {state} ({reason})" if state else "is no longer listed"
            self._give_up(submitted, f"Slurm's job {number} {fate}, with no result.")

    def _explain(self, state: str, reason: str) -> None:
        if state in ("SUSPENDED", "STOPPED"):
            self._say(f"Slurm has {state.lower()} a job; waiting for it.")
        elif state == "PENDING" and reason != "None":
            fix = next((words for start, words in _FIXES.items() if reason.startswith(start)), "")
            self._say(f"Slurm holds a job as pending, for the reason {reason}.{fix}")

    def _give_up(self, submitted: Any, cause: str) -> None:
        self._on_each_cluster("scancel", submitted.external_jobid)
        self.report_job_error(submitted, cause, aux_logs=[str(submitted.aux["slurm_logfile"])])

    async def sleep(self) -> None:
        """Until the next check of the jobs' states, or the end of the run if that comes first."""
        until = time.monotonic() + min(self.next_seconds_between_status_checks, 4 * self._interval)
        while time.monotonic() < until and not self._ending.is_set():
            await asyncio.sleep(0.1)
            scheduler = self.workflow.scheduler
            if scheduler and scheduler.failed and scheduler.running and not scheduler.keepgoing:
                stop = "A job failed, so the others are cancelled; --keep-going lets them finish."
                scheduler.executor_error_callback(WorkflowError(stop))

    def cancel(self) -> None:
        self.shutdown()

    def shutdown(self) -> None:
        if self.workflow.remote_execution_settings.immediate_submit:
            super().shutdown()
            return
        self._ending.set()
        self._cancel_by_name()
        super().shutdown()  # This waits for any sbatch under way, whose job must go too.
        self._cancel_by_name()

    def _cancel_by_name(self) -> None:
        """The plugin's own list lacks the jobs that are being submitted or checked."""
        for done in self._on_each_cluster("scancel"):
            if done.returncode:
                self._say(f"{done.stderr.strip()}; run `{' '.join(done.args)}` yourself.")

    def _on_each_cluster(self, command: str, *words: str) -> list[subprocess.CompletedProcess[str]]:
        """Run a command of Slurm's on each cluster in use, for this run's jobs alone."""
        return [_run(command, *place, f"--name={self.run_uuid}", *words) for place in self._places]

    @property
    def _places(self) -> list[list[str]]:
        return [[], *([f"--clusters={name}"] for name in sorted(self._named_clusters))]

    def _say(self, note: str) -> None:
        if note not in self._said:
            self._said.add(note)
            self.logger.warning(note)


class _Submission(subprocess.Popen[str]):
    """The plugin's call of `sbatch`, which it would wait on for ever."""

    def communicate(self, input: str | None = None, timeout: Any = None) -> tuple[str, str]:
        try:
            return super().communicate(input, _SUBMISSION_TIMEOUT)
        except subprocess.TimeoutExpired:
            for process in [*(shell := psutil.Process(self.pid)).children(recursive=True), shell]:
                process.kill()
            self.wait()
            return "", f"sbatch did not answer in {_SUBMISSION_TIMEOUT} s"


def _run(*words: str) -> subprocess.CompletedProcess[str]:
    try:
        return subprocess.run(
            words, capture_output=True, text=True, start_new_session=True, timeout=_TIMEOUT
        )
    except (OSError, subprocess.TimeoutExpired) as error:
        return subprocess.CompletedProcess(words, 1, "", str(error))


def _on_ending(handler: Any) -> None:
    for ending in _ENDINGS:
        with suppress(ValueError):  # Only the main thread can do this.
            if signal.getsignal(ending) != signal.SIG_IGN:  # As under `nohup`.
                signal.signal(ending, handler)


def _first_error(log: Path) -> str:
    with suppress(OSError):
        if line := _ERROR_LINE.search(log.read_text(errors="replace")):
            return f"Its log says: {line[0][:300]}"
    return ""
