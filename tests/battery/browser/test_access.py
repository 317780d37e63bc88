"""The voice, high contrast, long words and the oldest browsers."""

import re

from playwright.sync_api import expect

from tests.battery.tablet import Tablet
from tests.support.pages import PHONE, begin, check_page, press
from webapp.paths import STATIC

LISTENER = """
window.said = [];
speechSynthesis.speak = (line) => (said.push(line.text), line.onstart(), line.onend());
"""
NEWER_THAN_SAFARI_15 = r":dir\(|:has\(|@container|\dcq[a-z]|\.at\(|\binert\b|\baria[A-Z]|requestSubmit|Signal\.timeout"


def heard(page, text):
    page.wait_for_function("(text) => said.some((line) => line.includes(text))", arg=text)


def test_the_voice_reads_from_consent_to_debrief_and_outlasts_a_reload(serve, page):
    tasks = {"point_subtraction": {"trials": 2, "practice": 0}, "eyes": {"trials": 1, "practice": 0}}
    page.add_init_script(LISTENER)
    page.goto(serve(order=["point_subtraction", "eyes"], tasks=tasks))
    press(page, "Read to me")
    heard(page, "You must be 18")
    check_page(page, "battery-consent")
    press(page, "I agree to take part")
    heard(page, "Points and coins are just for fun")
    press(page, "Start")
    tablet = Tablet(page, "touch")
    tablet.look()
    page.reload()
    heard(page, "Grow as many coins")
    tablet.play(until=lambda seen: (seen["task"], seen["screen"]) == ("eyes", "play"))
    heard(page, "stole a coin")
    assert page.evaluate("said.slice(-4)") == page.locator("#controls span").all_inner_texts()
    tablet.play()
    heard(page, "How old are you?")
    press(page, "Continue")
    heard(page, "Player 2 was a computer")
    press(page, "Read to me")
    page.reload()
    expect(page.get_by_role("button", name="Read to me")).to_have_attribute("aria-pressed", "false")


def test_stroop_keeps_its_inks_in_high_contrast_and_its_long_words_whole(serve, page):
    inks = {"Kornblumenblaufarben": "#4da3ff", "rot": "#ff5a47", "gelb": "#ffe81f", "weiß": "#ffffff"}
    colours = [{"name": name, "ink": ink} for name, ink in inks.items()]
    page.set_viewport_size(PHONE)
    page.emulate_media(forced_colors="active")
    begin(page, serve(order=["stroop"], tasks={"stroop": {"colours": colours, "practice": 0}}))
    seen = Tablet(page, "touch").to_trial()
    expect(page.locator(".word")).to_have_css("color", seen["ink"])
    expect(page.locator("#scene")).to_have_css("background-color", "rgb(22, 29, 34)")
    expect(page.locator(".swatch").first).to_have_css("background-color", "rgb(77, 163, 255)")
    assert page.locator("#scene").text_content() == "", "a translator has nothing to rewrite"
    assert page.locator(".word").bounding_box()["width"] > 20
    longest = page.get_by_text("Kornblumenblaufarben").bounding_box()
    assert longest["height"] == page.get_by_text("gelb").bounding_box()["height"]
    assert longest["width"] < page.locator("#controls button").first.bounding_box()["width"]
    check_page(page, "battery-contrast")


def test_no_script_or_style_needs_a_browser_newer_than_safari_15():
    files = [path for path in (STATIC / "battery").rglob("*") if path.suffix in (".js", ".css")]
    assert not [path.name for path in files if re.search(NEWER_THAN_SAFARI_15, path.read_text(encoding="utf-8"))]
