"""A real browser on a live site. A page that breaks the site's CSP or throws fails its test."""

import shutil

import pytest
from axe_playwright_python.sync_playwright import Axe
from django.db import connections
from django.test import Client
from playwright.sync_api import expect, sync_playwright

BROWSERS = ("chromium", "chromium-browser", "google-chrome")
HEADLESS_SHELL = "chromium-headless-shell"
"""Chromium without its window and its settings, which opens a page in a third of the time."""
WCAG_22_AA = ["wcag2a", "wcag2aa", "wcag21a", "wcag21aa", "wcag22aa"]
RUN_AXE = """async options => (await axe.run(options)).violations
    .flatMap(fault => fault.nodes.map(node => `${fault.id}: ${node.html}`))"""

expect.set_options(timeout=30_000)


@pytest.fixture(scope="module")
def browser():
    path = next(filter(None, map(shutil.which, (HEADLESS_SHELL, *BROWSERS))), None)
    if path is None:
        pytest.skip("No Chromium on PATH. Install it, as .ci/run does, to run the browser tests.")
    # Playwright keeps an event loop in this thread, which Django would take for async code.
    with pytest.MonkeyPatch.context() as patch, sync_playwright() as playwright:
        patch.setenv("DJANGO_ALLOW_ASYNC_UNSAFE", "1")
        yield playwright.chromium.launch(executable_path=path)
        connections.close_all()


@pytest.fixture
def open_page(browser, live_server, settings):
    """Opens a tab, signed in as `user`. Other options go to Playwright's `new_context`."""
    contexts, faults = [], []

    def note_policy_breach(message):
        if "Content Security Policy" in message.text:
            faults.append(message.text)

    def opened(user=None, **options):
        context = browser.new_context(base_url=live_server.url, **options)
        contexts.append(context)
        if user:
            client = Client()
            client.force_login(user)
            name = settings.SESSION_COOKIE_NAME
            cookie = {"name": name, "value": client.cookies[name].value, "url": live_server.url}
            context.add_cookies([cookie])
        page = context.new_page()
        page.on("console", note_policy_breach)
        page.on("pageerror", faults.append)
        return page

    yield opened
    for context in contexts:
        context.close()
    assert not faults


@pytest.fixture
def violations():
    """What axe finds against WCAG 2.2 AA on a page, and whether the page scrolls sideways."""

    def found(page):
        options = {"runOnly": WCAG_22_AA, "resultTypes": ["violations"], "preload": False}
        if not page.evaluate("'axe' in window"):
            page.evaluate(Axe().axe_script)
        faults = page.evaluate(RUN_AXE, options)
        if page.evaluate("document.documentElement.scrollWidth > innerWidth"):
            faults.append("the page scrolls sideways")
        return faults

    return found
