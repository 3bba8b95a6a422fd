"""The config's `archive` section."""

import re
from typing import Annotated

from pydantic import Field

from coingame._config import fields
from coingame._config.fields import text
from coingame._reading.errors import InputError, quoted
from coingame._reading.publication import read_date, read_licence


def _license(value: object) -> str:
    return read_licence(text(value))


def _doi(value: object) -> str:
    without_query = re.sub(r"\?\w+=\S*$", "", text(value))  # As in a link that was pasted.
    doi = re.search(r"10\.\d{4,9}/\S+$", without_query)
    if not doi:
        raise InputError(f"{quoted(value)} is not a DOI; write it like 10.5281/zenodo.1234567")
    return doi[0]


def _date(value: object) -> str:
    return read_date(text(value))


class ArchiveSettings(fields.Section):
    """What the archive says about itself."""

    title: fields.Text = "Results for the Chalkdust coin game"
    """The dataset's title."""
    authors: fields.Texts = Field(default=[])
    """Names, as they should be printed."""
    license: Annotated[str, *fields.reads(_license, fields.TEXT)] = "CC-BY-4.0"
    """The SPDX identifier of the results' licence."""
    doi: Annotated[str | None, *fields.reads(_doi, fields.TEXT)] = None
    """A DOI that you have reserved for the archive."""
    date: Annotated[str | None, *fields.reads(_date, fields.TEXT)] = None
    """The date of publication. The default is SOURCE_DATE_EPOCH, or else today."""
