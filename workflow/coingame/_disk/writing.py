"""Atomic writes, and receipts that tell the pipeline's files from the user's."""

import glob
import hashlib
import itertools
import os
import secrets
from collections.abc import Collection, Iterable, Iterator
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
    receipt = _receipt(path)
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


def _receipt(path: Path) -> Path:
    return _RECEIPTS / f"{path}.sha256"


def published_files() -> list[Path]:
    return sorted(r.relative_to(_RECEIPTS).with_suffix("") for r in _RECEIPTS.rglob("*.sha256"))


def _is_the_users(path: Path) -> bool:
    receipt = _receipt(path)
    if not path.is_file():
        return False
    if not receipt.exists():
        return path.suffix in _EDITABLE
    is_touched = path.stat().st_mtime_ns > receipt.stat().st_mtime_ns
    return is_touched and sha256(path) != receipt.read_text()


def set_aside(outputs: Iterable[Path]) -> Iterator[tuple[Path, Path]]:
    """Rename each output that the user edited, so it is neither lost nor taken for a result."""
    for path in filter(_is_the_users, outputs):
        names = (path.with_stem(f"{path.stem}.edited-{n}") for n in itertools.count(1))
        yield path, path.rename(next(name for name in names if not name.exists()))


def remove_partials() -> None:
    """Remove what killed jobs left. Call it only while no job is running."""
    for partial in list(WORK.rglob(".*.partial")):
        partial.unlink(missing_ok=True)
    for path in published_files():
        for partial in path.parent.glob(f".{glob.escape(path.name)}.*.partial"):
            partial.unlink(missing_ok=True)


def remove_stale(wanted: Collection[Path]) -> None:
    """Remove the published files that are not `wanted`, unless the user has changed them."""
    for path in published_files():
        if path not in wanted:
            if not _is_the_users(path):
                path.unlink(missing_ok=True)
            _receipt(path).unlink()
            with suppress(OSError):  # The folder stays unless it is empty.
                path.parent.rmdir()
