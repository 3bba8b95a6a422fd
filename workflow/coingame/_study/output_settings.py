"""The sections of a config that say how results are shown: `draw`, `figures` and `archive`."""

import datetime
import re
from collections.abc import Callable
from contextlib import suppress
from typing import Annotated, Any, Self

from packaging.licenses import InvalidLicenseExpression, canonicalize_license_expression
from pydantic import Field, model_validator

from coingame._reading.errors import InputError, quoted, suggestion
from coingame._reading.scalars import folded, label, rational, whole
from coingame._study import fields
from coingame._study.fields import text
from coingame._study.grid import listed

FORMATS = ("png", "pdf", "svg")
# In reading order: the Descriptions that each applies to, and its tables besides the summary.
# Each name is that of a file, and of the function that draws it.
FIGURES: dict[str, tuple[Callable[[Any], object], list[str]]] = {
    "chart": (lambda e: e.chart and (e.named_by or not e.are_rows_apart), ["chart"]),
    "policy": (lambda e: not e.is_grid and e.has_last_turn, ["policies"]),
    "histogram": (
        lambda e: not e.is_grid and e.has_scores and e.optimal,
        ["distributions", "policies"],
    ),
    "value": (lambda e: not e.is_grid and e.has_last_turn, ["policies"]),
    "strategies": (lambda e: not e.is_grid, []),
    "mistakes": (lambda e: not e.is_grid and e.has_last_turn and e.rivals, ["policies"]),
    "scores": (lambda e: not e.is_grid and e.has_scores, ["distributions"]),
    "paths": (lambda e: not e.is_grid and e.has_scores and e.paths, ["paths"]),
    "by_name": (lambda e: e.is_grid and e.named_by, []),
    "frontier": (lambda e: len(e.varying) > 1, []),
    "trade_off": (lambda e: "point_value" in e.varying and e.optimal and not e.has_payoff, []),
    "curves": (lambda e: e.varying, []),
    "gain": (lambda e: e.varying and e.rivals, []),
    "win_or_score": (lambda e: "p_heads" in e.varying, []),
    "boldness": (
        lambda e: e.varying and e.policies and e.has_last_turn and not e.are_rows_apart,
        ["policies"],
    ),
    "agreement": (lambda e: e.is_grid and e.games, []),
}
DRAWINGS = [*sorted(FIGURES), "explorer"]
_ORDERS = ("%Y {} %d", "%d {} %Y", "{} %d %Y")
COMMON_LICENCES = (
    "CC-BY-4.0", "CC-BY-SA-4.0", "CC-BY-NC-4.0", "CC-BY-ND-4.0", "CC-BY-NC-SA-4.0", "CC0-1.0",
    "ODbL-1.0", "PDDL-1.0", "MIT", "Apache-2.0", "BSD-3-Clause", "GPL-3.0-only",
)  # fmt: skip


def _dpi(value: object) -> int:
    if not 30 <= (dpi := whole(value)) <= 1200:
        raise InputError(f"{dpi} dots per inch is out of range; use 30 to 1200")
    return dpi


def _formats(value: object) -> list[str]:
    names = {folded(text(name)).lstrip(".") for name in listed(value)}
    for name in names - set(FORMATS):
        raise InputError(f"unknown format {quoted(name)}; {suggestion(name, FORMATS)}")
    return [name for name in FORMATS if name in names]


def _width(value: object) -> float:
    if not 2 <= (inches := float(rational(value))) <= 30:
        raise InputError(f"{inches:g} is out of range; give the width in inches, from 2 to 30")
    return inches


def _labels(value: object) -> dict[str, str]:
    if not isinstance(value, dict):
        raise InputError("expected words by name; write them like {all_in: Flip every coin}")
    return {label(name): text(words) for name, words in value.items()}


def _drawings(value: object) -> list[str]:
    names = [] if value == [] else [folded(text(name)) for name in listed(value)]
    for name in (name for name in names if name not in DRAWINGS):
        fix = "write [] for none" if name in ("none", "false") else suggestion(name, DRAWINGS)
        raise InputError(f"there is no built-in figure {quoted(name)}; {fix}")
    return [name for name in DRAWINGS if name in names]


Drawings = Annotated[list[str] | None, fields.read_by(_drawings, str | list[str])]


class FigureSettings(fields.Section):
    """How figures are drawn and saved."""

    formats: Annotated[list[str], fields.read_by(_formats, str | list[str])] = Field(
        default=["png"]
    )
    """Any of png, pdf and svg."""
    dpi: Annotated[int, fields.read_by(_dpi, fields.Number)] = 200
    """Dots per inch, from 30 to 1200."""
    width: Annotated[float | None, fields.read_by(_width, fields.Number)] = None
    """In inches. Without it, ours are 7 inches wide, and yours keep their own size."""
    style: fields.File = None
    """A Matplotlib style sheet, relative to the config, applied over ours."""
    greyscale: fields.Switch = False
    """Draw without colour."""
    titles: fields.Switch = True
    """Give each figure a title."""
    labels: Annotated[dict[str, str], fields.read_by(_labels, dict[str, str])] = Field(default={})
    """Words to print for a strategy, a parameter, a move or a row."""

    @model_validator(mode="after")
    def _check(self) -> Self:
        try:
            for content in self.style.contents.values() if self.style else []:
                content.decode()
        except UnicodeDecodeError:
            raise InputError("the style sheet is not UTF-8 text; save it as that") from None
        return self

    def settings(self) -> dict[str, Any]:
        """What drawing depends on, with the style sheet named from the user's folder."""
        settings = {key: value for key, value in vars(self).items() if key != "formats"}
        return settings | {"style": self.style and self.style.name}

    def resolved(self) -> dict[str, Any]:
        values = fields.as_data(vars(self), resolved=True)
        return {key: value for key, value in values.items() if value not in (None, {})}


def read_date(value: object) -> str:
    """A date in ISO form, from any spelling that can mean only one day."""
    text = fields.text(value)
    with suppress(ValueError):
        return datetime.datetime.fromisoformat(text).date().isoformat()
    words = re.findall(r"\d+|[^\W\d_]+", re.sub(r"(?<=\d)(st|nd|rd|th)\b", "", text.lower()))
    plain = " ".join("sep" if word == "sept" else word for word in words)
    days = set()
    for form in (order.format(month) for order in _ORDERS for month in ("%m", "%b", "%B")):
        with suppress(ValueError):
            days.add(datetime.datetime.strptime(plain, form).date().isoformat())
    if not days:
        raise InputError(f"{quoted(text)} is not a date; write it like 2017-08-03")
    if len(days) > 1:
        raise InputError(f"{quoted(text)} is ambiguous; write {' or '.join(sorted(days))}")
    return days.pop()


def read_licence(value: object) -> str:
    """One SPDX identifier, in its proper case."""
    name = fields.text(value).replace(" ", "-")
    if re.fullmatch(r"[A-Za-z0-9.+-]+", name):
        with suppress(InvalidLicenseExpression):
            return str(canonicalize_license_expression(name))
    fix = suggestion(name, COMMON_LICENCES)
    raise InputError(f"{quoted(value)} is not the SPDX identifier of a licence; {fix}")


def _doi(value: object) -> str:
    without_query = re.sub(r"\?\w+=\S*$", "", fields.text(value))  # As in a link that was pasted.
    doi = re.search(r"10\.\d{4,9}/\S+$", without_query)
    if not doi:
        raise InputError(f"{quoted(value)} is not a DOI; write it like 10.5281/zenodo.1234567")
    return doi[0]


class ArchiveSettings(fields.Section):
    """What the archive says about itself."""

    title: fields.Text = ""
    """The dataset's title. Without one, it is called the results of a game."""
    description: fields.Text = ""
    """What the study is, in your own words."""
    include: fields.Paths = Field(default=[])
    """More files or folders to archive, such as the manuscript. No result depends on them."""
    authors: fields.Texts = Field(default=[])
    """Names, as they should be printed."""
    license: Annotated[str, fields.read_by(read_licence)] = "CC-BY-4.0"
    """The SPDX identifier of the results' licence."""
    doi: Annotated[str | None, fields.read_by(_doi)] = None
    """A DOI that you have reserved for the archive."""
    date: Annotated[str | None, fields.read_by(read_date)] = None
    """The date of publication. The default is SOURCE_DATE_EPOCH, or else today."""
