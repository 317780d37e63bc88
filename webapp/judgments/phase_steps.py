"""The steps that a phase adds to its trials: its instructions, watching, and the choice of whose answers are paid."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Literal

from markupsafe import Markup

from webapp.database.tables import survey_answers
from webapp.judgments.content import Drawn
from webapp.judgments.design_keys import chose_advice
from webapp.judgments.judge import SimulatedJudge
from webapp.judgments.step import Judging, key_of
from webapp.questions.instructions import Instructions
from webapp.questions.survey import Replies, SurveyScreen
from webapp.timeline.log import Record
from webapp.timeline.personas import Act, Persona
from webapp.timeline.responses import Unfit
from webapp.timeline.screens import Field, Option, Picture, Screen, Text, Values, illustrated, paragraph
from webapp.timeline.steps import Move, Outcome, Step

WATCHED = "watched"  # the note that counts the cases of this phase that have been seen


class PhaseInstructions(Instructions):
    """The first page also has the condition's own instructions, the whole promise and the comprehension check."""

    kind: Literal["phase_instructions"] = "phase_instructions"  # type: ignore[assignment]
    number: int
    total: int

    @property
    def is_first(self) -> bool:
        return self.number == 1

    def heading(self, sitting: Judging) -> str:
        return super().heading(sitting) if self.is_first else self._title(sitting)

    def html(self, sitting: Judging) -> str:
        study = sitting.study
        own = study.phase_html(sitting.condition, self.phase)
        if not self.is_first:
            return own
        title = Markup("<h2>{}</h2>").format(self._title(sitting)) if self.total > 1 else ""
        return f"{study.introductions[sitting.condition]}\n{title}\n{own}"

    def promises(self, sitting: Judging) -> list[str]:
        study = sitting.study
        if self.is_first:
            return study.terms_by_phase(sitting.condition, phase_order(sitting.timeline.steps))
        own = study.part_terms(sitting.condition, self.phase)
        return [own] if own else []

    def _title(self, sitting: Judging) -> str:
        return sitting.worded.say("phase_title", number=self.number, total=self.total)


def phase_order(steps: tuple[Step, ...]) -> list[str]:
    return [step.phase for step in steps if isinstance(step, PhaseInstructions)]


@dataclass(frozen=True, kw_only=True)
class WatchScreen(Screen):
    template = "watch.html"

    step_index: int
    watched: int
    total: int
    picture: Picture | None
    vignette: str  # HTML
    question: str
    advice_title: str
    advice: str  # HTML
    outcome: str

    def blocks(self) -> list[Text | Picture]:
        picture = [self.picture] if self.picture else []
        case = [*illustrated(self.vignette), paragraph(self.question)]
        return [*picture, *case, paragraph(self.advice_title), *illustrated(self.advice), paragraph(self.outcome)]

    def response(self, values: Values) -> Replies:
        return Replies(values={WATCHED: [str(self.watched)]}, step_index=self.step_index)


class Watching(Step):
    """One case after another, each with its advice and its outcome. It has no trials, and stores no row."""

    response_type = Replies

    kind: Literal["watching"] = "watching"
    cases: list[Drawn]

    def screen(self, sitting: Judging) -> WatchScreen:
        part = sitting.study.part(sitting.condition, self.phase)
        say = part.study.say
        watched = self._watched(sitting)
        drawn = self.cases[watched]
        shown = part.shown(drawn)
        happened = key_of(sitting, part, drawn).outcome
        assert happened is not None  # `check` refuses to watch an opinion
        return WatchScreen(
            heading=say("watch_progress", position=watched + 1, total=len(self.cases)),
            step_index=sitting.progress.step_index,
            watched=watched,
            total=len(self.cases),
            picture=Picture(shown.image, shown.image_alt or "") if shown.image else None,
            vignette=shown.vignette,
            question=shown.question,
            advice_title=part.advice_title,
            advice=part.advice_html(drawn),
            outcome=say("watch_outcome", answer=part.answer_type().worded_value(happened)),
        )

    def image(self, sitting: Judging, name: str) -> str | None:
        watched = self._watched(sitting)
        if name != f"{sitting.progress.step_index}-{watched}":
            return None
        return sitting.study.part(sitting.condition, self.phase).shown(self.cases[watched]).image

    def take(self, sitting: Judging, response: Replies) -> Outcome:
        """A form that is sent again skips no case."""
        watched = self._watched(sitting)
        if response.value(WATCHED) != str(watched):
            return Outcome(Move.STAY)
        if watched + 1 < len(self.cases):
            return Outcome(Move.STAY, notes={WATCHED: watched + 1})
        return Outcome(Move.ON, notes={WATCHED: None})

    def simulate(self, sitting: Judging, persona: Persona) -> Iterator[Act]:
        judge = persona.traits(SimulatedJudge)
        for watched in range(len(self.cases)):
            onward = Replies(values={WATCHED: [str(watched)]}, step_index=sitting.progress.step_index)
            yield Act(judge.response_ms(1), [onward])

    def _watched(self, sitting: Judging) -> int:
        return sitting.progress.notes.get(WATCHED, 0)


class PaidChoice(Step):
    """The reply is 1 for the advice and 0 for one's own answers, so that its mean is the share who chose the advice."""

    response_type = Replies

    kind: Literal["paid_choice"] = "paid_choice"

    def screen(self, sitting: Judging) -> SurveyScreen:
        say = sitting.worded.say
        source = sitting.study.part(sitting.condition, self.phase).advice_source
        options = [Option("0", say("paid_own")), Option("1", say("paid_advice", source=source))]
        introduction = say("paid_intro")
        if sitting.is_volunteer:
            introduction = f"{say('payment_none')} {introduction}"
        return SurveyScreen(
            heading=say("paid_title"),
            step_index=sitting.progress.step_index,
            introduction=introduction,
            questions=[Field(chose_advice(self.phase), "choice", say("paid_question"), options, required=True)],
        )

    def take(self, sitting: Judging, response: Replies) -> Outcome:
        name = chose_advice(self.phase)
        chosen = response.value(name)
        if chosen not in ("0", "1"):
            raise Unfit("Choose whose answers count.", [name])
        record = Record(survey_answers, {"question": name, "value": chosen})
        return Outcome(Move.ON, [record], notes={name: chosen == "1"})

    def simulate(self, sitting: Judging, persona: Persona) -> Iterator[Act]:
        judge = persona.traits(SimulatedJudge)
        chosen = "1" if persona.random.random() < judge.trust else "0"
        yield Act(judge.response_ms(1), [self.screen(sitting).response({chose_advice(self.phase): [chosen]})])
