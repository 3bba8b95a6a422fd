"""The names that make an archive what it is."""

import re

from coingame._results.folder import FIGURE_TABLES, WORK
from coingame._study.user_files import INPUTS

MANIFEST = "coingame.json"  # The format version, the software, and what figures are drawn from.
SUMS = "SHA256SUMS"
CONFIG = "config.yaml"
USERS_FILES = (f"{INPUTS}/", "strategies/")  # The first release used the second.
CRATE_METADATA = "ro-crate-metadata.json"


def in_archive(name: str) -> str:
    """Where a working folder's file goes. An archive has no work folder."""
    name = re.sub(rf"^{FIGURE_TABLES}/([^/]+)/", r"figures/\1/data/", name)
    return name.removeprefix(f"{WORK}/")


def is_the_users(output: str) -> bool:
    """What a function of the user's makes is in no experiment's folder."""
    return output.count("/") == 1
