"""The Design tab: forms over a draft, its file and its uploads, each beside the problems, the preview and the cost."""

import secrets
from contextlib import suppress
from io import BytesIO
from typing import Any, NamedTuple
from urllib.parse import quote

from flask import abort, current_app, jsonify, redirect, render_template, request, send_file, url_for
from flask.typing import ResponseReturnValue

from analysis.errors import InputError
from webapp.dashboard import login
from webapp.dashboard.frame import area, read_study
from webapp.dashboard.new_study import draft_or_404, sent_files
from webapp.database import read
from webapp.drafts import editing, forms, store, uploads
from webapp.drafts.checker import checker_of
from webapp.drafts.checks import last_sound, verdict_on
from webapp.drafts.examining import Located
from webapp.drafts.forms import Page
from webapp.drafts.pages import pages_of
from webapp.drafts.preview import Preview
from webapp.drafts.statements import is_within
from webapp.drafts.store import Draft
from webapp.studies.gallery import examples
from webapp.studies.store import study_names
from webapp.studies.summary import cost

FORM_MB = 4  # a study file of 1 MB, once a browser has encoded it
FILE = "file"
UPLOADS = "uploads"

bp = area("editor")


class Placed(NamedTuple):
    """A problem, with the page and the field or table at which it is shown."""

    problem: Located
    key: str
    place: str
    label: str
    address: str


@bp.app_template_filter()
def field_id(place: str) -> str:
    return f"field-{quote(place, safe='[]')}"


@bp.get("/studies/<name>/design")
def design(name: str) -> ResponseReturnValue:
    with read() as connection:
        draft = store.find_draft(connection, name)
    if draft is None:
        example = next((example for example in examples() if example.name == name), None)
        values = {"study": read_study(name), "example": example, "limits": uploads.LIMITS}
        return render_template("dashboard/editor/no_draft.html", **values)
    if not draft.text:
        return redirect(url_for("new_study.columns", name=name), 303)
    return redirect(url_for("editor.form", name=name, key="texts"), 303)


@bp.get("/studies/<name>/design/<key>")
def form(name: str, key: str) -> ResponseReturnValue:
    draft = draft_or_404(name)
    if not draft.text:
        return design(name)
    checker_of(current_app).warm_up()
    return _page(draft, key)


@bp.post("/studies/<name>/design/<key>")
@login.takes_uploads(FORM_MB)
def save(name: str, key: str) -> ResponseReturnValue:
    """The page's script asks for JSON. Whatever is refused, the page keeps what was typed."""
    draft = draft_or_404(name)
    is_script = request.accept_mimetypes.best == "application/json"
    try:
        text, anchor = _edited(draft, key)
        if text != draft.text and request.form.get("version") != draft.version:
            raise store.Overtaken
        version = store.save_text(name, text, based_on=draft.version)
    except store.Overtaken:
        latest = draft_or_404(name)
        return jsonify(version=latest.version) if is_script else _page(latest, key, is_overtaken=True), 409
    except InputError as error:
        return jsonify(error=str(error)) if is_script else _page(draft, key, refusal=str(error)), 400
    if is_script:
        return jsonify(version=version)
    return redirect(url_for("editor.form", name=name, key=key, _anchor=anchor), 303)


@bp.post("/studies/<name>/uploads")
@login.takes_uploads(uploads.UPLOAD_MB)
def upload(name: str) -> ResponseReturnValue:
    draft = draft_or_404(name)
    try:
        if "remove" in request.form:
            store.remove_file(name, request.form["remove"])
        else:
            store.add_files(name, sent_files("files", request.form.get("folder", "").strip()))
    except InputError as error:
        return _page(draft, UPLOADS, refusal=str(error)), 400
    return redirect(url_for("editor.form", name=name, key=UPLOADS), 303)


@bp.get("/studies/<name>/download")
def download(name: str) -> ResponseReturnValue:
    draft = draft_or_404(name)
    with read() as connection:
        files = store.file_contents(connection, name)
    packed = BytesIO(uploads.archive(name, draft.text, files))
    response = send_file(packed, as_attachment=True, download_name=f"{name}.zip")
    response.headers["Cache-Control"] = "no-store"
    return response


@bp.post("/studies/<name>/delete-draft")
def delete(name: str) -> ResponseReturnValue:
    store.delete_draft(draft_or_404(name).name)
    return redirect(url_for("dashboard.studies"), 303)


def placed_problems(draft: Draft, problems: list[Located], pages: dict[str, Page] | None = None) -> list[Placed]:
    """Each goes to the narrowest field or table that holds its place, or else to its line of the file."""
    pages = _pages(draft) if pages is None else pages
    targets: dict[str, tuple[str, str]] = {}
    for key, page in pages.items():
        for collection in page.collections:
            targets.setdefault(collection.place, (key, collection.title))
        for group in page.groups:
            targets.setdefault(group.place, (key, group.title))
            for entry in (*group.entries, *group.more):
                targets[entry.place] = (key, f"{group.title}: {entry.label}" if group.is_removable else entry.label)
    placed = []
    for problem in problems:
        place = max((known for known in targets if known and is_within(problem.place, known)), key=len, default="")
        key, label = targets[place] if place else (FILE, problem.place)
        anchor = field_id(place) if place else f"line-{problem.line or 1}"
        address = url_for("editor.form", name=draft.name, key=key, _anchor=anchor)
        placed.append(Placed(problem, key, place, label, address))
    return placed


def _pages(draft: Draft, columns: list[str] | None = None) -> dict[str, Page]:
    """There are none while the file cannot be read."""
    with read() as connection:
        files = list(store.file_sizes(connection, draft.name))
    with suppress(InputError):
        return pages_of(forms.read_keys(draft.text), columns or [], files)
    return {}


def _edited(draft: Draft, key: str) -> tuple[str, str | None]:
    """The text as the form would have it, and the id of a table that it adds."""
    if key == FILE:
        return request.form.get("text", "").replace("\r\n", "\n") or "\n", None
    page = _pages(draft).get(key)
    if page is None:
        raise InputError("The study file no longer fits this form. Open it under Study file.")
    text = forms.filled_in(draft.text, page, request.form.to_dict(flat=False))
    for group in page.groups:
        if group.is_removable and request.form.get("remove") == group.place:
            return editing.without(text, group.path), None
    for collection in page.collections:
        if request.form.get("add") == collection.place:
            text, place = forms.with_added(text, collection, request.form.get(f"new:{collection.place}", "").strip())
            return text, field_id(place)
    return text, None


def _page(draft: Draft, key: str, **values: Any) -> str:
    """The page's script asks for a glance at the case that it shows, and then for the whole check."""
    verdict = verdict_on(draft, glance=request.args.get("glance", type=int))
    pages = _pages(draft, verdict.columns)
    if key not in (*pages, FILE, UPLOADS):
        if pages:
            abort(404)
        key = FILE  # the forms cannot read it
    screen = pages[key].screen if key in pages else "trials"
    side = _preview(draft, screen)
    if side["preview"] and verdict.glance not in (None, side["preview"].place):
        verdict = verdict_on(draft)
        side = _preview(draft, screen)
    with read() as connection:
        files = store.file_sizes(connection, draft.name)
        is_launched = draft.name in study_names(connection)
    problems = placed_problems(draft, verdict.problems, pages)
    return render_template(
        f"dashboard/editor/{'form' if key in pages else key}.html",
        draft=draft,
        key=key,
        page=pages.get(key),
        labels={**{key: page.label for key, page in pages.items()}, UPLOADS: "Uploads", FILE: "Study file"},
        verdict=verdict,
        problems=problems,
        errors=_errors(problems),
        files=files,
        limits=uploads.LIMITS,
        is_launched=is_launched,
        **side,
        **values,
    )


def _errors(problems: list[Placed]) -> dict[str, list[str]]:
    errors: dict[str, list[str]] = {}
    for placed in problems:
        errors.setdefault(placed.place, []).append(placed.problem.message)
    return errors


def _preview(draft: Draft, screen: str) -> dict[str, Any]:
    sound = last_sound(draft.name)
    if sound is None:
        return {"preview": None}
    preview = Preview(
        sound.study,
        condition=request.args.get("condition", ""),
        screen=request.args.get("screen", screen),
        case=request.args.get("case", 1, type=int),
    )
    choice: dict[str, Any] = {"condition": preview.condition or "-", "screen": preview.screen, "case": preview.case}
    return {
        "preview": preview,
        "preview_address": url_for("preview.due", name=draft.name, visit=secrets.token_hex(8), **choice),
        "preview_key": " ".join(map(str, [sound.version, *choice.values()])),
        "is_stale": sound.version != draft.version,
        "cost": cost(sound.study),
    }
