"""The steps that every kind of study has around its trials: instructions, the survey and the debrief."""

from collections.abc import Sequence

from webapp.questions.debrief import Debrief
from webapp.questions.instructions import Instructions
from webapp.questions.survey import Survey
from webapp.studyfile.spec import StudySpec
from webapp.timeline.steps import Step


def around(trials: Sequence[Step], spec: StudySpec) -> list[Step]:
    """A whole timeline, from its steps of trials."""
    survey = [Survey()] if spec.survey else []
    return [Instructions(), *trials, *survey, Debrief()]
