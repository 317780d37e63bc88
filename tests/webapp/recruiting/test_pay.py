import pytest
from sqlalchemy import delete, select

from tests.support.recruiting import PAY_CALL, pay, pay_beside, recruit, sums, take_part
from tests.support.studies import wrong_answer
from webapp.database import read, write
from webapp.database.tables import participants
from webapp.pay.tables import batches, payments
from webapp.pay.totals import payment_state
from webapp.recruiters import prolific_http
from webapp.recruiters.prolific_api import ProlificApi
from webapp.recruiters.tables import listings


def states(site):
    with site.app.app_context(), read() as connection:
        return connection.scalars(select(payment_state()).select_from(participants).order_by(participants.c.id)).all()


def test_nothing_changes_until_confirmed_and_then_everyone_is_paid_once(live, prolific):
    people = [take_part(live, prolific), take_part(live, prolific, wrong_answer)]
    live.enter(live.prolific_link("preview", "preview")).finish()
    output = pay(live, input="n\n")
    assert "$7.00 owed" in output
    assert "approve 2, which pays $2.00" in output
    assert "$5.00 in bonuses to 1" in output
    assert prolific.count("POST /(submissions|bulk)") == 0
    assert states(live) == ["owed", "owed", None]
    assert "$6.67 with fees" in pay(live, input="y\n")
    assert "nothing to pay" in pay(live, "--yes")
    assert [(p["status"], p["bonus_payments"]) for p in people] == [("APPROVED", [500]), ("APPROVED", [])]
    assert sums(live) == (0, 0, 0, 700)
    assert states(live) == ["paid", "paid", None]


def test_an_active_submission_is_skipped_and_paid_on_a_later_run(live, prolific):
    slow = take_part(live, prolific, hand_in=False)
    assert f"{slow['participant']}  ACTIVE" in pay(live, "--yes")
    assert prolific.count("POST /(submissions|bulk)") == 0
    slow["status"] = "APPROVED"  # handed in, and approved on Prolific's own pages
    pay(live, "--yes")
    pay(live, "--yes")
    assert slow["bonus_payments"] == [500]
    assert sums(live) == (0, 0, 0, 600)


def test_a_quote_that_differs_from_our_total_is_not_paid(live, prolific):
    take_part(live, prolific)
    prolific.quote_factor = 100
    assert "quoted $500.00 for bonuses that come to $5.00" in pay(live, "--yes", ok=False)
    assert prolific.count(PAY_CALL) == 0
    assert sums(live) == (500, 0, 0, 100)


def test_a_refused_call_leaves_the_money_owed_and_the_others_paid(live, prolific, monkeypatch):
    monkeypatch.setattr(ProlificApi, "bonuses_per_call", 2)
    people = [take_part(live, prolific) for _ in range(4)]
    prolific.fail(f"{people[0]['id']}/transition", 400)
    assert "1 could not be approved" in pay(live, "--yes", ok=False)
    assert sums(live) == (600, 0, 0, 1800)
    assert prolific.count(PAY_CALL) == 2
    prolific.fail(PAY_CALL, 402)
    assert "owed again" in pay(live, "--yes", ok=False)
    pay(live, "--yes")
    assert [person["bonus_payments"] for person in people] == [[500]] * 4


@pytest.mark.parametrize("how", ["hang", 502])
def test_a_lost_reply_is_never_retried_and_only_a_bonus_seen_settles_it(live, prolific, monkeypatch, how):
    person = take_part(live, prolific)
    prolific.is_slow_to_pay = True
    prolific.fail(PAY_CALL, how, after=True)
    with monkeypatch.context() as patch:
        patch.setattr(prolific_http, "TIMEOUT_SECONDS", 0.7)
        assert "is unknown" in pay(live, "--yes", ok=False)
    live.wait(minutes=10_000)
    assert "--resolve unknown" in pay(live, "--yes")
    assert sums(live) == (0, 0, 500, 100)
    prolific.land()
    pay(live, "--yes")
    assert sums(live) == (0, 0, 0, 600)
    assert person["bonus_payments"] == [500]
    assert prolific.count(PAY_CALL) == 1


def test_a_crash_around_the_pay_call_waits_for_the_researchers_word(live, prolific, monkeypatch):
    person = take_part(live, prolific)
    with monkeypatch.context() as patch, pytest.raises(ZeroDivisionError):
        patch.setattr(ProlificApi, "pay", lambda *_: 1 / 0)
        pay(live, "--yes")
    assert states(live) == ["paying"]
    assert "under way" in pay(live, "--resolve", 1, "--as", "unpaid", "--yes", ok=False)
    live.wait(minutes=3)
    pay(live, "--yes")
    pay(live, "--resolve", 1, "--as", "unpaid", input="n\n")
    assert states(live) == ["unknown"]
    assert prolific.count(PAY_CALL) == 0
    assert "nothing to resolve" in pay(live, "--resolve", "p00099", "--as", "paid", ok=False)
    pay(live, "--resolve", 1, "--as", "unpaid", input="y\n")
    pay(live, "--yes")
    assert person["bonus_payments"] == [500]


@pytest.mark.parametrize("moment", ["bonus-payments/$", PAY_CALL])
def test_a_second_payer_in_the_midst_of_the_first_makes_no_second_call(live, prolific, moment):
    person = take_part(live, prolific)
    prolific.is_slow_to_pay = True
    prolific.fail(moment, lambda: pay_beside(live))
    pay(live, "--yes")
    prolific.land()
    assert person["bonus_payments"] == [500]
    assert prolific.count(PAY_CALL) == 1
    assert sums(live) == (0, 0, 0, 600)


def test_a_restored_backup_cannot_pay_twice(live, prolific):
    early = take_part(live, prolific)
    pay(live, "--yes")
    with live.app.app_context(), write() as connection:
        for table in (payments, batches, listings):
            connection.execute(delete(table))
    late = take_part(live, prolific)
    assert "hold 1" in pay(live, "--yes")
    assert "--resolve held" in pay(live, "--yes")
    assert states(live) == ["held", "paid"]
    pay(live, "--resolve", "held", "--as", "paid", "--yes")
    pay(live, "--yes")
    assert early["bonus_payments"] == late["bonus_payments"] == [500]
    assert sums(live) == (0, 0, 0, 1200)


def test_a_bonus_sent_while_the_researcher_was_asked_is_seen_too(live, prolific, monkeypatch):
    person = take_part(live, prolific)

    def confirm_after_lunch(_):
        live.wait(minutes=60)
        person["bonus_payments"].append(25)
        return True

    with monkeypatch.context() as patch:
        patch.setattr("click.confirm", confirm_after_lunch)
        pay(live)
    assert states(live) == ["held"]
    pay(live, "--resolve", "p00001", "--as", "unpaid", "--yes")
    pay(live, "--yes")
    assert person["bonus_payments"] == [25, 500]


def test_a_raise_goes_as_a_bonus_and_our_earlier_bonus_settles_nothing(live, prolific):
    early = take_part(live, prolific)
    pay(live, "--yes")
    live.launch(pay={"base": 6.0})  # a raise of exactly the earlier bonus
    assert sums(live) == (500, 0, 0, 600)
    prolific.fail(PAY_CALL, 500)
    assert "hold" not in pay(live, "--yes", ok=False)
    late = take_part(live, prolific)
    pay(live, "--yes")
    assert states(live) == ["unknown", "paid"]
    pay(live, "--resolve", "unknown", "--as", "unpaid", "--yes")
    pay(live, "--yes")
    assert (early["bonus_payments"], late["bonus_payments"]) == ([500, 500], [1000])
    assert sums(live) == (0, 0, 0, 2200)


def underpay(site, prolific):
    """Twenty people take nine minutes over $1.00, for which Prolific demands $1.20."""
    site.launch(trial={"target": 5})
    recruit(site, "--yes")
    joined = [prolific.join() for _ in range(20)]
    people = [site.enter(link) for _, link in joined]
    site.wait(minutes=9)
    for person in people:
        person.answer_all()
    for submission, _ in joined:
        prolific.hand_in(submission)
    return [submission for submission, _ in joined]


@pytest.mark.parametrize("database_url", ["sqlite"], indirect=True)
def test_a_raise_and_the_adjustment_that_prolific_demands_are_paid_once(site, prolific):
    submissions = underpay(site, prolific)
    assert "Make an adjustment on Prolific's own pages, to at least 1.2" in pay(site, "--yes")
    site.launch(trial={"target": 5}, pay={"base": 1.2})
    assert "nothing to pay" in pay(site, "--yes")
    prolific.adjust(130)
    assert "adjustment" not in pay(site, "--yes")
    assert {prolific.received(submission) for submission in submissions} == {630}
    assert sums(site) == (0, 0, 0, 20 * 630)


def test_an_adjustment_is_recorded_and_takes_nothing_from_a_bonus(live, prolific):
    early = take_part(live, prolific)
    pay(live, "--yes")
    prolific.adjust(134)
    late = take_part(live, prolific)
    pay(live, "--yes")
    assert sums(live) == (0, 0, 0, 2 * 634)
    live.launch(pay={"base": 1.5})
    assert sums(live) == (2 * 16, 0, 0, 2 * 634)
    pay(live, "--yes")
    assert prolific.received(early) == prolific.received(late) == 650


def test_an_adjustment_made_while_the_researcher_is_asked_stops_the_run(live, prolific, monkeypatch):
    person = take_part(live, prolific)
    live.launch(pay={"base": 1.34})
    with monkeypatch.context() as patch:
        patch.setattr("click.confirm", lambda _: prolific.adjust(134) or True)
        assert "changed while you were asked" in pay(live, ok=False)
    pay(live, "--yes")
    assert prolific.received(person) == 634


def test_a_partly_approved_submission_is_left_to_the_researcher(live, prolific):
    person = take_part(live, prolific)
    person["status"] = "PARTIALLY APPROVED"
    assert "Partly approved on Prolific" in pay(live, "--yes")
    assert sums(live) == (600, 0, 0, 0)
    assert "has 7 open" in recruit(live, "--yes")


def test_bonuses_that_the_account_cannot_cover_are_pointed_out(live, prolific):
    take_part(live, prolific)
    prolific.funds = 600
    assert "cost $6.67 with fees, and the account has $6.00" in pay(live, input="n\n")
