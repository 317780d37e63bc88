"""Yes or no."""

from typing import Any

from webapp.judgments.answers.base import Answer, AnswerType, yes_or_no
from webapp.judgments.bonus import Given
from webapp.timeline.responses import Unfit
from webapp.timeline.screens import Field, Option, Values


class YesNo(AnswerType):
    description = "yes or no"

    def fields(self, question: str) -> list[Field]:
        options = [Option(value, self.study.say(value)) for value in ("yes", "no")]
        return [Field("answer", "choice", question, options, required=True)]

    def filled_in(self, values: Values) -> dict[str, Any]:
        return {"answer": next(iter(values.get("answer", [])), None)}

    def parse(self, answer: Answer) -> Given:
        if answer.answer is None:
            raise Unfit('answer: Give "yes" or "no".', ["answer"])
        return Given(answer.answer == "yes")

    def worded(self, given: Given) -> str:
        return self.study.say(yes_or_no(given.answer))

    def simulate(self, belief: float) -> dict[str, Any]:
        return {"answer": yes_or_no(belief > 0)}
