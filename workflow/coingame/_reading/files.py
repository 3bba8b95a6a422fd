"""Users' files, within a size limit and in any common encoding."""

import codecs
import os
import re
from pathlib import Path

from coingame._reading.errors import InputError, located
from coingame._reading.limits import Limit

_BYTE_ORDER_MARKS = {
    codecs.BOM_UTF32_LE: "utf-32",
    codecs.BOM_UTF32_BE: "utf-32",
    codecs.BOM_UTF16_LE: "utf-16",
    codecs.BOM_UTF16_BE: "utf-16",
}


def read_bytes(path: Path, limit: Limit) -> bytes:
    with located(str(path)):
        try:
            limit.check(path.stat().st_size)
            with path.open("rb") as file:
                data = file.read(limit.most + 1)  # A pipe has no size to check.
        except (OSError, ValueError) as error:
            if isinstance(error, InputError):
                raise
            cause = getattr(error, "strerror", None) or error
            raise InputError(f"cannot be read ({cause}); check the path") from None
        limit.check(len(data))
    return data


def decode(data: bytes) -> str:
    """UTF-8, 16 or 32, with any byte that is not UTF-8 taken as Windows-1252."""
    encoding = next((name for mark, name in _BYTE_ORDER_MARKS.items() if data.startswith(mark)), "")
    if not encoding and 0 in data[:2]:
        encoding = "utf-16-le" if data[0] else "utf-16-be"
    if encoding:
        try:
            return data.decode(encoding)
        except UnicodeDecodeError:
            raise InputError(f"it is not valid {encoding.upper()} text; save it as UTF-8") from None
    return re.sub(
        "[\udc80-\udcff]+",
        lambda stray: stray[0].encode(errors="surrogateescape").decode("cp1252", "replace"),
        data.decode("utf-8-sig", "surrogateescape"),
    )


def absolute(path: str | Path) -> Path:
    """Without `..`, but with its links, so that a linked file counts as where its link is."""
    return Path(os.path.abspath(path))  # noqa: PTH100
