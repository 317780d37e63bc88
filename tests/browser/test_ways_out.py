from urllib.parse import urlsplit

from playwright.sync_api import expect

from tests.support.pages import at_trial, begin, check_page, press
from tests.support.prolific import Prolific
from tests.support.server import Server
from tests.support.site import Person


def test_each_way_back_to_prolific_on_a_phone(site, page, monkeypatch):
    site.launch(trial={"target": 1}, survey=None)
    with (
        Prolific() as prolific,
        Server(site.folder, site.database_url, WEB_CONCURRENCY="1", **prolific.environment) as server,
    ):
        for name, value in prolific.environment.items():
            monkeypatch.setenv(name, value)
        site.run("recruit", "--url", server.url, "--yes")

        def go_back(name, status):
            page.get_by_role("link", name="Return to Prolific").wait_for()
            if name in ("declined", "finished-return", "waiting-return"):  # the others are laid out as the first is
                check_page(page, name)
            page.get_by_role("link", name="Return to Prolific").click()
            if status == "RETURNED":
                page.get_by_role("link", name="Return it, as asked").click()
            expect(page.locator("body")).to_contain_text(status)

        page.goto(f"{prolific.url}/join")
        press(page, "No, I do not consent")
        go_back("declined", "RETURNED")

        page.goto(server.url + site.prolific_link())
        press(page, "I agree to take part")
        expect(page.get_by_role("heading", level=1)).to_have_text("We could not confirm your place")

        begin(page, f"{prolific.url}/join")
        page.get_by_role("link", name="Withdraw").click()
        press(page, "Withdraw and delete my answers")
        go_back("withdrawn-return", "RETURNED")

        begin(page, f"{prolific.url}/join")
        at_trial(page, 1)
        Person(site.client(), urlsplit(page.url).path).finish()
        page.reload()
        go_back("finished-return", "AWAITING REVIEW")

        others = [site.enter(site.volunteer_link()) for _ in range(3)]
        page.goto(f"{prolific.url}/join")
        press(page, "I agree to take part")
        go_back("waiting-return", "RETURNED")

        for person in others:
            person.finish()
        page.goto(f"{prolific.url}/join")
        go_back("full", "RETURNED")
        assert "paid $5.00 in bonuses to 1" in site.run("pay", "--yes")
