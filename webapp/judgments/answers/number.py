"""An estimate, typed as a number between `low` and `high`."""

from collections.abc import Iterator
from decimal import Decimal
from typing import Any, ClassVar

from webapp.judgments.answers.base import Answer, AnswerKeys, AnswerType, Key, first_value
from webapp.judgments.bonus import Given, Value
from webapp.judgments.judge import SimulatedJudge
from webapp.studyfile.numbers import read_number
from webapp.timeline.log import Row
from webapp.timeline.responses import Unfit
from webapp.timeline.screens import Field, Values

WHOLE_FROM = 20  # over a range this wide, a simulated person gives whole numbers


class Number(AnswerType[float]):
    """A simulated belief is the estimate itself."""

    description = "a number"
    exported_as = "number"
    template = "answers/number.html"
    how = "how_number"
    keys: ClassVar[tuple[str, ...]] = ("low", "high", "unit")

    @classmethod
    def problems(cls, rules: AnswerKeys) -> Iterator[tuple[str, str]]:
        if rules.low is None or rules.high is None:
            missing = "low" if rules.low is None else "high"
            subject = cls.description.capitalize()
            yield missing, f"{subject} needs its range. Add both ends, such as low = 1 and high = 7."
        elif rules.low >= rules.high:
            yield "high", "high must be above low. Change one of them."

    @property
    def low(self) -> float:
        return self.rules.low or 0

    @property
    def high(self) -> float:
        return self.rules.high or 0

    @property
    def hint(self) -> str:
        return self.study.say("number_hint", low=self.worded_value(self.low), high=self.worded_value(self.high))

    def fields(self, question: str) -> list[Field]:
        label = f"{question} {self.hint}"
        return [Field("number", "number", label, required=True, low=self.low, high=self.high)]

    def filled_in(self, values: Values) -> dict[str, Any]:
        return {"number": first_value(values, "number")}

    def parse(self, answer: Answer) -> Given:
        number = read_number(answer.number or "", self.study.say("decimal_mark"))
        if number is None or not self.low <= number <= self.high:
            raise Unfit(f"number: Give a number from {self.low:.15g} to {self.high:.15g}.", ["number"])
        return Given(number)

    def nearest(self, advice: Given) -> Given:
        return Given(min(max(float(advice.answer), self.low), self.high))

    def columns(self, given: Given | None, outcome: Value | None, advice: Given | None) -> Row:
        return {
            "answer_number": given.answer if given else None,
            "outcome_number": outcome,
            "advice": advice.answer if advice else None,
        }

    def stored(self, row: Row) -> Given:
        return Given(row["answer_number"])

    def for_script(self, given: Given) -> dict[str, Any]:
        return {"number": self._written(given.answer)}

    def worded_value(self, value: Value) -> str:
        if not self.rules.unit:
            return self._written(value)
        return self.study.say("number_with_unit", number=self._written(value), unit=self.rules.unit)

    def verdict(self, given: Given, outcome: Value) -> str:
        """A number is not right or wrong, so say what happened."""
        return self.what_happened(outcome)

    def details(self, given: Given, outcome: Value) -> list[str]:
        error = abs(_exact(given.answer) - _exact(outcome))
        return [self.what_was_said(given), self.study.say("number_off_by", error=self.worded_value(float(error)))]

    def invented(self, chance: float) -> Value:
        return self.nearest(Given(self.low + round(chance, 2) * (self.high - self.low))).answer

    def believe(self, judge: SimulatedJudge, key: Key) -> float:
        truth = (self.low + self.high) / 2 if key.outcome is None else float(key.outcome)
        if key.is_catch:
            return judge.at_catch(truth, [truth, self.low, self.high])
        span = self.high - self.low
        estimate = truth + span * judge.error_in_case(key.case_id)
        return round(estimate) if span >= WHOLE_FROM else estimate

    def persuade(self, belief: float, advice: Given, pull: float) -> float:
        weight = pull / (1 + pull)
        return belief + weight * (float(advice.answer) - belief)

    def simulate(self, belief: float) -> dict[str, Any]:
        return self.for_script(self.nearest(Given(round(belief, 6))))

    def _written(self, value: Value) -> str:
        return self.study.number(_exact(value))


def _exact(value: Value) -> Decimal:
    """The number as it was written, without the last digits of a float, and without a minus on zero."""
    return Decimal(f"{float(value):.15g}") + 0


ANSWER_TYPE = Number
