import pytest

from tests.support.recruiting import PAY_CALL, counts, pay, recruit, serve, sums, take_part
from tests.support.site import prolific_id
from webapp.recruiters import RECRUITERS, prolific_http


def slip_in(site, prolific):
    """Someone with invented ids enters while Prolific is down."""
    prolific.fail("GET /submissions/.+", 503)
    return site.enter(site.prolific_link(study=prolific.study["id"]))


@pytest.mark.parametrize("size", [0, 20, 21, 100, 101, 200])
def test_submissions_list_in_full(prolific, size):
    prolific.studies["s"] = {"id": "s", "external_study_url": ""}
    made = [prolific.join()[0]["id"] for _ in range(size)]
    prolific.fail("GET /submissions/$", 429)
    assert [submission.id for submission in RECRUITERS["prolific"].service().submissions("s")] == made


@pytest.mark.parametrize("status", ["RETURNED", "TIMED-OUT"])
def test_a_returned_or_timed_out_submission_frees_its_seat(live, prolific, status):
    joined = [prolific.join() for _ in range(8)]
    for _, link in joined:
        live.enter(link)
    joined[0][0]["status"] = status
    _, newcomer = prolific.join()
    assert live.consent(newcomer).status_code == 202
    recruit(live, "--yes")
    live.enter(newcomer)
    assert prolific.count("GET /submissions/.+") == 9  # waiting does not ask again


def test_invented_ids_are_refused_at_consent(live, prolific):
    real, link = prolific.join()
    study = prolific.study["id"]
    prolific.studies["other"] = {**prolific.study, "id": "other", "external_study_url": "https://example.org/"}
    elsewhere, _ = prolific.join()
    for worker, submission, named in [
        (prolific_id(1), prolific_id(2), study),
        (prolific_id(1), real["id"], study),
        (real["participant"], real["id"], prolific_id(3)),
        (elsewhere["participant"], elsewhere["id"], "other"),
    ]:
        reply = live.consent(live.prolific_link(worker, submission, named))
        assert reply.status_code == 403
        assert "could not confirm" in reply.text
        assert "cc=" not in reply.text
    assert live.export()["participants"].empty
    assert live.enter(link).token == live.enter(link).token


def test_people_in_a_child_study_enter_under_either_id_and_are_paid(live, prolific):
    first = take_part(live, prolific, child="child")
    second, link = prolific.join(child="child")
    live.enter(link.replace("child", prolific.study["id"])).finish()
    prolific.hand_in(second)
    pay(live, "--yes")
    assert first["bonus_payments"] == second["bonus_payments"] == [500]


@pytest.mark.parametrize("how", ["hang", "drop", 429, 401])
def test_while_prolific_is_unreachable_people_are_let_in(live, prolific, monkeypatch, caplog, how):
    monkeypatch.setattr(prolific_http, "HASTY_TIMEOUT_SECONDS", 0.2)
    prolific.fail("GET /submissions/.+", how)
    submission, link = prolific.join()
    live.enter(link)
    assert "without checking" in caplog.text
    assert submission["id"] not in caplog.text


def test_a_token_of_the_wrong_account_turns_nobody_away_and_disowns_nobody(live, prolific):
    _, link = prolific.join()
    prolific.reset()
    live.enter(link).finish()
    assert "right account" in pay(live, "--yes", ok=False)
    assert sums(live) == (600, 0, 0, 0)


def test_someone_whom_prolific_does_not_know_is_neither_paid_nor_counted(live, prolific):
    finished = slip_in(live, prolific).finish()
    unfinished = slip_in(live, prolific)
    assert "neither paid nor counted (2)" in pay(live, "--yes")
    unfinished.finish()
    assert sums(live) == (0, 0, 0, 0)
    assert prolific.count(PAY_CALL) == 0
    assert sum(cell.valid + cell.seated for cell in counts(live)) == 0
    assert live.export()["participants"]["exclusion"].tolist() == ["unknown_to_recruiter"] * 2
    assert live.study.completion_code not in finished.page() + unfinished.page()


def test_people_of_a_study_made_by_hand_count_once_it_is_attached(live, prolific):
    link = prolific.study["external_study_url"].replace("/s/small/prolific", "/elsewhere")
    prolific.studies["byhand"] = {**prolific.study, "id": "byhand", "external_study_url": link}
    submission, link = prolific.join()
    prolific.fail("GET /submissions/.+", 503)
    live.enter(link.replace("/elsewhere", "/s/small/prolific")).finish()
    prolific.hand_in(submission)
    assert "neither paid nor counted" in pay(live, "--yes")
    recruit(live, "--attach", "byhand")
    pay(live, "--yes")
    assert submission["bonus_payments"] == [500]
    assert sum(cell.valid for cell in counts(live)) == 1


def test_a_study_made_by_hand_with_our_link_is_found(small, prolific):
    link = RECRUITERS["prolific"].link(small.study, serve(small))
    study = {"id": "byhand", "external_study_url": link, "status": "ACTIVE", "completion_codes": []}
    prolific.studies["byhand"] = {**study, "reward": 100, "total_available_places": 5}
    submission, link = prolific.join()
    small.enter(link).finish()
    prolific.hand_in(submission)
    assert "Added 3 places" in recruit(small, "--yes")
    assert len(prolific.studies) == 1


def test_those_complete_on_one_side_only_are_listed_and_never_rejected(live, prolific):
    quitter, link = prolific.join()
    live.enter(link).answer_all(limit=2)
    absent, _ = prolific.join()
    prolific.hand_in(quitter)
    prolific.hand_in(absent, "\x1b[2Jguess")
    returned = take_part(live, prolific, hand_in=False)
    returned["status"] = "RETURNED"
    output = pay(live, "--yes")
    assert f'{quitter["participant"]}  AWAITING REVIEW, code "NOCODE"; started here, with 2 answered' in output
    assert absent["participant"] in output
    assert "never consented" in output
    assert "\x1b" not in output
    assert f"{returned['participant']}  RETURNED" in output
    assert prolific.count("POST /submissions") == 0
    assert live.export()["participants"]["exclusion"].tolist() == ["unfinished", "returned"]
    assert sums(live) == (600, 0, 0, 0)
    pay(live, "--resolve", returned["participant"], "--as", "waived", "--yes")
    assert sums(live) == (0, 0, 0, 0)


@pytest.mark.parametrize("status", ["RETURNED", "TIMED-OUT", "AWAITING REVIEW", "APPROVED", "REJECTED"])
def test_a_submission_that_has_ended_takes_no_seat(live, prolific, status):
    submission, link = prolific.join()
    submission["status"] = status
    assert "no open submission" in live.consent(link).text
    assert live.export()["participants"].empty


def test_someone_who_returned_gets_no_seat_by_carrying_on(live, prolific):
    submission, link = prolific.join()
    person = live.enter(link)
    submission["status"] = "RETURNED"
    recruit(live, "--yes")
    person.answer_all(limit=2)
    assert sum(cell.seated for cell in counts(live)) == 0
    person.finish()
    assert sum(cell.valid for cell in counts(live)) == 0
