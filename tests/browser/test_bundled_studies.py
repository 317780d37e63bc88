"""The three further bundled studies, from instructions to debrief."""

import re

import pytest
from playwright.sync_api import expect

from tests.support.gallery import reduced, write_example
from tests.support.pages import at_trial, check_page, press
from webapp.participants.entry import start_preview


@pytest.fixture
def take(site, page, request):
    def take(name, condition, size=None):
        site.launch(write_example(site.folder, name, reduced(name, size)) if size else name)
        server = request.getfixturevalue("server")
        page.clock.install()  # so that each trial's guard against bounces can be skipped
        with site.app.app_context():
            page.goto(f"{server.url}/p/{start_preview(site.study, condition)}")

    return take


def ready(page, position):
    expect(page.locator("#progress-text")).to_contain_text(f" {position} of ")
    page.clock.run_for(400)
    at_trial(page, position)


def test_probabilities_without_feedback_by_keyboard(take, page):
    take("probabilities", "no-feedback", size=4)
    check_page(page, "probabilities-instructions")
    press(page, "Start")
    ready(page, 1)
    press(page, "Submit")
    expect(page.get_by_text("Please choose a likelihood first.")).to_be_visible()
    check_page(page, "probabilities-trial")
    for position in range(1, 7):
        ready(page, position)
        assert page.locator(":checked, #feedback *").count() == 0
        for key in ["Tab"] * (position > 1) + ["ArrowRight", "Enter"]:
            page.keyboard.press(key)
    page.get_by_label("How old are you").fill("41")
    press(page, "Continue")
    expect(page.get_by_text(re.compile(r"You got \d+ of 4 right"))).to_be_visible()


def test_advice_after_a_check_and_through_a_reload(take, page):
    take("advice", "after", size=4)
    for guess in ("Whether the person is guilty", "Whether the person is arrested again"):
        expect(page.get_by_text("You have two tries" if "guilty" in guess else "one more try")).to_be_visible()
        check_page(page, "advice-check")
        page.get_by_label(guess).check()
        page.get_by_label("The final one").check()
        press(page, "Start")
    for position in range(1, 7):
        ready(page, position)
        expect(page.locator("#advice")).to_be_hidden()
        page.keyboard.press("y")
        expect(page.locator("#advice")).to_contain_text(re.compile("out of 10.*Your first answer: Yes.", re.DOTALL))
        if position == 2:
            page.reload()
            check_page(page, "advice-trial")
        ready(page, position)
        page.keyboard.press("n")
    press(page, "Continue")
    expect(page.get_by_text(re.compile(r"You got \d+ of 4 right"))).to_be_visible()


def test_seedlings_with_a_slider_and_images_that_fail_at_first(take, page):
    take("seedlings", "picture")
    page.route("**/image/2", lambda route: route.abort(), times=2)
    page.route("**/image/1", lambda route: None, times=1)  # never answered
    with page.expect_request("**/image/1"):
        press(page, "Start")
    page.clock.fast_forward(15_000)
    for position in range(1, 14):
        ready(page, position)
        assert page.get_by_role("img").evaluate("image => image.naturalWidth") == 280
        expect(page.get_by_role("slider")).to_have_attribute("aria-valuetext", "Choose a point on the line")
        if position == 1:
            check_page(page, "seedlings-trial")
        page.get_by_role("slider").click()  # the middle, where no value changes
        press(page, "Yes")
        expect(page.locator("#feedback")).to_contain_text("You said: Yes, 50%.")
        if position == 1:
            check_page(page, "seedlings-feedback")
        press(page, "Next")
    page.get_by_label("Trees").check()
    page.get_by_label("How did you decide?").fill("By the leaves.")
    check_page(page, "seedlings-survey")
    press(page, "Continue")
    expect(page.get_by_text("The invented seedlings did better")).to_be_visible()
