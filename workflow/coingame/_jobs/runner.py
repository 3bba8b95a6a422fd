"""Call a job's function, publish what it wrote with receipts, and leave its status."""

import gc
import os
import pkgutil
import sys
import traceback
import warnings
from collections.abc import Callable
from contextlib import ExitStack
from pathlib import Path
from typing import Any

from coingame._disk.digests import sha256
from coingame._disk.folder import INPUTS, WORK, Folder, Receipt, atomic
from coingame._disk.jobs import Files, JobSpec, JobStatus, flat
from coingame._disk.reads import Reads
from coingame._reading.errors import InputError


def run(function: str, arguments: Path) -> int:
    """Returns the exit status."""
    sys.set_int_max_str_digits(0)
    log = arguments.with_suffix("")
    notes: list[str] = []
    try:
        spec = JobSpec.read(arguments)
        _collect_warnings(notes, spec.params.get("function"))
        _call(function, spec, Folder.of_log(log.as_posix()), notes)
        status = JobStatus(notes)
    except Exception as error:
        traceback.print_exc()
        is_bad_input = isinstance(error, InputError)
        kind = "" if is_bad_input else f"{type(error).__name__}: "
        status = JobStatus(notes, kind + " ".join(str(error).split()), is_bad_input)
    status.write(log)
    gc.freeze()  # Nothing need be collected on the way out.
    return int(status.failure is not None)


def _call(function: str, spec: JobSpec, folder: Folder, notes: list[str]) -> None:
    root = folder.root
    inputs = {name: _checksum_of_input(name, folder) for name in flat(spec.input)}
    check_code(spec)
    os.environ["COINGAME_FOLDER"] = str(root)
    os.chdir(root / WORK / INPUTS)  # The user's functions see their files as the run found them.
    reads = Reads(folder, [*map(root.joinpath, inputs), *map(Path, spec.checksums)])
    with ExitStack() as stack:
        drafts = {name: stack.enter_context(atomic(root / name)) for name in flat(spec.output)}
        pkgutil.resolve_name(f"coingame._jobs.{function}")(
            **_paths(spec.input, root.joinpath),
            **_paths(spec.output, drafts.__getitem__),
            **spec.params,
        )
        opened = reads.checksums()
        check_code(spec)
        for name, draft in drafts.items():
            if aside := folder.clear(name):
                notes.append(f"Your {name} is now {aside}.")
            receipt = Receipt(sha256(draft), spec.recipe, inputs, spec.function, spec.parts, opened)
            folder.give_receipt(name, receipt)


def _checksum_of_input(name: str, folder: Folder) -> str:
    if checksum := folder.checksum_if_ours(name):
        return checksum
    raise RuntimeError(f"{name} was changed during the run; run again")


def _paths(files: Files, place: Callable[[str], Path]) -> dict[str, Any]:
    """Where a rule names no file, the function's default applies."""
    named = ((key, value) for key, value in files.items() if value)
    return {k: place(v) if isinstance(v, str) else list(map(place, v)) for k, v in named}


def check_code(spec: JobSpec) -> None:
    """A receipt must name the code that really ran."""
    for name, checksum in spec.code.items():
        if sha256(Path(__file__).parents[2] / name) != checksum:
            raise RuntimeError(f"{name} was changed during the run; run again")


def _collect_warnings(notes: list[str], users_function: str | None) -> None:
    show = warnings.showwarning

    def collect(message: Warning | str, category: type[Warning], *place: Any, **more: Any) -> None:
        show(message, category, *place, **more)
        note = f"{users_function}: {message}" if users_function else str(message)
        if category is UserWarning and note not in notes:
            notes.append(note)

    warnings.showwarning = collect
