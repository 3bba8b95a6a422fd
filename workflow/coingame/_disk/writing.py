"""Atomic writes, and receipts that tell the pipeline's files from the user's."""

import glob
import hashlib
import itertools
import os
import secrets
import shutil
from collections.abc import Collection, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

WORK = Path("results/_work")
_RECEIPTS = WORK / "receipts"
_EDITABLE = (".csv", ".md", ".tex")


@contextmanager
def atomic(path: Path) -> Iterator[Path]:
    """Yields a temporary path, which becomes `path` once it is whole and on the disk."""
    path.parent.mkdir(parents=True, exist_ok=True)
    partial = path.with_name(f".{path.name}.{secrets.token_hex(4)}.partial")
    try:
        yield partial
        with partial.open("rb") as file:
            os.fsync(file.fileno())
        partial.replace(path)
    finally:
        partial.unlink(missing_ok=True)


def write_if_changed(path: Path, data: bytes) -> None:
    """Leaves the modification time alone if it can, since Snakemake acts on it."""
    if not path.exists() or path.read_bytes() != data:
        with atomic(path) as partial:
            partial.write_bytes(data)


@contextmanager
def published(path: Path) -> Iterator[Path]:
    """`atomic`, for an output. Its receipt lets a later run remove it when it goes stale."""
    receipt = _RECEIPTS / path
    # The receipt comes first, so that a killed job's partial file can be found.
    write_if_changed(receipt, b"")
    with atomic(path) as partial:
        yield partial
        write_if_changed(receipt, sha256(partial).encode())


def publish_text(path: Path, text: str) -> None:
    with published(path) as partial:
        partial.write_bytes(text.encode())


def digest(file: Any) -> str:
    return hashlib.file_digest(file, "sha256").hexdigest()


def sha256(path: Path) -> str:
    with path.open("rb") as file:
        return digest(file)


def _receipts() -> Iterator[tuple[Path, Path]]:
    for receipt in sorted(_RECEIPTS.rglob("*")):
        if receipt.is_file():
            yield receipt.relative_to(_RECEIPTS), receipt


def _is_edited(path: Path, receipt: Path) -> bool:
    return path.is_file() and sha256(path) != receipt.read_text()


def save_edits() -> Iterator[tuple[Path, Path]]:
    """Copy aside each text output that the user has edited, before a run can overwrite it."""
    for path, receipt in _receipts():
        if path.suffix in _EDITABLE and _is_edited(path, receipt):
            copies = (path.with_stem(f"{path.stem}.edited-{n}") for n in itertools.count(1))
            copy = next(c for c in copies if not c.exists() or sha256(c) == sha256(path))
            if not copy.exists():
                with atomic(copy) as partial:
                    shutil.copyfile(path, partial)
                yield path, copy


def remove_partials() -> None:
    """Remove what killed jobs left. Call it only while no job is running."""
    for partial in list(WORK.rglob(".*.partial")):
        partial.unlink(missing_ok=True)
    for path, _ in _receipts():
        for partial in path.parent.glob(f".{glob.escape(path.name)}.*.partial"):
            partial.unlink(missing_ok=True)


def remove_stale(wanted: Collection[Path]) -> None:
    """Remove the published files that are not `wanted`, unless the user has changed them."""
    for path, receipt in _receipts():
        if path not in wanted and not path.name.endswith(".partial"):
            if not _is_edited(path, receipt):
                path.unlink(missing_ok=True)
            receipt.unlink()
            with suppress(OSError):  # The folder stays unless it is empty.
                path.parent.rmdir()
