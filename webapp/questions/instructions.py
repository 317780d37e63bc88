"""The instructions, with the comprehension check if there is one."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any, Literal

from webapp.studyfile.frozen import FrozenStudy
from webapp.studyfile.questions import Check
from webapp.timeline.personas import Act, Persona
from webapp.timeline.responses import FormResponse, Unfit
from webapp.timeline.screens import Field, Picture, Screen, Text, Values, illustrated, paragraph, plain_options
from webapp.timeline.steps import Move, Outcome, Sitting, Step

TRIES = 2
GUESSING_SHARE = 0.2  # of a simulated person's tries


class Start(FormResponse):
    """Its field `failed` counts the tries that had failed when the form was shown."""


@dataclass(frozen=True, kw_only=True)
class InstructionsScreen(Screen):
    template = "instructions.html"

    step_index: int
    failed_checks: int
    retry: str | None
    html: str
    terms: list[str]
    checks: list[Field]

    def blocks(self) -> list[Text | Picture]:
        retry = [paragraph(self.retry)] if self.retry else []
        return [*retry, *illustrated(self.html), *map(paragraph, self.terms)]

    def fields(self) -> list[Field]:
        return self.checks

    def response(self, values: Values) -> Start:
        return Start(values={**values, "failed": [str(self.failed_checks)]}, step_index=self.step_index)


class Instructions(Step):
    response_type = Start

    kind: Literal["instructions"] = "instructions"

    @property
    def is_first(self) -> bool:
        """Only a person's first page of instructions has the comprehension check."""
        return True

    def heading(self, sitting: Sitting[Any]) -> str:
        return sitting.worded.say("instructions_title")

    def html(self, sitting: Sitting[Any]) -> str:
        return sitting.study.instructions_html(sitting.condition)

    def promises(self, sitting: Sitting[Any]) -> list[str]:
        promise = sitting.study.bonus_terms(sitting.condition)
        return [promise] if promise else []

    def screen(self, sitting: Sitting[FrozenStudy]) -> InstructionsScreen:
        failed_checks = sitting.progress.failed_checks
        return InstructionsScreen(
            heading=self.heading(sitting),
            step_index=sitting.progress.step_index,
            failed_checks=failed_checks,
            retry=sitting.worded.say("check_retry") if failed_checks and self.is_first else None,
            html=self.html(sitting),
            terms=self._terms(sitting),
            checks=[
                Field(name, "choice", check.text, plain_options(check.options), required=True)
                for name, check in self._checks(sitting).items()
            ],
        )

    def may_be_skipped(self, sitting: Sitting[FrozenStudy]) -> bool:
        return not self._checks(sitting)

    def take(self, sitting: Sitting[FrozenStudy], response: Start) -> Outcome:
        """Neither a form with a gap nor one that is sent again uses up a try."""
        failed = sitting.progress.failed_checks
        if response.value("failed") not in (None, str(failed)):
            return Outcome(Move.STAY)
        checks = self._checks(sitting)
        unanswered = [name for name, check in checks.items() if response.value(name) not in check.options]
        if unanswered:
            raise Unfit("Answer every question.", unanswered)
        if all(response.value(name) == check.answer for name, check in checks.items()):
            return Outcome(Move.ON)
        if failed + 1 < TRIES:
            return Outcome(Move.STAY, failed_check=True)
        return Outcome(Move.SCREEN_OUT, failed_check=True, exclusion="failed_comprehension")

    def simulate(self, sitting: Sitting[FrozenStudy], persona: Persona) -> Iterator[Act]:
        random = persona.random
        reading_ms = 0 if sitting.progress.failed_checks else round(random.uniform(15_000, 60_000))
        checks = self._checks(sitting)
        guesses = bool(checks) and random.random() < GUESSING_SHARE
        chosen = {name: [random.choice(check.options) if guesses else check.answer] for name, check in checks.items()}
        yield Act(reading_ms, [self.screen(sitting).response(chosen)])

    def _checks(self, sitting: Sitting[FrozenStudy]) -> dict[str, Check]:
        """By the name of their field."""
        checks = sitting.study.spec.checks(sitting.condition) if self.is_first else []
        return {f"check-{number}": check for number, check in enumerate(checks, 1)}

    def _terms(self, sitting: Sitting[FrozenStudy]) -> list[str]:
        promises = self.promises(sitting)
        if not promises or not sitting.is_volunteer:
            return promises
        say = sitting.worded.say
        terms = [say("payment_none")]
        if self._checks(sitting):  # which may ask about the bonus
            terms.append(say("payment_of_others", terms=" ".join(promises)))
        return terms
