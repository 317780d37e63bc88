"""The keys that every study file has."""

from decimal import Decimal
from typing import Annotated, Literal

from pydantic import Field

from webapp.money import Amount
from webapp.studies.recruiting import Recruiting
from webapp.studies.section import Line, Name, Prose, Section

Flag = Literal["fast", "one_answer", "away", "automated"]


class Pay(Section):
    base: Amount = Decimal(0)
    currency: Annotated[str, Field(pattern=r"^[A-Z]{3}$")] = "USD"
    budget: Annotated[Decimal, Field(ge=0, le=10_000_000, decimal_places=2)] | None = None


class Review(Section):
    fast_seconds: Annotated[float, Field(ge=0)] = 1.0
    away_seconds: Annotated[float, Field(gt=0)] = 120.0
    exclude: list[Flag] = []


class Question(Section):
    name: Name
    text: Line
    options: Annotated[list[Line], Field(min_length=2, max_length=300)]


class StudySpec(Section):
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
