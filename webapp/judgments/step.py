"""The step in which someone judges cases, one trial after another."""

import json
from collections.abc import Iterator
from hashlib import sha256
from typing import Any, Literal

from webapp.judgments.answers.base import Answer, Key
from webapp.judgments.bonus import Given, Judged, percent_right
from webapp.judgments.content import Drawn, catch_id
from webapp.judgments.design_keys import Rules, chose_advice
from webapp.judgments.part import Part
from webapp.judgments.screen import TrialScreen
from webapp.judgments.simulated import simulated_trial
from webapp.judgments.study import JudgmentStudy
from webapp.judgments.tables import answers
from webapp.judgments.timing import BEGUN_AT, REQUESTED_AT, Timing
from webapp.judgments.trial_keys import Trial
from webapp.questions.survey import read_replies
from webapp.timeline.log import Record, Row
from webapp.timeline.personas import Act, Persona
from webapp.timeline.responses import Unfit
from webapp.timeline.screens import Picture
from webapp.timeline.steps import Feedback, Move, Outcome, Sitting, Step, Tally

MAX_MS = 2**31 - 1
HELD_ROW = "held_answer"  # the note that keeps a final answer until its further questions are answered
EMPTY_ROW = dict.fromkeys(column.name for column in answers.columns if column.name != "participant_id")

Judging = Sitting[JudgmentStudy]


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

    def rules(self, sitting: Judging) -> Rules:
        return self.part(sitting).rules

    def drawn(self, sitting: Judging, position: int) -> Drawn:
        return self.trials[sitting.timeline.number_at(position) - 1]

    def key(self, sitting: Judging, position: int) -> Key:
        return self.key_of(sitting, self.drawn(sitting, position))

    def key_of(self, sitting: Judging, drawn: Drawn) -> Key:
        return key_of(sitting, self.part(sitting), drawn)

    def stage(self, sitting: Judging) -> int:
        return 2 if self._first_answer(sitting, self.part(sitting)) else 1

    def screen(self, sitting: Judging) -> TrialScreen:
        part = self.part(sitting)
        rules = part.rules
        position = sitting.position
        drawn = self.drawn(sitting, position)
        first = self._first_answer(sitting, part)
        timing = _timing(sitting, rules, 2 if first else 1)
        frame: dict[str, Any] = {
            "heading": part.study.say("progress", position=position, total=sitting.timeline.trials),
            "rules": rules,
            "step_index": sitting.progress.step_index,
            "position": position,
            "stage": timing.stage,
            "total": sitting.timeline.trials,
            "advice_title": part.advice_title,
            "wait_ms": timing.wait_ms,
        }
        if timing.hides_case:
            return TrialScreen(**frame, answer_type=part.answer_type())
        answer_type = part.answer_type(drawn)
        held = sitting.progress.notes.get(HELD_ROW)
        if held and held["advice_use"] == "delegated":
            frame["is_asking"] = True  # with no answer as chosen, since that would show the advice
        elif held:
            frame |= {"is_asking": True, "chosen": answer_type.stored(held)}
        else:
            frame["left_ms"] = timing.left_ms
            frame["is_offered"] = rules.offers_advice and timing.has_begun and timing.requested_at is None
            if first and timing.shows_advice:
                frame["first"] = part.study.say("advice_first", answer=answer_type.worded(first))
            if rules.advice == "default" and timing.shows_advice:
                frame["chosen"] = answer_type.nearest(part.advised(drawn))
        shown = part.shown(drawn)
        return TrialScreen(
            **frame,
            answer_type=answer_type,
            picture=Picture(shown.image, shown.image_alt or "") if shown.image else None,
            vignette=shown.vignette,
            question=shown.question,
            advice=part.advice_html(drawn) if timing.shows_advice else part.advice_preview_html(drawn),
        )

    def image(self, sitting: Judging, name: str) -> str | None:
        part = self.part(sitting)
        if name != str(sitting.position) or _timing(sitting, part.rules, 1).hides_case:
            return None
        return part.shown(self.drawn(sitting, sitting.position)).image

    def take(self, sitting: Judging, response: Answer) -> Outcome:
        part = self.part(sitting)
        rules = part.rules
        if response.asks is not None or HELD_ROW in sitting.progress.notes:
            return self._take_asks(sitting, part, response)
        timing = _timing(sitting, rules, response.stage)
        if response.loading_ms and any(isinstance(block, Picture) for block in self.screen(sitting).blocks()):
            timing = timing._replace(loading_ms=round(response.loading_ms))
        if response.event:
            return Outcome(Move.STAY, notes=_noted(timing, response.event))
        given = _given(part, self.drawn(sitting, response.position), timing, response)
        row = self._row(sitting, part, timing, response, given)
        if not row["timed_out"] and response.stage < rules.stages:
            notes = {BEGUN_AT: sitting.now} if rules.is_timed else {}
            return Outcome(Move.STAY, [Record(answers, row)], exclusion=self._exclusion(sitting, row), notes=notes)
        if not row["timed_out"] and rules.ask:
            return Outcome(Move.STAY, notes={HELD_ROW: row})
        return self._end_trial(sitting, part, row)

    def unanswered(self, sitting: Judging) -> Outcome:
        """The trial ends as if its time had run out. An answer that awaits its further questions stands."""
        part = self.part(sitting)
        nothing = Answer(position=sitting.position, stage=self.stage(sitting))  # type: ignore[arg-type]
        row = self._row(sitting, part, _timing(sitting, part.rules, nothing.stage), nothing, None)
        return self._end_trial(sitting, part, sitting.progress.notes.get(HELD_ROW) or {**row, "timed_out": 1})

    def _row(self, sitting: Judging, part: Part, timing: Timing, response: Answer, given: Given | None) -> Row:
        drawn = self.drawn(sitting, response.position)
        key = key_of(sitting, part, drawn)
        advice_use = None
        if given and response.delegated:
            advice_use = "delegated"
        elif timing.requested_at is not None:
            advice_use = "requested"
        advice = part.advised(drawn) if advice_use or timing.shows_advice else None
        return {
            **EMPTY_ROW,
            "position": response.position,
            "stage": response.stage,
            "phase": self.phase or None,
            "attributes": part.texts.attributes_json(drawn),
            "case_id": key.case_id,
            "is_catch": int(key.is_catch),
            **part.answer_type().columns(given, key.outcome, advice),
            "advice_use": advice_use,
            "timed_out": int(given is None) if part.rules.time_limit else None,
            "rt_ms": _whole(response.rt_ms) if given else None,
            "hidden_ms": _whole(response.hidden_ms),
            "answered_at": sitting.now,
        }

    def _take_asks(self, sitting: Judging, part: Part, response: Answer) -> Outcome:
        held = sitting.progress.notes.get(HELD_ROW)
        if held is None:
            raise Unfit("asks: No further questions are due. Give the answer first.")
        if response.asks is None:  # the answer again, and the first stands
            return Outcome(Move.STAY)
        replies = read_replies(part.rules.ask, response.asks, part.study.say("decimal_mark"))
        return self._end_trial(sitting, part, {**held, "asks": json.dumps(replies)})

    def _end_trial(self, sitting: Judging, part: Part, row: Row) -> Outcome:
        given = None if row["timed_out"] else part.answer_type().stored(row)
        tally = sitting.progress.tally
        if part.rules.is_analysed:  # a person's own accuracy leaves out practice
            tally = _counted(sitting, part, tally, self.drawn(sitting, row["position"]), given)
        return Outcome(
            Move.ON,
            [Record(answers, row)],
            tally=tally,
            exclusion=self._exclusion(sitting, row),
            notes={name: None for name in sitting.progress.notes if name in (BEGUN_AT, REQUESTED_AT, HELD_ROW)},
        )

    def _exclusion(self, sitting: Judging, row: Row) -> str | None:
        """A catch trial is failed by a wrong answer, first or final, and by none."""
        if not row["is_catch"]:
            return None
        given = self.part(sitting).answer_type().stored(row)
        is_passed = not row["timed_out"] and given.answer == self.key(sitting, row["position"]).outcome
        return None if is_passed else "failed_catch"

    def feedback(self, sitting: Judging, response: Answer) -> Feedback | None:
        part = self.part(sitting)
        rules = part.rules
        say = part.study.say
        is_over = response.position <= sitting.progress.answered
        if response.event or not is_over or not (rules.gives_feedback or rules.time_limit):
            return None
        row = sitting.log.at(answers, response.position)[-1]
        if response.stage < row["stage"] or not (rules.gives_feedback or row["timed_out"]):
            return None
        outcome = self.key(sitting, response.position).outcome
        if not rules.gives_feedback or outcome is None:
            return {"verdict": say("time_is_up"), "lines": []}
        answer_type = part.answer_type()
        tally = self._tally_after(sitting, response.position)
        standing = self._standing(sitting, response.position, tally)
        if row["timed_out"]:
            return {"verdict": say("time_is_up"), "lines": [answer_type.what_happened(outcome), *standing]}
        given = answer_type.stored(row)
        lines = []
        if row["is_catch"]:
            lines.append(say("catch_feedback" if rules.is_graded else "catch_feedback_ungraded"))
        if row["advice_use"] == "delegated":
            lines.append(say("advice_delegated", answer=answer_type.worded(given)))
        return {
            **answer_type.for_script(given),
            "correct": given.answer == outcome if rules.is_graded else None,
            "accuracy": tally.correct / tally.scored if tally.scored else None,
            "verdict": answer_type.verdict(given, outcome),
            "lines": [line for line in lines + answer_type.details(given, outcome) + standing if line],
        }

    def _standing(self, sitting: Judging, position: int, tally: Tally) -> list[str]:
        """The lines on accuracy and the bonus so far."""
        part = self.part(sitting)
        lines = []
        if tally.scored:
            percent = percent_right(tally.correct, tally.scored)
            lines.append(part.study.say("accuracy", percent=percent, correct=tally.correct, scored=tally.scored))
        if not sitting.is_volunteer:
            paid = self._paid_tally(sitting, position, tally)
            are_catch = [drawn.is_catch for drawn in self.trials]
            left = are_catch[sitting.timeline.number_at(position) :].count(False)
            standing = part.rules.bonus.standing(part.study, paid, are_catch.count(False), left)
            if standing and sitting.study.paid_parts(sitting.condition) > 1:
                standing = part.study.say("phase_standing", standing=standing)
            lines.append(standing or "")
        return [line for line in lines if line]

    def simulate(self, sitting: Judging, persona: Persona) -> Iterator[Act]:
        part = self.part(sitting)
        for position, drawn in enumerate(self.trials, sitting.position):
            yield from simulated_trial(part, drawn, key_of(sitting, part, drawn), position, persona)

    def bonus_cents(self, sitting: Judging) -> int:
        """What this step earned, once every trial is answered."""
        last = sitting.progress.answered
        tally = self._paid_tally(sitting, last, self._tally_after(sitting, last))
        return self.rules(sitting).bonus.cents(tally, len(self.cases))

    def _first_answer(self, sitting: Judging, part: Part) -> Given | None:
        """The answer that awaits revision."""
        if part.rules.stages == 1:
            return None
        rows = sitting.log.at(answers, sitting.position)
        return part.answer_type().stored(rows[0]) if rows else None

    def _tally_after(self, sitting: Judging, position: int) -> Tally:
        """Of this step alone. Without phases that is the person's own, unless an old answer is sent again."""
        if position == sitting.progress.answered and not self.phase:
            return sitting.progress.tally
        part = self.part(sitting)
        tally = Tally()
        for row in sitting.log.all(answers):
            is_own = (row["phase"] or "") == self.phase and row["position"] <= position
            if is_own and row["stage"] == part.rules.stages and not row["timed_out"]:
                drawn = self.drawn(sitting, row["position"])
                tally = _counted(sitting, part, tally, drawn, part.answer_type().stored(row))
        return tally

    def _paid_tally(self, sitting: Judging, position: int, own: Tally) -> Tally:
        """The person's own tally, or the advice's on the same trials if they chose to be paid for that."""
        if not sitting.progress.notes.get(chose_advice(self.phase)):
            return own
        part = self.part(sitting)
        before = sitting.timeline.trials_before(sitting.timeline.steps.index(self))
        tally = Tally()
        for drawn in self.trials[: position - before]:
            tally = _counted(sitting, part, tally, drawn, part.advised(drawn))
        return tally


def key_of(sitting: Judging, part: Part, drawn: Drawn) -> Key:
    outcome = part.outcome(drawn)
    if drawn.is_catch:
        return Key(catch_id(drawn.place), True, outcome)
    if sitting.is_test and outcome is not None:  # a test run must not give away the real outcomes
        chance = sha256(f"{sitting.token}:{drawn.place}".encode()).digest()[0] / 256
        outcome = part.answer_type(drawn).invented(chance)
    return Key(part.cases[drawn.place].id, False, outcome)


def _timing(sitting: Judging, rules: Trial, stage: int) -> Timing:
    notes = sitting.progress.notes
    return Timing(rules, stage, notes.get(BEGUN_AT), notes.get(REQUESTED_AT), sitting.now)


def _noted(timing: Timing, event: str) -> dict[str, int]:
    """The first time of each event stands."""
    if event == "show":
        return {} if timing.has_begun else {BEGUN_AT: timing.now}
    if timing.rules.advice != "on_request" or not timing.has_begun:
        raise Unfit("event: There is no advice to ask for now.")
    is_open = timing.requested_at is None and not timing.is_up
    return {REQUESTED_AT: timing.now} if is_open else {}


def _given(part: Part, drawn: Drawn, timing: Timing, response: Answer) -> Given | None:
    """The answer, or None if time ran out."""
    if timing.wait_ms is not None:
        raise Unfit('This trial cannot be answered yet. Let its wait_ms pass, and send the event "show".')
    if response.timed_out and not timing.is_up:
        raise Unfit("timed_out: There is still time to answer.")
    if response.timed_out or timing.is_too_late:
        return None
    answer_type = part.answer_type(drawn)
    if not response.delegated:
        return answer_type.parse(response)
    if part.rules.advice != "delegate":
        raise Unfit("delegated: This trial cannot be handed over.")
    return answer_type.nearest(part.advised(drawn))


def _counted(sitting: Judging, part: Part, tally: Tally, drawn: Drawn, given: Given | None) -> Tally:
    """The tally with one more final answer. A catch trial adds nothing, and nor does one that ran out of time."""
    if given is None or drawn.is_catch:
        return tally
    follows_advice = False
    if part.content.advice_score:
        advice = part.advised(drawn)
        follows_advice = given.answer == advice.answer or given == part.answer_type().nearest(advice)
    judged = Judged(given, key_of(sitting, part, drawn).outcome, follows_advice)
    return part.rules.bonus.counted(tally, judged, is_graded=part.rules.is_graded)


def _whole(milliseconds: float | None) -> int | None:
    return None if milliseconds is None else min(round(milliseconds), MAX_MS)
