"""A large export is whole, or visibly a failure."""

import json
import resource
import signal
import subprocess
import sys

import pytest
from sqlalchemy import func, insert, literal, select, true

from analysis.export.format import SETTINGS_FILE, table_file
from analysis.scratch import PREFIX
from tests.support.server import LAYBENCH
from webapp.database import write
from webapp.database.tables import participants
from webapp.judgments.tables import answers

PEOPLE, TRIALS = 8000, 53  # ten times the bundled study's 800 seats
KILLED_AFTER_ONE_TABLE = """
import os, signal
from analysis.export import writer
from webapp.__main__ import main
write_csv = writer.write_csv
writer.write_csv = lambda *table: (write_csv(*table), os.kill(os.getpid(), signal.SIGKILL))
main()
"""


def multiply(site, people):
    """Copy the one participant, with their answers."""
    with site.app.app_context(), write() as connection:
        row = connection.execute(select(participants)).one()._asdict()
        connection.execute(insert(participants), [row | {"id": n, "token": str(n)} for n in range(2, people + 1)])
        copies = select(participants.c.id, *list(answers.c)[1:]).join_from(participants, answers, true())
        connection.execute(insert(answers).from_select(list(answers.c), copies.where(participants.c.id > literal(1))))
        return connection.scalar(select(func.count()).select_from(answers))


@pytest.mark.parametrize("database_url", ["sqlite"], indirect=True)
def test_the_counts_agree_at_ten_times_the_planned_size(site):
    site.launch("recidivism")
    assert sum(cell.target for cell in site.study.frozen.cells()) * 10 == PEOPLE
    site.enter().finish()
    assert multiply(site, PEOPLE) == PEOPLE * TRIALS
    out = site.folder / "out"
    assert "8,000 participants, 424,000 answers" in site.run("export", "--out", out)
    stated = json.loads((out / SETTINGS_FILE).read_text())["rows"]
    for name, count in {"participants": PEOPLE, "answers": PEOPLE * TRIALS}.items():
        assert (out / table_file(name)).read_bytes().count(b"\n") - 1 == stated[name] == count


@pytest.mark.parametrize("database_url", ["postgresql"], indirect=True)
def test_an_export_that_fails_midway_leaves_nothing_that_looks_whole(small):
    small.enter().finish()
    small.run("export", "--out", "earlier")
    earlier = {path: path.read_bytes() for path in (small.folder / "earlier").rglob("*.*")}
    stored = multiply(small, 1500)

    def export(command, out, **options):
        environment = {"DATABASE_URL": small.database_url}
        return subprocess.run([*command, "export", "--out", out], env=environment, capture_output=True, **options)

    full = export(LAYBENCH, "earlier", preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (400_000,) * 2))
    assert full.returncode == 1 and b"Check the disk" in full.stderr and not full.stdout
    assert all(path.read_bytes() == content for path, content in earlier.items())
    assert not list(small.folder.glob(f"{PREFIX}*"))

    assert export([sys.executable, "-c", KILLED_AFTER_ONE_TABLE], "new").returncode == -signal.SIGKILL
    (draft,) = small.folder.glob(f"{PREFIX}*/work/draft")
    assert not (small.folder / "new").exists() and not (draft / SETTINGS_FILE).exists()

    assert len(small.export()["answers"]) == stored  # which takes more than one fetch
    file = small.folder / "export" / table_file("answers")
    file.write_bytes(b"".join(file.read_bytes().splitlines(keepends=True)[:-5]))
    assert "7,500" in small.run("analyze", "export", ok=False)
