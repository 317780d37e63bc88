"""What is known of a draft as it stands. Each version is checked once, for all servers."""

import zlib
from typing import NamedTuple

from flask import current_app
from sqlalchemy import delete, insert, select, update

from analysis.errors import InputError
from webapp.database import read, write
from webapp.drafts.checker import Busy, checker_of
from webapp.drafts.examining import Examined, Located, Verdict, examine
from webapp.drafts.store import Draft
from webapp.drafts.tables import draft_checks, drafts, preview_responses
from webapp.studies.images import store_images
from webapp.studies.kinds import KINDS
from webapp.studyfile.frozen import FrozenStudy


class Sound(NamedTuple):
    """The last version that had no problems."""

    label: str  # the version, and the case that was glanced at
    study: FrozenStudy

    @property
    def version(self) -> str:
        return self.label.partition(" ")[0]


def verdict_on(draft: Draft, *, glance: int | None = None) -> Verdict:
    """With `glance`, a quick check that renders that one case will do."""
    with read() as connection:
        stored = connection.scalar(select(draft_checks.c.verdict).where(draft_checks.c.draft == draft.name))
    last = Verdict.model_validate_json(stored) if stored else Verdict(version="")
    if last.version == draft.version and last.glance in (None, glance):
        return last
    try:
        examined = checker_of(current_app).call(examine, draft.name, glance)
    except InputError as error:
        problem = Located(place="the file", message=str(error))
        examined = Examined(
            Verdict(version=draft.version, problems=[problem], columns=last.columns, is_unfinished=True)
        )
        if isinstance(error, Busy):
            return examined.verdict
    keep(draft.name, examined)
    return examined.verdict


def keep(name: str, examined: Examined) -> None:
    """Store a check, unless the draft has moved on meanwhile."""
    row: dict[str, object] = {"verdict": examined.verdict.model_dump_json()}
    if examined.document:
        label = f"{examined.verdict.version} {examined.verdict.glance}"
        row |= {"sound_version": label, "kind": examined.kind, "document": examined.document}
    with write(may_erase=False) as connection:
        version = connection.scalar(select(drafts.c.version).where(drafts.c.name == name).with_for_update())
        if version != examined.verdict.version:
            return
        if not connection.execute(update(draft_checks).where(draft_checks.c.draft == name).values(row)).rowcount:
            connection.execute(insert(draft_checks), {"draft": name, **row})
        if examined.document:
            connection.execute(delete(preview_responses).where(preview_responses.c.draft == name))
        if examined.bundled_images:
            store_images(connection, dict(examined.bundled_images))


def last_sound(name: str) -> Sound | None:
    """A process keeps the one that it parsed last."""
    own = draft_checks.c.draft == name
    cached: Sound | None = current_app.extensions.get("sound_draft")
    with read() as connection:
        label = connection.scalar(select(draft_checks.c.sound_version).where(own))
        if cached and cached.label == label:
            return cached
        row = connection.execute(select(draft_checks).where(own, draft_checks.c.document.is_not(None))).first()
    if row is None:
        return None
    sound = Sound(row.sound_version, KINDS[row.kind].study_type.model_validate_json(zlib.decompress(row.document)))
    current_app.extensions["sound_draft"] = sound
    return sound
