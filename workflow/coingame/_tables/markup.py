"""Text tables and numbers for people. Whatever users wrote stays text in each format."""

import csv
import io
import re
from collections.abc import Iterable, Sequence

Cell = str | int | float | None
_FORMULA = re.compile(r"'*[=+\-@]")
_LATEX = str.maketrans(
    {special: f"\\{special}" for special in "&%$#_{}"}
    | {"\\": r"\textbackslash{}", "~": r"\textasciitilde{}", "^": r"\textasciicircum{}"}
    | {"<": r"\textless{}", ">": r"\textgreater{}", "|": r"\textbar{}"}
    | {"[": "{[}", "]": "{]}", "*": "{*}", "-": "{-}", "`": r"\textasciigrave{}"}
)


def shown(cell: Cell) -> str:
    """Four decimals, or three digits for a number that would otherwise look like 0."""
    if isinstance(cell, float):
        return f"{cell:.2e}" if 0 < abs(cell) < 1e-3 else f"{cell + 0.0:.4f}"
    return "" if cell is None else str(cell)


def latex(cell: Cell) -> str:
    if isinstance(cell, str):
        is_negative = re.fullmatch(r"-\d+(/\d+)?", cell)
        return rf"\ensuremath{{{cell}}}" if is_negative else cell.translate(_LATEX)
    number, _, exponent = shown(cell).partition("e")
    if exponent:
        return rf"\ensuremath{{{number}\times10^{{{int(exponent)}}}}}"
    return rf"\ensuremath{{{number}}}" if number.startswith("-") else number


def markdown(cell: Cell) -> str:
    # An underscore inside a word is never emphasis, and names are easier to read with it bare.
    return re.sub(r"[\\`*\[\]<>|&$~#]|(?<![^\W_])_|_(?![^\W_])", r"\\\g<0>", shown(cell))


def spreadsheet(cell: Cell) -> Cell:
    """A leading apostrophe stops a spreadsheet from running text as a formula."""
    return f"'{cell}" if isinstance(cell, str) and _FORMULA.match(cell) else cell


def from_spreadsheet(cell: str) -> str:
    return cell.removeprefix("'") if _FORMULA.match(cell) else cell


def csv_table(header: Sequence[str], rows: Iterable[Sequence[Cell]]) -> str:
    text = io.StringIO()
    writer = csv.writer(text, lineterminator="\n")
    writer.writerow(header)
    writer.writerows(map(spreadsheet, row) for row in rows)
    # Without a byte order mark, Excel misreads anything beyond ASCII.
    return text.getvalue() if text.getvalue().isascii() else f"\ufeff{text.getvalue()}"


def markdown_table(header: Sequence[str], rows: Sequence[Sequence[Cell]]) -> str:
    rule = ["---" if isinstance(cell, str) else "--:" for cell in rows[0]]
    lines = [map(markdown, header), rule, *(map(markdown, row) for row in rows)]
    return "".join(f"| {' | '.join(line)} |\n" for line in lines)


def latex_table(header: Sequence[str], rows: Sequence[Sequence[Cell]]) -> str:
    def line(cells: Sequence[Cell]) -> str:
        return " & ".join(map(latex, cells)) + r" \\"

    alignment = "".join("l" if isinstance(cell, str) else "r" for cell in rows[0])
    top = [r"% Needs \usepackage{booktabs}.", rf"\begin{{tabular}}{{{alignment}}}", r"\toprule"]
    body = [line(header), r"\midrule", *map(line, rows)]
    return "\n".join([*top, *body, r"\bottomrule", r"\end{tabular}", ""])
