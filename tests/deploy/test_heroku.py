"""The Procfile, run as a Heroku-style host runs it."""

import os
import re
import subprocess

import httpx
import pytest

from tests.support.dashboard import csrf_in
from tests.support.postgres import free_port
from tests.support.server import ROOT, Server

PROCESSES = dict(line.split(": ", 1) for line in (ROOT / "Procfile").read_text().splitlines())
ROUTER = {"Host": "lab.example", "X-Forwarded-Proto": "https", "X-Forwarded-For": "203.0.113.9"}
SECRET = "a-secret-of-some-length"


@pytest.fixture
def dyno(programs):
    return {
        "PATH": f"{programs}:{os.environ['PATH']}",
        "PORT": str(free_port()),
        "DYNO": "web.1",
        "GUNICORN_CMD_ARGS": "--access-logfile -",  # as the Python buildpack sets it
    }


def test_the_procfile_serves_a_study_that_outlives_its_dyno(tmp_path, dyno, postgres, laybench, monkeypatch):
    url = postgres.new_database().replace("postgresql:", "postgres:")
    (disk := tmp_path / "dyno").mkdir()
    with (
        Server(disk, url, command=["bash", "-c", PROCESSES["web"]], DASHBOARD_SECRET=SECRET, **dyno) as server,
        httpx.Client(base_url=server.url, headers=ROUTER, trust_env=False, timeout=60) as router,
    ):
        assert server.url.endswith(f":{dyno['PORT']}") and "code=" not in server.printed
        path = server.link.removeprefix(server.url)
        plain = router.post(path, headers={"X-Forwarded-Proto": "http"})
        assert (plain.status_code, plain.headers["location"]) == (308, f"https://lab.example{path}")
        own = router.post(path, data={"consent": "yes"}).headers["location"]
        assert router.post(f"{own}/answers", json={"position": 1, "answer": "yes"}).status_code == 200

        def cookie(reply):
            assert "; Secure" in reply.headers["set-cookie"]
            return {"Cookie": reply.headers["set-cookie"].partition(";")[0]}

        form = router.get("/dashboard/login")
        fields = {"secret": SECRET, "csrf": csrf_in(form.text)}
        welcome = router.post("/dashboard/login", data=fields, headers=cookie(form))
        recruiting = router.get("/dashboard/studies/recidivism/recruit", headers=cookie(welcome))
        assert f"https://lab.example{path}" in recruiting.text
        router.close()
        server.process.terminate()
        assert server.process.wait(30) == 0
        logged = server.process.stdout.read() + server.log.read_text()
        assert re.fullmatch("Created a new database: .*\n", logged), "no token reaches the log"
    assert list(disk.iterdir()) == [server.log]

    monkeypatch.setenv("DATABASE_URL", url)
    assert "1 participant, 1 answer" in laybench("export") and "Wrote backups" in laybench("backup")
    monkeypatch.setenv("DYNO", "run.1")
    assert "heroku config:get" in laybench("backup", ok=False) and "heroku config:get" in laybench("export")


def test_the_procfile_refuses_sqlite_with_the_remedy(tmp_path, dyno):
    result = subprocess.run(PROCESSES["web"], shell=True, cwd=tmp_path, env=dyno, capture_output=True, timeout=60)
    assert result.returncode == 1 and b"heroku addons:create heroku-postgresql" in result.stderr
    assert b"Traceback" not in result.stderr and not list(tmp_path.iterdir())
