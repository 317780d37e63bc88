"""Ways to spoil a well-formed request."""

import json
from copy import deepcopy
from dataclasses import dataclass, field
from urllib.parse import quote, urlencode

ODD_TEXTS = [
    *["", " ", "\0", "a\0b", "\ud800", "é", "İß", "٣", "²", "\U0001f600", "yes\n", "x" * 3000, "%", "%00", "..", "a/b"],
    *["0", "-1", "2", "2147483648", "9" * 20, "9" * 5000, "1e999", "1e-9999999999", "NaN", "sNaN", "p999999999"],
    *["<script>alert(1)</script>", "{{ 7 * 7 }}", "' OR ''='", "=1+1", '"', "\\"],
]
ODD_NUMBERS = [0, -1, 1, 2, 3, 5, 6, 0.5, -0.0, 2**31, 2**63, 10**400, 1e308, 5e-324, float("inf"), float("nan")]
ODD_BODIES = [b"", b"\xff\xfe\0", b"null", b"[]", b"[" * 100_000, b'{"a":' * 40_000, b"9" * 100_000, b"a=1&" * 50_000]
MULTIPART = "multipart/form-data; boundary=edge"
CONTENT_TYPES = ["", "application/json", "application/x-www-form-urlencoded; charset=no", "multipart/form-data"]
HEADERS = ["Cookie", "Range", "If-None-Match", "If-Modified-Since", "Content-Length", "Transfer-Encoding", "Host"]
HEADERS += ["X-Forwarded-For", "X-Forwarded-Host", "X-Forwarded-Proto", "Content-Type"]
ODD_VALUES = [*ODD_NUMBERS, None, True, [], {}, [[]], ["1"] * 2001]


def raw(text):
    return text.encode(errors="surrogatepass")


@dataclass
class Request:
    method: str
    pattern: str  # the rule, with {arguments}
    arguments: dict
    query: dict = field(default_factory=dict)
    form: dict = field(default_factory=dict)
    json: dict | None = None
    body: bytes | None = None
    content_type: str | None = None
    headers: dict = field(default_factory=dict)

    def send(self, client):
        body, content_type = _encoded(self.form).encode(), "application/x-www-form-urlencoded"
        if self.json is not None:
            body, content_type = json.dumps(self.json).encode(), "application/json"
        path = self.pattern.format(**{name: quote(raw(str(value))) for name, value in self.arguments.items()})
        return client.open(
            path,
            method=self.method,
            query_string=_encoded(self.query),
            data=body if self.body is None else self.body,
            content_type=content_type if self.content_type is None else self.content_type,
            environ_overrides=self.headers,
            buffered=True,
        )


def _pairs(fields):
    return [(name, raw(v)) for name, own in fields.items() for v in (own if isinstance(own, list) else [own])]


def _encoded(fields):
    return urlencode(_pairs(fields))


def _multipart(fields, extra):
    head = b'--edge\r\nContent-Disposition: form-data; name="%b"%b\r\n\r\n%b\r\n'
    return b"".join(head % (name.encode(), extra, value) for name, value in _pairs(fields)) + b"--edge--\r\n"


def _places(content):
    """Each container in a JSON document, with each of its keys."""
    for key in content if isinstance(content, dict) else range(len(content)):
        yield content, key
        if isinstance(content[key], dict | list):
            yield from _places(content[key])


def spoil(request, random, more_texts):
    """A copy with one thing wrong. Mostly that is a single field, so that the request gets as far as it can."""
    request, texts = deepcopy(request), [*ODD_TEXTS, *more_texts]
    fields = [(part, name) for part in (request.query, request.form) for name in part]
    ways = ["method", "header", "raw query", "body", "content type", "multipart"]
    ways = ["json"] * 10 * bool(request.json) + ["field"] * 6 * bool(fields) + ["path"] * len(request.arguments) + ways
    match random.choice(ways):
        case "json":
            part, key = random.choice(list(_places(request.json)))
            part[key] = random.choice(random.choice([ODD_VALUES, texts]))
        case "field":  # left out, replaced or repeated
            part, name = random.choice(fields)
            odd = random.choice(texts)
            part[name] = random.choice([[], [odd], [odd], [odd], [odd, part[name]], [part[name], odd]])
        case "path":
            request.arguments[random.choice(list(request.arguments))] = random.choice(texts)
        case "method":
            request.method = random.choice(["GET", "POST", "HEAD", "PUT", "OPTIONS"])
        case "header":
            name = random.choice(HEADERS).upper().replace("-", "_")
            value = raw(random.choice(texts)).decode("latin-1").replace("\n", "").replace("\r", "")
            value = f"kiosk={'a' * 32}.{value}; laybench_dashboard={value}" if name == "COOKIE" else value
            request.headers[name if name.startswith("CONTENT") else f"HTTP_{name}"] = value
        case "raw query":
            request.headers["QUERY_STRING"] = _encoded(request.query) + random.choice(["&a=\xff", "&%", "&a" * 1500])
        case "body":
            request.body = random.choice(ODD_BODIES)
        case "content type":
            request.content_type = random.choice([*CONTENT_TYPES, MULTIPART])
        case "multipart":
            extras = [b"", b'; filename="a"', b"\r\nContent-Type: text/plain; charset=utf-16", b"\r\n\xff"]
            whole = _multipart(request.form, random.choice(extras))
            request.body, request.content_type = whole[: random.choice([None, -12])], MULTIPART
    return request
