"""Fill a page's template, with figures, tables and numbers made ready for it.

Whatever users wrote stays text.
"""

import base64
import re
from collections.abc import Iterable, Mapping
from fractions import Fraction
from itertools import islice
from pathlib import Path
from typing import Any, NamedTuple

import pyarrow.parquet as pq
from jinja2 import Environment, FileSystemLoader, StrictUndefined
from markupsafe import Markup, escape
from PIL import Image

from coingame._game.parameters import PARAMETERS
from coingame._game.strategies import STRATEGIES
from coingame._results.listings import SHOWN_ROWS, Listing, as_printed
from coingame._results.markup import counted, exactly, plainly, read_macros, shown, unescaped
from coingame._study.config import as_yaml
from coingame._study.description import Description

_SCREEN_DPI = 130
_MOST_SPELLED_OUT = 12  # Of one move's outcomes.


class Picture(NamedTuple):
    title: str
    rest: str  # Of the caption.
    source: str
    width: int
    height: int


def picture(png: Path, **words: str) -> Picture:
    """A PNG ready to embed. Ours hold their captions; others need `title` and `rest` as `words`."""
    Image.MAX_IMAGE_PIXELS = None  # The figure is our own, and may be at 1200 dpi.
    with Image.open(png) as image:
        title, rest = ((words or image.info)[key] for key in ("title", "rest"))
        dpi, _ = image.info.get("dpi", (_SCREEN_DPI, None))
        width, height = (round(pixels * _SCREEN_DPI / dpi) for pixels in image.size)
    source = f"data:image/png;base64,{base64.b64encode(png.read_bytes()).decode()}"
    return Picture(title, rest, source, width, height)


def cell(value: object) -> str:
    if isinstance(value, int | float):
        return shown(value).replace("-", "−")
    return "" if value is None else str(value)


def shown_output(path: Path, about: str, labels: Mapping[str, str]) -> Picture | Listing:
    """One of the user's outputs, from its PNG, parquet or LaTeX file."""
    name, source = path.stem, f"results/{path.name}"
    if path.suffix == ".png":
        return picture(path, title=name, rest=f". {about}")
    if path.suffix == ".tex":
        macros = read_macros(path.read_text(encoding="utf-8"))
        rows = ((f"\\{macro}", unescaped(text)) for macro, text in macros.items())
        return Listing(["macro", "number"], list(rows), [about, f"The macros are in {source}."])
    file = pq.ParquetFile(path)
    first = [
        row.values() for b in islice(file.iter_batches(SHOWN_ROWS), 1) for row in b.to_pylist()
    ]
    header, count, extent = file.schema_arrow.names, file.metadata.num_rows, "The table is"
    if style := as_printed(path):
        header, first, count = style["header"], style["rows"][:SHOWN_ROWS], len(style["rows"])
    if count > len(first):
        extent = f"These are the first {len(first)} of the {count:,} rows of"
    header, *first = (
        [labels.get(c, c) if type(c) is str else c for c in r] for r in (header, *first)
    )
    return Listing(header, list(first), [about, f"{extent} {source}."], style.get("caption", ""))


def as_text(listing: Listing) -> tuple[list[list[str]], set[int]]:
    """A listing's cells as text, and the columns that hold more than numbers, to be set left."""
    cells = [list(map(cell, row)) for row in listing.rows]
    return cells, {i for row in cells for i, c in enumerate(row) if c[:1] not in "-−0123456789"}


def number(written: int | str | Fraction) -> str:
    """0.45 for 9/20, and a fraction only where no short decimal is exact."""
    return exactly([Fraction(written)])[0].replace("-", "−")


def percent(written: int | str | Fraction) -> str:
    hundredths = number(100 * Fraction(written))
    return number(written) if "/" in hundredths else f"{hundredths}%"


def listed(items: Iterable[str], joint: str = "and") -> str:
    *others, last = items
    return f"{', '.join(others)} {joint} {last}" if others else last


def chances(outcomes: Mapping[Any, Any], signed: bool = False) -> str:
    """A move's changes of score, from the highest, with the chance of each."""
    changes = sorted(outcomes, key=int, reverse=True)
    said = [f"+{c}" if signed and int(c) > 0 else number(c) for c in changes]
    if len(changes) == 1:
        return f"{said[0]} for sure"
    if len(changes) > _MOST_SPELLED_OUT:
        return f"from {said[-1]} to {said[0]} (see the report’s config)"
    pairs = zip(said, changes, strict=True)
    return listed((f"{words} (chance {percent(outcomes[c])})" for words, c in pairs), "or")


def meaning(rules: Description) -> str:
    """What “value” means under these rules."""
    if not rules.is_chance:
        return "the average worth of the ending"
    if not rules.can_draw or (draw := rules.fixed("draw_value")) == 0:
        return "the chance of winning"
    share = {None: "a set share of ", Fraction(1, 2): "half ", 1: ""}.get(draw)
    share = f"{number(draw)} of " if share is None and draw else share
    return f"the chance of winning, with a draw counted as {share}a win"


def in_a_sentence(name: str, rules: Description) -> str:
    """What a built-in strategy does, in the words that suit these rules."""
    aim = "end above the target" if rules.has_payoff else "win"
    words = {"likeliest": f"the likeliest to {aim}, and then " if rules.has_target else ""}
    if rules.moves == "coins":
        words |= {"plays": "flips", "first": "the fewest coins", "last": "the most coins"}
    else:
        words |= {"plays": "plays", "first": "the first move", "last": "the last move"}
    return STRATEGIES[name].format(**words)


def render(template: str, **facts: object) -> str:
    environment = Environment(
        loader=FileSystemLoader(Path(__file__).parent),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        keep_trailing_newline=True,
    )
    environment.filters |= {"prose": _prose, "quotation": _quotation}
    helpers: list[Any] = [as_text, as_yaml, counted, in_a_sentence, plainly]
    helpers += [chances, listed, meaning, number, percent]
    environment.globals |= {helper.__name__: helper for helper in helpers}
    environment.globals["PARAMETERS"] = PARAMETERS
    environment.policies["json.dumps_kwargs"] = {"separators": (",", ":")}
    return environment.get_template(template).render(facts)


def _prose(text: str) -> Markup:
    """The text as HTML, with what a docstring puts in backticks set as code."""
    return Markup(re.sub(r"(`+)([^`]+)\1", r"<code>\2</code>", str(escape(text))))


def _quotation(docstring: str) -> Markup:
    """A docstring is in its author's voice, and not the page's."""
    return (
        Markup("Its author writes: <q>{}</q>").format(_prose(docstring)) if docstring else Markup()
    )
