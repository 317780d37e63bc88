"""Search a study's participants. Tokens are never read, and test runs never listed."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from math import ceil
from typing import Annotated, Any

from pydantic import Field
from sqlalchemy import ColumnElement, Connection, func, or_, select

from webapp.dashboard.standing import standing
from webapp.database.tables import participants, workers
from webapp.participants.records import IS_PILOT, PILOT, real_participants
from webapp.pay.totals import EARNED, payment_state
from webapp.studyfile.section import Section

PAGE_SIZE = 50
MAX_SEARCH = 200
_CODE = re.compile(r"p([0-9]{1,9})", re.IGNORECASE)
_SHOWN = ("id", "condition", "block", "recruiter", "exclusion", "answered", "scored", "correct", "flags", "is_paid")

Term = Annotated[str, Field(max_length=MAX_SEARCH, pattern=r"^[^\x00]*$")]


class Search(Section):
    """An empty term matches everyone."""

    q: Term = ""
    condition: Term = ""
    standing: Term = ""
    exclusion: Term = ""
    flag: Term = ""  # a flag's name, or "any"
    page: Annotated[int, Field(ge=1, le=1_000_000)] = 1


@dataclass(frozen=True)
class Found:
    rows: list[Any]
    total: int
    page: int
    pages: int


def find_people(connection: Connection, study_id: int, search: Search) -> Found:
    """One page of matches, newest first."""
    matching = select(participants.c.id).where(real_participants(study_id), *_filters(search))
    if search.q.strip():
        matching = matching.outerjoin(workers)
    total = connection.execute(matching.with_only_columns(func.count(participants.c.id))).scalar_one()
    pages = max(1, ceil(total / PAGE_SIZE))
    page = min(search.page, pages)
    newest_first = participants.c.id.desc()
    ids = connection.scalars(matching.order_by(newest_first).limit(PAGE_SIZE).offset((page - 1) * PAGE_SIZE)).all()
    return Found(details_of(connection, ids), total, page, pages)


def details_of(connection: Connection, ids: Sequence[int]) -> list[Any]:
    rows = connection.execute(
        select(
            *participants.c[*_SHOWN, "started_at", "last_seen_at", "finished_at"],
            *workers.c["worker_id", "submission_id"],
        )
        .add_columns(standing(), EARNED.label("earned"), payment_state().label("payment"))
        .outerjoin_from(participants, workers)
        .where(participants.c.id.in_(ids))
        .order_by(participants.c.id.desc())
    )
    return list(rows)


def _filters(search: Search) -> list[ColumnElement[bool]]:
    person = participants.c
    filters = []
    if search.q.strip():
        filters.append(_is_named_by(search.q.strip()))
    if search.condition:
        filters.append(person.condition == search.condition)
    if (search.standing or search.flag) and search.exclusion != PILOT:
        filters.append(~IS_PILOT)  # as in the funnel, whose counts lead here
    if search.standing:
        filters.append(standing() == search.standing)
    if search.exclusion:
        filters += [person.exclusion == search.exclusion, person.status == "finished"]
    if search.flag == "any":
        filters.append(person.flags != "")
    elif search.flag:
        filters.append((" " + person.flags + " ").contains(f" {search.flag} ", autoescape=True))
    return filters


def _is_named_by(text: str) -> ColumnElement[bool]:
    ways = [column.icontains(text, autoescape=True) for column in workers.c["worker_id", "submission_id"]]
    code = _CODE.fullmatch(text)
    if code:
        ways.append(participants.c.id == int(code[1]))
    return or_(*ways)


def exclusions_in(connection: Connection, study_id: int) -> list[str]:
    """The reasons for which any of the study's finishers is excluded."""
    person = participants.c
    excluded = real_participants(study_id), person.status == "finished", person.exclusion.is_not(None)
    return list(connection.scalars(select(person.exclusion).where(*excluded).distinct().order_by(person.exclusion)))
