"""The config's `archive` section, with its dates and licences as people write them."""

import datetime
import re
from contextlib import suppress
from difflib import get_close_matches
from typing import Annotated

from packaging.licenses import InvalidLicenseExpression, canonicalize_license_expression
from pydantic import Field

from coingame._reading.errors import InputError, quoted
from coingame._study import fields

_ORDERS = ("%Y {} %d", "%d {} %Y", "{} %d %Y")
COMMON_LICENCES = (
    "CC-BY-4.0", "CC-BY-SA-4.0", "CC-BY-NC-4.0", "CC-BY-ND-4.0", "CC-BY-NC-SA-4.0", "CC0-1.0",
    "ODbL-1.0", "PDDL-1.0", "MIT", "Apache-2.0", "BSD-3-Clause", "GPL-3.0-only",
)  # fmt: skip


def read_date(value: object) -> str:
    """In ISO form, from any spelling that can mean only one day."""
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
    common = {licence.upper(): licence for licence in COMMON_LICENCES}
    near = [key for key in common if key.startswith(name.upper())]
    near += get_close_matches(name.upper()[:100], common)
    fix = f"did you mean {common[near[0]]}?" if near else "write one, like CC-BY-4.0"
    raise InputError(f"{quoted(value)} is not the SPDX identifier of a licence; {fix}")


def _doi(value: object) -> str:
    without_query = re.sub(r"\?\w+=\S*$", "", fields.text(value))  # As in a link that was pasted.
    doi = re.search(r"10\.\d{4,9}/\S+$", without_query)
    if not doi:
        raise InputError(f"{quoted(value)} is not a DOI; write it like 10.5281/zenodo.1234567")
    return doi[0]


class ArchiveSettings(fields.Section):
    """What the archive says about itself."""

    title: fields.Text = "Results for the Chalkdust coin game"
    """The dataset's title."""
    authors: fields.Texts = Field(default=[])
    """Names, as they should be printed."""
    license: Annotated[str, *fields.reads(read_licence, fields.TEXT)] = "CC-BY-4.0"
    """The SPDX identifier of the results' licence."""
    doi: Annotated[str | None, *fields.reads(_doi, fields.TEXT)] = None
    """A DOI that you have reserved for the archive."""
    date: Annotated[str | None, *fields.reads(read_date, fields.TEXT)] = None
    """The date of publication. The default is SOURCE_DATE_EPOCH, or else today."""
