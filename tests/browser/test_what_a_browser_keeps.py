"""What outlives a reload, and what the next person at the same browser never gets."""

from contextlib import closing
from urllib.parse import urlsplit

import pytest
from playwright.sync_api import expect

from tests.support.answer_types import study_of
from tests.support.pages import at_trial, begin, check_page, press
from tests.support.server import Server
from tests.support.site import Person, Site

WHY = {"name": "why", "text": "Why?", "type": "text"}
PET = {"name": "pet", "text": "Which pet?", "type": "choice", "options": ["Cat", "Dog"]}


@pytest.fixture(scope="module")
def site(tmp_path_factory):
    folder = tmp_path_factory.mktemp("kept")
    with closing(Site(folder, f"sqlite:///{folder}/laybench.sqlite")) as site:
        site.launch()
        yield site


@pytest.fixture(scope="module")
def server(site):
    with Server(site.folder, site.database_url, WEB_CONCURRENCY="1") as server:
        yield server


def test_an_unsent_survey_outlives_a_reload_and_is_gone_once_sent(site, server, page):
    site.launch(name="survey", survey=[WHY, PET])
    person = site.enter()
    person.answer_all()
    page.goto(server.url + person.address)
    page.get_by_label("Why?").dispatch_event("paste")
    page.get_by_label("Why?").fill("A long story.")
    page.get_by_label("Dog").check()
    page.reload()
    expect(page.get_by_label("Dog")).to_be_checked()
    press(page, "Continue")
    expect(page.get_by_role("heading", level=1)).to_have_text("Thank you")
    assert page.evaluate("sessionStorage.length") == 0
    row = site.export()["participants"].iloc[0]
    assert row["survey_pet"] == "Dog"
    assert "pasted" in row["flags"]


def test_what_is_typed_in_a_trial_outlives_a_reload(site, server, page):
    site.launch(name="typed", **study_of("number", ask=[WHY]))
    begin(page, server.url + site.prolific_link())
    at_trial(page, 1)
    page.locator("[name=number]").fill("12")
    page.reload()
    at_trial(page, 1)
    expect(page.locator("[name=number]")).to_have_value("12")
    press(page, "Submit")
    page.get_by_label("Why?").fill("A hunch.")
    page.reload()
    expect(page.get_by_label("Why?")).to_have_value("A hunch.")


def test_a_second_volunteer_at_one_browser_sees_nothing_of_the_first_and_starts_afresh(site, server, page):
    site.launch(name="shared")
    link = server.url + site.volunteer_link()
    begin(page, link)
    at_trial(page, 1)
    first = Person(site.client(), urlsplit(page.url).path).finish()
    page.goto(link)
    expect(page.locator("main")).to_contain_text("Someone has already taken part")
    assert first.token not in page.content()
    check_page(page, "taken-here")
    press(page, "I am someone else")
    begin(page, None)
    at_trial(page, 1)
    assert len(site.export()["participants"]) == 2


def test_the_page_for_a_fault_speaks_the_studys_language(site, server, page):
    site.launch(name="german", language="de", words={"unavailable_title": "Ein Fehler bei uns"})
    address = server.url + site.enter().address
    page.goto(address)
    with site.app.test_request_context(urlsplit(address).path):
        fault = site.app.make_response(site.app.handle_user_exception(OSError("The disk is gone.")))
    page.route(address, lambda route: route.fulfill(status=503, content_type="text/html", body=fault.data))
    page.reload()
    expect(page.get_by_role("heading", level=1)).to_have_text("Ein Fehler bei uns")
    expect(page.locator("html")).to_have_attribute("lang", "de")
