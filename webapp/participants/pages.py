"""Render a participant's page in the study's own words."""

from hashlib import sha256
from typing import Any

from flask import render_template

from webapp.participants.records import Participant
from webapp.recruiters.base import Arrival, WayOut
from webapp.studies.store import Study
from webapp.studyfile.frozen import FrozenStudy
from webapp.timeline.steps import Sitting
from webapp.words import Words
from webapp.words.direction import direction


class Refusal(Exception):
    """A polite no. The page shows the words `<topic>_title` and `<topic>_text`."""

    def __init__(self, topic: str, study: Study, status: int = 200) -> None:
        super().__init__(topic)
        self.topic = topic
        self.study = study
        self.status = status
        self.way_out: WayOut | None = None


def page(template: str, frozen: FrozenStudy | None, participant: Participant | None = None, **values: Any) -> str:
    values.setdefault("is_test", bool(participant and participant.is_test))
    language = frozen.spec.language if frozen else "en"
    return render_template(
        template,
        frozen=frozen,
        say=frozen.say if frozen else Words(),
        language=language,
        direction=direction(language),
        participant=participant,
        **values,
    )


def consent_page(frozen: FrozenStudy, arrival: Arrival, visit: str, *, has_changed: bool = False) -> str:
    values = {"arrival": arrival, "visit": visit, "digest": terms_digest(frozen), "has_changed": has_changed}
    return page("consent.html", frozen, None, is_test=arrival.is_test, **values)


def terms_digest(frozen: FrozenStudy) -> str:
    """The consent form carries this, so that nobody joins under terms that they were not shown."""
    return sha256("\n".join([frozen.consent_html, *frozen.payment_terms()]).encode()).hexdigest()[:16]


def step_page(sitting: Sitting[Any], participant: Participant | None = None, **values: Any) -> str:
    """The page of the step that is due. A sitting in memory has no participant, and so no link to withdraw."""
    screen = sitting.step.screen(sitting)
    values |= {"screen": screen, "address": sitting.address, "is_test": sitting.is_test}
    return page(screen.template, sitting.worded, participant, **values)


def notice(topic: str, study: Study | None = None, way_out: WayOut | None = None) -> str:
    return page("notice.html", study.frozen if study else None, topic=topic, way_out=way_out)
