"""The workflow on a real Slurm, and on a disk that really fills. Both need root."""

import shlex
import subprocess
import tempfile
from contextlib import contextmanager
from pathlib import Path

import pytest

from support import (
    COINGAME,
    ROOT,
    SNAKEMAKE,
    call,
    coingame,
    configured,
    install_wheel,
    outputs,
    wait_for,
)

pytestmark = pytest.mark.cluster

CONFIG = """\
games: 20000
figures: {dpi: 40}
experiments:
  sweep: {turns: {from: 1, to: 20}, max_coins: [3, 10], opponent_rate: [0, 1/4, 1/2, 1]}
"""
IMPATIENT = [
    "--slurm-init-seconds-before-status-checks",
    "2",
    "--seconds-between-status-checks",
    "2",
]


@contextmanager
def slurm(accounting):
    """Yields the words that put a command inside the cluster's namespaces."""
    with tempfile.TemporaryDirectory() as folder:  # Short, as socket paths must be.
        isolated = [
            "unshare",
            "--net",
            "--mount",
            "--pid",
            "--mount-proc",
            "--fork",
            "--kill-child",
        ]
        start = [ROOT / "tests/start_slurm", folder, "yes" if accounting else "no"]
        with subprocess.Popen([*isolated, *start]) as cluster:
            try:
                wait_for(lambda: Path(folder, "ready").exists() or cluster.poll() is not None)
                assert cluster.poll() is None, "Slurm did not start"
                spaces = f"/proc/{cluster.pid}/ns"
                yield [
                    "nsenter",
                    f"--net={spaces}/net",
                    f"--mount={spaces}/mnt",
                    f"--pid={spaces}/pid_for_children",
                    "--wd=.",
                ]
            finally:
                cluster.kill()


def jobs(inside, states="all"):
    fields = "id", "comment", "state", "partition", "account", "memory", "time"
    listing = call(
        [*inside, "squeue", "--noheader", f"--states={states}", "--format=%i|%k|%T|%P|%a|%m|%l"]
    )
    return [dict(zip(fields, line.split("|"), strict=True)) for line in listing.stdout.splitlines()]


@pytest.fixture(scope="module")
def local(tmp_path_factory):
    folder = configured(tmp_path_factory.mktemp("local"), CONFIG)
    coingame("run", cwd=folder)
    return outputs(folder)


def test_a_cancelled_job_is_retried_with_more_and_the_results_are_the_local_ones(local, tmp_path):
    """From the installed package, without accounting, in a folder with a space."""
    folder = configured(tmp_path / "my sweep", CONFIG)
    command = [install_wheel(tmp_path) / "coingame", "run", "--profile", "slurm", "--", *IMPATIENT]
    with slurm(accounting=False) as inside:
        run = subprocess.Popen(
            [*inside, *command, "--default-resources", "slurm_partition=chosen"], cwd=folder
        )
        wait_for(
            lambda: (
                list(folder.glob("results/_work/logs/sweep/simulate-*")) or run.poll() is not None
            )
        )
        victim = next(job for job in jobs(inside, "running") if "simulate" in job["comment"])
        call([*inside, "scancel", victim["id"]])
        assert run.wait(timeout=900) == 0
        submitted = jobs(inside)
    assert outputs(folder) == local
    first, retry = sorted(
        (j for j in submitted if j["comment"] == victim["comment"]), key=lambda j: int(j["id"])
    )
    assert (first["state"], retry["state"]) == ("CANCELLED", "COMPLETED")
    assert int(retry["memory"].removesuffix("M")) == 2 * int(first["memory"].removesuffix("M"))
    assert int(retry["time"].split(":")[0]) == 2 * int(first["time"].split(":")[0])
    assert {job["partition"] for job in submitted} == {"chosen"}
    assert {job["comment"].split("_")[1] for job in submitted} == {
        "solve",
        "simulate",
        "summarise",
        "distributions",
        "figure",
    }


def test_a_refused_submission_gives_slurms_reason(tmp_path):
    options = ["--retries", 0, "--default-resources", "slurm_partition=nowhere"]
    with slurm(accounting=False) as inside:
        command = [*inside, *COINGAME, "run", "--profile", "slurm", "--", *IMPATIENT, *options]
        said = call(command, configured(tmp_path, CONFIG), status=1).stderr
    assert "invalid partition specified: nowhere" in said


def test_plain_snakemake_with_accounting(local, tmp_path):
    configured(tmp_path, CONFIG.replace("20000", "5"))
    target = "results/sweep/summary.parquet"
    options = ["--profile", ROOT / "profiles/slurm", *IMPATIENT, "--config", "games=20 000"]
    with slurm(accounting=True) as inside:
        call(
            [*inside, *SNAKEMAKE, target, *options, "--default-resources", "slurm_account=grant"],
            tmp_path,
        )
        assert {job["account"] for job in jobs(inside)} == {"grant"}
    assert outputs(tmp_path) == {target: local[target]}


def test_a_full_disk_is_named_and_the_run_resumes(local, tmp_path):
    configured(tmp_path, CONFIG)
    (tmp_path / "small").mkdir()
    run = shlex.join([*COINGAME, "run", "--config", "config.yaml", "--directory", "small"])
    script = f"""
        mount -t tmpfs -o size=800k none small
        {run} 2>refusal && exit 9
        mount -o remount,size=100m small && {run} && cp -r small kept
    """
    call(["unshare", "--mount", "sh", "-c", script], tmp_path)
    refusal = (tmp_path / "refusal").read_text()
    assert "no space left" in refusal.lower() and "Traceback" not in refusal
    assert outputs(tmp_path / "kept") == local
