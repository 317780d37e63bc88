"""What `recruit` sends to Prolific, and what it does in each state that a study can be in there."""

import socket
from contextlib import closing

import pytest

from tests.support.dashboard import fail_the_catch
from tests.support.recruiting import code_in, pay, recruit, serve, take_part
from tests.support.site import Site, prolific_id


@pytest.fixture
def database_url(sqlite_url):
    return sqlite_url


def withdraw(site, prolific):
    submission, link = prolific.join()
    person = site.enter(link)
    person.post("/withdraw")
    return submission, code_in(person.page())


def test_a_second_database_publishes_no_second_study(live, prolific):
    (live.folder / "sub").mkdir()
    with closing(Site(live.folder / "sub", f"sqlite:///{live.folder}/sub/other.sqlite")) as other:
        other.launch()
        assert "does not serve this database" in other.run("recruit", "--url", serve(live), "--yes", ok=False)
        assert f"--attach {prolific.study['id']}" in recruit(other, "--yes", ok=False)
        assert len(prolific.studies) == 1
        prolific.study["status"] = "COMPLETED"
        assert "Published" in recruit(other, "--yes")


def test_an_address_that_does_not_answer_is_not_published(small, prolific):
    with socket.socket() as unanswered:
        unanswered.bind(("127.0.0.1", 0))
        url = f"http://127.0.0.1:{unanswered.getsockname()[1]}"
        assert "did not answer" in small.run("recruit", "--url", url, "--yes", ok=False)
    assert prolific.studies == {}


def test_a_return_after_the_study_filled_is_refilled_and_not_bought_again(live, prolific):
    leaver, code = withdraw(live, prolific)
    assert "1 more will reopen" in recruit(live, "--yes")
    prolific.hand_in(leaver, code)
    for _ in range(7):
        take_part(live, prolific)
    assert prolific.study["status"] == "AWAITING REVIEW"
    output = recruit(live, "--yes")
    assert 'our code for "Withdrew from the study"' in output
    assert "1 more will reopen" in output
    pay(live, "--yes")
    assert leaver["status"] == "AWAITING REVIEW"
    leaver["status"] = "RETURNED"
    assert prolific.open_places == 0
    assert "Started the study on Prolific again" in recruit(live, "--yes")
    assert prolific.open_places == 1
    assert prolific.study["total_available_places"] == 8


def test_a_return_that_never_comes_does_not_hold_up_the_study(live, prolific):
    prolific.hand_in(*withdraw(live, prolific))
    live.wait(minutes=25 * 60)
    assert "making 9" in recruit(live, "--yes")


@pytest.mark.parametrize("status", ["AWAITING REVIEW", "COMPLETED"])
def test_places_added_to_a_finished_study_get_people(live, prolific, status):
    take_part(live, prolific, fail_the_catch)
    for _ in range(7):
        take_part(live, prolific)
    if status == "COMPLETED":
        pay(live, "--yes")
    assert prolific.study["status"] == status
    assert "making 9" in recruit(live, "--yes")
    assert prolific.open_places == 1


def test_a_study_that_was_stopped_is_started_again_only_when_someone_says_so(live, prolific):
    prolific.study["status"] = "COMPLETED"
    assert "leave out --yes" in recruit(live, "--yes", ok=False)
    assert "reopen 8 that are untaken" in recruit(live, input="y\n")
    assert prolific.open_places == 9


def test_a_scheduled_study_is_left_to_start_and_a_pause_cancels_it(small, prolific):
    recruit(small, input="n\n")
    prolific.study["status"] = "SCHEDULED"
    assert "is scheduled" in recruit(small, "--yes")
    assert prolific.study["total_available_places"] == 8
    small.run("pause", "small")
    assert prolific.study["status"] == "UNPUBLISHED"
    assert "laybench recruit" in small.run("resume", "small")


def test_a_study_that_is_still_publishing_cannot_be_paused_yet(live, prolific):
    prolific.study["status"] = "PUBLISHING"
    assert "No more places" in recruit(live, "--yes")
    assert "could not be told" in live.run("pause", "small", ok=False)
    prolific.study["status"] = "PAUSED"  # on Prolific's own pages
    recruit(live, "--yes")
    assert "could not be told" not in live.run("status")


def test_workers_of_earlier_studies_are_kept_out_by_the_screeners(live, prolific, monkeypatch):
    listed = take_part(live, prolific)["participant"]
    live.launch(name="byhand")
    with monkeypatch.context() as patch:
        patch.delenv("PROLIFIC_API_TOKEN")
        live.enter(live.prolific_link(prolific_id(7)))
    live.launch(name="later", exclude_workers_of=["small", "byhand"])
    recruit(live, input="n\n")
    set_there = {"filter_id": "age", "selected_range": {"lower": 21}}
    prolific.study["filters"].append(set_there)
    assert "Warning" not in recruit(live, "--yes")
    assert not prolific.is_eligible(listed)
    assert not prolific.is_eligible(prolific_id(7))
    assert prolific.is_eligible(prolific_id(8))
    assert set_there in prolific.study["filters"]


def test_an_exclusion_added_after_publishing_is_pointed_out(live, prolific):
    take_part(live, prolific)
    live.launch(name="later")
    recruit(live, "--places", 2, "--yes")
    live.launch(name="later", exclude_workers_of=["small"])
    assert "do not keep out 1 workers of small" in recruit(live, input="n\n")


def test_the_draft_has_html_one_warning_and_a_limit_on_people_at_once(small, prolific):
    description = "Judge **adults** aged <25 & over.\n\n### You need\n\n- [a desk](https://example.org)"
    settings = {"description": description, "content_warnings": ["sensitive", "explicit"]}
    small.launch(recruiters={"prolific": {**settings, "max_concurrent_submissions": 3}})
    recruit(small, "--yes")
    html = prolific.study["description"]
    assert "<p>Judge <strong>adults</strong> aged &lt;25 &amp; over.</p>" in html
    assert "<h2>You need</h2>" in html
    assert "https://example.org" in html
    assert "<p>You will be paid $1.00 for finishing.</p>" in html
    assert prolific.study["content_warnings"] == ["explicit"]
    assert prolific.open_places == 3


def test_fees_and_funds_are_prolifics_own(small, prolific):
    prolific.fee = 0.4
    prolific.funds = 1000
    assert "takes $11.20 to open 8 places, and the account has $10.00" in recruit(small, "--yes", ok=False)
    prolific.funds = 2000
    assert "may need $47.20 more" in recruit(small, "--yes")
    take_part(small, prolific)
    assert '"fees_cents": 240' in small.run("status", "--json")


def test_the_study_files_fee_stands_in_where_prolific_quotes_none(small, prolific):
    prolific.fail("study-cost-calculator", 403)
    prolific.fail("balance/$", 403)
    output = recruit(small, "--yes")
    assert "fees of 42.8%" in output
    assert "does not show this token the account's funds" in output
