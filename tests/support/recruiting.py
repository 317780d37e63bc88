"""Recruit and pay on the stand-in for Prolific, as a researcher and participants do."""

import re
from contextlib import suppress
from random import Random

from analysis.errors import InputError
from tests.support.site import Person
from tests.support.studies import right_answer
from webapp.commands import pay_dialogue
from webapp.database import read
from webapp.participants.seats import cell_counts
from webapp.pay.totals import totals

URL = "https://study.example.org"
PAY_CALL = "/pay/$"


def recruit(site, *options, **how):
    return site.run("recruit", site.name, "--url", URL, *options, **how)


def pay(site, *options, **how):
    return site.run("pay", site.name, *options, **how)


def pay_beside(site):
    """Pay from any thread. The usual runner swaps the process's output, so only one can run at a time."""
    with site.app.app_context(), suppress(InputError):
        pay_dialogue.pay(site.study, None, yes=True)


def sums(site):
    """Cents owed, being paid, unknown and paid."""
    with site.app.app_context(), read() as connection:
        found = totals(connection, site.study)
    return found.owed, found.paying, found.unknown, found.paid


def counts(site):
    with site.app.app_context(), read() as connection:
        return cell_counts(connection, site.study.id)


def code_in(page):
    return re.search(r"/submissions/complete\?cc=(\w+)", page)[1]


def take_part(site, prolific, choose=right_answer, *, hand_in=True, **joining):
    """Someone comes from Prolific and finishes. Returns their submission."""
    submission, link = prolific.join(**joining)
    person = site.enter(link).finish(choose)
    if hand_in:
        prolific.hand_in(submission, code_in(person.page()))
    return submission


def run_recruitment(site, prolific, *, seed, choose, drop_out=0.2, careless=0.13, arrivals_a_minute=12):
    """Fill a study with people who overlap in time, running `recruit` whenever Prolific has nobody left to send.

    `choose(trial, is_careless)` gives an answer. Returns how many times places were bought.
    """
    random, at_work, rounds = Random(seed), [], 0

    def visit(submission, link):
        while (reply := site.consent(link)).status_code == 202:
            yield
        if reply.status_code != 303:
            return prolific.hand_in(submission, code_in(reply.text))
        person, is_careless = Person(site.client(), reply.location), random.random() < careless
        trial, minutes = person.trial(), random.randint(7, 13)
        quits_at = random.randrange(minutes - 1) if random.random() < drop_out else None
        for minute in range(1, minutes + 1):
            if minute - 1 == quits_at:
                is_polite = random.random() < 0.5
                yield from range(1 if is_polite else 40)
                return submission.update(status="RETURNED" if is_polite else "TIMED-OUT")
            yield
            done = trial["total"] * minute // minutes
            while trial and trial["position"] <= done:
                trial = person.answer(trial["position"], choose(trial, is_careless)).json["next"]
        person.post("/survey")
        prolific.hand_in(submission, code_in(person.page()))

    while True:
        if not (at_work or (prolific.studies and prolific.open_places > 0)):
            if "No more places are needed" in recruit(site, "--yes"):
                return rounds
            rounds += 1
        arrivals = min(prolific.open_places, random.randint(0, 2 * arrivals_a_minute))
        at_work += [visit(*prolific.join()) for _ in range(arrivals)]
        at_work = [person for person in at_work if next(person, "gone") != "gone"]
        site.wait(minutes=1)
