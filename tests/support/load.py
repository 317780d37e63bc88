"""A crowd of participants in the bundled study, on asyncio streams: light enough to share two cores with the server."""

import asyncio
import gzip
import json
import re
import time
import tomllib
from collections import Counter, defaultdict
from functools import cache
from math import ceil
from random import Random
from typing import NamedTuple
from urllib.parse import urlsplit

from webapp.paths import STIMULI

# As in static/send.js, in seconds.
TIMEOUT, FIRST_PAUSE, MAX_PAUSE = 15, 0.4, 5
HEADERS = (
    "User-Agent: Mozilla/5.0 (Windows NT 10.0; Win64; x64) AppleWebKit/537.36 (KHTML, like Gecko) Chrome/140.0.0.0"
    ' Safari/537.36\r\nsec-ch-ua: "Chromium";v="140", "Not=A?Brand";v="24"\r\nsec-ch-ua-mobile: ?0\r\n'
    'sec-ch-ua-platform: "Windows"\r\nAccept: */*\r\nSec-Fetch-Site: same-origin\r\nSec-Fetch-Mode: cors\r\n'
    "Sec-Fetch-Dest: empty\r\nAccept-Encoding: gzip, deflate, br, zstd\r\nAccept-Language: en-US,en;q=0.9\r\n"
)
FORM, JSON = "Content-Type: application/x-www-form-urlencoded\r\n", "Content-Type: application/json\r\n"
BROKEN = (OSError, asyncio.IncompleteReadError)  # no connection, no reply in time, or half a reply


class Refused(Exception):
    """A reply that a page would not retry, and that an honest participant should never get."""


class Reply(NamedTuple):
    status: int
    head: bytes
    body: bytes

    def header(self, name):
        found = re.search(rb"\r\n%b: ([^\r]*)" % name, self.head, re.IGNORECASE)
        return found[1].decode() if found else ""


class Connection:
    """One keep-alive connection, opened again when the server has closed it."""

    def __init__(self, url):
        self.address, self.reader, self.writer = urlsplit(url), None, None
        self.host = f"Host: {self.address.netloc}\r\n"

    async def open(self):
        self.close()
        self.reader, self.writer = await asyncio.open_connection(self.address.hostname, self.address.port)

    def close(self):
        if self.writer:
            self.writer.close()
            self.writer = None

    async def request(self, path, body=None, headers="", connection="keep-alive"):
        """POST if there is a body, and otherwise GET."""
        method, length = ("GET", "") if body is None else ("POST", f"Content-Length: {len(body.encode())}\r\n")
        head = f"{method} {path} HTTP/1.1\r\n{self.host}Connection: {connection}\r\n{HEADERS}{headers}{length}\r\n"
        try:
            async with asyncio.timeout(TIMEOUT):
                if not self.writer or self.reader.at_eof():
                    await self.open()
                self.writer.write((head + (body or "")).encode())
                return await self._reply()
        except BROKEN:
            self.close()
            raise

    async def _reply(self):
        head = await self.reader.readuntil(b"\r\n\r\n")
        status, lower = int(head[9:12]), head.lower()
        if b"\r\ntransfer-encoding: chunked" in lower:
            body = b""
            while size := int(await self.reader.readuntil(b"\r\n"), 16):
                body += (await self.reader.readexactly(size + 2))[:-2]
            await self.reader.readexactly(2)
        else:
            length = lower.partition(b"\r\ncontent-length:")[2].partition(b"\r")[0]
            body = await self.reader.readexactly(int(length)) if length and status != 304 else b""
        if b"\r\nconnection: close" in lower:
            self.close()
        return Reply(status, head, body)


class Record:
    """What a crowd met: milliseconds until success by kind of request, and every failed attempt by cause."""

    def __init__(self):
        self.ms, self.errors = defaultdict(list), Counter()


def percentile(values, percent):
    return sorted(values)[ceil(len(values) * percent / 100) - 1]


@cache
def catch_answers():
    study = tomllib.loads((STIMULI / "recidivism.toml").read_text(encoding="utf-8"))
    return {catch["question"]: catch["answer"] for catch in study["catch"]}


class Visitor:
    """A participant in a browser. `acknowledged` holds the answer and rt_ms at each position that the server took."""

    def __init__(self, url, link, record):
        self.link, self.record, self.random = link, record, Random(link)
        self.connection, self.second_connection = Connection(url), Connection(url)
        self.address = self.trial = None
        self.cached, self.acknowledged = {}, {}

    async def fetch(self, kind, path, body=None, headers="", *, expect=(200,), connection=None):
        """Retry for as long as it takes, as static/send.js does."""
        start, pause = time.perf_counter(), FIRST_PAUSE
        while True:
            try:
                reply = await (connection or self.connection).request(path, body, headers)
            except BROKEN as error:
                self.record.errors[type(error).__name__] += 1
            else:
                if reply.status in expect:
                    self.record.ms[kind].append(1000 * (time.perf_counter() - start))
                    return reply
                self.record.errors[f"status {reply.status}"] += 1
                if reply.status < 500 and reply.status not in (408, 429):
                    raise Refused(f"{kind}: status {reply.status}: {reply.body[:300]!r}")
            await asyncio.sleep(pause * self.random.uniform(0.5, 1))
            pause = min(2 * pause, MAX_PAUSE)

    async def page(self, kind, path, *, with_files):
        html = (await self.fetch(kind, path)).body.decode()
        files = re.findall(r'"(/static/[^"]+)"', html) if with_files else []
        await asyncio.gather(self._load(files[::2], self.connection), self._load(files[1::2], self.second_connection))
        return html

    async def _load(self, paths, connection):
        """Fetch static files and the modules that they import, with a browser's cache."""
        for path in paths:
            kept = self.cached.get(path)
            if kept and re.search(r"max-age=[1-9]", kept.header(b"Cache-Control")):
                continue
            unless = f"If-None-Match: {kept.header(b'ETag')}\r\n" if kept else ""
            reply = await self.fetch("static file", path, None, unless, expect=(200, 304), connection=connection)
            self.cached[path] = reply._replace(body=b"")
            script = gzip.decompress(reply.body) if reply.body.startswith(b"\x1f\x8b") else reply.body
            imported = re.findall(rb'^import .*"\./(.+)";', script, re.MULTILINE)
            await self._load([f"{path.rpartition('/')[0]}/{name.decode()}" for name in imported], connection)

    async def submit(self, kind, path, fields):
        """Send a form as static/forms.js does, and return where it leads."""
        address = (await self.fetch(kind, path, fields, FORM, expect=(303,))).header(b"Location")
        await self.fetch("redirect", address)
        return address

    async def enter(self, *, with_files=True):
        """Go from the study link to the first trial."""
        html = await self.page("consent page", self.link, with_files=with_files)
        visit = re.search(r'name="visit" value="(\w+)"', html)[1]
        self.address = await self.submit("consent", self.link, f"visit={visit}&consent=yes")
        await self.page("instructions", self.address, with_files=with_files)
        await self.submit("start", f"{self.address}/start", "")
        html = await self.page("trials page", self.address, with_files=with_files)
        self.trial = json.loads(re.search(r"data-trial='([^']*)'", html)[1])

    async def send(self, content):
        return json.loads((await self.fetch("answer", f"{self.address}/answers", json.dumps(content), JSON)).body)

    async def answer(self):
        """Answer the trial that is due: at random, but most catch trials rightly."""
        position, right = self.trial["position"], catch_answers().get(self.trial["question"])
        answer = right if right and self.random.random() < 0.9 else self.random.choice(("yes", "no"))
        rt_ms = self.random.randrange(2000, 12_000)
        content = {"position": position, "stage": 1, "answer": answer, "rt_ms": rt_ms, "hidden_ms": 0}
        reply = await self.send({**content, "automated": False})
        if reply["feedback"]["answer"] != answer or (reply["next"] and reply["next"]["position"] != position + 1):
            raise Refused(f"The reply to {content} does not fit it: {reply}")
        self.acknowledged[position], self.trial = (answer == "yes", rt_ms), reply["next"]

    async def answer_all(self):
        while self.trial:
            await self.answer()

    def close(self):
        self.connection.close()
        self.second_connection.close()
