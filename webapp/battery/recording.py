"""Record trials. The first report of each stands, and the reply is sent only once it is on disk."""

import json
from statistics import median
from typing import Annotated, Any, Literal

from pydantic import BaseModel, ConfigDict, Field
from sqlalchemy import Connection, insert, select
from werkzeug.exceptions import NotFound

from webapp import clock
from webapp.battery.schedule import Slot
from webapp.battery.sitting import Sitting
from webapp.battery.study import BatteryStudy
from webapp.battery.tables import trials
from webapp.battery.task import Impossible, SpeededTask
from webapp.database import write
from webapp.participants import records
from webapp.participants.flags import with_flags
from webapp.studies.store import frozen_study
from webapp.studyfile.spec import Flag

FASTEST_MS = 150
Milliseconds = Annotated[float, Field(ge=0, le=1e12)]
_INSERT = insert(trials)


class _Strict(BaseModel):
    model_config = ConfigDict(strict=True, allow_inf_nan=False, defer_build=True)


class Reported(_Strict):
    """What was pressed, and when. The browser reports no score."""

    position: Annotated[int, Field(ge=1)]
    task: str
    presses: Annotated[list[str], Field(max_length=2000)]
    rt_ms: Milliseconds | None = None
    duration_ms: Milliseconds | None = None
    input: Literal["touch", "mouse", "pen", "key", "other"] | None = None
    hidden_ms: Milliseconds | None = None  # None if the tab stayed in view
    resumed: bool = False


class Submitted(_Strict):
    trials: Annotated[list[Reported], Field(min_length=1, max_length=100)]
    automated: bool = False


def open_sitting(connection: Connection, token: str, *, lock: bool = False) -> Sitting:
    participant = records.by_token(connection, token, lock=lock)
    study = frozen_study(connection, participant.launch_id)
    if not isinstance(study, BatteryStudy):
        raise NotFound("This study has no battery.")
    return Sitting(study, participant, connection)


def record_trials(token: str, submitted: Submitted) -> tuple[dict[str, Any], int]:
    """The reply and its status. Either every new trial is stored, or none is."""
    with write() as connection:
        sitting = open_sitting(connection, token, lock=True)
        person, total = sitting.participant, len(sitting.study.schedule)
        new = [report for report in submitted.trials if report.position > person.answered]
        due = range(person.answered + 1, total + 1) if _may_play(sitting) else range(0)
        if [report.position for report in new] != list(due[: len(new)]):
            return {"error": "That trial is not due.", "next": sitting.due() if due else None}, 409
        if new:
            try:
                rows = [_row(sitting, sitting.slot(report.position), report) for report in new]
            except Impossible as error:
                return {"error": str(error)}, 400
            connection.execute(_INSERT, rows)
            _advance(sitting, new, automated=submitted.automated)
        return {"feedback": sitting.feedback(submitted.trials[-1].position), "next": sitting.due()}, 200


def _may_play(sitting: Sitting) -> bool:
    person = sitting.participant
    return person.status == "started" and (person.step == "trials" or not sitting.study.spec.checks(person.condition))


def _row(sitting: Sitting, slot: Slot, report: Reported) -> dict[str, Any]:
    _check(slot, report)
    result = sitting.results[slot.position] = slot.phase.task.score(slot.trial, report.presses, sitting.previous(slot))
    return {
        "participant_id": sitting.participant.id,
        "position": slot.position,
        "task": slot.phase.name,
        "practice": int(slot.phase.practice),
        "trial": slot.number,
        "scheduled": slot.phase.size,
        "result": json.dumps(result, separators=(",", ":")),
        "rt_ms": report.rt_ms and round(report.rt_ms, 1),
        "duration_ms": report.duration_ms and round(report.duration_ms, 1),
        "input": report.input,
        "hidden": int(report.hidden_ms is not None),
        "resumed": int(report.resumed),
        "answered_at": clock.now(),
    }


def _check(slot: Slot, report: Reported) -> None:
    task, first, last = slot.phase.task, report.rt_ms, report.duration_ms
    if report.task != slot.phase.name:
        raise Impossible(f"Position {slot.position} is a trial of {slot.phase.name}.")
    if any((time is None) == bool(report.presses) for time in (first, last)) or (first or 0) > (last or 0):
        raise Impossible("rt_ms and duration_ms are the times of the first and the last press, or null without one.")
    if isinstance(task, SpeededTask) and (last or 0) > task.deadline_ms:
        raise Impossible("The press came after the deadline.")


def _advance(sitting: Sitting, new: list[Reported], *, automated: bool) -> None:
    before, review = sitting.participant, sitting.study.spec.review
    scored = [sitting.result(r.position).get("correct") for r in new if not sitting.slot(r.position).phase.practice]
    away = any((report.hidden_ms or 0) > 1000 * review.away_seconds for report in new)
    flags: dict[Flag, bool] = {"away": away, "automated": automated}
    after = records.advance(
        sitting.connection,
        before,
        step="trials",
        answered=new[-1].position,
        scored=before.scored + len(scored) - scored.count(None),
        correct=before.correct + scored.count(True),
        flags=with_flags(before.flags, filter(flags.get, flags)),
    )
    if after.answered == len(sitting.study.schedule):
        after = records.finish(sitting.connection, after, flags=["fast"] if _is_too_fast(sitting) else [])
    sitting.participant = after


def _is_too_fast(sitting: Sitting) -> bool:
    """Presses that come before anyone could react, or trials that claim far more time than has passed."""
    theirs = select(trials.c.rt_ms, trials.c.duration_ms).where(trials.c.participant_id == sitting.participant.id)
    rows = sitting.connection.execute(theirs).all()
    times, claimed = [row.rt_ms for row in rows if row.rt_ms is not None], sum(row.duration_ms or 0 for row in rows)
    return median(times or [FASTEST_MS]) < FASTEST_MS or claimed > 2 * (clock.now() - sitting.participant.started_at)
