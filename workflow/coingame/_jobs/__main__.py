"""Start a job. This is run by path, so that any Python, such as conda's, runs this very package."""

import argparse
import gc
import os
import py_compile
import sys
from contextlib import suppress
from importlib.util import cache_from_source, module_from_spec, spec_from_file_location
from multiprocessing.connection import Client
from pathlib import Path

PACKAGE = Path(__file__).parents[1]
_CHECKED_HASH = 0b11  # In the fifth byte of a .pyc file (PEP 552).


def check_bytecode_by_hash() -> None:
    """Cached bytecode goes by date and size unless it is compiled so, and can then hide an edit."""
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


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("function", nargs="?", help="module:function, in this folder")
    parser.add_argument("--arguments", type=os.path.abspath, help="a JobSpec, as JSON")
    parser.add_argument("--serve", metavar="SOCKET", help="be the fork server, and not a job")
    given = parser.parse_args()
    os.environ["MPLBACKEND"] = "agg"  # A notebook passes on one of its own, which cannot be loaded.
    if given.function and (server := os.environ.pop("COINGAME_SERVER", None)):
        sys.exit(hand_over(server, given.function, Path(given.arguments)))
    gc.set_threshold(50_000)  # Collecting during imports takes a tenth of a small job.
    check_bytecode_by_hash()
    import_this_package()
    from coingame._jobs import fork_server, runner

    if given.serve:
        fork_server.serve(given.serve)
    else:
        sys.exit(runner.run(given.function, Path(given.arguments)))
