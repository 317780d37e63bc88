"""Erasing a worker's answers, or a study's worker ids. Each asks first."""

from flask import redirect, request, url_for
from flask.typing import ResponseReturnValue

from webapp.dashboard.frame import area, ask, launched_study
from webapp.dashboard.person import person_id
from webapp.database import read
from webapp.participants.records import code
from webapp.pay import erasure

STORED_GO = "Any report, export or backup that is kept on this dashboard is deleted too."

bp = area("erase")


@bp.post("/studies/<name>/erase")
def answers(name: str) -> ResponseReturnValue:
    """Of one participant by their code, or of a worker by their id."""
    with read() as connection:
        study = launched_study(connection, name)
        if "code" in request.form:
            found = {person_id(connection, study, request.form["code"]): name}
        else:
            within = None if "everywhere" in request.form else study
            found = erasure.find_worker(connection, request.form.get("worker", ""), within)
    places = ", ".join(f"{code(number)} in {study_name}" for number, study_name in found.items())
    if request.form.get("shown") == places:
        erasure.erase_answers(list(found))
        return redirect(url_for("people.search", name=name, done="erased"), 303)
    paragraphs = [
        f"This deletes the answers of {places}, as if they had withdrawn. Their pay is unchanged.",
        f"{STORED_GO} Those that you have downloaded still hold the answers.",
    ]
    back = url_for("people.search", name=name)
    return ask("Delete these answers, for good?", paragraphs, button="Delete the answers", shown=places, back=back)


@bp.post("/studies/<name>/erase-ids")
def identifiers(name: str) -> ResponseReturnValue:
    with read() as connection:
        study = launched_study(connection, name)
        count = erasure.count_erasable(connection, study)
    if request.form.get("shown") == str(count):
        erasure.erase_identifiers(study)
        return redirect(url_for("people.search", name=name, done="unlinked"), 303)
    paragraphs = [
        "Pay any sheets that were issued first: they cannot be shown again without the ids. The answers stay.",
        f"{STORED_GO} Backups and sheets that you have downloaded still hold the ids.",
    ]
    question = f"Erase {count:,} worker ids from {name}, for good?"
    return ask(question, paragraphs, button="Erase the ids", shown=str(count), back=url_for("people.search", name=name))
