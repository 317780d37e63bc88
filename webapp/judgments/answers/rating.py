"""A whole number from `low` to `high`, chosen from a row of points. It is stored and exported as a number."""

from collections.abc import Iterator
from math import floor

from webapp.judgments.answers.base import Answer, AnswerKeys
from webapp.judgments.answers.number import Number
from webapp.judgments.bonus import Given
from webapp.studyfile.questions import MAX_SCALE_POINTS
from webapp.timeline.responses import Unfit
from webapp.timeline.screens import Field, plain_options


class Rating(Number):
    description = "a rating"
    template = "answers/rating.html"
    how = "how_rating"
    keys = ("low", "high", "low_label", "high_label")
    is_whole = True

    @classmethod
    def problems(cls, rules: AnswerKeys) -> Iterator[tuple[str, str]]:
        yield from super().problems(rules)
        if rules.low is None or rules.high is None or rules.low >= rules.high:
            return
        if rules.low % 1 or rules.high % 1 or rules.high - rules.low >= MAX_SCALE_POINTS:
            apart = MAX_SCALE_POINTS - 1
            yield "high", f'A rating needs whole numbers, at most {apart} apart. Change them, or set answer = "number".'

    @property
    def points(self) -> list[str]:
        return [str(point) for point in range(int(self.low), int(self.high) + 1)]

    def fields(self, question: str) -> list[Field]:
        field = Field(
            "number",
            "scale",
            question,
            plain_options(self.points),
            required=True,
            low=int(self.low),
            high=int(self.high),
            low_label=self.rules.low_label,
            high_label=self.rules.high_label,
        )
        return [field]

    def parse(self, answer: Answer) -> Given:
        if answer.number is None or answer.number not in self.points:
            raise Unfit(f"number: Give a whole number from {self.low:g} to {self.high:g}.", ["number"])
        return Given(float(answer.number))

    def nearest(self, advice: Given) -> Given:
        return super().nearest(Given(floor(float(advice.answer) + 0.5)))


ANSWER_TYPE = Rating
