"""The explorer and the report in Chromium and Firefox, at the sizes of a phone and a desktop."""

import base64
import re
import unicodedata
from collections import defaultdict
from fractions import Fraction

import pytest
from selenium.webdriver import Keys
from selenium.webdriver.common.actions.wheel_input import ScrollOrigin

import browsers
from coingame import Game, solve
from coingame._game.game import spelled
from coingame._pages.explorer import explorer_page
from coingame._pages.rules import Rules
from coingame._solving.engines import solver_for
from support import call, coingame, configured

pytestmark = pytest.mark.browser

MARKUP = "</script><img src=x>"


def bets(score):
    chance = Fraction(2, 5)
    return {bet: {bet: chance, -bet: 1 - chance} for bet in range(1, score + 1) if score < 6}


def wealth(score):
    return 10 * score


GAMES = {
    "article": {},
    "long": {"turns": 40, "opponent_rate": "1/3"},
    "marked": {"turns": 2, "opponent_rate": 1, "moves": {MARKUP: {1: 1}, "leap": {2: 1}}},
    "budget": {"turns": 4, "max_coins": 3, "coin_budget": 5},
    "random": {"turns": 3, "max_coins": 3, "opponent": {0: "1/2", 1: "1/2"}},
    "rival": {"turns": 3, "max_coins": 3, "head_start": 1, "opponent": "optimal"},
    "mixing": {"turns": 3, "max_coins": 3, "opponent": lambda *_: {1: "1/3", 3: "2/3"}},
    "bets": {"turns": 9, "head_start": 2, "moves": bets, "payoff": wealth},
}
CONFIG = f"""\
games: 100
figures: {{formats: [pdf], dpi: 60}}
experiments:
  article: {{strategies: [optimal, all_in], claims: true}}
  grid: {{turns: [2, 3], opponent_rate: [0, 1], moves: {{"{MARKUP}": {{1: 1/2, -1: 1/2}}}}}}
"""


@pytest.fixture(scope="module", params=[browsers.chromium, browsers.firefox])
def driver(request):
    with request.param() as driver:
        yield driver


@pytest.fixture(scope="module")
def explorers(tmp_path_factory):
    folder = tmp_path_factory.mktemp("explorers")
    for name, rules in GAMES.items():
        game = Game(**rules)
        page = explorer_page(
            name,
            solver_for(game),
            Rules({"axes": {}, "fixed": spelled(game)}, {}, defaultdict(str)),
        )
        (folder / f"{name}.html").write_text(page, encoding="utf-8")
    return folder


@pytest.fixture(scope="module")
def report(tmp_path_factory):
    folder = configured(tmp_path_factory.mktemp("report"), CONFIG)
    coingame("run", cwd=folder)
    return folder / "results/report.html"


@pytest.fixture
def screen():
    return "phone"


on_each_screen = pytest.mark.parametrize("screen", browsers.SCREENS)


@pytest.fixture
def explore(driver, explorers, screen):
    """Opens a game, scrolled past its rules. Its dice are seeded, and it must raise no error."""

    def explore(name):
        page = browsers.Page(driver, explorers / f"{name}.html", screen)
        page.inject("let x = 2017; Math.random = () => (x = x * 48271 % 2147483647) / 2147483647")
        page.scroll_to("#game")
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


def letters(text):
    """Without what typesetting changes: ligatures, spaces and hyphens."""
    return re.sub(r"[\s-]", "", unicodedata.normalize("NFKC", text))


def look_up(page, **fields):
    for name, value in fields.items():
        page.run("arguments[0].focus(); arguments[0].select()", page.find(f"#{name}"))
        page.type(str(value))


@on_each_screen
def test_a_cells_value_and_best_moves_come_into_view(explore):
    page, solution = explore("article"), solve(Game())
    for turn, score in (2, -1), (4, 3), (3, 6):
        page.press(cell(turn, score))
        assert page.sees("#readout")
        value, best = page.text("#readout").split(". Best move: ")
        assert value.endswith(f"{solution.value_at(turn, score):.4f}")
        assert tuple(numbers(best)) == solution.best_moves(turn, score)
    page.run("scrollTo(0, 0)")
    page.scroll_to(cell(2, 5), "center")
    page.run("scrollBy(0, -innerHeight / 4)")
    page.press(cell(2, 5))
    assert page.sees("#readout")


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
    assert page.text("#readout") == "Turn 1, score 4: no game gets here; the score then is 0."
    look_up(page, turn=10)
    assert page.text("#readout") == "Turn 10, score 4: value 0.3770. Best move: 9 or 10 coins."
    assert page.text("#options tbody tr:nth-child(2)").split("\t") == ["1 coin", "0.2500", "0.1270"]
    page.scroll_to("#window")
    assert page.sees(cell(10, 4))


@on_each_screen
def test_the_board_follows_the_game_and_its_coins(explore):
    page, score = explore("article"), 0
    page.run("scrollTo(0, 0)")
    page.settle()  # Firefox aims a touch at the page as it was last painted.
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
        "You lost, with a score of 0.\nA win needed 6. Best moves made: 0 of 10."
    )
    page.type(*[Keys.TAB] * 3, *[Keys.LEFT] * 7, *[Keys.DOWN] * 25)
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


@pytest.mark.parametrize("screen", ["desktop"])
def test_values_have_one_format_and_ties_show(explore):
    page, solution = explore("article"), solve(Game())
    for score in range(-7, 13):
        best, text = solution.best_moves(10, score), page.text(cell(10, score))
        mark = "*" * (len(best) > 1)
        assert text == ("any" if len(best) == 11 else f"{solution.policy.move(10, score)}{mark}")
    even = page.find(cell(10, 5)).value_of_css_property("background-color")
    assert numbers(even)[:3] == [255, 255, 255]
    for turn, score in (7, -12), (6, -40):
        look_up(page, turn=turn, score=score)
        texts = page.texts("#options td + td")
        assert len(texts) == 22 and all(re.fullmatch(r"best|<?0\.\d{4}", text) for text in texts)
    assert "<0.0001" in texts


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
    assert page.texts("#choices button") == ["0", "1", "2"]
    turn, _, score, left = numbers(page.text("#position"))[:4]
    assert left == 2
    assert f"{solution.value_at(turn, score, left):.4f}" in page.text("#readout")
    look_up(page, turn=3, score=1)
    page.find("#state").send_keys("4")
    assert f"coins left 4: value {solution.value_at(3, 1, 4):.4f}" in page.text("#readout")
    page.scroll_to("#game")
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
        assert page.sees(f"{cell(turn, score)}.here")
    assert any(gains)


def test_a_game_with_its_own_payoff_ends_early_and_has_no_target(explore):
    page = explore("bets")
    assert f"{solve(Game(**GAMES['bets'])).value:.4f}" in page.text("#readout")
    while page.text("#position").startswith("Turn"):
        page.press("#choices :last-child")
    score, worth, _, _, moves = numbers(page.text("#position"))
    assert (score, moves) in [(0, 1), (0, 2), (8, 2)] and worth == 10 * score
    assert not re.search(r"target|\bwin|coins", page.text("main"))


@on_each_screen
def test_the_report_reads_from_top_to_bottom(driver, report, screen):
    page = browsers.Page(driver, report, screen)
    assert page.fits_width()
    assert page.sees("h1") and page.sees("#headlines")
    assert "0.5056, against 0.3" in page.text("#headlines")
    anchors = page.run("return [...document.querySelectorAll('figure')].map((f) => f.id)")
    assert {anchor.split("/")[1] for anchor in anchors} == {"article", "grid"}
    for anchor in anchors:
        page.run("location.hash = arguments[0]", anchor)
        page.settle()
        image = page.find("figure:target img")
        assert image.get_property("naturalWidth") > 0 and image.size["width"] > 330
        assert 0 <= round(page.run("return arguments[0].getBoundingClientRect().top", image)) < 200
    for selector in "td", ".verdict", "#checks", "#versions":
        page.scroll_to(selector, "center")
        assert page.sees(selector)
    assert page.run("return performance.getEntriesByType('resource').length") == 0
    page.find("a[href$='explorer.html']").click()
    page.wait_until(lambda: page.texts("#readout"))
    assert "0.5056" in page.text("#readout")


def test_the_report_prints_whole(driver, report, tmp_path):
    page = browsers.Page(driver, report, "desktop")
    (tmp_path / "report.pdf").write_bytes(base64.b64decode(driver.print_page()))
    printed = letters(call(["pdftotext", "-raw", tmp_path / "report.pdf", "-"]).stdout)
    for text in page.texts("td, dd, figcaption, #versions"):
        assert letters(text) in printed
