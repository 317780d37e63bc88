import csv

from tests.support.dashboard import Researcher
from tests.support.recruiting import PAY_CALL, pay, serve, sums, take_part
from tests.support.site import prolific_id
from tests.support.studies import wrong_answer
from webapp.recruiters import RECRUITERS


def written(site, batch, file):
    return (site.folder / "payments" / f"small-batch-{batch}" / file).read_text()


def test_a_batch_is_issued_once_and_can_be_printed_again(small):
    small.enter().finish()
    small.enter().finish(wrong_answer)
    small.enter()
    small.enter(small.volunteer_link()).finish()
    assert "$2.00 base pay, $5.00 bonuses" in pay(small, input="n\n")
    assert not (small.folder / "payments").exists()
    assert sums(small) == (700, 0, 0, 0)
    assert f"\n{prolific_id(1)},5.00\n" in pay(small, input="y\n")
    assert written(small, 1, "prolific-approve.txt").split() == [prolific_id(1), prolific_id(2)]
    assert "nothing to pay" in pay(small, "--yes")
    small.enter().finish()
    pay(small, "--yes")
    assert written(small, 2, "prolific-bonuses.txt") == f"{prolific_id(4)},5.00\n"
    assert "Do not pay it twice" in pay(small, "--batch", 1)
    assert written(small, 1, "prolific-bonuses.txt") == f"{prolific_id(1)},5.00\n"
    assert "Choose from: 1, 2." in pay(small, "--batch", 3, ok=False)
    assert sums(small) == (0, 0, 0, 1300)


def test_other_recruiters_get_a_sheet_in_which_ids_stay_text(small):
    small.enter(small.mturk_link()).finish()
    small.enter(small.open_link() + "&id=007").finish(wrong_answer)
    pay(small, "--yes")
    rows = [next(csv.DictReader(written(small, 1, file).splitlines())) for file in ("mturk.csv", "link.csv")]
    assert [(r["worker_id"], r["submission_id"], r["base"], r["bonus"], r["total"]) for r in rows] == [
        ("A1WORKER", "3ASSIGNMENT", "1.00", "5.00", "6.00"),
        ("007", "", "1.00", "0.00", "1.00"),
    ]
    assert small.consent(small.open_link() + "&id==1%2B1").status_code == 400


def test_a_raise_is_issued_once_and_as_a_bonus(small):
    small.enter().finish()
    small.enter(small.mturk_link()).finish()
    pay(small, "--yes")
    small.launch(pay={"base": 1.25})
    small.enter().finish()
    pay(small, "--yes")
    assert written(small, 2, "prolific-bonuses.txt") == f"{prolific_id(1)},0.25\n{prolific_id(2)},5.25\n"
    assert written(small, 2, "prolific-approve.txt") == f"{prolific_id(2)}\n"
    assert "0.00,0.25,0.25" in written(small, 2, "mturk.csv")
    assert sums(small) == (0, 0, 0, 1875)


def test_a_study_recruited_by_api_is_not_paid_without_the_token(live, prolific, monkeypatch):
    person = take_part(live, prolific)
    with monkeypatch.context() as patch:
        patch.delenv("PROLIFIC_API_TOKEN")
        assert "PROLIFIC_API_TOKEN is not set" in pay(live, "--yes", ok=False)
    assert sums(live) == (600, 0, 0, 0)
    pay(live, "--yes")
    assert prolific.received(person) == 600


def test_issued_bonuses_that_never_appeared_are_listed_until_they_are_resolved(small, prolific, monkeypatch):
    link = RECRUITERS["prolific"].link(small.study, serve(small))
    by_hand = {"id": "byhand", "external_study_url": link, "status": "ACTIVE", "completion_codes": []}
    prolific.studies["byhand"] = {**by_hand, "reward": 100, "total_available_places": 8}
    with monkeypatch.context() as patch:
        patch.delenv("PROLIFIC_API_TOKEN")
        pasted = take_part(small, prolific)
        forgotten = take_part(small, prolific)
        assert "$0.00 paid, $12.00 issued on sheets" in pay(small, "--yes")
    pasted["bonus_payments"].append(500)
    for _ in range(2):
        output = pay(small, "--yes")
        assert f"{forgotten['participant']}  $5.00; batch 1" in output
        assert pasted["participant"] not in output
    assert prolific.count(PAY_CALL) == 0
    pay(small, "--resolve", 1, "--as", "unpaid", "--yes")
    pay(small, "--yes")
    assert prolific.received(pasted) == prolific.received(forgotten) == 600
    assert sums(small) == (0, 0, 0, 1200)


def test_a_study_that_prolific_has_no_part_in_is_paid_without_calling_it(small, prolific):
    small.enter(small.mturk_link()).finish()
    assert "Issued batch 1" in pay(small, "--yes")
    assert prolific.calls == []


def test_a_batch_that_was_resolved_as_unpaid_cannot_be_printed(small):
    small.enter().finish()
    pay(small, "--yes")
    pay(small, "--resolve", 1, "--as", "unpaid", "--yes")
    assert "resolved as unpaid" in pay(small, "--batch", 1, ok=False)


def test_a_waiver_outlasts_a_raise_and_can_be_undone(small):
    small.enter().finish()
    pay(small, "--resolve", "p00001", "--as", "waived", "--yes")
    small.launch(pay={"base": 1.25})
    assert "nothing to pay" in pay(small, "--yes")
    assert sums(small) == (0, 0, 0, 0)
    assert "Waived" in Researcher(small).follow_link().text("/participants")
    assert "first resolve it as unpaid" in pay(small, "--resolve", "p00001", "--as", "paid", "--yes", ok=False)
    pay(small, "--resolve", "p00001", "--as", "unpaid", "--yes")
    assert sums(small) == (625, 0, 0, 0)
    assert "$1.00 base pay, $5.25 bonuses" in pay(small, "--yes")


def test_a_payment_by_hand_can_be_undone(small):
    small.enter().finish()
    pay(small, "--resolve", "p00001", "--as", "paid", "--yes")
    pay(small, "--resolve", "p00001", "--as", "unpaid", "--yes")
    assert sums(small) == (600, 0, 0, 0)


def test_a_folder_that_cannot_be_written_loses_no_batch(small):
    small.enter().finish()
    output = pay(small, "--yes", "--out", small.folder / "study", ok=False)
    assert f"{prolific_id(1)},5.00" in output
    assert "--batch 1 --out" in output
