"""Input past a stated limit is refused in plain words, before it can take much memory."""

import json
import os
import resource
import socket
import subprocess
import sys
from pathlib import Path

import httpx
import pytest

from analysis.tables import read_table
from tests.bad_input.oversized import ATTEMPTS, MB, SPARE_BYTES, vignette
from tests.support.server import ROOT, Server

on_linux = pytest.mark.skipif(sys.platform != "linux", reason="Only Linux enforces a cap on a process's memory.")


@on_linux
def test_oversized_files_are_refused_under_a_memory_cap(tmp_path):
    environment = {**os.environ, "PYTHONPATH": str(ROOT)}
    command = [sys.executable, "-m", "tests.bad_input.oversized"]
    result = subprocess.run(command, cwd=tmp_path, env=environment, capture_output=True, text=True)
    assert (result.returncode, result.stderr) == (0, ""), result.stdout
    outcomes = dict(map(json.loads, result.stdout.splitlines()))
    for name, (words, _) in ATTEMPTS.items():
        assert outcomes[name].startswith("InputError") and words in outcomes[name], (name, outcomes[name])


def test_files_that_only_resemble_those_are_read(tmp_path, monkeypatch):
    from openpyxl import Workbook

    monkeypatch.chdir(tmp_path)
    book = Workbook()
    for row in (["id", "note"], [1, "x" * 30_000], [2, "y"]):
        book.active.append(row)
    book.active["Z1048576"].number_format = "0.0"
    book.save("formatted.xlsx")
    assert read_table(Path("formatted.xlsx")).frame().shape == (2, 2)
    frozen = vignette("{{ {'Red': ['r', 'R'], 'Blue': ['b', 'B']}[team][1] }} {{ age * 2 if age is even else 0 }}")
    assert {"<p>R 40</p>", "<p>B 0</p>"} <= set(frozen.content["plain"].vignettes)


@on_linux
@pytest.mark.parametrize("database_url", ["sqlite"], indirect=True)
def test_oversized_requests_are_refused_under_a_memory_cap(site):
    site.launch(survey=[{"name": "why", "type": "text", "text": "Why?"}])
    person, finisher = site.enter(), site.enter()
    finisher.answer_all()
    with Server(site.folder, site.database_url, WEB_CONCURRENCY="1", MALLOC_ARENA_MAX="1") as server:
        master = server.process.pid
        worker = int(Path(f"/proc/{master}/task/{master}/children").read_text())
        mapped = int(Path(f"/proc/{worker}/statm").read_text().split()[0]) * resource.getpagesize()
        resource.prlimit(worker, resource.RLIMIT_AS, (mapped + SPARE_BYTES,) * 2)

        def status(path, headers="", body=""):
            with socket.create_connection(("127.0.0.1", httpx.URL(server.url).port), timeout=30) as connection:
                connection.sendall(f"POST {path} HTTP/1.1\r\nHost: a\r\n{headers}\r\n{body}".encode())
                return int(connection.recv(12).split()[1])

        answers, survey = f"{person.address}/answers", f"{finisher.address}/survey"
        form = "Content-Type: application/x-www-form-urlencoded\r\n"
        chunked = "Transfer-Encoding: chunked\r\n"

        def sized(body):
            return f"{form}Content-Length: {len(body)}\r\n", body

        def unending(start):
            return f"{form}{chunked}", f"{2000 * MB:x}\r\n{start.ljust(300_000)}"

        assert status(answers, f"Content-Length: {2000 * MB}\r\n") == 413
        assert status(survey, f"{form}Content-Length: {256 * 1024 + 1}\r\n") == 413
        assert status(answers, *unending('{"position": 1, "answer": "yes"}')) == 413
        assert status(survey, *unending("why=cut&rest=")) == 413
        assert status(answers, *sized("[" * 200_000)) == 400
        assert status(survey, *sized("why=" + "x" * 2001)) == 400
        assert status(f"{answers}?{'x' * 4094}") in (400, 414)
        assert status(answers, f"Cookie: {'x' * 8190}\r\n") == status(answers, "A: b\r\n" * 101) == 431
        assert status(survey, form + chunked, f"{2004:x}\r\nwhy={'x' * 2000}\r\n0\r\n\r\n") == 303
        assert Path(f"/proc/{worker}").exists()
    tables = site.export()
    assert tables["participants"]["answered"].tolist() == [0, 5] and "x" * 2000 in tables["participants"].to_csv()
