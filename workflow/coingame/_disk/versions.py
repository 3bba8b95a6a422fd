"""The software that is installed."""

import re
from importlib import metadata
from platform import machine, python_version, system

from coingame._version import __version__


def installed_versions() -> dict[str, str]:
    packages = dict(filter(None, map(_name_and_version, metadata.distributions())))
    # The code that is running may be a checkout's or an archive's, and not the installed one.
    packages["coingame"] = __version__
    basis = {"python": python_version(), "platform": f"{system()} {machine()}"}
    return basis | dict(sorted(packages.items()))


def _name_and_version(package: metadata.Distribution) -> tuple[str, str] | None:
    """Its own `name` and `version` parse all its metadata, which would slow every run."""
    text = package.read_text("METADATA") or package.read_text("PKG-INFO") or ""
    name, version = (re.search(rf"(?m)^{key}: *(\S+)", text) for key in ("Name", "Version"))
    return (name[1].lower().replace("_", "-"), version[1]) if name and version else None
