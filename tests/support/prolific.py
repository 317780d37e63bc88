"""A stand-in for Prolific on this machine, with its faults. For a rehearsal: python -m tests.support.prolific"""

import argparse
import re
import secrets
import socket
import threading
from contextlib import suppress
from dataclasses import dataclass
from decimal import Decimal
from math import sqrt

from flask import Flask, abort, jsonify, redirect, request
from werkzeug.serving import WSGIRequestHandler, make_server

TOKEN = "stand-in-token"
FEE = 1 / 3
REQUIRED = {"name", "description", "external_study_url", "prolific_id_option", "total_available_places"}
REQUIRED |= {"estimated_completion_time", "reward"}
MOVES = {("UNPUBLISHED", "PUBLISH"): "ACTIVE", ("ACTIVE", "PAUSE"): "PAUSED", ("PAUSED", "START"): "ACTIVE"}
TAKES_A_PLACE = ("RESERVED", "ACTIVE", "AWAITING REVIEW", "APPROVED", "PARTIALLY APPROVED")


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


class Prolific:
    def __init__(self, port=0):
        self.reset()
        self.lock = threading.RLock()
        app = Flask("prolific")
        for rule, view in {
            "GET /studies/": lambda: self._page(list(self.studies.values())),
            "POST /studies/": self._create,
            "GET /studies/<key>/": lambda key: self._find(self.studies, key),
            "PATCH /studies/<key>/": self._change,
            "POST /studies/<key>/transition/": self._move,
            "GET /submissions/": self._list,
            "GET /submissions/<key>/": lambda key: self._find(self.submissions, key),
            "POST /submissions/<key>/transition/": self._approve,
            "POST /submissions/bonus-payments/": self._set_up,
            "POST /bulk-bonus-payments/<key>/pay/": self._pay,
        }.items():
            method, path = rule.split()
            app.add_url_rule(f"/api/v1{path}", rule, self._with_faults(view), methods=[method])
        app.add_url_rule("/join", view_func=self._join_page)
        app.add_url_rule("/submissions/complete", view_func=self._complete_page)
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
        self.studies, self.submissions, self.bulks, self.faults, self.calls = {}, {}, {}, [], []
        self.in_transit, self.is_slow_to_pay, self.quote_factor, self.currency = [], False, 1, "USD"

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
        taken = sum(submission["status"] in TAKES_A_PLACE for submission in self.submissions.values())
        return self.study["total_available_places"] - taken if self.study["status"] == "ACTIVE" else 0

    def join(self, worker=None, *, child=None):
        """A new submission, and the link that its participant follows."""
        submission = {"id": secrets.token_hex(12), "participant": worker or secrets.token_hex(12), "status": "ACTIVE"}
        submission |= {"study_id": child or self.study["id"], "entered_code": None, "bonus_payments": []}
        submission["parent_study_id"] = self.study["id"] if child else None
        with self.lock:
            self.submissions[submission["id"]] = submission
        link = self.study["external_study_url"]
        for name, key in (("PROLIFIC_PID", "participant"), ("STUDY_ID", "study_id"), ("SESSION_ID", "id")):
            link = link.replace(f"{{{{%{name}%}}}}", submission[key])
        return submission, link

    def hand_in(self, submission, code="NOCODE"):
        actions = [a["action"] for c in self.study["completion_codes"] if c["code"] == code for a in c["actions"]]
        submission.update(entered_code=code, status="RETURNED" if "REQUEST_RETURN" in actions else "AWAITING REVIEW")

    def land(self):
        """Bonuses show some minutes after the pay call."""
        with self.lock:
            while self.in_transit:
                submission, cents = self.in_transit.pop()
                submission["bonus_payments"].append(cents)

    # The API.

    def _with_faults(self, view):
        def run(**arguments):
            if (given := request.headers.get("Authorization")) != f"Token {TOKEN}":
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
        page, size = request.args.get("page", 1, int), min(100, request.args.get("page_size", 20, int))
        if page > 1 and (page - 1) * size >= len(rows):
            refuse(404, "Invalid page")
        more = f"{request.base_url}?page={page + 1}" if page * size < len(rows) else None
        return {"results": rows[(page - 1) * size : page * size], "_links": {"next": {"href": more}}}

    def _create(self):
        body = request.json
        if missing := REQUIRED - {key for key, value in body.items() if value}:
            refuse(400, {key: ["This field is required."] for key in sorted(missing)})
        minutes, codes = body["estimated_completion_time"], [code["code"] for code in body["completion_codes"]]
        if body.get("maximum_allowed_time", 1e9) < 2 + 2 * minutes + 2 * sqrt(minutes) or len(set(codes)) < len(codes):
            refuse(400, "The time allowed is too short, or a completion code is repeated.")
        study = {**body, "id": secrets.token_hex(12), "status": "UNPUBLISHED", "currency_code": self.currency}
        self.studies[study["id"]] = study
        return study, 201

    def _change(self, key):
        study, body = self._find(self.studies, key), request.json
        if study["status"] != "UNPUBLISHED" and (
            set(body) != {"total_available_places"} or body["total_available_places"] < study["total_available_places"]
        ):
            refuse(400, "A published study can only gain places.")
        self.studies[key].update(body)
        return self.studies[key]

    def _move(self, key):
        move = self._find(self.studies, key)["status"], request.json["action"]
        self.studies[key]["status"] = MOVES.get(move) or refuse(400, "This transition is not allowed.")
        return self.studies[key]

    def _list(self):
        study = self._find(self.studies, request.args["study"])["id"]
        return self._page(
            [
                {
                    "id": s["id"],
                    "participant_id": s["participant"],
                    "status": s["status"],
                    "study_code": s["entered_code"],
                }
                for s in self.submissions.values()
                if s["study_id"] == study
            ]
        )

    def _approve(self, key):
        if self._find(self.submissions, key)["status"] not in ("AWAITING REVIEW", "APPROVED"):
            refuse(400, "The submission is not awaiting review.")
        self.submissions[key]["status"] = {"APPROVE": "APPROVED", "REJECT": "REJECTED"}[request.json["action"]]
        return self.submissions[key]

    def _set_up(self):
        study, rows = request.json["study_id"], []
        theirs = {s[k]: s for s in self.submissions.values() if s["study_id"] == study for k in ("id", "participant")}
        for line in request.json["csv_bonuses"].split("\n"):
            who, amount = line.split(",")
            if who not in theirs or Decimal(amount) <= 0:
                refuse(400, {"csv_bonuses": [f"{who} is not in the study, or has no amount."]})
            rows.append((theirs[who], int(Decimal(amount) * 100 * self.quote_factor)))
        self.bulks[key := secrets.token_hex(12)] = rows
        amount = float(sum(cents for _, cents in rows))
        sums = {"amount": amount, "fees": amount * FEE, "vat": 0.0, "total_amount": amount * (1 + FEE)}
        return {"id": key, "study": study, **sums}, 201

    def _pay(self, key):
        self.in_transit += self.bulks[key]  # again on every call
        if not self.is_slow_to_pay:
            self.land()
        return "", 202

    # The two pages of a rehearsal.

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
        return f"Your submission is now {submission['status']}. <a href='/join'>Join as someone else</a>"


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--port", type=int, default=8100)
    with Prolific(parser.parse_args().port) as stand_in:
        print("export", *(f"{name}={value}" for name, value in stand_in.environment.items()))
        print(f"Take part at {stand_in.url}/join. Press Ctrl+C to stop.", flush=True)
        with suppress(KeyboardInterrupt):
            threading.Event().wait()
