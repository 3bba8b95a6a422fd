"""The names and versions that make an archive what it is."""

from importlib import metadata
from platform import python_version

from coingame import __version__

FORMAT_VERSION = 1
MANIFEST = "coingame.json"  # The format version, and the software that was installed.
SUMS = "SHA256SUMS"
CONFIG = "config.yaml"
CRATE_METADATA = "ro-crate-metadata.json"


def installed_versions() -> dict[str, str]:
    packages = {
        d.name.lower().replace("_", "-"): d.version for d in metadata.distributions() if d.name
    }
    return {"python": python_version()} | dict(
        sorted((packages | {"coingame": __version__}).items())
    )
