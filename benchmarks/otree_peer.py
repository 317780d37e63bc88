"""Install oTree, serve otree_study/ with it on loopback, and take part in it."""

import asyncio
import base64
import json
import os
import re
import shutil
import signal
import sqlite3
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from contextlib import closing, contextmanager, suppress
from html import unescape
from pathlib import Path
from typing import Any, NamedTuple
from urllib.parse import urlsplit

import httpx

from tests.support.load import TIMEOUT, Refused, Visitor
from tests.support.postgres import free_port
from webapp.judgments.content import Drawn, catch_id
from webapp.judgments.study import JudgmentStudy

VERSION = "6.0.15"
TEXT, PING, PONG = 0x81, 0x89, 0x8A  # the first byte of a WebSocket frame


def install() -> Path:
    """The programs of oTree's own virtual environment, which is kept for the next run."""
    folder = Path(tempfile.gettempdir()) / f"laybench-otree-{VERSION}-{os.getuid()}"
    folder.mkdir(mode=0o700, exist_ok=True)
    if folder.lstat().st_uid != os.getuid():
        sys.exit(f"{folder} belongs to another user. Set TMPDIR to a folder of your own.")
    if not (folder / "installed").exists():
        print(f"Installing oTree {VERSION} in {folder}...", file=sys.stderr)
        subprocess.run([sys.executable, "-m", "venv", "--clear", folder], check=True)
        subprocess.run([folder / "bin/pip", "install", "-qq", f"otree=={VERSION}"], check=True)
        (folder / "installed").touch()
    return folder / "bin"


def cells_of(study: JudgmentStudy) -> list[dict[str, Any]]:
    """The very trials that Laybench shows."""

    def trial(condition: str, drawn: Drawn) -> dict[str, Any]:
        part = study.part(condition)
        shown = part.shown(drawn)
        return {
            "case_id": catch_id(drawn.place) if drawn.is_catch else part.cases[drawn.place].id,
            "outcome": part.outcome(drawn),
            "is_catch": drawn.is_catch,
            "vignette": shown.vignette,
            "question": shown.question,
        }

    catch = [Drawn(place, is_catch=True) for place in range(len(study.catch))]
    blocks = {block: [*map(Drawn, places), *catch] for block, places in study.blocks.items()}
    return [
        {"condition": name, "block": block, "trials": [trial(name, drawn) for drawn in blocks[block]]}
        for name, block, _ in study.cells()
    ]


class Otree(NamedTuple):
    url: str
    process: subprocess.Popen
    folder: Path
    client: httpx.Client

    def links(self, count: int, **config: Any) -> list[str]:
        """Create a session, and return each participant's link."""
        wanted = {"session_config_name": "recidivism", "num_participants": count}
        reply = self.client.post("/api/sessions", json={**wanted, "modified_session_config_fields": config})
        session = self.client.post(f"/api/get_session/{reply.raise_for_status().json()['code']}").json()
        return [f"/InitializeParticipant/{participant['code']}" for participant in session["participants"]]

    def sql(self, statement: str) -> list[tuple]:
        with closing(sqlite3.connect(self.folder / "db.sqlite3", timeout=60)) as connection, connection:
            return connection.execute(statement).fetchall()

    def stored_answers(self) -> list[tuple]:
        time.sleep(1)  # oTree replies before it commits
        return self.sql(
            "SELECT code, position, answer, rt_ms FROM recidivism_answer"
            " JOIN recidivism_player AS player ON player.id = player_id"
            " JOIN otree_participant AS participant ON participant.id = participant_id"
        )


@contextmanager
def serving(study: JudgmentStudy) -> Iterator[Otree]:
    """`otree prodserver` on SQLite. It inherits no setting, so that it knows of no other database or service."""
    programs, address = install(), f"127.0.0.1:{free_port()}"
    with tempfile.TemporaryDirectory(prefix="laybench-benchmark-") as scratch:
        folder = Path(shutil.copytree(Path(__file__).with_name("otree_study"), Path(scratch) / "project"))
        (folder / "_static").mkdir()
        (folder / "recidivism/trials.json").write_text(json.dumps(cells_of(study)), encoding="utf-8")
        options = {"cwd": folder, "env": {"PATH": str(programs), "OTREE_PRODUCTION": "1"}, "stderr": subprocess.STDOUT}
        with (folder / "log").open("w") as log:
            subprocess.run(["otree", "resetdb", "--noinput"], stdout=log, check=True, **options)
            process = subprocess.Popen(["otree", "prodserver", address], stdout=log, start_new_session=True, **options)
        try:
            with httpx.Client(base_url=f"http://{address}", trust_env=False, timeout=600) as client:
                for _ in range(600):
                    with suppress(httpx.ConnectError):
                        client.get("/api/otree_version").raise_for_status()
                        break
                    if process.poll() is not None:
                        sys.exit(f"oTree did not start:\n{(folder / 'log').read_text()}")
                    time.sleep(0.1)
                yield Otree(f"http://{address}", process, folder, client)
        finally:
            with suppress(ProcessLookupError):
                os.killpg(process.pid, signal.SIGKILL)
            process.wait()


class LiveVisitor(Visitor):
    """The same participant, whose answers go over oTree's WebSocket. It asks for no compression."""

    async def enter(self) -> None:
        self.address = self.link
        page = (await self.fetch("start", self.link, expect=(307,))).header(b"Location")
        html = await self.page("trials page", urlsplit(page).path, with_files=False)
        self.trial, _ = json.JSONDecoder().raw_decode(html, re.search(r'js_vars = \{"trial": ', html).end())
        path = unescape(re.search(r'id="otree-live" data-socket-url="([^"]+)"', html)[1])
        key = base64.b64encode(os.urandom(16)).decode()
        upgrade = f"Upgrade: websocket\r\nSec-WebSocket-Version: 13\r\nSec-WebSocket-Key: {key}\r\n"
        await self.connection.open()
        if (reply := await self.connection.request(path, None, upgrade, connection="Upgrade")).status != 101:
            raise Refused(f"oTree opened no WebSocket: {reply}")

    def _write(self, kind: int, payload: bytes) -> None:
        """Answers and pongs are under 126 bytes. A mask of zeros leaves them as they are."""
        self.connection.writer.write(bytes([kind, 0x80 | len(payload), 0, 0, 0, 0]) + payload)

    async def send(self, content: dict[str, Any]) -> dict[str, Any]:
        start, read = time.perf_counter(), self.connection.reader.readexactly
        async with asyncio.timeout(4 * TIMEOUT):
            self._write(TEXT, json.dumps(content).encode())
            while True:
                kind, length = await read(2)
                payload = await read(int.from_bytes(await read(2)) if length == 126 else length)
                if kind != PING:
                    break
                self._write(PONG, payload)
        self.record.ms["answer"].append(1000 * (time.perf_counter() - start))
        if kind != TEXT or not (reply := json.loads(payload))["otree_success"]:
            raise Refused(f"oTree did not take an answer: {payload!r}")
        return reply["live_method_payload"]
