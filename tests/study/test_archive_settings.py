"""The archive's date and licence, as people write them."""

import pytest

from coingame import InputError
from coingame._study.output_settings import read_date, read_licence


@pytest.mark.parametrize(
    "text",
    [
        *("2026-12-20", "20261220", "2026/12/20", "2026-12-20T23:00:00-08:00", "20.12.2026"),
        *("12/20/2026", "20 Dec 2026", "20-DEC-2026", "December 20th, 2026"),
    ],
)
def test_a_date_that_can_mean_one_day_is_read(text):
    assert read_date(text) == "2026-12-20"


@pytest.mark.parametrize(
    ("read", "text", "message"),
    [
        (read_date, "03/04/2026", "write 2026-03-04 or 2026-04-03"),
        (read_date, "2026-02-30", "not a date"),
        (read_date, "20/12/26", "not a date"),
        (read_date, "Dec 2026", "not a date"),
        (read_licence, "CC0", "did you mean 'CC0-1.0'"),
        (read_licence, "CC BY", "did you mean 'CC-BY-4.0'"),
        (read_licence, "Apache 2", "did you mean 'Apache-2.0'"),
        (read_licence, "MIT OR Apache-2.0", "not the SPDX identifier"),
    ],
)
def test_the_rest_is_refused_with_the_fix(read, text, message):
    with pytest.raises(InputError, match=message):
        read(text)


def test_a_licence_gets_its_proper_spelling():
    written = ["cc by 4.0", "GPL-2.0+", "LicenseRef-Ours"]
    assert list(map(read_licence, written)) == ["CC-BY-4.0", "GPL-2.0+", "LicenseRef-Ours"]
