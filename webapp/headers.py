"""Headers that every reply carries."""

import mimetypes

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
POLICY = f"{_OWN_FILES_ONLY}; form-action 'self'; frame-ancestors 'none'"
# Python asks Windows' registry, which may call a script plain text. A browser would then refuse to run it.
_FILE_TYPES = {".js": "text/javascript", ".css": "text/css", ".svg": "image/svg+xml"}


def register(app: Flask) -> None:
    for suffix, file_type in _FILE_TYPES.items():
        mimetypes.add_type(file_type, suffix)
    app.after_request(_protect)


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
