"""Headless Chromium from PATH, driven by Playwright."""

import contextlib
import shutil

import pytest
from playwright.sync_api import expect, sync_playwright

QUIET = ["--disable-background-networking", "--disable-component-update", "--disable-sync"]
WINDOW = {"width": 1440, "height": 900}
PATIENCE_MILLISECONDS = 60_000


@contextlib.contextmanager
def chromium():
    program = shutil.which("chromium")
    assert program, "chromium is not on PATH; `make setup` installs it"
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(
            executable_path=program, args=[*QUIET, "--disable-gpu"]
        )
        try:
            yield browser
        finally:
            browser.close()


class Tab:
    """A Playwright page. Whatever it logs or throws is a complaint, a breach of its policy too."""

    def __init__(self, browser):
        self.page = browser.new_page(viewport=WINDOW, reduced_motion="reduce")
        self.page.set_default_timeout(PATIENCE_MILLISECONDS)
        self.complaints = []
        self.tolerated = []
        self.page.on("console", lambda message: self.complaints.append(message.text))
        self.page.on("pageerror", lambda error: self.complaints.append(error.stack))

    def __getattr__(self, name):
        return getattr(self.page, name)

    def visit(self, daemon, address=""):
        self.page.goto(f"{daemon.url}/ui/#/{address}")

    def tolerate(self, *texts):
        """The browser itself logs each request that is refused or fails."""
        self.tolerated += texts

    def press_button(self, name):
        self.page.get_by_role("button", name=name, exact=True).click()

    def follow(self, name, within="main"):
        self.page.locator(within).get_by_role("link", name=name, exact=True).first.click()

    def look_again(self):
        """As when a person comes back from their editor."""
        self.page.evaluate("dispatchEvent(new Event('focus'))")

    def card(self, model):
        return self.page.locator(f'.card[data-model="{model}"]')

    def box(self, model):
        """Measured inside the page, since a redraw replaces the card between two calls."""
        measure = "card => document.querySelector(card)?.getBoundingClientRect().toJSON()"
        return self.page.wait_for_function(measure, arg=f'.card[data-model="{model}"]').json_value()

    def row(self, text):
        return self.page.locator("tbody tr", has_text=text).first

    def shows(self, *texts, within="main"):
        __tracebackhide__ = True
        for text in texts:
            expect(self.page.locator(within)).to_contain_text(text)

    def has_cards(self, *models, selector=".card"):
        """Waits until the graph has exactly these."""
        __tracebackhide__ = True
        for model in models:
            expect(self.page.locator(f'{selector}[data-model="{model}"]')).to_be_attached()
        expect(self.page.locator(selector)).to_have_count(len(models))


@pytest.fixture(scope="module")
def shared_tab():
    """Playwright keeps an event loop running, so it must not outlast the module that uses it."""
    expect.set_options(timeout=PATIENCE_MILLISECONDS)
    with chromium() as browser:
        yield Tab(browser)


@pytest.fixture
def tab(shared_tab):
    """A blank tab. Tests take turns in one, since a new window costs more than most of them."""
    shared_tab.complaints, shared_tab.tolerated = [], []
    yield shared_tab
    shared_tab.evaluate("location.host && (localStorage.clear(), sessionStorage.clear())")
    shared_tab.goto("about:blank")
    tolerated = shared_tab.tolerated
    assert [text for text in shared_tab.complaints if not any(t in text for t in tolerated)] == []
