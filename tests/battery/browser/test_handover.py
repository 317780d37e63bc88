"""The kiosk, and what a browser's history keeps of it."""

from playwright.sync_api import expect

from tests.battery.tablet import Tablet
from tests.support.pages import begin, check_page, press

ONE_TRIAL = {"order": ["flanker"], "tasks": {"flanker": {"trials": 1, "practice": 0}}}


def enter(page, code, button):
    page.get_by_label("Study code").fill(code)
    press(page, button)


def test_a_kiosk_leaves_nothing_of_the_last_person_in_history_or_storage(serve, page):
    visited = []
    page.on("framenavigated", lambda frame: visited.append(frame.url))
    page.goto(serve("kiosk", **ONE_TRIAL))
    check_page(page, "kiosk")
    enter(page, "secret-7", "Start a new person")
    begin(page, None)
    press(page, "Read to me")
    Tablet(page, "touch").play()
    press(page, "Continue")
    page.get_by_role("link", name="I am done").wait_for()
    check_page(page, "kiosk-debrief")
    page.get_by_role("link", name="I am done").click()
    expect(page.get_by_label("Study code")).to_be_empty()
    page.wait_for_function("() => sessionStorage.length === 0")
    assert "secret" not in str([visited, page.context.storage_state(indexed_db=True)]).lower()
    page.go_back()
    expect(page.get_by_role("heading")).to_have_text("There is nothing at this address")


def test_back_and_a_reload_reach_neither_a_refused_form_nor_the_supervisors_page(serve, page):
    page.goto(serve("kiosk", **ONE_TRIAL))
    enter(page, "K1", "Resume a person")
    expect(page.get_by_text("Nobody has begun")).to_be_visible()
    enter(page, "K1", "Start a new person")
    press(page, "I agree to take part")
    page.get_by_role("button", name="Start", exact=True).wait_for()
    own = page.url
    for steps in (-2, -1):
        with page.expect_navigation():
            page.evaluate("(steps) => history.go(steps)", steps)
        page.reload()
        expect(page.get_by_role("heading")).to_have_text("This page is closed")
    check_page(page, "kiosk-closed")
    assert page.goto(own).ok
