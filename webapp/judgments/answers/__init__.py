"""The types of answer, by the name that a study file's `answer` gives. Each is one module here."""

from typing import Any

from webapp.judgments.answers.base import AnswerType
from webapp.judgments.answers.both import Both
from webapp.judgments.answers.choice import Choice
from webapp.judgments.answers.number import Number
from webapp.judgments.answers.probability import Probability
from webapp.judgments.answers.rating import Rating
from webapp.judgments.answers.yes_no import YesNo

ANSWER_TYPES: dict[str, type[AnswerType[Any]]] = {
    "yes_no": YesNo,
    "probability": Probability,
    "both": Both,
    "number": Number,
    "rating": Rating,
    "choice": Choice,
}
