"""Commands find the one database, and the server that runs on it."""

import os
import re

import httpx
import pytest

from tests.support.dashboard import made_file
from tests.support.server import Server
from tests.support.studies import write_study
from tests.support.waiting import is_listening, wait_until


@pytest.fixture
def database_url(sqlite_url):
    return sqlite_url


@pytest.fixture
def study(tmp_path):
    return write_study(tmp_path / "study")


def test_a_command_in_a_subfolder_uses_the_database_above(laybench, study, tmp_path, monkeypatch):
    assert f"Created a new database: {tmp_path}/instance/laybench.sqlite" in laybench("launch", study)
    monkeypatch.chdir(study.parent)
    again = laybench("launch", study)
    assert "Nothing changed" in again
    assert "Created" not in again
    laybench("close", "small")
    monkeypatch.chdir(tmp_path)
    assert "Closed." in laybench("status")
    assert len(list(tmp_path.rglob("laybench.sqlite"))) == 1


def test_another_users_database_is_used_only_when_named(laybench, study, tmp_path, monkeypatch):
    laybench("launch", study)
    theirs = tmp_path / "instance/laybench.sqlite"
    someone_else = os.geteuid() + 1
    monkeypatch.setattr(os, "geteuid", lambda: someone_else)
    assert f"{theirs} belongs to another user" in laybench("close", "small", ok=False)
    monkeypatch.chdir(study.parent)
    assert "No study has been launched" in laybench("close", "small", ok=False)
    monkeypatch.setenv("DATABASE_URL", f"sqlite:///{theirs}")
    assert "Closed small" in laybench("close", "small")


def test_new_tables_in_postgresql_are_announced_once(laybench, study, postgres, monkeypatch):
    monkeypatch.setenv("DATABASE_URL", postgres.new_schema())
    assert "Created a new database: postgres in PostgreSQL at 127.0.0.1" in laybench("launch", study)
    assert "Created" not in laybench("launch", study)


def test_printed_links_use_the_port_of_the_running_server(small):
    def addresses():
        printed = small.launch() + small.run("status") + small.run("login")
        return set(re.findall(r"http://[^/]+", printed))

    with Server(small.folder, small.database_url) as server:
        assert addresses() == {server.url}
        assert "127.0.0.1:9/" in small.run("login", "--port", 9)
    wait_until(lambda: not is_listening(int(server.url.rpartition(":")[2])))
    assert addresses() == {"http://127.0.0.1:8000"}


def test_a_users_scripts_do_not_stop_the_server_or_the_download(small):
    for name in ("analysis", "webapp", "random", "gunicorn.conf"):
        (small.folder / f"{name}.py").write_text("raise SystemExit('The script of a user was run')")
    with Server(small.folder) as server, httpx.Client(base_url=server.url, trust_env=False, timeout=60) as browser:
        browser.get(re.search(r"\S+/dashboard/login\S+", server.printed)[0])
        download = made_file(browser, "/dashboard/studies/small/export", "small.zip")
    assert download.content.startswith(b"PK")
