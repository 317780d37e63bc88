"""Render a participant's page in the study's own words."""

from typing import Any

from flask import render_template

from webapp.participants.records import Participant
from webapp.recruiters.base import WayOut
from webapp.studies.store import Study
from webapp.studyfile.frozen import FrozenStudy
from webapp.words import Words


class Refusal(Exception):
    """A polite no. The page shows the words `<topic>_title` and `<topic>_text`."""

    def __init__(self, topic: str, study: Study, status: int = 200) -> None:
        super().__init__(topic)
        self.topic, self.study, self.status = topic, study, status
        self.way_out: WayOut | None = None


def page(template: str, frozen: FrozenStudy | None, participant: Participant | None = None, **values: Any) -> str:
    values.setdefault("is_test", bool(participant and participant.is_test))
    return render_template(
        template, frozen=frozen, say=frozen.say if frozen else Words(), participant=participant, **values
    )


def notice(topic: str, study: Study | None = None, way_out: WayOut | None = None) -> str:
    return page("notice.html", study.frozen if study else None, topic=topic, way_out=way_out)
