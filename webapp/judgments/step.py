"""The step in which someone judges cases, one trial after another."""

from collections.abc import Iterator
from hashlib import sha256
from typing import Literal, NamedTuple

from webapp.judgments.answers import ANSWER_TYPES
from webapp.judgments.answers.base import Answer, AnswerType
from webapp.judgments.bonus import Given, percent_right
from webapp.judgments.content import Drawn, catch_id
from webapp.judgments.judge import SimulatedJudge
from webapp.judgments.screen import TrialScreen
from webapp.judgments.spec import Trial
from webapp.judgments.study import JudgmentStudy
from webapp.judgments.tables import answers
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

    def rules(self, sitting: Judging) -> Trial:
        return sitting.study.spec.conditions[sitting.condition]

    def answer_type(self, sitting: Judging) -> AnswerType:
        rules = self.rules(sitting)
        return ANSWER_TYPES[rules.answer](sitting.study, rules)

    def drawn(self, sitting: Judging, position: int) -> Drawn:
        return self.trials[sitting.timeline.number_at(position) - 1]

    def key(self, sitting: Judging, position: int) -> Key:
        study = sitting.study
        drawn = self.drawn(sitting, position)
        if drawn.is_catch:
            return Key(catch_id(drawn.place), True, study.catch[drawn.place].outcome)
        outcome = study.content[sitting.condition].outcomes[drawn.place]
        if sitting.is_test:  # a test run must not give away the real outcomes
            outcome = sha256(f"{sitting.token}:{position}".encode()).digest()[0] < 128
        return Key(study.cases[drawn.place].id, False, outcome)

    def stage(self, sitting: Judging) -> int:
        return 2 if self._first_answer(sitting) else 1

    def screen(self, sitting: Judging) -> TrialScreen:
        study = sitting.study
        answer_type = self.answer_type(sitting)
        drawn = self.drawn(sitting, sitting.position)
        shown = study.shown(sitting.condition, drawn)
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
            advice=study.advice_html(sitting.condition, drawn) if is_advised else None,
            first=study.say("advice_first", answer=answer_type.worded(first)) if first else None,
            question=shown.question,
        )

    def image(self, sitting: Judging, name: str) -> str | None:
        if name != str(sitting.position):
            return None
        return sitting.study.shown(sitting.condition, self.drawn(sitting, sitting.position)).image

    def take(self, sitting: Judging, response: Answer) -> Outcome:
        answer_type = self.answer_type(sitting)
        rules = answer_type.rules
        given = answer_type.parse(response)
        key = self.key(sitting, response.position)
        row = {
            "position": response.position,
            "stage": response.stage,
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
        study = sitting.study
        given = answer_type.stored(sitting.log.at(answers, response.position)[-1])
        key = self.key(sitting, response.position)
        tally = self._tally_after(sitting, response.position)
        lines = [study.say("catch_feedback")] if key.is_catch else []
        lines += answer_type.reminders(given)
        if tally.scored:
            percent = percent_right(tally.correct, tally.scored)
            lines.append(study.say("accuracy", percent=percent, correct=tally.correct, scored=tally.scored))
        lines.append(rules.bonus.standing(study, tally, len(study.blocks[sitting.block])) or "")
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
                    advises_yes = sitting.study.advises_yes(sitting.condition, drawn)
                    belief = judge.advised(belief, advises_yes=advises_yes, is_revision=stage > 1)
                rt_ms = judge.response_ms(stage)
                sent = {"position": position, "stage": stage, "rt_ms": rt_ms, **answer_type.simulate(belief)}
                yield Act(rt_ms + BETWEEN_TRIALS_MS, [Answer.model_validate(sent)])

    def _first_answer(self, sitting: Judging) -> Given | None:
        """The answer that awaits revision."""
        if self.rules(sitting).stages == 1:
            return None
        rows = sitting.log.at(answers, sitting.position)
        return self.answer_type(sitting).stored(rows[0]) if rows else None

    def _tally_after(self, sitting: Judging, position: int) -> Tally:
        """Only an old answer that is sent again needs its tally counted anew."""
        if position == sitting.progress.answered:
            return sitting.progress.tally
        answer_type = self.answer_type(sitting)
        rules = answer_type.rules
        tally = Tally()
        for row in sitting.log.all(answers):
            if row["position"] <= position and row["stage"] == rules.stages and not row["is_catch"]:
                tally = rules.bonus.counted(tally, answer_type.stored(row), bool(row["outcome"]))
        return tally


def _whole(milliseconds: float | None) -> int | None:
    return None if milliseconds is None else min(round(milliseconds), MAX_MS)
