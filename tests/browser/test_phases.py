from playwright.sync_api import expect

from tests.support.pages import answer, check_page, press
from tests.support.server import Server

PHASES = {
    "record": {"cases": 2, "watch": True, "instructions": "First, see how the tool has done."},
    "practice": {"cases": 1, "bonus": {"amount": 0.5}, "analysed": False},
    "test": {"instructions": "Now the answers count.", "choose_paid": True},
}
SURVEY = [
    {"name": "age", "text": "Your age?", "type": "number", "after": "consent", "required": True},
    {"name": "town", "text": "Your town?", "type": "text", "after": "consent"},
    {"name": "trust", "text": "Do you trust the tool?", "options": ["I do", "I do not"], "after": "record"},
]


def test_a_person_goes_through_every_kind_of_phase_and_can_reload_in_each(site, page):
    site.launch(phases=PHASES, survey=SURVEY, catch=None)

    def arrive(heading, name):
        expect(page.get_by_role("heading", level=1)).to_have_text(heading)
        page.reload()
        expect(page.get_by_role("heading", level=1)).to_have_text(heading)
        check_page(page, f"phases-{name}")

    with Server(site.folder, site.database_url, WEB_CONCURRENCY="1") as server:
        page.goto(server.url + site.prolific_link())
        check_page(page, "phases-consent")
        press(page, "I agree to take part")
        arrive("A few questions", "questions")
        page.get_by_label("Your age? (required)").fill("40")
        press(page, "Continue")
        arrive("How it works", "first")
        press(page, "Start")
        arrive("Example 1 of 2", "watch")
        press(page, "Next")
        expect(page.get_by_role("heading", level=1)).to_have_text("Example 2 of 2")
        press(page, "Next")
        page.get_by_label("I do", exact=True).check()
        press(page, "Continue")
        press(page, "Start")
        answer(page, 1)
        arrive("Part 3 of 3", "later")
        press(page, "Start")
        arrive("Whose answers should count?", "choice")
        page.get_by_label("My own").check()
        press(page, "Continue")
        answer(page, 2)
        expect(page.get_by_role("main")).to_contain_text("$6.50")

    people = site.export()["participants"]
    replies = people[["survey_age", "survey_trust", "survey_chose_advice_test", "bonus_cents"]]
    assert replies.values.tolist() == [[40, "I do", 0, 550]]
