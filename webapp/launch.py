"""Put a frozen study in the database, new or in place of its last launch."""

import secrets

from sqlalchemy import Connection, case, delete, func, insert, select, true, update

from analysis.errors import suggest
from webapp import clock
from webapp.database import write
from webapp.database.tables import cells, keys, launches, participants, studies
from webapp.money import to_cents
from webapp.participants.records import IS_PILOT, real_participants
from webapp.participants.rehearsal import shown_words
from webapp.studies.images import store_images
from webapp.studies.promises import broken_by_any_version, broken_promises, changed_words
from webapp.studies.store import Study, choose_study, frozen_study, lock_study, study_names
from webapp.studyfile.frozen import FrozenStudy
from webapp.studyfile.problems import Problem, listed
from webapp.words import notice_words


def launch(frozen: FrozenStudy) -> Study:
    """People in progress keep the launch that they joined. Newcomers get this one."""
    name = frozen.spec.name
    with write() as connection:
        connection.execute(select(keys.c.name).with_for_update())  # a new study has no row of its own to lock
        study = lock_study(connection, name)
        if study:
            frozen = as_successor(connection, study, frozen)
            if study.frozen.model_dump() == frozen.model_dump():
                return study
            if frozen.spec.pay.base != study.frozen.spec.pay.base:
                _raise_base_pay(connection, study.id, to_cents(frozen.spec.pay.base))
        study_id = study.id if study else _create(connection, name)
        store_images(connection, frozen.images)
        connection.execute(
            insert(launches).values(
                study_id=study_id, kind=frozen.spec.kind, document=frozen.model_dump_json(), launched_at=clock.now()
            )
        )
        _set_cells(connection, study_id, frozen)
        return choose_study(connection, name)


def as_successor(connection: Connection, study: Study, new: FrozenStudy) -> FrozenStudy:
    """Refuse a change to what people have seen or been promised, and keep the built-in words that they saw."""
    joined = _last_joined(connection, study)
    refused = refusals(connection, study, new)
    subject = f'People have taken part in "{study.name}", so this version'
    if refused and joined is None:
        remedy = "Nothing was launched. These hold after a pilot too. Undo them, or use a new name."
        raise listed(subject, refused, remedy)
    if refused:
        remedy = (
            "Nothing was launched. Undo these changes, make them in a new condition, or use a new name. "
            f"If those people were a pilot, run `laybench end-pilot {study.name}` first."
        )
        raise listed(subject, refused, remedy)
    if joined is None:
        return new
    seen = {key: text for key, text in joined.words.items() if key not in joined.spec.words}
    return new.model_copy(update={"words": new.words | seen | new.spec.words})


def refusals(connection: Connection, study: Study, new: FrozenStudy) -> list[Problem]:
    """Each change for which a launch of `new` would be refused."""
    joined = _last_joined(connection, study)
    refused: list[tuple[str, str]] = []
    if joined:
        refused += broken_promises(joined, study.frozen, new)
        if new.spec.words != joined.spec.words:
            refused += changed_words(joined, new, shown_words(joined) - notice_words())
    elif connection.scalar(select(func.count()).where(real_participants(study.id))):
        refused += broken_by_any_version(study.frozen, new)
    return [Problem(place, change) for place, change in dict.fromkeys(refused)]


def check_earlier_studies(connection: Connection, frozen: FrozenStudy) -> None:
    unknown = unknown_studies(connection, frozen)
    if unknown:
        raise listed(f'The study "{frozen.spec.name}"', unknown)


def unknown_studies(connection: Connection, frozen: FrozenStudy) -> list[Problem]:
    """A misspelt name would exclude nobody."""
    launched = study_names(connection)
    return [
        Problem("exclude_workers_of", f'"{name}" has not been launched here. {suggest(name, launched)}')
        for name in dict.fromkeys(frozen.spec.exclude_workers_of)
        if name not in launched
    ]


def _last_joined(connection: Connection, study: Study) -> FrozenStudy | None:
    """The newest launch that a real participant consented to, outside any pilot."""
    newest = select(func.max(participants.c.launch_id)).where(real_participants(study.id), ~IS_PILOT)
    launch_id = connection.scalar(newest)
    return None if launch_id is None else frozen_study(connection, launch_id)


def _create(connection: Connection, name: str) -> int:
    row = {
        "link_key": secrets.token_urlsafe(16),
        "link_secret": secrets.token_hex(32),
        "completion_code": "C" + secrets.token_hex(4).upper(),
    }
    statement = insert(studies).values(name=name, state="open", created_at=clock.now(), **row)
    return connection.execute(statement.returning(studies.c.id)).scalar_one()


def _raise_base_pay(connection: Connection, study_id: int, cents: int) -> None:
    """Unfinished rows are written too. That locks them, so that nobody finishes meanwhile at the old amount."""
    paid = update(participants).where(real_participants(study_id), participants.c.is_paid == true())
    earned = case((participants.c.finished_at.is_not(None), cents), else_=participants.c.base_cents)
    connection.execute(paid.values(base_cents=earned))


def _set_cells(connection: Connection, study_id: int, frozen: FrozenStudy) -> None:
    """Cells that stay keep their count of valid finishers."""
    wanted = {(cell.condition, cell.block): cell.target for cell in frozen.cells()}
    for row in connection.execute(select(cells).where(cells.c.study_id == study_id)).all():
        this = (cells.c.study_id == study_id, cells.c.condition == row.condition, cells.c.block == row.block)
        target = wanted.pop((row.condition, row.block), None)
        if target is None:
            connection.execute(delete(cells).where(*this))
        elif target != row.target:
            connection.execute(update(cells).where(*this).values(target=target))
    rows = [{"condition": name, "block": block, "target": target} for (name, block), target in wanted.items()]
    if rows:
        connection.execute(insert(cells).values(study_id=study_id, valid=0), rows)
