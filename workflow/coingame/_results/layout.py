"""The names that make an archive what it is."""

from coingame._disk.folder import INPUTS

MANIFEST = "coingame.json"  # The format version, and the software that was installed.
SUMS = "SHA256SUMS"
CONFIG = "config.yaml"
USERS_FILES = (f"{INPUTS}/", "strategies/")  # The first release used the second.
CRATE_METADATA = "ro-crate-metadata.json"


def is_the_users(output: str) -> bool:
    """What a function of the user's makes is in no experiment's folder."""
    return output.count("/") == 1
