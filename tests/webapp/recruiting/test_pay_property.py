"""Whatever goes wrong, nobody is paid twice and nobody who is owed is forgotten."""

from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from itertools import count

import pytest
from hypothesis import example, given, settings
from hypothesis import strategies as st
from sqlalchemy import delete

from tests.support.recruiting import PAY_CALL, pay, pay_beside, recruit, sums, take_part
from tests.support.studies import right_answer, wrong_answer
from webapp.database import write
from webapp.pay import ledger
from webapp.pay.tables import payments
from webapp.recruiters.prolific_api import ProlificApi


class Crash(BaseException):
    """Nothing catches this, so nothing is tidied up: as when the process is killed."""


CALLS = st.sampled_from([PAY_CALL, PAY_CALL, "bonus-payments/$", "transition/$", "GET /submissions/"])
FAULTS = st.lists(st.tuples(CALLS, st.sampled_from(["drop", 504, 429]), st.booleans()), max_size=2)
ROUND = st.fixed_dictionaries(
    {
        "finishers": st.lists(st.sampled_from([right_answer, right_answer, wrong_answer]), max_size=3),
        "raise": st.sampled_from([0, 0, 1, 5]),
        "faults": FAULTS,
        "crash_at_write": st.none() | st.integers(1, 6),
        "payers": st.integers(1, 2),
        "then": st.sampled_from(["nothing", "land", "resolve", "restore"]),
    }
)
PLAIN = {"finishers": [right_answer] * 3, "raise": 0, "faults": [], "crash_at_write": None, "payers": 2, "then": "land"}


def test_nobody_is_paid_twice_and_nobody_is_forgotten(site, prolific, monkeypatch):
    monkeypatch.setattr(ProlificApi, "bonuses_per_call", 2)
    numbers = count()
    locked = ledger.locked

    def run_payer():
        with suppress(Crash):
            pay_beside(site)

    def resolve_truthfully():
        """As a researcher does who waits, looks at Prolific, and reports what is there."""
        prolific.faults.clear()
        prolific.land()
        site.wait(minutes=60)
        output = pay(site, "--yes")
        for what, outcome in (("unknown", "unpaid"), ("held", "paid")):
            if f"--resolve {what}" in output:
                pay(site, "--resolve", what, "--as", outcome, "--yes")

    @settings(max_examples=12)
    @given(st.lists(ROUND, min_size=1, max_size=4))
    @example([{**PLAIN, "crash_at_write": 4, "payers": 1}, {**PLAIN, "raise": 5, "faults": [(PAY_CALL, 504, False)]}])
    @example([{**PLAIN, "faults": [(PAY_CALL, "drop", True)], "then": "nothing"}, {**PLAIN, "then": "restore"}, PLAIN])
    def check(rounds):
        prolific.reset()
        prolific.is_slow_to_pay = True
        study = {"name": f"study{next(numbers)}", "trial": {"target": 4}}
        base = 1
        bonuses = []
        site.launch(**study)
        recruit(site, "--yes")
        for events in rounds:
            prolific.faults.clear()
            bonuses += [(take_part(site, prolific, c), 500 * (c is right_answer)) for c in events["finishers"]]
            if events["raise"]:
                base += events["raise"]
                site.launch(**study, pay={"base": base})
            for call, how, after in events["faults"]:
                prolific.fail(call, how, after=after)

            def crashing(study, writes=count(1), at=events["crash_at_write"]):  # noqa: B008
                if next(writes) == at:
                    raise Crash
                return locked(study)

            with pytest.MonkeyPatch.context() as patch, ThreadPoolExecutor(2) as pool:
                patch.setattr(ledger, "locked", crashing)
                for payer in [pool.submit(run_payer) for _ in range(events["payers"])]:
                    payer.result()
            assert sum(sums(site)) == sum(100 * base + bonus for _, bonus in bonuses)
            if events["then"] == "resolve":
                resolve_truthfully()
            elif events["then"] != "nothing":
                prolific.land()
            if events["then"] == "restore":
                with site.app.app_context(), write() as connection:
                    connection.execute(delete(payments))
        resolve_truthfully()
        resolve_truthfully()
        prolific.land()
        for submission, bonus in bonuses:
            assert submission["status"] == "APPROVED"
            assert 100 + sum(submission["bonus_payments"]) == 100 * base + bonus
        assert sums(site)[:3] == (0, 0, 0)

    check()
