"""Headers that every reply carries, and the compression of scripts and styles."""

import gzip
import mimetypes
from functools import lru_cache

from flask import Flask, Response, request

from webapp.recruiters import RECRUITERS

_FORM_TARGETS = [origin for recruiter in RECRUITERS.values() for origin in recruiter.form_targets]
_FRAMERS = [origin for recruiter in RECRUITERS.values() for origin in recruiter.framed_by]
_OWN_FILES_ONLY = (
    "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; connect-src 'self'; base-uri 'none'"
)
PARTICIPANT_POLICY = (
    f"{_OWN_FILES_ONLY}; form-action 'self' {' '.join(_FORM_TARGETS)}; frame-ancestors {' '.join(_FRAMERS)}"
)
POLICY = f"{_OWN_FILES_ONLY}; form-action 'self'; frame-src 'self'; frame-ancestors 'none'"
# Python asks Windows' registry, which may call a script plain text. A browser would then refuse to run it.
_FILE_TYPES = {".js": "text/javascript", ".css": "text/css", ".svg": "image/svg+xml"}


def register(app: Flask) -> None:
    for suffix, file_type in _FILE_TYPES.items():
        mimetypes.add_type(file_type, suffix)
    app.after_request(_protect)
    app.after_request(_compress)


def _compress(response: Response) -> Response:
    """Only static files, which hold no secret that their compressed size could give away."""
    if request.endpoint != "static" or response.mimetype not in _FILE_TYPES.values():
        return response
    response.vary.add("Accept-Encoding")
    if response.status_code == 200 and request.accept_encodings["gzip"]:
        response.direct_passthrough = False
        response.set_data(_zipped(response.get_data()))
        response.content_encoding = "gzip"
        response.set_etag(response.get_etag()[0] or "", weak=True)
    return response


@lru_cache(maxsize=100)
def _zipped(content: bytes) -> bytes:
    return gzip.compress(content, mtime=0)


def _protect(response: Response) -> Response:
    headers = response.headers
    present = set(headers.keys())  # `setdefault` raises and catches an exception for each header that is absent
    if "Content-Security-Policy" not in present:  # a study's image has its own
        policy = PARTICIPANT_POLICY if request.path.startswith(("/s/", "/p/")) else POLICY
        headers.add("Content-Security-Policy", policy)
    headers.add("Referrer-Policy", "no-referrer")  # the address holds the participant's token
    headers.add("X-Content-Type-Options", "nosniff")
    if request.is_secure:
        headers.add("Strict-Transport-Security", "max-age=31536000")
    if "Cache-Control" not in present:
        headers.add("Cache-Control", "no-store")
    return response
