"""The participant's own pages, for a draft. They can be answered, and nothing counts."""

import re
from dataclasses import dataclass
from functools import cached_property
from typing import Any

from flask import Blueprint, Response, abort, g, jsonify, redirect, request, url_for
from flask.typing import ResponseReturnValue
from sqlalchemy import Row, insert, select

from webapp import clock
from webapp.battery.reports import Reports
from webapp.dashboard import access, login
from webapp.dashboard.new_study import draft_or_404
from webapp.database import read, write
from webapp.drafts import store
from webapp.drafts.checks import last_sound, verdict_on
from webapp.drafts.preview import CONSENT, Preview
from webapp.drafts.tables import preview_responses
from webapp.judgments.answers.base import Answer
from webapp.money import to_cents
from webapp.participants import engine
from webapp.participants.bodies import json_body
from webapp.participants.pages import consent_page, page, step_page
from webapp.questions.instructions import Start
from webapp.questions.survey import Replies
from webapp.recruiters.base import Arrival
from webapp.studies import images
from webapp.timeline import responses
from webapp.timeline.responses import Unfit
from webapp.timeline.steps import Feedback, Sitting

# As a participant's page, but only the dashboard may frame it.
POLICY = (
    "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; connect-src 'self'; base-uri 'none'; "
    "form-action 'self'; frame-ancestors 'self'"
)
ROUTES: dict[str, Any] = {"start": Start, "survey": Replies, "answers": Answer, "battery/trials": Reports}

bp = Blueprint(
    "preview", __name__, url_prefix=f"{login.PREFIX}/studies/<name>/preview/<condition>/<screen>/<int:case>/<visit>"
)


@dataclass
class Visit:
    """One go through a preview. Its responses are stored, and are taken again for each request."""

    draft: str
    id: str
    address: str
    preview: Preview

    @cached_property
    def taken(self) -> list[Row]:
        own = (preview_responses.c.draft == self.draft, preview_responses.c.visit == self.id)
        with read() as connection:
            return list(connection.execute(select(preview_responses).where(*own).order_by(preview_responses.c.id)))

    @cached_property
    def sitting(self) -> Sitting[Any]:
        sitting = self.preview.sitting()
        sitting.address = self.address
        sitting.progress.base_cents = to_cents(sitting.study.spec.pay.base)
        for row in self.taken:
            if row.route in ROUTES:
                sitting.now = row.sent_at
                engine.take(sitting, _each(ROUTES[row.route].model_validate_json(row.body)))
        sitting.now = clock.now()
        return sitting

    def take(self, route: str, body: Any) -> Feedback | None:
        feedback = engine.take(self.sitting, _each(body))
        self.note(route, body.model_dump_json(exclude_unset=True))
        return feedback

    def note(self, route: str, body: str = "") -> None:
        row = {"draft": self.draft, "visit": self.id, "route": route, "body": body, "sent_at": self.sitting.now}
        with write(may_erase=False) as connection:
            connection.execute(insert(preview_responses), row)


@bp.url_value_preprocessor
def _take_the_address(_endpoint: str | None, values: dict[str, Any] | None) -> None:
    assert values is not None
    g.chosen = {key: values.pop(key) for key in ("name", "condition", "screen", "case", "visit")}


@bp.before_request
def _open() -> ResponseReturnValue | None:
    """A participant's forms carry no token. A forged one could change only a preview whose random id it knew."""
    if not access.is_signed_in(request.cookies.get(login.COOKIE, "")):
        return redirect(url_for("login.form"), 303)
    chosen = g.chosen
    draft = draft_or_404(chosen["name"])
    if request.method == "POST":
        verdict_on(draft)  # a glance has not rendered the cases that follow
    sound = last_sound(draft.name)
    if sound is None or not re.fullmatch("[0-9a-f]{16}", chosen["visit"]):
        abort(404)
    preview = Preview(sound.study, condition=chosen["condition"], screen=chosen["screen"], case=chosen["case"])
    g.visit = Visit(chosen["name"], chosen["visit"], url_for("preview.due", **chosen), preview)
    return None


@bp.after_request
def _let_it_be_framed(response: Response) -> Response:
    response.headers.setdefault("Content-Security-Policy", POLICY)
    if response.mimetype == "text/html":
        script = f'<script src="{url_for("static", filename="editor/framed.js")}"></script></head>'
        response.set_data(response.get_data(as_text=True).replace("</head>", script, 1))
    return response


@bp.get("")
def due() -> ResponseReturnValue:
    visit: Visit = g.visit
    if visit.preview.screen == CONSENT and not visit.taken:
        return consent_page(visit.preview.study, Arrival(worker_id="preview"), visit="")
    if visit.sitting.has_left:
        return page("notice.html", visit.sitting.study, topic=visit.sitting.progress.status)
    return step_page(visit.sitting, unfit=())


@bp.post("")
def consent() -> ResponseReturnValue:
    if request.form.get("consent") == "yes":
        g.visit.note(CONSENT)
    return redirect(g.visit.address, 303)


@bp.post("/start", defaults={"route": "start"})
@bp.post("/survey", defaults={"route": "survey"})
def take_form(route: str) -> ResponseReturnValue:
    form = ROUTES[route](values=request.form.to_dict(flat=False), step_index=request.form.get("_step", type=int))
    try:
        g.visit.take(route, form)
    except Unfit as error:
        return step_page(g.visit.sitting, unfit=error.fields), 400
    return redirect(g.visit.address, 303)


@bp.post("/answers", defaults={"route": "answers"})
@bp.post("/battery/trials", defaults={"route": "battery/trials"})
def take_trials(route: str) -> ResponseReturnValue:
    visit: Visit = g.visit
    body = json_body(ROUTES[route])
    try:
        feedback = visit.take(route, body)
    except Unfit as error:
        return jsonify(error=str(error), unfit=sorted(error.fields)), 400
    except (engine.NotDue, engine.NoSuchTrials):
        return jsonify(error="That trial is not due."), 409
    sitting = visit.sitting
    goes_on = not sitting.has_left and engine.takes(sitting.step, _each(body)[-1])
    return jsonify(feedback=feedback, next=sitting.step.screen(sitting).for_script() if goes_on else None)


@bp.get("/image/<alias>")
def image(alias: str) -> ResponseReturnValue:
    visit: Visit = g.visit
    digest = engine.image(visit.sitting, alias) or abort(404)
    with read() as connection:
        content = store.file_by_digest(connection, visit.draft, digest)
        if content is None:
            return images.image_reply(connection, digest)
    media_type = visit.preview.study.images[digest].media_type
    return Response(content, content_type=media_type, headers={"Content-Security-Policy": images.POLICY})


def _each(body: Any) -> list[responses.Response]:
    return list(body.each()) if isinstance(body, Reports) else [body]
