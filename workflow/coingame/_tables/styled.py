"""A pandas Styler of the user's, as the text that it prints."""

import copy
import re
import sys
from typing import Any

import pandas as pd
from pandas.io.formats.style import Styler

from coingame._reading.errors import InputError
from coingame._tables.markup import with_math_symbols

_GAP = "\x1f"
_AUTHORS_LATEX = r"\$.*?\$|\\\(.*?\\\)|\\[a-zA-Z]+\{.*\}|\\."
_UNCONVERTED_CSS = r"\\((font|background)-|color[^{\[])"
_SPECIAL = "[%&#_$]"


def printed(styler: Styler) -> dict[str, Any]:
    """Its `latex`, and its `header` and `rows` as plain text."""
    with pd.option_context("styler.render.max_elements", sys.maxsize):  # Or rows are left out.
        lines = _cells(styler)
        body = _cells(copy.deepcopy(styler).hide(axis="columns").hide(names=True))
        latex = styler.to_latex(hrules=True)
        if re.search(_UNCONVERTED_CSS, latex):
            latex = styler.to_latex(hrules=True, convert_css=True)
    if len(set(map(len, lines))) > 1:
        raise InputError("a cell or a heading of its Styler has a line break; remove it")
    plain = [[re.sub(rf"\\({_SPECIAL})", r"\1", cell) for cell in line] for line in lines]
    top, rows = plain[: len(lines) - len(body)], plain[len(lines) - len(body) :]
    width = len(lines[0]) if lines else 0
    header = [" ".join(filter(None, (line[i] for line in top))) for i in range(width)]
    cells = {cell for line in lines for cell in line} | {str(styler.caption)}
    return {"latex": with_math_symbols(_mended(latex, cells)), "header": header, "rows": rows}


def _cells(styler: Styler) -> list[list[str]]:
    text = styler.to_string(delimiter=_GAP, sparse_index=False, sparse_columns=False)
    lines = (line.split(_GAP) for line in text.split("\n") if line)
    return [[cell.replace("&nbsp;", "").strip() for cell in line] for line in lines]


def _mended(latex: str, cells: set[str]) -> str:
    """A Styler escapes nothing unless asked, so all_in would not compile, and 45% ends a row."""

    def escaped(cell: str) -> str:
        return re.sub(rf"({_AUTHORS_LATEX})|{_SPECIAL}", lambda m: m[1] or f"\\{m[0]}", cell)

    # The longest come first, so that no cell is taken for the end of another.
    risky = sorted((cell for cell in cells if re.search(_SPECIAL, cell)), key=len, reverse=True)
    whole_cell = rf"(?<![^\s{{])({'|'.join(map(re.escape, risky))})(?= +&| +\\\\|\}})"
    latex = re.sub(whole_cell, lambda m: escaped(m[0]), latex) if risky else latex
    return re.sub(r"(?m)^([\[*])", r"{\1}", latex)  # Or the line before takes it for an option.
