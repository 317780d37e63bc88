"""Launched studies, as the database holds them."""

from dataclasses import dataclass
from threading import Lock

from flask import current_app
from sqlalchemy import Connection, Row, bindparam, func, select

from analysis.errors import InputError, suggest
from webapp.database.tables import launches, studies
from webapp.studies.kinds import KINDS
from webapp.studyfile.frozen import FrozenStudy

CACHED_LAUNCHES = 16
_parsing = Lock()

_newest_launch = select(func.max(launches.c.id)).where(launches.c.study_id == studies.c.id).scalar_subquery()
_STUDIES = select(studies, _newest_launch.label("launch_id"))
_BY_NAME = _STUDIES.where(studies.c.name == bindparam("name"))
_BY_ID = _STUDIES.where(studies.c.id == bindparam("id"))
_LOCK = select(studies.c.id).where(studies.c.name == bindparam("name")).with_for_update(key_share=True)


@dataclass(frozen=True)
class Study:
    id: int
    name: str
    state: str
    link_key: str
    completion_code: str
    created_at: int
    entries: int
    link_secret: str
    old_keys: str
    launch_id: int
    frozen: FrozenStudy


def frozen_study(connection: Connection, launch_id: int) -> FrozenStudy:
    """A launch never changes, so each process parses it once."""
    cache: dict[int, FrozenStudy] = current_app.extensions.setdefault("launches", {})
    frozen = cache.get(launch_id)
    if frozen is not None:
        return frozen
    with _parsing:  # when a study opens, every thread misses at once
        frozen = cache.get(launch_id)
        if frozen is None:
            row = connection.execute(select(launches).where(launches.c.id == launch_id)).one()
            if len(cache) >= CACHED_LAUNCHES:
                del cache[next(iter(cache))]
            frozen = KINDS[row.kind].study_type.model_validate_json(row.document)
            cache[launch_id] = frozen
    return frozen


def find_study(connection: Connection, name: str) -> Study | None:
    row = connection.execute(_BY_NAME, {"name": name}).first()
    return _study(connection, row) if row else None


def study_by_id(connection: Connection, study_id: int) -> Study:
    return _study(connection, connection.execute(_BY_ID, {"id": study_id}).one())


def _study(connection: Connection, row: Row) -> Study:
    return Study(**row._mapping, frozen=frozen_study(connection, row.launch_id))


def study_names(connection: Connection) -> list[str]:
    return list(connection.scalars(select(studies.c.name).order_by(studies.c.id)))


def choose_study(connection: Connection, name: str | None) -> Study:
    """The study that a command names, or the only one."""
    study = None if name is None else find_study(connection, name)
    if study:
        return study
    names = study_names(connection)
    if not names:
        raise InputError("This database has no study. Launch one, or check the current folder and DATABASE_URL.")
    if name is not None:
        raise InputError(f'No study named "{name}" has been launched. {suggest(name, names)}')
    if len(names) > 1:
        raise InputError(f"There are several studies. Name one of: {', '.join(names)}.")
    return choose_study(connection, names[0])


def lock_study(connection: Connection, name: str) -> Study | None:
    """Make entries and launches of one study take turns, until the transaction ends."""
    connection.execute(_LOCK, {"name": name})
    return find_study(connection, name)
