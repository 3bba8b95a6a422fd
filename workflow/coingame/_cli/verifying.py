"""`verify`: check an archive's sums and, on request, redo its results."""

import contextlib
import posixpath
import tempfile
from collections.abc import Iterable
from itertools import groupby
from pathlib import Path

from coingame._publish.pages.words import counted
from coingame._reading.errors import InputError
from coingame._results.archive import Archive
from coingame._run.interrupts import interruptible
from coingame._study.versions import installed_versions


def verify(path: Path, rerun: bool, trust_python: bool) -> int:
    archive = Archive(path)
    if archive.ignored:
        places = sorted({name.split("/")[0] + "/" * ("/" in name) for name in archive.ignored})
        report([f"Ignored {counted(len(archive.ignored), 'file')} of litter: {', '.join(places)}"])
    if report(archive.differences(), f"All {len(archive.names)} files match their checksums."):
        return 1
    if not rerun:
        return 0
    with tempfile.TemporaryDirectory(prefix="coingame-") as scratch:
        return _rerun(archive, Path(scratch).resolve(), trust_python)


def report(lines: Iterable[str], if_none: str = "") -> bool:
    """Print them with no control character, since they may quote a stranger."""
    found = ["".join(c if c.isprintable() else "?" for c in line) for line in lines]
    if text := "\n".join(found) or if_none:
        print(text)
    return bool(found)


def report_differences(lines: Iterable[str], agreement: str) -> bool:
    """Whether any is more than a remark."""
    from coingame._results.compare import Remark

    report(found := list(lines), agreement)
    differs = not all(isinstance(line, Remark) for line in found)
    if found and not differs:
        print(f"Otherwise {agreement[0].lower()}{agreement[1:]}")
    return differs


@interruptible()
def _rerun(archive: Archive, scratch: Path, trust_python: bool) -> int:
    # Checking the sums needs none of these, and has to work where the workflow cannot run.
    from coingame._results.migrate import config_to_rerun
    from coingame._results.redone import Redone
    from coingame._run import launcher
    from coingame._run.plan import Plan

    config = config_to_rerun(archive, scratch / "archive")
    if (python := config.python_files) and not trust_python:
        raise InputError(
            f"a rerun would run the archive's own Python ({', '.join(python)}); "
            "read it, then add --trust-python"
        )
    _print_version_changes(archive.manifest["versions"])
    plan = Plan(config, scratch / "rerun")
    (scratch / "rerun").mkdir()
    with contextlib.chdir(scratch / "rerun"):
        if launcher.launch(plan, ["_numbers", "--cores", "all"])[0]:
            return 1
    redone = Redone(archive, scratch / "rerun")
    differs = report_differences(redone.differences(), redone.agreement())
    for _, names in groupby(sorted(redone.not_compared()), posixpath.dirname):
        report([f"Not compared: {', '.join(names)}"])
    return int(differs)


def _print_version_changes(archived: dict[str, str]) -> None:
    installed = installed_versions()
    changes = (
        f"version: {name} was {version}, and is {installed[name]} here"
        for name, version in archived.items()
        if installed.get(name, version) != version
    )
    report(changes, "No version differs from the archive's.")
    if absent := archived.keys() - installed.keys():
        report([f"Not installed here: {', '.join(sorted(absent))}."])
