"""The keys of a study in which people judge cases."""

from typing import Annotated, Any, Literal

from pydantic import Field, model_validator

from webapp.judgments.bonus import ThresholdBonus
from webapp.studies.section import Line, Name, Prose, Section
from webapp.studies.spec import StudySpec

MAX_CASES = 20_000
MAX_BLOCK_SIZE = 1000


class Lookup(Section):
    table: Line
    on: Line


class Cases(Section):
    table: Line
    encoding: Line = "utf-8"
    id: Line
    group: Line | None = None
    groups: list[Line] = []
    leave_out: dict[Line, list[str | int | float]] = {}
    lookup: Lookup | None = None


class Score(Section):
    column: Line
    cutoff: float


class Design(Section):
    sample: Annotated[int, Field(ge=1, le=MAX_CASES)] | None = None
    block_size: Annotated[int, Field(ge=1, le=MAX_BLOCK_SIZE)] | None = None
    seed: int = 1


class Catch(Section):
    text: Prose
    question: Line
    answer: Literal["yes", "no"]


class Trial(Section):
    instructions: Prose
    vignette: Prose
    question: Line
    variables: dict[Name, bool | int | float | str] = {}
    outcome: Line
    target: Annotated[int, Field(ge=1, le=100_000)] = 20
    bonus: ThresholdBonus


class JudgmentSpec(StudySpec):
    cases: Cases
    scores: Annotated[dict[Line, Score], Field(max_length=20)] = {}
    design: Design = Design()
    catch: Annotated[list[Catch], Field(max_length=20)] = []
    conditions: Annotated[dict[Name, Trial], Field(min_length=1, max_length=50)]

    @model_validator(mode="before")
    @classmethod
    def _apply_defaults(cls, content: Any) -> Any:
        """Complete each condition from `[trial]`, which the frozen study then does without."""
        defaults, conditions = content.get("trial"), content.get("conditions", {"main": {}})
        if not (isinstance(defaults, dict) and isinstance(conditions, dict)):
            return content
        rest = {key: value for key, value in content.items() if key != "trial"}
        return {**rest, "conditions": {name: _override(defaults, own) for name, own in conditions.items()}}


def _override(default: Any, own: Any) -> Any:
    """Tables are merged key by key."""
    if not (isinstance(default, dict) and isinstance(own, dict)):
        return own
    return {**default, **{key: _override(default.get(key), value) for key, value in own.items()}}
