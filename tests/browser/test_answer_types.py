"""Each type of answer and each way of advice, on a phone."""

from playwright.sync_api import expect

from tests.support.answer_types import SURE, study_of
from tests.support.pages import at_trial, begin, check_page, press
from tests.support.server import Server

SETTLE_MS = 400


def take(site, page, steps, answer, **keys):
    site.launch(**study_of(answer, **keys))
    with Server(site.folder, site.database_url, WEB_CONCURRENCY="1") as server:
        begin(page, server.url + site.prolific_link())
        steps()
    return site.export()["answers"]


def test_a_number_is_corrected_in_place_and_further_questions_survive_a_reload(site, page):
    def steps():
        at_trial(page, 1)
        page.get_by_label("Will it happen?").last.fill("250")
        press(page, "Show the advice")
        expect(page.locator("#advice")).to_be_focused()
        at_trial(page, 1)
        press(page, "Submit")
        expect(page.locator(".unfit")).to_contain_text("within the range")
        check_page(page, "number")
        at_trial(page, 1)
        page.locator("[name=number]").fill("2,5")
        page.keyboard.press("Enter")
        expect(page.locator("#asks")).to_be_focused()
        page.reload()
        expect(page.locator("[name=number]")).to_have_value("2.5")
        page.wait_for_timeout(SETTLE_MS)
        press(page, "Continue")
        expect(page.locator(".unfit")).to_be_visible()
        check_page(page, "asks")
        page.get_by_label("4", exact=True).check()
        press(page, "Continue")
        expect(page.get_by_role("status")).to_contain_text("You said: 2.5 euros.")
        press(page, "Next")
        at_trial(page, 2)
        expect(page.locator("[name=number]")).to_have_value("")

    rows = take(site, page, steps, "number", advice="on_request", advice_source="other people", ask=[SURE])
    assert rows[["answer", "requested", "ask_sure"]].values.tolist() == [[2.5, 1, 4]]


def test_a_choice_is_preselected_after_a_wait(site, page):
    def steps():
        expect(page.locator("#wait")).to_be_visible()
        expect(page.get_by_label("Red")).to_be_disabled()
        check_page(page, "wait")
        at_trial(page, 1)
        check_page(page, "preselected")
        press(page, "Submit")
        expect(page.locator("#next")).to_be_focused()
        check_page(page, "choice-feedback")

    rows = take(site, page, steps, "choice", advice="default", advice_delay=4)
    assert rows["answer"].tolist() == rows["advice"].tolist()
    assert rows["rt_ms"][0] > 3000


def test_a_rating_runs_out_of_time_and_the_next_is_handed_over(site, page):
    def steps():
        at_trial(page, 1)
        check_page(page, "rating")
        expect(page.get_by_role("status")).to_contain_text("Time ran out")
        press(page, "Next")
        at_trial(page, 2)
        press(page, "Hand this question over")
        expect(page.get_by_role("status")).to_contain_text("You handed this question over")

    rows = take(site, page, steps, "rating", advice="delegate", advice_preview="It is quite sure.", time_limit=5)
    assert rows[["timed_out", "delegated"]].values.tolist() == [[1, 0], [0, 1]]


def test_a_time_limit_waits_for_a_slow_image(site, page):
    def steps():
        while not held:
            page.wait_for_timeout(50)
        page.wait_for_timeout(6500)  # past the limit, and the server's grace
        held[0].continue_()
        at_trial(page, 1)
        page.keyboard.press("y")
        expect(page.locator("#next")).to_be_visible()

    held = []
    page.route("**/image/1", lambda route: held.append(route))
    (site.folder / "study").mkdir()
    (site.folder / "study" / "a.svg").write_text('<svg xmlns="http://www.w3.org/2000/svg" width="9" height="9"/>')
    rows = take(site, page, steps, "yes_no", time_limit=4, image="a.svg", image_alt="A square")
    assert rows["timed_out"].tolist() == [0]


def test_a_preselected_yes_or_no_and_its_probability_can_be_changed(site, page):
    def steps():
        at_trial(page, 1)
        expect(page.locator("#trial :checked")).to_have_count(2)
        check_page(page, "both-preselected")
        page.get_by_label("100%").check()
        page.get_by_label("Yes", exact=True).check()
        press(page, "Submit")
        expect(page.get_by_role("status")).to_contain_text("You said: Yes, 100%.")

    assert take(site, page, steps, "both", advice="default")["probability"].tolist() == [1]
