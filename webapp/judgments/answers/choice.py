"""One of several options, which may differ from case to case."""

from collections.abc import Iterator
from typing import Any

from webapp.judgments.answers.base import Answer, AnswerKeys, AnswerType, Key, first_value
from webapp.judgments.bonus import Given, Value
from webapp.judgments.judge import CERTAIN, SimulatedJudge
from webapp.timeline.log import Row
from webapp.timeline.responses import Unfit
from webapp.timeline.screens import Field, Values, plain_options

Leanings = dict[str, float]


class Choice(AnswerType[Leanings]):
    """A simulated belief is a leaning toward each option."""

    description = "a choice"
    exported_as = "choice"
    template = "answers/choice.html"
    how = "how_choice"
    keys = ("options",)

    @classmethod
    def problems(cls, rules: AnswerKeys) -> Iterator[tuple[str, str]]:
        if len(rules.options) < 2:
            yield "options", 'A choice needs two or more options. Add options = ["First", "Second"].'

    def fields(self, question: str) -> list[Field]:
        return [Field("choice", "choice", question, plain_options(self.options), required=True)]

    def filled_in(self, values: Values) -> dict[str, Any]:
        return {"choice": first_value(values, "choice")}

    def parse(self, answer: Answer) -> Given:
        if answer.choice is None or answer.choice not in self.options:
            raise Unfit("choice: Give the text of one of this trial's options.", ["choice"])
        return Given(answer.choice)

    def columns(self, given: Given | None, outcome: Value | None, advice: Given | None) -> Row:
        return {
            "answer_choice": given.answer if given else None,
            "outcome_choice": outcome,
            "advice_choice": advice.answer if advice else None,
        }

    def stored(self, row: Row) -> Given:
        return Given(row["answer_choice"])

    def for_script(self, given: Given) -> dict[str, Any]:
        return {"choice": given.answer}

    def worded_value(self, value: Value) -> str:
        return str(value)

    def details(self, given: Given, outcome: Value) -> list[str]:
        return [] if given.answer == outcome else [self.what_happened(outcome)]

    def invented(self, chance: float) -> Value:
        return self.options[int(chance * len(self.options))]

    def believe(self, judge: SimulatedJudge, key: Key) -> Leanings:
        if key.is_catch:
            chosen = judge.at_catch(str(key.outcome), self.options)
            return {option: CERTAIN if option == chosen else 0 for option in self.options}
        return {
            option: judge.belief_in_case(f"{key.case_id}:{place}", option == key.outcome)
            for place, option in enumerate(self.options)
        }

    def persuade(self, belief: Leanings, advice: Given, pull: float) -> Leanings:
        return {option: leaning + (pull if option == advice.answer else -pull) for option, leaning in belief.items()}

    def simulate(self, belief: Leanings) -> dict[str, Any]:
        return {"choice": max(belief, key=belief.__getitem__)}


ANSWER_TYPE = Choice
