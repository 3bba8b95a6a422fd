"""Where the project's own files are, in a checkout or in an installed package."""

import re
import shutil
from collections.abc import Iterable
from functools import cache
from pathlib import Path

import coingame
from coingame._results.folder import sha256
from coingame._study.processes import scratch
from coingame._study.reachable import imported_by, reachable, with_imports

PACKAGE = Path(__file__).resolve().parents[1]
ROOT = PACKAGE / "_project" if (PACKAGE / "_project").is_dir() else PACKAGE.parents[1]
SNAKEMAKE_OPTIONS = [
    f"--snakefile={ROOT / 'Snakefile'}",
    f"--workflow-profile={ROOT / 'profiles/default'}",
]

# A run judges all its jobs by one reading of the code.
_checksum = cache(sha256)


@cache
def _imported_by(file: Path, source: bytes | None = None) -> list[Path]:
    """Once installed, the package has other libraries beside it."""
    found = imported_by(file, PACKAGE.parent, source)
    return [path for path in found if path.is_relative_to(PACKAGE)]


def _file_of(module: str) -> Path:
    return PACKAGE.parent / f"{module.replace('.', '/')}.py"


@cache
def code_of(*modules: str) -> dict[str, str]:
    """Checksums of these modules, of all that they import, and of the templates beside those."""
    return _checksums(with_imports(map(_file_of, modules), _imported_by))


@cache
def code_of_job(job: str) -> dict[str, str]:
    """The same for `module:function` in `_jobs`, less what only its other functions import."""
    module, function = job.split(":")
    file, runner = _file_of(f"coingame._run.jobs.{module}"), _file_of("coingame._run.jobs.runner")
    used = reachable({module: file.read_bytes()}, [function])[module]
    # The runner only records our version number, which changes no result that does not state it.
    running = set(with_imports([runner], _imported_by)) - {_file_of("coingame._version")}
    return _checksums([*{file, *running, *with_imports(_imported_by(file, used), _imported_by)}])


def _checksums(sources: list[Path]) -> dict[str, str]:
    beside = (file for folder in {source.parent for source in sources} for file in folder.iterdir())
    templates = _sources_in(file for file in beside if file.suffix != ".py")
    files = sorted(sources + templates)
    return {file.relative_to(PACKAGE.parent).as_posix(): _checksum(file) for file in files}


def code_used_by(sources: list[bytes]) -> dict[str, str]:
    """The code behind the public names that the user's own Python mentions."""
    words = set(re.findall(r"\w+", b" ".join(sources).decode(errors="replace")))
    if "coingame" not in words:
        return {}
    return code_of(*(module for name, module in coingame._HOMES.items() if name in words))


def environment_file() -> str:
    """Snakemake would take braces in its path for wildcards, so then it gets a copy."""
    path = ROOT / "envs/environment.yaml"
    return str(shutil.copy(path, scratch()) if set("{}") & set(str(path)) else path)


def checkout_files() -> dict[str, Path]:
    """All that it takes to run the workflow, by path in a checkout."""
    patterns = (
        *("CITATION.cff", "LICENSE", "Snakefile", "pyproject.toml", "reproduce", "envs/*"),
        *("profiles/default/*", "profiles/slurm/*", "workflow/rules/*.smk"),
    )
    found = _sources_in(file for pattern in patterns for file in ROOT.glob(pattern))
    files = {file.relative_to(ROOT).as_posix(): file for file in found}
    for file in _sources_in(PACKAGE.rglob("*")):
        if not {"__pycache__", "_project"} & set(file.relative_to(PACKAGE).parts):
            files[f"workflow/coingame/{file.relative_to(PACKAGE).as_posix()}"] = file
    return dict(sorted(files.items()))


def _sources_in(paths: Iterable[Path]) -> list[Path]:
    """Without what editors and file managers leave."""
    return [path for path in paths if path.is_file() and re.fullmatch(r"\w[\w.-]*", path.name)]
