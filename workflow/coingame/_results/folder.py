"""A working folder: receipts that tell our files from the user's, safe writes, and tidying."""

import glob
import itertools
import json
import os
import secrets
import shutil
import warnings
from collections import defaultdict
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from functools import cache
from pathlib import Path
from typing import Any

from coingame._reading.files import absolute, sha256
from coingame._study.user_code import Home
from coingame._study.user_files import INPUTS

WORK = "results/_work"
STORE = f"{WORK}/store"  # Solved and simulated shards, named by what they hold.
FIGURE_TABLES = f"{WORK}/tables"  # Those that are drawn, and that the user does not get.
LOGS = f"{WORK}/logs"
FROZEN_CONFIG = f"{WORK}/config.yaml"
TIDIED = f"{WORK}/tidied"
_RECEIPTS = f"{WORK}/receipts"
_HOME = f"{WORK}/home.json"
_STALE = f"{WORK}/stale.json"
MANIFEST = "coingame.json"  # The format version, the software, and what figures are drawn from.


@dataclass(frozen=True)
class Receipt:
    """A file's checksum, which marks it as ours, and what it was made from, if that is known."""

    sha256: str
    recipe: str = ""  # A digest of its job's settings and code.
    inputs: dict[str, str] = field(default_factory=dict)  # Their checksums, in the job's order.
    opened: dict[str, str] = field(default_factory=dict)  # What else the user's code read.
    versions: dict[str, str] = field(default_factory=dict)


@contextmanager
def atomic(path: Path) -> Iterator[Path]:
    """Yields a temporary path of the same name, which becomes `path` once it is whole."""
    scratch = path.with_name(f".{path.name}.{secrets.token_hex(4)}.partial")
    scratch.mkdir(parents=True)
    try:
        yield scratch / path.name
        with (scratch / path.name).open("rb") as file:
            os.fsync(file.fileno())
        (scratch / path.name).replace(path)
    finally:
        shutil.rmtree(scratch, ignore_errors=True)


def write(path: Path, data: bytes) -> bool:
    """Write a file atomically, unless it has those bytes already. Returns whether it changed."""
    if differs := not path.is_file() or path.read_bytes() != data:
        with atomic(path) as partial:
            partial.write_bytes(data)
    return differs


@dataclass(frozen=True)
class Folder:
    """A working folder, with results/ and figures/. Files are named by their paths from `root`."""

    root: Path

    @classmethod
    def of_log(cls, log: str) -> "Folder":
        return cls(Path(log.rpartition(LOGS)[0]))

    @classmethod
    def of_this_job(cls) -> "Folder":
        return cls(Path(os.environ["COINGAME_FOLDER"]))

    def receipt(self, name: str) -> Receipt | None:
        """A file's receipt, if any. Its first line, the checksum, counts even without the rest."""
        try:
            checksum, _, made_from = self._receipt_path(name).read_text().partition("\n")
        except (OSError, ValueError):
            return None
        with suppress(ValueError, TypeError):
            return Receipt(**json.loads(made_from))
        return Receipt(checksum)

    def behind(self, names: Iterable[str]) -> dict[str, list[Receipt]]:
        """Each file's receipt, and those of all that it was made from."""
        receipt = cache(self.receipt)

        @cache
        def sources(name: str) -> set[str]:
            made = receipt(name)
            return {name}.union(*map(sources, made.inputs if made else []))

        return {name: list(filter(None, map(receipt, sources(name)))) for name in names}

    def reads(self, names: Iterable[str]) -> set[tuple[str, str]]:
        """All that the user's code read in making these files, with what it found."""
        receipts = (receipt for behind in self.behind(names).values() for receipt in behind)
        return {read for receipt in receipts for read in receipt.opened.items()}

    def give_receipt(self, name: str, receipt: Receipt) -> None:
        write(self._receipt_path(name), f"{receipt.sha256}\n{json.dumps(vars(receipt))}".encode())

    def published(self) -> list[str]:
        """Every file that has a receipt, whether or not it still matches."""
        receipts = self.root / _RECEIPTS  # Unlike `rglob`, `glob` skips those still being written.
        found = glob.glob("**/*.sha256", root_dir=receipts, recursive=True)  # noqa: PTH207
        return sorted(name.removesuffix(".sha256") for name in found if (receipts / name).is_file())

    def checksum_if_ours(self, name: str) -> str | None:
        """The file's checksum, if that matches its receipt now. A user may edit it at any time."""
        receipt, path = self.receipt(name), self.root / name
        if receipt and path.is_file() and sha256(path) == receipt.sha256:
            return receipt.sha256
        return None

    def why_stale(self, name: str) -> str | None:
        """Why an output is not to be taken for a result of the last run's config."""
        if not self.checksum_if_ours(name):
            return "it is not what coingame wrote"
        with suppress(OSError, ValueError):
            if name in json.loads((self.root / _STALE).read_text()):
                return "the last run left it stale"
        return None

    def record_stale(self, names: Iterable[str]) -> None:
        write(self.root / _STALE, json.dumps(sorted(names)).encode())

    def record_home(self, home: Home) -> None:
        """Record where the user's files are, by relative paths, so that all can move together."""
        root = self.root.resolve()
        originals = {name: os.path.relpath(path, root) for name, path in home.originals.items()}
        record = os.path.relpath(home.folder, root), originals, sorted(home.listed)
        write(root / _HOME, json.dumps(record).encode())

    def home(self) -> Home:
        root = self.root.resolve()
        home, originals, listed = json.loads((root / _HOME).read_bytes())
        paths = {name: absolute(root / path) for name, path in originals.items()}
        return Home(absolute(root / home), root / WORK / INPUTS, paths, frozenset(listed))

    def clear(self, name: str) -> str | None:
        """Make way for an output. What is not ours is renamed, and its new name returned."""
        path = self.root / name
        if not os.path.lexists(path) or self.checksum_if_ours(name):
            path.unlink(missing_ok=True)
            return None
        others = (path.with_stem(f"{path.stem}.edited-{n}") for n in itertools.count(1))
        free = next(other for other in others if not os.path.lexists(other))
        return path.rename(free).relative_to(self.root).as_posix()

    def remove(self, name: str) -> int:
        """Forget an output, and delete it unless it was changed. Returns the bytes freed."""
        path, freed = self.root / name, 0
        if self.checksum_if_ours(name):
            freed = path.stat().st_size
            path.unlink()
        self._receipt_path(name).unlink()
        with suppress(OSError):  # The folder stays unless it is empty.
            path.parent.rmdir()
        return freed

    def remove_partials(self, name: str) -> None:
        """Remove what killed jobs left of an output."""
        for path in self.root / name, self._receipt_path(name):
            for partial in path.parent.glob(f".{glob.escape(path.name)}.*.partial"):
                shutil.rmtree(partial, ignore_errors=True)

    def _receipt_path(self, name: str) -> Path:
        return self.root / _RECEIPTS / f"{name}.sha256"


def made_with(folder: Folder, names: Iterable[str]) -> dict[str, Any]:
    """The software behind these results. `versions` has each package's, or several joined by "and".
    Where there are several, `made_with` lists the results that each had a part in."""
    results: dict[str, dict[str, list[str]]] = defaultdict(lambda: defaultdict(list))
    for name, receipts in folder.behind(sorted(names)).items():
        for package, version in sorted({pair for r in receipts for pair in r.versions.items()}):
            results[package][version].append(name)
    versions = {package: " and ".join(sorted(each)) for package, each in sorted(results.items())}
    return {"versions": versions, "made_with": {p: v for p, v in results.items() if len(v) > 1}}


def is_the_users(output: str) -> bool:
    """Whether a function of the user's makes this output. Those are in no experiment's folder."""
    return output.count("/") == 1


def tidy(results: list[Path], done: Path, spared: list[str]) -> None:
    """The job that removes what earlier configs made, and this one does not call for."""
    folder = Folder.of_this_job()
    kept = {*results, *map(folder.root.joinpath, spared)}
    for name in folder.published():
        if folder.root / name not in kept and not name.startswith(STORE):
            folder.remove(name)
    done.touch()


def clean(needed: list[str]) -> None:
    """The job that empties the store of solved and simulated shards, but for these names."""
    folder = Folder.of_this_job()
    stored = (name for name in folder.published() if name.startswith(STORE))
    freed = sum(folder.remove(name) for name in stored if Path(name).name not in needed)
    warnings.warn(f"Freed {freed / 1e6:,.1f} MB of stored work.", stacklevel=1)
