"""The software that is installed, and that which made a result."""

import re
import sys
from functools import cache
from importlib import metadata
from platform import machine, python_version, system

from coingame import __version__

_providers = cache(metadata.packages_distributions)


@cache
def installed_versions() -> dict[str, str]:
    last_first = reversed(list(metadata.distributions()))  # Python imports the first of a name.
    packages = dict(filter(None, map(_name_and_version, last_first)))
    # The code that is running may be a checkout's or an archive's, and not the installed one.
    packages["coingame"] = __version__
    basis = {"python": python_version(), "platform": f"{system()} {machine()}"}
    return basis | dict(sorted(packages.items()))


def _name_and_version(package: metadata.Distribution) -> tuple[str, str] | None:
    """Its own `name` and `version` parse all its metadata, which would slow every run."""
    text = package.read_text("METADATA") or package.read_text("PKG-INFO") or ""
    name, version = (re.search(rf"(?m)^{key}: *(\S+)", text) for key in ("Name", "Version"))
    return (_plain(name[1]), version[1]) if name and version else None


def _plain(name: str) -> str:
    return name.lower().replace("_", "-")


@cache
def versions_behind(modules: frozenset[str]) -> dict[str, str]:
    """Of the packages that provide these top-level modules, and of all that those require."""
    installed, found = installed_versions(), dict[str, str]()
    waiting = [p for name in modules - sys.stdlib_module_names for p in _providers().get(name, [])]
    while waiting:
        if (name := _plain(waiting.pop())) in installed.keys() - found.keys() - {"coingame"}:
            found[name] = installed[name]
            needed = (line for line in metadata.requires(name) or [] if "extra ==" not in line)
            waiting += (re.split(r"[^\w.-]", line)[0] for line in needed)
    return dict(sorted(found.items()))
