"""The steps that every kind of study has around its trials: instructions, the survey and the debrief."""

from collections.abc import Sequence

from webapp.questions.debrief import Debrief
from webapp.questions.instructions import Instructions
from webapp.questions.survey import Survey
from webapp.studyfile.questions import AFTER_CONSENT
from webapp.studyfile.spec import StudySpec
from webapp.timeline.steps import Step


def around(trials: Sequence[Step], spec: StudySpec, condition: str = "", *, instructions: bool = True) -> list[Step]:
    """A whole timeline, from its steps of trials. Phases bring their own instructions."""
    opening: list[Step] = [Survey(after=AFTER_CONSENT)] if spec.questions(condition, after=AFTER_CONSENT) else []
    if instructions:
        opening.append(Instructions())
    survey = [Survey()] if spec.questions(condition, after=None) else []
    return [*opening, *trials, *survey, Debrief()]
