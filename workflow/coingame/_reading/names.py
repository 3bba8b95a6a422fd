"""What users may call things of their own."""

import re
import unicodedata

from coingame._reading.errors import InputError, quoted

_LONGEST_NAME = 60


def folded(word: str) -> str:
    """`Max-Coins` and `max coins` both become `max_coins`."""
    return re.sub(r"[\s_-]+", "_", word.strip()).casefold()


def from_spreadsheet(cell: str) -> str:
    """Without the apostrophe that stops a spreadsheet from taking text for a formula or a date."""
    return cell[1:] if re.match(r"'['\s]*[=+\-@\d]", cell) else cell


def label(name: object) -> str:
    """A user's name for a move or a strategy: any short line of printable text."""
    text = " ".join(str(name).split()) if type(name) is int or isinstance(name, str) else ""
    if not 0 < len(text) <= _LONGEST_NAME or not text.isprintable():
        raise InputError(
            f"{quoted(name)} is not a usable name; use 1 to {_LONGEST_NAME} printable characters"
        )
    return unicodedata.normalize("NFC", text)
