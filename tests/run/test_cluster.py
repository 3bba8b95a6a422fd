"""The workflow on a real Slurm, and on a disk that really fills. Both need root."""

import os
import shlex
import shutil
import signal
import subprocess
import sys
import tempfile
from contextlib import contextmanager
from pathlib import Path

import pytest

from support import COINGAME, ROOT, SNAKEMAKE, call, coingame, configured, outputs, table, wait_for

pytestmark = pytest.mark.cluster

CONFIG = """\
games: 2000
figures: {dpi: 40}
experiments:
  plain:
    turns: [3, 4]
    max_coins: 3
    strategies:
      - optimal
      - {name: own, python: "rules.py:own"}
      - {name: misled, optimal_for: {opponent: "rules.py:own"}}
    paths: 20
  general: {rows: "rules.py:rows", named_by: who, moves: "rules.py:moves", strategies: [optimal]}
  endless:
    turns: unlimited
    moves: "rules.py:race"
    mover: "rules.py:mover"
    start_state: {side: [0, 1]}
    chart: {score: [-1, 0, 1]}
"""
RULES = """\
def own(game, turn, score):
    return 1 if score else {1: 0.5, 2: 0.5}

def rows():
    yield {"who": "Ås", "turns": 4, "start_state": 2}

def moves(game, turn, score, state):
    bold = {"bold": {(2, state - 1): 0.5, (-2, state - 1): 0.5}} if state else {}
    return {"timid": {1: 0.5, 0: 0.5}, **bold}

def race(score, side):
    return {} if abs(score) > 1 else {"go": {(1 - 2 * side, 1 - side): 0.5, (0, 1 - side): 0.5}}

def mover(side):
    return side
"""
TABLES = ["results/plain/summary.parquet", "results/general/summary.parquet"]
IMPATIENT = ["--slurm-init-seconds-before-status-checks", "1"]
LAUNCHERS = {
    "coingame": [*COINGAME, "run", *TABLES, "--profile", "slurm", "--", *IMPATIENT],
    "snakemake": [*SNAKEMAKE, *TABLES, "--profile", ROOT / "profiles/slurm", *IMPATIENT],
}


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


@pytest.fixture(scope="module")
def inside():
    with slurm(accounting=False) as words:
        yield words


def study(folder, rules=RULES):
    configured(folder, CONFIG).joinpath("rules.py").write_text(rules)
    return folder


@pytest.fixture(scope="module")
def local(tmp_path_factory):
    folder = study(tmp_path_factory.mktemp("local"))
    coingame("run", *TABLES, cwd=folder)
    return folder


def jobs(inside, folder):
    """Those submitted from `folder`, oldest first."""
    fields = "folder", "id", "comment", "state", "node", "account", "memory", "time"
    options = "--noheader", "--states=all", "--sort=i", "--format=%Z|%i|%k|%T|%N|%a|%m|%l"
    lines = call([*inside, "squeue", *options]).stdout.splitlines()
    listed = (dict(zip(fields, line.split("|"), strict=True)) for line in lines)
    return [job for job in listed if job["folder"] == str(folder)]


@contextmanager
def started(inside, folder, launcher, resource, *options, **variables):
    command = [*inside, *LAUNCHERS[launcher], *options, "--default-resources", *resource.split()]
    how = {"cwd": folder, "env": os.environ | variables, "stderr": subprocess.PIPE, "text": True}
    with subprocess.Popen(command, preexec_fn=heed_signals, **how) as run:
        try:
            yield run
        finally:
            if run.poll() is None:
                tell(run, signal.SIGKILL)


def heed_signals():
    """The tests themselves may run under `nohup`, or in the background."""
    for number in signal.SIGINT, signal.SIGHUP:
        signal.signal(number, signal.SIG_DFL)


def tell(run, number):
    """The controller is nsenter's child."""
    for child in Path(f"/proc/{run.pid}/task/{run.pid}/children").read_text().split():
        os.kill(int(child), number)


def hear(run, words):
    heard = ""
    while words not in heard:
        line = run.stderr.readline()
        assert line, f"it ended without saying {words!r}:\n{heard}"
        heard += line


def test_a_cancelled_job_is_retried_with_more_and_results_are_the_local_ones(
    inside, local, tmp_path
):
    folder = study(tmp_path / "my study")
    (folder / "random.py").write_text("raise SystemExit('not the standard library')")
    call([*inside, "scontrol", "update", "PartitionName=chosen", "State=DOWN"])
    with started(inside, folder, "coingame", "slurm_partition=chosen", SQUEUE_USERS="bin") as run:
        hear(run, "Unable to guess SLURM account")
        hear(run, "pending, for the reason PartitionDown")
        victim = jobs(inside, folder)[0]
        call([*inside, "scancel", victim["id"]])
        hear(
            run, f"is tried again: SLURM-job '{victim['id']}' failed, SLURM status is: 'CANCELLED'"
        )
        call([*inside, "scontrol", "update", "PartitionName=chosen", "State=UP"])
        assert run.wait(timeout=600) == 0, run.stderr.read()
    assert outputs(folder) == outputs(local)
    submitted = jobs(inside, folder)
    first, retry = (job for job in submitted if job["comment"] == victim["comment"])
    assert int(retry["memory"].removesuffix("M")) == 2 * int(first["memory"].removesuffix("M"))
    assert int(retry["time"].split(":")[0]) == 2 * int(first["time"].split(":")[0])
    assert {job["node"] for job in submitted if job["state"] == "COMPLETED"} == {"one", "two"}
    assert {job["comment"].split("_")[1] for job in submitted} == {"solve", "simulate", "summarise"}


def test_bad_input_on_a_node_is_named_at_once_and_the_other_jobs_are_cancelled(inside, tmp_path):
    on_nodes = """
import os, time
if "SLURM_JOB_ID" in os.environ and "COINGAME_FOLDER" in os.environ:
    own = lambda game, turn, score: 99
    moves = lambda game, turn, score, state: time.sleep(600)
"""
    said = call([*inside, *LAUNCHERS["coingame"]], study(tmp_path, RULES + on_nodes), 2).stderr
    assert "the job solve failed" in said and "99" in said and "rules.py" in said
    states = lambda: sorted(job["state"] for job in jobs(inside, tmp_path))  # noqa: E731
    wait_for(lambda: states() == ["CANCELLED", "FAILED"], seconds=60)


def test_an_endless_game_and_its_chart_are_the_local_ones(inside, tmp_path):
    there, here = study(tmp_path / "there"), study(tmp_path / "here")
    chart = "results/endless/chart.parquet"
    call([*inside, *COINGAME, "run", chart, "--profile", "slurm", "--", *IMPATIENT], there)
    coingame("run", chart, cwd=here)
    assert outputs(there) == outputs(here) and len(table(there, "endless", "chart")) == 6


def test_a_refused_submission_gives_slurms_reason(inside, tmp_path):
    with started(inside, study(tmp_path), "coingame", "slurm_partition=nowhere") as run:
        hear(run, "invalid partition specified: nowhere")
        assert run.wait(timeout=60) == 1


@pytest.mark.parametrize(
    ("launcher", "ending"),
    [("coingame", "SIGINT"), ("coingame", "SIGHUP"), ("coingame", None), ("snakemake", "SIGTERM")],
)
def test_ending_a_run_cancels_its_jobs(inside, tmp_path, launcher, ending):
    with started(inside, study(tmp_path), launcher, "slurm_partition=closed") as run:
        hear(run, "PartitionDown")
        if ending:
            tell(run, getattr(signal, ending))
        else:  # The reader of its pipe has gone by the time that it has something to say.
            run.stderr.close()
            call([*inside, "scontrol", "hold", jobs(inside, tmp_path)[0]["id"]])
        assert run.wait(timeout=60) == 1
    assert [job["state"] for job in jobs(inside, tmp_path)] == ["CANCELLED"] * 2


def test_plain_snakemake_outlasts_a_limit_an_edit_and_an_unreliable_queue(local, tmp_path):
    """This squeue is down at first, and then forgets each job as soon as it has finished."""
    folder, squeue = study(tmp_path / "study"), tmp_path / "squeue"
    real = f'{shutil.which("squeue")} "$@" | grep -v COMPLETED || true'
    squeue.write_text(f"#!/bin/sh\n[ -e up ] || exit 1\n{real}\n")
    squeue.chmod(0o755)
    options = "slurm_account=tight", "--retries", "0", "--config", "games=0"
    path = f"{tmp_path}:{os.environ['PATH']}"
    with (
        slurm(accounting=True) as inside,
        started(inside, folder, "snakemake", *options, PATH=path) as run,
    ):
        hear(run, "AssocMaxSubmitJobLimit")
        configured(folder, "experiments: {other: {}}")
        hear(run, "does not answer")
        (folder / "up").touch()
        assert "Error" not in run.communicate(timeout=600)[1] and run.returncode == 0
        assert [job["account"] for job in jobs(inside, folder)] == ["tight"] * 4
    for experiment in "plain", "general":
        assert table(folder, experiment).value.equals(table(local, experiment).value)


def test_a_job_that_can_never_start_ends_the_run(inside, tmp_path):
    with started(inside, study(tmp_path), "coingame", "slurm_partition=brief") as run:
        hear(run, "can never start job")
        assert "tried again" not in run.communicate(timeout=60)[1] and run.returncode == 1
    assert [job["state"] for job in jobs(inside, tmp_path)] == ["CANCELLED"] * 2


def test_a_job_that_slurm_sets_aside_is_tried_again(inside, tmp_path):
    slow_once = """
import os, time
if "SLURM_JOB_ID" in os.environ and "COINGAME_FOLDER" in os.environ:
    while not os.path.exists(os.environ["COINGAME_FOLDER"] + "/go"):
        time.sleep(0.1)
"""
    with started(inside, study(tmp_path, RULES + slow_once), "coingame", "tasks=1") as run:
        job = wait_for(lambda: [j for j in jobs(inside, tmp_path) if j["state"] == "RUNNING"])[0]
        call([*inside, "scontrol", "requeuehold", "State=SpecialExit", job["id"]])
        hear(run, f"tried again: Slurm's job {job['id']} is left SPECIAL_EXIT")
        (tmp_path / "go").touch()
        assert run.wait(timeout=600) == 0


def test_bad_input_in_a_local_rule_gets_one_attempt(inside, tmp_path):
    configured(tmp_path, "games: 0\nfigures: {dpi: 30}\nexperiments: {g: {turns: 1}}")
    coingame("run", cwd=tmp_path)
    (tmp_path / "mock").mkdir()
    (tmp_path / "mock/rocrate.py").write_text("import coingame\nraise coingame.InputError('bad')")
    command = [*SNAKEMAKE, "archive", "--profile", ROOT / "profiles/slurm"]
    done = call([*inside, *command], tmp_path, 1, env={"PYTHONPATH": str(tmp_path / "mock")})
    assert (done.stdout + done.stderr).count("localrule pack_archive") == 1


def test_a_named_cluster_outlasts_a_cancelled_job_and_a_shared_limit(local, tmp_path):
    options = "slurm_account=shared", "slurm_cluster=test"
    flags = "--slurm-status-command", "sacct", "--slurm-array-jobs", "all", "--config", "games=0"
    with slurm(accounting=True) as inside:
        call([*inside, "scontrol", "update", "PartitionName=usual", "State=DOWN"])
        with started(inside, study(tmp_path), "snakemake", " ".join(options), *flags) as run:
            hear(run, "MaxSubmitJobsPerAccount")
            call([*inside, "scancel", jobs(inside, tmp_path)[0]["id"]])
            hear(run, "is tried again")
            call([*inside, "scontrol", "update", "PartitionName=usual", "State=UP"])
            assert "tried again" not in run.communicate(timeout=600)[1] and run.returncode == 0
    assert table(tmp_path, "plain").value.equals(table(local, "plain").value)


def test_a_run_can_be_ended_while_slurms_commands_hang(inside, tmp_path):
    for name in "squeue", "scancel":
        (tmp_path / name).write_text("#!/bin/sh\ntouch asked\nexec sleep 600\n")
        (tmp_path / name).chmod(0o755)
    path = f"{tmp_path}:{os.environ['PATH']}"
    with started(inside, study(tmp_path), "coingame", "slurm_partition=closed", PATH=path) as run:
        wait_for((tmp_path / "asked").exists)
        tell(run, signal.SIGINT)
        assert "timed out after 30 seconds; run `scancel " in run.communicate(timeout=200)[1]


def test_a_disk_without_locks_gets_a_warning(local):
    script = """
import errno, fcntl
def flock(*_): raise OSError(errno.ENOLCK, "No locks available")
fcntl.flock = flock
from coingame._cli.app import main
main()
"""
    assert "no locks" in call([sys.executable, "-c", script, "run", *TABLES], local).stderr


def test_a_full_disk_is_named_and_the_run_resumes(local, tmp_path):
    study(tmp_path)
    (tmp_path / "small").mkdir()
    run = shlex.join([*COINGAME, "run", *TABLES, "--config", "config.yaml", "--directory", "small"])
    script = f"""
        mount -t tmpfs -o size=100k none small
        {run} 2>refusal && exit 9
        mount -o remount,size=100m small && {run} && cp -r small kept
    """
    call(["unshare", "--mount", "sh", "-c", script], tmp_path)
    refusal = (tmp_path / "refusal").read_text()
    assert "no space left" in refusal.lower() and "Traceback" not in refusal
    assert outputs(tmp_path / "kept") == outputs(local)
