"""The error for bad input, and the pieces of its messages, for faults in users' code too."""

import os
import re
import traceback
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from difflib import get_close_matches
from pathlib import Path

# By a pattern that matches the start of "TypeError: its message".
_FIXES = {
    "FileNotFoundError": "check the path, which starts from the config's folder",
    "OSError: .* non-existent directory": "have the function make that folder first",
    "(Operational|Database)Error: .*no such table": "check the path, as SQLite makes an empty "
    "database where there is none, and list the file under `files`",
    "ImportError: attempted relative": "put an empty __init__.py in each folder of the package",
    "ImportError: your": "rename your file",
    "ModuleNotFoundError": "install it; or if it is yours, put it beside the file, or put an "
    "__init__.py in each folder of their package",
}
_STANDARD = "<", *(f"{form.parent}/" for form in (Path(os.__file__), Path(os.__file__).resolve()))
_OURS = tuple(f"{form.parents[1]}/" for form in (Path(__file__), Path(__file__).resolve()))


class InputError(ValueError):
    """Input that is wrong, ambiguous or past a limit. The message names the cause and the fix."""


@contextmanager
def located(place: str) -> Iterator[None]:
    """Put any `place` in front of any InputError raised inside."""
    try:
        yield
    except InputError as error:
        raise InputError(f"{place}: {error}" if place else error) from error.__cause__


def quoted(value: object) -> str:
    text = repr(value)
    return text if len(text) <= 60 else f"{text[:57]}..."


def first_few(items: Sequence[str], most: int) -> list[str]:
    """At most that many of them, and then a count of the rest."""
    rest = len(items) - most
    return [*items[:most], f"and {rest:,} more"] if rest > 0 else list(items)


def suggestion(word: str, known: Iterable[str]) -> str:
    names = list(known)
    nearest = get_close_matches(word[:100], names, n=1)
    return f"did you mean {nearest[0]!r}?" if nearest else f"use one of: {', '.join(names)}"


def explained(error: BaseException, fixes: Mapping[str, str] = {}) -> str:
    """What went wrong in a user's code, on which of its lines, and the fix.

    `fixes` adds to `_FIXES`.
    """
    frames = traceback.extract_tb(error.__traceback__)
    own = [frame for frame in frames if not is_installed(frame.filename)]
    line = f" ({Path(own[-1].filename).name}, line {own[-1].lineno})" if own else ""
    if isinstance(error, InputError):  # It has a fix of its own.
        return f"an error{line}: {error}"
    cause, fix = f"{type(error).__name__}: {error}", "correct that line"
    inner = frames[frames.index(own[-1]) + 1 :][:1] if own else []
    for library in re.findall(r"-packages/(\w+)", "".join(frame.filename for frame in inner)):
        line, fix = f" inside {library}{line}", f"check what that line gives to {library}"
    known = (fix for pattern, fix in {**_FIXES, **fixes}.items() if re.match(pattern, cause + line))
    return f"{cause}{line}; {next(known, fix)}"


def is_standard(file: str) -> bool:
    """Whether it is Python's own. Frozen and generated code has a name like `<frozen os>`."""
    return file.startswith(_STANDARD) and "site-packages" not in file


def is_installed(file: str) -> bool:
    """Whether it is Python's, a library's or ours, and so not the user's."""
    return file.startswith((*_STANDARD, *_OURS)) or bool(re.search("/(site|dist)-packages/", file))
