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
    fast_seconds: Annotated[float, Field(ge=0)] = Field(
        default=1.0, description="A median answer time below this many seconds is flagged."
    )
    away_seconds: Annotated[float, Field(gt=0)] = Field(
        default=120.0, description="More than this many seconds in another tab is flagged."
    )
    honest_accuracy: Annotated[float, Field(gt=0, le=1)] | None = Field(
        default=None, description="The accuracy of the best honest work. A result far above it is flagged."
    )
    exclude: list[Flag] = Field(default=[], description="The flags that exclude a person from the analysis.")


class StudySpec(Section):
    defaults_under: ClassVar[dict[str, str]] = {}  # the heading that holds a key's defaults

    name: Name = Field(description="The name in links and commands, if not the name of the file.")
    kind: str = Field(default="judgments", description='The kind of study: "judgments" or "battery".')
    title: Line = Field(description="What participants see at the top of each page.")
    language: Annotated[str, Field(pattern=r"^[a-z]{2,3}(-[A-Za-z0-9]{2,8})*$")] = Field(
        default="en", description="The language's tag, such as de or pt-BR."
    )
    minutes: Annotated[int, Field(ge=1, le=600)] = Field(description="The time that people are told to expect.")
    consent: Prose = Field(description="What people agree to, in Markdown. The terms of pay are added below it.")
    debrief: Prose = Field(default="", description="What people read at the end, in Markdown.")
    pay: Pay = Field(default=Pay(), description="The base pay and the budget.")
    recruiters: Recruiting = Field(
        default=Recruiting(),
        description="Settings for recruiters. They may change while a study runs, and are never exported.",
    )
    review: Review = Field(default=Review(), description="When a participant is flagged, and which flags exclude.")
    exclude_workers_of: Annotated[list[Name], Field(max_length=100)] = Field(
        default=[], description="Studies in this database whose workers, from the same recruiter, may not take part."
    )
    survey: Annotated[list[SurveyQuestion], Field(max_length=100)] = Field(
        default=[], description="Questions that each person is asked once."
    )
    comprehension: Annotated[list[Check], Field(max_length=20)] = Field(
        default=[], description="Questions on the instructions, which people must get right to go on."
    )
    words: dict[str, Annotated[str, Field(max_length=2000)]] = Field(
        default={}, description="Built-in words, buttons and messages to replace or translate."
    )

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
