import pytest

from tests.support.prolific import TOKEN
from tests.support.recruiting import counts, recruit, run_recruitment, serve, take_part
from tests.support.studies import right_answer, wrong_answer


def test_a_draft_shows_its_cost_and_is_published_only_on_confirmation(small, prolific):
    output = recruit(small, input="n\n")
    # 8 places at $1.00 and half of $5.00, or all of it, with the third that Prolific quotes
    assert "$37.33" in output
    assert "$64.00" in output
    draft = prolific.study
    assert (draft["status"], draft["reward"], draft["total_available_places"]) == ("UNPUBLISHED", 100, 8)
    ids = "PROLIFIC_PID={{%PROLIFIC_PID%}}&STUDY_ID={{%STUDY_ID%}}&SESSION_ID={{%SESSION_ID%}}"
    assert draft["external_study_url"] == f"{serve(small)}{small.keyed_link('prolific')}&{ids}"
    actions = {code["code"]: code["actions"][0]["action"] for code in draft["completion_codes"]}
    assert actions.pop(small.study.completion_code) == "MANUALLY_REVIEW"
    assert set(actions.values()) == {"REQUEST_RETURN"}
    recruit(small, ok=False)  # nobody answers
    small.launch(pay={"base": 1.5})
    assert "Published" in recruit(small, input="y\n")
    assert "No more places" in recruit(small, "--yes")
    assert [(s["status"], s["reward"], s["total_available_places"]) for s in prolific.studies.values()] == [
        ("ACTIVE", 150, 8)
    ]


@pytest.mark.parametrize(("currency", "least"), [("USD", "1.34"), ("GBP", "1.00")])
def test_pay_under_the_hourly_minimum_is_refused_with_the_amount_that_would_do(small, prolific, currency, least):
    prolific.currency = currency
    small.launch(minutes=10, pay={"base": round(float(least) - 0.01, 2), "currency": currency})
    assert f"at least {least}" in recruit(small, "--yes", ok=False)
    assert prolific.studies == {}
    small.launch(minutes=10, pay={"base": float(least), "currency": currency})
    assert "Published" in recruit(small, "--yes")


def test_an_account_in_another_currency_is_not_published(small, prolific):
    prolific.currency = "GBP"
    assert "pays in GBP" in recruit(small, "--yes", ok=False)
    assert prolific.study["status"] == "UNPUBLISHED"


def test_what_is_missing_is_named_and_the_token_is_never_shown_or_stored(small, prolific, monkeypatch, caplog):
    caplog.set_level("DEBUG")
    assert "PUBLIC_URL" in small.run("recruit", "small", ok=False)
    shown = recruit(small, "--yes")
    for token, remedy in (("", small.study.completion_code), ("wrong-secret", "Check the API"), ("a\nsecret", "odd")):
        monkeypatch.setenv("PROLIFIC_API_TOKEN", token)
        output = recruit(small, ok=False)
        assert remedy in output
        shown += output
    assert TOKEN not in shown + caplog.text
    assert "secret" not in shown + caplog.text
    assert not any(TOKEN.encode() in path.read_bytes() for path in small.folder.rglob("*") if path.is_file())


@pytest.mark.parametrize("how", ["drop", 502])
def test_a_lost_reply_makes_no_second_draft(small, prolific, how):
    prolific.fail("POST /studies/$", how, after=True)
    recruit(small, "--yes", ok=False)
    assert "Published" in recruit(small, "--yes")
    assert prolific.count("POST /studies/$") == 1


def test_a_draft_that_was_never_made_is_made_later(small, prolific):
    prolific.fail("POST /studies/$", 400)
    prolific.fail("POST /studies/$", 503)
    assert "400: Not just now" in recruit(small, "--yes", ok=False)
    assert "503" in recruit(small, "--yes", ok=False)
    assert "two minutes" in recruit(small, "--yes", ok=False)
    small.wait(minutes=3)
    assert "Published" in recruit(small, "--yes")


def test_a_deleted_draft_can_be_forgotten(small, prolific):
    recruit(small, input="n\n")
    gone, _ = prolific.studies.popitem()
    assert f"--detach {gone}" in recruit(small, ok=False)
    recruit(small, "--detach", gone)
    assert "Published" in recruit(small, "--yes")


def test_places_are_added_for_catch_failures_only_and_within_the_budget(site, prolific):
    prolific.fee = 0.25
    site.launch(pay={"budget": 60})  # $7.50 a place at worst
    recruit(site, "--yes")
    for choose in [wrong_answer] * 3 + [right_answer] * 3:
        take_part(site, prolific, choose)
    returned, link = prolific.join()
    site.enter(link)
    returned["status"] = "RETURNED"
    site.enter(prolific.join()[1])
    # $3.75 and $22.50 are earned, and two places may cost $15.00. That leaves $18.75.
    output = recruit(site, "--yes")
    assert "covers 2 of the 3 places" in output
    assert "$63.75" in output
    assert prolific.study["total_available_places"] == 10
    assert "covers 0 of the 1" in recruit(site, "--yes", ok=False)
    site.launch(pay={"budget": 63.75})
    recruit(site, "--yes")
    recruit(site, "--yes")
    assert [study["total_available_places"] for study in prolific.studies.values()] == [11]


def test_a_pilot_opens_a_few_places_and_the_next_run_the_rest(small, prolific):
    recruit(small, "--places", 3, "--yes")
    assert prolific.open_places == 3
    assert "Added 5 places, making 8" in recruit(small, "--yes")


def test_a_recruitment_with_drop_out_and_catch_failures_fills_every_cell(site, prolific):
    def choose(trial, is_careless):
        return (wrong_answer if is_careless else right_answer)(trial["vignette"])

    site.launch(trial={"target": 13})
    assert run_recruitment(site, prolific, seed=1, choose=choose, arrivals_a_minute=3) > 1
    valid = [cell.valid for cell in counts(site)]
    assert min(valid) == 13
    assert sum(valid) <= 54
    assert {"unfinished", "failed_catch"} <= set(site.export()["participants"]["exclusion"])
