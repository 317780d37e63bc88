import re

import pytest

from tests.support.editor import Author
from webapp.drafts.checker import Checker, Stopped


def made(author, file):
    return author.client.get(re.search(rf'href="([^"]*/view/{file})"', author.page("/launch"))[1])


@pytest.mark.parametrize("database_url", ["sqlite"], indirect=True)
def test_a_rehearsal_gives_a_report_and_the_protocol_needs_the_login(author, site):
    author.start_small().run("rehearse", participants=8)
    assert "simulated" in made(author, "mine-rehearsal.html").text.lower()
    author.run("protocol")
    protocol = made(author, "mine-protocol.html")
    assert author.draft.title in protocol.text
    for address in (protocol.request.path, f"{author.study}/download", author.preview()):
        assert site.client().get(address).location.startswith("/dashboard/login")
    author.save("texts", {"minutes": "7"})
    assert "The draft has changed since this was made" in author.text("/launch")


@pytest.mark.parametrize("database_url", ["sqlite"], indirect=True)
def test_the_check_warns_as_the_command_does_and_a_hypothesis_can_be_planned(author):
    gap = {"measure": "says_yes", "compare": {"condition": ["plain", "detailed"]}}
    assert "Warning: learning the answers is worth" in author.start_small(hypotheses={"gap": gap}).text("/launch")
    assert {"participants", "hypothesis", "difference"} <= set(re.findall(r' name="(\w+)"', author.page("/launch")))
    author.run("power", hypothesis="gap", difference="0.2")
    assert "gap" in made(author, "mine-power.html").text


def test_a_study_too_slow_to_check_as_it_is_written_is_checked_by_a_job(author, monkeypatch):
    def stopped(*_):
        raise Stopped("This could not be checked within the limits.")

    monkeypatch.setattr(Checker, "call", stopped)
    assert "Check with more time" in author.start_small().text("/launch")
    assert "Launch the study" in author.run("check")


def test_only_the_version_that_was_shown_is_launched(author):
    shown = author.start_small().draft.version
    author.save("pay", {"pay.base": "90"})
    assert "The draft has changed since that page was shown" in author.run("launch", version=shown)
    assert "Launch the study" in author.text("/launch")


def test_a_launch_says_what_it_would_change_or_why_not_until_the_pilot_ends(author, site):
    assert "Participants get the study as it stands" in author.start_small().run("launch")
    site.enter().finish()
    author.save("sample", {"trial.target": "9"})
    assert 'and is now "9"' in author.text("/launch")
    author.run("launch")
    assert {cell.target for cell in site.study.frozen.cells()} == {9}

    author.save("texts", {"consent": "Other terms."})
    assert "This launch would be refused" in author.text("/launch")
    assert "This failed" in author.run("launch")

    assert "End the pilot of 1 person?" in author.text("/end-pilot")
    site.enter().finish()
    assert "The number of people has changed" in author.post("/end-pilot", people=1).text
    author.post("/end-pilot", people=2)
    assert "Participants get the study as it stands" in author.run("launch")
    assert "Other terms." in site.study.frozen.consent_html


def test_a_study_from_the_command_line_can_be_given_a_draft(site):
    site.launch("seedlings")
    author = Author(site, "seedlings")
    assert "has no draft here" in author.text("/design")
    author.post("/adopt", way="example:seedlings")
    assert "Participants get the study as it stands" in author.text("/launch")
