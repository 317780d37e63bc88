"""Act on participants' pages in Chromium."""

import os
from contextlib import contextmanager
from pathlib import Path

from axe_playwright_python.sync_playwright import Axe
from playwright.sync_api import expect

from tests.support.studies import right_answer

PHONE = {"width": 360, "height": 740}
DESKTOP = {"width": 1200, "height": 800}
AXE_OPTIONS = {"runOnly": ["wcag2a", "wcag2aa", "wcag21a", "wcag21aa", "wcag22aa", "best-practice"]}
expect.set_options(timeout=20_000)


@contextmanager
def watched(page):
    """Fail on any script error, or any breach of the content security policy."""
    errors = []
    page.on("pageerror", lambda error: errors.append(str(error)))
    page.on("console", lambda message: "Content Security Policy" in message.text and errors.append(message.text))
    yield page
    assert errors == []


def check_page(page, name):
    """No axe violation and no sideways scrolling. Set SCREENSHOTS to a folder to keep pictures."""
    results = Axe().run(page, options=AXE_OPTIONS)
    assert results.violations_count == 0, results.generate_report()
    assert page.evaluate("document.documentElement.scrollWidth <= innerWidth")
    if folder := os.environ.get("SCREENSHOTS"):
        own = page.viewport_size
        for size in (DESKTOP, own):
            page.set_viewport_size(size)
            page.screenshot(path=Path(folder) / f"{name}-{size['width']}.png", full_page=True)


def press(page, name):
    page.get_by_role("button", name=name, exact=True).click()


def follow(page, name):
    page.get_by_role("link", name=name, exact=True).click()


def field(page, label):
    """A field of the editor's form, once it saves what is typed."""
    page.locator("html.has-script #draft").wait_for()
    return page.locator("#draft").get_by_label(label, exact=True)


def begin(page, link):
    page.goto(link) if link else None
    press(page, "I agree to take part")
    press(page, "Start")


def at_trial(page, position):
    """Wait until a trial takes input."""
    expect(page.locator("#progress-text")).to_contain_text(f" {position} of ")
    page.locator("#trial [aria-disabled=false]").first.wait_for()


def answer(page, position):
    """Answer a trial of the small study rightly, and go on."""
    at_trial(page, position)
    press(page, right_answer(page.locator("#vignette").inner_text()).title())
    press(page, "Next")
