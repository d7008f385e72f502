"""The page, in headless Chromium."""

import asyncio
import time

import pytest

from strobe import Message, Society
from strobe.cli.demos.support_console import play

ENTER, DOWN, RIGHT = "\ue007", "\ue015", "\ue014"
MARKUP = "<img src=x onerror=document.title=1>"


class Page:
    def __init__(self, browser, client):
        self.browser = browser
        browser.get("about:blank")
        browser.get_log("browser")
        browser.get(client.url)

    def texts(self, selector):
        script = "return [...document.querySelectorAll(arguments[0])].map((each) => each.textContent)"
        return self.browser.execute_script(script, selector)

    def shows(self, selector, expected):
        """Waits until the elements have those texts or, given one text, until one has it; and gives that element."""
        deadline = time.monotonic() + 30
        while True:
            texts = self.texts(selector)
            if texts == expected:
                return None
            if isinstance(expected, str) and (places := [at for at, text in enumerate(texts) if expected in text]):
                return self.browser.find_elements("css selector", selector)[places[0]]
            assert time.monotonic() < deadline, (texts, self.browser.get_log("browser"))
            time.sleep(0.02)

    def press(self, *keys):
        self.browser.switch_to.active_element.send_keys(*keys)


@pytest.fixture
def society(sqlite_location):
    with Society(store=sqlite_location) as opened:
        yield opened


def test_an_operator_finds_a_failure_and_forks_a_turn(browser, society, live):
    client = live(society)
    asyncio.run(play(society, "python"))
    page = Page(browser, client)
    page.shows(".agents button", "desk").click()
    page.shows(".choice button", "Failures").click()
    page.shows("tbody a", ["cy", "ann", "dee", "bob"])
    page.press("/")
    page.press("ANN")
    page.shows("tbody a", ["ann"])
    page.shows("tbody a", "ann").send_keys(ENTER)
    page.shows(".waiting", "refund(order=1002, amount=261)")
    page.shows(".waiting pre", "line 6")
    page.shows(".entry", "Turn 5").send_keys(DOWN)
    page.shows("ins", ["['came broken', 'it is order 1002']"])
    page.press(DOWN)
    page.shows(".failure", "there is no order 1020")
    page.shows(".panel pre", "in price_of")
    page.shows("[role=tab]", "Turn").send_keys(RIGHT)
    page.shows(".values dd", "['came broken']")
    page.press(RIGHT)
    page.shows("textarea", "").send_keys("notes * 2", ENTER)
    page.shows(".log .value", ["['came broken', 'came broken']"])
    browser.refresh()
    page.shows("[aria-current=true]", "Turn 3")
    page.shows(".bar a", "Approvals").click()
    page.shows("article h2", ["ann with desk"])
    page.shows(".bar a", "Messages").click()
    page.shows("option", "courier").click()
    page.shows(".arrow tspan", ["request", "answer"])
    page.shows("option", "answer").click()
    page.shows(".arrow tspan", ["answer"])
    assert browser.get_log("browser") == []


def test_what_guests_write_stays_text(browser, society, live):
    client, name = live(society), f"{MARKUP}\u202e?#&"
    shop = society.agent("shop")
    for content in (f'(define |{MARKUP}| "{MARKUP}")', f'(error "{MARKUP}")'):
        society.ask(Message("order", sender=name, receiver="shop", content=content))
    page = Page(browser, client)
    page.shows("tbody a", f"{MARKUP}\\u202e?#&").click()
    for selector in (".failure", ".entry .mark", "h1"):
        page.shows(selector, MARKUP)
    assert page.texts("main img") == []
    page.shows(".bar a", "Messages").click()
    page.shows(".arrow", "order").click()
    page.shows(".message pre", MARKUP)
    assert (page.texts("main img"), browser.title, browser.get_log("browser")) == ([], "Strobe console", [])
    shop.erase(name)
    page.shows(".state", "No messages yet")
    assert "onerror" not in page.texts("main")[0]


def test_a_narrow_window_shows_every_column_and_never_scrolls_sideways(browser, society, live, monkeypatch):
    monkeypatch.setattr("strobe.agents.survey.SORTED_TOGETHER", 1)
    client = live(society)
    society.agent("shop")
    society.ask(Message("order", sender="a long name " * 9, receiver="shop", content=f'(error "{"x" * 300}")'))
    overflow = (
        "return Math.max(...[...document.querySelectorAll('html, .rows')].map((e) => e.scrollWidth)) - innerWidth"
    )
    metrics = {"width": 380, "height": 800, "deviceScaleFactor": 1, "mobile": False}
    browser.execute_cdp_cmd("Emulation.setDeviceMetricsOverride", metrics)
    try:
        page = Page(browser, client)
        page.shows(".choice button", "Size").click()
        page.shows("header.pager button", "sort exactly").click()
        page.shows("header.pager", [])
        assert browser.execute_script(overflow) <= 0
        page.shows("tbody a", "a long name").click()
        page.shows(".places", "^")
        assert browser.execute_script(overflow) <= 0
        page.shows(".bar a", "Messages").click()
        page.shows(".arrow[tabindex='0'] tspan", ["failure"])
        assert browser.execute_script(overflow) <= 0
    finally:
        browser.execute_cdp_cmd("Emulation.clearDeviceMetricsOverride", {})


def test_empty_and_error_states_and_the_themes(browser, society, sqlite_location, on_store, stack):
    def background():
        return browser.execute_script("return getComputedStyle(document.body).backgroundColor")

    page = Page(browser, on_store(sqlite_location))
    page.shows(".state", "No conversations yet")
    first = background()
    page.shows("#theme", "theme").click()
    assert background() != first
    page.shows(".bar a", "Messages").click()
    page.shows(".state", "--console")
    browser.execute_script("""location.hash = 'conversation?names=["shop","ann",null]'""")
    page.shows("[role=alert]", "no such conversation")
    assert page.texts("[role=alert] a") == ["Go to the list"]
    stack.close()
    page.shows("button", "Try again").click()
    page.shows("[role=alert]", "start it again")
