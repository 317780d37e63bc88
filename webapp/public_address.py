"""Prove that an address serves this very database, and not another or a restored copy of it."""

import re
import secrets
from urllib.parse import urlsplit

from flask import Blueprint, Response, abort
from sqlalchemy import delete, insert, select

from webapp.database import read, write
from webapp.database.tables import keys
from webapp.recruiters.service import LOOPBACK

TIMEOUT_SECONDS = 20  # a sleeping host takes some seconds to wake

bp = Blueprint("public_address", __name__)


@bp.get("/health/<challenge>")
def answer(challenge: str) -> Response:
    if not re.fullmatch(r"[0-9a-f]{32}", challenge):
        abort(404)
    with read() as connection:
        secret = connection.scalar(select(keys.c.value).where(keys.c.name == _key_name(challenge)))
    if secret is None:
        abort(404)
    return Response(secret, content_type="text/plain", headers={"Cache-Control": "no-store"})


def address_problem(url: str) -> str | None:
    """Why `url` does not lead to this database, as a sentence, or None if it does.

    A new secret is stored for a moment, and the server at `url` must read it back. Call this outside a transaction.
    """
    import httpx  # slow to load, and most commands and web workers never need it

    challenge = secrets.token_hex(16)
    secret = secrets.token_hex(16)
    with write(may_erase=False) as connection:
        connection.execute(insert(keys).values(name=_key_name(challenge), value=secret))
    try:
        may_use_proxy = urlsplit(url).hostname not in LOOPBACK
        reply = httpx.get(f"{url}/health/{challenge}", timeout=TIMEOUT_SECONDS, trust_env=may_use_proxy)
    except (httpx.HTTPError, httpx.InvalidURL) as error:
        return f"{url} did not answer ({type(error).__name__}). Check the address, and that the server is running."
    finally:
        with write(may_erase=False) as connection:
            connection.execute(delete(keys).where(keys.c.name == _key_name(challenge)))
    if reply.text == secret:
        return None
    if reply.is_redirect:
        return f"{url} redirects to another address. Give the one at which the server itself answers."
    if reply.is_server_error:
        return f"{url} answered with the error {reply.status_code}. Check the server's log."
    return (
        f"{url} does not serve this database. Check that it leads to a server with this version of Laybench, "
        "and that any command is run with that server's own DATABASE_URL, or in its folder."
    )


def _key_name(challenge: str) -> str:
    return f"challenge-{challenge}"
