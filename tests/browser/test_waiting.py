from playwright.sync_api import expect
from sqlalchemy import update

from tests.support.pages import check_page, press
from tests.support.server import Server
from webapp.database import write
from webapp.database.tables import waiting
from webapp.participants.waiting import LONGEST_WAIT

UNTIL_IT_ASKS_MS = 12_001


def test_the_waiting_page_starts_the_study_or_ends_the_wait_by_itself(small, page):
    seated = [small.enter() for _ in range(8)]
    page.clock.install()
    heading = page.get_by_role("heading", level=1)
    with Server(small.folder, small.database_url) as server:

        def join_line():
            page.goto(server.url + small.prolific_link())
            press(page, "I agree to take part")
            expect(heading).to_have_text("Please wait a moment")
            page.wait_for_load_state()

        join_line()
        check_page(page, "waiting")
        seated[0].post("/withdraw")
        page.clock.run_for(UNTIL_IT_ASKS_MS)
        expect(page.get_by_role("button", name="Start", exact=True)).to_be_visible()

        join_line()
        with small.app.app_context(), write() as connection:
            connection.execute(update(waiting).values(joined_at=waiting.c.joined_at - LONGEST_WAIT))
        page.clock.run_for(UNTIL_IT_ASKS_MS)
        expect(heading).to_have_text("No place came free")
        check_page(page, "waited")
