"""Dates and licences, as people write them."""

import datetime
import re
from contextlib import suppress
from difflib import get_close_matches

from packaging.licenses import InvalidLicenseExpression, canonicalize_license_expression

from coingame._reading.errors import InputError, quoted

_ORDERS = ("%Y {} %d", "%d {} %Y", "{} %d %Y")
COMMON_LICENCES = (
    "CC-BY-4.0", "CC-BY-SA-4.0", "CC-BY-NC-4.0", "CC-BY-ND-4.0", "CC-BY-NC-SA-4.0", "CC0-1.0",
    "ODbL-1.0", "PDDL-1.0", "MIT", "Apache-2.0", "BSD-3-Clause", "GPL-3.0-only",
)  # fmt: skip


def read_date(text: str) -> str:
    """In ISO form, from any spelling that can mean only one day."""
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


def read_licence(text: str) -> str:
    """One SPDX identifier, in its proper case."""
    name = text.replace(" ", "-")
    if re.fullmatch(r"[A-Za-z0-9.+-]+", name):
        with suppress(InvalidLicenseExpression):
            return str(canonicalize_license_expression(name))
    common = {licence.upper(): licence for licence in COMMON_LICENCES}
    near = [key for key in common if key.startswith(name.upper())]
    near += get_close_matches(name.upper()[:100], common)
    fix = f"did you mean {common[near[0]]}?" if near else "write one, like CC-BY-4.0"
    raise InputError(f"{quoted(text)} is not the SPDX identifier of a licence; {fix}")
