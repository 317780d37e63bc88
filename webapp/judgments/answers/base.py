"""What a type of answer must be able to do."""

from abc import ABC, abstractmethod
from typing import Annotated, Any, ClassVar, Literal

import pydantic

from webapp.judgments.bonus import Given
from webapp.judgments.trial_keys import Trial
from webapp.studyfile.frozen import FrozenStudy
from webapp.timeline.log import Row
from webapp.timeline.responses import TrialResponse
from webapp.timeline.screens import Field, Values

Milliseconds = Annotated[float, pydantic.Field(ge=0)]


class Answer(TrialResponse):
    """What the page posts. A type of answer reads its own fields, and ignores the rest."""

    answer: Literal["yes", "no"] | None = None
    probability: Annotated[float, pydantic.Field(ge=0, le=1)] | None = None
    rt_ms: Milliseconds | None = None
    hidden_ms: Milliseconds | None = None


class AnswerType(ABC):
    """Its controls are in `templates/answers/NAME.html`, and the word `how_NAME` explains them."""

    description: ClassVar[str]  # for the researcher

    def __init__(self, study: FrozenStudy, rules: Trial) -> None:
        self.study = study
        self.rules = rules

    @abstractmethod
    def fields(self, question: str) -> list[Field]: ...

    @abstractmethod
    def filled_in(self, values: Values) -> dict[str, Any]:
        """The fields of an `Answer`, from values for `fields`."""

    @abstractmethod
    def parse(self, answer: Answer) -> Given:
        """Raise `Unfit` unless it is a whole answer of this type."""

    @abstractmethod
    def worded(self, given: Given) -> str:
        """An answer as its giver reads it."""

    @abstractmethod
    def simulate(self, belief: float) -> dict[str, Any]:
        """The fields of an `Answer`, from a simulated person's log odds of yes."""

    def columns(self, given: Given, outcome: bool) -> Row:
        """This type's part of a row of `answers`."""
        return {"answer": int(given.answer), "probability": given.probability, "outcome": int(outcome)}

    def stored(self, row: Row) -> Given:
        return Given(bool(row["answer"]), row["probability"])

    def is_right(self, given: Given, outcome: bool) -> bool:
        return given.answer == outcome

    def verdict(self, given: Given, outcome: bool) -> str:
        return self.study.say("correct" if self.is_right(given, outcome) else "incorrect")

    def reminders(self, given: Given) -> list[str]:
        """Lines of feedback that repeat the answer, where the page's buttons do not show it."""
        return []

    def for_script(self, given: Given) -> dict[str, Any]:
        """What the page needs to show an answer as chosen."""
        return {"answer": yes_or_no(given.answer), "probability": given.probability}


def yes_or_no(says_yes: bool) -> str:
    return "yes" if says_yes else "no"
