"""Recruiting and paying from the dashboard."""

import re
from concurrent.futures import ThreadPoolExecutor
from html import unescape

import pytest

from tests.support.dashboard import Researcher, csrf_in
from tests.support.recruiting import PAY_CALL, pay, pay_beside, recruit, serve, sums, take_part
from tests.support.site import prolific_id


class Tab:
    """A page on which a button has been pressed."""

    def __init__(self, site, path, **fields):
        self.researcher = Researcher(site).follow_link()
        self.page = self.researcher.client.get(self.researcher.post(path, **fields).location).text

    def confirm(self):
        client = self.researcher.client
        action = re.search(r'action="([^"]*/confirm/\w+)"', self.page)[1]
        return unescape(client.post(action, data={"csrf": csrf_in(self.page)}, follow_redirects=True).text)


def recruit_tab(site, **fields):
    return Tab(site, "/recruit", recruiter="prolific", **fields)


def shown_in(page):
    return unescape(re.search(r'name="shown" value="([^"]*)"', page)[1])


@pytest.fixture
def public(small, monkeypatch):
    monkeypatch.setenv("PUBLIC_URL", serve(small))
    return small


def test_recruiting_shows_the_commands_sums_and_publishes_once(public, prolific):
    first = recruit_tab(public)
    second = recruit_tab(public)
    amounts = re.findall(r"\$[\d,.]+\d", recruit(public, input="n\n"))
    assert len(amounts) >= 4
    assert re.findall(r"\$[\d,.]+\d", first.page) == amounts
    assert prolific.study["status"] == "UNPUBLISHED"

    assert "Published" in first.confirm()
    assert "Published" in first.confirm(), "a double click gets the same answer"
    assert "no places were opened" in second.confirm()
    assert prolific.study["total_available_places"] == 8
    assert prolific.count("transition") == 1


def test_a_confirmation_of_three_places_opens_no_others(public, prolific):
    pilot = recruit_tab(public, limit="3")
    assert "Publish 3 places" in pilot.page
    recruit(public, "--places", "1", "--yes")
    assert "Add 2 places" in pilot.confirm()
    assert prolific.study["total_available_places"] == 1


def test_remedies_name_pages_and_not_commands(public, prolific):
    public.run("pause", "small")
    page = recruit_tab(public).page
    assert "First resume it, on its overview." in page
    assert "laybench resume" not in page


def test_a_confirmation_pays_only_those_who_were_shown(live, prolific):
    early = take_part(live, prolific)
    tab = Tab(live, "/pay")
    assert "pay $5.00 in bonuses to 1" in tab.page
    late = take_part(live, prolific)
    assert "More is due than you were shown" in tab.confirm()
    prolific.land()
    assert (prolific.received(early), prolific.received(late)) == (600, 0)


def test_an_amount_that_has_changed_is_not_paid(live, prolific):
    take_part(live, prolific)
    tab = Tab(live, "/pay")
    live.launch(pay={"base": 1.5})
    assert "1 of the payments shown" in tab.confirm()
    assert prolific.count(PAY_CALL) == 0


def test_clicks_tabs_and_a_command_at_one_moment_pay_once(live, prolific):
    people = [take_part(live, prolific) for _ in range(3)]
    first = Tab(live, "/pay")
    second = Tab(live, "/pay")
    with ThreadPoolExecutor(4) as pool:
        attempts = [pool.submit(tab.confirm) for tab in (first, first, second)] + [pool.submit(pay_beside, live)]
    for attempt in attempts:
        attempt.result()
    first.confirm()
    prolific.land()
    assert [prolific.received(person) for person in people] == [600, 600, 600]
    assert sums(live) == (0, 0, 0, 1800)


def test_old_figures_cannot_be_confirmed(live, prolific):
    take_part(live, prolific)
    tab = Tab(live, "/pay")
    live.wait(61)
    assert "over 60 minutes old" in tab.confirm()
    assert sums(live) == (600, 0, 0, 0)


def test_a_sheet_is_the_commands_own_and_can_be_resolved_as_unpaid(small):
    small.enter(small.mturk_link()).finish()
    tab = Tab(small, "/pay")
    assert "Issued batch 1" in tab.confirm()
    researcher = tab.researcher
    assert "A1WORKER" in researcher.page("/pay/batches/1")
    pay(small, "--batch", "1", "--out", small.folder / "sheets")
    sheet = researcher.client.get(f"{researcher.study}/pay/batches/1/mturk.csv")
    assert sheet.data == (small.folder / "sheets" / "mturk.csv").read_bytes()

    question = researcher.post("/pay/resolve", targets="1", outcome="unpaid").text
    assert "This concerns $6.00, for p00001" in question
    assert sums(small) == (0, 0, 0, 600)
    researcher.post("/pay/resolve", targets="1", outcome="unpaid", shown=shown_in(question))
    assert sums(small) == (600, 0, 0, 0)


def test_a_resolution_covers_only_the_amount_shown(small):
    small.enter().finish()
    researcher = Researcher(small).follow_link()
    question = researcher.post("/pay/resolve", targets="p00001", outcome="paid").text
    small.launch(pay={"base": 1.5})
    again = researcher.post("/pay/resolve", targets="p00001", outcome="paid", shown=shown_in(question)).text
    assert "This concerns $6.50" in again
    assert sums(small) == (650, 0, 0, 0)


def test_a_worker_and_then_every_id_are_erased_after_asking(small):
    small.enter(small.prolific_link(prolific_id(5))).finish()
    researcher = Researcher(small).follow_link()
    question = researcher.post("/erase", worker=prolific_id(5)).text
    assert len(small.export()["answers"]) == 5
    researcher.post("/erase", worker=prolific_id(5), shown=shown_in(question))
    assert small.export()["answers"].empty

    assert "Settle it with the Pay page first" in researcher.post("/erase-ids").text
    pay(small, "--yes")
    researcher.post("/erase-ids", shown=shown_in(researcher.post("/erase-ids").text))
    assert prolific_id(5) not in researcher.page("/participants/p00001")
