import re
from concurrent.futures import ThreadPoolExecutor

import pytest

from tests.support.site import prolific_id


def test_the_consent_page_states_the_pay_and_stores_nothing(small):
    page = small.client().get(small.prolific_link())
    assert "<strong>agree</strong>" in page.text
    assert "$1.00" in page.text
    assert "$5.00 if more than 50%" in page.text
    assert "at least 3 of 4" in page.text
    assert "Set-Cookie" not in page.headers
    assert small.client().post(small.prolific_link()).status_code == 400
    assert small.export()["participants"].empty


def test_ten_simultaneous_entries_with_one_id_give_one_participant(small):
    link = small.prolific_link()
    with ThreadPoolExecutor(10) as pool:
        assert len({person.token for person in pool.map(small.enter, [link] * 10)}) == 1
    assert len(small.export()["participants"]) == 1


def test_two_ids_from_one_address_both_finish(small):
    small.enter().finish()
    small.enter().finish()
    assert small.export()["participants"]["status"].tolist() == ["finished", "finished"]


def test_a_worker_with_another_submission_is_told_so_and_gets_no_token(small):
    first = small.enter(small.prolific_link(prolific_id(7), prolific_id(8)))
    again = small.prolific_link(prolific_id(7), prolific_id(9))
    for reply in (small.client().get(again), small.consent(again)):
        assert "already taken part" in reply.text
        assert first.token not in reply.text
        assert reply.location is None


@pytest.mark.parametrize(
    "query",
    [
        "",
        f"PROLIFIC_PID={prolific_id(1)}",
        "PROLIFIC_PID=&STUDY_ID=&SESSION_ID=",
        "PROLIFIC_PID={{%PROLIFIC_PID%}}&STUDY_ID={{%STUDY_ID%}}&SESSION_ID={{%SESSION_ID%}}",
    ],
)
def test_an_unfilled_prolific_link_never_becomes_a_participant(small, query):
    reply = small.consent(f"{small.keyed_link('prolific')}&{query}")
    assert reply.status_code == 400
    assert "link is incomplete" in reply.text
    assert small.export()["participants"].empty


def test_the_open_link_needs_its_key(small):
    for query in ("", "key=wrong", "key=é"):
        assert small.consent(f"/s/small/link?{query}").status_code == 400
    assert small.consent("/s/other/link").status_code == small.consent("/s/small/other").status_code == 404


def test_a_volunteer_is_unpaid_and_a_double_click_is_one_person(small):
    page = small.client().get(small.volunteer_link()).text
    assert "no payment" in page
    assert "$1.00" not in page
    visit = re.search(r'name="visit" value="(\w+)"', page)[1]
    person = small.enter(small.volunteer_link(), visit=visit)
    assert small.enter(small.volunteer_link(), visit=visit).token == person.token
    assert small.study.completion_code not in person.finish().page()
    assert small.export()["participants"][["base_cents", "bonus_cents"]].to_numpy().tolist() == [[0, 0]]


def test_mturk_preview_cannot_consent_and_a_finisher_posts_back(small):
    preview = small.keyed_link("mturk") + "&assignmentId=ASSIGNMENT_ID_NOT_AVAILABLE&hitId=3HIT"
    reply = small.client().get(preview)
    assert "Accept the task" in reply.text
    assert "<button" not in reply.text
    assert "frame-ancestors https://*.mturk.com" in reply.headers["Content-Security-Policy"]
    assert small.consent(preview).status_code == 400
    assert small.consent(small.mturk_link(submit_to="https://example.org")).status_code == 400
    page = small.enter(small.mturk_link()).finish().page()
    assert 'action="https://www.mturk.com/mturk/externalSubmit"' in page
    assert 'name="assignmentId" value="3ASSIGNMENT"' in page
    assert 'name="code"' in page


def test_an_abandoned_assignment_passes_to_the_next_worker(small):
    assert small.enter(small.mturk_link("A1")).token != small.enter(small.mturk_link("A2")).token


def test_fifty_previews_count_toward_nothing_and_give_nothing_away(small):
    verdicts = []
    for _ in range(50):
        person = small.enter(small.prolific_link("abc123xyz789", "mock12345678"))
        verdicts += [reply["feedback"]["correct"] for reply in person.answer_all()]
    person.post("/survey")
    assert "test run" in person.page()
    assert small.study.completion_code not in person.page()
    assert 0.45 < sum(verdicts) / len(verdicts) < 0.75  # right only by chance, and on the catch trial
    export = small.export()
    assert export["participants"].empty
    assert export["answers"].empty
    assert len([small.enter() for _ in range(8)]) == 8
