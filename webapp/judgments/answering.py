"""Record an answer. The first one stands, and the reply is sent only once it is on disk."""

from typing import Annotated, Any, Literal

from pydantic import BaseModel, ConfigDict, Field
from sqlalchemy import Connection, insert, select
from werkzeug.exceptions import BadRequest, NotFound

from webapp import clock
from webapp.database.batches import write_with_others
from webapp.judgments.bonus import Given, Tally
from webapp.judgments.review import flags_for
from webapp.judgments.spec import Trial
from webapp.judgments.study import JudgmentStudy
from webapp.judgments.tables import answers
from webapp.judgments.trials import Key, Sitting
from webapp.participants import records
from webapp.participants.flags import with_flags
from webapp.studies.store import frozen_study

MAX_MS = 2**31 - 1
_INSERT = insert(answers)
Scored = tuple[Key, Given, Tally]  # what the feedback on a final answer is made from
Milliseconds = Annotated[float, Field(ge=0)]


class Submitted(BaseModel):
    model_config = ConfigDict(strict=True, allow_inf_nan=False, defer_build=True)

    position: Annotated[int, Field(ge=1)]
    stage: Literal[1, 2] = 1
    answer: Literal["yes", "no"] | None = None
    probability: Annotated[float, Field(ge=0, le=1)] | None = None
    rt_ms: Milliseconds | None = None
    hidden_ms: Milliseconds | None = None
    automated: bool = False

    def given(self, rules: Trial) -> Given:
        if rules.answer != "probability" and self.answer is None:
            raise BadRequest('answer: Give "yes" or "no".')
        if rules.answer == "yes_no":
            return Given(self.answer == "yes")
        point = None if self.probability is None else rules.scale.nearest(self.probability)
        if point is None or abs(point - (self.probability or 0)) > 1e-9:
            raise BadRequest("probability: Give one of the scale's points, as a fraction from 0 to 1.")
        return Given(rules.scale.says_yes(point) if rules.answer == "probability" else self.answer == "yes", point)


def sitting_of(connection: Connection, token: str, *, lock: bool = False) -> Sitting:
    participant = records.by_token(connection, token, lock=lock)
    study = frozen_study(connection, participant.launch_id)
    if not isinstance(study, JudgmentStudy):
        raise NotFound("This study has no such trials.")
    return Sitting(study, participant).resume(connection)


def record_answer(token: str, submitted: Submitted) -> tuple[dict[str, Any], int]:
    """The reply and its status. They are worded after the commit, since other writers wait until then."""
    sitting, is_taken, scored = write_with_others(lambda connection: _record(connection, token, submitted))
    if not is_taken:
        return {"error": "That trial is not due.", "next": sitting.due()}, 409
    return {"feedback": scored and sitting.feedback(*scored), "next": sitting.due()}, 200


def _record(connection: Connection, token: str, submitted: Submitted) -> tuple[Sitting, bool, Scored | None]:
    sitting = sitting_of(connection, token, lock=True)
    given, sent = submitted.given(sitting.rules), (submitted.position, submitted.stage)
    due = (sitting.participant.answered + 1, sitting.stage)
    if sent < due and submitted.stage <= sitting.rules.stages:
        return sitting, True, _repeat(connection, sitting, submitted)
    if sent == due and sitting.is_open:
        return sitting, True, _store(connection, sitting, submitted, given)
    return sitting, False, None


def _store(connection: Connection, sitting: Sitting, submitted: Submitted, given: Given) -> Scored | None:
    before, key, bonus = sitting.participant, sitting.key(submitted.position), sitting.rules.bonus
    row = {
        "participant_id": before.id,
        "position": submitted.position,
        "stage": submitted.stage,
        "case_id": key.case_id,
        "is_catch": int(key.is_catch),
        "answer": int(given.answer),
        "probability": given.probability,
        "outcome": int(key.outcome),
        "rt_ms": _whole(submitted.rt_ms),
        "hidden_ms": _whole(submitted.hidden_ms),
        "answered_at": clock.now(),
    }
    connection.execute(_INSERT, row)
    changes: dict[str, Any] = {"step": "trials"}
    if key.is_catch and given.answer != key.outcome:
        changes["exclusion"] = before.exclusion or "failed_catch"
    if submitted.automated:
        changes["flags"] = with_flags(before.flags, ["automated"])
    if submitted.stage < sitting.rules.stages:
        sitting.participant, sitting.first = records.advance(connection, before, **changes), given
        return None
    tally = Tally(before.scored, before.correct, before.points)
    if not key.is_catch:
        tally = bonus.counted(tally, given, key.outcome)
    after = records.advance(connection, before, answered=submitted.position, **changes, **tally._asdict())
    if after.answered == len(sitting.plan):
        flags = flags_for(connection, sitting, after)
        after = records.finish(connection, after, bonus_cents=bonus.cents(tally, sitting.cases), flags=flags)
    sitting.participant, sitting.first = after, None
    return key, given, tally


def _repeat(connection: Connection, sitting: Sitting, submitted: Submitted) -> Scored | None:
    """What this position's first answer came to."""
    if submitted.stage < sitting.rules.stages:
        return None
    earlier = select(answers).where(
        answers.c.participant_id == sitting.participant.id,
        answers.c.position <= submitted.position,
        answers.c.stage == submitted.stage,
    )
    tally = Tally()
    for row in connection.execute(earlier.order_by(answers.c.position)):
        key, given = sitting.key(row.position), Given(bool(row.answer), row.probability)
        if not key.is_catch:
            tally = sitting.rules.bonus.counted(tally, given, key.outcome)
    return key, given, tally


def _whole(milliseconds: float | None) -> int | None:
    return None if milliseconds is None else min(round(milliseconds), MAX_MS)
