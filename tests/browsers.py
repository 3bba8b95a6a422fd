"""A page in a real browser, used as a reader uses it, and judged by what is in view."""

import os
import shutil

from selenium import webdriver
from selenium.webdriver.common.actions.action_builder import ActionBuilder
from selenium.webdriver.common.actions.pointer_input import PointerInput
from selenium.webdriver.support.wait import WebDriverWait

SCREENS = {"phone": {"width": 375, "height": 667}, "desktop": {"width": 1280, "height": 720}}
_CHROMIUM_FLAGS = """--headless --disable-gpu --disable-quic --no-first-run --disable-sync
    --disable-background-networking --disable-component-update""".split()  # noqa: SIM905
# Whether nothing hides an element: it is inside the window, and on top near each of its edges.
_IN_VIEW = """
    const [element] = arguments, box = element.getBoundingClientRect();
    const [x, y] = [box.x + box.width / 2, box.y + box.height / 2];
    const points = [[x, box.top + 3], [x, box.bottom - 3], [box.left + 3, y], [box.right - 3, y]];
    return points.every((at) => element.contains(document.elementFromPoint(...at)));
"""


def _program(*names):
    """Given no path, Selenium would download one."""
    found = [path for name in names if (path := shutil.which(name))]
    assert found, f"{names[0]} is missing; run ./check --browser"
    return found[0]


def chromium():
    options = webdriver.ChromeOptions()
    options.binary_location, options.enable_bidi = _program("chromium"), True
    for flag in _CHROMIUM_FLAGS + ["--no-sandbox"] * (os.geteuid() == 0):
        options.add_argument(flag)
    return webdriver.Chrome(options, webdriver.ChromeService(_program("chromedriver")))


def firefox():
    options = webdriver.FirefoxOptions()
    options.binary_location, options.enable_bidi = _program("firefox-esr", "firefox"), True
    options.add_argument("-headless")
    for service in "captive-portal-service", "connectivity-service":
        options.set_preference(f"network.{service}.enabled", False)
    return webdriver.Firefox(options, webdriver.FirefoxService(_program("geckodriver")))


class Page:
    def __init__(self, driver, path, screen):
        self.driver, self.screen = driver, screen
        window = driver.current_window_handle
        driver.browsing_context.set_viewport(context=window, viewport=SCREENS[screen])
        driver.get(path.as_uri())
        self.inject("window.errors = []; onerror = (message) => errors.push(message)")

    def run(self, script, *arguments):
        return self.driver.execute_script(script, *arguments)

    def inject(self, code):
        """As the page's own script: Firefox keeps the globals of `run` apart from the page's."""
        self.run(
            "document.body.appendChild(document.createElement('script')).text = arguments[0]", code
        )

    def find(self, selector):
        return self.driver.find_element("css selector", selector)

    def texts(self, selector):
        script = "return [...document.querySelectorAll(arguments[0])].map((e) => e.innerText)"
        return self.run(script, selector)

    def text(self, selector):
        (text,) = self.texts(selector)
        return text

    def settle(self):
        self.driver.execute_async_script(
            "requestAnimationFrame(() => requestAnimationFrame(arguments[0]))"
        )

    def scroll_to(self, selector, block="start"):
        self.run("arguments[0].scrollIntoView({block: arguments[1]})", self.find(selector), block)
        self.settle()

    def sees(self, selector):
        return self.run(_IN_VIEW, self.find(selector))

    def boxes(self, selector):
        found = self.driver.find_elements("css selector", selector)
        return self.run("return arguments[0].map((e) => e.getBoundingClientRect().toJSON())", found)

    def press(self, selector):
        """With a finger on a phone, and a mouse on a desktop. Nothing is scrolled to."""
        assert self.sees(selector), f"{selector} is not in view"
        kind = "touch" if self.screen == "phone" else "mouse"
        actions = ActionBuilder(self.driver, mouse=PointerInput(kind, kind), duration=0)
        actions.pointer_action.click(self.find(selector))
        actions.perform()
        self.settle()

    def actions(self):
        return webdriver.ActionChains(self.driver, duration=0)

    def type(self, *keys):
        self.actions().send_keys(*keys).perform()
        self.settle()

    def fits_width(self):
        return self.run("const e = document.documentElement; return e.scrollWidth <= e.clientWidth")

    def wait_until(self, condition):
        WebDriverWait(self.driver, 20, poll_frequency=0.05).until(lambda _: condition())
