"""What a trial shows. A catch trial has the same form as any other."""

from dataclasses import dataclass
from typing import Any

from webapp.judgments.answers.base import Answer, AnswerType
from webapp.judgments.trial_keys import Trial
from webapp.timeline.responses import Unfit
from webapp.timeline.screens import Field, Picture, Screen, Text, Values, illustrated, paragraph


@dataclass(frozen=True, kw_only=True)
class TrialScreen(Screen):
    template = "trials.html"

    answer_type: AnswerType
    step_index: int
    position: int
    stage: int
    total: int
    picture: Picture | None
    vignette: str  # HTML
    advice: str | None  # HTML, once it is due
    first: str | None  # a reminder of the answer that awaits revision
    question: str

    @property
    def rules(self) -> Trial:
        return self.answer_type.rules

    def blocks(self) -> list[Text | Picture]:
        blocks: list[Text | Picture] = [self.picture] if self.picture else []
        blocks += illustrated(self.vignette)
        if self.advice:
            blocks += [paragraph(self.answer_type.study.say("advice_title")), *illustrated(self.advice)]
        if self.first:
            blocks.append(paragraph(self.first))
        return blocks

    def fields(self) -> list[Field]:
        return self.answer_type.fields(self.question)

    def response(self, values: Values) -> Answer:
        try:
            return Answer(position=self.position, stage=self.stage, **self.answer_type.filled_in(values))  # type: ignore[arg-type]
        except ValueError as error:
            raise Unfit("Give each field one of its options.", list(values)) from error

    def for_script(self) -> dict[str, Any]:
        trial: dict[str, Any] = {
            "step": self.step_index,
            "position": self.position,
            "stage": self.stage,
            "total": self.total,
            "progress": self.heading,
            "vignette": self.vignette,
            "question": self.question,
        }
        if self.picture:
            trial["image"] = {"path": f"image/{self.position}", "alt": self.picture.alt}
        if self.advice is not None:
            trial["advice"] = self.advice
        if self.first is not None:
            trial["first"] = self.first
        return trial
