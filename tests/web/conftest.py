import os
from contextlib import ExitStack

import pytest
from playwright.sync_api import expect, sync_playwright

from tests.support.browser import TIMEOUT_MS, App, chromium_path
from whyledger.local.site import PAGE

QUIET = ["--disable-quic", "--disable-background-networking", "--disable-component-update"]


@pytest.fixture(scope="module")
def browser():
    """Per module, since Playwright keeps an event loop running that other tests would trip on."""
    chromium = chromium_path()
    if chromium is None:
        required = os.environ.get("WHYLEDGER_TEST_BROWSER") == "required"
        (pytest.fail if required else pytest.skip)("there is no chromium on the PATH")
    assert (PAGE / "index.html").exists(), "the web page is not built: run `make install`"
    expect.set_options(timeout=TIMEOUT_MS)
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=chromium, args=QUIET)


@pytest.fixture
def new_app(browser):
    """Opens a browser for a new user of a stack. Any console error fails the test."""
    with ExitStack() as opened:
        yield lambda stack, **options: opened.enter_context(App(browser, stack, **options))


@pytest.fixture
def app(new_app, stack):
    return new_app(stack)
