"""Yes or no, and a probability. The yes or no is what is graded."""

from typing import Any

from webapp.judgments.answers.base import Answer, AnswerType
from webapp.judgments.answers.probability import Probability
from webapp.judgments.answers.yes_no import YesNo
from webapp.judgments.bonus import Given
from webapp.judgments.trial_keys import Trial
from webapp.studyfile.frozen import FrozenStudy
from webapp.timeline.screens import Field, Values


class Both(AnswerType):
    description = "yes or no, and a probability"

    def __init__(self, study: FrozenStudy, rules: Trial) -> None:
        super().__init__(study, rules)
        self._yes_no = YesNo(study, rules)
        self._probability = Probability(study, rules)

    def fields(self, question: str) -> list[Field]:
        return self._probability.fields(question) + self._yes_no.fields(question)

    def filled_in(self, values: Values) -> dict[str, Any]:
        return self._yes_no.filled_in(values) | self._probability.filled_in(values)

    def parse(self, answer: Answer) -> Given:
        return Given(self._yes_no.parse(answer).answer, self._probability.parse(answer).probability)

    def worded(self, given: Given) -> str:
        return f"{self._yes_no.worded(given)}, {self._probability.worded(given)}"

    def simulate(self, belief: float) -> dict[str, Any]:
        return self._yes_no.simulate(belief) | self._probability.simulate(belief)

    def reminders(self, given: Given) -> list[str]:
        return [self.study.say("scale_you_said", answer=self.worded(given))]
