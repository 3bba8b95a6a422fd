"""Tables, numbers and headings as people read them. What users wrote stays text in each format."""

import csv
import io
import re
import warnings
from collections.abc import Iterable, Sequence
from decimal import Decimal
from fractions import Fraction

Cell = str | int | float | None
_DECIMALS = 12
_FORMULA_OR_DATE = re.compile(r"['\s]*([=+\-@]|\d+[/:-]\d)")
# Beyond what pdflatex typesets with no package loaded.
_FOREIGN = re.compile("[«»ÐÞðþĄąĐđĘęĦħĮįĸĿŀŉŊŋŦŧŲų]|[^\0-žȘșȚț–—‘’“”†‡•…€←→]")
_LATEX = str.maketrans(
    {special: f"\\{special}" for special in "&%$#_{}"}
    | {"\\": r"\textbackslash{}", "~": r"\textasciitilde{}", "^": r"\textasciicircum{}"}
    | {"<": r"\textless{}", ">": r"\textgreater{}", "|": r"\textbar{}"}
    | {"[": "{[}", "]": "{]}", "*": "{*}", "-": "{-}", "`": r"\textasciigrave{}"}
)
_ESCAPED = {escape: chr(code) for code, escape in _LATEX.items()} | {r"\ensuremath{-}": "-"}
_ESCAPED |= {escape.replace("{}", " "): c for escape, c in _ESCAPED.items()} | {r"\space ": " "}
ESCAPE = re.compile("|".join(map(re.escape, _ESCAPED)))
_GREEK = (
    "alpha beta gamma delta varepsilon zeta eta theta iota kappa lambda mu nu xi pi rho varsigma "
    "sigma tau upsilon varphi chi psi omega "
    "Gamma Delta Theta Lambda Xi Pi Sigma Upsilon Phi Psi Omega"
)
_SYMBOLS = dict(zip("αβγδεζηθικλμνξπρςστυφχψωΓΔΘΛΞΠΣΥΦΨΩ", _GREEK.split(), strict=True))
_SYMBOLS |= {"≤": "leq", "≥": "geq", "≠": "neq", "≈": "approx", "∞": "infty"}
_MATH = str.maketrans(
    {symbol: rf"\ensuremath{{\{name}}}" for symbol, name in _SYMBOLS.items()}
    | {"−": r"\ensuremath{-}"}
)
ON_WORST_VALUES = (
    "The optimal opponent assumes best play from you, and takes the first of equal replies, so it "
    "does not exploit a weak strategy. The worst value is against one who knows the strategy."
)


def shown(cell: Cell) -> str:
    """Four decimals, or three digits for a number that would look like 0, or be very long."""
    if isinstance(cell, float):
        return f"{cell:.2e}" if cell and not 1e-3 <= abs(cell) < 1e15 else f"{cell + 0.0:.4f}"
    return "" if cell is None else str(cell)


def exactly(numbers: Sequence[Fraction]) -> list[str]:
    """The numbers as decimals, like 0.425, or all as fractions if one of them has no decimal."""
    if any(10**_DECIMALS % number.denominator for number in numbers):
        return [str(number) for number in numbers]
    scaled = (Decimal(f"{number * 10**_DECIMALS}e-{_DECIMALS}") for number in numbers)
    return [f"{number:f}".rstrip("0").rstrip(".") for number in scaled]


def latex(cell: Cell) -> str:
    if isinstance(cell, str):
        if re.fullmatch(r"-\d+([/.]\d+)?", cell):
            return rf"\ensuremath{{{cell}}}"
        return with_math_symbols(escaped(" ".join(cell.split())))
    number, _, exponent = shown(cell).replace("inf", r"\infty").partition("e")
    if exponent:
        return rf"\ensuremath{{{number}\times10^{{{int(exponent)}}}}}"
    return rf"\ensuremath{{{number}}}" if number.startswith(("-", "\\")) else number


def from_latex(text: str) -> str:
    """A number as `shown` has it. Other text is left as it is."""
    number = re.fullmatch(r"\\ensuremath\{([-\d./]+)(?:\\times10\^\{(-?\d+)\})?\}", text)
    return text if not number else f"{number[1]}e{int(number[2]):+03}" if number[2] else number[1]


def escaped(text: str) -> str:
    return text.translate(_LATEX)


def unescaped(text: str) -> str:
    """The text with the escapes of `latex` and of pandas undone, and our minus sign as a hyphen."""
    return ESCAPE.sub(lambda escape: _ESCAPED[escape[0]], text)


def with_math_symbols(text: str) -> str:
    return text.translate(_MATH)


def markdown(cell: Cell) -> str:
    # An underscore inside a word is never emphasis, and names are easier to read with it bare.
    line = " ".join(shown(cell).split())
    return re.sub(r"[\\`*\[\]<>|&$~#]|(?<![^\W_])_|_(?![^\W_])", r"\\\g<0>", line)


def spreadsheet(cell: Cell) -> Cell:
    """A cell, with an apostrophe first if a spreadsheet would take it for a formula or a date."""
    return f"'{cell}" if isinstance(cell, str) and _FORMULA_OR_DATE.match(cell) else cell


def csv_table(header: Sequence[str], rows: Iterable[Sequence[Cell]]) -> str:
    text = io.StringIO()
    writer = csv.writer(text, lineterminator="\n")
    writer.writerow(map(spreadsheet, header))
    writer.writerows(map(spreadsheet, row) for row in rows)
    # Without a byte order mark, Excel misreads anything beyond ASCII.
    return text.getvalue() if text.getvalue().isascii() else f"\ufeff{text.getvalue()}"


def markdown_table(header: Sequence[str], rows: Sequence[Sequence[Cell]]) -> str:
    rule = ["---" if is_text else "--:" for is_text in _text_columns(header, rows)]
    lines = [map(markdown, header), rule, *(map(markdown, row) for row in rows)]
    return "".join(f"| {' | '.join(line)} |\n" for line in lines)


def latex_table(header: Sequence[str], rows: Sequence[Sequence[Cell]]) -> str:
    def line(cells: Sequence[Cell]) -> str:
        return " & ".join(map(latex, cells)) + r" \\"

    alignment = "".join("l" if is_text else "r" for is_text in _text_columns(header, rows))
    top = [r"% Needs \usepackage{booktabs}.", rf"\begin{{tabular}}{{{alignment}}}", r"\toprule"]
    body = [line(header), r"\midrule", *map(line, rows)]
    text = "\n".join([*top, *body, r"\bottomrule", r"\end{tabular}", ""])
    if foreign := "".join(dict.fromkeys(_FOREIGN.findall(text))):
        warnings.warn(
            f"pdflatex may not typeset {foreign[:20]} in this LaTeX table; use xelatex or lualatex "
            "with a font that has them, or rename it (figures.labels keeps a name for figures)",
            stacklevel=2,
        )
    return text


def _text_columns(header: Sequence[str], rows: Sequence[Sequence[Cell]]) -> list[bool]:
    return [any(isinstance(row[i], str) for row in rows) for i in range(len(header))]


def headings(has_payoff: bool) -> dict[str, str]:
    """What people read for the summary's main figures, in order.

    A payoff may settle a tie, or reward a low score, so ending above the target need not be a win.
    """
    sides = ("above target", "on target", "below target") if has_payoff else ("win", "draw", "loss")
    above, on, below = (f"P({side})" for side in sides)
    values = {"value": "value", "worst_value": "worst value"}
    means = {"mean_score": "mean score", "mean_turns": "mean turns"}
    others = {"regret": "regret", "sim_p_win": f"sim. {above}"}
    return values | {"p_win": above, "p_draw": on, "p_loss": below} | means | others


def plainly(value: object) -> str:
    """A JSON value, such as a state or some moves, without its braces and quotes."""

    def inner(part: object) -> str:
        return f"({plainly(part)})" if isinstance(part, dict | list | tuple) else plainly(part)

    if isinstance(value, dict):
        return ", ".join(f"{key}: {inner(part)}" for key, part in value.items())
    if isinstance(value, list | tuple):
        return ", ".join(map(inner, value))
    return "none" if value is None else str(value)


def counted(count: int | Fraction, noun: str) -> str:
    return f"{int(count):,} {noun}{'' if count == 1 else 's'}"


def read_macros(text: str) -> dict[str, str]:
    """By name, what each line that defines a macro says, as `from_latex` gives it."""
    macros = re.findall(r"(?m)^\\newcommand\{\\([A-Za-z]+)\}\{(.*)\}$", text)
    return {name: from_latex(number) for name, number in macros}
