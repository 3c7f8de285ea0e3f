"""Fixtures for tests in a real Chromium, or Chrome, and skipped without one.

Use them by importing this module's fixtures into a conftest.py.
"""

from urllib.parse import urlsplit

import pytest

from tests.programs import require

_QUIET = ("--disable-gpu", "--disable-quic", "--disable-background-networking")
_LOCAL = (None, "localhost", "127.0.0.1", "::1")


@pytest.fixture(scope="module")
def browser():
    """Not for the whole session: while Playwright runs, no other test could start an event loop."""
    from playwright.sync_api import expect, sync_playwright

    expect.set_options(timeout=60_000)  # on a busy machine, a decoder takes seconds to start
    executable = require("Chromium")
    with sync_playwright() as playwright:
        chromium = playwright.chromium.launch(executable_path=executable, args=_QUIET)
        yield chromium
        chromium.close()


@pytest.fixture
def tab(browser):
    """A Playwright page in a new profile, from which no request leaves this computer."""
    context = browser.new_context()
    context.route(lambda url: urlsplit(url).hostname not in _LOCAL, lambda route: route.abort())
    yield context.new_page()
    context.close()


@pytest.fixture
def axe():
    """Runs axe-core on a tab, with all rules or those named: each broken rule's elements."""
    from axe_playwright_python.sync_playwright import Axe

    def violations(tab, *rules):
        options = {"resultTypes": ["violations"]} | ({"runOnly": rules} if rules else {})
        found = Axe().run(tab, options=options).response["violations"]
        return {rule["id"]: [node["html"] for node in rule["nodes"]] for rule in found}

    return violations
