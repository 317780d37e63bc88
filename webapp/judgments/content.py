"""The rendered parts of a frozen study of judgments."""

from typing import NamedTuple

from webapp.judgments.bonus import Value
from webapp.studyfile.frozen import Frozen


class Drawn(NamedTuple):
    """One trial of a timeline. It is stored as a list, so add fields at the end, with defaults."""

    place: int  # among the study's cases, or among its catch trials
    is_catch: bool = False
    levels: tuple[int, ...] = ()  # of each attribute, by place in the study file


def catch_id(place: int) -> str:
    return f"catch-{place + 1}"


class Case(Frozen):
    id: str
    block: str
    group: str | None
    scores: dict[str, float]
    facts: dict[str, int | float | str | None]
    kept_for: str = ""  # the first phase whose `where` it meets
    stratum: int = 0  # its combination of the columns in design.balance
    rank: int = 0  # its place by design.order


class CatchTrial(Frozen):
    html: str
    question: str
    outcome: Value
    options: list[str] = []
    image: str | None = None  # a digest
    image_alt: str | None = None


class ConditionContent(Frozen):
    """Each list has one entry for each of the study's cases, or none if the condition does without."""

    instructions_html: str
    outcomes: list[bool | float]  # none for an opinion; for a choice, the place of the right option
    vignettes: list[str]
    questions: list[str] = []  # only where the question differs from case to case
    question: str = ""
    images: list[str] = []  # digests
    image_alts: list[str] = []
    advice_score: str | None = None  # a name in the study's scores
    advice: list[str] = []  # only where the study file words it
    explanations: list[str] = []
    advice_previews: list[str] = []
    advice_out_of: float | None = None  # where the advice is a probability: the score that stands for 1
    options: list[list[str]] = []
    picks: dict[str, list[int]] = {}  # for a choice: the place of the option that each score picks
