"""Recruit and pay on the stand-in for Prolific, as a researcher and participants do."""

import re
import threading
from contextlib import suppress
from functools import cache
from random import Random

from werkzeug.serving import make_server

from analysis.errors import InputError
from tests.support.prolific import Quiet
from tests.support.site import Person
from tests.support.studies import right_answer
from webapp import clock
from webapp.commands import pay_dialogue
from webapp.database import read
from webapp.participants.seats import cell_counts
from webapp.pay.totals import totals

PAY_CALL = "/pay/$"


@cache
def _server():
    server = make_server("127.0.0.1", 0, None, threaded=True, request_handler=Quiet)
    threading.Thread(target=server.serve_forever, daemon=True).start()
    return server


def serve(site):
    """The public address, which is on this machine. It serves whichever site was named last."""
    _server().app = site.app
    return f"http://127.0.0.1:{_server().port}"


def recruit(site, *options, **how):
    return site.run("recruit", site.name, "--url", serve(site), *options, **how)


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


def run_recruitment(site, prolific, *, seed, choose, drop_out=0.2, careless=0.13, slow=0.05, arrivals_a_minute=12):
    """Fill a study with people who overlap in time, running `recruit` each half hour if no place is open.

    `choose(trial, is_careless)` gives an answer. A slow reader falls silent once, for 3 to 15 minutes. Of those who
    drop out, a third return at once, a third withdraw and return up to two hours later, and a third time out.
    Returns how many times places were bought.
    """
    random = Random(seed)
    prolific.seconds_now = lambda: (clock.system_ms() + site.skew) / 1000

    def wait(minutes):
        yield from range(minutes)

    def leave_by_code(submission, page):
        prolific.hand_in(submission, code_in(page))
        yield from wait(random.randint(1, 120))
        submission["status"] = "RETURNED"

    def drop(submission, person):
        how = random.choice(["return", "withdraw", "time out"])
        if how == "withdraw":
            person.post("/withdraw")
            yield from leave_by_code(submission, person.page())
        else:
            yield from wait(1 if how == "return" else 40)
            submission["status"] = "RETURNED" if how == "return" else "TIMED-OUT"

    def visit(submission, link):
        reply = site.consent(link)
        while reply.status_code == 202:
            yield
            reply = site.consent(link)
        if reply.status_code != 303:
            yield from leave_by_code(submission, reply.text)
            return
        person = Person(site.client(), reply.location)
        is_careless = random.random() < careless
        minutes = random.randint(7, 13)
        quits_at = random.randrange(minutes - 1) if random.random() < drop_out else None
        pauses_at = random.randrange(minutes - 1) if random.random() < slow else None
        trial = person.trial()
        for minute in range(minutes):
            if minute == quits_at:
                yield from drop(submission, person)
                return
            yield from wait(random.randint(3, 15) if minute == pauses_at else 1)
            while trial and trial["position"] <= trial["total"] * (minute + 1) // minutes:
                trial = person.answer(trial["position"], choose(trial, is_careless)).json["next"]
        person.post("/survey")
        prolific.hand_in(submission, code_in(person.page()))

    visits = []
    purchases = 0
    for minute in range(7 * 24 * 60):
        is_idle = not prolific.studies or prolific.open_places <= 0
        if is_idle and minute % 30 == 0:
            output = recruit(site, "--yes")
            purchases += "Published" in output or "Added" in output
        if not visits and all(cell.valid >= cell.target for cell in counts(site)):
            return purchases
        arrivals = min(prolific.open_places, random.randint(0, 2 * arrivals_a_minute))
        visits += [visit(*prolific.join()) for _ in range(arrivals)]
        visits = [person for person in visits if next(person, "gone") != "gone"]
        site.wait(minutes=1)
    raise AssertionError("The study did not fill within a week.")
