"""Start a study: from a table, the gallery, a copy of another, or a study file."""

from flask import abort, current_app, redirect, render_template, request, url_for
from flask.typing import ResponseReturnValue

from analysis.errors import InputError
from webapp.dashboard import login
from webapp.dashboard.frame import area
from webapp.database import read
from webapp.drafts import starting, store, uploads
from webapp.drafts.checker import checker_of
from webapp.drafts.store import Draft
from webapp.studies.gallery import examples
from webapp.studies.store import study_names

ROLES = ("outcome", "score", "group", "id")
ENCODINGS = {"utf-8": "UTF-8", "cp1252": "Western European (Windows)", "cp1250": "Central European (Windows)"}
WRITTEN_SINCE = "The study has been written since that page was shown, so nothing was changed."

bp = area("new_study")


def draft_or_404(name: str) -> Draft:
    with read() as connection:
        return store.find_draft(connection, name) or abort(404)


def sent_files(field: str, folder: str = "") -> dict[str, bytes]:
    sent = [(file.filename, file.read()) for file in request.files.getlist(field) if file.filename]
    return uploads.unpacked(sent, folder)


@bp.get("/new")
def choose() -> ResponseReturnValue:
    checker_of(current_app).warm_up()
    return _choices({})


@bp.post("/new")
@login.takes_uploads(uploads.UPLOAD_MB)
def create() -> ResponseReturnValue:
    name = request.form.get("name", "").strip()
    way, _, source = request.form.get("way", "").partition(":")
    try:
        _check_is_free(name, way)
    except InputError as error:
        return _choices({"name": str(error)}), 400
    try:
        _start(name, way, source)
    except InputError as error:
        return _choices({way if way in ("table", "files") else "name": str(error)}), 400
    return redirect(url_for("editor.design", name=name), 303)


@bp.post("/studies/<name>/adopt")
@login.takes_uploads(uploads.UPLOAD_MB)
def adopt(name: str) -> ResponseReturnValue:
    """Give a draft to a study that was launched from the command line."""
    way, _, source = request.form.get("way", "").partition(":")
    _start(name, way, source)
    return redirect(url_for("editor.design", name=name), 303)


@bp.route("/studies/<name>/columns", methods=["GET", "POST"])
def columns(name: str) -> ResponseReturnValue:
    """Going back to this page writes the study afresh, but never over a version that the page did not know of."""
    draft = draft_or_404(name)
    with read() as connection:
        has_one_file = len(store.file_sizes(connection, name)) == 1
    if draft.text and not has_one_file:
        if request.method == "POST":
            raise InputError(WRITTEN_SINCE)
        return redirect(url_for("editor.design", name=name), 303)
    checker = checker_of(current_app)
    encoding = request.values.get("encoding", "utf-8")
    shown = {"name": name, "draft": draft, "encoding": encoding, "encodings": ENCODINGS}
    try:
        glimpse = checker.call(starting.glimpse, name, encoding)
    except InputError as error:
        return render_template("dashboard/editor/columns.html", unreadable=str(error), **shown), 400
    if request.method != "POST":
        return render_template("dashboard/editor/columns.html", glimpse=glimpse, chosen=glimpse.guesses, **shown)
    seen = request.form.get("version", "") if draft.text else draft.version
    chosen = {role: request.form.get(role, "") for role in ROLES}
    missing = [code.strip() for code in request.form.get("missing", "").split(",") if code.strip()]
    try:
        text = checker.call(starting.around_table, name, encoding, missing, chosen)
    except InputError as error:
        page = render_template("dashboard/editor/columns.html", glimpse=glimpse, chosen=chosen, error=error, **shown)
        return page, 400
    try:
        store.save_text(name, text, based_on=seen)
    except store.Overtaken:
        shown["draft"] = draft_or_404(name)
        values = {"glimpse": glimpse, "chosen": chosen, "error": WRITTEN_SINCE}
        return render_template("dashboard/editor/columns.html", **values, **shown), 409
    return redirect(url_for("editor.form", name=name, key="trial"), 303)


@bp.post("/studies/<name>/discard")
def discard(name: str) -> ResponseReturnValue:
    if not store.discard_unwritten(name):
        raise InputError(f"{WRITTEN_SINCE} To delete it, open Uploads on its Design tab.")
    return redirect(url_for("new_study.choose"), 303)


def _check_is_free(name: str, way: str) -> None:
    """A table whose columns were never chosen gives way to another, as after a wrong file or a second click."""
    store.check_name(name)
    with read() as connection:
        draft = store.find_draft(connection, name)
        is_launched = name in study_names(connection)
    if is_launched or (draft and (draft.text or way != "table")):
        raise InputError(f'There is a study named "{name}" already. Open it from the list, or choose another name.')


def _start(name: str, way: str, source: str) -> None:
    match way:
        case "example":
            starting.from_example(name, source)
        case "copy":
            starting.from_copy(name, request.form.get("original", ""))
        case "table":
            starting.from_table(name, sent_files("table"))
        case "files":
            starting.from_study_file(name, sent_files("files"))
        case _:
            raise InputError("Choose what to start from.")


def _choices(errors: dict[str, str]) -> str:
    with read() as connection:
        originals = {draft.name: draft.name for draft in store.list_drafts(connection)}
    return render_template(
        "dashboard/editor/new.html", examples=examples(), originals=originals, errors=errors, limits=uploads.LIMITS
    )
