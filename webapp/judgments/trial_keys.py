"""The keys that say what one trial shows and asks."""

from typing import Annotated, Literal

from pydantic import Field

from webapp.judgments.bonus import Bonus, NoBonus
from webapp.judgments.scale import Scale
from webapp.studyfile.section import Line, Name, Prose, Section


class Score(Section):
    column: Line
    cutoff: float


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
    variables: dict[Name, bool | int | float | str] = Field({}, description="Values that the texts can use.")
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

    @property
    def needs_score(self) -> bool:
        return self.advice != "none"
