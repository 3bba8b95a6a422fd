"""The explorer in Chromium and Firefox, at the sizes of a phone and a desktop."""

import re
from collections import defaultdict
from fractions import Fraction

import pytest
from selenium.webdriver import Keys
from selenium.webdriver.common.actions.wheel_input import ScrollOrigin

import browsers
from coingame import Game, solve
from coingame._game.game import spelled
from coingame._publish.pages.explorer import explorer_page
from coingame._solve.engines import solver_for
from coingame._study.description import Description

pytestmark = pytest.mark.browser

CONTROLS = "#choices button, #hint, #restart, #answers, #window, #readout"
MARKUP = "</script><img src=x>"


def bets(score):
    chance = Fraction(2, 5)
    return {bet: {bet: chance, -bet: 1 - chance} for bet in range(1, score + 1) if score < 6}


def wealth(score):
    return 10 * score


def any_stake(score):
    return {0: {0: 1}} | {bet: {bet: 0.6, -bet: 0.4} for bet in range(1, min(score, 40) + 1)}


def in_turn(turn):
    return {"rest": {0: 1}, "dash": {1: 1}} if turn % 2 else {"dash": {2: 1}, "hop": {1: 1}}


GAMES = {
    "article": {},
    "long": {"turns": 40, "opponent_rate": "1/3"},
    "marked": {"turns": 2, "opponent_rate": 1, "moves": {MARKUP: {1: 1}, "leap": {2: 1}}},
    "budget": {"turns": 4, "max_coins": 3, "coin_budget": 5},
    "thirty": {"coin_budget": 30},
    "stakes": {"turns": 3, "head_start": 32, "moves": any_stake, "payoff": wealth},
    "turning": {"turns": 4, "moves": in_turn},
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


@on_each_screen
def test_a_cells_value_and_best_moves_come_into_view(explore):
    page, solution = explore("article"), solve(Game())
    for turn, score in (2, 0), (4, 3), (3, 4):
        page.press(cell(turn, score))
        assert page.sees("#readout")
        value, best = page.text("#readout").split(". Best move: ")
        assert value.endswith(f"{solution.value_at(turn, score):.4f}")
        assert tuple(numbers(best)) == solution.best_moves(turn, score)
    if page.screen == "phone":
        page.press("#to-options")
    assert page.sees("#options tbody tr:first-child") and page.sees("#options tbody tr:last-child")
    shown = list(map(float, page.texts("#options td:nth-child(2)")))
    assert shown == pytest.approx(list(solution.move_values(3, 4).values()), abs=5e-5)


@on_each_screen
def test_repeated_taps_on_one_spot_move_nothing_and_lose_no_game(explore):
    page = explore("thirty")
    before = page.boxes(CONTROLS)
    for _ in range(5):
        page.press(move(10))
        assert page.boxes(CONTROLS) == before
    assert page.text("#position").startswith("Turn 4") and len(page.texts("#history li")) == 3


@on_each_screen
def test_among_many_moves_each_shows_its_outcomes_and_a_hint_comes_into_view(explore):
    page = explore("stakes")
    assert page.text(move(2)).splitlines() == ["2", "+2 (60%) or −2 (40%)"]
    assert "+32 (60%) or −32 (40%)" in page.text("#options tbody tr:last-child")
    fixed = CONTROLS.replace(" button", "")
    before = page.boxes(fixed)
    page.press(move(2))
    page.press("#hint")
    assert page.sees("#choices .hinted") and page.boxes(fixed) == before
    page.run("arguments[0].focus({preventScroll: true})", page.find("#window"))
    for _ in range(15):
        page.type(Keys.DOWN)
        assert page.sees("[aria-selected=true]")


def test_a_move_keeps_its_button_when_the_list_changes(explore):
    page = explore("turning")
    for _ in range(3):
        page.press(move(1))
    assert [text.split(".")[0] for text in page.texts("#history li")] == [
        f"You chose dash: {gain}" for gain in ("+1 point", "+2 points", "+1 point")
    ]


def test_the_prompt_says_when_every_open_move_is_scrolled_away(explore):
    page = explore("stakes")
    page.inject("Math.random = () => 0.99")  # Every bet is lost.
    assert "Scroll" not in page.text("#position")
    page.scroll_to(move(32), "nearest")
    page.press(move(32))
    assert "Scroll the list" in page.text("#position")
    page.press("#restart")
    assert page.sees(move(0))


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
    fields += page.texts("#state :checked")
    assert numbers(page.text("#readout"))[:3] == list(map(int, fields))
    assert page.find("#answers").is_selected() == ("Best move" in page.text("#readout"))


def test_typing_and_arrows_find_a_state_that_gets_there(explore):
    page = explore("thirty")
    look_up(page, turn=10, score=4)
    assert page.text("#readout").startswith("Turn 10, score 4, coins left 26: value 0.3770")
    page.run("arguments[0].focus()", page.find("#window"))
    page.type(Keys.UP)
    assert page.text("#readout").startswith("Turn 10, score 5, coins left 25: value 0.5000")
    page.find("#state").send_keys("30")
    assert page.text("#readout").endswith("no game gets here. Try coins left 1.")


@pytest.mark.parametrize("screen", ["desktop"])
def test_a_choice_outlasts_the_mouse(explore):
    page = explore("article")
    page.press(cell(3, 2))
    for selector in cell(7, 1), cell(10, 0), "#options":
        page.actions().move_to_element(page.find(selector)).perform()
    assert page.text("#options caption") == "Turn 3, score 2:"


def test_a_position_can_be_typed_in_either_order(explore):
    page = explore("article")
    look_up(page, score=4)
    assert (
        page.text("#readout") == "Turn 1, score 4: no game gets here. The nearest score then is 0."
    )
    look_up(page, turn=10)
    assert page.text("#readout") == "Turn 10, score 4: value 0.3770. Best move: 9 or 10 coins."
    assert page.text("#options tbody tr:nth-child(2)").split("\t") == ["1 coin", "0.2500", "0.1270"]
    page.scroll_to("#window")
    assert page.sees(cell(10, 4))


@on_each_screen
def test_the_board_follows_the_game_and_its_coins(explore):
    page, score = explore("article"), 0
    for turn in range(2, 8):
        page.press(move(7))
        coins = page.texts("#feedback .coin")
        score += coins.count("H") - coins.count("T")
        assert len(coins) == 7
        assert numbers(page.text("#position"))[:3] == [turn, 10, score]
        assert all(map(page.sees, [f"{cell(turn, score)}.here", "#feedback", "#position"]))
    page.press("#hint")
    hinted = tuple(map(int, page.texts("#choices .hinted")))
    assert hinted == solve(Game()).best_moves(7, score)


def test_the_answers_can_be_hidden_until_a_hint(explore):
    page = explore("article")
    page.press("#answers")
    assert page.text(cell(1, 0)) == "·"
    assert page.text("#readout") == "Turn 1, score 0: value 0.5056."
    page.press("#hint")
    assert page.text("#readout").endswith("Best move: 10 coins.")


def test_keys_alone_play_and_look_up_and_the_result_stays(explore):
    page = explore("article")
    page.type(Keys.TAB, *[Keys.ENTER] * 12)
    assert page.text("#position") == (
        "You lost, with a score of 0.\nA win needed 6. Best moves made: 0 of 10. "
        "Value given up: 0.5056."
    )
    assert page.find("#turn").get_property("value") == "10"
    page.type(*[Keys.TAB] * 4, *[Keys.LEFT] * 6, *[Keys.DOWN] * 25)
    assert page.text("#readout").startswith("Turn 4, score −25")
    assert page.sees(cell(4, -25))


@on_each_screen
def test_a_long_game_pans_with_its_target_in_view(explore):
    page = explore("long")
    assert page.sees(cell(1, 0)) and page.sees("#board .target th")
    board = ScrollOrigin.from_element(page.find("#window"))
    for _ in range(12):  # Firefox scrolls by at most a window at a time.
        page.actions().scroll_from_origin(board, 200, 0).scroll_from_origin(board, 0, 90).perform()
    page.wait_until(lambda: page.texts("#board tr:first-child th")[-1] == "end")
    assert not page.texts(cell(40, 0))
    assert page.sees("#board .target th")
    assert page.text("#board .target th") == "target 13.33"
    page.press("#board .target td")
    assert page.find("#score").get_property("value") == "14"


@pytest.mark.parametrize("screen", ["desktop"])
def test_values_have_one_format_and_ties_show(explore):
    page, solution = explore("article"), solve(Game())
    for score in range(-7, 13):
        best, text = solution.best_moves(10, score), page.text(cell(10, score))
        mark = "*" * (len(best) > 1)
        assert text == ("any" if len(best) == 11 else f"{solution.policy.move(10, score)}{mark}")
    even = page.find(cell(10, 5)).value_of_css_property("background-color")
    assert numbers(even)[:3] == [255, 255, 255]
    look_up(page, turn=6, score=-40)
    shown = [float(text.replace("−", "-")) for text in page.texts("#options td:nth-child(2)")]
    assert shown == pytest.approx(list(solution.move_values(6, -40).values()), rel=0.01, abs=0)
    assert len(set(shown)) > 3


def test_a_moves_name_stays_text(explore):
    page = explore("marked")
    page.press(move(0))
    page.press(move(0))
    assert page.text("#feedback") == (
        f"You chose {MARKUP}: +1 point. Best was leap; your move’s value was lower by 0.5000."
    )
    assert page.text("#position").startswith("You drew")
    assert MARKUP in page.text("#rules")
    assert not page.texts("img")


def test_a_budget_limits_the_moves_and_picks_the_board(explore):
    page, solution = explore("budget"), solve(Game(**GAMES["budget"]))
    page.press(move(3))
    assert page.texts("#choices :enabled") == ["0", "1", "2"]
    turn, _, score, left = numbers(page.text("#position"))[:4]
    assert left == 2
    assert f"{solution.value_at(turn, score, left):.4f}" in page.text("#readout")
    look_up(page, turn=3, score=1)
    page.find("#state").send_keys("4")
    assert f"coins left 4: value {solution.value_at(3, 1, 4):.4f}" in page.text("#readout")
    page.run("scrollTo(0, 0)")
    page.settle()
    assert page.text(cell(2, 3)) == "…"
    page.press(cell(2, 3))
    assert page.text("#readout").startswith("Turn 2, score 3, coins left 2: value")


@pytest.mark.parametrize("name", ["random", "rival", "mixing"])
def test_an_opponents_gain_comes_off_the_score(explore, name):
    page, game = explore(name), Game(**GAMES[name])
    score, gains = game.head_start, []
    for turn in 2, 3, 4:
        page.press(move(3))
        mine, theirs = map(numbers, re.findall(r"\S+ points?", page.text("#feedback")))
        score += mine[0] - theirs[0]
        gains += theirs
        assert numbers(page.text("#feedback").partition("Net")[2])[0] == mine[0] - theirs[0]
        assert page.sees(f"{cell(turn, score)}.here")
    assert any(gains)


def test_a_game_with_its_own_payoff_ends_early_and_has_no_target(explore):
    page = explore("bets")
    assert f"{solve(Game(**GAMES['bets'])).value:.4f}" in page.text("#readout")
    while page.text("#position").startswith("Turn"):
        page.press(move(len(page.texts("#choices :enabled")) - 1))
    score, worth, _, _, moves, *_ = numbers(page.text("#position"))
    assert (score, moves) in [(0, 1), (0, 2), (8, 2)] and worth == 10 * score
    assert not re.search(r"target|\bwin|coins", page.text("main"))
