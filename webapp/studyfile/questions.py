"""The questions of a survey, and of a comprehension check."""

from typing import Annotated, ClassVar, Literal, Self

from pydantic import Field, model_validator

from analysis.errors import suggest
from webapp.studyfile.numbers import read_number
from webapp.studyfile.section import Line, Name, Section

MAX_SCALE_POINTS = 21
BETWEEN_CHOICES = "; "
AFTER_CONSENT = "consent"
Options = Annotated[list[Line], Field(max_length=300)]
_KEYS_OF_TYPE = {
    "choice": {"options"},
    "multiple": {"options"},
    "scale": {"low", "high", "low_label", "high_label"},
    "number": {"low", "high"},
    "text": set(),
}


class Question(Section):
    max_length: ClassVar[int] = 2000

    name: Name = Field(description="Its name in the export.")
    text: Line = Field(description="The question as people read it.")
    type: Literal["choice", "multiple", "scale", "number", "text"] = Field(
        default="choice", description="The kind of reply."
    )
    options: Options = Field(default=[], description="What a choice or a multiple offers.")
    low: int | float | None = Field(default=None, description="The lowest point of a scale, or the least number.")
    high: int | float | None = Field(default=None, description="The highest point of a scale, or the greatest number.")
    low_label: Line | None = Field(default=None, description="What a scale's lowest point means.")
    high_label: Line | None = Field(default=None, description="What a scale's highest point means.")
    required: bool = Field(default=False, description="Whether it must be answered.")

    @model_validator(mode="after")
    def _fits_its_type(self) -> Self:
        keys = _KEYS_OF_TYPE[self.type]
        for key in sorted(set().union(*_KEYS_OF_TYPE.values()) - keys):
            if getattr(self, key) not in (None, []):
                raise ValueError(f'A question of type "{self.type}" takes no {key}. Remove it, or change the type.')
        if "options" in keys:
            _check_options(self.options)
        if self.type == "multiple" and any(";" in option for option in self.options):
            raise ValueError("The export puts ; between the options chosen, so none may hold one. Use a comma.")
        if self.low is not None and self.high is not None and self.low >= self.high:
            raise ValueError("low must be below high.")
        if self.type == "scale" and not (
            isinstance(self.low, int) and isinstance(self.high, int) and self.high - self.low < MAX_SCALE_POINTS
        ):
            raise ValueError(f"A scale needs whole numbers for low and high, at most {MAX_SCALE_POINTS - 1} apart.")
        return self

    @property
    def choices(self) -> list[str]:
        if self.type == "scale":
            return [str(point) for point in range(int(self.low or 0), int(self.high or 0) + 1)]
        return self.options

    def read(self, values: list[str], decimal_mark: str = ".") -> str | None:
        """The text to store for what a form sent, or None if it does not fit."""
        if self.type == "text":
            text = values[0].replace("\r\n", "\n").replace("\0", "").strip()
            return text if len(text) <= self.max_length else None
        if self.type == "number":
            return self._within_bounds(read_number(values[0], decimal_mark))
        if not set(values) <= set(self.choices) or (self.type != "multiple" and len(values) > 1):
            return None
        return BETWEEN_CHOICES.join(choice for choice in self.choices if choice in values)

    def _within_bounds(self, number: float | None) -> str | None:
        if number is None:
            return None
        low = -1e15 if self.low is None else self.low
        high = 1e15 if self.high is None else self.high
        return f"{number:.15g}" if low <= number <= high else None


class SurveyQuestion(Question):
    after: Name | None = Field(
        default=None, description='When it is asked: after "consent" or a phase, or else at the end.'
    )
    conditions: list[Name] = Field(
        default=[], description="The conditions or levels whose people are asked, or else all."
    )


class Check(Section):
    """A question on the instructions."""

    text: Line = Field(description="The question as people read it.")
    options: Options = Field(description="The replies that it offers.")
    answer: Line = Field(description="The right option.")
    conditions: list[Name] = Field(
        default=[], description="The conditions or levels whose people are asked, or else all."
    )

    @model_validator(mode="after")
    def _has_its_answer(self) -> Self:
        _check_options(self.options)
        if self.answer not in self.options:
            raise ValueError(
                f'The answer "{self.answer}" is not one of the options. {suggest(self.answer, self.options)}'
            )
        return self


def _check_options(options: list[str]) -> None:
    if len(options) < 2 or len(set(options)) < len(options):
        raise ValueError('Give two or more different options, such as options = ["Yes", "No"].')
