import math
from decimal import Decimal
from fractions import Fraction

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy import stats

from coingame import Game, InputError, solve
from coingame._game.game import notes_on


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
        (1 / 3, "1/3"),
        (1 - 0.9, "1/10"),
        (0.1 + 0.2, "3/10"),
        (3 * 1e-5, "3/100000"),
        ("0.3333333333333333", "1/3"),
        ("-0,666666666666667", "-2/3"),
        ("０.５６００００００００００００01", "14/25"),
        ("0.3333", "3333/10000"),
        ("0.33333333333333", "0.33333333333333"),
        ("3333333333333333/10000000000000000", "0.3333333333333333"),
        (2**0.5, "1.4142135623730951"),
        (1.2345678901234567e-20, "1.2345678901234567e-20"),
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


@settings(max_examples=400)
@given(st.text("0123456789 .,/%^*e-_½⁵x:", max_size=8) | st.text(max_size=8))
def test_any_text_gives_a_game_that_reads_back_or_an_input_error(text):
    try:
        game = Game(opponent_rate=text)
    except InputError as error:
        assert "; " in str(error)  # A cause, and a fix.
    else:
        assert Game(opponent_rate=str(game.opponent_rate)) == game


@given(st.fractions(-50, 50, max_denominator=1000))
def test_a_float_means_the_simple_fraction_that_it_rounds(rate):
    assert Game(opponent_rate=float(rate)) == Game(opponent_rate=repr(float(rate)))
    assert Game(opponent_rate=float(rate)).opponent_rate == rate


@pytest.mark.parametrize(
    "chances", [[1 - 0.9, 0.9], [1 / 3] * 3, stats.binom.pmf(range(101), 100, 0.05)]
)
def test_float_chances_may_miss_one_by_their_rounding(chances):
    moves = {"a": dict(enumerate(chances))}
    read = Game(moves=moves).moves["a"]
    assert sum(read.values()) == 1
    assert list(map(float, read.values())) == pytest.approx(list(chances), rel=1e-11)
    named, asked = (
        solve(Game(turns=1, target=4, moves=m), exact=True) for m in (moves, lambda: moves)
    )
    assert named.value == asked.value


def test_a_target_that_just_misses_a_whole_number_gets_a_note():
    (note,) = notes_on(Game(turns=9, opponent_rate=0.3333))
    assert "just misses 3, so ending on 3 is a win" in note and note.endswith("1/3")
    assert "is a loss" in notes_on(Game(turns=3, opponent_rate=0.67))[0]
    for turns, rate in (9, 1 / 3), (10, 0.3333), (9, 0.55), (10, 0.501):
        assert not notes_on(Game(turns=turns, opponent_rate=rate))


@given(st.fractions(-99, 99, max_denominator=10**7), st.integers(-30, 30))
def test_a_float_is_a_simple_fraction_only_if_it_is_a_rounding_of_one(near, last_bits):
    given_rate = float(near) + last_bits * math.ulp(float(near) or 1)
    written = Fraction(repr(given_rate))
    slack = Fraction(2, 10**15) * max(1, abs(written))
    simple = written.limit_denominator(math.isqrt(int(1 / (400 * slack))))
    is_long = len(Decimal(repr(given_rate)).normalize().as_tuple().digits) >= 15
    is_rounding = is_long and abs(simple - written) <= min(slack, abs(written) / 10**11)
    assert Game(opponent_rate=given_rate).opponent_rate == (simple if is_rounding else written)
