"""Tell the LaTeX that an author wrote in their Python from text, which must print as it is."""

import ast
import re
from collections.abc import Iterable

from coingame._tables.markup import ESCAPE, escaped, unescaped, with_math_symbols

_FIELD = re.compile(r"([{}])\1|\{\w*([:!][^{}]*)?\}|%[-+.\d]*[sdfeg]")  # As in "{:.2f}" or "%d".
_NUMBER = r"[-+]?\d+([.,]\d+)*(e[-+]?\d+)?%?"
_MONEY = r"\$\d[^$]*\$\d|(?<=\S)\$[\s,.;:)}]"  # As in "$5 to $10", "5$ to 10$" or "($)".
# Tokens are sought in a mask of the text, with \0 for each character that the code did not spell.
# Mathematics may hold those only after a brace or an equals sign.
_TOKEN = re.compile(
    rf"(?P<math>(?!{_MONEY})\$(?=[^$\0]+\$|[^$\0]*[{{=])[^$]+\$|\\\(.*?\\\))"
    r"|(?P<command>\\([a-zA-Z]++(?!\0)|[^a-zA-Z\0]))|(?P<syntax>(?<=\S)[][*~])|(?s:.)"
)


class AuthorsLatex:
    """Mathematics and commands count only if they are made of this code's strings, and numbers."""

    def __init__(self, sources: Iterable[bytes]) -> None:
        code = "\n".join(ast.unparse(ast.parse(source)) for source in sources)
        nodes = ast.walk(ast.parse(code))
        strings = {n.value for n in nodes if isinstance(n, ast.Constant) and type(n.value) is str}
        strings |= {p for s in strings for p in _FIELD.sub(lambda m: m[1] or "\0", s).split("\0")}
        patterns = [re.escape(string) for string in sorted(strings, key=len, reverse=True)]
        if not re.search(r"\$(\{[^{}:]*\}|%s)\$|'\$'", code):  # It puts only numbers in dollars.
            patterns = [r"\$(?![a-zA-Z])" if pattern == r"\$" else pattern for pattern in patterns]
        self._strings = "\n".join(sorted(strings))
        self._spelled = [re.compile(f"(?=({p}))") for p in ("|".join(patterns), _NUMBER)]

    def forms(self, text: str, value: str | None = None) -> tuple[str, str]:
        """As LaTeX, and as plain text. `value` is what a Styler has formatted as `text`."""
        spans = [found.span(1) for pattern in self._spelled for found in pattern.finditer(text)]
        if value is not None and unescaped(text).count(value) >= text.count(value):
            spans += [m.span() for m in ESCAPE.finditer(text) if m[0][0] == "\\"]  # escape="latex"
        mask = ["\0"] * len(text)
        for start, end in spans:
            mask[start:end] = text[start:end]
        plain = ESCAPE.sub(lambda m: m[0] if mask[m.start()] == "\0" else unescaped(m[0]), text)
        latex = with_math_symbols(self._latex(text, "".join(mask)))
        return re.sub(r"[\r\n]+", " ", latex), " ".join(plain.split())

    def _latex(self, text: str, mask: str) -> str:
        tokens = list(_TOKEN.finditer(mask))
        is_latex = any(token["math"] or token["command"] for token in tokens)
        parts, open_braces, command = list[str](), list[int](), 0
        for token in tokens:
            part = "".join(mask[i].strip("\0") or escaped(text[i]) for i in range(*token.span()))
            # What one string spells in a command's argument is left alone, as in \ref{table_1}.
            is_argument = open_braces and mask[command : token.end()] in self._strings
            if token["command"]:
                command = token.start()
            elif token["math"]:
                part = part if part in self._strings else re.sub(r"(?<!\\)[%&#]", r"\\\g<0>", part)
            elif part == "{" and is_latex:  # It stays escaped unless it is closed.
                open_braces.append(len(parts))
                part = escaped(part)
            elif part == "}" and open_braces:
                parts[open_braces.pop()] = "{"
            elif not (token[0] in "\0-`" or (token["syntax"] and is_latex) or is_argument):
                part = escaped(part)
            parts.append(part)
        return "".join(parts)
