"""The names of LaTeX macros, which may hold only letters."""

import hashlib
import re
import unicodedata
from collections import Counter
from collections.abc import Iterable

from coingame._tables.markup import from_latex

_DIGITS = ("Zero", "One", "Two", "Three", "Four", "Five", "Six", "Seven", "Eight", "Nine")


def macro_words(names: Iterable[str]) -> dict[str, str]:
    """`all_in` is AllIn and `cap2` CapTwo. Names that would collide get a suffix of their own."""
    words = {name: _camel_case(name) for name in names}
    uses = Counter(words.values())
    return {
        name: word if word and uses[word] == 1 else word + suffix(name)
        for name, word in words.items()
    }


def overlapping(prefix: str, prefixes: Iterable[str]) -> list[str]:
    """The other prefixes that could begin the same macro as this one."""
    return [p for p in prefixes if p != prefix and (p.startswith(prefix) or prefix.startswith(p))]


def macro_definition(line: str) -> tuple[str, str] | None:
    """The name, and the text as `from_latex` gives it, if the line defines a macro."""
    macro = re.fullmatch(r"\\newcommand\{\\([A-Za-z]+)\}\{(.*)\}", line)
    return (macro[1], from_latex(macro[2])) if macro else None


def read_macros(text: str) -> dict[str, str]:
    return dict(filter(None, map(macro_definition, text.splitlines())))


def _camel_case(name: str) -> str:
    plain = unicodedata.normalize("NFKD", name).encode("ascii", "ignore").decode()
    parts = re.findall(r"[A-Za-z]+|\d", plain)
    return "".join(_DIGITS[int(p)] if p.isdigit() else p[0].upper() + p[1:] for p in parts)


def suffix(name: str) -> str:
    digest = hashlib.sha256(name.encode()).digest()
    return "X" + "".join(chr(ord("a") + byte % 26) for byte in digest[:5])
