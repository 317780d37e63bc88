"""What a trial shows. A catch trial has the same form as any other."""

from dataclasses import dataclass, replace
from typing import Any

from webapp.judgments.answers.base import Answer, AnswerType, first_value
from webapp.judgments.bonus import Given
from webapp.judgments.trial_keys import Trial
from webapp.questions.survey import as_field
from webapp.timeline.responses import Unfit
from webapp.timeline.screens import Field, Option, Picture, Screen, Text, Values, illustrated, paragraph


@dataclass(frozen=True, kw_only=True)
class TrialScreen(Screen):
    template = "trials.html"

    rules: Trial
    answer_type: AnswerType[Any]
    step_index: int
    position: int
    stage: int
    total: int
    advice_title: str
    left_ms: int | None = None  # of a time limit
    picture: Picture | None = None
    vignette: str = ""  # HTML
    question: str = ""  # empty until a trial with a time limit has begun
    advice: str | None = None  # HTML: the advice once it is due, and until then any preview of it
    is_offered: bool = False  # whether the person may now ask for the advice, or hand over to it
    first: str | None = None  # a reminder of the answer that awaits revision
    chosen: Given | None = None  # the advice that is preselected, or the answer that further questions are about
    is_asking: bool = False  # whether the further questions are due

    @property
    def needs_extras(self) -> bool:
        """Whether its page loads the script and styles that a plain yes, no or probability does without."""
        rules = self.rules
        is_plain = rules.is_yes_or_no and rules.advice in ("none", "before", "after")
        return not is_plain or rules.is_timed or bool(rules.ask)

    @property
    def controls(self) -> dict[str, Field]:
        """The fields of the answer itself. A page has them all along, as it has `asks`."""
        return {field.name: field for field in self.answer_type.fields(self.question)}

    @property
    def asks(self) -> list[Field]:
        return [as_field(ask) for ask in self.rules.ask]

    @property
    def offer(self) -> Option:
        """The way to use advice that is offered."""
        value = "request" if self.rules.advice == "on_request" else "delegate"
        return Option(value, self.answer_type.study.say(f"advice_{value}"))

    def blocks(self) -> list[Text | Picture]:
        say = self.answer_type.study.say
        blocks: list[Text | Picture] = [self.picture] if self.picture else []
        blocks += illustrated(self.vignette)
        if self.advice:
            blocks += [paragraph(self.advice_title), *illustrated(self.advice)]
        if self.first:
            blocks.append(paragraph(self.first))
        if self.chosen and self.is_asking:
            blocks += [paragraph(self.question), paragraph(self.answer_type.what_was_said(self.chosen))]
        elif self.chosen:
            blocks.append(paragraph(say("advice_preselected", answer=self.answer_type.worded(self.chosen))))
        return blocks

    def fields(self) -> list[Field]:
        if self.is_asking:
            return self.asks
        if self.wait_ms is not None:
            return []
        fields = self.answer_type.fields(self.question)
        if not self.is_offered:
            return fields
        instead = Field("advice", "choice", self.answer_type.study.say("advice_instead"), [self.offer])
        return [*(replace(field, required=False) for field in fields), instead]

    def response(self, values: Values) -> Answer:
        try:
            return Answer(position=self.position, stage=self.stage, **self._filled_in(values))  # type: ignore[arg-type]
        except ValueError as error:
            raise Unfit("Give each field one of its options.", list(values)) from error

    def _filled_in(self, values: Values) -> dict[str, Any]:
        if self.is_asking:
            return {"asks": dict(values)}
        if self.wait_ms is not None:
            return {"event": "show"}
        if self.is_offered and first_value(values, "advice") == self.offer.value:
            return {"event": "request"} if self.rules.advice == "on_request" else {"delegated": True}
        return self.answer_type.filled_in(values)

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
        where_due = {
            "advice": self.advice,
            "first": self.first,
            "wait_ms": self.wait_ms,
            "left_ms": self.left_ms,
            "options": list(self.answer_type.options) or None,
            "chosen": self.answer_type.for_script(self.chosen) if self.chosen else None,
            "offered": self.is_offered or None,
            "asking": self.is_asking or None,
        }
        return trial | {name: value for name, value in where_due.items() if value is not None}
