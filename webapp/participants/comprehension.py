"""Leave the instructions, by way of the comprehension check if there is one."""

from collections.abc import Mapping, Sequence

from sqlalchemy import Connection

from webapp.participants.records import Participant, advance
from webapp.studyfile.questions import Check

TRIES = 2


def take_check(
    connection: Connection, participant: Participant, checks: Sequence[Check], form: Mapping[str, str]
) -> set[str]:
    """Return the fields left unanswered, if any. Neither that nor a form that is sent again uses up a try."""
    failed = participant.failed_checks
    if participant.step != "instructions" or form.get("failed", str(failed)) != str(failed):
        return set()
    fields = {f"check-{number}": check for number, check in enumerate(checks, 1)}
    if unanswered := {name for name, check in fields.items() if form.get(name) not in check.options}:
        return unanswered
    if all(form[name] == check.answer for name, check in fields.items()):
        advance(connection, participant, step="trials")
    elif failed + 1 < TRIES:
        advance(connection, participant, failed_checks=failed + 1)
    else:
        out = {"status": "screened_out", "step": "left", "exclusion": participant.exclusion or "failed_comprehension"}
        advance(connection, participant, failed_checks=failed + 1, **out)
    return set()
