from decimal import Decimal
from fractions import Fraction

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from coingame import Game, InputError


@given(st.integers(-9999, 9999), st.sampled_from([1, 2, 4, 5, 10, 20, 100]))
def test_every_spelling_of_a_rational_gives_the_same_game(top, bottom):
    rate = Fraction(top, bottom)
    decimal = f"{float(rate):.2f}"
    texts = [
        f"{top}/{bottom}",
        f" {top} / {bottom} ",
        decimal,
        decimal.replace(".", ","),
        f"{rate * 100}%",
        f"{rate * 100}e-2",
        f"{rate * 100} × 10^-2",
    ]
    spellings = [*texts, *(text.replace("-", "−") for text in texts), float(rate), Decimal(decimal)]
    assert {Game(opponent_rate=spelling) for spelling in spellings} == {Game(opponent_rate=rate)}


@given(st.integers(0, 10**12))
def test_every_spelling_of_a_whole_number_gives_the_same_game(number):
    grouped = [f"{number:,}".replace(",", mark) for mark in ",_ '\u00a0\u202f"]
    spellings = [
        *grouped,
        f"0{number}",
        f"+{number}",
        f"{number}.0",
        float(number),
        np.int64(number),
    ]
    assert {Game(head_start=spelling).head_start for spelling in spellings} == {number}


@pytest.mark.parametrize(
    ("written", "meant"),
    [
        ("1½", "3/2"),
        ("1 1/2", "3/2"),
        ("-½", "-1/2"),
        ("10⁵", "100000"),
        ("0,500", "1/2"),
        ("1.500", "3/2"),
        ("１０", "10"),
        (np.float32(0.58), "29/50"),
    ],
)
def test_spellings_that_are_easy_to_misread(written, meant):
    assert Game(opponent_rate=written).opponent_rate == Fraction(meant)


@pytest.mark.parametrize(
    "written",
    ["1,500", "1 2", "0x10", "1/2/3", "--1", "", "9" * 101, "1e999999", "9^9^9", float("nan"), 1j],
)
def test_what_is_not_clearly_a_number_is_refused(written):
    with pytest.raises(InputError, match="opponent_rate"):
        Game(opponent_rate=written)


@settings(max_examples=1000)
@given(st.text("0123456789 .,/%^*e-_½⁵x:", max_size=8) | st.text(max_size=8))
def test_any_text_gives_a_game_that_reads_back_or_an_input_error(text):
    try:
        game = Game(opponent_rate=text)
    except InputError as error:
        assert "; " in str(error)  # A cause, and a fix.
    else:
        assert Game(opponent_rate=str(game.opponent_rate)) == game
