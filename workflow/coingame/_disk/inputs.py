"""A run's copy of the user's files. Their functions run in it, and so may save files there."""

import json
import shutil
from pathlib import Path

from coingame._disk.digests import digest_of, sha256
from coingame._disk.folder import INPUTS, WORK, Folder, write

_SAVED = "results/_saved"
_LISTING = f"{WORK}/inputs.json"


def copy_inputs(folder: Folder, copies: dict[str, bytes]) -> None:
    """`copies` is by path from the work folder. Call `keep_saved` first."""
    work = folder.root / WORK
    (folder.root / _LISTING).unlink(missing_ok=True)
    shutil.rmtree(work / INPUTS, ignore_errors=True)
    (work / INPUTS).mkdir(exist_ok=True)
    for name, content in copies.items():
        write(work / name, content)
    listing = {name: digest_of(content) for name, content in copies.items()}
    write(folder.root / _LISTING, json.dumps(listing).encode())


def copied(folder: Folder) -> dict[str, str] | None:
    """The checksums of what `copy_inputs` wrote, or None if it did not finish."""
    try:
        return dict(json.loads((folder.root / _LISTING).read_bytes()))
    except (OSError, ValueError):
        return None


def keep_saved(folder: Folder) -> list[str]:
    """Move out whatever has been added to the copy or changed in it, and return the new names."""
    work, kept = folder.root / WORK, []
    if (checksums := copied(folder)) is None:  # Jobs start only in a finished copy.
        return []
    for file in sorted(filter(Path.is_file, (work / INPUTS).rglob("*"))):
        name, checksum = file.relative_to(work), sha256(file)
        if "__pycache__" not in name.parts and checksums.get(name.as_posix()) != checksum:
            kept.append(Path(_SAVED, *name.parts[1:]).as_posix())
            place = folder.root / kept[-1]
            if not place.is_file() or sha256(place) != checksum:
                folder.clear(kept[-1])
            place.parent.mkdir(parents=True, exist_ok=True)
            file.replace(place)
    return kept
