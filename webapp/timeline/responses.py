"""What a participant sends. Each kind of step adds its own fields."""

from collections.abc import Collection
from typing import Annotated, Literal

from pydantic import BaseModel, ConfigDict, Field

from webapp.studyfile.spec import Noticed


class Response(BaseModel):
    model_config = ConfigDict(strict=True, allow_inf_nan=False, defer_build=True)

    noticed: list[Noticed] = Field(default_factory=list, max_length=10)


class TrialResponse(Response):
    """A response to one trial. Positions count a person's trials from 1, across all of their steps."""

    position: Annotated[int, Field(ge=1)]
    stage: Literal[1, 2] = 1
    automated: bool = False


class FormResponse(Response):
    """A form's fields, each with its values. Without `step_index`, it is for whichever step of its kind is due."""

    values: dict[str, list[str]] = Field(default_factory=dict)
    step_index: int | None = None

    def value(self, name: str) -> str | None:
        return next(iter(self.values.get(name, [])), None)


class Unfit(Exception):
    """A response that its step does not allow. `fields` names the fields of a form that need another look."""

    def __init__(self, message: str, fields: Collection[str] = ()) -> None:
        super().__init__(message)
        self.fields = set(fields)
