"""Yes or no, and what the types of answer that come to a yes or a no share."""

from typing import Any

from webapp.judgments.answers.base import Answer, AnswerType, Key, first_value
from webapp.judgments.bonus import Given, Value
from webapp.judgments.judge import CERTAIN, SimulatedJudge
from webapp.timeline.log import Row
from webapp.timeline.responses import Unfit
from webapp.timeline.screens import Field, Option, Values


def yes_or_no(says_yes: Value) -> str:
    return "yes" if says_yes else "no"


class Binary(AnswerType[float]):
    """A simulated belief is the log odds of yes."""

    def worded_value(self, value: Value) -> str:
        return self.study.say(yes_or_no(value))

    def columns(self, given: Given | None, outcome: Value | None, advice: Given | None) -> Row:
        row: Row = {"outcome": None if outcome is None else int(outcome)}
        if given:
            row["answer"] = int(given.answer)
            row["probability"] = given.probability
        if advice:
            row["advice"] = advice.probability
        return row

    def stored(self, row: Row) -> Given:
        return Given(bool(row["answer"]), row["probability"])

    def for_script(self, given: Given) -> dict[str, Any]:
        return {"answer": yes_or_no(given.answer), "probability": given.probability}

    def invented(self, chance: float) -> Value:
        return chance < 0.5

    def believe(self, judge: SimulatedJudge, key: Key) -> float:
        if key.is_catch:
            return CERTAIN if judge.at_catch(bool(key.outcome), [True, False]) else -CERTAIN
        return judge.belief_in_case(key.case_id, None if key.outcome is None else bool(key.outcome))

    def persuade(self, belief: float, advice: Given, pull: float) -> float:
        return belief + pull if advice.answer else belief - pull


class YesNo(Binary):
    description = "yes or no"
    exported_as = "yes_no"
    template = "answers/yes_no.html"
    how = "how_yes_no"

    def fields(self, question: str) -> list[Field]:
        options = [Option(value, self.study.say(value)) for value in ("yes", "no")]
        return [Field("answer", "choice", question, options, required=True)]

    def filled_in(self, values: Values) -> dict[str, Any]:
        return {"answer": first_value(values, "answer")}

    def parse(self, answer: Answer) -> Given:
        if answer.answer is None:
            raise Unfit('answer: Give "yes" or "no".', ["answer"])
        return Given(answer.answer == "yes")

    def nearest(self, advice: Given) -> Given:
        return Given(advice.answer)

    def simulate(self, belief: float) -> dict[str, Any]:
        return {"answer": yes_or_no(belief > 0)}


ANSWER_TYPE = YesNo
