import re
import tomllib
from html import unescape
from pathlib import Path

import pytest
from sqlalchemy import update

from tests.support.recruiting import code_in, pay, recruit, sums, take_part
from tests.support.studies import write_study
from webapp.database import write
from webapp.database.tables import studies
from webapp.participants import records

RECIPES = Path(__file__).parents[3] / "docs" / "recruiters.md"


def recipe(heading):
    """The settings that the manual gives."""
    return tomllib.loads(re.search(rf"## {heading}\n.*?```toml\n(.*?)```", RECIPES.read_text(), re.S)[1])


def address_in(page):
    found = re.search(r'class="button[^"]*" href="(http[^"]+)"', page)
    return found and unescape(found[1])


def screen_out(site, person):
    with site.app.app_context(), write() as connection:
        records.change(connection, records.by_token(connection, person.token), status="screened_out")
    return person.page()


def test_everyone_who_does_not_finish_is_asked_to_return_and_sees_no_completion_code(site, prolific):
    site.launch(name="earlier")
    recruit(site, "--yes")
    veteran = take_part(site, prolific)["participant"]
    site.launch(exclude_workers_of=["earlier"], trial={"target": 1})
    recruit(site, "--yes")
    pages = {"nothing about you was stored": site.consent(prolific.join()[1], consent="no").text}
    assert site.export()["participants"].empty
    leaver = site.enter(prolific.join()[1])
    leaver.post("/withdraw")
    pages["have withdrawn"] = leaver.page()
    pages["return your submission"] = screen_out(site, site.enter(prolific.join()[1]))
    pages["similar study"] = site.consent(prolific.join(veteran)[1]).text
    joined = [prolific.join() for _ in range(4)]
    people = [site.enter(link) for _, link in joined]
    pages["rather not wait"] = site.consent(prolific.join()[1]).text
    pages["already taken part"] = site.client().get(prolific.join(joined[0][0]["participant"])[1]).text
    for person in people:
        person.finish()
    for state, words in (("open", "is full"), ("paused", "is paused"), ("closed", "has closed")):
        with site.app.app_context(), write() as connection:
            connection.execute(update(studies).values(state=state))
        pages[words] = site.client().get(prolific.join()[1]).text
    for words, page in pages.items():
        assert words in page
        assert site.study.completion_code not in page
        submission, _ = prolific.join()
        prolific.hand_in(submission, code_in(page))
        assert submission["return_requested"], words
    people[0].post("/withdraw")
    assert code_in(people[0].page()) == site.study.completion_code
    assert sums(site)[0] == 2400


def test_a_study_made_by_hand_asks_for_a_return_without_a_code(small):
    page = small.consent(consent="no").text
    assert "return your submission" in page
    assert address_in(page) == "https://app.prolific.com"
    assert "return the HIT" in small.consent(small.mturk_link(), consent="no").text
    assert address_in(small.consent(small.volunteer_link(), consent="no").text) is None


def test_declining_after_consenting_leads_to_withdrawal(small):
    link = small.prolific_link()
    assert small.consent(link, consent="no").status_code == 200
    person = small.enter(link)
    assert small.consent(link, consent="no").location == f"{person.address}/withdraw"


def test_the_recipe_for_connect(site):
    settings = recipe("CloudResearch Connect")
    site.launch(**settings)
    addresses = settings["recruiters"]["link"]
    link = site.open_link() + "&assignmentId=A1&projectId=P1&participantId="
    assert address_in(site.enter(link + "0F3A9C").finish().page()) == addresses["completion_url"]
    assert address_in(screen_out(site, site.enter(link + "77B1"))) == addresses["screened_out_url"]
    declined = site.consent(link + "88C2", consent="no").text
    assert address_in(declined) == addresses["return_url"]
    assert addresses["completion_url"] not in declined
    assert "p00001,0F3A9C,,1.00,5.00,6.00,USD" in pay(site, "--yes")
    site.export()
    assert not any(b"cloudresearch" in path.read_bytes() for path in (site.folder / "export").rglob("*.json"))


def test_the_recipe_for_sona(site):
    settings = recipe("SONA")
    settings["trial"]["bonus"] |= {"amount": None, "above": None}  # in place of the small study's rule
    site.launch(**settings)
    link = site.open_link() + "&code="
    assert site.consent(link + "%SURVEY_CODE%").status_code == 400
    person = site.enter(link + "31337")
    assert "sona-systems" not in site.client().get(link + "31337").text + person.page()
    credit = settings["recruiters"]["link"]["completion_url"].replace("{id}", "31337")
    assert address_in(person.finish().page()) == credit
    assert credit.endswith("&survey_code=31337")
    assert "sona-systems" not in site.consent(link + "42", consent="no").text
    assert "nothing to pay" in pay(site)


@pytest.mark.parametrize(
    ("settings", "remedy"),
    [
        ({"completion_url": "javascript:alert(1)"}, "not a web address"),
        ({"completion_url": "https://example.org/credit?survey_code=XXXX"}, "Write {id}"),
        ({"completion_url": "https://example.org/a", "return_url": "https://example.org/a"}, "Only finishers"),
    ],
)
def test_an_address_that_would_not_work_is_refused(laybench, tmp_path, settings, remedy):
    assert remedy in laybench("launch", write_study(tmp_path / "study", recruiters={"link": settings}), ok=False)
