import re

import pandas as pd
import pytest

from tests.battery.studies import play, setup_of, write_battery
from tests.support.site import Person


class Kiosk:
    """One tablet."""

    def __init__(self, link, site):
        self.link, self.client = link, site.app.test_client()

    def start(self, code):
        self.consent_page = self.client.post(self.link, data={"code": code}).location
        return Person(self.client, self.client.post(self.consent_page, data={"consent": "yes"}).location)

    def resume(self, code):
        return Person(self.client, self.client.post(self.link, data={"code": code, "resume": "yes"}).location)

    def opens(self, address):
        return self.client.get(address, follow_redirects=True).status_code == 200

    def refusal(self, **fields):
        return self.client.post(self.link, data=fields, follow_redirects=True).text


@pytest.fixture
def link(site):
    return re.search(r"/s/battery/kiosk\S+", site.launch(write_battery(site.folder, order=["flanker"])))[0]


def test_handing_over_closes_the_last_persons_pages_and_keeps_their_data(site, link):
    tablet = Kiosk(link, site)
    person = tablet.start(" ab-17 ")
    play(person)
    person.post("/survey")
    assert link in person.page() and "AB-17" not in tablet.consent_page + person.page()
    assert tablet.opens(link) and "AB-17" not in tablet.client.get_cookie("kiosk", path="/s/").value
    earlier = [person.address, f"{person.address}/withdraw", tablet.consent_page]
    assert not any(map(tablet.opens, earlier))
    tablet.start("AB-18")
    assert not any(map(tablet.opens, earlier))
    assert "finished or left" in tablet.refusal(code="ab-17", resume="yes")

    assert len(site.export("--identifiers")["trials"]) == 5
    assert not [path for path in (site.folder / "export").rglob("*.*") if "AB-17" in path.read_text(encoding="utf-8")]
    identified = site.folder / "export-identifiers-features.csv"
    assert pd.read_csv(identified).iloc[0, :2].tolist() == ["AB-17", 1] and identified.stat().st_mode & 0o077 == 0


def test_someone_who_was_interrupted_resumes_on_another_tablet(site, link):
    first, second = Kiosk(link, site), Kiosk(link, site)
    before = first.start("K1")
    due = play(before, 2)
    after = second.resume("k1")
    assert setup_of(after)["due"] == due and not first.opens(before.address)
    assert first.client.post(first.consent_page, data={"consent": "yes"}).status_code == 409
    assert first.opens(link) and second.opens(after.address)
    assert second.opens(link) and not second.opens(after.address)


class TestOnOneDatabase:
    @pytest.fixture
    def database_url(self, sqlite_url):
        return sqlite_url

    def test_a_mistyped_code_neither_starts_nor_resumes_anyone(self, site, link):
        tablet = Kiosk(link, site)
        tablet.start("K1")
        assert "Someone has begun" in tablet.refusal(code="k1")
        assert "Nobody has begun" in tablet.refusal(code="K2", resume="yes")
        assert "cannot be a study code" in tablet.refusal(code="Ann Lee")
        assert len(site.export()["participants"]) == 1

    def test_an_earlier_form_neither_opens_nor_takes_a_code_nor_ends_the_sitting(self, site, link):
        tablet = Kiosk(link, site)
        form = tablet.client.get(link).location
        person = tablet.start("K1")
        assert "key=" not in form
        assert not tablet.opens(form)
        assert tablet.client.post(form, data={"code": "K1", "resume": "yes"}).status_code == 403
        assert tablet.opens(person.address)

    def test_someone_who_declines_leaves_nothing_and_their_code_stays_free(self, site, link):
        tablet = Kiosk(link, site)
        consent = tablet.client.post(link, data={"code": "K1"}).location
        assert link in tablet.client.post(consent, data={"consent": "no"}).text
        assert site.export()["participants"].empty and setup_of(tablet.start("K1"))

    def test_a_person_who_has_handed_the_tablet_back_can_be_erased_by_their_code(self, site, link):
        tablet = Kiosk(link, site)
        play(tablet.start("k1"))
        assert tablet.opens(link) and not site.export()["trials"].empty
        site.run("erase", "k1", "--yes")
        assert site.export()["trials"].empty

    def test_the_open_links_key_does_not_open_the_kiosk(self, site, link):
        tablet = Kiosk(link, site)
        assert not tablet.opens(f"/s/battery/kiosk/next?key={site.study.link_key}")
        assert not tablet.opens("/s/battery/kiosk") and not tablet.opens("/s/battery/kiosk/next")

    def test_a_study_of_judgments_has_a_kiosk_too(self, site):
        tablet = Kiosk(re.search(r"/s/small/kiosk\S+", site.launch())[0], site)
        assert "hand the tablet back" in tablet.start("K1").finish().page()
