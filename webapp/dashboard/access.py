"""Who may use the dashboard: whoever opens a one-time link, or knows the deployment's secret."""

import hmac
import secrets

from flask import current_app
from sqlalchemy import ColumnElement, Connection, and_, delete, func, insert, select

from analysis.errors import InputError
from webapp import clock
from webapp.dashboard.tables import failed_logins, passes
from webapp.database import read, write
from webapp.database.tables import keys

SECRET = "DASHBOARD_SECRET"
MIN_SECRET_LENGTH = 16
LINK_HOURS = 24
SESSION_DAYS = 7
FAILURES_A_MINUTE = 10
_LIFETIMES = {"link": LINK_HOURS * 60 * clock.MINUTE, "session": SESSION_DAYS * 24 * 60 * clock.MINUTE}


class Throttled(Exception):
    """Too many wrong secrets have been tried in the last minute, so this one was not looked at."""


class WeakSecret(InputError):
    """Nobody gets in until it is replaced."""


def secret() -> str:
    """The deployment's secret, or "" if it has none."""
    value = current_app.config[SECRET].strip()
    if 0 < len(value) < MIN_SECRET_LENGTH:
        raise WeakSecret(
            f"{SECRET} is too short. Give it at least {MIN_SECRET_LENGTH} characters, such as the output of: "
            "openssl rand -hex 16"
        )
    return value


def new_token() -> str:
    return secrets.token_urlsafe(32)


def csrf_token(cookie: str) -> str:
    return _digest("form", cookie)


def new_link_code() -> str:
    with write() as connection:
        return _issue(connection, "link")


def sign_in_by_link(code: str) -> str | None:
    """Spend a link's code on a session's token."""
    if not _holds("link", code):  # a stranger's guess costs no write
        return None
    with write() as connection:
        spent = connection.execute(delete(passes).where(_current("link", code))).rowcount
        return _issue(connection, "session") if spent else None


def sign_in_by_secret(given: str) -> str | None:
    """A session's token, or None for a wrong secret. Failures count for everyone together, since no address is kept."""
    if not secret():
        return None
    with read() as connection:
        _throttle(connection)  # a flood never joins the participants' queue to write
    with write() as connection:
        connection.execute(select(keys.c.name).with_for_update())  # guesses take turns
        _throttle(connection)
        if hmac.compare_digest(_digest("secret", given.strip()), _digest("secret", secret())):
            return _issue(connection, "session")
        connection.execute(delete(failed_logins).where(~_recent_failure()))
        connection.execute(insert(failed_logins).values(failed_at=clock.now()))
    return None


def is_signed_in(token: str) -> bool:
    return bool(token) and _holds("session", token)


def sign_out(token: str) -> None:
    with write() as connection:
        connection.execute(delete(passes).where(_current("session", token)))


def _digest(purpose: str, token: str) -> str:
    """Keyed by the secret, so that changing it ends every session and link."""
    return hmac.digest(secret().encode(), f"{purpose}:{token}".encode(), "sha256").hex()


def _current(purpose: str, token: str) -> ColumnElement[bool]:
    return and_(passes.c.digest == _digest(purpose, token), passes.c.expires_at > clock.now())


def _holds(purpose: str, token: str) -> bool:
    with read() as connection:
        return connection.scalar(select(passes.c.digest).where(_current(purpose, token))) is not None


def _issue(connection: Connection, purpose: str) -> str:
    token = new_token()
    now = clock.now()
    connection.execute(delete(passes).where(passes.c.expires_at <= now))
    connection.execute(insert(passes).values(digest=_digest(purpose, token), expires_at=now + _LIFETIMES[purpose]))
    return token


def _recent_failure() -> ColumnElement[bool]:
    return failed_logins.c.failed_at > clock.now() - clock.MINUTE


def _throttle(connection: Connection) -> None:
    if connection.execute(select(func.count()).where(_recent_failure())).scalar_one() >= FAILURES_A_MINUTE:
        raise Throttled
