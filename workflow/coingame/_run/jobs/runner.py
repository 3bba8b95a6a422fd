"""Call a job's function, and publish what it wrote, with receipts.

Its JobSpec comes from Snakemake's process, and its JobStatus goes back, in files beside its log.
"""

import gc
import json
import os
import pkgutil
import sys
import traceback
import warnings
from collections.abc import Callable, Iterable
from contextlib import ExitStack
from dataclasses import asdict, dataclass
from functools import cached_property
from pathlib import Path
from typing import Any, NamedTuple

from coingame._reading.errors import InputError
from coingame._reading.files import digest_of, sha256
from coingame._results.folder import WORK, Folder, Receipt, atomic, write
from coingame._results.project import code_digest
from coingame._study.dependencies import installed_versions
from coingame._study.reads import fingerprint, listening
from coingame._study.user_code import Home, enter, loaded_files

Files = dict[str, str | list[str]]  # By their names in the rule, as paths from the working folder.


@dataclass(frozen=True)
class JobSpec:
    function: str
    input: Files
    output: Files
    params: dict[str, Any]
    checksums: dict[str, str]  # Of the files, other than its input, that the result depends on.
    code: str  # A digest of the source behind `function`.

    @cached_property
    def recipe(self) -> str:
        """A result is stale if this has changed, or one of its inputs has."""
        return digest_of([self.function, self.params, self.checksums, self.code])

    @classmethod
    def read(cls, path: Path) -> "JobSpec":
        return cls(**json.loads(path.read_bytes()))

    def write(self, log: Path) -> None:
        Path(f"{log}.status").unlink(missing_ok=True)
        write(Path(f"{log}.json"), json.dumps(asdict(self), indent=1).encode())


class JobStatus(NamedTuple):
    """A job that was killed leaves none."""

    notes: list[str]
    failure: str | None = None
    is_bad_input: bool = False

    def write(self, log: Path) -> None:
        Path(f"{log}.status").write_text(json.dumps(self))

    @classmethod
    def read(cls, log: Path) -> "JobStatus":
        try:
            return cls(*json.loads(Path(f"{log}.status").read_bytes()))
        except (OSError, ValueError):
            return cls([])


def run(function: str, arguments: Path) -> int:
    """Do the job that the file `arguments` describes, and return its exit status."""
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
    root, versions = folder.root, installed_versions()
    inputs = {name: _checksum_of_input(name, folder) for name in flat(spec.input)}
    check_code(spec)
    os.environ["COINGAME_FOLDER"] = str(root)
    enter(home := folder.home())
    os.chdir(home.copies)  # Until a function of the user's is loaded, which runs in their folder.
    theirs = {name: path for name, path in home.originals.items() if name in spec.checksums}
    with ExitStack() as stack:
        drafts = {name: stack.enter_context(atomic(root / name)) for name in flat(spec.output)}
        known = [root / WORK, *map(root.joinpath, inputs), *drafts.values(), *theirs.values()]
        with listening(home, known) as opened:
            pkgutil.resolve_name(f"coingame.{function}")(
                **_paths(spec.input, root.joinpath),
                **_paths(spec.output, drafts.__getitem__),
                **spec.params,
            )
        if loaded_files:
            _check_reads(opened, folder, home)
        check_code(spec)
        for name, draft in drafts.items():
            if aside := folder.clear(name):
                notes.append(f"Your {name} is now {aside}.")
            folder.give_receipt(name, Receipt(sha256(draft), spec.recipe, inputs, opened, versions))


def _check_reads(opened: Iterable[str], folder: Folder, home: Home) -> None:
    """Refuse a result that may have been made from another version of a file than it claims."""
    for name in home.listed:
        if fingerprint(str(home.originals[name]), home.folder) != sha256(home.copies / name):
            raise RuntimeError(f"{name} was changed during the run; run again")
    for name in (os.path.relpath(home.folder / read, folder.root) for read in opened):
        if name.startswith(("results/", "figures/")) and folder.receipt(name):
            raise InputError(
                f"your code reads {name}, which the run may yet remake; "
                "take it from the `results` that an output is given, or read a copy of it"
            )


def _checksum_of_input(name: str, folder: Folder) -> str:
    if checksum := folder.checksum_if_ours(name):
        return checksum
    raise RuntimeError(f"{name} was changed during the run; run again")


def _paths(files: Files, place: Callable[[str], Path]) -> dict[str, Any]:
    """A rule's files as keyword arguments. Where it names none, the function's default applies."""
    named = ((key, value) for key, value in files.items() if value)
    return {k: place(v) if isinstance(v, str) else list(map(place, v)) for k, v in named}


def check_code(spec: JobSpec) -> None:
    """Stop if our source has changed since planning, as a receipt must name the code that ran."""
    if code_digest(spec.function) != spec.code:
        raise RuntimeError("coingame's own code was changed during the run; run again")


def _collect_warnings(notes: list[str], users_function: str | None) -> None:
    show = warnings.showwarning

    def collect(message: Warning | str, category: type[Warning], *place: Any, **more: Any) -> None:
        show(message, category, *place, **more)
        note = f"{users_function}: {message}" if users_function else str(message)
        if category is UserWarning and note not in notes:
            notes.append(note)

    warnings.showwarning = collect


def flat(files: Files) -> list[str]:
    return [p for paths in files.values() for p in ([paths] if isinstance(paths, str) else paths)]
