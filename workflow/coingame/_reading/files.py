"""Files: their bytes within a size limit, their text, and their checksums."""

import hashlib
import json
import os
from contextlib import suppress
from pathlib import Path
from typing import Any

import webencodings

from coingame._reading.errors import InputError, located
from coingame._reading.limits import Limit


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
    """Bytes as UTF-8 text, or UTF-16 if they have its mark. Old code pages cannot be told apart."""
    with suppress(UnicodeDecodeError):
        text: str = webencodings.decode(data, "utf-8", errors="strict")[0]
        if "\0" not in text:  # No text has one, but a wider encoding of ASCII decodes to many.
            return text
    raise InputError('it is not UTF-8 text; save it as UTF-8 (in Excel, as "CSV UTF-8")')


def absolute(path: str | Path) -> Path:
    """The absolute path, with its links kept, so that a linked file counts as where its link is."""
    return Path(os.path.abspath(path))  # noqa: PTH100


def digest(file: Any) -> str:
    return hashlib.file_digest(file, "sha256").hexdigest()


def sha256(path: Path) -> str:
    with path.open("rb") as file:
        return digest(file)


def digest_of(value: object) -> str:
    """The SHA-256 of bytes, or of anything that JSON can hold."""
    data = value if isinstance(value, bytes) else json.dumps(value).encode()
    return hashlib.sha256(data).hexdigest()
