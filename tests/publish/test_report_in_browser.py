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


@pytest.fixture(scope="module")
def report(tmp_path_factory):
    folder = configured(tmp_path_factory.mktemp("report"), CONFIG)
    (folder / "own.py").write_text(OWN)
    coingame("run", cwd=folder)
    return folder / "results/report.html"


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
