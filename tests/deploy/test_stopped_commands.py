"""Commands that are suspended, stopped or killed, and data folders that cannot be written."""

import os
import shutil
import signal
import sqlite3
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, contextmanager, suppress
from pathlib import Path

import psutil
import pytest
from sqlalchemy import update
from sqlalchemy.exc import DBAPIError

from analysis.scratch import PREFIX, scratch_folder
from tests.deploy.conftest import program
from tests.support.server import LAYBENCH, ROOT
from tests.support.waiting import wait_until
from webapp.database import locks, write
from webapp.database.tables import studies

only_sqlite = pytest.mark.parametrize("database_url", ["sqlite"], indirect=True)

SUSPENDED_WRITER = """
import os, signal
from webapp import create_app
from webapp.database import write
with create_app().app_context(), write():
    print("ready", flush=True)
    os.kill(os.getpid(), signal.SIGSTOP)
"""
STALLED_EXPORT = """
import signal
from webapp.__main__ import main
from webapp.export import people
write_csv = people.write_csv
def stall(*table):
    write_csv(*table)
    print("ready", flush=True)
    signal.pause()
people.write_csv = stall
main()
"""
BUSY_WORKERS = """
import signal
from analysis.models.parallel import run_all
from analysis.processes import exit_when_stopped
def work():
    print("ready", flush=True)
    signal.pause()
with exit_when_stopped():
    run_all(work, [(), ()], "Working", jobs=2)
"""


@contextmanager
def running(source, *arguments, **environment):
    """A Python program, once it has said that it is ready."""
    command = [sys.executable, "-c", source, *arguments]
    environment = {**os.environ, "PYTHONPATH": str(ROOT), **environment}
    with subprocess.Popen(command, env=environment, stdout=subprocess.PIPE, start_new_session=True) as process:
        try:
            assert process.stdout.readline().startswith(b"ready")
            yield process
        finally:
            with suppress(ProcessLookupError):
                os.killpg(process.pid, signal.SIGKILL)


@only_sqlite
def test_a_suspended_writer_gives_503_and_stops_no_reader(small, monkeypatch):
    person = small.enter()
    monkeypatch.setattr(locks, "REQUEST_SECONDS", 0.1)
    monkeypatch.setattr(locks, "COMMAND_SECONDS", 0.1)
    with running(SUSPENDED_WRITER, DATABASE_URL=small.database_url):
        with ThreadPoolExecutor(8) as pool:
            replies = list(pool.map(lambda _: person.answer(1), range(8)))
        assert {(reply.status_code, reply.headers["Retry-After"]) for reply in replies} == {(503, "2")}
        assert small.consent().status_code == 503
        assert small.client().get("/health").status_code == 503
        assert "suspended" in small.run("close", "small", ok=False)
        for command in ("status", "export", "backup"):
            small.run(command)
    assert person.answer(1).status_code == 200
    assert small.client().get("/health").status_code == 200


@pytest.mark.parametrize("database_url", ["postgresql"], indirect=True)
def test_postgresql_gives_503_for_a_stalled_writer_and_then_takes_its_locks(small, monkeypatch):
    @contextmanager
    def stalled_writer():
        with small.app.app_context(), write() as connection:
            connection.execute(update(studies).values(state="closed"))
            yield

    monkeypatch.setattr(locks, "REQUEST_SECONDS", 0.5)
    with ThreadPoolExecutor(1) as browser:
        with pytest.raises(KeyboardInterrupt), stalled_writer():
            assert browser.submit(small.client().get, "/health").result().status_code == 503
            raise KeyboardInterrupt
        monkeypatch.setattr(locks, "REQUEST_SECONDS", 30)
        monkeypatch.setattr(locks, "COMMAND_SECONDS", 0.5)
        with pytest.raises(DBAPIError), stalled_writer():
            assert browser.submit(small.consent).result().status_code == 303


@only_sqlite
@pytest.mark.parametrize("stop", [signal.SIGTERM, signal.SIGKILL])
def test_a_stopped_export_leaves_no_worker_ids_for_others_or_for_long(small, stop):
    small.enter().finish()
    with running(STALLED_EXPORT, "export", "--identifiers", DATABASE_URL=small.database_url) as process:
        process.send_signal(stop)
        process.wait(60)
    left = list((small.folder / "exports").iterdir())
    assert bool(left) == (stop == signal.SIGKILL)
    assert [path for path in left if path.stat().st_mode & 0o077] == []
    small.run("export")
    assert [path.name for path in (small.folder / "exports").iterdir()] == ["small"]


def test_work_in_progress_is_not_taken_for_abandoned(tmp_path):
    with scratch_folder(tmp_path) as first, scratch_folder(tmp_path):
        assert first.is_dir()
    assert list(tmp_path.glob(f"{PREFIX}*")) == []


@pytest.mark.parametrize("stop", [signal.SIGTERM, signal.SIGKILL])
def test_a_stopped_command_leaves_no_process(stop):
    def is_over(child):
        with suppress(psutil.NoSuchProcess):
            return child.status() == psutil.STATUS_ZOMBIE
        return True

    with running(BUSY_WORKERS) as process:
        children = psutil.Process(process.pid).children(recursive=True)
        assert len(children) >= 2
        process.send_signal(stop)
        wait_until(lambda: all(map(is_over, children)))


def as_ordinary_user(*command):
    """Root writes to read-only folders, unless it gives up that right."""
    if os.geteuid() == 0:
        return [program("setpriv"), "--bounding-set=-dac_override", "--inh-caps=-dac_override", *command]
    return command


@only_sqlite
def test_backup_and_export_work_from_a_read_only_folder(small):
    small.enter().finish()
    data = small.folder / "stuck"
    shutil.copytree(small.folder / "instance", data, ignore=shutil.ignore_patterns("*-shm"))  # as after a crash
    for file in data.iterdir():
        file.chmod(0o400)
    data.chmod(0o500)
    environment = {**os.environ, "PYTHONPATH": str(ROOT), "DATABASE_URL": f"sqlite:///{data}/laybench.sqlite"}
    exported = subprocess.check_output(as_ordinary_user(*LAYBENCH, "export", "--out", "safe/e"), env=environment)
    subprocess.check_output(as_ordinary_user(*LAYBENCH, "backup", "--out", "safe/b.sqlite"), env=environment)
    data.chmod(0o700)
    assert not (data / "laybench.sqlite-shm").exists()
    assert b"1 participant, 5 answers" in exported
    with closing(sqlite3.connect("safe/b.sqlite")) as backup:
        assert backup.execute("SELECT count(*) FROM participants").fetchone() == (1,)
    assert sorted(path.name for path in Path("safe").iterdir()) == ["b.sqlite", "e"]
