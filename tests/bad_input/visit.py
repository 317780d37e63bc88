"""One person's visit, in which every route has a well-formed request that can be sent at any time."""

import re
from urllib.parse import parse_qsl, urlsplit

from tests.bad_input import rules
from tests.bad_input.spoiling import Request
from tests.battery.studies import good_presses
from tests.support.dashboard import csrf_in
from webapp.battery.tables import trials
from webapp.database import read
from webapp.judgments.tables import answers
from webapp.participants import records
from webapp.participants.sittings import sitting_of
from webapp.recruiters import RECRUITERS
from webapp.studies.timelines import read_timeline

SECRET = "a-secret-of-some-length"
SURVEY = {"one": "A", "many": "B", "scale": "2", "number": "2.5", "text": "Fine"}
MONEY = {"recruiter": "prolific", "limit": "3", "listing": "abc", "outcome": "paid"}
SEARCH = {"q": "p1", "condition": "plain", "standing": "valid", "exclusion": "", "flag": "any", "page": "1"}


def routes(app):
    return [
        (rule, method) for rule in app.url_map.iter_rules() for method in sorted(rule.methods - {"HEAD", "OPTIONS"})
    ]


def query_of(link):
    return dict(parse_qsl(urlsplit(link).query))


class Visit:
    def __init__(self, site, recruiter, researcher):
        self.site, self.study, self.recruiter = site, site.study, recruiter
        self.browser, self.researcher = site.app.test_client(), researcher
        self.csrf = csrf_in(researcher.get("/dashboard/studies").text)
        self.code = f"W{next(site.numbers)}"
        self.supervisor = RECRUITERS["kiosk"].link(self.study, "")
        if recruiter == "kiosk":
            self.link = self.browser.post(self.supervisor, data={"code": self.code}).location
        else:
            links = {"prolific": site.prolific_link(), "mturk": site.mturk_link(self.code)}
            self.link = links.get(recruiter) or f"{site.open_link()}&id={self.code}"
        token = self.browser.post(self.link, data={"consent": "yes"}).location.rpartition("/")[2]
        self.table = trials if self.study.frozen.spec.kind == "battery" else answers
        with read() as connection:
            self.person, self.rows = rules.stored(site, records.by_token(connection, token).id, self.table)

    def onward(self):
        """The request that the person's page would send next."""
        views = {"instructions": "start", "trials": "answer", "task": "report", "survey": "survey", "debrief": "due"}
        step = read_timeline(self.person.timeline).steps[self.person.step_index]
        has_left = self.person.status in ("withdrawn", "screened_out")
        endpoint = "steps.due" if has_left else f"steps.{views[step.kind]}"
        return self.request(*next(route for route in routes(self.site.app) if route[0].endpoint == endpoint))

    def request(self, rule, method, shift=0):
        """`shift` makes it a request for an earlier or a later trial."""
        position = self.person.answered + 1 + shift
        known = {"token": self.person.token, "name": self.study.name, "recruiter": self.recruiter}
        known |= {"position": position, "filename": "style.css", "code": records.code(self.person.id)}
        if rule.endpoint == "steps.image":
            known["name"] = position
        pattern = re.sub(r"<(?:[^>]*:)?(\w+)>", r"{\1}", rule.rule)
        request = Request(method, pattern, {name: known.get(name, "1") for name in sorted(rule.arguments)})
        match rule.endpoint.split("."):
            case ["entry", _]:
                request.query, request.form = query_of(self.link), {"consent": "yes", "visit": "0" * 32}
            case ["kiosk", _]:
                request.query, request.form = query_of(self.supervisor), {"code": self.code, "resume": "1"}
            case ["steps", "start"]:
                request.form = {"check-1": "A", "failed": str(self.person.failed_checks)}
            case ["steps", "survey"]:
                request.form = dict(SURVEY)
            case ["steps", "answer"]:
                stage = 1 + any(row.position == position for row in self.rows) * (shift == 0)
                request.json = {"position": position, "stage": stage, "answer": "no" if shift else "yes"}
                request.json |= {"probability": 0.7, "rt_ms": 5200, "hidden_ms": 0, "automated": False}
            case ["steps", "report"]:
                request.json = {"trials": [self._report() | {"position": position}], "automated": False}
            case ["login", _]:
                request.query, request.form = {"code": "spent"}, {"secret": SECRET, "csrf": self.csrf}
            case _ if rule.rule.startswith("/dashboard"):
                request.query = dict(SEARCH) if rule.endpoint.startswith("people.") else {}
                request.form = {"csrf": self.csrf, "state": "open", "condition": self.person.condition, **MONEY}
                request.form |= {"targets": records.code(self.person.id), "worker": self.code, "reason": "Careless"}
        return request

    def _report(self):
        if self.table is not trials or self.person.status != "started":
            return {"task": "flanker", "presses": []}
        with self.site.app.test_request_context(), read() as connection:
            sitting = sitting_of(connection, records.by_token(connection, self.person.token))
            sitting.progress.step_index = sitting.timeline.index_at(sitting.position)
            due = sitting.step.screen(sitting).for_script()
        presses = good_presses(due)
        times = dict.fromkeys(("rt_ms", "duration_ms"), 450 if presses else None)
        return {"task": due["task"], "presses": presses, **times, "input": "key", "hidden_ms": None, "resumed": False}

    def send(self, request, *, signed_in=False):
        reply = request.send(self.researcher if signed_in else self.browser)
        assert reply.status_code < 500, request
        rules.check_policy(reply)
        before = self.rows
        self.person, self.rows = rules.stored(self.site, self.person.id, self.table)
        assert self.rows == [] if self.person.status == "withdrawn" else self.rows[: len(before)] == before
        assert reply.status_code < 400 or self.rows == before, "a refused request stores no answer"
        if not request.pattern.startswith("/dashboard"):
            rules.check_nothing_is_early(reply, self.study, self.person, self.rows)
        return reply
