"""Call a job's `main`, publish what it wrote with receipts, and reply to the controller."""

import gc
import importlib
import os
import sys
import threading
import time
import traceback
import warnings
from collections.abc import Callable
from contextlib import ExitStack
from pathlib import Path
from typing import Any

from coingame._disk.digests import digest_of, sha256
from coingame._disk.folder import INPUTS, WORK, Folder, Receipt, atomic
from coingame._disk.jobs import JobSpec, JobStatus, Named, flat
from coingame._reading.errors import InputError


def run(log: Path, loaded: dict[str, bytes]) -> int:
    """`loaded` fills with the source of each of our modules, as it is imported."""
    _exit_with_parent()
    os.environ["MPLBACKEND"] = "agg"  # A notebook passes on one of its own, which cannot be loaded.
    sys.set_int_max_str_digits(0)
    gc.set_threshold(50_000)  # Collecting during imports takes a tenth of a small job.
    notes: list[str] = []
    _collect_warnings(notes)
    try:
        folder = Folder.of_log(log.as_posix())
        _carry_out(JobSpec.beside(log), folder, loaded, notes)
        reply = JobStatus(notes)
    except Exception as error:
        traceback.print_exc()
        is_bad_input = isinstance(error, InputError)
        kind = "" if is_bad_input else f"{type(error).__name__}: "
        reply = JobStatus(notes, kind + " ".join(str(error).split()), is_bad_input)
    reply.send(log)
    gc.freeze()  # Nor need anything be collected on the way out.
    return int(reply.failure is not None)


def _carry_out(order: JobSpec, folder: Folder, loaded: dict[str, bytes], notes: list[str]) -> None:
    root = folder.root
    inputs = {name: sha256(root / name) for name in flat(order.inputs)}
    for name, checksum in inputs.items():
        if (receipt := folder.receipt(name)) is None or receipt.sha256 != checksum:
            raise RuntimeError(f"{name} was changed during the run; run again")
    os.environ["COINGAME_FOLDER"] = str(root)
    os.chdir(root / WORK / INPUTS)  # The user's functions see their files as the run found them.
    settings = {name: value for name, value in order.settings.items() if name != "watched"}
    with ExitStack() as stack:
        drafts = {name: stack.enter_context(atomic(root / name)) for name in flat(order.outputs)}
        importlib.import_module(f"coingame._jobs.{order.job}").main(
            **_paths(order.inputs, root.joinpath),
            **_paths(order.outputs, drafts.__getitem__),
            **settings,
        )
        _check_code(order, loaded)
        for name, draft in drafts.items():
            if aside := folder.clear(name):
                notes.append(f"Your {name} is now {aside}.")
            folder.give_receipt(name, Receipt(sha256(draft), order.recipe, inputs))


def _paths(named: Named, place: Callable[[str], Path]) -> dict[str, Any]:
    return {k: place(v) if isinstance(v, str) else list(map(place, v)) for k, v in named.items()}


def _check_code(order: JobSpec, loaded: dict[str, bytes]) -> None:
    """A receipt must name the code that really ran."""
    for path, source in loaded.items():
        name = Path(path).relative_to(Path(__file__).parents[2]).as_posix()
        if name in order.code and order.code[name] != digest_of(source):
            raise RuntimeError(f"{name} was changed during the run; run again")


def _collect_warnings(notes: list[str]) -> None:
    show = warnings.showwarning

    def collect(message: Warning | str, category: type[Warning], *place: Any, **more: Any) -> None:
        show(message, category, *place, **more)
        if category is UserWarning and str(message) not in notes:
            notes.append(str(message))

    warnings.showwarning = collect


def _exit_with_parent() -> None:
    """No orphan may write under the next run."""
    parent = os.getppid()

    def watch() -> None:
        while os.getppid() == parent:
            time.sleep(0.1)
        os._exit(1)

    threading.Thread(target=watch, daemon=True).start()
