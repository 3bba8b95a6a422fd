"""Say what went wrong in a user's function, where, and how to put it right."""

import re
import traceback
from collections.abc import Mapping
from pathlib import Path

from coingame._study.user_modules import loaded_files

_PACKAGE = Path(__file__).parents[1]
# By a pattern that matches the start of "TypeError: its message".
_FIXES = {
    "FileNotFoundError": "check the path, which starts from the config's folder",
    "OSError: .* non-existent directory": "have the function make that folder first",
    "ImportError: attempted relative": "put an empty __init__.py in each folder of the package",
    "ImportError: your": "rename your file",
    "ModuleNotFoundError": "install it; or if it is yours, put it beside the file, or put an "
    "__init__.py in each folder of their package",
}


def explained(error: BaseException, fixes: Mapping[str, str] = {}) -> str:
    """`fixes` adds to the table above."""
    cause = f"{type(error).__name__}: {error}"
    known = (fix for pattern, fix in {**_FIXES, **fixes}.items() if re.match(pattern, cause))
    return f"{cause}{_last_line(error)}; {next(known, 'correct that line')}"


def _last_line(error: BaseException) -> str:
    """Of the user's own code. In a script, that is the first file outside this package."""
    frames = traceback.extract_tb(error.__traceback__)
    called = (frame.filename for frame in frames if "importlib" not in frame.filename)
    outside = (file for file in called if not Path(file).is_relative_to(_PACKAGE))
    files = loaded_files.intersection(f.filename for f in frames) or {next(outside, "")}
    own = [frame for frame in frames if frame.filename in files]
    return f" ({Path(own[-1].filename).name}, line {own[-1].lineno})" if own else ""
