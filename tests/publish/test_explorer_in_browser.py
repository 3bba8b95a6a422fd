"""The explorer in Chromium and Firefox, at the sizes of a phone and a desktop."""

import re
from collections import defaultdict
from fractions import Fraction

import pytest
from selenium.webdriver import Keys

import browsers
from coingame import Game, solve
from coingame._game.game import spelled
from coingame._publish.pages.explorer import explorer_page
from coingame._solve.engines import solver_for
from coingame._study.description import Description

pytestmark = pytest.mark.browser

CONTROLS = "#choices, #restart, #answers, #board, #fields"
MARKUP = "</script><img src=x>"


def bets(score):
    chance = Fraction(2, 5)
    return {bet: {bet: chance, -bet: 1 - chance} for bet in range(1, score + 1) if score < 6}


def wealth(score):
    return 10 * score


def any_stake(score):
    return {0: {0: 1}} | {bet: {bet: 0.6, -bet: 0.4} for bet in range(1, min(score, 40) + 1)}


GAMES = {
    "article": {},
    "long": {"turns": 40, "opponent_rate": "1/3"},
    "marked": {"turns": 2, "opponent_rate": 1, "moves": {MARKUP: {1: 1}, "leap": {2: 1}}},
    "budget": {"turns": 4, "max_coins": 3, "coin_budget": 5},
    "thirty": {"coin_budget": 30},
    "stakes": {"turns": 3, "head_start": 32, "moves": any_stake, "payoff": wealth},
    "random": {"turns": 3, "max_coins": 3, "opponent": {0: "1/2", 1: "1/2"}},
    "rival": {"turns": 3, "max_coins": 3, "head_start": 1, "opponent": "optimal"},
    "mixing": {"turns": 3, "max_coins": 3, "opponent": lambda *_: {1: "1/3", 3: "2/3"}},
    "bets": {"turns": 9, "head_start": 2, "moves": bets, "payoff": wealth},
}


@pytest.fixture(scope="module")
def explorers(tmp_path_factory):
    folder = tmp_path_factory.mktemp("explorers")
    for name, rules in GAMES.items():
        game = Game(**rules)
        described = Description(spelled(game), name, {}, ["optimal"], [])
        page = explorer_page(solver_for(game), described, {}, defaultdict(str))
        (folder / f"{name}.html").write_text(page, encoding="utf-8")
    return folder


@pytest.fixture
def screen():
    return "phone"


on_each_screen = pytest.mark.parametrize("screen", browsers.SCREENS)


@pytest.fixture
def explore(driver, explorers, screen):
    """Opens a game. Its dice are seeded, and it must raise no error."""

    def explore(name):
        page = browsers.Page(driver, explorers / f"{name}.html", screen)
        page.inject("let x = 2017; Math.random = () => (x = x * 48271 % 2147483647) / 2147483647")
        page.settle()  # Firefox aims a touch at the page as it was last painted.
        assert page.fits_width()
        return page

    yield explore
    assert driver.execute_script("return window.errors") == []


def cell(turn, score):
    return f'#board [data-turn="{turn}"][data-score="{score}"]'


def move(place):
    return f"#choices :nth-child({place + 1})"


def numbers(text):
    return [int(number) for number in re.findall(r"-?\d+", text.replace("−", "-"))]


def look_up(page, **fields):
    for name, value in fields.items():
        page.run("arguments[0].focus(); arguments[0].select()", page.find(f"#{name}"))
        page.type(str(value))


def values(page):
    return [float(text.replace("−", "-")) for text in page.texts("#choices small:last-child")]


@on_each_screen
def test_a_cells_value_and_best_moves_come_into_view(explore):
    page, solution = explore("article"), solve(Game())
    for turn, score in (2, 0), (4, 3), (3, 4):
        page.press(cell(turn, score))
        assert all(map(page.sees, ["#position", move(0), move(10), f"{cell(turn, score)}.here"]))
        assert f"value {solution.value_at(turn, score):.4f}" in page.text("#position")
        best = [int(text.split()[0]) for text in page.texts("#choices .best")]
        assert tuple(best) == solution.best_moves(turn, score)
    assert values(page) == pytest.approx(list(solution.move_values(3, 4).values()), abs=5e-5)


@on_each_screen
def test_repeated_taps_on_one_spot_move_nothing(explore):
    page = explore("article")
    before = page.boxes(f"{CONTROLS}, #choices button")
    for _ in range(5):
        page.press(move(10))
        assert page.boxes(f"{CONTROLS}, #choices button") == before
    assert page.text("#position").startswith("Turn 6")


@on_each_screen
def test_among_many_moves_each_shows_its_outcomes(explore):
    page = explore("stakes")
    assert page.text(move(2)).splitlines()[:2] == ["2", "+2 (60%), −2 (40%)"]
    before = page.boxes(CONTROLS)
    page.scroll_to(move(32), "nearest")
    page.press(move(32))
    assert page.boxes("#choices, #restart") == before[:2] and page.text("#feedback")


def test_back_restores_fields_that_agree_with_the_answer(explore, explorers):
    page = explore("thirty")
    page.press("#answers")
    look_up(page, turn=10, score=4)
    page.inject("addEventListener('unload', () => {})")  # So that the page is built afresh.
    page.driver.get((explorers / "long.html").as_uri())
    page.driver.back()
    page.settle()
    page.inject("window.errors = []")
    fields = [page.find(f"#{name}").get_property("value") for name in ("turn", "score")]
    turn, _, score, left = numbers(page.text("#position"))[:4]
    assert [turn, score, left] == list(map(int, fields + page.texts("#state :checked")))
    assert page.find("#answers").is_selected() == bool(page.texts("#choices .best"))


def test_typing_a_position_leaves_the_state_as_it_was_chosen(explore):
    page = explore("thirty")
    look_up(page, turn=10, score=4)
    assert "No game gets here. Try coins left" in page.text("#position")
    page.find("#state").send_keys("6")
    look_up(page, score=4, turn=10)
    assert page.text("#position").startswith("Turn 10 of 10, score 4, coins left 6: value 0.3438")


def test_a_position_can_be_typed_in_either_order(explore):
    page = explore("article")
    look_up(page, score=4)
    assert page.text("#position") == "Turn 1 of 10, score 4.\nNo game gets here."
    look_up(page, turn=10)
    assert page.text("#position").startswith("Turn 10 of 10, score 4: value 0.3770.")
    assert page.text(move(1)).split() == ["1", "0.2500"] and page.texts(f"{cell(10, 4)}.here")
    look_up(page, turn=99)
    assert page.text("#position").startswith("Give a turn from 1 to 10")


@on_each_screen
def test_the_board_follows_the_game_and_its_coins(explore):
    page, score = explore("article"), 0
    for turn in range(2, 8):
        page.press(move(7))
        coins, change, heads = numbers(page.text("#feedback"))[:3]
        assert (coins, change) == (7, 2 * heads - 7)
        assert numbers(page.text("#position"))[:3] == [turn, 10, score := score + change]
        assert all(map(page.sees, [f"{cell(turn, score)}.here", "#feedback", "#position"]))


def test_the_answers_can_be_hidden(explore):
    page = explore("article")
    page.press("#answers")
    assert page.text(cell(1, 0)) == "·" and not page.texts("#choices small, #choices .best")


def test_keys_alone_play_and_the_result_stays(explore):
    page = explore("article")
    page.type(Keys.TAB, *[Keys.ENTER] * 12)
    assert page.text("#position") == (
        "The end, score 0.\nThat is a loss, worth 0.0000. "
        "Your moves were worth 0.5056 less than the best ones, in all."
    )


@on_each_screen
def test_a_long_game_is_shown_around_the_position_with_its_target(explore):
    page = explore("long")
    assert page.sees(cell(1, 0)) and not page.texts(cell(40, 0))
    look_up(page, turn=40, score=12)
    assert page.texts("#board tr:first-child th")[-1] == "end"
    assert page.text("#board .target th") == "13"
    assert (page.text(cell(41, 14)), page.text(cell(41, 13))) == ("win", "loss")


@pytest.mark.parametrize("screen", ["desktop"])
def test_values_have_one_format_and_ties_show(explore):
    page, solution = explore("article"), solve(Game())
    for score in range(-7, 11):
        best, text = solution.best_moves(10, score), page.text(cell(10, score))
        mark = "*" * (len(best) > 1)
        assert text == ("any" if len(best) == 11 else f"{solution.policy.move(10, score)}{mark}")
    even = page.find(cell(10, 5)).value_of_css_property("background-color")
    assert numbers(even)[:3] == [255, 255, 255]
    look_up(page, turn=6, score=-40)
    expected = list(solution.move_values(6, -40).values())
    assert values(page) == pytest.approx(expected, rel=0.01, abs=0) and len(set(values(page))) > 3


def test_a_moves_name_stays_text(explore):
    page = explore("marked")
    page.press(move(0))
    page.press(move(0))
    assert page.text("#feedback") == (
        f"In your last move, you chose {MARKUP} and scored +1. "
        "The best move was leap, worth 0.5000 more."
    )
    assert "That is a draw" in page.text("#position")
    assert MARKUP in page.text("#rules")
    assert not page.texts("img")


def test_a_budget_limits_the_moves_and_picks_the_board(explore):
    page, solution = explore("budget"), solve(Game(**GAMES["budget"]))
    page.press(move(3))
    assert [text.split()[0] for text in page.texts("#choices button")] == ["0", "1", "2"]
    turn, _, score, left = numbers(page.text("#position"))[:4]
    assert left == 2 and f"{solution.value_at(turn, score, left):.4f}" in page.text("#position")
    page.press("#restart")
    assert page.text(cell(2, 3)) == "…"
    page.press(cell(2, 3))
    assert page.text("#position").startswith("Turn 2 of 4, score 3, coins left 2: value")


@pytest.mark.parametrize("name", ["random", "rival", "mixing"])
def test_an_opponents_gain_comes_off_the_score(explore, name):
    page, score, gains = explore(name), Game(**GAMES[name]).head_start, []
    for turn in 2, 3, 4:
        page.press(move(3))
        (mine,), (theirs,) = map(numbers, re.findall(r"scored \S+", page.text("#feedback")))
        score, gains = score + mine - theirs, [*gains, theirs]
        assert page.sees(f"{cell(turn, score)}.here")
    assert any(gains)


def test_a_game_with_its_own_payoff_ends_early_and_has_no_target(explore):
    page = explore("bets")
    assert f"{solve(Game(**GAMES['bets'])).value:.4f}" in page.text("#position")
    while buttons := page.texts("#choices button"):
        page.press(move(len(buttons) - 1))
    turn, _, score, worth = numbers(page.text("#position"))[:4]
    assert (score, turn) in [(0, 2), (0, 3), (8, 3)] and worth == 10 * score
    assert not re.search(r"target|\bwin|coins", page.text("main"))


@on_each_screen
def test_back_to_the_game_moves_the_focus(explore):
    page = explore("article")
    page.scroll_to("#back", "center")
    page.press("#back")
    assert page.run("return document.activeElement.id") == "position" and page.sees("#position")
    page.type(Keys.TAB, Keys.ENTER)
    assert page.text("#position").startswith("Turn 2")


def test_the_moves_that_are_open_are_in_view_after_the_list_was_scrolled(explore):
    page = explore("stakes")
    page.scroll_to(move(31), "nearest")
    look_up(page, turn=2, score=1)
    page.scroll_to("#position")
    assert len(page.texts("#choices button")) == 2 and page.sees(move(0)) and page.sees(move(1))


@pytest.mark.parametrize("typed", ["−4", "-4", " –4"])
def test_a_minus_sign_is_read(explore, typed):
    page = explore("article")
    look_up(page, turn=5, score=typed)
    assert f"score −4: value {solve(Game()).value_at(5, -4):.4f}" in page.text("#position")


def test_only_the_last_answer_says_that_it_is_the_last_and_its_cost_is_explained(explore):
    page = explore("marked")
    for is_last in False, True:
        page.press(move(0))
        assert ("last move" in page.text("#feedback")) == is_last
    assert "worth 0.5000 less than the best ones" in page.text("#position")
    assert "value given up is how far that falls short of the best" in page.text("#game")
