"""Record an answer. The first one stands, and the reply is sent only once it is on disk."""

from typing import Annotated, Any, Literal

from pydantic import BaseModel, ConfigDict, Field
from sqlalchemy import Connection, insert, select
from werkzeug.exceptions import NotFound

from webapp import clock
from webapp.database import write
from webapp.judgments.bonus import Tally
from webapp.judgments.study import JudgmentStudy
from webapp.judgments.tables import answers
from webapp.judgments.trials import Key, Sitting
from webapp.participants import records
from webapp.studies.store import frozen_study

MAX_RT_MS = 2**31 - 1
_INSERT = insert(answers)


class Submitted(BaseModel):
    model_config = ConfigDict(strict=True, allow_inf_nan=False, defer_build=True)

    position: Annotated[int, Field(ge=1)]
    answer: Literal["yes", "no"]
    rt_ms: Annotated[float, Field(ge=0)] | None = None


def record_answer(token: str, submitted: Submitted) -> tuple[dict[str, Any], int]:
    """The reply and its status."""
    with write() as connection:
        participant = records.by_token(connection, token, lock=True)
        study = frozen_study(connection, participant.launch_id)
        if not isinstance(study, JudgmentStudy):
            raise NotFound("This study takes no answers here.")
        sitting = Sitting(study, participant)
        if submitted.position <= participant.answered:
            feedback = _repeat(connection, sitting, submitted.position)
        elif submitted.position == participant.answered + 1 and participant.status == "started":
            feedback = _store(connection, sitting, submitted)
        else:
            return {"error": "That trial is not due.", "next": sitting.due()}, 409
    return {"feedback": feedback, "next": sitting.due()}, 200


def _counted(tally: Tally, key: Key, answer: bool) -> Tally:
    return tally if key.is_catch else Tally(tally.scored + 1, tally.correct + (answer == key.outcome))


def _store(connection: Connection, sitting: Sitting, submitted: Submitted) -> dict[str, Any]:
    before, key, answer = sitting.participant, sitting.key(submitted.position), submitted.answer == "yes"
    row = {
        "participant_id": before.id,
        "position": submitted.position,
        "stage": 1,
        "case_id": key.case_id,
        "is_catch": int(key.is_catch),
        "answer": int(answer),
        "outcome": int(key.outcome),
        "rt_ms": None if submitted.rt_ms is None else min(round(submitted.rt_ms), MAX_RT_MS),
        "answered_at": clock.now(),
    }
    connection.execute(_INSERT, row)
    tally = _counted(Tally(before.scored, before.correct), key, answer)
    exclusion = before.exclusion or ("failed_catch" if key.is_catch and answer != key.outcome else None)
    after = records.advance(
        connection, before, step="trials", answered=submitted.position, exclusion=exclusion, **tally._asdict()
    )
    if after.answered == len(sitting.plan):
        bonus = sitting.rules.bonus.cents(tally, sitting.study.block_size)
        after = records.finish(connection, after, bonus_cents=bonus)
    sitting.participant = after
    return sitting.feedback(key, answer, tally)


def _repeat(connection: Connection, sitting: Sitting, position: int) -> dict[str, Any]:
    """The feedback that this position's first answer got."""
    earlier = select(answers).where(answers.c.participant_id == sitting.participant.id, answers.c.position <= position)
    tally = Tally()
    for row in connection.execute(earlier.order_by(answers.c.position)):
        key, answer = sitting.key(row.position), bool(row.answer)
        tally = _counted(tally, key, answer)
    return sitting.feedback(key, answer, tally)
