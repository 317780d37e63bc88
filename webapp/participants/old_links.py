"""Links from release 0.1, which the migration kept working though they have no key of their own."""

import json
from collections.abc import Collection

from sqlalchemy import update

from analysis.errors import InputError, suggest
from webapp.database import write
from webapp.database.tables import studies
from webapp.studies.store import Study, lock_study


def old_links(study: Study) -> list[str]:
    """The recruiters whose old links still work."""
    return list(json.loads(study.old_keys))


def retire_links(study: Study, recruiters: Collection[str]) -> None:
    with write() as connection:
        keys = json.loads((lock_study(connection, study.name) or study).old_keys)
        for name in recruiters:
            if name not in keys:
                raise InputError(f'{study.name} has no old link for "{name}". {suggest(name, list(keys))}')
        kept = {name: key for name, key in keys.items() if name not in recruiters}
        connection.execute(update(studies).where(studies.c.id == study.id).values(old_keys=json.dumps(kept)))
