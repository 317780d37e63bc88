"""The step in which someone judges cases, one trial after another."""

from collections.abc import Iterator
from hashlib import sha256
from typing import Literal, NamedTuple

from webapp.judgments.answers import ANSWER_TYPES
from webapp.judgments.answers.base import Answer, AnswerType
from webapp.judgments.bonus import Given, percent_right
from webapp.judgments.content import Drawn, catch_id
from webapp.judgments.design_keys import chose_advice
from webapp.judgments.judge import SimulatedJudge
from webapp.judgments.part import Part
from webapp.judgments.screen import TrialScreen
from webapp.judgments.study import JudgmentStudy
from webapp.judgments.tables import answers
from webapp.judgments.trial_keys import Trial
from webapp.timeline.log import Record
from webapp.timeline.personas import Act, Persona
from webapp.timeline.screens import Picture
from webapp.timeline.steps import Feedback, Move, Outcome, Sitting, Step, Tally

MAX_MS = 2**31 - 1
BETWEEN_TRIALS_MS = 1000  # for a simulated person

Judging = Sitting[JudgmentStudy]


class Key(NamedTuple):
    """What only the server knows about a trial."""

    case_id: str
    is_catch: bool
    outcome: bool


class Trials(Step):
    response_type = Answer

    kind: Literal["trials"] = "trials"
    trials: list[Drawn]

    @property
    def size(self) -> int:
        return len(self.trials)

    @property
    def cases(self) -> list[Drawn]:
        """Its trials, less the catch trials."""
        return [drawn for drawn in self.trials if not drawn.is_catch]

    def part(self, sitting: Judging) -> Part:
        return sitting.study.part(sitting.condition, self.phase)

    def rules(self, sitting: Judging) -> Trial:
        return self.part(sitting).rules

    def answer_type(self, sitting: Judging) -> AnswerType:
        part = self.part(sitting)
        return ANSWER_TYPES[part.rules.answer](part.study, part.rules)

    def drawn(self, sitting: Judging, position: int) -> Drawn:
        return self.trials[sitting.timeline.number_at(position) - 1]

    def key(self, sitting: Judging, position: int) -> Key:
        return self.key_of(sitting, self.drawn(sitting, position))

    def key_of(self, sitting: Judging, drawn: Drawn) -> Key:
        study = sitting.study
        if drawn.is_catch:
            return Key(catch_id(drawn.place), True, study.catch[drawn.place].outcome)
        outcome = self.part(sitting).content.outcomes[drawn.place]
        if sitting.is_test:  # a test run must not give away the real outcomes
            outcome = sha256(f"{sitting.token}:{drawn.place}".encode()).digest()[0] < 128
        return Key(study.cases[drawn.place].id, False, outcome)

    def stage(self, sitting: Judging) -> int:
        return 2 if self._first_answer(sitting) else 1

    def screen(self, sitting: Judging) -> TrialScreen:
        part = self.part(sitting)
        study = part.study
        answer_type = self.answer_type(sitting)
        drawn = self.drawn(sitting, sitting.position)
        shown = part.shown(drawn)
        first = self._first_answer(sitting)
        is_advised = answer_type.rules.advice == "before" or first is not None
        return TrialScreen(
            heading=study.say("progress", position=sitting.position, total=sitting.timeline.trials),
            answer_type=answer_type,
            step_index=sitting.progress.step_index,
            position=sitting.position,
            stage=2 if first else 1,
            total=sitting.timeline.trials,
            picture=Picture(shown.image, shown.image_alt or "") if shown.image else None,
            vignette=shown.vignette,
            advice=part.advice_html(drawn) if is_advised else None,
            first=study.say("advice_first", answer=answer_type.worded(first)) if first else None,
            question=shown.question,
        )

    def image(self, sitting: Judging, name: str) -> str | None:
        if name != str(sitting.position):
            return None
        return self.part(sitting).shown(self.drawn(sitting, sitting.position)).image

    def take(self, sitting: Judging, response: Answer) -> Outcome:
        answer_type = self.answer_type(sitting)
        rules = answer_type.rules
        given = answer_type.parse(response)
        key = self.key(sitting, response.position)
        row = {
            "position": response.position,
            "stage": response.stage,
            "phase": self.phase or None,
            "attributes": self.part(sitting).texts.attributes_json(self.drawn(sitting, response.position)),
            "case_id": key.case_id,
            "is_catch": int(key.is_catch),
            **answer_type.columns(given, key.outcome),
            "rt_ms": _whole(response.rt_ms),
            "hidden_ms": _whole(response.hidden_ms),
            "answered_at": sitting.now,
        }
        is_final = response.stage == rules.stages
        is_scored = is_final and not key.is_catch
        return Outcome(
            Move.ON if is_final else Move.STAY,
            [Record(answers, row)],
            tally=rules.bonus.counted(sitting.progress.tally, given, key.outcome) if is_scored else None,
            exclusion="failed_catch" if key.is_catch and not answer_type.is_right(given, key.outcome) else None,
        )

    def feedback(self, sitting: Judging, response: Answer) -> Feedback | None:
        answer_type = self.answer_type(sitting)
        rules = answer_type.rules
        if not rules.feedback or response.stage < rules.stages:
            return None
        study = answer_type.study
        given = answer_type.stored(sitting.log.at(answers, response.position)[-1])
        key = self.key(sitting, response.position)
        tally = self._tally_after(sitting, response.position)
        lines = [study.say("catch_feedback")] if key.is_catch else []
        lines += answer_type.reminders(given)
        if tally.scored:
            percent = percent_right(tally.correct, tally.scored)
            lines.append(study.say("accuracy", percent=percent, correct=tally.correct, scored=tally.scored))
        if not sitting.is_volunteer:
            paid = self._paid_tally(sitting, response.position, tally)
            lines.append(rules.bonus.standing(study, paid, len(self.cases)) or "")
        return {
            **answer_type.for_script(given),
            "correct": answer_type.is_right(given, key.outcome),
            "accuracy": tally.correct / tally.scored if tally.scored else None,
            "verdict": answer_type.verdict(given, key.outcome),
            "lines": [line for line in lines if line],
        }

    def simulate(self, sitting: Judging, persona: Persona) -> Iterator[Act]:
        judge = persona.traits(SimulatedJudge)
        answer_type = self.answer_type(sitting)
        rules = answer_type.rules
        takes_advice = rules.advice != "none" and judge.trust > 0
        for position, drawn in enumerate(self.trials, sitting.position):
            key = self.key(sitting, position)
            if key.is_catch:
                belief = judge.belief_in_catch(key.outcome)
            else:
                belief = judge.belief_in_case(key.case_id, key.outcome)
            for stage in range(1, rules.stages + 1):
                if takes_advice and stage == rules.stages:
                    advises_yes = self.part(sitting).advises_yes(drawn)
                    belief = judge.advised(belief, advises_yes=advises_yes, is_revision=stage > 1)
                rt_ms = judge.response_ms(stage)
                sent = {"position": position, "stage": stage, "rt_ms": rt_ms, **answer_type.simulate(belief)}
                yield Act(rt_ms + BETWEEN_TRIALS_MS, [Answer.model_validate(sent)])

    def bonus_cents(self, sitting: Judging) -> int:
        """What this step earned, once every trial is answered."""
        last = sitting.progress.answered
        tally = self._paid_tally(sitting, last, self._tally_after(sitting, last))
        return self.rules(sitting).bonus.cents(tally, len(self.cases))

    def _first_answer(self, sitting: Judging) -> Given | None:
        """The answer that awaits revision."""
        if self.rules(sitting).stages == 1:
            return None
        rows = sitting.log.at(answers, sitting.position)
        return self.answer_type(sitting).stored(rows[0]) if rows else None

    def _tally_after(self, sitting: Judging, position: int) -> Tally:
        """Of this step alone. Without phases that is the person's own, unless an old answer is sent again."""
        if position == sitting.progress.answered and not self.phase:
            return sitting.progress.tally
        answer_type = self.answer_type(sitting)
        rules = answer_type.rules
        tally = Tally()
        for row in sitting.log.all(answers):
            is_own = (row["phase"] or "") == self.phase and row["position"] <= position
            if is_own and row["stage"] == rules.stages and not row["is_catch"]:
                tally = rules.bonus.counted(tally, answer_type.stored(row), bool(row["outcome"]))
        return tally

    def _paid_tally(self, sitting: Judging, position: int, own: Tally) -> Tally:
        """The person's own tally, or the advice's on the same trials if they chose to be paid for that."""
        if not sitting.progress.notes.get(chose_advice(self.phase)):
            return own
        part = self.part(sitting)
        before = sitting.timeline.trials_before(sitting.timeline.steps.index(self))
        tally = Tally()
        for drawn in self.trials[: position - before]:
            if not drawn.is_catch:
                tally = part.rules.bonus.counted(tally, part.advised(drawn), self.key_of(sitting, drawn).outcome)
        return tally


def _whole(milliseconds: float | None) -> int | None:
    return None if milliseconds is None else min(round(milliseconds), MAX_MS)
