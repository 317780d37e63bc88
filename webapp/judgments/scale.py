"""The scale on which a probability is given. The study file speaks in percent, and everything else in fractions."""

from decimal import Decimal
from functools import cached_property
from typing import Annotated, Self

from pydantic import Field, model_validator

from webapp.studyfile.section import Line, Section

Percent = Annotated[Decimal, Field(ge=0, le=100, decimal_places=2)]
MAX_BUTTONS = 31  # a finer scale is a slider


class Scale(Section):
    step: Annotated[Percent, Field(ge=Decimal("0.1"))] = Field(
        default=Decimal(10), description="The step of the probability scale, in percent. Over 31 points make a slider."
    )
    points: Annotated[list[Percent], Field(max_length=1001)] = Field(
        default=[], description="Uneven points in place of a step, in percent."
    )
    labels: Annotated[list[Line], Field(max_length=1001)] = Field(default=[], description="A text for each point.")
    yes_from: Percent = Field(
        default=Decimal(50), description="A probability alone counts as yes from this percentage up."
    )

    @model_validator(mode="after")
    def _is_whole(self) -> Self:
        if not self.points and 100 % self.step:
            raise ValueError(f"Steps of {self.step} do not reach 100. Use a step such as 1, 5, 10 or 25.")
        if self.percents != sorted(set(self.percents)):
            raise ValueError("List the points in rising order, each once.")
        if not self.percents[0] < self.yes_from <= self.percents[-1]:
            raise ValueError("The scale needs points below yes_from and from it up. Give both in percent, 0 to 100.")
        if self.labels and len(self.labels) != len(self.percents):
            raise ValueError(f"There are {len(self.labels)} labels for {len(self.percents)} points. Give one for each.")
        return self

    @cached_property
    def percents(self) -> list[Decimal]:
        return self.points or [self.step * n for n in range(int(100 / self.step) + 1)]

    @cached_property
    def fractions(self) -> list[float]:
        return [float(percent / 100) for percent in self.percents]

    @property
    def is_slider(self) -> bool:
        return len(self.percents) > MAX_BUTTONS

    def nearest(self, probability: float) -> float:
        return min(self.fractions, key=lambda point: abs(point - probability))

    def says_yes(self, probability: float) -> bool:
        return probability >= float(self.yes_from / 100)
