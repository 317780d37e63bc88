"""The keys that every study file has."""

from decimal import Decimal
from typing import Annotated

from pydantic import BaseModel, ConfigDict, Field

from webapp.money import Amount

NAME_PATTERN = r"^[A-Za-z0-9][A-Za-z0-9_-]{0,63}$"
Name = Annotated[str, Field(pattern=NAME_PATTERN)]
Line = Annotated[str, Field(min_length=1, max_length=500)]
Prose = Annotated[str, Field(max_length=50_000)]


class Section(BaseModel):
    """A table of the study file."""

    model_config = ConfigDict(extra="forbid", frozen=True, defer_build=True, allow_inf_nan=False)


class Pay(Section):
    base: Amount = Decimal(0)
    currency: Annotated[str, Field(pattern=r"^[A-Z]{3}$")] = "USD"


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
    survey: Annotated[list[Question], Field(max_length=100)] = []
