"""A page of the study's own questions."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from random import Random
from typing import Literal

from webapp.database.tables import survey_answers
from webapp.studyfile.frozen import FrozenStudy
from webapp.studyfile.questions import Question
from webapp.timeline.log import Record
from webapp.timeline.personas import Act, Persona
from webapp.timeline.responses import FormResponse, Unfit
from webapp.timeline.screens import Field, Picture, Screen, Text, Values, paragraph, plain_options
from webapp.timeline.steps import Move, Outcome, Sitting, Step

ANSWERED_SHARE = 0.95  # of the questions, by a simulated person
TWO_CHOICES_SHARE = 0.3


class Replies(FormResponse):
    """Its fields are named after the questions."""


@dataclass(frozen=True, kw_only=True)
class SurveyScreen(Screen):
    template = "survey.html"

    step_index: int
    introduction: str
    questions: list[Field]

    def blocks(self) -> list[Text | Picture]:
        return [paragraph(self.introduction)]

    def fields(self) -> list[Field]:
        return self.questions

    def response(self, values: Values) -> Replies:
        return Replies(values=dict(values), step_index=self.step_index)


class Survey(Step):
    response_type = Replies

    kind: Literal["survey"] = "survey"
    after: str | None = None  # as its questions have it

    def questions(self, sitting: Sitting[FrozenStudy]) -> Sequence[Question]:
        return sitting.study.spec.questions(sitting.condition, after=self.after)

    def screen(self, sitting: Sitting[FrozenStudy]) -> SurveyScreen:
        say = sitting.worded.say
        fields = [as_field(question) for question in self.questions(sitting)]
        if all(field.required for field in fields):
            introduction = say("questions_required")
        elif any(field.required for field in fields):
            introduction = say("questions_some_required")
            fields = [replace(f, label=say("questions_mark", question=f.label)) if f.required else f for f in fields]
        elif self.after:
            introduction = say("survey_intro")
        else:
            introduction = f"{say('survey_intro')} {say('survey_onward', button=say('survey_submit'))}"
        return SurveyScreen(
            heading=say("questions_title" if self.after else "survey_title"),
            step_index=sitting.progress.step_index,
            introduction=introduction,
            questions=fields,
        )

    def take(self, sitting: Sitting[FrozenStudy], response: Replies) -> Outcome:
        replies = read_replies(self.questions(sitting), response.values, sitting.study.say("decimal_mark"))
        records = [Record(survey_answers, {"question": name, "value": text}) for name, text in replies.items()]
        return Outcome(Move.ON, records)

    def simulate(self, sitting: Sitting[FrozenStudy], persona: Persona) -> Iterator[Act]:
        random = persona.random
        pause_ms = round(random.uniform(10_000, 30_000))
        values = {
            question.name: simulated_reply(question, random)
            for question in self.questions(sitting)
            if question.required or random.random() < ANSWERED_SHARE
        }
        yield Act(pause_ms, [self.screen(sitting).response(values)])


def as_field(question: Question) -> Field:
    return Field(
        question.name,
        question.type,
        question.text,
        plain_options(question.choices),
        required=question.required,
        low=question.low,
        high=question.high,
        low_label=question.low_label,
        high_label=question.high_label,
        max_length=question.max_length if question.type == "text" else None,
    )


def read_replies(questions: Sequence[Question], values: Values, decimal_mark: str = ".") -> dict[str, str]:
    """The text to store for each question that was answered. `Unfit` names every reply that does not fit."""
    replies = {}
    unfit = []
    for question in questions:
        sent = [value for value in values.get(question.name, []) if value.strip()]
        text = question.read(sent, decimal_mark) if sent else ""
        if text is None or (question.required and not text):
            unfit.append(question.name)
        elif text:
            replies[question.name] = text
    if unfit:
        raise Unfit(f"These replies do not fit their questions: {', '.join(unfit)}.", unfit)
    return replies


def simulated_reply(question: Question, random: Random) -> list[str]:
    if question.type == "text":
        return ["A simulated answer."]
    if question.type == "number":
        low = question.low if question.low is not None else min(0, (question.high or 100) - 1)
        high = question.high if question.high is not None else low + 100
        number = round(random.triangular(low, high, low))
        return [str(min(max(number, low), high))]
    takes_two = question.type == "multiple" and random.random() < TWO_CHOICES_SHARE
    return random.sample(question.choices, 2 if takes_two else 1)
