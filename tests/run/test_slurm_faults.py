"""What a real Slurm will not do on request, from stand-ins for its commands."""

import os
import sys

from support import call, configured, is_running

CONFIG = "games: 0\nexperiments: {g: {turns: 1}}"
OPTIONS = "--profile slurm -- --slurm-init-seconds-before-status-checks 1 --retries 0"
LAUNCH = """\
from coingame._cli.app import main
from coingame._run import slurm
slurm._SUBMISSION_TIMEOUT = 2
main()
"""


def failure(folder, **scripts):
    """What a run says, with these shell scripts for Slurm's commands."""
    (folder / "bin").mkdir()
    for name in "sbatch", "squeue", "scancel", "sacct", "sinfo", "scontrol", "sacctmgr":
        (folder / "bin" / name).write_text(f"#!/bin/sh\n{scripts.get(name, '')}\n")
        (folder / "bin" / name).chmod(0o755)
    command = [sys.executable, "-c", LAUNCH, "run", "check", *OPTIONS.split()]
    path = {"PATH": f"{folder}/bin:{os.environ['PATH']}"}
    return call(command, configured(folder, CONFIG), 1, path).stderr


def test_a_limit_that_no_job_can_lift_ends_the_run(tmp_path):
    said = failure(tmp_path, sbatch="echo sbatch: error: AssocMaxSubmitJobLimit >&2; exit 1")
    assert "sbatch: error: AssocMaxSubmitJobLimit" in said and "slurm_account" in said


def test_a_submission_that_hangs_is_ended(tmp_path):
    said = failure(tmp_path, sbatch="echo $$ >pid; exec sleep 600")
    assert "sbatch did not answer in 2 s" in said
    assert not is_running(int((tmp_path / "pid").read_text()))


def test_drained_nodes_are_waited_for(tmp_path):
    squeue = """\
case "$*" in *%r*) echo >>asked; esac
[ "$(cat asked | wc -l)" -gt 3 ] && echo '7|FAILED|None' || echo '7|PENDING|PartitionNodeLimit'"""
    said = failure(tmp_path, sbatch="echo 7", squeue=squeue)
    assert "PartitionNodeLimit. The partition's nodes are drained" in said
    assert "can never start" not in said and "FAILED" in said
