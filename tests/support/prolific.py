"""A stand-in for Prolific on this machine, with its faults. For a rehearsal: python -m tests.support.prolific"""

import argparse
import re
import secrets
import socket
import threading
import time
from contextlib import suppress
from dataclasses import dataclass
from datetime import UTC, datetime
from decimal import Decimal
from math import sqrt

from flask import Flask, abort, jsonify, redirect, request
from werkzeug.serving import WSGIRequestHandler, make_server

TOKEN = "stand-in-token"
REQUIRED = {"name", "description", "external_study_url", "prolific_id_option", "total_available_places"}
REQUIRED |= {"estimated_completion_time", "reward"}
CHANGEABLE_ONCE_PUBLISHED = {"internal_name", "total_available_places", "submissions_config"}
DESCRIPTION_TAGS = {"b", "i", "em", "strong", "s", "u", "h1", "h2", "ol", "ul", "li", "p"}
LISTED_FIELDS = ("id", "name", "internal_name", "status", "total_available_places", "reward")  # not the link
MOVES = {
    ("UNPUBLISHED", "PUBLISH"): "ACTIVE",
    ("UNPUBLISHED", "SCHEDULE_PUBLISH"): "SCHEDULED",
    ("SCHEDULED", "CANCEL_PUBLISH"): "UNPUBLISHED",
    ("ACTIVE", "PAUSE"): "PAUSED",
    ("ACTIVE", "STOP"): "COMPLETED",
    ("PAUSED", "START"): "ACTIVE",
    ("PAUSED", "STOP"): "COMPLETED",
    ("AWAITING REVIEW", "START"): "ACTIVE",
}
AT_WORK = ("RESERVED", "ACTIVE")
REVIEWED = ("APPROVED", "PARTIALLY APPROVED")
HANDED_IN = ("AWAITING REVIEW", *REVIEWED)


@dataclass
class Fault:
    """`how` is a status, "hang", "drop" or a function to call. With `after`, the call takes effect first."""

    pattern: str
    how: object
    after: bool
    times: int


class Quiet(WSGIRequestHandler):
    def log(self, *_):
        pass


def refuse(status, detail):
    error = {"status": status, "error_code": 140001, "title": "The request failed", "detail": detail}
    reply = jsonify(error if request.path.endswith("/submissions/") else {"error": error})
    reply.status_code = status
    abort(reply)


def supported(description):
    """Other tags are stripped."""
    return re.sub(r"</?(\w+)[^>]*>", lambda tag: tag[0] if tag[1] in DESCRIPTION_TAGS else "", description)


class Prolific:
    def __init__(self, port=0):
        self.reset()
        self.lock = threading.RLock()
        app = Flask("prolific")
        for rule, view in {
            "GET /studies/": self._list_studies,
            "POST /studies/": self._create,
            "GET /studies/<key>/": lambda key: self._find(self.studies, key),
            "PATCH /studies/<key>/": self._change,
            "POST /studies/<key>/transition/": self._move,
            "GET /submissions/": self._list,
            "GET /submissions/<key>/": lambda key: self._find(self.submissions, key),
            "POST /submissions/<key>/transition/": self._approve,
            "POST /submissions/bonus-payments/": self._set_up,
            "POST /bulk-bonus-payments/<key>/pay/": self._pay,
            "POST /study-cost-calculator/": self._calculate,
            "GET /projects/<key>/": lambda key: {"id": key, "title": "A project", "workspace": "workspace"},
            "GET /workspaces/workspace/balance/": self._balance,
        }.items():
            method, path = rule.split()
            app.add_url_rule(f"/api/v1{path}", rule, self._with_faults(view), methods=[method])
        app.add_url_rule("/join", view_func=self._join_page)
        app.add_url_rule("/submissions/complete", view_func=self._complete_page)
        app.add_url_rule("/return", view_func=self._return_page)
        self.server = make_server("127.0.0.1", port, app, threaded=True, request_handler=Quiet)
        self.url = f"http://127.0.0.1:{self.server.port}"
        self.environment = {
            "PROLIFIC_API_URL": f"{self.url}/api/v1",
            "PROLIFIC_APP_URL": self.url,
            "PROLIFIC_API_TOKEN": TOKEN,
        }

    def __enter__(self):
        threading.Thread(target=self.server.serve_forever, args=[0.02], daemon=True).start()
        return self

    def __exit__(self, *_):
        self.server.shutdown()

    def reset(self):
        self.studies = {}
        self.submissions = {}
        self.bulks = {}
        self.faults = []
        self.calls = []
        self.in_transit = []
        self.is_slow_to_pay = False
        self.quote_factor = 1
        self.currency = "USD"
        self.fee = 1 / 3
        self.funds = 10_000_000
        self.seconds_now = time.time

    # What participants, time and bad luck do.

    def fail(self, pattern, how, *, after=False, times=1):
        self.faults.append(Fault(pattern, how, after, times))

    def count(self, pattern):
        return sum(bool(re.search(pattern, call)) for call in self.calls)

    @property
    def study(self):
        return list(self.studies.values())[-1]

    @property
    def open_places(self):
        """How many people the newest study would send now."""
        study = self.study
        if study["status"] != "ACTIVE":
            return 0
        at_work = self._number(study, AT_WORK)
        untaken = study["total_available_places"] - at_work - self._number(study, (*HANDED_IN, "UNKNOWN"))
        limit = study.get("submissions_config", {}).get("max_concurrent_submissions", -1)
        return untaken if limit == -1 else min(untaken, limit - at_work)

    def is_eligible(self, worker):
        """Whether the newest study's blocklists let this worker see it."""
        theirs = {s["study_id"] for s in self.submissions.values() if s["participant"] == worker}
        blocked = {f["filter_id"]: set(f.get("selected_values", ())) for f in self.study["filters"]}
        if worker in blocked.get("custom_blocklist", ()):
            return False
        return theirs.isdisjoint(blocked.get("previous_studies_blocklist", ()))

    def join(self, worker=None, *, child=None):
        """A new submission, and the link that its participant follows."""
        submission = {"id": secrets.token_hex(12), "participant": worker or secrets.token_hex(12), "status": "ACTIVE"}
        submission |= {"study_id": child or self.study["id"], "entered_code": None, "bonus_payments": []}
        submission["parent_study_id"] = self.study["id"] if child else None
        submission["return_requested"] = None
        with self.lock:
            self.submissions[submission["id"]] = submission
        link = self.study["external_study_url"]
        for name, key in (("PROLIFIC_PID", "participant"), ("STUDY_ID", "study_id"), ("SESSION_ID", "id")):
            link = link.replace(f"{{{{%{name}%}}}}", submission[key])
        return submission, link

    def hand_in(self, submission, code="NOCODE"):
        """A return code only asks. The submission holds its place until its participant returns it."""
        study = self._study_of(submission)
        actions = [a["action"] for c in study["completion_codes"] if c["code"] == code for a in c["actions"]]
        submission.update(entered_code=code, status="AWAITING REVIEW")
        if "REQUEST_RETURN" in actions:
            submission["return_requested"] = datetime.fromtimestamp(self.seconds_now(), UTC).isoformat()
        self._settle(study)

    def adjust(self, reward):
        """The remedy for underpaying. It raises the reward, also for those who were approved already."""
        self.study["reward"] = reward

    def received(self, submission):
        """All that its participant has been paid, in cents."""
        reward = self._study_of(submission)["reward"] if submission["status"] == "APPROVED" else 0
        return reward + sum(submission["bonus_payments"])

    def land(self):
        """Bonuses show some minutes after the pay call."""
        with self.lock:
            while self.in_transit:
                submission, cents = self.in_transit.pop()
                submission["bonus_payments"].append(cents)

    def _study_of(self, submission):
        return self.studies[submission["parent_study_id"] or submission["study_id"]]

    def _number(self, study, statuses):
        theirs = (s for s in self.submissions.values() if study["id"] in (s["study_id"], s["parent_study_id"]))
        return sum(submission["status"] in statuses for submission in theirs)

    def _settle(self, study):
        """A study stops by itself when its places are all handed in. A later return does not start it again."""
        places = study["total_available_places"]
        if study["status"] == "ACTIVE" and self._number(study, HANDED_IN) >= places:
            study["status"] = "AWAITING REVIEW"
        if study["status"] == "AWAITING REVIEW" and self._number(study, REVIEWED) >= places:
            study["status"] = "COMPLETED"

    # The API.

    def _with_faults(self, view):
        def run(**arguments):
            given = request.headers.get("Authorization")
            if given != f"Token {TOKEN}":
                refuse(401, f"Invalid credentials: {given}")
            call = f"{request.method} {request.path.removeprefix('/api/v1')}"
            with self.lock:
                self.calls.append(call)
                fault = next((f for f in self.faults if f.times and re.search(f.pattern, call)), None)
                if fault:
                    fault.times -= 1
                reply = view(**arguments) if not fault or fault.after else None
            if not fault:
                return reply
            if callable(fault.how):
                fault.how()
                with self.lock:
                    return reply if fault.after else view(**arguments)
            if fault.how == "hang":
                request.environ["werkzeug.socket"].recv(1)  # until the caller gives up
            elif fault.how == "drop":
                request.environ["werkzeug.socket"].shutdown(socket.SHUT_RDWR)
            elif fault.how < 500:
                refuse(fault.how, ["Not just now"])
            return "<html>Bad gateway</html>", fault.how if isinstance(fault.how, int) else 500

        return run

    def _find(self, things, key):
        return dict(things[key]) if key in things else refuse(404, "Not found")

    def _page(self, rows):
        page = request.args.get("page", 1, int)
        size = min(100, request.args.get("page_size", 20, int))
        if page > 1 and (page - 1) * size >= len(rows):
            refuse(404, "Invalid page")
        more = f"{request.base_url}?page={page + 1}" if page * size < len(rows) else None
        return {"results": rows[(page - 1) * size : page * size], "_links": {"next": {"href": more}}}

    def _list_studies(self):
        return {"results": [{field: study.get(field) for field in LISTED_FIELDS} for study in self.studies.values()]}

    def _check_draft(self, study):
        missing = sorted(key for key in REQUIRED if not study.get(key))
        if missing:
            refuse(400, {key: ["This field is required."] for key in missing})
        minutes = study["estimated_completion_time"]
        if study.get("maximum_allowed_time", 1e9) < 2 + 2 * minutes + 2 * sqrt(minutes):
            refuse(400, "The time allowed is too short.")
        codes = [code["code"] for code in study["completion_codes"]]
        if len(set(codes)) < len(codes):
            refuse(400, "A completion code is repeated.")
        if len(study.get("content_warnings", ())) > 1:
            refuse(400, "Only one content warning can be selected.")

    def _create(self):
        study = {"project": "firstproject", "filters": [], **request.json}
        self._check_draft(study)
        study.update(id=secrets.token_hex(12), status="UNPUBLISHED", description=supported(study["description"]))
        self.studies[study["id"]] = study
        return study, 201

    def _change(self, key):
        before = self._find(self.studies, key)
        after = {**before, **request.json}
        gained = after["total_available_places"] - before["total_available_places"]
        if before["status"] == "UNPUBLISHED":
            self._check_draft(after)
            after["description"] = supported(after["description"])
        elif gained < 0 or set(request.json) - CHANGEABLE_ONCE_PUBLISHED:
            refuse(400, "A published study can only gain places.")
        else:
            self._spend(gained * after["reward"])
        if gained and before["status"] == "COMPLETED":
            after["status"] = "ACTIVE"
        self.studies[key].update(after)
        return after

    def _move(self, key):
        move = self._find(self.studies, key)["status"], request.json["action"]
        if move not in MOVES:
            refuse(400, "This transition is not allowed.")
        study = self.studies[key]
        if request.json["action"] == "PUBLISH":
            self._spend(study["total_available_places"] * study["reward"])
        study["status"] = MOVES[move]
        self._settle(study)
        return study

    def _spend(self, cents):
        cost = round(cents * (1 + self.fee))
        if cost > self.funds:
            refuse(400, "Insufficient funds.")
        self.funds -= cost

    def _calculate(self):
        return {"total_cost": request.json["reward"] * request.json["total_available_places"] * (1 + self.fee)}

    def _balance(self):
        return {"currency_code": self.currency, "total_balance": self.funds, "available_balance": self.funds}

    def _list(self):
        study = self._find(self.studies, request.args["study"])["id"]
        return self._page(
            [
                {
                    "id": s["id"],
                    "participant_id": s["participant"],
                    "status": s["status"],
                    "study_code": s["entered_code"],
                    "return_requested": s["return_requested"],
                }
                for s in self.submissions.values()
                if s["study_id"] == study
            ]
        )

    def _approve(self, key):
        if self._find(self.submissions, key)["status"] not in ("AWAITING REVIEW", "APPROVED"):
            refuse(400, "The submission is not awaiting review.")
        self.submissions[key]["status"] = {"APPROVE": "APPROVED", "REJECT": "REJECTED"}[request.json["action"]]
        self._settle(self._study_of(self.submissions[key]))
        return self.submissions[key]

    def _set_up(self):
        study = request.json["study_id"]
        rows = []
        theirs = {s[k]: s for s in self.submissions.values() if s["study_id"] == study for k in ("id", "participant")}
        for line in request.json["csv_bonuses"].split("\n"):
            who, amount = line.split(",")
            if who not in theirs or Decimal(amount) <= 0:
                refuse(400, {"csv_bonuses": [f"{who} is not in the study, or has no amount."]})
            rows.append((theirs[who], int(Decimal(amount) * 100 * self.quote_factor)))
        key = secrets.token_hex(12)
        self.bulks[key] = rows
        amount = float(sum(cents for _, cents in rows))
        sums = {"amount": amount, "fees": amount * self.fee, "vat": 0.0, "total_amount": amount * (1 + self.fee)}
        return {"id": key, "study": study, **sums}, 201

    def _pay(self, key):
        self._spend(sum(cents for _, cents in self.bulks[key]))
        self.in_transit += self.bulks[key]  # again on every call
        if not self.is_slow_to_pay:
            self.land()
        return "", 202

    # The pages of a rehearsal.

    def _join_page(self):
        if not (self.studies and self.open_places > 0):
            return "No place is open. Run flask recruit first.", 409
        submission, link = self.join()
        reply = redirect(link)
        reply.set_cookie("submission", submission["id"])
        return reply

    def _complete_page(self):
        submission = self.submissions.get(request.cookies.get("submission")) or abort(404)
        self.hand_in(submission, request.args.get("cc", "NOCODE"))
        offer = "<a href='/return'>Return it, as asked</a>. " if submission["return_requested"] else ""
        return f"Your submission is now {submission['status']}. {offer}<a href='/join'>Join as someone else</a>"

    def _return_page(self):
        submission = self.submissions.get(request.cookies.get("submission")) or abort(404)
        submission["status"] = "RETURNED"
        return "Your submission is now RETURNED. <a href='/join'>Join as someone else</a>"


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--port", type=int, default=8100)
    with Prolific(parser.parse_args().port) as stand_in:
        print("export", *(f"{name}={value}" for name, value in stand_in.environment.items()))
        print(f"Take part at {stand_in.url}/join. Press Ctrl+C to stop.", flush=True)
        with suppress(KeyboardInterrupt):
            threading.Event().wait()
