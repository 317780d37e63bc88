"""The door: the login page, the cookie, and the guard in front of every other page."""

import hmac
import re
from collections.abc import Callable
from typing import TypeVar

from flask import Blueprint, Response, current_app, make_response, redirect, render_template, request, url_for
from flask.typing import ResponseReturnValue

from webapp.dashboard import access

PREFIX = "/dashboard"
COOKIE = "laybench_dashboard"  # a session's token, or before login a random value that only the form's token rests on
_PAGE = re.compile(rf"{PREFIX}(/[\w-][\w.-]*)+(\?[!-~]{{0,2000}})?", re.ASCII)

View = TypeVar("View", bound=Callable[..., ResponseReturnValue])

bp = Blueprint("login", __name__, url_prefix=PREFIX)


def one_time_link(base_url: str) -> str:
    """A line to print. The code is spent at once, so that a copy in a history or a log is worth nothing."""
    link = f"{base_url.rstrip('/')}{PREFIX}/login?code={access.new_link_code()}"
    return f"Dashboard (the link works once, within {access.LINK_HOURS} hours): {link}"


def way_in(base_url: str) -> str:
    """What a starting server prints. A deployment's output is its log, so with a secret it holds no credential."""
    if access.secret():
        return f"Dashboard (sign in with {access.SECRET}): {base_url.rstrip('/')}{PREFIX}"
    return one_time_link(base_url)


def guard() -> ResponseReturnValue | None:
    """Let through only someone who is signed in, and only forms that came from their own pages."""
    if not access.is_signed_in(_cookie()):
        asked_for = request.full_path.removesuffix("?") if request.method == "GET" else None
        return redirect(url_for("login.form", next=asked_for if _is_page(asked_for) else None), 303)
    view = current_app.view_functions[request.endpoint or ""]
    if hasattr(view, "max_bytes"):
        request.max_content_length = view.max_bytes
        request.max_form_memory_size = view.max_bytes
    if request.method not in {"GET", "HEAD"} and not _form_is_ours():
        return message("This page was out of date", "Nothing was changed. Reload it and try again."), 403
    return None


def takes_uploads(megabytes: int) -> Callable[[View], View]:
    """Let someone who is signed in send a view more than the small limit that holds for everyone."""

    def mark(view: View) -> View:
        view.max_bytes = megabytes * 1_000_000  # type: ignore[attr-defined]
        return view

    return mark


def csrf_token() -> str:
    return access.csrf_token(_cookie())


def message(title: str, text: str) -> str:
    return render_template("dashboard/message.html", title=title, text=text)


@bp.app_errorhandler(access.WeakSecret)
def switched_off(error: access.WeakSecret) -> ResponseReturnValue:
    return message("The dashboard is switched off", str(error)), 503


@bp.get("/login")
def form() -> ResponseReturnValue:
    code = request.args.get("code")
    if code and request.method == "GET":
        token = access.sign_in_by_link(code)
        if token:
            return _welcome(token)
    if access.is_signed_in(_cookie()):
        return redirect(_destination(), 303)
    return _form("That link has been used, or has expired.", 403) if code else _form()


@bp.post("/login")
def submit() -> ResponseReturnValue:
    if not _form_is_ours():
        return _form("This page was out of date, or your browser refuses cookies. Try again.", 403)
    try:
        token = access.sign_in_by_secret(request.form.get("secret", ""))
    except access.Throttled:
        return _form("Too many wrong secrets have been tried. Wait a minute.", 429), {"Retry-After": "60"}
    return _welcome(token) if token else _form("That is not the secret.", 403)


def leave() -> ResponseReturnValue:
    access.sign_out(_cookie())
    return redirect(url_for("login.form"), 303)


def _is_page(address: str | None) -> bool:
    """Whether an address is of one of the dashboard's own pages, and so may be returned to after signing in."""
    return bool(address and _PAGE.fullmatch(address))


def _destination() -> str:
    asked_for = request.args.get("next", "")
    return asked_for if _is_page(asked_for) else url_for("dashboard.home")


def _cookie() -> str:
    return request.cookies.get(COOKIE, "")


def _form_is_ours() -> bool:
    return bool(_cookie()) and hmac.compare_digest(request.form.get("csrf", "").encode(), csrf_token().encode())


def _form(problem: str = "", status: int = 200) -> Response:
    cookie = _cookie() or access.new_token()
    values = {"problem": problem, "has_secret": bool(access.secret()), "csrf": access.csrf_token(cookie)}
    response = make_response(render_template("dashboard/login.html", **values), status)
    # A browser withholds its cookie from another site's POST, and a new one would then sign its owner out.
    return _with_cookie(response, cookie) if request.method == "GET" and not _cookie() else response


def _welcome(token: str) -> Response:
    return _with_cookie(make_response(redirect(_destination(), 303)), token)


def _with_cookie(response: Response, value: str) -> Response:
    response.set_cookie(
        COOKIE,
        value,
        max_age=access.SESSION_DAYS * 24 * 3600,
        path=request.script_root + PREFIX,
        secure=request.is_secure,
        httponly=True,
        samesite="Lax",
    )
    return response
