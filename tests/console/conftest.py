"""A console in this process, a client of its calls, and one headless Chromium for all the tests."""

import json
import os
import shutil
from contextlib import ExitStack, closing
from http.client import HTTPConnection
from importlib.util import find_spec
from urllib.parse import urlsplit

import pytest

from strobe.agents.survey import StoreSurvey
from strobe.console.server import console, live_console
from strobe.store import open_store

FLAGS = (
    "--headless",
    "--disable-gpu",
    "--disable-quic",
    "--no-first-run",
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
    "--window-size=1280,900",
)


class Client:
    def __init__(self, url):
        self.url, parts = url, urlsplit(url)
        self.port, self.token = parts.port, parts.query.removeprefix("token=")

    def request(self, method, path, body=None, **headers):
        with closing(HTTPConnection("127.0.0.1", self.port, timeout=60)) as connection:
            connection.request(method, path, body, {name.replace("_", "-"): each for name, each in headers.items()})
            response = connection.getresponse()
            return response.status, response.headers, response.read()

    def __call__(self, name, status=200, **fields):
        found, _, body = self.request("POST", f"/api/{name}", json.dumps(fields), Authorization=f"Bearer {self.token}")
        assert found == status, body
        return json.loads(body)


@pytest.fixture
def stack():
    with ExitStack() as opened:
        yield opened


@pytest.fixture
def on_store(stack):
    def start(location):
        store = stack.enter_context(closing(open_store(location, create=False)))
        return Client(stack.enter_context(console(StoreSurvey(store), "shop.db", 0)))

    return start


@pytest.fixture
def live(stack):
    return lambda society: Client(stack.enter_context(live_console(society, "shop", 0)))


@pytest.fixture(scope="package")
def browser():
    program, driver = shutil.which("chromium") or shutil.which("chromium-browser"), shutil.which("chromedriver")
    if not (program and driver and find_spec("selenium")):
        pytest.skip("chromium, chromedriver or selenium is not installed")
    from selenium.webdriver import Chrome, ChromeOptions, ChromeService

    options = ChromeOptions()
    options.binary_location = program
    options.set_capability("goog:loggingPrefs", {"browser": "SEVERE"})
    # Chromium does not start as root with its sandbox.
    for flag in (*FLAGS, *["--no-sandbox"] * (hasattr(os, "geteuid") and os.geteuid() == 0)):
        options.add_argument(flag)
    with Chrome(options, ChromeService(driver)) as started:
        yield started
