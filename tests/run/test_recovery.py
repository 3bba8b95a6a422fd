"""Kills, interrupts, full disks and damage lose nothing."""

import os
import re
import resource
import shutil
import signal
import subprocess
from contextlib import contextmanager, suppress

import psutil
import pytest

from support import (
    COINGAME,
    SNAKEMAKE,
    call,
    coingame,
    configured,
    is_running,
    outputs,
    tables_of,
    wait_for,
)

CONFIG = """\
games: 1000
experiments:
  a: {turns: {from: 1, to: 50}, max_coins: [19, 20], opponent_rate: [0, 1/4, 1/2, 3/4]}
"""
TINY = "games: 0\ndraw: []\nexperiments: {g: {turns: 1}}\n"
TARGETS = tables_of("a")


@pytest.fixture(scope="module")
def expected(tmp_path_factory):
    folder = configured(tmp_path_factory.mktemp("undisturbed"), CONFIG)
    coingame("run", *TARGETS, "--cores", 1, cwd=folder)
    return outputs(folder)


@pytest.fixture
def folder(tmp_path):
    return configured(tmp_path, CONFIG)


@pytest.fixture
def live(folder):
    with started([*COINGAME, "run", *TARGETS], folder) as process:
        yield process


@contextmanager
def started(command, folder):
    process = subprocess.Popen(
        command,
        cwd=folder,
        stderr=subprocess.PIPE,
        text=True,
        start_new_session=True,
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
    )
    try:
        yield process
    finally:
        with suppress(ProcessLookupError):
            os.killpg(process.pid, signal.SIGKILL)
        process.wait()


def assert_resumes(folder, expected):
    for name, content in outputs(folder, "*.parquet").items():
        assert content == expected[name]
    coingame("run", *TARGETS, cwd=folder)
    assert outputs(folder) == expected
    assert not list(folder.rglob("*.partial"))


@pytest.mark.parametrize(
    ("moment", "send", "sent"),
    [
        ("_work/logs/simulate/*.log", os.kill, signal.SIGKILL),
        ("a/.distributions.parquet.*.partial", os.killpg, signal.SIGKILL),
        ("_work/logs/simulate/*.log", os.killpg, signal.SIGINT),
    ],
)
def test_a_stopped_run_resumes_to_the_same_bytes(folder, live, expected, moment, send, sent):
    wait_for(lambda: list(folder.glob(f"results/{moment}")))
    send(live.pid, sent)
    said = live.communicate()[1]
    assert live.returncode == (1 if sent == signal.SIGINT else -sent)
    assert ("Interrupted" in said) == (sent == signal.SIGINT)
    assert_resumes(folder, expected)


def test_a_second_run_is_refused_while_one_is_live(folder, live, expected):
    wait_for(lambda: list(folder.glob("results/_work/logs/solve/*.log")))
    os.killpg(live.pid, signal.SIGSTOP)
    assert "another run" in coingame("run", "--config", "seed=5", cwd=folder, status=2).stderr
    assert "another run" in call([*SNAKEMAKE, "--cores", 1], folder, status=2).stderr
    os.killpg(live.pid, signal.SIGCONT)
    assert live.wait() == 0
    assert outputs(folder) == expected


def test_a_refused_write_gives_the_cause_and_the_log_and_then_resumes(folder, expected):
    """A cap on file size fails a write half way, as a full disk does, and needs no root."""

    def capped():
        resource.setrlimit(resource.RLIMIT_FSIZE, (10**6, 10**6))

    said = coingame("run", *TARGETS, cwd=folder, status=1, preexec_fn=capped).stderr.splitlines()
    assert len(said) < 10 and "File too large" in said[-2]
    assert "Traceback" in (folder / said[-1].removeprefix("  log: ")).read_text()
    assert_resumes(folder, expected)


def test_a_damaged_shard_is_redone(folder, expected):
    coingame("run", TARGETS[0], cwd=folder)
    shard = next(folder.glob("results/_work/store/*.exact.npz"))
    data = shard.read_bytes()
    shard.write_bytes(data[:90_000] + b"?" * 8 + data[90_008:])
    assert_resumes(folder, expected)
    assert shard.read_bytes() == data


KILLED = """\
import os, time

def f(*_):
    if "COINGAME_FOLDER" in os.environ:
        worker = os.fork()  # It outlives the job, as those of a pool would.
        while not worker and not os.path.exists({done!r}):
            time.sleep(0.1)
        os.kill(os.getpid(), 9)
    return 1
"""


def test_a_job_killed_from_outside_is_reported_as_that(tmp_path):
    configured(tmp_path, "experiments: {a: {strategies: {name: k, python: 'r.py:f'}}}")
    (tmp_path / "r.py").write_text(KILLED.format(done=str(tmp_path / "done")))
    try:
        said = coingame("run", TARGETS[0], cwd=tmp_path, status=1).stderr
    finally:
        (tmp_path / "done").touch()
    assert "the job solve failed: it was stopped from outside" in said


@pytest.mark.parametrize("launcher", [[*COINGAME, "run"], [*SNAKEMAKE, "--cores", 1]])
def test_an_output_that_exits_is_reported_as_dead(tmp_path, launcher):
    configured(tmp_path, f"{TINY}outputs: {{n: {{numbers: 'r.py:f'}}}}")
    (tmp_path / "r.py").write_text("import os\nf = lambda results: os._exit(0)")
    done = call(launcher, tmp_path, 1)
    assert "died (exit status 0)" in done.stdout + done.stderr


STUCK = """\
import multiprocessing, os, re, time

def note(_=None):
    print(os.getpid(), file=open("pids", "a"), flush=True)

def compiled(*_):
    note()
    re.match("(a*)*b", "a" * 99)

def pooled(*_):
    multiprocessing.get_context("fork").Pool(1).map(compiled, [0])
"""
OUTPUT = TINY + "outputs: {n: {numbers: 'r.py:%s'}}"
STRATEGY = "experiments: {g: {strategies: {name: s, python: 'r.py:%s'}}}"


@pytest.mark.parametrize(
    ("command", "config", "send", "sent"),
    [
        ([*COINGAME, "run"], OUTPUT % "compiled", os.killpg, signal.SIGINT),
        ([*COINGAME, "run"], OUTPUT % "pooled", os.kill, signal.SIGTERM),
        ([*COINGAME, "run"], OUTPUT % "pooled", os.kill, signal.SIGKILL),
        ([*COINGAME, "run"], STRATEGY % "compiled", os.kill, signal.SIGTERM),
        (
            [*COINGAME, "plan"],
            "experiments: {g: {moves: 'r.py:pooled'}}",
            os.killpg,
            signal.SIGKILL,
        ),
        ([*SNAKEMAKE, "--cores=1"], OUTPUT % "pooled", os.killpg, signal.SIGINT),
        ([*SNAKEMAKE, "--cores=1"], OUTPUT % "compiled", os.kill, signal.SIGKILL),
    ],
)
def test_a_stopped_run_leaves_nothing_running(tmp_path, command, config, send, sent):
    (configured(tmp_path, config) / "r.py").write_text(STUCK)
    with started(command, tmp_path) as run:
        pid = int(
            wait_for(lambda: (tmp_path / "pids").exists() and (tmp_path / "pids").read_text())
        )
        family = [pid, *(child.pid for child in psutil.Process(run.pid).children(recursive=True))]
        send(run.pid, sent)
        said = run.communicate(timeout=100)[1]
    wait_for(lambda: not any(map(is_running, family)), seconds=30)
    if sent != signal.SIGKILL:
        assert run.returncode == 1 and re.search("Interrupted|Terminating", said)


@pytest.mark.parametrize(
    ("settings", "ending", "words"),
    [
        (
            "strategies: {name: s, python: 'r.py:f'}",
            "abort()",
            "solve failed: its process died (Abort",
        ),
        ("moves: 'r.py:f'", "_exit(0)", "moves: its process died (exit status 0)"),
        ("payoff: 'r.py:f'", "abort()", "solve failed: its process died (Abort"),
    ],
)
def test_a_function_that_ends_its_process_is_reported_as_dead(tmp_path, settings, ending, words):
    (tmp_path / "r.py").write_text(f"import os\nf = lambda *_: os.{ending}")
    configured(tmp_path, f"experiments: {{g: {{{settings}}}}}")
    assert words in coingame("run", cwd=tmp_path, status=1, env={"ITS_OWN_PROCESS": "1"}).stderr


def test_resources_for_no_rule_are_refused_with_the_rules_names(tmp_path):
    words = "run", "--", "--dry-run", "--set-resources"
    configured(tmp_path, TINY)
    assert "summarise_g" in coingame(*words, "summarise:runtime=60", cwd=tmp_path, status=2).stderr
    assert "runtime=61" in coingame(*words, "summarise_g:runtime=61", cwd=tmp_path).stdout


def test_an_argument_that_snakemake_refuses_is_bad_input(folder):
    assert "arguments: --bogus" in coingame("run", "--", "--bogus", cwd=folder, status=2).stderr


def test_deleting_all_output_spares_an_edit(tmp_path):
    configured(tmp_path, "games: 0\nexperiments: {g: {turns: 1}}")
    coingame("run", "results/g/summary.csv", cwd=tmp_path)
    (tmp_path / "results/g/summary.csv").write_text("mine")
    done = call([*SNAKEMAKE, "--delete-all-output", "--cores", 1], tmp_path)
    assert "Your results/g/summary.csv is now" in done.stdout + done.stderr
    assert outputs(tmp_path) == {"results/g/summary.edited-1.csv": b"mine"}


@pytest.mark.skipif(not shutil.which("git"), reason="needs git")
def test_a_clone_with_windows_line_endings_redoes_nothing(tmp_path):
    config = "games: 0\nfigures: {formats: svg, dpi: 30}\nexperiments: {g: {turns: 1}}\n"
    coingame("run", cwd=(folder := configured(tmp_path / "study", config)))
    git = ["git", "-c", "user.name=test", "-c", "user.email=", "-c", "core.autocrlf=true"]
    for words in "init", "add .", "commit -m results", "clone . ../clone":
        call([*git, *words.split()], folder)
    assert b"\r\n" in (tmp_path / "clone/config.yaml").read_bytes()
    assert "Nothing to be done" in coingame("run", cwd=tmp_path / "clone").stdout
