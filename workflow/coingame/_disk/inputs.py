"""Where the user's files were when a run copied them. Paths are kept from the working folder."""

import json
import os

from coingame._disk.folder import INPUTS, WORK, Folder, write
from coingame._reading.files import absolute
from coingame._reading.user_code import Home

_RECORD = f"{WORK}/home.json"


def record_home(folder: Folder, home: Home) -> None:
    root = folder.root.resolve()
    originals = {name: os.path.relpath(path, root) for name, path in home.originals.items()}
    record = os.path.relpath(home.folder, root), originals, sorted(home.listed)
    write(root / _RECORD, json.dumps(record).encode())


def recorded_home(folder: Folder) -> Home:
    root = folder.root.resolve()
    home, originals, listed = json.loads((root / _RECORD).read_bytes())
    paths = {name: absolute(root / path) for name, path in originals.items()}
    return Home(absolute(root / home), root / WORK / INPUTS, paths, frozenset(listed))
