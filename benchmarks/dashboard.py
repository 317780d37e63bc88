"""What the dashboard costs on a large study, and whether participants notice it.

python benchmarks/dashboard.py [--participants 50000] [--with-answers 8000] [--postgres]
"""

import argparse
import csv
import io
import re
import resource
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, closing
from pathlib import Path
from random import Random
from statistics import median, quantiles
from tempfile import TemporaryDirectory
from zipfile import ZipFile

import httpx
from sqlalchemy import insert, select, text

sys.path.insert(0, str(Path(__file__).parents[1]))

from tests.support.dashboard import csrf_in
from tests.support.postgres import Postgres
from tests.support.server import LAYBENCH, Server
from tests.support.site import Site, prolific_id
from webapp.database import write
from webapp.database.tables import participants, workers
from webapp.judgments.tables import answers
from webapp.pay.tables import PAID, REWARD, payments

STUDY = "/dashboard/studies/recidivism"


def fill(site, size, with_answers):
    """Copy one real finisher, with varied cells, times and flags. Half have been paid. Returns the answers stored."""
    site.enter().finish()
    random, cells = Random(1), site.study.frozen.cells()
    with site.app.app_context(), write() as connection:
        person, worker = (connection.execute(select(table)).mappings().one() for table in (participants, workers))
        rows = []
        for number in range(size - 1):
            cell, flags = random.choice(cells), random.choice(["fast", "away", *[""] * 18])
            own = {"token": f"{number:032}", "condition": cell.condition, "block": cell.block, "flags": flags}
            own["started_at"] = person["finished_at"] - round(600_000 * random.lognormvariate(0, 0.4))
            rows.append({**{name: value for name, value in person.items() if name != "id"}, **own})
        connection.execute(insert(participants), rows)
        ids = connection.scalars(select(participants.c.id).where(participants.c.id != person["id"])).all()
        named = [{"participant_id": n, "worker_key": str(n), "worker_id": prolific_id(n << 32)} for n in ids]
        connection.execute(insert(workers), [{**worker, **own} for own in named])
        paid = {"part": REWARD, "cents": person["base_cents"], "state": PAID, "created_at": person["finished_at"]}
        connection.execute(insert(payments), [{"participant_id": n, **paid} for n in ids[::2]])
        copies = select(participants.c.id, *list(answers.c)[1:]).join(answers, answers.c.participant_id == person["id"])
        connection.execute(
            insert(answers).from_select(answers.c, copies.where(participants.c.id.between(2, with_answers)))
        )
        if connection.dialect.name == "postgresql":
            connection.execute(text("ANALYZE"))
    return min(size, with_answers) * person["answered"]


def seconds(action):
    start = time.perf_counter()
    action()
    return time.perf_counter() - start


def answer_times(site, server, while_):
    """One participant after another answers with no pause, for as long as `while_` runs."""
    times = []
    with ThreadPoolExecutor(1) as pool, httpx.Client(base_url=server.url, trust_env=False) as client:
        running = pool.submit(while_)
        while not running.done():
            address = client.post(site.prolific_link("preview", "preview"), data={"consent": "yes"}).headers["Location"]
            for position in range(1, 54):
                content = {"position": position, "answer": "yes", "rt_ms": 5200}
                times.append(
                    1000 * client.post(f"{address}/answers", json=content).raise_for_status().elapsed.total_seconds()
                )
        running.result()
    return f"median {median(times):.0f} ms, p99 {quantiles(times, n=100)[98]:.0f} ms, worst {max(times):.0f} ms"


def measure(site, server, browser, size, stored_answers):
    browser.get(re.search(r"\S+/dashboard/login\S+", server.printed)[0])
    for path in ("", "/participants", "/participants?q=abc", "/participants?flag=any&page=50"):
        took = median(seconds(lambda path=path: browser.get(STUDY + path).raise_for_status()) for _ in range(7))
        print(f"GET {STUDY + path}: {1000 * took:.0f} ms")

    before = resource.getrusage(resource.RUSAGE_CHILDREN)
    command = ["env", f"DATABASE_URL={site.database_url}", *LAYBENCH, "status"]
    took = median(seconds(lambda: subprocess.run(command, check=True, capture_output=True)) for _ in range(5))
    used = sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2]) - sum(before[:2])
    print(f"status: {took:.2f} s ({used / 5:.2f} s of CPU)")

    def download():
        reply = browser.post(f"{STUDY}/export", data={"csrf": csrf}).raise_for_status()
        archives.append((reply.elapsed.total_seconds(), ZipFile(io.BytesIO(reply.content))))

    csrf, archives = csrf_in(browser.get(STUDY).text), []
    print("An answer, alone:", answer_times(site, server, lambda: time.sleep(3)))
    refreshes = answer_times(site, server, lambda: [browser.get(STUDY) for _ in range(20)])
    print("An answer, beside a dashboard that refreshes with no pause:", refreshes)
    print("An answer, beside a download:", answer_times(site, server, download))
    took, archive = archives[0]
    for table, stored in (("participants", size), ("answers", stored_answers)):
        with io.TextIOWrapper(archive.open(f"recidivism/data/description-{table}_data.csv"), "utf-8") as file:
            assert sum(1 for _ in csv.DictReader(file)) == stored
    print(f"The download took {took:.1f} s, and holds all {size:,} participants and {stored_answers:,} answers")
    for child in Path(f"/proc/{server.process.pid}/task/{server.process.pid}/children").read_text().split():
        peak = re.search(r"VmHWM:\s+(\d+)", Path(f"/proc/{child}/status").read_text())[1]
        print(f"A worker's peak memory: {int(peak) / 1024:.0f} MB")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--participants", type=int, default=50_000)
    parser.add_argument("--with-answers", type=int, default=8000)
    parser.add_argument("--postgres", action="store_true")
    options = parser.parse_args()
    with ExitStack() as stack:
        folder = Path(stack.enter_context(TemporaryDirectory()))
        url = f"sqlite:///{folder}/laybench.sqlite"
        if options.postgres:
            stack.callback((cluster := Postgres()).remove)
            url = cluster.new_database()
        site = stack.enter_context(closing(Site(folder, url)))
        site.launch("recidivism")
        print(f"Storing {options.participants:,} participants...", flush=True)
        stored_answers = fill(site, options.participants, options.with_answers)
        server = stack.enter_context(Server(folder, url, DASHBOARD_SECRET=""))
        browser = stack.enter_context(httpx.Client(base_url=server.url, trust_env=False, timeout=600))
        measure(site, server, browser, options.participants, stored_answers)


if __name__ == "__main__":
    main()
