"""The explorer and the report, offline in a real Chromium."""

import re
import shutil

import pytest
from playwright.sync_api import expect, sync_playwright

from coingame import Game, solve
from support import coingame, configured

pytestmark = pytest.mark.browser

MARKUP = "</script><img src=x>"
CONFIG = f"""\
games: 100
figures: {{dpi: 40}}
experiments:
  article: {{strategies: optimal}}
  sure: {{turns: 2, opponent_rate: 1, moves: {{"{MARKUP}": {{1: 1}}, leap: {{2: 1}}}}}}
"""
QUIET = [
    "--disable-gpu",
    "--disable-quic",
    "--disable-background-networking",
    "--disable-component-update",
]
PHONE = {"viewport": {"width": 360, "height": 740}, "has_touch": True, "is_mobile": True}


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    folder = configured(tmp_path_factory.mktemp("pages"), CONFIG)
    coingame("run", "report", cwd=folder)
    return folder


@pytest.fixture
def visit(folder, request):
    """Opens a page. The test fails if it errs or asks for anything else; a screenshot is kept."""
    problems, pages = [], []
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"), args=QUIET)

        def visit(path, **device):
            page, url = browser.new_page(offline=True, **device), (folder / path).as_uri()
            page.on("pageerror", lambda error: problems.append(error))
            page.on(
                "request",
                lambda r: r.url.startswith((url, "data:", "blob:")) or problems.append(r.url),
            )
            page.goto(url)
            pages.append(page)
            return page

        yield visit
        pages[-1].screenshot(path=folder / f"{request.node.name}.png", full_page=True)
    assert not problems


def cell(page, turn, score):
    return page.locator(f'#board [data-turn="{turn}"][data-score="{score}"]')


def test_pointing_shows_the_solvers_numbers(visit):
    page, solution = visit("figures/article/explorer.html"), solve(Game())
    for turn, score in (1, 0), (5, -3), (7, 6), (10, 4):
        cell(page, turn, score).hover()
        expect(cell(page, turn, score)).to_have_text(str(solution.policy.move(turn, score)))
        expect(page.locator("#options caption")).to_contain_text(
            f"{solution.value_at(turn, score):.4f}"
        )
        best = page.locator("#options .best td:first-child").all_inner_texts()
        assert tuple(int(text.split()[0]) for text in best) == solution.best_moves(turn, score)
    expect(page.locator("#options tbody tr").nth(1)).to_have_text("1 coin0.25000.1270")


def test_it_works_by_keyboard_alone(visit):
    page = visit("figures/article/explorer.html")
    page.keyboard.press("Tab")
    for _ in range(10):
        page.keyboard.press("Enter")  # Standing still throughout gives up the whole value.
    expect(page.locator("#position")).to_have_text(
        "You lost, with 0 against 5. Your moves gave up 0.5056 in all."
    )
    expect(page.locator("#restart")).to_be_focused()
    while not page.evaluate("document.activeElement.matches('#board td')"):
        page.keyboard.press("Tab")
    for key in ["ArrowRight"] * 3 + ["ArrowDown"] * 25:
        page.keyboard.press(key)
    expect(cell(page, 4, -25)).to_be_focused()
    expect(page.locator("#options caption")).to_contain_text("Turn 4, score -25")


def test_it_works_on_a_phone(visit):
    page = visit("figures/article/explorer.html", **PHONE)
    page.get_by_role("button", name="10 coins").tap()
    expect(page.locator("#feedback")).to_contain_text(
        re.compile(r"scored [+-]?\d*[02468]\. That was a best")
    )
    cell(page, 10, 4).tap()
    expect(page.locator("#options caption")).to_contain_text("0.3770")
    assert page.evaluate("document.documentElement.scrollWidth") <= 360


def test_a_moves_name_stays_text(visit):
    page = visit("figures/sure/explorer.html")
    for _ in range(2):
        page.get_by_role("button", name=MARKUP).click()
    expect(page.locator("#feedback")).to_contain_text(
        "That gave up 0.5000 against the best move (leap)"
    )
    expect(page.locator("#position")).to_contain_text("You drew")
    assert page.locator("img").count() == 0


def test_the_report_works_offline(visit):
    page = visit("results/report.html")
    page.get_by_text("article", exact=True).click()
    page.get_by_text("Figures", exact=True).click()
    expect(page.get_by_text("strategies", exact=True)).to_be_visible()
