"""What the server's benchmarks share: a launched study, stored participants, and what a server's processes use."""

import gc
import os
import platform
import re
import shutil
import sqlite3
import sys
import tomllib
from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, closing, contextmanager
from math import ceil
from pathlib import Path
from random import Random
from tempfile import TemporaryDirectory

import tomli_w
from sqlalchemy import Connection, RowMapping, Table, insert, select, text, update

from tests.support.load import percentile
from tests.support.postgres import Postgres
from tests.support.server import LAYBENCH, ROOT, Server
from tests.support.site import Site, prolific_id
from webapp.database import read, write
from webapp.database.tables import cells, participants, survey_answers, workers
from webapp.judgments.tables import answers
from webapp.paths import STIMULI
from webapp.pay.tables import PAID, REWARD, payments

DASHBOARD = "/dashboard/studies/recidivism"


@contextmanager
def launched(*, seats: int, postgres: bool = False) -> Iterator[Site]:
    """The bundled study with at least so many seats, in a temporary database."""
    for name in ("PROLIFIC_API_TOKEN", "PUBLIC_URL", "DASHBOARD_SECRET"):  # nothing here may reach a real service
        os.environ.pop(name, None)
    with ExitStack() as stack:
        folder = Path(stack.enter_context(TemporaryDirectory(prefix="laybench-benchmark-")))
        url = f"sqlite:///{folder}/laybench.sqlite"
        if postgres:
            stack.callback((cluster := Postgres()).remove)
            url = cluster.new_database()
        study = tomllib.loads((STIMULI / "recidivism.toml").read_text(encoding="utf-8"))
        blocks = study["design"]["sample"] // study["design"]["block_size"]
        study["trial"]["target"] = ceil(seats / blocks / len(study["conditions"]))
        (folder / "recidivism.toml").write_text(tomli_w.dumps(study), encoding="utf-8")
        for table in STIMULI.glob("*.csv"):
            shutil.copy(table, folder)
        site = stack.enter_context(closing(Site(folder, url)))
        site.launch(folder / "recidivism.toml")
        gc.freeze()  # or the client's collections would scan pandas, and pass for the server's delays
        yield site


def fill(site: Site, size: int, with_answers: int | None = None) -> int:
    """Copy one real finisher, with varied cells, times and flags. Half have been paid. Returns the answers stored."""
    print(f"Storing {size:,} participants...", file=sys.stderr)
    with_answers, frozen = min(size, with_answers or size), site.study.frozen
    survey = {question.name: question.options[0] for question in frozen.spec.survey}
    site.enter().finish(lambda vignette: "no" if "honeybee" in vignette else "yes", **survey)
    random, places = Random(1), frozen.cells()
    with site.app.app_context(), write() as connection:
        person, worker = (connection.execute(select(table)).mappings().one() for table in (participants, workers))
        rows = []
        for number in range(size - 1):
            cell, flags = places[number % len(places)], random.choice(["fast", "away", *[""] * 18])
            own = {"token": f"{number:032}", "condition": cell.condition, "block": cell.block, "flags": flags}
            own["started_at"] = person["finished_at"] - round(600_000 * random.lognormvariate(0, 0.4))
            rows.append({**{name: value for name, value in person.items() if name != "id"}, **own})
        connection.execute(insert(participants), rows)
        for (condition, block), count in Counter((row["condition"], row["block"]) for row in rows).items():
            place = (cells.c.condition == condition, cells.c.block == block)
            connection.execute(update(cells).where(*place).values(valid=cells.c.valid + count))
        ids = connection.scalars(select(participants.c.id).where(participants.c.id != person["id"])).all()
        named = [{"participant_id": n, "worker_key": str(n), "worker_id": prolific_id(n << 32)} for n in ids]
        connection.execute(insert(workers), [{**worker, **own} for own in named])
        paid = {"part": REWARD, "cents": person["base_cents"], "state": PAID, "created_at": person["finished_at"]}
        connection.execute(insert(payments), [{"participant_id": n, **paid} for n in ids[::2]])
        rt_ms = 2000 + (participants.c.id * 7919 + answers.c.position * 4451) % 9973
        at = answers.c.answered_at - participants.c.id * 1009 - (person["answered"] - answers.c.position) * 7001
        _copy(connection, answers, person, with_answers, rt_ms=rt_ms, answered_at=at)
        _copy(connection, survey_answers, person, with_answers)
        if connection.dialect.name == "postgresql":
            connection.execute(text("ANALYZE"))
    return with_answers * person["answered"]


def _copy(connection: Connection, table: Table, person: RowMapping, last_id: int, **varied: object) -> None:
    columns = ({**table.c, "participant_id": participants.c.id, **varied}).values()
    copies = select(*columns).select_from(participants).join(table, table.c.participant_id == person["id"])
    connection.execute(insert(table).from_select(table.c, copies.where(participants.c.id.between(2, last_id))))


def command(site: Site, *arguments: str) -> list[str]:
    return ["env", f"DATABASE_URL={site.database_url}", f"PYTHONPATH={ROOT}", *LAYBENCH, *arguments]


def export_command(site: Site) -> list[str]:
    return command(site, "export", "--out", str(site.folder / "export"))


def login_link(server: Server) -> str:
    return re.search(r"\S+/dashboard/login\S+", server.printed)[0]


def children(pid: int) -> list[int]:
    return [int(child) for child in Path(f"/proc/{pid}/task/{pid}/children").read_text().split()]


def cpu_seconds(pid: int) -> float:
    """What a server has used so far, with its workers and with the processes that have ended."""
    stats = [Path(f"/proc/{each}/stat").read_text().rpartition(")")[2].split() for each in (pid, *children(pid))]
    return sum(int(ticks) for stat in stats for ticks in stat[11:15]) / os.sysconf("SC_CLK_TCK")


def postgres_cpu_seconds(site: Site) -> float:
    """What the site's own cluster has used so far. It is nothing for SQLite, which runs inside the server."""
    if site.database_url.startswith("sqlite"):
        return 0
    with site.app.app_context(), read() as connection:
        folder = connection.exec_driver_sql("SHOW data_directory").scalar_one()
    return cpu_seconds(int(Path(folder, "postmaster.pid").read_text().split()[0]))


def peak_mb(pid: int) -> float:
    return int(re.search(r"VmHWM:\s+(\d+)", Path(f"/proc/{pid}/status").read_text())[1]) / 1024


def workers_memory(server: Server) -> str:
    return "Each worker's peak memory: " + ", ".join(f"{peak_mb(pid):.0f} MB" for pid in children(server.process.pid))


def latencies(ms: Sequence[float]) -> str:
    return f"p50 {percentile(ms, 50):.1f} ms, p99 {percentile(ms, 99):.0f} ms, worst {max(ms):.0f} ms"


def hardware() -> str:
    model = re.search(r"model name\s*: (.*)", Path("/proc/cpuinfo").read_text())
    memory = os.sysconf("SC_PHYS_PAGES") * os.sysconf("SC_PAGE_SIZE") / 2**30
    return (
        f"{len(os.sched_getaffinity(0))} cores of {model[1] if model else platform.machine()}, {memory:.0f} GB, "
        f"Python {platform.python_version()}, SQLite {sqlite3.sqlite_version}; load average {os.getloadavg()[0]:.1f}"
    )


def conclude(found: Counter[str], otherwise: str) -> None:
    """End with a failure if any fault was counted."""
    if +found:
        sys.exit("FAILED: " + ", ".join(f"{fault}: {count:,}" for fault, count in (+found).items()))
    print(otherwise)
