"""What a result depends on among the user's files."""

import os
import re
import sys
from collections.abc import Collection, Iterable, Mapping
from functools import cache
from importlib import metadata
from pathlib import Path, PurePosixPath
from platform import machine, python_version, system
from typing import Any

from packaging.utils import canonicalize_name

from coingame import __version__
from coingame._reading.errors import InputError
from coingame._reading.files import digest_of
from coingame._study.config import Config, load
from coingame._study.reachable import pruned, top_level_imports
from coingame._study.reads import fingerprint
from coingame._study.user_files import UserFile, contents_of

# With these, and `open`, which is watched, code can learn nothing of the world outside it.
_SELF_CONTAINED = frozenset(
    "__future__ bisect cmath coingame collections csv dataclasses decimal enum fractions "  # noqa: SIM905
    "functools heapq itertools math operator re statistics string typing".split()
)
# A job hears of every file that these read, as it does not of DuckDB's, say, or a shell's.
_HEARD = _SELF_CONTAINED | frozenset(
    "glob json matplotlib numpy openpyxl os pandas pathlib random scipy seaborn tomllib "  # noqa: SIM905
    "warnings yaml".split()
)
# The exceptions within them: ways to start a program, and readers that open files in C.
_UNHEARD = re.compile(
    rb"\b(popen|system|fork|exec[lv]\w*|\w*spawn\w*"
    rb"|read_(?!csv|table|excel|json|fwf|text|bytes)\w+|pyarrow|HDFStore|io)\b"
)
_LOOKS = {"draw": None, "axes": None}  # An experiment's settings that change no table.

Reads = Mapping[str, Collection[str]]  # By experiment, what the function of its rows read.
_providers = cache(metadata.packages_distributions)


def checksums(files: list[UserFile], config: Config) -> dict[str, str]:
    """A digest for each file. A function counts by the code that it can reach, the versions of the
    libraries that this imports, and those under `files` that it names or may read unheard."""
    functions = [file for file in files if file.function]
    others = [file for file in files if not file.function]
    python = _pruned(functions, config) or contents_of(functions)
    text, listed = b" ".join(python.values()), config.data_files
    if _keeps_to(_HEARD, _UNHEARD, functions, config):
        listed = [file for file in listed if PurePosixPath(file.name).name.encode() in text]
    data = contents_of(others + listed)
    code = [*python.values(), *(text for name, text in data.items() if name.endswith(".py"))]
    libraries = versions_behind(frozenset(_imports(code) - {"coingame"}))
    theirs = {f"the library {name}": version for name, version in libraries.items()} | python | data
    return {name: digest_of(content) for name, content in theirs.items()}


def is_self_contained(files: list[UserFile], config: Config) -> bool:
    """Whether the functions among these surely learn nothing that a job would not hear of."""
    functions = [file for file in files if file.function]
    return _keeps_to(_SELF_CONTAINED, re.compile(rb"\b(load|input)\b"), functions, config)


def _keeps_to(
    modules: frozenset[str], barred: re.Pattern[bytes], functions: list[UserFile], config: Config
) -> bool:
    """Whether the code in reach imports only these and its own files, and has no `barred` word."""
    if not (python := _pruned(functions, config)):
        return not functions
    own = {part for name in python for part in PurePosixPath(name).with_suffix("").parts}
    outside = _imports(python.values()) - (own - sys.stdlib_module_names) - modules
    return not outside and not barred.search(b" ".join(python.values()))


def _pruned(functions: list[UserFile], config: Config) -> dict[str, bytes] | None:
    """The code that these functions can reach, or None if Python under `files` may call any."""
    if any(file.name.endswith(".py") for file in config.data_files):
        return None
    return pruned(contents_of(functions), (str(file.function) for file in functions))


def _imports(sources: Iterable[bytes]) -> set[str]:
    return {name for source in sources for name in top_level_imports(source)}


def source_record(config: Config, reads: Reads, root: Path) -> dict[str, Any]:
    """The config's path, overrides and digests, for `changed_since`. Empty if it has no file."""
    if not config._source:
        return {}
    path, overrides = config._source
    return {
        "config": os.path.relpath(path, root),
        "overrides": overrides,
        "reads": reads,
        "digests": _digests(config, reads),
    }


def changed_since(record: dict[str, Any], root: Path) -> set[str]:
    """The experiments and own outputs that are stale, by that record. No code of theirs is run."""
    if not record or not (root / record["config"]).is_file():
        return set()
    try:
        now = _digests(load(root / record["config"], record["overrides"]), record["reads"])
    except InputError:
        now = {}
    return {name for name, digest in record["digests"].items() if now.get(name) != digest}


def _digests(config: Config, reads: Reads) -> dict[str, str]:
    """A digest of all that is behind each experiment's folder in results/, and each own table."""
    experiments = {}
    for name, settings in config.experiments.items():
        data = [fingerprint(r, config.folder) for r in reads.get(name, []) if not r.startswith("$")]
        shape = sorted((settings.resolved() | _LOOKS).items())
        experiments[name] = digest_of([shape, checksums(settings.user_files, config), data])

    def of_output(name: str) -> str:
        output = config.outputs[name]
        behind = checksums([output.file], config), *map(of_output, output.needs)
        return digest_of([experiments, output.file.reference, *behind])

    return experiments | {f"{name}.parquet": of_output(name) for name in config.outputs}


@cache
def installed_versions() -> dict[str, str]:
    last_first = reversed(list(metadata.distributions()))  # Python imports the first of a name.
    packages = dict(filter(None, map(_name_and_version, last_first)))
    # The code that is running may be a checkout's or an archive's, and not the installed one.
    packages["coingame"] = __version__
    basis = {"python": python_version(), "platform": f"{system()} {machine()}"}
    return basis | dict(sorted(packages.items()))


def _name_and_version(package: metadata.Distribution) -> tuple[str, str] | None:
    """A package's name and version. Its own properties parse all its metadata, which is slow."""
    text = package.read_text("METADATA") or package.read_text("PKG-INFO") or ""
    name, version = (re.search(rf"(?m)^{key}: *(\S+)", text) for key in ("Name", "Version"))
    return (canonicalize_name(name[1]), version[1]) if name and version else None


@cache
def versions_behind(modules: frozenset[str]) -> dict[str, str]:
    """Versions of the packages that provide these top-level modules, and of all they require."""
    installed, found = installed_versions(), dict[str, str]()
    waiting = [p for name in modules - sys.stdlib_module_names for p in _providers().get(name, [])]
    while waiting:
        name = canonicalize_name(waiting.pop())
        if name in installed and name not in found and name != "coingame":
            found[name] = installed[name]
            needed = (line for line in metadata.requires(name) or [] if "extra ==" not in line)
            waiting += (re.split(r"[^\w.-]", line)[0] for line in needed)
    return dict(sorted(found.items()))
