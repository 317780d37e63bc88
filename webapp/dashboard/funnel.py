"""How far people got, how long they took and what they earned for it. The database does the counting."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from statistics import median
from typing import Any

from sqlalchemy import Connection, and_, case, func, or_, select

from webapp.dashboard.standing import STANDINGS, standing
from webapp.database.tables import participants
from webapp.participants.flags import MEANINGS
from webapp.participants.records import IS_PILOT, real_participants
from webapp.pay.totals import IS_STRANGER
from webapp.studies.store import Study
from webapp.studyfile.questions import AFTER_CONSENT


@dataclass(frozen=True)
class Funnel:
    consented: int
    began: int
    finished: int
    valid: int
    standings: dict[str, int]
    exclusions: dict[str, int]  # why finishers were excluded
    flags: dict[str, int]
    flagged: int
    median_seconds: float | None  # from consent to the last trial
    hourly_base_cents: int | None  # paid finishers' mean earnings, over the median time
    hourly_total_cents: int | None


def funnels(connection: Connection, study: Study, conditions: Sequence[str]) -> tuple[Funnel, dict[str, Funnel]]:
    """The whole study's funnel, and each condition's. A pilot that has ended is no part of either."""
    person = participants.c
    counted = and_(real_participants(study.id), ~IS_PILOT)
    known = or_(person.exclusion.is_(None), ~IS_STRANGER)  # an invented id says nothing of time or pay
    earns = and_(person.is_paid, known).label("earns")
    asked_first = [name for name in conditions if study.frozen.spec.questions(name, after=AFTER_CONSENT)]
    instructions_at = case((person.condition.in_(asked_first), 1), else_=0)
    began = and_(person.step_index > instructions_at, person.status.in_(["started", "finished"])).label("began")
    alike = (person.condition, standing(), began, person.exclusion, person.flags, earns)
    earnings = (func.sum(person.base_cents).label("base"), func.sum(person.bonus_cents).label("bonus"))
    groups = connection.execute(
        select(*alike, func.count().label("people"), *earnings).where(counted).group_by(*alike)
    ).all()
    seconds = ((person.finished_at - person.started_at + 500) // 1000).label("seconds")
    times = connection.execute(
        select(person.condition, seconds, func.count())
        .where(counted, person.status == "finished", known)
        .group_by(person.condition, seconds)
    )
    durations: dict[str, Counter[int]] = defaultdict(Counter)
    for condition, duration, people in times:
        durations[condition][duration] = people
    each = {name: _funnel([g for g in groups if g.condition == name], durations[name]) for name in conditions}
    return _funnel(groups, sum(durations.values(), Counter())), each


def _funnel(groups: Sequence[Any], durations: Counter[int]) -> Funnel:
    standings = Counter(dict.fromkeys(STANDINGS, 0))
    flags: Counter[str] = Counter(dict.fromkeys(MEANINGS, 0))
    exclusions: Counter[str] = Counter()
    for group in groups:
        standings[group.standing] += group.people
        flags.update(dict.fromkeys(group.flags.split(), group.people))
        if group.standing == "excluded":
            exclusions[group.exclusion] += group.people
    seconds = float(median(durations.elements())) if durations else None
    earners = [group for group in groups if group.earns and group.standing in {"valid", "excluded"}]
    hours = sum(group.people for group in earners) * max(seconds or 0, 1) / 3600
    return Funnel(
        consented=standings.total(),
        began=sum(group.people for group in groups if group.began),
        finished=standings["valid"] + standings["excluded"],
        valid=standings["valid"],
        standings=dict(standings),
        exclusions=dict(sorted(exclusions.items())),
        flags=dict(flags),
        flagged=sum(group.people for group in groups if group.flags),
        median_seconds=seconds,
        hourly_base_cents=round(sum(group.base for group in earners) / hours) if hours else None,
        hourly_total_cents=round(sum(group.base + group.bonus for group in earners) / hours) if hours else None,
    )
