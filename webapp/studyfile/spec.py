"""The keys that every study file has."""

from decimal import Decimal
from typing import Annotated, Any, ClassVar, Literal

from pydantic import Field

from webapp.money import Amount
from webapp.studyfile.problems import Problems
from webapp.studyfile.questions import Check, SurveyQuestion
from webapp.studyfile.recruiting import Recruiting
from webapp.studyfile.section import Line, Name, Prose, Section

Noticed = Literal["translated", "copied", "pasted"]  # the flags that a page raises
Flag = Literal["fast", "one_answer", "away", "automated", "too_accurate", "translated", "copied", "pasted"]


class Pay(Section):
    base: Amount = Field(default=Decimal(0), title="Base pay", description="What everyone who finishes earns.")
    currency: Annotated[str, Field(pattern=r"^[A-Z]{3}$")] = Field(
        default="USD", description="Its code, such as USD or GBP."
    )
    budget: Annotated[Decimal, Field(ge=0, le=10_000_000, decimal_places=2)] | None = Field(
        default=None, description="The most that recruiting may commit, with fees."
    )


class Review(Section):
    fast_seconds: Annotated[float, Field(ge=0)] = 1.0
    away_seconds: Annotated[float, Field(gt=0)] = 120.0
    honest_accuracy: Annotated[float, Field(gt=0, le=1)] | None = None
    exclude: list[Flag] = []


class StudySpec(Section):
    defaults_under: ClassVar[dict[str, str]] = {}  # the heading that holds a key's defaults

    name: Name
    kind: str = "judgments"
    title: Line = Field(description="What participants see at the top of each page.")
    language: Annotated[str, Field(pattern=r"^[a-z]{2,3}(-[A-Za-z0-9]{2,8})*$")] = Field(
        default="en", description="Its tag, such as de or pt-BR."
    )
    minutes: Annotated[int, Field(ge=1, le=600)] = Field(description="The time that people are told to expect.")
    consent: Prose = Field(description="What people agree to, in Markdown. The terms of pay are added below it.")
    debrief: Prose = Field(default="", description="What people read at the end, in Markdown.")
    pay: Pay = Pay()
    recruiters: Recruiting = Recruiting()
    review: Review = Review()
    exclude_workers_of: Annotated[list[Name], Field(max_length=100)] = []
    survey: Annotated[list[SurveyQuestion], Field(max_length=100)] = []
    comprehension: Annotated[list[Check], Field(max_length=20)] = []
    words: dict[str, Annotated[str, Field(max_length=2000)]] = {}

    @classmethod
    def with_defaults(cls, content: dict[str, Any], problems: Problems) -> dict[str, Any]:
        """Fill in the keys that one part of a file inherits from another."""
        return content

    @classmethod
    def written_at(cls, content: dict[str, Any], place: str) -> str:
        """Where a file sets a key, which for an inherited key is not its own place."""
        return place

    def names_of(self, condition: str) -> set[str]:
        """The names by which a question's `conditions` can pick this condition out."""
        return {condition}

    def phases_by_condition(self) -> dict[str, list[str]]:
        """For a kind of study whose file names its conditions."""
        return {}

    def checks(self, condition: str) -> list[Check]:
        return [check for check in self.comprehension if self.asks(condition, check)]

    def questions(self, condition: str, *, after: str | None) -> list[SurveyQuestion]:
        return [question for question in self.survey if question.after == after and self.asks(condition, question)]

    def asks(self, condition: str, question: Check | SurveyQuestion) -> bool:
        return not question.conditions or not self.names_of(condition).isdisjoint(question.conditions)

    def declared(self) -> dict[str, dict[str, Any]]:
        """The keys of each hypothesis, for a kind of study that can have any."""
        return {}

    def reply_meanings(self) -> dict[str, str]:
        """What each reply means that is stored once for a person, by its name."""
        return {question.name: question.text for question in self.survey}
