"""The report in Chromium and Firefox: on a phone, on a desktop and in print."""

import base64
import re
import unicodedata

import pytest

import browsers
from support import call, coingame, configured

pytestmark = pytest.mark.browser

MARKUP = "</script><img src=x>"
CONFIG = f"""\
games: 100
figures: {{formats: [pdf], dpi: 60}}
experiments:
  article: {{strategies: [optimal, all_in], claims: true}}
  grid: {{turns: [2, 3], opponent_rate: [0, 1], moves: {{"{MARKUP}": {{1: 1/2, -1: 1/2}}}}}}
outputs:
  wide: {{table: "own.py:wide"}}
"""
OWN = """
import pandas as pd

def wide(results):
    numbers = {f"regret_{n}": [n + 0.0099, n + 0.1234] for n in range(20)}
    return pd.DataFrame({"strategy": ["optimal", "stop_when_ahead"], **numbers})
"""


def report_of(folder, config, own):
    (configured(folder, config) / "own.py").write_text(own)
    coingame("run", cwd=folder)
    return folder / "results/report.html"


@pytest.fixture(scope="module")
def report(tmp_path_factory):
    return report_of(tmp_path_factory.mktemp("report"), CONFIG, OWN)


def letters(text):
    """Without what typesetting changes: ligatures, spaces and hyphens."""
    return re.sub(r"[\s-]", "", unicodedata.normalize("NFKC", text))


@pytest.mark.parametrize("screen", browsers.SCREENS)
def test_the_report_reads_from_top_to_bottom(driver, report, screen):
    page = browsers.Page(driver, report, screen)
    assert page.fits_width()
    assert all(map(page.sees, ["h1", "#opening figure img", "#opening figure + figure img"]))
    assert page.sees("#headlines li")
    assert page.texts("#opening b") == [
        "The best number of coins to flip",
        "The final score under optimal play",
    ]
    assert "0.5056, against 0.3" in page.text("#headlines")
    anchors = page.run("return [...document.querySelectorAll('figure[id]')].map((f) => f.id)")
    assert {anchor.split("/")[1] for anchor in anchors} == {"article", "grid"}
    for anchor in anchors:
        page.run("location.hash = arguments[0]", anchor)
        page.settle()
        image = page.find("figure:target img")
        assert image.get_property("naturalWidth") > 0 and image.size["width"] > 330
        assert 0 <= round(page.run("return arguments[0].getBoundingClientRect().top", image)) < 200
    for selector in ".verdict", "#versions":
        page.scroll_to(selector, "center")
        assert page.sees(selector)
    assert page.run("return performance.getEntriesByType('resource').length") == 0
    page.find("a[href$='explorer.html']").click()
    page.wait_until(lambda: page.texts("#position"))
    assert "0.5056" in page.text("#position")


def test_on_a_phone_a_tap_enlarges_a_figure_and_a_wide_table_scrolls_past_its_names(driver, report):
    page, image = browsers.Page(driver, report, "phone"), "[id='experiment/article/policy'] img"
    page.scroll_to(image, "center")
    page.press(image)
    assert page.find(image).size["width"] == 910 and page.fits_width()
    page.run("arguments[0].click()", page.find(image))
    assert page.find(image).size["width"] < 375
    wide = "[aria-label='Table of wide']"
    page.run("arguments[0].scrollLeft = 1e6", page.find(wide))
    page.scroll_to(wide, "center")
    assert page.sees(f"{wide} tbody td:last-child") and page.sees(f"{wide} tbody td:first-child")


def test_the_report_prints_whole(driver, report, tmp_path):
    page = browsers.Page(driver, report, "desktop")
    (tmp_path / "report.pdf").write_bytes(base64.b64decode(driver.print_page()))
    printed = call(["pdftotext", "-raw", tmp_path / "report.pdf", "-"]).stdout
    for text in page.texts("td, dd, figcaption, #versions"):
        assert letters(text) in letters(printed)
    wide = {word for n in range(20) for word in (f"{n}.0099", f"{n}.1234")}
    assert wide | {"stop_when_ahead"} <= set(printed.split())


PAPER = """\
games: 0
figures: {dpi: 60}
experiments:
  bets: {turns: 30, head_start: 5, moves: "own.py:bets", payoff: "own.py:wealth", draw: [policy]}
  rival: {opponent: optimal, draw: [value]}
  reacting: {turns: 2, opponent: "own.py:react", draw: []}
  priced: {turns: 2, p_heads: 0.6, point_value: [1, 2, 3], draw: trade_off}
  idle: {turns: 1, max_coins: 0, draw: mistakes}
  varied:
    turns: 2
    start_state: [0, a]
    rows: [{opponent: {0: 0.5, 1: 0.5}}, {opponent: {0: 0.25, 2: 0.75}}]
    strategies: {name: misled, optimal_for: {opponent: {0: 1}}}
outputs:
  banner: {figure: "own.py:banner"}
  players: {table: "own.py:players"}
"""
PAPERS_OWN = """
import matplotlib.pyplot as plt, pandas as pd

bets = lambda score: {b: {b: 0.6, -b: 0.4} for b in range(1, min(score, 20 - score) + 1)}
wealth = lambda score: score

def react(score):
    "Flip 8 coins."
    return 8

def banner(results):
    return plt.subplots(1, 6, figsize=(20, 2))[0]

def players(results):
    levels = pd.MultiIndex.from_product([["value"], ["bold", "timid"]], names=[None, "strategy"])
    frame = pd.DataFrame([[1, 2]], pd.Index(["Ann"], name="player"), levels)
    return frame.style.set_caption("Who <b>wins</b>")
"""


@pytest.fixture(scope="module")
def paper(tmp_path_factory):
    return report_of(tmp_path_factory.mktemp("paper"), PAPER, PAPERS_OWN)


def caption(page, figure):
    return page.text(f"[id='experiment/{figure}'] figcaption")


def test_a_stylers_caption_and_headings_are_shown(driver, paper):
    page = browsers.Page(driver, paper, "desktop")
    assert page.text("#outputs .caption") == "Who <b>wins</b>"
    assert page.texts("#outputs th") == ["player", "value bold", "value timid"]


@pytest.mark.parametrize("screen", browsers.SCREENS)
def test_a_wide_figure_can_be_enlarged(driver, paper, screen):
    page, image = browsers.Page(driver, paper, screen), "[id='output/banner'] img"
    page.scroll_to(image, "center")
    page.press(image)
    assert page.find(image).size["width"] == 2600 and page.fits_width()


def test_on_a_phone_a_figures_notes_can_be_read_in_its_caption(driver, paper):
    page = browsers.Page(driver, paper, "phone")
    low, high = re.search(r"leads from −(\d+) to (\d+) are", caption(page, "rival/value")).groups()
    assert min(int(low), int(high)) > 8 and "can arise" not in caption(page, "bets/policy")
    assert "share a point" in caption(page, "priced/trade_off")
    assert "No value is given up by all_in" in caption(page, "idle/mistakes")
    size = page.find("section figcaption").value_of_css_property("font-size")
    assert float(size.removesuffix("px")) >= 14


def test_a_docstring_is_a_quotation_and_no_json_is_shown(driver, paper):
    page = browsers.Page(driver, paper, "phone")
    assert page.texts("[id='experiment/reacting'] q") == ["Flip 8 coins."]
    varied = page.text("[id='experiment/varied']")
    assert "0: 1/4, 2: 3/4" in varied and not set('{}[]"') & set(varied)
