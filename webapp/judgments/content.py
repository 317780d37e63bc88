"""The rendered parts of a frozen study of judgments."""

from webapp.studies.frozen import Frozen


class Case(Frozen):
    id: str
    block: str
    group: str | None
    scores: dict[str, float]
    facts: dict[str, int | float | str | None]


class CatchTrial(Frozen):
    html: str
    question: str
    outcome: bool


class ConditionContent(Frozen):
    """Each list has one entry for each of the study's cases."""

    instructions_html: str
    vignettes: list[str]
    outcomes: list[bool]
