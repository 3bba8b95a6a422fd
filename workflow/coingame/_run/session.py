"""What a real run does to its folder before any job starts, and says when it ends."""

import atexit
import fcntl
import functools
import json
import os
import sys
import time
from collections.abc import Callable, Iterable
from pathlib import Path
from typing import NoReturn

from snakemake.logging import logger

from coingame._reading.errors import InputError, first_few
from coingame._reading.files import digest_of
from coingame._results.archive import SUMS, listed_sums
from coingame._results.folder import FROZEN_CONFIG, MANIFEST, TIDIED, WORK, Folder, Receipt, write
from coingame._run.plan import Plan
from coingame._study.config import as_yaml
from coingame._study.dependencies import source_record
from coingame._study.reads import unlisted
from coingame._study.user_files import INPUTS

_FILES_NAMED = 12
_GIT_ATTRIBUTES = b"# With other line endings, coingame would take these for your edits.\n* -text\n"
_PATIENCE_SECONDS = 1.0  # Long enough for the jobs of a killed run to notice and exit.


@functools.cache
def tell(note: str) -> None:
    """Print a note, once, though many jobs may have it to say."""
    logger.warning(note)


def refuse(error: InputError) -> NoReturn:
    """End with the message and status 2. Snakemake would show a traceback, and give status 1."""
    print(f"error: {error}", file=sys.__stderr__)
    sys.exit(2)


class Session:
    """One run's hold on a folder. `begin` locks it, and freezes what the jobs will read."""

    def __init__(self, plan: Plan, folder: Folder) -> None:
        self.before_job: Callable[[str], None] = lambda _function: None
        self.folder = folder
        self.has_begun = False
        self.plan = plan
        self._stale: set[str] = set()

    def begin(self, outputs: list[str]) -> None:
        try:
            self._check_inputs(outputs)
            is_locked = lock(self.folder.root / WORK / "lock")
        except InputError as error:
            refuse(error)
        self.has_begun = True
        if not is_locked:
            tell("This file system has no locks, so take care to start no second run here.")
        self._adopt_archived()
        self._freeze()
        for name in "results", "figures":
            if not (path := self.folder.root / name / ".gitattributes").exists():
                write(path, _GIT_ATTRIBUTES)
        for note in self.plan.notes():
            tell(note)
        atexit.register(self._end, Folder(self.folder.root.absolute()), outputs)

    def found_stale(self, names: set[str]) -> None:
        self._stale = names
        self.folder.record_stale(names)

    def remade(self, names: list[str]) -> None:
        if self._stale.intersection(names):
            self.found_stale(self._stale.difference(names))

    def _check_inputs(self, outputs: list[str]) -> None:
        ours = {(self.folder.root / n).resolve() for n in [*outputs, *self.folder.published()]}
        for file in self.plan.config.user_files:
            for path in ours.intersection(path.resolve() for path in file.paths):
                raise InputError(
                    f"the config reads {path}, which runs overwrite; "
                    "copy it beside the config, and use the copy"
                )

    def _adopt_archived(self) -> None:
        """In an unpacked archive, the results that it came with are ours, and may be replaced."""
        sums = self.folder.root / SUMS
        if not (sums.is_file() and (self.folder.root / MANIFEST).is_file()):
            return
        for name, checksum in listed_sums(sums.read_text("utf-8", "replace").split("\n")).items():
            path = self.folder.root / name
            is_result = name.startswith(("results/", "figures/")) and ".." not in name.split("/")
            if is_result and path.is_file() and not self.folder.receipt(name):
                self.folder.give_receipt(name, Receipt(checksum))

    def _freeze(self) -> None:
        """Copy the config and the user's files for jobs to read, so no edit can reach the run."""
        config, work = self.plan.config, self.folder.root / WORK
        self._home = config.freeze(work / INPUTS)
        self.folder.record_home(self._home)
        if write(self.folder.root / FROZEN_CONFIG, as_yaml(config.resolved()).encode()):
            # The last config may have left files, so tidying is due again.
            self.folder.give_receipt(TIDIED, Receipt(digest_of(b"")))
        self.plan.sizes.save()
        reads = {name: e.table.reads for name, e in self.plan.experiments.items()}
        source = source_record(config, reads, self.folder.root.resolve())
        manifest = {"figures": self.plan.figure_record, "source": source}
        write(work / MANIFEST, json.dumps(manifest).encode())

    def _end(self, folder: Folder, wanted: list[str]) -> None:
        _list(
            "Your code reads these. They are watched, but not archived; "
            "list each under `files`, and open it by its path from the config's folder:",
            unlisted([*dict(folder.reads(wanted)), *self.plan.reads], self._home),
        )
        _list(
            "These are stale, and this run did not remake them:",
            (name for name in self._stale if (folder.root / name).exists()),
        )


def _list(heading: str, files: Iterable[str]) -> None:
    if names := first_few(sorted(files), _FILES_NAMED):
        print(heading, *names, sep="\n  ", file=sys.stderr)


def lock(path: Path) -> bool:
    """Hold `path` until this process ends, however it ends. False if the disk has no locks."""
    path.parent.mkdir(parents=True, exist_ok=True)
    descriptor = os.open(path, os.O_RDWR | os.O_CREAT, 0o666)
    deadline = time.monotonic() + _PATIENCE_SECONDS
    while time.monotonic() < deadline:
        try:
            fcntl.flock(descriptor, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except BlockingIOError:
            time.sleep(0.05)
        except OSError:
            return False
        else:
            return True
    raise InputError(
        "another run is already in progress in this folder; "
        "wait for it, stop it, or use another --directory"
    )
