"""Snakemake's Slurm executor, made to explain its waits and to leave no job behind."""

import asyncio
import os
import re
import signal
import subprocess
import threading
import time
from collections.abc import AsyncIterator
from contextlib import suppress
from pathlib import Path
from typing import Any

from snakemake_executor_plugin_slurm import Executor
from snakemake_interface_common.exceptions import WorkflowError
from snakemake_interface_executor_plugins.registry import ExecutorPluginRegistry

from coingame._disk.jobs import JobStatus

_ENDINGS = signal.SIGINT, signal.SIGTERM, signal.SIGHUP
_CLUSTER_RESOURCES = "cluster", "clusters", "slurm_cluster"
_SUBMIT_LIMIT = re.compile(r"sbatch: error: (\w*Submit\w*Limit)")
_VERBIAGE = re.compile(r"\s*(Detailed failure reason unavailable|sbatch call:).*", re.DOTALL)
_ERROR_LINE = re.compile(r"(\w+Error: |slurmstepd.*error: |died with|\S+: not found).*")


def install() -> None:
    """Make `--executor slurm` mean the executor below. Call it before any job is scheduled."""
    ExecutorPluginRegistry().get_plugin("slurm").executor = _Executor


class _Executor(Executor):  # type: ignore[misc]
    def __init__(self, workflow: Any, logger: Any) -> None:
        for name in [name for name in os.environ if name.startswith(("SQUEUE_", "SCANCEL_"))]:
            del os.environ[name]  # The user's own filters would hide this run's jobs.
        os.environ["SQUEUE_ALL"] = "1"  # And so would a hidden partition.
        self._ending = threading.Event()
        self._interval = workflow.executor_settings.init_seconds_before_status_checks
        self._on_ctrl_c = signal.getsignal(signal.SIGINT)
        self._said: set[str] = set()
        self._refused: set[Any] = set()
        self._ended: set[str] = set()
        self._unlisted: set[str] = set()
        self._named_clusters: set[str] = set()
        super().__init__(workflow, logger)

    def run_jobs(self, jobs: list[Any]) -> None:
        # By itself, Snakemake dies of SIGHUP, and meets SIGTERM by waiting for the whole queue.
        _on_ending(self._interrupt)
        named = (job.resources.get(key) for job in jobs for key in _CLUSTER_RESOURCES)
        self._named_clusters.update(filter(None, named))
        super().run_jobs(jobs)

    def _interrupt(self, number: int, frame: Any) -> None:
        _on_ending(signal.SIG_IGN)  # A closing terminal sends its signal twice.
        if callable(self._on_ctrl_c):
            self._on_ctrl_c(number, frame)
        raise KeyboardInterrupt

    def run_job(self, job: Any) -> None:
        """Submit it as soon as the limit on submitted jobs allows, without using up an attempt."""
        while not self._ending.is_set():
            super().run_job(job)
            if job not in self._refused:
                return
            self._refused.remove(job)
            self._ending.wait(self._interval)

    def report_job_success(self, submitted: Any) -> None:
        self._ended.add(submitted.external_jobid)
        super().report_job_success(submitted)

    def report_job_error(self, submitted: Any, msg: str = "", **details: Any) -> None:
        job, number = submitted.job, submitted.external_jobid
        cause = _VERBIAGE.sub("", msg)
        if number is None and (limit := _SUBMIT_LIMIT.search(cause)):
            self._say(f"Slurm takes no more of your jobs ({limit[1]}); the rest wait their turn.")
            self._refused.add(job)
            return
        if number is not None:
            self._ended.add(number)
            status = JobStatus.read(Path(job.log[0])) if job.log else JobStatus([])
            cause = status.failure or f"{cause} {_first_error(submitted.aux['slurm_logfile'])}"
            if status.is_bad_input:
                job.attempt = job.restart_times + 1  # More memory will not mend it.
            if job.attempt <= job.restart_times:
                self._say(f"A {job.name} job failed, and is tried again: {cause}")
        job.log_error(cause.strip(), **details)
        self.workflow.scheduler.error_callback(job)

    async def check_active_jobs(self, active: list[Any]) -> AsyncIterator[Any]:
        """The plugin forgets every job if its query fails, and waits for ever on one unlisted."""
        answered = [submitted async for submitted in super().check_active_jobs(active)]
        waiting = [submitted for submitted in active if submitted.external_jobid not in self._ended]
        queue = self._queue() if waiting else None
        if waiting and not answered:
            self._say("Slurm does not answer the query of job states; asking until it does.")
        for submitted in waiting:
            if queue is not None:
                self._explain(submitted, queue.get(submitted.external_jobid))
            if submitted.external_jobid not in self._ended:
                yield submitted

    def _queue(self) -> dict[str, list[str]] | None:
        """Each job's state and the reason for it, or None if `squeue` cannot tell."""
        if self._named_clusters:
            self._say("Jobs on a named cluster are seen only with --slurm-status-command sacct.")
            return None
        options = "--array", "--noheader", "--states=all", "--format=%i|%T|%r"
        done = self._slurm("squeue", *options)
        rows = (line.split("|", 2) for line in done.stdout.splitlines())
        return None if done.returncode else {number: rest for number, *rest in rows}

    def _explain(self, submitted: Any, listed: list[str] | None) -> None:
        number = submitted.external_jobid
        state, reason = listed or ("", "")
        if state in ("SUSPENDED", "PREEMPTED"):
            self._say(f"Slurm has {state.lower()} a job; waiting for it.")
        elif state == "PENDING" and reason != "None":
            self._say(f"Slurm holds a job as pending, for the reason {reason}.")
        if listed:
            return
        if number not in self._unlisted:  # Accounting gets one more check to report its end.
            self._unlisted.add(number)
        elif all(Path(output).exists() for output in submitted.job.output):
            self.report_job_success(submitted)
        else:
            message = f"Slurm no longer lists job {number}, which left no result."
            self.report_job_error(
                submitted, message, aux_logs=[str(submitted.aux["slurm_logfile"])]
            )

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
        for where in [], *([f"--clusters={name}"] for name in self._named_clusters):
            if (done := self._slurm("scancel", *where)).returncode:
                self._say(f"{done.stderr.strip()}; run `{' '.join(done.args)}` yourself.")

    def _slurm(self, *command: str) -> subprocess.CompletedProcess[str]:
        words = [*command, f"--name={self.run_uuid}"]
        return subprocess.run(words, capture_output=True, text=True, start_new_session=True)

    def _say(self, note: str) -> None:
        if note not in self._said:
            self._said.add(note)
            self.logger.warning(note)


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
