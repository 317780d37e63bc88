"""The keys that every study file has."""

from decimal import Decimal
from typing import Annotated, Any, ClassVar, Literal

from pydantic import Field

from webapp.money import Amount
from webapp.studyfile.problems import Problems
from webapp.studyfile.questions import Check, Question
from webapp.studyfile.recruiting import Recruiting
from webapp.studyfile.section import Line, Name, Prose, Section

Noticed = Literal["translated", "copied", "pasted"]  # the flags that a page raises
Flag = Literal["fast", "one_answer", "away", "automated", "too_accurate", "translated", "copied", "pasted"]


class Pay(Section):
    base: Amount = Decimal(0)
    currency: Annotated[str, Field(pattern=r"^[A-Z]{3}$")] = "USD"
    budget: Annotated[Decimal, Field(ge=0, le=10_000_000, decimal_places=2)] | None = None


class Review(Section):
    fast_seconds: Annotated[float, Field(ge=0)] = 1.0
    away_seconds: Annotated[float, Field(gt=0)] = 120.0
    honest_accuracy: Annotated[float, Field(gt=0, le=1)] | None = None
    exclude: list[Flag] = []


class StudySpec(Section):
    defaults_under: ClassVar[dict[str, str]] = {}  # the heading that holds a key's defaults

    name: Name
    kind: str = "judgments"
    title: Line
    language: Annotated[str, Field(pattern=r"^[a-z]{2,3}(-[A-Za-z0-9]{2,8})*$")] = "en"
    minutes: Annotated[int, Field(ge=1, le=600)]
    consent: Prose
    debrief: Prose = ""
    pay: Pay = Pay()
    recruiters: Recruiting = Recruiting()
    review: Review = Review()
    exclude_workers_of: Annotated[list[Name], Field(max_length=100)] = []
    survey: Annotated[list[Question], Field(max_length=100)] = []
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

    def checks(self, condition: str) -> list[Check]:
        return [check for check in self.comprehension if condition in (check.conditions or [condition])]
