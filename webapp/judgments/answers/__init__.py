"""The types of answer, by the name that a study file's `answer` gives. Each is one module here."""

from webapp.judgments.answers.base import AnswerType
from webapp.judgments.answers.both import Both
from webapp.judgments.answers.probability import Probability
from webapp.judgments.answers.yes_no import YesNo

ANSWER_TYPES: dict[str, type[AnswerType]] = {"yes_no": YesNo, "probability": Probability, "both": Both}
