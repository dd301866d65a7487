"""Real Chromium, on pages that real servers give it."""

import shutil
from contextlib import ExitStack

import pytest
from playwright.sync_api import expect, sync_playwright

from tests.harness.machine import require

FLAGS = [
    "--disable-gpu",
    "--disable-quic",
    "--no-first-run",
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
    # The browser's own toolbar is a web page too, which each new profile would load in a process of its own.
    "--disable-features=WebUIOmniboxPopup,WebUIOmniboxAimPopup,InitialWebUI,SpareRendererForSitePerProcess,"
    "PaintHolding,MediaRouter,OptimizationHints,NetworkTimeServiceQuerying",
]
PATIENCE_MS = 60_000


# Playwright keeps an event loop running in this thread, which must not outlast the tests that need it.
@pytest.fixture(scope="package")
def browser():
    names = ("chromium-headless-shell", "chromium", "chromium-browser", "google-chrome")
    program = require(next(filter(None, map(shutil.which, names)), None), "Chromium")
    expect.set_options(timeout=PATIENCE_MS)
    with sync_playwright() as playwright, playwright.chromium.launch(executable_path=program, args=FLAGS) as launched:
        yield launched


@pytest.fixture
def backend():
    """The page is the same on either database."""
    return "sqlite"


@pytest.fixture
def visit(browser, server):
    """`visit("#/desk/map")` opens a new profile there, and gives the key to the page's form.

    The test fails if a script throws, the security policy blocks anything, or a request leaves the page's own folder.
    """
    faults = []
    with ExitStack() as stack:

        def opened(address="", *, key=server.key, root=f"{server.url}/", **options):
            page = stack.enter_context(browser.new_context(locale="en-GB", **options)).new_page()
            page.on("pageerror", faults.append)
            page.on("request", lambda request: request.url.startswith(root) or faults.append(request.url))
            page.on("console", lambda line: "Content Security Policy" in line.text and faults.append(line.text))
            page.goto(root + address)
            if key:
                page.get_by_label("Key", exact=True).fill(key)
                page.keyboard.press("Enter")
                expect(page.get_by_role("button", name="Continue")).to_be_hidden()
            return page

        yield opened
    assert faults == []
