"""The recipe for one Linux server, with the real nginx in front of the unit's own command line."""

import io
import os
import re
import subprocess
import zipfile

from tests.deploy.linux import Machine
from tests.support.dashboard import made_file
from tests.support.server import Server
from tests.support.studies import write_study


def test_a_study_runs_behind_the_proxy_and_is_backed_up(tmp_path, programs, nginx):
    machine = Machine(tmp_path, programs)
    link = re.search(r"\S+/link\?\S+", machine.laybench("launch", write_study(tmp_path / "study")))[0]
    assert link.startswith(f"{machine.url}/s/small/")
    (command,), folder, environment = machine.unit("laybench.service")

    with (
        Server(folder, command=command, url=machine.inner_url, **environment) as server,
        machine.proxy(nginx) as browser,
    ):
        assert link in server.printed and browser.get("/health").text == "ok\n"
        assert browser.get(link.replace(machine.url, f"http://127.0.0.1:{machine.http}")).headers["location"] == link
        consent = browser.get(f"{link}&id=worker-1")
        assert "max-age" in consent.headers["strict-transport-security"] and not consent.cookies
        entered = browser.post(f"{link}&id=worker-1", data={"consent": "yes"}, follow_redirects=True)
        own = str(entered.url)
        assert own.startswith(f"{machine.url}/p/")
        for position in range(1, 6):
            assert browser.post(f"{own}/answers", json={"position": position, "answer": "yes"}).status_code == 200
        assert "That was all" in browser.post(f"{own}/survey", follow_redirects=True).text
        assert browser.post(f"{own}/survey", content=b"x" * 300_000).status_code == 413

        login = re.search(r"https://\S+login\S+", server.printed)[0]
        welcome = browser.get(login, headers={"X-Forwarded-Proto": "http", "X-Forwarded-Host": "wrong.invalid"})
        assert {"Secure", "HttpOnly"} <= set(welcome.headers["set-cookie"].split("; "))
        dashboard = browser.get("/dashboard", follow_redirects=True)
        assert dashboard.url == f"{machine.url}/dashboard/studies/small"
        assert link in browser.get(f"{dashboard.url}/recruit").text
        download = made_file(browser, f"{dashboard.url}/export", "small.zip")
        answers = zipfile.ZipFile(io.BytesIO(download.content)).read("small/data/description-answers_data.csv")
        assert len(answers.splitlines()) == 6

        old = machine.state / "backups/timed/laybench-old.sqlite"
        old.parent.mkdir(parents=True)
        old.touch()
        os.utime(old, (0, 0))
        commands, folder, environment = machine.unit("laybench-backup.service")
        for command in commands:
            subprocess.run(command, cwd=folder, env=environment, check=True)
        (backup,) = old.parent.iterdir()
        assert b"worker-1" in backup.read_bytes()

        server.process.terminate()
        assert server.process.wait(30) == 0
        assert browser.get(own).status_code == 502  # which nginx would log, with the address and the token
    assert machine.proxy_logs() == server.log.read_text() == ""


def test_systemd_accepts_the_units(tmp_path, programs, systemd_analyze):
    etc = Machine(tmp_path, programs).etc
    units = [*etc.glob("*.service"), *etc.glob("*.timer")]
    result = subprocess.run([systemd_analyze, "verify", *units], capture_output=True, text=True)
    assert len(units) == 3 and result.returncode == 0 and "laybench" not in result.stderr, result.stderr
