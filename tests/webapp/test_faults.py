"""Kills, restarts, a full disk and a locked database lose nothing that was acknowledged."""

import os
import signal
import socket
import sqlite3
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, closing
from http.client import HTTPConnection
from random import Random
from threading import Event

import httpx
import pytest
from sqlalchemy import event

from tests.support.postgres import Postgres, free_port
from tests.support.server import Server
from tests.support.site import Person, Site
from tests.support.waiting import wait_until
from webapp.database import db

ROOMY = {"trial": {"target": 500}}
only_sqlite = pytest.mark.parametrize("database_url", ["sqlite"], indirect=True)


def keep_answering(site, urls, stop, acknowledged):
    """One person after another, each request repeated until some server takes it, as the page does."""
    with httpx.Client(trust_env=False, verify=False, timeout=20) as client:

        def post(path, **content):
            while not stop.is_set():
                urls.append(urls.pop(0))
                try:
                    if (reply := client.post(urls[0] + path, **content)).status_code < 500:
                        return reply
                    assert reply.status_code == 503
                except httpx.TransportError:
                    pass
                stop.wait(0.02)  # the pause before a page tries again

        while entered := post(site.prolific_link(), data={"consent": "yes"}):
            for position in range(1, 6):
                if reply := post(
                    f"{entered.headers['location']}/answers", json={"position": position, "answer": "yes"}
                ):
                    assert reply.status_code == 200
                    acknowledged.append(position)


def under_load(site, urls, mishaps):
    """Run `mishaps(progress)` while people answer, then check the stored answers against those acknowledged."""
    stop, acknowledged = Event(), []

    def progress(more=15):
        goal = len(acknowledged) + more
        wait_until(lambda: len(acknowledged) >= goal or any(crowd.done() for crowd in crowds))
        assert not any(crowd.done() for crowd in crowds)

    with ThreadPoolExecutor(6) as pool:
        crowds = [pool.submit(keep_answering, site, list(urls), stop, acknowledged) for _ in range(6)]
        try:
            mishaps(progress)
            progress()
        finally:
            stop.set()
            for crowd in crowds:
                crowd.result()
    site.close()
    tables = site.export()
    positions = tables["answers"].groupby("participant")["position"].agg(list)
    assert all(own == list(range(1, len(own) + 1)) for own in positions)
    assert 0 <= len(tables["answers"]) - len(acknowledged) <= 6, "only the last requests may go unacknowledged"
    assert tables["participants"]["answered"].sum() == len(tables["answers"])
    return tables


@only_sqlite
def test_kills_and_a_polite_stop_lose_no_acknowledged_answer(site):
    site.launch(**ROOMY)
    port, random = free_port(), Random(1)
    with ExitStack() as servers:

        def mishaps(progress):
            for stop in (signal.SIGKILL, signal.SIGKILL, signal.SIGTERM):
                server = servers.enter_context(Server(site.folder, site.database_url, port=port))
                progress(random.randint(10, 60))
                os.killpg(server.process.pid, stop)
                assert server.process.wait(30) == (0 if stop == signal.SIGTERM else -stop)
            servers.enter_context(Server(site.folder, site.database_url, port=port))

        under_load(site, [f"http://127.0.0.1:{port}"], mishaps)


@pytest.mark.usefixtures("postgres")
def test_two_servers_migrate_at_once_share_people_and_survive_losses(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    with ExitStack() as stack:
        cluster = Postgres()
        stack.callback(cluster.remove)
        url, folders = cluster.url("postgres"), [tmp_path / "one", tmp_path / "two"]
        spellings = [url, url.replace("postgresql:", "postgres:")]
        for folder in folders:
            folder.mkdir()
        with ThreadPoolExecutor(2) as pool:
            servers = [stack.enter_context(server) for server in pool.map(Server, folders, spellings)]
        assert servers[0].link.partition("?")[2] == servers[1].link.partition("?")[2]
        site = Site(tmp_path, url)
        stack.callback(site.close)
        site.launch(**ROOMY)

        def mishaps(progress):
            progress(60)
            cluster.control("restart", "--mode=immediate")
            progress(60)
            servers[0].kill()

        people = under_load(site, [server.url for server in servers], mishaps)["participants"]
        per_cell = people.groupby(["condition", "block"]).size()
        assert len(per_cell) == 4 and per_cell.max() - per_cell.min() <= 1
        assert [path.suffix for folder in folders for path in folder.iterdir()] == [".log", ".log"]


@only_sqlite
def test_sigterm_lets_a_request_finish_and_silent_clients_hold_up_nobody(small, server):
    person = small.enter()
    address = ("127.0.0.1", httpx.URL(server.url).port)
    with ExitStack() as sockets:
        for n in range(300):
            sockets.enter_context(socket.create_connection(address)).sendall(b"POST /p/x HTTP/1.1\r\nHo" * (n % 3 == 0))
        body = b'{"position": 1, "answer": "yes"}'
        head = f"POST {person.address}/answers HTTP/1.1\r\nHost: x\r\nContent-Length: {len(body)}\r\n"
        slow = socket.create_connection(address, timeout=30)
        slow.sendall(f"{head}Expect: 100-continue\r\n\r\n".encode())
        assert httpx.get(f"{server.url}/health", trust_env=False, timeout=25).text == "ok\n"
        assert slow.recv(100).startswith(b"HTTP/1.1 100")  # so the request is in progress
    with closing(HTTPConnection(*address, timeout=30)) as watcher:

        def is_stopping():
            watcher.request("GET", "/health")
            with watcher.getresponse() as reply:
                reply.read()
                return reply.will_close

        assert not is_stopping()
        server.process.terminate()
        wait_until(is_stopping)
    with slow:
        slow.sendall(body)
        assert slow.recv(20).startswith(b"HTTP/1.1 200")
    assert server.process.wait(30) == 0
    assert len(small.export()["answers"]) == 1


@only_sqlite
def test_clients_that_never_close_hold_up_nobody(small, server):
    """gunicorn's own worker would spend two seconds on each of them, and serve no one meanwhile."""
    address = ("127.0.0.1", httpx.URL(server.url).port)
    with ExitStack() as sockets:
        clients = [sockets.enter_context(socket.create_connection(address, timeout=20)) for _ in range(60)]
        for client in clients:
            client.sendall(b"GET /health HTTP/1.1\r\nHost: x\r\nConnection: close\r\n\r\n")
        for client in clients:
            assert client.recv(1000).startswith(b"HTTP/1.1 200")
        with httpx.Client(trust_env=False, timeout=20) as browser:
            for _ in range(3):
                assert browser.get(f"{server.url}/health").text == "ok\n"


def limit(site, pragma):
    """Apply a setting to every connection from now on."""
    with site.app.app_context():
        event.listen(db.engine, "checkout", lambda connection, *_: connection.execute(f"PRAGMA {pragma}"))


@only_sqlite
def test_a_full_disk_gives_a_reply_to_retry_and_no_false_success(site):
    site.launch(**ROOMY)
    people = [site.enter() for _ in range(60)]
    limit(site, "max_page_count = 1")
    replies = [(person, position, person.answer(position)) for position in (1, 2, 3) for person in people]
    failed = [reply for *_, reply in replies if reply.status_code == 503]
    assert failed and failed[0].headers["Retry-After"] and "feedback" not in failed[0].json
    page = next(reply for reply in iter(site.consent, None) if reply.status_code != 303)
    assert page.status_code == 503 and 'name="consent" value="yes"' in page.text
    assert len(site.export()["answers"]) == sum(reply.status_code == 200 for *_, reply in replies)
    limit(site, "max_page_count = 100000")
    assert all(person.answer(position).status_code == 200 for person, position, _ in replies)
    assert len(site.export()["answers"]) == 180


@only_sqlite
def test_a_locked_database_gives_a_reply_to_retry(small):
    person = small.enter()
    limit(small, "busy_timeout = 20")
    with closing(sqlite3.connect(small.folder / "instance/laybench.sqlite")) as other:
        other.execute("BEGIN IMMEDIATE")
        assert person.answer(1).status_code == 503
        assert "database is locked" in small.run("close", "small", ok=False, input="y\n")
    assert person.answer(1).status_code == 200


def test_an_export_is_one_moment_of_a_study_that_moves_on(small, monkeypatch):
    from analysis.export import writer

    person, write_csv = small.enter(), writer.write_csv
    person.answer(1)

    def write_then_answer(path, table):
        count = write_csv(path, table)
        with ThreadPoolExecutor(1) as pool:
            pool.submit(lambda: (person.answer(2), small.enter().answer(1))).result()
        return count

    monkeypatch.setattr(writer, "write_csv", write_then_answer)
    tables = small.export()
    assert tables["participants"]["answered"].tolist() == [1] and len(tables["answers"]) == 1


@pytest.mark.parametrize("into", ["sqlite", "postgresql"])
def test_a_backup_of_a_live_study_restores_into_either_database(small, postgres, into, tmp_path):
    small.enter().finish(gender="Man")
    busy = small.enter()
    busy.answer_all(limit=2)
    small.run("backup")
    before = small.export()
    busy.answer(3)
    (file,) = (tmp_path / "backups").iterdir()
    assert file.stat().st_mode & 0o077 == 0
    assert "left alone" in small.run("backup", "--out", file, ok=False)
    assert "has a study already" in small.run("restore", file, ok=False)

    with closing(
        Site(tmp_path, postgres.new_schema() if into == "postgresql" else f"sqlite:///{tmp_path}/b.db")
    ) as new:
        (tmp_path / "cut.sqlite").write_bytes(file.read_bytes()[:9000])
        assert "not a whole Laybench backup" in new.run("restore", tmp_path / "cut.sqlite", ok=False)
        assert "Restored small" in new.run("restore", file)
        new.name = "small"
        assert all(table.equals(before[name]) for name, table in new.export().items())
        assert len(Person(new.client(), busy.address).answer_all()) == 3
        assert new.enter().token == small.enter(small.prolific_link(f"{1:024x}")).token  # the same worker resumes
        new.enter(new.prolific_link("e" * 24)).finish()
        assert new.export()["participants"]["participant"].is_unique
