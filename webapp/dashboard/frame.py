"""What every page behind the login shares: the guard, the navigation, and pages for mistakes."""

from collections.abc import Sequence
from datetime import UTC, datetime
from typing import NamedTuple

from flask import Blueprint, abort, render_template, request, url_for
from flask.typing import ResponseReturnValue
from sqlalchemy import Connection

from analysis.errors import InputError
from webapp.dashboard import access, login, wording
from webapp.database import read
from webapp.hosting import public_url
from webapp.studies.store import Study, choose_study, study_names


class Tab(NamedTuple):
    label: str
    endpoint: str  # which takes the study's `name`
    needs_launch: bool = True


TABS = [
    Tab("Design", "editor.design", needs_launch=False),
    Tab("Launch", "launching.show", needs_launch=False),
    Tab("Overview", "dashboard.study"),
    Tab("Recruit", "recruit.page"),
    Tab("Participants", "people.search"),
    Tab("Pay", "pay.page"),
    Tab("Results", "results.page"),
]


def area(name: str) -> Blueprint:
    """A blueprint for pages that need the login."""
    blueprint = Blueprint(name, __name__, url_prefix=login.PREFIX)
    blueprint.before_request(login.guard)
    blueprint.before_request(_refuse_null_characters)
    blueprint.context_processor(_shared)
    blueprint.register_error_handler(InputError, _refused)
    blueprint.register_error_handler(404, _not_found)
    blueprint.register_error_handler(413, _too_large)
    return blueprint


def launched_study(connection: Connection, name: str) -> Study:
    if name not in study_names(connection):
        abort(404)
    return choose_study(connection, name)


def read_study(name: str) -> Study:
    with read() as connection:
        return launched_study(connection, name)


def address_in_use() -> str:
    """Where participants are sent: PUBLIC_URL, or else the address at which the dashboard was opened."""
    return public_url() or request.url_root.rstrip("/")


def ask(question: str, paragraphs: Sequence[str], *, button: str, shown: str, back: str) -> str:
    """A page that sends the same form again, with `shown` to say what was confirmed."""
    fields = [(name, value) for name, value in request.form.items() if name not in ("csrf", "shown")]
    values = {"question": question, "paragraphs": paragraphs, "button": button, "back": back}
    return render_template("dashboard/confirm.html", fields=[*fields, ("shown", shown)], **values)


def _shared() -> dict[str, object]:
    return {"csrf": login.csrf_token(), "wording": wording, "signed_in": True, "tabs_of": _tabs_of, "when": _when}


def _refuse_null_characters() -> None:
    """PostgreSQL can neither store nor compare them."""
    if "\x00" in request.path:
        abort(404)
    if any("\x00" in text for text in request.values.values()):
        raise InputError("The text holds a null character. Type it again.")


def _tabs_of(name: str) -> dict[str, str | None]:
    """Each tab's address, or None for one that has nothing to show until the study is launched."""
    with read() as connection:
        is_launched = name in study_names(connection)
    addresses: dict[str, str | None] = {}
    for tab in TABS:
        has_page = is_launched or not tab.needs_launch
        addresses[tab.label] = url_for(tab.endpoint, name=name) if has_page else None
    return addresses


def _when(moment: int) -> str:
    return f"{datetime.fromtimestamp(moment / 1000, UTC):%Y-%m-%d %H:%M} UTC"


def _refused(error: InputError) -> ResponseReturnValue:
    if isinstance(error, access.WeakSecret):
        return login.switched_off(error)
    return render_template("dashboard/message.html", title="Nothing was changed", text=str(error)), 400


def _not_found(_error: Exception) -> ResponseReturnValue:
    return login.message("There is no such page", "It may have been deleted, or its address may be mistyped."), 404


def _too_large(_error: Exception) -> ResponseReturnValue:
    return login.message("That is too large", "Nothing was changed. The form gives its limit."), 413
