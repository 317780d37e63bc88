"""What concerns the whole installation: its public address, and backups."""

from flask import redirect, render_template, request, url_for
from flask.typing import ResponseReturnValue

from webapp.dashboard import access
from webapp.dashboard.frame import address_in_use, area, read_study
from webapp.dashboard.reach import check_address, reach
from webapp.dashboard.recruit_views import WITH_API
from webapp.dashboard.results import make_backup
from webapp.database import is_sqlite, read
from webapp.jobs import store
from webapp.jobs.running import start

bp = area("server")


@bp.get("/server")
def page() -> ResponseReturnValue:
    with read() as connection:
        return render_template(
            "dashboard/server.html",
            address=reach(connection),
            backup=store.latest(connection, make_backup, None),
            database="SQLite" if is_sqlite(connection) else "PostgreSQL",
            has_secret=bool(access.secret()),
            recruiters=WITH_API,
        )


@bp.post("/server/address")
def check() -> ResponseReturnValue:
    back = _back("recruit.page")
    start(check_address, {"url": address_in_use()}, title="The public address", study=None, back=back, is_heavy=False)
    return redirect(back, 303)


@bp.post("/server/backup")
def back_up() -> ResponseReturnValue:
    back = _back("results.page")
    start(make_backup, {}, title="The backup", study=None, back=back, holds_answers=True)
    return redirect(back, 303)


def _back(endpoint: str) -> str:
    """These buttons are also on a page of each study, which then names the study."""
    name = request.form.get("study")
    return url_for(endpoint, name=read_study(name).name) if name else url_for(".page")
