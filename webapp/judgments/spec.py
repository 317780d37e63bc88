"""The keys of a study in which people judge cases."""

from typing import Annotated, Any, Literal

from pydantic import Field

from webapp.judgments.bonus import Bonus, NoBonus
from webapp.judgments.scale import Scale
from webapp.studyfile.problems import Problems
from webapp.studyfile.section import Line, Name, Prose, Section
from webapp.studyfile.spec import StudySpec

MAX_CASES = 20_000
MAX_BLOCK_SIZE = 1000
MAX_CONDITIONS = 50


class Lookup(Section):
    table: Line
    on: Line


class Cases(Section):
    table: Line
    encoding: Line = "utf-8"
    missing: list[str | int | float] = []
    id: Line | None = None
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
    block_column: Line | None = None
    stratify: Annotated[list[Line], Field(max_length=10)] = []
    base_rate: Annotated[float, Field(gt=0, lt=1)] | None = None
    seed: int = 1


class Analysis(Section):
    margin: Annotated[float, Field(gt=0, lt=0.5)] | None = None


class Catch(Section):
    text: Prose
    question: Line
    answer: Literal["yes", "no"]
    image: Line | None = None
    image_alt: Line | None = None


class Trial(Section):
    instructions: Prose
    vignette: Prose
    question: Line
    variables: dict[Name, bool | int | float | str] = {}
    image: Prose = ""
    image_alt: Prose = ""
    answer: Literal["yes_no", "probability", "both"] = "yes_no"
    scale: Scale = Scale()
    feedback: bool = True
    advice: Literal["none", "before", "after"] = "none"
    advice_score: Line | None = None
    advice_text: Prose = ""
    explanation: Prose = ""
    outcome: Line
    target: Annotated[int, Field(ge=1, le=100_000)] = 20
    bonus: Bonus = NoBonus()

    @property
    def stages(self) -> int:
        return 2 if self.advice == "after" else 1


class JudgmentSpec(StudySpec):
    defaults_under = {"conditions": "trial"}

    cases: Cases
    scores: Annotated[dict[Line, Score], Field(max_length=20)] = {}
    design: Design = Design()
    analysis: Analysis = Analysis()
    catch: Annotated[list[Catch], Field(max_length=20)] = []
    conditions: Annotated[dict[Name, Trial], Field(min_length=1, max_length=MAX_CONDITIONS)]

    @classmethod
    def with_defaults(cls, content: dict[str, Any], problems: Problems) -> dict[str, Any]:
        """Complete each condition from `[trial]`, which the frozen study then does without."""
        defaults = content.get("trial")
        conditions = content.get("conditions", {"main": {}})
        if not (isinstance(defaults, dict) and isinstance(conditions, dict)):
            return content
        if len(conditions) > MAX_CONDITIONS:
            problems.add(
                "conditions", f"There are {len(conditions):,}, and the limit is {MAX_CONDITIONS}. Remove some."
            )
            raise problems.as_error()
        rest = {key: value for key, value in content.items() if key != "trial"}
        return {**rest, "conditions": {name: _override(defaults, own) for name, own in conditions.items()}}

    @classmethod
    def written_at(cls, content: dict[str, Any], place: str) -> str:
        parts = place.split(".")
        if parts[0] != "conditions" or len(parts) < 3 or "trial" not in content:
            return place
        return place if _has(content, parts) else ".".join(["trial", *parts[2:]])


def _override(default: Any, own: Any) -> Any:
    """Tables are merged key by key, except that another rule or other points replace theirs whole."""
    if not (isinstance(default, dict) and isinstance(own, dict)):
        return own
    if own.get("rule", default.get("rule")) != default.get("rule") or (own.keys() & {"step", "points"}):
        return own
    return {**default, **{key: _override(default.get(key), value) for key, value in own.items()}}


def _has(content: Any, parts: list[str]) -> bool:
    return not parts or (isinstance(content, dict) and parts[0] in content and _has(content[parts[0]], parts[1:]))
