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
from webapp.studyfile.problems import Problems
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
    newest_joined = select(func.max(participants.c.launch_id)).where(real_participants(study.id))
    joined_id = connection.scalar(newest_joined.where(~IS_PILOT))
    problems = Problems(f'People have taken part in "{study.name}", so this version')
    if joined_id is None:
        if connection.scalar(newest_joined) is not None:
            for place, change in broken_by_any_version(study.frozen, new):
                problems.add(place, change)
            problems.raise_any("Nothing was launched. These hold after a pilot too. Undo them, or use a new name.")
        return new
    joined = frozen_study(connection, joined_id)
    for place, change in broken_promises(joined, study.frozen, new):
        problems.add(place, change)
    if new.spec.words != joined.spec.words:
        for place, change in changed_words(joined, new, shown_words(joined) - notice_words()):
            problems.add(place, change)
    problems.raise_any(
        "Nothing was launched. Undo these changes, make them in a new condition, or use a new name. "
        f"If those people were a pilot, run `laybench end-pilot {study.name}` first."
    )
    seen = {key: text for key, text in joined.words.items() if key not in joined.spec.words}
    return new.model_copy(update={"words": new.words | seen | new.spec.words})


def check_earlier_studies(connection: Connection, frozen: FrozenStudy) -> None:
    """A misspelt name would exclude nobody."""
    problems, launched = Problems(f'The study "{frozen.spec.name}"'), study_names(connection)
    for name in frozen.spec.exclude_workers_of:
        if name not in launched:
            problems.add("exclude_workers_of", f'"{name}" has not been launched here. {suggest(name, launched)}')
    problems.raise_any()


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
