"""A DataFrame of the user's as a flat table, and a Styler also as the text that it prints."""

import ast
import copy
import json
import re
import sys
from collections.abc import Iterable
from decimal import Decimal
from fractions import Fraction
from types import SimpleNamespace
from typing import Any

import pandas as pd
import pyarrow as pa
from pandas.io.formats.style import Styler
from PIL import ImageColor

from coingame._reading.errors import InputError, quoted
from coingame._results.markup import ESCAPE, escaped, unescaped, with_math_symbols
from coingame._results.tables import PRINTED_KEY

# Equal to int64, and yet told apart by its code, which survives filtering, sorting and `concat`.
_ROW_NUMBER = "q"
_XCOLORS = "black blue brown cyan darkgray gray green lightgray lime magenta olive orange pink "
_XCOLORS += "purple red teal violet white yellow"
_FIELD = re.compile(r"([{}])\1|\{\w*([:!][^{}]*)?\}|%[-+.\d]*[sdfeg]")  # As in "{:.2f}" or "%d".
_NUMBER = r"[-+]?(\d+([.,/]\d+)*(e[-+]?\d+)?|\bnan\b|\binf\b)%?"
_BY_A_NUMBER = r"\$((?![a-zA-Z])|(?=(nan|inf)\$))"
# A dollar that opens no mathematics: "$5 to $10", "5$ to 10$" or "($)", and "in $ at $x$".
_MONEY = r"\$\d[^$]*\$\d|(?<=\S)\$[\s,.;:)}]|\$\s[^$]*\s\$[\\\w]"
# Tokens are sought in a mask of the text, with \0 for each character that the code did not spell.
# A token is `math` between dollars or \( \), a `command`, a sign that is `syntax` beside those, or
# any one character. Mathematics may hold unspelled text only after a brace or an equals sign.
_TOKEN = re.compile(
    rf"(?P<math>(?!{_MONEY})\$(?=[^$\0]+\$|[^$\0]*[{{=])[^$]+\$|\\\(.*?\\\))"
    r"|(?P<command>\\([a-zA-Z]++(?!\0)|[^a-zA-Z\0]))|(?P<syntax>(?<=\S)[][*~])|(?s:.)"
)


def with_row_numbers(frame: pd.DataFrame) -> pd.DataFrame:
    """The same frame, with its index marked as one that `as_table` leaves out."""
    return frame.set_axis(frame.index.to_numpy().astype(_ROW_NUMBER))


def unmark_arithmetic() -> None:
    """Patch `pd.Index` in this process, so that row numbers become labels after `index += 1`."""

    def unmarking(operator: Any) -> Any:
        def applied(index: pd.Index, other: Any) -> Any:
            return operator(index.astype(object).astype("l") if _is_marked(index) else index, other)

        return applied

    for name in "add", "radd", "sub", "rsub", "mul", "rmul", "truediv", "floordiv", "mod":
        setattr(pd.Index, f"__{name}__", unmarking(getattr(pd.Index, f"__{name}__")))


def _is_marked(index: pd.Index) -> bool:
    return getattr(index.dtype, "char", None) == _ROW_NUMBER


def as_table(frame: object, code: Iterable[bytes] = ()) -> pa.Table:
    """A user's DataFrame or Styler in Arrow, without pandas' metadata, which holds its version.

    `code` is the Python that made it, whose strings alone can be LaTeX in a Styler.
    """
    if isinstance(frame, Styler):
        text = json.dumps(_printed(frame, code))
        return as_table(frame.data).replace_schema_metadata({PRINTED_KEY: text})
    return pa.table({name: _array(column) for name, column in _flat(frame).items()})


def _flat(frame: Any) -> pd.DataFrame:
    """The frame with one name for each column, and its index as columns unless it numbers rows."""
    if not isinstance(frame, pd.DataFrame | pd.Series):
        raise InputError(f"it returned {quoted(frame)}; return a pandas DataFrame, or a Styler")
    levels = range(0 if _has_row_numbers(frame) else frame.index.nlevels)
    if isinstance(frame, pd.Series):
        frame = frame.to_frame("value" if frame.name is None else frame.name)
    names = [
        " ".join(str(part) for part in (name if isinstance(name, tuple) else [name]) if part != "")
        for name in frame.columns
    ]
    flat = frame.set_axis(names, axis="columns")
    index = frame.index
    for level in reversed(levels):
        if _is_marked(labels := index.get_level_values(level)) and labels.name is None:
            continue
        unnamed = f"level_{level}" if index.nlevels > 1 else "index"
        name = unnamed if labels.name is None else str(labels.name)
        # A column may hold the same, as after `drop=False`. They are compared as objects, since
        # pandas calls an interval equal to any number in it.
        if names.count(name) != 1 or not labels.astype(object).equals(pd.Index(flat[name], object)):
            flat.insert(0, f"{name} (index)" if name in names else name, labels, True)
    if flat.columns.empty:
        raise InputError("its table has no columns; return one that has")
    if repeated := list(flat.columns[flat.columns.duplicated()]):
        raise InputError(f"its table has two columns named {quoted(repeated[0])}; rename one")
    return flat


def _has_row_numbers(frame: pd.DataFrame | pd.Series) -> bool:
    """Whether the index counts from 0 with no gap, as pandas numbers rows.

    Sorting shuffles those. But a Series, or a lone column in another order, needs its labels.
    """
    if (index := frame.index).names != [None] or not pd.api.types.is_integer_dtype(index):
        return False
    may_go = frame.ndim == 2 and (len(frame.columns) > 1 or index.is_monotonic_increasing)
    return may_go and set(index) == set(range(index.nunique()))


def _array(column: pd.Series) -> pa.Array:
    if column.dtype == object or isinstance(column.dtype, pd.CategoricalDtype):
        values = [float(v) if isinstance(v, Fraction | Decimal) else v for v in column]
        column = pd.Series(values, dtype=object)
    try:
        array = pa.array(column, from_pandas=True)
        if not isinstance(array.type, pa.BaseExtensionType):
            return array
    except (pa.ArrowException, OverflowError):
        pass
    # A mixture, or objects that parquet has no type for, such as intervals.
    return pa.array([None if v is None or v is pd.NA or v != v else str(v) for v in column])


def _printed(styler: Styler, code: Iterable[bytes]) -> dict[str, Any]:
    """A Styler's `latex`, and its `header` and `rows` as text. `code` is the Python behind it."""
    template, styler, forms = styler.template_latex, copy.copy(styler), AuthorsLatex(code).forms
    cells: dict[str, Any] = {}

    def render(caption: Any, table_styles: Any, **table: Any) -> Any:
        """Pandas has formatted the cells, and hands them to its template. Escape them first."""
        cells.update(table, caption=caption if isinstance(caption, str | None) else caption[0])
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
    # Over the index stand the names of the columns' levels, and then its own, which is enough.
    columns = list(zip(*cells["head"], strict=True))
    named = (
        [c for c in column if "index_name" not in c["class"] or c is column[-1]]
        for column in columns
    )
    header = [" ".join(c["plain"] for c in column if c["plain"]) for column in named]
    rows = [[cell["plain"] for cell in row] for row in cells["body"]]
    printed = {"latex": latex, "header": header or [""] * len(rows and rows[0]), "rows": rows}
    return printed | ({"caption": forms(cells["caption"])[1]} if cells["caption"] else {})


def _convertible(name: str, value: str) -> tuple[str, str]:
    """A cell's style, in a form that pandas' `convert_css` turns into LaTeX, or else leaves out."""
    setting, wrapping = re.split(r"(?=--|/\*|$)", value, maxsplit=1)
    if name.isalpha() and setting[:1] in "{[":  # A LaTeX command, like "textbf: --rwrap".
        return name + setting, f"{wrapping}--latex"
    if (colour := setting.strip().lower()) in ImageColor.colormap.keys() - _XCOLORS.split():
        return name, f"rgb{ImageColor.getrgb(colour)}{wrapping}"
    return ("", "") if colour in ("none", "transparent", "inherit", "initial") else (name, value)


class AuthorsLatex:
    """Tells the LaTeX that an author wrote in their Python from text, which must print as it is.

    Mathematics and commands count only if they are made of this code's strings, and numbers.
    """

    def __init__(self, sources: Iterable[bytes]) -> None:
        code = "\n".join(ast.unparse(ast.parse(source)) for source in sources)
        nodes = ast.walk(ast.parse(code))
        strings = {n.value for n in nodes if isinstance(n, ast.Constant) and type(n.value) is str}
        strings |= {p for s in strings for p in _FIELD.sub(lambda m: m[1] or "\0", s).split("\0")}
        patterns = [re.escape(string) for string in sorted(strings, key=len, reverse=True)]
        if not re.search(r"\$(\{[^{}:]*\}|%s)\$|'\$'", code):  # It puts only numbers in dollars.
            patterns = [_BY_A_NUMBER if pattern == r"\$" else pattern for pattern in patterns]
        self._strings = "\n".join(sorted(strings))
        self._spelled = [re.compile(f"(?=({p}))") for p in ("|".join(patterns), _NUMBER)]

    def forms(self, text: str, value: str | None = None) -> tuple[str, str]:
        """The text as LaTeX, and as plain text. `value` is what a Styler formatted as `text`."""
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
        """Escape all but mathematics, commands, and the paired braces and signs that serve them."""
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
