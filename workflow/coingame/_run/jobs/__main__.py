"""Start a job. This is run by path, so that any Python, such as conda's, runs this very package."""

import argparse
import gc
import json
import os
import py_compile
import sys
import threading
import time
from contextlib import suppress
from importlib import import_module
from importlib.util import cache_from_source, module_from_spec, spec_from_file_location
from multiprocessing.connection import Client
from pathlib import Path

PACKAGE = Path(__file__).parents[2]
_CHECKED_HASH = 0b11  # In the fifth byte of a .pyc file (PEP 552).


def check_bytecode_by_hash() -> None:
    """Make our cached bytecode go by content. By date and size, it can hide an edit."""
    with suppress(OSError):  # What cannot be written to is not edited either.
        for source in PACKAGE.rglob("*.py"):
            cached = Path(cache_from_source(source))
            if cached.is_file() and cached.read_bytes()[4:5] != bytes([_CHECKED_HASH]):
                by_hash = py_compile.PycInvalidationMode.CHECKED_HASH
                py_compile.compile(str(source), invalidation_mode=by_hash)


def import_this_package() -> None:
    spec = spec_from_file_location("coingame", PACKAGE / "__init__.py")
    assert spec and spec.loader
    sys.modules["coingame"] = module_from_spec(spec)
    spec.loader.exec_module(sys.modules["coingame"])


def hand_over(server: str, function: str, arguments: Path) -> int:
    """Let the fork server run the job, and return its exit status."""
    with Client(server) as link:
        link.send((function, arguments, dict(os.environ)))
        return int(link.recv())


def run_in_a_fork(function: str, arguments: Path) -> int:
    """Run the job with no server. This process stays, to say so if the job dies."""
    check_bytecode_by_hash()
    lifeline, held = os.pipe()
    if (job := os.fork()) == 0:
        os.close(held)
        processes.end_with(lifeline)
        sys.exit(import_module("coingame._run.jobs.runner").run(function, arguments))
    threading.Thread(target=exit_with, args=[os.getppid()], daemon=True).start()
    return os.waitstatus_to_exitcode(os.waitpid(job, 0)[1])


def exit_with(parent: int) -> None:
    """End this process once `parent` has, as no orphan may write under the next run."""
    while os.getppid() == parent:
        time.sleep(0.1)
    os._exit(1)


def run(function: str, arguments: Path) -> int:
    server = os.environ.get(f"COINGAME_SERVER_{function.partition(':')[2]}")
    code = hand_over(server, function, arguments) if server else run_in_a_fork(function, arguments)
    if (status := arguments.with_suffix(".status")).exists():
        return code
    print(cause := processes.how_it_died(code))
    status.write_text(json.dumps([[], cause]))  # A JobStatus.
    return 1


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("function", help="module:function of the package, `server` or `worker`")
    parser.add_argument("--arguments", type=os.path.abspath, help="a JobSpec, or a server's socket")
    given = parser.parse_args()
    gc.set_threshold(50_000)  # Collecting during imports takes a tenth of a small job.
    import_this_package()
    from coingame._study import processes

    os.environ.update(processes.ENVIRONMENT)
    if ":" in given.function:
        sys.exit(run(given.function, Path(given.arguments)))
    check_bytecode_by_hash()
    if given.function == "server":
        import_module("coingame._run.jobs.fork_server").serve(given.arguments)
    else:
        import_module("coingame._study.worker").serve()
