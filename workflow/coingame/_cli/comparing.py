"""`verify` and `diff`: check an archive, and say how two runs differ."""

import contextlib
import os
import posixpath
import shutil
from collections import Counter
from collections.abc import Iterable
from itertools import groupby
from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from coingame._reading.errors import InputError, first_few
from coingame._results.archive import Archive
from coingame._results.folder import WORK, is_the_users
from coingame._results.markup import counted
from coingame._results.migrate import OLD_SAMPLES, config_to_rerun, redrawn
from coingame._results.project import checkout_files
from coingame._results.runs import Archived, WorkingFolder, open_run
from coingame._run.plan import Plan
from coingame._study.dependencies import installed_versions
from coingame._study.processes import interruptible, scratch
from coingame._study.user_files import contents_of

_SCREEN = 100, 40  # If the output is no terminal.
_MOST_LINES = 6  # For each file that differs in a rerun.
_DRAWING = ("platform", "matplotlib", "seaborn", "pandas", "numpy", "pillow", "fonttools")


def diff(
    a: Annotated[Path, Argument(help="The earlier run: a working folder or an archive.")],
    b: Annotated[Path, Argument(help="The later one.")],
    whole: Annotated[bool, Option("--all", help="Print more than fits on one screen.")] = False,
) -> int:
    """Tell what changed between two runs. The exit status is 1 if their numbers differ."""
    from coingame._results.revision import Revision  # `--help` need not load pandas.

    revision = Revision(open_run(a), open_run(b))
    width, height = (None, None) if whole else shutil.get_terminal_size(_SCREEN)
    _report(revision.lines(width, height and max(height - 2, 12)))
    return int(revision.moves_numbers)


def verify(
    path: Annotated[
        Path, Argument(metavar="ARCHIVE", help="An archive.crate.zip, or its unpacked folder.")
    ],
    rerun: Annotated[
        bool,
        Option("--rerun", help="Also redo its results with the installed code, and compare."),
    ] = False,
    trust_python: Annotated[
        bool, Option("--trust-python", help="Let --rerun run the archive's own Python.")
    ] = False,
) -> int:
    """Check an archive's files against its checksums."""
    archive = Archive(path)
    if litter := archive.ignored:
        _report([f"Ignored {counted(len(litter), 'file')} of litter, such as {litter[0]}."])
    if _report(archive.differences(), f"All {len(archive.names)} files match their checksums."):
        return 1
    if not rerun:
        return 0
    folder = _rerun(path, scratch().resolve(), trust_python)
    return compare_with_rerun(path, folder) if folder else 1


@interruptible()
def _rerun(path: Path, scratch: Path, trust_python: bool) -> Path | None:
    """The working folder of a new run of its config, unless that fails."""
    from coingame._run.launcher import launch  # Checking the sums must work where this cannot.

    config = config_to_rerun(archive := Archive(path), scratch / "archive")
    python = contents_of(file for file in config.user_files if file.function)
    if python and not trust_python:
        raise InputError(
            f"a rerun would run the archive's own Python ({', '.join(python)}); "
            "read it, then add --trust-python"
        )
    archived, installed = archive.manifest["versions"], installed_versions()
    for name in (name for name in archived if archived[name] != installed.get(name)):
        _report([f"{name} is {archived[name]} in the archive, and {installed.get(name)} here."])
    plan = Plan(config, folder := scratch / "rerun")
    folder.mkdir()
    if experiments := redrawn(archive):
        os.environ[OLD_SAMPLES] = str(path.resolve())
        what = "the samples, paths and ids of games with functions, which are now drawn otherwise"
        _report([f"Not compared: {what}, in {', '.join(experiments)}."])
    with contextlib.chdir(folder):
        return None if launch(plan, ["_numbers", "--cores", "all"])[0] else folder


def compare_with_rerun(path: Path, folder: Path) -> int:
    from coingame._results.compare import WITHIN, Comparison

    old, new = Archived(path), WorkingFolder(folder)
    compared, made = set(filter(_kind, old.files)), set(filter(_kind, new.files))
    if not _is_drawn_alike(Archive(path)):  # Then a figure that differs shows nothing.
        figures = (name for name in compared & made if _kind(name) == "figure")
        compared -= {name for name in figures if old.read(name) != new.read(name)}
    # A release may add text files of its own.
    required = {
        name for name in made - old.files if _kind(name) != "text file" or name in new.names
    }
    kinds = Counter(map(_kind, compared))
    counts = ", ".join(counted(kinds[k], k) for k in ("table", "text file", "figure") if kinds[k])
    found = Comparison(old, new, is_strict=True).differences(compared, (made & compared) | required)
    lines = [f"{name}: {line}" for name in found for line in first_few(found[name], _MOST_LINES)]
    status = _report(
        lines and ["From the archive to the rerun:", *lines],
        f"The rerun matches {counts}, {WITHIN}.",
    )
    for _, names in groupby(sorted(old.files - compared), posixpath.dirname):
        _report([f"Not compared: {', '.join(names)}"])
    return status


def _kind(name: str) -> str | None:
    """What `verify` counts a file as. None for our figures and pages, which it does not compare."""
    if name.startswith("figures/"):
        return "figure" if is_the_users(name) and "/." not in name else None
    kinds = {".parquet": "table", ".csv": "text file", ".md": "text file", ".tex": "text file"}
    return None if name.startswith(WORK) else kinds.get(Path(name).suffix)


def _is_drawn_alike(archive: Archive) -> bool:
    archived, installed = archive.manifest["versions"], installed_versions()
    code = {name: file for name, file in checkout_files().items() if "/figures/" in name}
    return all(archived.get(name) == installed.get(name) for name in _DRAWING) and all(
        name in archive.names and archive.read(name) == file.read_bytes()
        for name, file in code.items()
    )


def _report(lines: Iterable[str], if_none: str = "") -> int:
    """Print them with no control character, since they may quote a stranger. 1 if there are any."""
    found = ["".join(c if c.isprintable() else "?" for c in line) for line in lines]
    if text := "\n".join(found) or if_none:
        print(text)
    return int(bool(found))
