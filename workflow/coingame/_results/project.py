"""This project's own files, in a checkout or in an installed package, and digests of them."""

import re
from collections.abc import Iterable
from pathlib import Path

from coingame._reading.errors import InputError
from coingame._reading.files import digest_of, sha256

PACKAGE = Path(__file__).resolve().parents[1]
ROOT = PACKAGE / "_project" if (PACKAGE / "_project").is_dir() else PACKAGE.parents[1]
_OUTSIDE_THE_PACKAGE = (
    *("CITATION.cff", "LICENSE", "Snakefile", "pyproject.toml", "reproduce", "envs/*"),
    *("profiles/default/*", "profiles/slurm/*", "workflow/rules/*.smk"),
)


def code_digest(job: str) -> str:
    """A digest of the source behind a job. An edit to a figure does not change a solve's."""
    unused = {"_cli", "_publish"} if job.endswith((":solve", ":simulate")) else {"_cli"}
    files = (file for name, file in _package_files().items() if name.split("/")[0] not in unused)
    return digest_of(list(map(sha256, files)))


def checkout_files() -> dict[str, Path]:
    """All that it takes to run the workflow, by path in a checkout."""
    files = _by_name(ROOT, (file for glob in _OUTSIDE_THE_PACKAGE for file in ROOT.glob(glob)))
    return files | {f"workflow/coingame/{name}": file for name, file in _package_files().items()}


def _package_files() -> dict[str, Path]:
    return _by_name(PACKAGE, PACKAGE.rglob("*"))


def _by_name(folder: Path, paths: Iterable[Path]) -> dict[str, Path]:
    """The source files by path from `folder`, less litter and the wheel's copy of ROOT."""
    named = ((path.relative_to(folder).as_posix(), path) for path in sorted(paths))
    is_source = re.compile(r"(?!_project/|.*__pycache__/)(.*/)?\w[\w.-]*").fullmatch
    return {name: path for name, path in named if is_source(name) and path.is_file()}


def default_config(folder: Path) -> Path:
    """The folder's own config, or else the built-in one."""
    own, misnamed = folder / "config.yaml", folder / "config.yml"
    if not own.exists() and misnamed.exists():
        raise InputError(f"{misnamed} would be ignored; rename it config.yaml, or pass --config")
    return own if own.exists() or own.is_symlink() else ROOT / "config.yaml"
