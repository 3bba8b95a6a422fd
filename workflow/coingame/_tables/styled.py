"""A pandas Styler of the user's, as the text that it prints."""

import copy
import re
import sys
from collections.abc import Iterable
from types import SimpleNamespace
from typing import Any

import pandas as pd
from pandas.io.formats.style import Styler
from PIL import ImageColor

from coingame._tables.authors_latex import AuthorsLatex

_XCOLORS = "black blue brown cyan darkgray gray green lightgray lime magenta olive orange pink "
_XCOLORS += "purple red teal violet white yellow"


def printed(styler: Styler, code: Iterable[bytes]) -> dict[str, Any]:
    """Its `latex`, and its `header` and `rows` as plain text. `code` is the Python that made it."""
    template, styler, forms = styler.template_latex, copy.copy(styler), AuthorsLatex(code).forms
    cells: dict[str, Any] = {}

    def render(caption: Any, table_styles: Any, **table: Any) -> Any:
        """Pandas has formatted the cells, and hands them to its template. Escape them first."""
        cells.update(table)
        for cell in (cell for row in table["head"] + table["body"] for cell in row):
            text, value = str(cell["display_value"]), str(cell["value"])
            cell["display_value"], cell["plain"] = forms(text, value)
            cell["cellstyle"] = [_convertible(name, str(v)) for name, v in cell["cellstyle"]]
        if caption:  # It may be a pair, of which the second is for the list of tables.
            is_one = isinstance(caption, str)
            caption = forms(caption)[0] if is_one else [forms(text)[0] for text in caption]
        # A LaTeX command is written as a property with no name, like ":hline". The rest is CSS.
        commands = [style for style in table_styles if "" in dict(style["props"])]
        return template.render(caption=caption, table_styles=commands, **table)

    styler.template_latex = SimpleNamespace(render=render, globals=template.globals)
    styler.tooltips = None  # Or their HTML is added to each cell.
    with pd.option_context("styler.render.max_elements", sys.maxsize):  # Or rows are left out.
        latex = styler.to_latex(hrules=True, convert_css=True)
        styler.to_latex(sparse_index=False, sparse_columns=False)  # Plain text merges no cells.
    head, rows = ([[c["plain"] for c in row] for row in cells[part]] for part in ("head", "body"))
    header = [" ".join(filter(None, column)) for column in zip(*head, strict=True)]
    return {"latex": latex, "header": header or [""] * len(rows and rows[0]), "rows": rows}


def _convertible(name: str, value: str) -> tuple[str, str]:
    """A cell's style, in a form that pandas' `convert_css` turns into LaTeX, or else leaves out."""
    setting, wrapping = re.split(r"(?=--|/\*|$)", value, maxsplit=1)
    if name.isalpha() and setting[:1] in "{[":  # A LaTeX command, like "textbf: --rwrap".
        return name + setting, f"{wrapping}--latex"
    if (colour := setting.strip().lower()) in ImageColor.colormap.keys() - _XCOLORS.split():
        return name, f"rgb{ImageColor.getrgb(colour)}{wrapping}"
    return ("", "") if colour in ("none", "transparent", "inherit", "initial") else (name, value)
